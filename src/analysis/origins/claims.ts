// Gives each instruction that still has a node to the span in which that node is printed.

import { Kind } from '../../csharp/syntax.ts';
import { type Body, type Local, LocalKind } from '../../ir/body.ts';
import { type Node, Op, tableByOp } from '../../ir/node.ts';
import type { MethodBody } from '../../metadata/method-body.ts';
import type { Method } from '../../symbols/members.ts';
import type { Recorder } from './recorder.ts';
import { type OriginSpan, Role, type SpanTree, type Spelling, spanAround, type Wording } from './spans.ts';

const NO_IL: MethodBody = { code: new Uint8Array(), maxStack: 0, initLocals: false, localsToken: 0, clauses: [] };

export interface Claim {
  readonly node: Node;
  readonly span: OriginSpan;
  /** Where an instruction belongs that takes the node's value and has no node itself, such as the `Add` of a collection initializer. */
  readonly taker: OriginSpan;
}

/** What the nodes say about one method's IL. */
export class MethodClaims {
  readonly method: Method;
  readonly il: MethodBody;
  /** What the offsets of its nodes count from. */
  readonly start: number;
  /** The body that its code became, and the declaration, lambda or local function where that is printed. */
  readonly body: Body;
  readonly home: OriginSpan;
  /** The block that is that body, if it is printed as one. */
  block: OriginSpan | null = null;
  /** For each variable in a slot, the innermost span that holds all its mentions. */
  readonly variables = new Map<Local, OriginSpan>();
  readonly byOffset: (Claim | undefined)[];
  /** Its statements and clauses, in the order of the text, each with the offset of its node or -1. */
  readonly steps: { readonly step: OriginSpan; readonly offset: number }[] = [];

  constructor(method: Method, start: number, body: Body, home: OriginSpan) {
    this.method = method;
    this.il = method.hasBody ? method.readBody() : NO_IL;
    this.byOffset = new Array(this.il.code.length);
    this.start = start;
    this.body = body;
    this.home = home;
  }

  /** The first node that is printed as a span tells what kind of span that is. */
  addSpan(span: OriginSpan, node: Node, body: Body, offset: number, isClause: boolean): void {
    if (span.role === Role.Expression && isClause) span.role = Role.Clause;
    if (span.node !== null) return;
    span.node = node;
    span.body = body;
    if (span.role === Role.Expression) return;
    // A statement may be printed as a `checked` block.
    if (span.role === Role.Block && node.op !== Op.Block) [span.role, span.headEnd] = [Role.Statement, span.end];
    if (span.role === Role.Statement || span.role === Role.Clause) this.steps.push({ step: span, offset });
    else if (span.role === Role.Block && span.parent === this.home) this.block ??= span;
  }
}

/** The code of a method, lambda or local function. */
interface Routine {
  readonly body: Body;
  readonly home: OriginSpan;
}

/** Nodes that are still to be visited, and what their parent says of them. */
interface Siblings {
  readonly nodes: readonly Node[];
  next: number;
  readonly routine: Routine;
  /** The span of the nearest enclosing node that has one. */
  readonly outer: OriginSpan;
  readonly areClauses: boolean;
  /** That of the nearest enclosing node with an offset. */
  readonly claims: MethodClaims;
  /** Where the walk goes on after them. A chain of operators may be too long for recursion. */
  readonly above: Siblings | null;
}

/** The offset of the other ops only says where they start, which is at an instruction of something else. */
const OWNS_INSTRUCTION = tableByOp(true, [[false, Op.Block, Op.Label, Op.Scope, Op.Try, Op.Declare, Op.LocalFunction]]);

/** Whether the expressions that are its kids run as steps of their own. */
const HAS_CLAUSES = tableByOp(false, [[true, Op.Block, Op.For, Op.DoWhile, Op.Catch, Op.Foreach]]);

export class Claims {
  readonly methods = new Map<Method, MethodClaims>();
  private readonly lastSpellings: ReadonlyMap<Node, Spelling>;
  /** For syntax that many uses share: its places under each span, and how many of them have been given out. */
  private readonly shared = new Map<Wording, Map<OriginSpan | null, { readonly spans: OriginSpan[]; taken: number }>>();

  constructor(tree: SpanTree, { lastSpellings }: Recorder) {
    this.lastSpellings = lastSpellings;
    const { wordings } = tree;
    for (let i = 0; i < wordings.length; i++) {
      const { syntax, last, places } = wordings[i];
      // A node is noted after those inside it, so the last is the outermost.
      for (let spelling = last; spelling !== null; spelling = spelling.earlierOfSyntax) {
        if (spelling.isVisited || places?.length !== 1) continue;
        const outer = places[0];
        const areClauses = outer.parent?.role === Role.Declaration;
        if (syntax.kind <= Kind.Member && !areClauses) break;
        const { node, body } = spelling;
        const routine = { body, home: homeOf(tree, body, outer) };
        this.walk(node, { nodes: [], next: 0, routine, outer, areClauses, claims: this.claimsAt(routine, 0), above: null });
      }
    }
  }

  private walk(root: Node, top: Siblings): void {
    const { lastSpellings } = this;
    markVisited(lastSpellings.get(root) ?? null);
    for (let siblings: Siblings | null = this.visit(root, top.outer, top); siblings !== null; ) {
      if (siblings.next === siblings.nodes.length) {
        siblings = siblings.above;
        continue;
      }
      const node: Node = siblings.nodes[siblings.next++];
      const spelling = lastSpellings.get(node);
      if (node.op === Op.Nop || spelling?.isVisited) continue;
      if (spelling !== undefined) markVisited(spelling);
      siblings = this.visit(node, spelling === undefined ? null : this.spanOf(spelling, siblings.outer), siblings);
    }
  }

  /** `own` is the span that the node itself is printed as, if there is one. Returns the nodes that come next. */
  private visit(node: Node, own: OriginSpan | null, siblings: Siblings): Siblings {
    const { op, kids } = node;
    const { outer } = siblings;
    let { routine, claims } = siblings;
    const { body } = routine;
    const span = own ?? outer;
    let { offset } = node;
    if (offset >= 0) {
      // Only an iterator's `finally` methods make a body of several.
      const { sources } = claims.body;
      if (sources !== null && (sources.length > 1 || claims.body !== body)) claims = this.claimsAt(routine, offset);
      offset -= claims.start;
    }
    if (own !== null) claims.addSpan(own, node, body, offset, siblings.areClauses);
    // A lambda's `return` may not be printed, and its value then stands for it.
    const isUnprinted = own === null && op >= Op.Block;
    if (offset >= 0 && OWNS_INSTRUCTION[op] && !isUnprinted) {
      const { byOffset } = claims;
      const earlier = byOffset[offset];
      // An `await` has the offset of its `GetAwaiter`, whose result is its own affair.
      const taker = own !== null && own.role === Role.Expression && op !== Op.Await ? outer : span;
      // A construct often has the offset of its first part, so the innermost node wins.
      if (earlier === undefined || earlier.span.holds(span)) byOffset[offset] = { node, span, taker };
    }
    if (op === Op.Local && node.operand.kind === LocalKind.Slot)
      claims.variables.set(node.operand, spanAround(claims.variables.get(node.operand) ?? span, span));
    if (kids.length === 0) return siblings;

    if (op === Op.Lambda || op === Op.LocalFunction) {
      // The lambda of an expression tree has no method of its own.
      const isTree = node.operand.method === body.method;
      routine = { body: node.operand, home: isTree ? routine.home : span };
      if (!isTree) claims = this.claimsAt(routine, 0);
    }
    const areClauses = isUnprinted && op !== Op.Block ? siblings.areClauses : HAS_CLAUSES[op] && body.parent?.method !== body.method;
    return { nodes: kids, next: 0, routine, outer: span, areClauses, claims, above: siblings };
  }

  private claimsAt({ body, home }: Routine, offset: number): MethodClaims {
    const { method, start } = body.sourceAt(offset);
    const claims = this.methods.get(method.definition) ?? new MethodClaims(method.definition, start, body, home);
    this.methods.set(method.definition, claims);
    return claims;
  }

  private spanOf(last: Spelling, outer: OriginSpan): OriginSpan | null {
    for (let spelling: Spelling | null = last; spelling !== null; spelling = spelling.earlierOfNode) {
      const { wording } = spelling;
      const { places } = wording;
      if (places === null) continue;
      const span = places.length === 1 && wording.syntax.kind > Kind.Member ? places[0] : this.nextUse(wording, places, outer);
      if (span !== null) return span;
    }
    return null;
  }

  /** Nodes are walked in the order of the text, so each takes the next place directly under the span of its parent. */
  private nextUse(wording: Wording, spans: readonly OriginSpan[], outer: OriginSpan): OriginSpan | null {
    for (let spelling = outer.node && this.lastSpellings.get(outer.node); spelling; spelling = spelling.earlierOfNode)
      if (spelling.wording === wording) return outer;
    if (spans.length === 1) return spans[0].parent === outer ? spans[0] : null;
    let byParent = this.shared.get(wording);
    if (byParent === undefined) {
      byParent = new Map();
      for (const span of spans) if (!byParent.get(span.parent)?.spans.push(span)) byParent.set(span.parent, { spans: [span], taken: 0 });
      this.shared.set(wording, byParent);
    }
    const uses = byParent.get(outer);
    return uses ? uses.spans[uses.taken++ % uses.spans.length] : null;
  }
}

function markVisited(last: Spelling | null): void {
  for (let spelling = last; spelling !== null; spelling = spelling.earlierOfNode) spelling.isVisited = true;
}

/** The declaration of the method. That of an initializer is its constructor's, or the type's if no constructor is printed. */
function homeOf({ declarations }: SpanTree, { method }: Body, inner: OriginSpan): OriginSpan {
  let span = inner;
  while (span.role !== Role.Declaration && span.parent !== null) span = span.parent;
  if (!method.isConstructor && !method.isStaticConstructor) return span;
  return declarations.get(method.definition) ?? declarations.get(method.declaring) ?? span;
}

// Gives each instruction that still has a node to the span in which that node is printed.

import { Kind, type Syntax } from '../../csharp/syntax.ts';
import { type Body, type Local, LocalKind } from '../../ir/body.ts';
import type { Observer } from '../../ir/context.ts';
import { type Node, Op } from '../../ir/node.ts';
import type { Method } from '../../symbols/members.ts';
import { type OriginSpan, Role, type SpanTree, spanAround } from './spans.ts';

interface Written {
  readonly node: Node;
  readonly body: Body;
}

/** Notes which syntax the emitter writes for which node. */
export class Recorder implements Observer {
  readonly nodesOf = new Map<Syntax, Written[]>();
  readonly spellingsOf = new Map<Node, Syntax[]>();

  /** Whether each name and literal gets a span. A PDB needs none, and they are most of the work. */
  readonly notesNames: boolean;

  constructor(notesNames: boolean) {
    this.notesNames = notesNames;
  }

  has(syntax: Syntax): boolean {
    return this.nodesOf.has(syntax);
  }

  written(syntax: Syntax, node: Node, body: Body): void {
    const spellings = this.spellingsOf.get(node);
    if (syntax.kind === Kind.None || (spellings !== undefined && spellings[spellings.length - 1] === syntax)) return;
    if (!this.notesNames && syntax.kind <= Kind.Literal && node.op < Op.Block && node.op !== Op.Assign) return;
    if (!this.nodesOf.get(syntax)?.push({ node, body })) this.nodesOf.set(syntax, [{ node, body }]);
    if (!spellings?.push(syntax)) this.spellingsOf.set(node, [syntax]);
  }

  replaced(original: Syntax, syntax: Syntax): void {
    for (const { node, body } of this.nodesOf.get(original) ?? []) this.written(syntax, node, body);
  }
}

export interface Claim {
  readonly node: Node;
  readonly span: OriginSpan;
  /** Where an instruction belongs that takes the node's value and has no node itself, such as the `Add` of a collection initializer. */
  readonly taker: OriginSpan;
}

/** What the nodes say about one method's IL. */
export class MethodClaims {
  readonly method: Method;
  /** What the offsets of its nodes count from. */
  readonly start: number;
  /** The body that its code became, and the declaration, lambda or local function where that is printed. */
  readonly body: Body;
  readonly home: OriginSpan;
  /** The block that is that body, if it is printed as one. */
  block: OriginSpan | null = null;
  /** For each variable in a slot, the innermost span that holds all its mentions. */
  readonly variables = new Map<Local, OriginSpan>();
  readonly byOffset = new Map<number, Claim>();
  /** Its statements and clauses, in the order of the text, each with the offset of its node or -1. */
  readonly steps = new Map<OriginSpan, number>();

  constructor(method: Method, start: number, body: Body, home: OriginSpan) {
    this.method = method;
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
    // A statement may be printed as a `checked` block.
    if (span.role === Role.Block && node.op !== Op.Block) [span.role, span.headEnd] = [Role.Statement, span.end];
    if (span.role === Role.Statement || span.role === Role.Clause) this.steps.set(span, offset);
    else if (span.role === Role.Block && span.parent === this.home) this.block ??= span;
  }

  /** A construct often has the offset of its first part, so the innermost node wins. */
  add(offset: number, claim: Claim): void {
    const earlier = this.byOffset.get(offset);
    if (earlier === undefined || earlier.span.holds(claim.span)) this.byOffset.set(offset, claim);
  }
}

/** The code of a method, lambda or local function. */
interface Routine {
  readonly body: Body;
  readonly home: OriginSpan;
}

interface Visit {
  readonly node: Node;
  readonly routine: Routine;
  /** The span of the nearest enclosing node that has one. */
  readonly outer: OriginSpan;
  readonly isClause: boolean;
  /** That of the nearest enclosing node with an offset. */
  readonly claims: MethodClaims;
}

/** Ops whose offset only says where they start, which is at an instruction of something else. */
function ownsNoInstruction(op: Op): boolean {
  return op === Op.Block || op === Op.Label || op === Op.Scope || op === Op.Try || op === Op.Declare || op === Op.LocalFunction;
}

/** Whether the expressions that are its kids run as steps of their own. */
function hasClauses(op: Op): boolean {
  return op === Op.Block || op === Op.For || op === Op.DoWhile || op === Op.Catch || op === Op.Foreach;
}

export class Claims {
  readonly methods = new Map<Method, MethodClaims>();
  private readonly tree: SpanTree;
  private readonly recorder: Recorder;
  private readonly visited = new Set<Node>();
  /** For syntax that many uses share: its places under each span, and how many of them have been given out. */
  private readonly shared = new Map<Syntax, Map<OriginSpan | null, { readonly spans: OriginSpan[]; taken: number }>>();

  constructor(tree: SpanTree, recorder: Recorder) {
    this.tree = tree;
    this.recorder = recorder;
    tree.places.forEach((spans, syntax) => {
      const span = spans[0];
      const isOutermost = span.parent?.role === Role.Declaration;
      if (spans.length > 1 || (syntax.kind <= Kind.Member && !isOutermost)) return;
      // A node is noted after those inside it, so the last is the outermost.
      const written = recorder.nodesOf.get(syntax) ?? [];
      for (let i = written.length - 1; i >= 0; i--) {
        const { node, body } = written[i];
        if (this.visited.has(node)) continue;
        const routine = { body, home: homeOf(tree, body, span) };
        this.walk({ node, routine, outer: span, isClause: isOutermost, claims: this.claimsAt(routine, 0) });
      }
    });
  }

  /** A chain of operators may be too long for recursion. */
  private walk(root: Visit): void {
    const pending: Visit[] = [];
    this.visit(root, root.outer, pending);
    for (let next = pending.pop(); next !== undefined; next = pending.pop())
      if (next.node.op !== Op.Nop && !this.visited.has(next.node)) this.visit(next, this.spanOf(next.node, next.outer), pending);
  }

  /** `own` is the span that the node itself is printed as, if there is one. */
  private visit({ node, routine, outer, isClause, claims: outerClaims }: Visit, own: OriginSpan | null, pending: Visit[]): void {
    const { op, kids } = node;
    const { body } = routine;
    const span = own ?? outer;
    // Only an iterator's `finally` methods make a body of several.
    const claims = node.offset >= 0 && outerClaims.body.sources !== null ? this.claimsAt(routine, node.offset) : outerClaims;
    const offset = node.offset < 0 ? -1 : node.offset - claims.start;
    this.visited.add(node);
    if (own !== null) claims.addSpan(own, node, body, offset, isClause);
    // A lambda's `return` may not be printed, and its value then stands for it.
    const isUnprinted = own === null && op >= Op.Block;
    if (offset >= 0 && !ownsNoInstruction(op) && !isUnprinted) {
      // An `await` has the offset of its `GetAwaiter`, whose result is its own affair.
      claims.add(offset, { node, span, taker: own?.role === Role.Expression && op !== Op.Await ? outer : span });
    }
    if (node.op === Op.Local && node.operand.kind === LocalKind.Slot)
      claims.variables.set(node.operand, spanAround(claims.variables.get(node.operand) ?? span, span));
    if (kids.length === 0) return;

    let inner = routine;
    let innerClaims = claims;
    if (node.op === Op.Lambda || node.op === Op.LocalFunction) {
      // The lambda of an expression tree has no method of its own.
      const isTree = node.operand.method === body.method;
      inner = { body: node.operand, home: isTree ? routine.home : span };
      if (!isTree) innerClaims = this.claimsAt(inner, 0);
    }
    const areClauses = isUnprinted && op !== Op.Block ? isClause : hasClauses(op) && body.parent?.method !== body.method;
    for (let i = kids.length - 1; i >= 0; i--)
      pending.push({ node: kids[i], routine: inner, outer: span, isClause: areClauses, claims: innerClaims });
  }

  private claimsAt({ body, home }: Routine, offset: number): MethodClaims {
    const { method, start } = body.sourceAt(offset);
    const claims = this.methods.get(method.definition) ?? new MethodClaims(method.definition, start, body, home);
    this.methods.set(method.definition, claims);
    return claims;
  }

  private spanOf(node: Node, outer: OriginSpan): OriginSpan | null {
    const spellings = this.recorder.spellingsOf.get(node);
    if (spellings === undefined) return null;
    for (let i = spellings.length - 1; i >= 0; i--) {
      const syntax = spellings[i];
      const spans = this.tree.places.get(syntax);
      if (spans === undefined) continue;
      const span = spans.length === 1 && syntax.kind > Kind.Member ? spans[0] : this.nextUse(syntax, spans, outer);
      if (span !== null) return span;
    }
    return null;
  }

  /** Nodes are walked in the order of the text, so each takes the next place directly under the span of its parent. */
  private nextUse(syntax: Syntax, spans: readonly OriginSpan[], outer: OriginSpan): OriginSpan | null {
    if (outer.node !== null && this.recorder.spellingsOf.get(outer.node)?.includes(syntax)) return outer;
    let byParent = this.shared.get(syntax);
    if (byParent === undefined) {
      byParent = new Map();
      for (const span of spans) if (!byParent.get(span.parent)?.spans.push(span)) byParent.set(span.parent, { spans: [span], taken: 0 });
      this.shared.set(syntax, byParent);
    }
    const uses = byParent.get(outer);
    return uses ? uses.spans[uses.taken++ % uses.spans.length] : null;
  }
}

/** The declaration of the method. That of an initializer is its constructor's, or the type's if no constructor is printed. */
function homeOf({ declarations }: SpanTree, { method }: Body, inner: OriginSpan): OriginSpan {
  let span = inner;
  while (span.role !== Role.Declaration && span.parent !== null) span = span.parent;
  if (!method.isConstructor && !method.isStaticConstructor) return span;
  return declarations.get(method.definition) ?? declarations.get(method.declaring) ?? span;
}

// Gives each instruction that still has a node to the span in which that node is printed.

import { Kind, type Syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import type { Observer } from '../../ir/context.ts';
import { type Node, Op } from '../../ir/node.ts';
import type { Method } from '../../symbols/members.ts';
import { type OriginSpan, Role, type SpanTree } from './spans.ts';

interface Written {
  readonly node: Node;
  readonly body: Body;
}

/** Notes which syntax the emitter writes for which node. */
export class Recorder implements Observer {
  readonly nodesOf = new Map<Syntax, Written[]>();
  readonly spellingsOf = new Map<Node, Syntax[]>();

  has(syntax: Syntax): boolean {
    return this.nodesOf.has(syntax);
  }

  written(syntax: Syntax, node: Node, body: Body): void {
    if (syntax.kind === Kind.None || this.spellingsOf.get(node)?.at(-1) === syntax) return;
    if (!this.nodesOf.get(syntax)?.push({ node, body })) this.nodesOf.set(syntax, [{ node, body }]);
    if (!this.spellingsOf.get(node)?.push(syntax)) this.spellingsOf.set(node, [syntax]);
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
  /** The body that its code became, and the declaration, lambda or local function where that is printed. */
  readonly body: Body;
  readonly home: OriginSpan;
  /** The block that is that body, if it is printed as one. */
  block: OriginSpan | null = null;
  readonly byOffset = new Map<number, Claim>();
  /** Its statements and clauses, in the order of the text, each with the offset of its node or -1. */
  readonly steps = new Map<OriginSpan, number>();

  constructor(method: Method, body: Body, home: OriginSpan) {
    this.method = method;
    this.body = body;
    this.home = home;
  }

  /** A construct often has the offset of its first part, so the innermost node wins. */
  add(offset: number, claim: Claim): void {
    const earlier = this.byOffset.get(offset);
    if (earlier === undefined || earlier.span.holds(claim.span)) this.byOffset.set(offset, claim);
  }
}

interface Visit extends Written {
  /** The span of the nearest enclosing node that has one. */
  readonly outer: OriginSpan;
  readonly home: OriginSpan;
  readonly isClause: boolean;
  /** The offset of the nearest enclosing node that has one. */
  readonly position: number;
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
    for (const [syntax, [span, ...others]] of tree.places) {
      const isOutermost = span.parent?.role === Role.Declaration;
      if (others.length > 0 || (syntax.kind <= Kind.Member && !isOutermost)) continue;
      // A node is noted after those inside it, so the last is the outermost.
      for (const { node, body } of recorder.nodesOf.get(syntax)?.toReversed() ?? [])
        if (!this.visited.has(node))
          this.walk({ node, body, outer: span, home: homeOf(tree, body, span), isClause: isOutermost, position: 0 });
    }
  }

  private walk(root: Visit): void {
    for (const pending = [root]; pending.length > 0; ) {
      const visit = pending.pop() as Visit;
      const { node, body, outer, home, isClause } = visit;
      if (node.op === Op.Nop || this.visited.has(node)) continue;
      this.visited.add(node);
      const own = visit === root ? outer : this.spanOf(node, outer);
      const isFirst = own !== null && own.node === null;
      if (isFirst) [own.node, own.body] = [node, body];
      if (isFirst && own.role === Role.Block && node.op !== Op.Block) [own.role, own.headEnd] = [Role.Statement, own.end];
      if (own?.role === Role.Expression && isClause) own.role = Role.Clause;
      // A lambda's `return` may not be printed, and its value then stands for it.
      const isUnprinted = own === null && node.op >= Op.Block;
      const span = own ?? outer;
      const position = node.offset >= 0 ? node.offset : visit.position;
      const source = body.sourceAt(position);
      const claims = this.claimsOn(source.method.definition, body, home);
      const offset = node.offset < 0 ? -1 : node.offset - source.start;
      if (isFirst && (own.role === Role.Statement || own.role === Role.Clause)) claims.steps.set(own, offset);
      if (own?.role === Role.Block && own.parent === home) claims.block ??= own;
      if (offset >= 0 && !ownsNoInstruction(node.op) && !isUnprinted) {
        // An `await` has the offset of its `GetAwaiter`, whose result is its own affair.
        const taker = own?.role === Role.Expression && node.op !== Op.Await ? outer : span;
        claims.add(offset, { node, span, taker });
      }
      const inner = node.op === Op.Lambda || node.op === Op.LocalFunction ? node.operand : body;
      const isFunction = inner.method !== body.method;
      const next = { body: inner, outer: span, home: isFunction ? span : home, position: isFunction ? 0 : position };
      const areClauses = isUnprinted && node.op !== Op.Block ? isClause : hasClauses(node.op) && body.parent?.method !== body.method;
      for (let i = node.kids.length - 1; i >= 0; i--) pending.push({ ...next, node: node.kids[i], isClause: areClauses });
    }
  }

  private claimsOn(definition: Method, body: Body, home: OriginSpan): MethodClaims {
    let claims = this.methods.get(definition);
    if (claims === undefined) {
      claims = new MethodClaims(definition, body, home);
      this.methods.set(definition, claims);
    }
    return claims;
  }

  private spanOf(node: Node, outer: OriginSpan): OriginSpan | null {
    const spellings = this.recorder.spellingsOf.get(node) ?? [];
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

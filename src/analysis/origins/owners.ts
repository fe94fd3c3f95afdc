// Finds the span of every instruction of one method.

import { importBody } from '../../ir/import/index.ts';
import { isChainCall } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { ClauseKind, type ExceptionClause, InstructionReader } from '../../metadata/method-body.ts';
import { Opcode, OperandKind } from '../../metadata/opcodes.ts';
import type { MethodClaims } from './claims.ts';
import { followDataFlow, holdsClosure, type Item, itemsOf } from './erased.ts';
import { countWhile } from './lines.ts';
import { type OriginSpan, Role, type SpanTree, spanAround } from './spans.ts';

export interface Owned {
  readonly offset: number;
  readonly end: number;
  readonly opcode: Opcode;
  /** Where it jumps to, or -1. */
  readonly target: number;
  /** The node that importing makes of it, and the statement which that is in. */
  node: Node | null;
  statement: readonly Item[] | null;
  owner: OriginSpan | null;
  isImplied: boolean;
}

const JUMPS = [Op.Break, Op.Continue, Op.Goto, Op.GotoCase, Op.Return, Op.YieldBreak];

function isCall({ opcode }: Owned): boolean {
  return opcode === Opcode.Call || opcode === Opcode.Callvirt || opcode === Opcode.Calli;
}

/** The `index++` of a `foreach` over an array. */
function stepsIndex({ op, kids }: Node): boolean {
  return op === Op.Assign && kids[Assign.Value].op === Op.Binary;
}

function blockAround(inner: OriginSpan, home: OriginSpan): OriginSpan {
  let span: OriginSpan | null = inner;
  while (span !== null && span !== home && span.role !== Role.Block) span = span.parent;
  return span ?? home;
}

/** The outermost span that holds `inner` and lies inside `outer`. */
function widestIn(outer: OriginSpan, inner: OriginSpan): OriginSpan {
  let span = inner;
  while (span.parent !== null && span.parent !== outer && outer.holds(span.parent)) span = span.parent;
  return span;
}

export class Owners {
  readonly instructions: Owned[] = [];
  private readonly byOffset = new Map<number, Owned>();
  /** Instructions that also stand for a step which has none of its own. */
  readonly shared: { readonly instruction: Owned; readonly span: OriginSpan }[] = [];
  private readonly tree: SpanTree;
  private readonly claims: MethodClaims;
  private readonly closingBraces = new Map<OriginSpan, OriginSpan>();
  /** The block that is the method's body, or else its declaration or lambda. */
  private readonly outermost: OriginSpan;
  /** Where the handler starts by which an async method passes an exception on. All from there on is the machine's. */
  private readonly epilogue: number;
  /** The statement with which a state machine ends when all went well. */
  private readonly ending: readonly Item[] | null;

  constructor(tree: SpanTree, claims: MethodClaims) {
    this.tree = tree;
    this.claims = claims;
    this.outermost = claims.block ?? claims.home;
    const { method, byOffset } = claims;
    const { code, clauses } = method.readBody();
    this.epilogue = (claims.body.isAsync && claims.body.wasStateMachine && clauses.at(-1)?.handlerStart) || code.length;
    for (const il = new InstructionReader(code); il.next(); ) {
      const { offset, opcode, kind } = il;
      const target = kind === OperandKind.Branch || kind === OperandKind.ShortBranch ? il.operand : -1;
      const owner = byOffset.get(offset)?.span ?? null;
      const instruction = { offset, end: il.position, opcode, target, node: null, statement: null, owner, isImplied: false };
      this.instructions.push(instruction);
      this.byOffset.set(offset, instruction);
    }
    const statements = itemsOf(importBody(method).root);
    followDataFlow(statements, byOffset);
    for (const statement of statements) {
      for (const { node, owner } of statement) {
        const instruction = this.byOffset.get(node.offset);
        if (instruction === undefined) continue;
        // A setter's call is an assignment whose place has the member.
        const isDeeper = instruction.node === null || node.operand !== null;
        if (isDeeper) instruction.node = node.op === Op.Assign ? node.kids[0] : node;
        instruction.statement = statement;
        instruction.owner ??= owner;
        instruction.isImplied = instruction.owner?.node?.op === Op.Foreach && stepsIndex(statement[0].node);
      }
    }
    for (const clause of clauses) this.placeCatch(clause);
    this.joinNeighbours();
    this.placeBareSteps();
    const last = claims.body.isAsync ? this.byOffset.get(clauses.at(-1)?.handlerEnd ?? -1) : this.instructions.at(-1);
    this.ending = last?.statement ?? null;
    this.fillGaps();
  }

  /**
   * One `brtrue` is all of `if (done) break;`, so the two share it. A jump that a rewrite made afresh has no offset, and is
   * the instruction after the step before it.
   */
  private placeBareSteps(): void {
    const lastOf = new Map<OriginSpan | null, Owned>();
    for (const instruction of this.instructions) {
      const step = instruction.owner?.step;
      if (step) lastOf.set(step, instruction);
    }
    let previous: Owned | undefined;
    for (const [step, offset] of this.claims.steps) {
      const last = lastOf.get(step);
      previous = last ?? previous;
      if (last !== undefined || !step.node || !(offset >= 0 ? step.node.op !== Op.Try : JUMPS.includes(step.node.op))) continue;
      const instruction = this.byOffset.get(offset >= 0 ? offset : (previous?.end ?? 0)) ?? previous;
      if (instruction?.owner === null && JUMPS.includes(step.node.op) && (instruction.target >= 0 || instruction.opcode === Opcode.Ret))
        instruction.owner = step;
      else if (instruction) this.shared.push({ instruction, span: step });
    }
  }

  /** A handler starts by storing or dropping its exception, and a filter tests the exception's type. Those are the `catch` clause's. */
  private placeCatch({ kind, tryStart, tokenOrFilter, handlerStart, handlerEnd }: ExceptionClause): void {
    if (kind !== ClauseKind.Catch && kind !== ClauseKind.Filter) return;
    const { instructions } = this;
    const from = (offset: number): number => countWhile(instructions, (instruction) => instruction.offset < offset);
    const start = from(kind === ClauseKind.Filter ? tokenOrFilter : handlerStart);
    let owned = start;
    while (instructions[owned]?.owner === null && instructions[owned].end < handlerEnd) owned++;
    let span = instructions[owned]?.owner ?? null;
    while (span !== null && span.node?.op !== Op.Catch) span = span.parent;
    const guarded = instructions[from(tryStart)].owner;
    if (span === null || (guarded !== null && span.holds(guarded))) return;
    const own = [instructions[from(handlerStart)]];
    // The test is `isinst; dup; brtrue; pop; ldc.i4.0; br`, and then the exception is stored or dropped.
    if (kind === ClauseKind.Filter) own.push(...instructions.slice(start, start + (instructions[start].opcode === Opcode.Isinst ? 7 : 1)));
    for (const instruction of own) {
      if (instruction.owner !== null && instruction.node?.op !== Op.Const) continue;
      instruction.owner = span;
      instruction.isImplied = kind === ClauseKind.Filter;
    }
  }

  /** Importing makes no node of these. A `pop`, and the `nop` after a call, end what is before them. A prefix or `dup` leads into what follows. */
  private joinNeighbours(): void {
    const { instructions } = this;
    const join = (instruction: Owned, other: Owned | undefined): void => {
      if (instruction.owner !== null || other === undefined) return;
      instruction.owner = other.owner;
      instruction.statement ??= other.statement;
    };
    for (const [i, instruction] of instructions.entries()) {
      const { opcode } = instruction;
      if (opcode === Opcode.Pop || (opcode === Opcode.Nop && i > 0 && isCall(instructions[i - 1]))) join(instruction, instructions[i - 1]);
    }
    for (let i = instructions.length - 2; i >= 0; i--) {
      const { statement, opcode, target } = instructions[i];
      const leadsIn = statement === null && target < 0 && opcode !== Opcode.Nop && opcode !== Opcode.Endfinally;
      if (leadsIn) join(instructions[i], instructions[i + 1]);
    }
  }

  /** What is left takes and gives no value that is printed: jumps, `nop`s, and the upkeep of closures and state machines. */
  private fillGaps(): void {
    const { instructions } = this;
    const placed: [Owned, OriginSpan][] = [];
    for (let start = 0, end = 0; start < instructions.length; start = ++end) {
      while (end < instructions.length && instructions[end].owner === null) end++;
      const [before, after] = [instructions[start - 1]?.owner ?? null, instructions[end]?.owner ?? null];
      for (let i = start; i < end; i++) placed.push([instructions[i], this.between(instructions[i], i + 1 === end, before, after)]);
    }
    for (const [instruction, owner] of placed) {
      instruction.owner = owner;
      const isBrace =
        this.closingBraces.get(owner.parent as OriginSpan) === owner || (owner.role === Role.Block && instruction.opcode === Opcode.Nop);
      instruction.isImplied = !isBrace && !(instruction.statement && isChainCall(instruction.statement[0].node));
    }
  }

  private between(
    { offset, opcode, target, statement }: Owned,
    isLast: boolean,
    before: OriginSpan | null,
    after: OriginSpan | null,
  ): OriginSpan {
    const { home, body } = this.claims;
    const { outermost } = this;
    const isMachine = body.sources !== null;
    if (statement && isChainCall(statement[0].node)) return home;
    if (statement?.[0].node.op === Op.Return && !isMachine && after === null)
      return outermost.role !== Role.Block && before?.step.parent === home ? before.step : this.closingBrace(outermost);
    if (before?.step.node?.op === Op.YieldReturn && after !== null && opcode !== Opcode.Nop && target < 0) return before.step;
    if (opcode === Opcode.Nop) {
      const entered = after && blockAround(after, home);
      if (entered?.role === Role.Block && isLast && !(before && entered.holds(before))) return entered;
      const left = before && blockAround(before, home);
      if (left?.role === Role.Block && !(after && left.holds(after))) return this.closingBrace(left);
      if (before === null && !isMachine) return outermost;
    }
    const common = before && after ? spanAround(before, after) : outermost;
    if (common !== outermost && common.role >= Role.Statement) return common;
    // The jump that enters a loop goes to its condition, which is printed before its body.
    const landing = this.byOffset.get(target)?.owner;
    const loop = after && landing && (opcode === Opcode.Br || opcode === Opcode.BrS) ? spanAround(after, landing) : outermost;
    if (loop !== outermost && loop.role === Role.Statement && after !== landing && !(before && loop.holds(before))) return loop;
    const fillsClosure = statement?.[0].node.op === Op.Assign && statement.some(holdsClosure);
    const place = statement?.[0].node.op === Op.Assign ? statement[0].node.kids[Assign.Place] : null;
    const fillsField = place?.op === Op.Field && !place.operand.isStatic;
    if (before === null) return after === null || isMachine || fillsClosure || fillsField || statement === null ? home : after.step;
    if (after === null && isMachine && statement !== null && statement === this.ending) return this.closingBrace(outermost);
    if (after === null && isMachine && (offset >= this.epilogue || statement?.[0].node.op === Op.Return)) return home;
    return fillsClosure && after ? blockAround(after, home) : widestIn(common, before);
  }

  private closingBrace(block: OriginSpan): OriginSpan {
    if (block.role !== Role.Block) return block;
    const brace = this.closingBraces.get(block) ?? this.tree.add(Role.Clause, block.end - 1, block.end, block);
    this.closingBraces.set(block, brace);
    return brace;
  }
}

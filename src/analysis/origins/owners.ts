// Finds the span of every instruction of one method.

import { LocalKind } from '../../ir/body.ts';
import { Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { ClauseKind, type ExceptionClause, InstructionReader } from '../../metadata/method-body.ts';
import { Opcode, OperandKind } from '../../metadata/opcodes.ts';
import type { MethodClaims } from './claims.ts';
import { followDataFlow } from './erased.ts';
import { holdsClosure, type Item, placeOf, type Statement } from './items.ts';
import { countWhile } from './lines.ts';
import { type OriginSpan, Role, type SpanTree, spanAround } from './spans.ts';

export interface Owned {
  readonly offset: number;
  readonly end: number;
  readonly opcode: Opcode;
  /** Where it jumps to, or -1. */
  readonly target: number;
  /** The node that importing makes of it, and the statement which that is in. */
  item: Item | null;
  statement: Statement | null;
  owner: OriginSpan | null;
  isImplied: boolean;
}

const JUMPS = [Op.Break, Op.Continue, Op.Goto, Op.GotoCase, Op.Return, Op.YieldBreak];

function isCall({ opcode }: Owned): boolean {
  return opcode === Opcode.Call || opcode === Opcode.Callvirt || opcode === Opcode.Calli;
}

/** The `index++` of a `foreach` over an array. */
function stepsIndex(statement: Statement): boolean {
  return statement[0].op === Op.Assign && statement[1 + Assign.Value].op === Op.Binary;
}

/** Whether it calls the constructor of the base, or another of its own type. */
function chainsConstructor(statement: Statement | null): boolean {
  const root = statement?.[0];
  return (
    root?.op === Op.Call && root.operand.isConstructor && root.firstKid?.op === Op.Local && root.firstKid.operand.kind === LocalKind.This
  );
}

function join(instruction: Owned, other: Owned): void {
  instruction.owner = other.owner;
  instruction.statement ??= other.statement;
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
  private readonly byOffset: (Owned | undefined)[];
  /** Where the instructions are in `instructions` that neither a node nor the data flow gives an owner. */
  private readonly orphans: number[] = [];
  /** Instructions that also stand for a step which has none of its own. */
  readonly shared: { readonly instruction: Owned; readonly span: OriginSpan }[] = [];
  private readonly tree: SpanTree;
  private readonly claims: MethodClaims;
  private closingBraces: Map<OriginSpan, OriginSpan> | null = null;
  /** The block that is the method's body, or else its declaration or lambda. */
  private readonly outermost: OriginSpan;
  /** Where the handler starts by which an async method passes an exception on. All from there on is the machine's. */
  private readonly epilogue: number;
  /** The statement with which a state machine ends when all went well. */
  private readonly ending: Statement | null;

  /** `statements` are the method's flat code. */
  constructor(tree: SpanTree, claims: MethodClaims, statements: readonly Statement[]) {
    const { instructions, orphans } = this;
    const { body, byOffset: claimed } = claims;
    const { code, clauses } = claims.il;
    const byOffset = new Array<Owned | undefined>(code.length);
    this.byOffset = byOffset;
    this.tree = tree;
    this.claims = claims;
    this.outermost = claims.block ?? claims.home;
    this.epilogue = (body.isAsync && body.wasStateMachine && clauses.at(-1)?.handlerStart) || code.length;
    for (const il = new InstructionReader(code); il.next(); ) {
      const { offset, opcode, kind } = il;
      const target = kind === OperandKind.Branch || kind === OperandKind.ShortBranch ? il.operand : -1;
      const owner = claimed[offset]?.span ?? null;
      byOffset[offset] = { offset, end: il.position, opcode, target, item: null, statement: null, owner, isImplied: false };
      instructions.push(byOffset[offset]);
    }
    followDataFlow(statements, claimed);
    for (let i = 0; i < statements.length; i++) this.placeItems(statements[i]);
    for (let i = 0; i < clauses.length; i++) this.placeCatch(clauses[i]);
    for (let i = 0; i < instructions.length; i++) if (instructions[i].owner === null) orphans.push(i);
    this.joinNeighbours();
    this.placeBareSteps();
    const last = body.isAsync ? byOffset[clauses.at(-1)?.handlerEnd ?? code.length] : instructions.at(-1);
    this.ending = last?.statement ?? null;
    this.fillGaps();
  }

  private placeItems(statement: Statement): void {
    const { byOffset } = this;
    const isStep = stepsIndex(statement);
    for (let i = 0; i < statement.length; i++) {
      const item = statement[i];
      const instruction = item.offset < 0 ? undefined : byOffset[item.offset];
      if (instruction === undefined) continue;
      // A setter's call is an assignment whose place has the member.
      if (instruction.item === null || item.operand !== null) instruction.item = item.op === Op.Assign ? item.firstKid : item;
      instruction.statement = statement;
      instruction.owner ??= item.owner;
      instruction.isImplied = isStep && instruction.owner?.node?.op === Op.Foreach;
    }
  }

  /**
   * One `brtrue` is all of `if (done) break;`, so the two share it. A jump that a rewrite made afresh has no offset, and is
   * the instruction after the step before it.
   */
  private placeBareSteps(): void {
    const { instructions, byOffset } = this;
    const { steps } = this.claims;
    const lastOf = new Map<OriginSpan, Owned>();
    for (let i = instructions.length - 1, later: OriginSpan | null = null; i >= 0; i--) {
      const { owner } = instructions[i];
      if (owner === null || owner === later || (owner.parent === later && owner.role === Role.Expression)) continue;
      later = owner.step;
      if (!lastOf.has(later)) lastOf.set(later, instructions[i]);
    }
    let previous: Owned | undefined;
    for (let i = 0; i < steps.length; i++) {
      const { step, offset } = steps[i];
      const last = lastOf.get(step);
      previous = last ?? previous;
      if (last !== undefined || !step.node || !(offset >= 0 ? step.node.op !== Op.Try : JUMPS.includes(step.node.op))) continue;
      const instruction = byOffset[offset >= 0 ? offset : (previous?.end ?? 0)] ?? previous;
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
      if (instruction.owner !== null && instruction.item?.op !== Op.Const) continue;
      instruction.owner = span;
      instruction.isImplied = kind === ClauseKind.Filter;
    }
  }

  /** Importing makes no node of these. A `pop`, and the `nop` after a call, end what is before them. A prefix or `dup` leads into what follows. */
  private joinNeighbours(): void {
    const { instructions, orphans } = this;
    for (let k = 0; k < orphans.length; k++) {
      const i = orphans[k];
      const { opcode } = instructions[i];
      if (i > 0 && (opcode === Opcode.Pop || (opcode === Opcode.Nop && isCall(instructions[i - 1]))))
        join(instructions[i], instructions[i - 1]);
    }
    for (let k = orphans.length - 1; k >= 0; k--) {
      const i = orphans[k];
      const { owner, statement, opcode, target } = instructions[i];
      const leadsIn = statement === null && target < 0 && opcode !== Opcode.Nop && opcode !== Opcode.Endfinally;
      if (leadsIn && owner === null && i + 1 < instructions.length) join(instructions[i], instructions[i + 1]);
    }
  }

  /** What is left takes and gives no value that is printed: jumps, `nop`s, and the upkeep of closures and state machines. */
  private fillGaps(): void {
    const { instructions, orphans } = this;
    for (let k = 0; k < orphans.length; k++) {
      const start = orphans[k];
      let end = start;
      while (end < instructions.length && instructions[end].owner === null) end++;
      const before = start > 0 ? instructions[start - 1].owner : null;
      const after = end < instructions.length ? instructions[end].owner : null;
      for (let i = start; i < end; i++) {
        const instruction = instructions[i];
        const owner = this.between(instruction, i + 1 === end, before, after);
        const isBrace =
          (owner.parent !== null && this.closingBraces?.get(owner.parent) === owner) ||
          (owner.role === Role.Block && instruction.opcode === Opcode.Nop);
        instruction.owner = owner;
        instruction.isImplied = !isBrace && !chainsConstructor(instruction.statement);
      }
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
    if (chainsConstructor(statement)) return home;
    if (statement?.[0].op === Op.Return && !isMachine && after === null)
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
    const landing = target < 0 ? null : this.byOffset[target]?.owner;
    const loop = after && landing && (opcode === Opcode.Br || opcode === Opcode.BrS) ? spanAround(after, landing) : outermost;
    if (loop !== outermost && loop.role === Role.Statement && after !== landing && !(before && loop.holds(before))) return loop;
    const place = statement && placeOf(statement);
    const fillsClosure = place !== null && statement?.some(holdsClosure);
    const fillsField = place?.op === Op.Field && !place.operand.isStatic;
    if (before === null) return after === null || isMachine || fillsClosure || fillsField || statement === null ? home : after.step;
    if (after === null && isMachine && statement !== null && statement === this.ending) return this.closingBrace(outermost);
    if (after === null && isMachine && (offset >= this.epilogue || statement?.[0].op === Op.Return)) return home;
    return fillsClosure && after ? blockAround(after, home) : widestIn(common, before);
  }

  private closingBrace(block: OriginSpan): OriginSpan {
    if (block.role !== Role.Block) return block;
    this.closingBraces ??= new Map();
    const brace = this.closingBraces.get(block) ?? this.tree.add(Role.Clause, block.end - 1, block.end, block);
    this.closingBraces.set(block, brace);
    return brace;
  }
}

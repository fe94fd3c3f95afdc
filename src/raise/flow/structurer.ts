// Reads flat code as the nested statements that were lowered to it. The compiler emits in source order, so each
// construct is a range of the list and nothing is moved; whatever fits no construct stays a `goto`.
//
//   if (!c) goto Else; A; goto End; Else: B; End:    =>    if (c) { A } else { B }

import { type Body, Feature, type Label } from '../../ir/body.ts';
import { block, jumpTo, negate, statement } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { addJump, dropJump } from '../../ir/counts.ts';
import { expectOp, labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, isBareReturn } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { GotoFlag } from '../../ir/op-flags.ts';
import { Branch, Catch, If, Try } from '../../ir/parts.ts';
import { flatBlocks, forEachJump, holdsBlocks } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';
import { structureSwitch } from '../patterns/switch-sections.ts';
import { Destinations, FlatList } from './flat-list.ts';
import { type Loop, restoreLoopEntries, structureLoop } from './loops.ts';

/** Part of a list that is to become one block. */
export interface Range {
  readonly list: FlatList;
  readonly start: number;
  readonly end: number;
  /** Where control goes when it runs off the end, as `Destinations.of` gives it. Null if nothing jumps to that place. */
  readonly follow: Label | null;
  /** Whether the compiler ends it with a jump to `follow`, which is then not the author's. */
  readonly isClosed: boolean;
}

const MAX_THREADED_DISTANCE = 200;

export const structure: Pass = {
  name: 'structure',
  needs: Feature.None,
  run(body, context) {
    if (body.has(Feature.Branch | Feature.Catch | Feature.Finally)) new Structurer(body, context).run();
    const list = body.root.kids;
    if (list.length > 0 && list[list.length - 1].op === Op.Return && isBareReturn(list[list.length - 1])) list.pop();
  },
};

export class Structurer {
  readonly body: Body;
  readonly context: Context;
  readonly destinations = new Destinations();
  /** Where `break` leads. */
  breakTarget: Label | null = null;
  loop: Loop | null = null;
  /** How many try statements are around the code at hand, and around the statement that `break` leaves. */
  private tryDepth = 0;
  private breakDepth = 0;
  /** How many of those around the code at hand have a `catch`. */
  private catchDepth = 0;

  constructor(body: Body, context: Context) {
    this.body = body;
    this.context = context;
  }

  run(): void {
    const { body } = this;
    for (const { kids } of flatBlocks(body)) {
      if (body.has(Feature.BackwardBranch)) restoreLoopEntries(body, kids);
      this.destinations.note(kids);
    }
    body.root = this.wholeBlock(body.root, null, false);
    if (body.labels.length > 0) dropUnusedLabels(body.root);
  }

  block(range: Range): Node {
    const out: Node[] = [];
    const { list, end } = range;
    for (let position = range.start; position < end; ) {
      const node = list.statements[position];
      if (node.op >= Op.Block) position = this.next(range, position, out);
      else {
        out.push(node);
        position++;
      }
    }
    return block(out);
  }

  /** Where control goes on from just before `position` in a range. */
  followAt(range: Range, position: number): Label | null {
    if (position >= range.end) return range.follow;
    const next = range.list.at(position);
    return next.op === Op.Label || next.op === Op.Goto ? this.destinations.of(next.operand) : null;
  }

  /**
   * Where `break` leads in a loop that ends at `position`. A `ret` there may be a copy of the method's last, to which the compiler has
   * sent the jumps.
   */
  exitAt(range: Range, position: number): Label | null {
    const { kids } = this.body.root;
    const isCopy =
      position < range.end &&
      range.list.statements === kids &&
      isBareReturn(range.list.at(position)) &&
      isBareReturn(kids[kids.length - 1]);
    const end = isCopy ? kids[kids.length - 2] : NOP;
    return end.op === Op.Label ? end.operand : this.followAt(range, position);
  }

  /**
   * Where a jump to `label` lands in the range, after `position`. It is the range's end if the label is the range's `follow`, and -1
   * if it is elsewhere.
   */
  landingIn(range: Range, position: number, label: Label): number {
    const landing = range.list.positionOf(label);
    if (landing > position && landing < range.end) return landing;
    if (this.destinations.of(label) !== range.follow) return -1;
    // The end of the block would clear a state machine's variables, which a `continue` does not.
    const last = range.list.at(range.end - 1);
    if (last.op === Op.Scope && last.operand.length === 0 && range.follow === this.loop?.next) return -1;
    // The `leave` that closes the range may have a label of its own.
    const closing = range.list.at(range.end - 2);
    return range.end - 2 > position && closing.op === Op.Label && this.destinations.of(closing.operand) === range.follow
      ? range.end - 2
      : range.end;
  }

  /** Whether `break`, `continue` or `return` leads there. */
  hasKeyword(label: Label): boolean {
    const target = this.destinations.of(label);
    return target === this.breakTarget || target === this.loop?.next || this.destinations.isReturn(target);
  }

  /** The statement that takes a jump: `break`, `continue`, `return` or `goto`. */
  jump(label: Label, source: Node): Node {
    const target = this.destinations.of(label);
    let op: Op.Goto | Op.Break | Op.Continue | Op.Return | Op.YieldBreak = Op.Goto;
    if (target === this.breakTarget) op = Op.Break;
    else if (target === this.loop?.next) {
      op = Op.Continue;
      this.loop.isContinued = true;
    } else if (this.destinations.isReturn(target)) op = target.landing.op === Op.YieldBreak ? Op.YieldBreak : Op.Return;
    if (op === Op.Goto) return jumpTo(label).at(source);
    dropJump(label);
    return statement(op).at(source);
  }

  /** Runs `build` with `break`, and perhaps `continue`, leading elsewhere. */
  within<T>(breakTarget: Label | null, loop: Loop | null, build: () => T): T {
    const outerBreak = this.breakTarget;
    const outerLoop = this.loop;
    const outerDepth = this.breakDepth;
    this.breakDepth = this.tryDepth;
    this.breakTarget = breakTarget;
    this.loop = loop;
    const result = build();
    this.breakDepth = outerDepth;
    this.breakTarget = outerBreak;
    this.loop = outerLoop;
    return result;
  }

  private wholeBlock({ kids }: Node, follow: Label | null, isClosed: boolean): Node {
    return this.block({ list: new FlatList(kids), start: 0, end: kids.length, follow, isClosed });
  }

  /** Structures what starts at `position`, and returns where that ends. */
  private next(range: Range, position: number, out: Node[]): number {
    const node = range.list.statements[position];
    const isLast = position === range.end - 1;
    switch (node.op) {
      case Op.Label:
      case Op.Goto: {
        const end = this.body.has(Feature.BackwardBranch) ? structureLoop(this, range, position, out) : -1;
        if (end >= 0) return end;
        if (node.op === Op.Label) out.push(node);
        else if (isLast && this.isImplied(range, node.operand)) dropJump(node.operand);
        else if (this.isOnlyReturn(range, node)) {
          dropJump(node.operand);
          out.push(statement(Op.Return).at(node));
        } else out.push(this.jump(node.operand, node));
        break;
      }
      case Op.Branch:
        return this.ifStatement(range, position, out);
      case Op.Try: {
        const catches = node.lastKid.op === Op.Catch ? 1 : 0;
        this.tryDepth++;
        this.catchDepth += catches;
        this.tryStatement(range, position, out);
        this.catchDepth -= catches;
        this.tryDepth--;
        break;
      }
      case Op.JumpTable:
      case Op.Dispatch:
        return structureSwitch(this, range, position, out);
      default:
        if (
          !(
            isLast &&
            range.isClosed &&
            node.op === Op.Return &&
            isBareReturn(node) &&
            range.follow &&
            this.destinations.isReturn(range.follow)
          )
        )
          out.push(node);
    }
    return position + 1;
  }

  /**
   * Whether a jump at the end of a range can be left out: it goes where control would go anyway, and is not the author's `break`,
   * `continue` or `return`.
   */
  private isImplied(range: Range, label: Label): boolean {
    if (this.destinations.of(label) !== range.follow) return false;
    return range.isClosed || !this.hasKeyword(label);
  }

  /**
   * Whether the jump must be a `return`, although its loop ends a try block and so `break` leads to the same place. A `break` would go
   * by way of that block's last `leave` if it came from an inner try statement, or were all that an `if` holds.
   */
  private isOnlyReturn({ start, end }: Range, jump: Node): boolean {
    if (this.breakDepth === 0 || !jump.has(Flag.Leave) || jump.operand !== this.breakTarget || this.body.wasStateMachine) return false;
    return this.loop !== null && isBareReturn(labelOf(jump).landing) && (this.tryDepth > this.breakDepth || end - start === 1);
  }

  private ifStatement(range: Range, position: number, out: Node[]): number {
    const { list } = range;
    const test = expectOp(list.statements[position], Op.Branch);
    const landing = this.landingIn(range, position, test.operand);
    const thenEnd = landing < 0 ? this.threadedLanding(range, position, test.operand) : landing;
    if (thenEnd < 0 && (this.wrapRest(range, position, out) || this.breakInElse(range, position, out))) return range.end;
    if (thenEnd < 0 || !list.isSealed(position + 1, thenEnd)) {
      if (this.swapJumps(range, position, out)) return position + 2;
      out.push(statement(Op.If, [test.kids[Branch.Condition], block([this.jump(test.operand, test)]), NOP]).at(test));
      return position + 1;
    }
    dropJump(test.operand);
    const node = statement(Op.If, [negate(test.kids[Branch.Condition]), NOP, NOP]).at(test);
    out.push(node);
    const elseEnd = this.elseEnd(range, position, thenEnd);
    const end = elseEnd < 0 ? thenEnd : elseEnd;
    const follow = this.followAt(range, end);
    const reachesEnd = end === range.end && range.isClosed;
    node.kids[If.Then] = this.block({ list, start: position + 1, end: thenEnd, follow, isClosed: reachesEnd || elseEnd >= 0 });
    if (elseEnd >= 0) node.kids[If.Else] = this.block({ list, start: thenEnd, end, follow, isClosed: reachesEnd });
    return end;
  }

  /**
   * Writes a branch and the jump after it the other way round. `if (c) goto A; goto B;` compiles to a branch on `!c` past the first
   * jump, which the compiler then sends straight to `B`.
   */
  private swapJumps(range: Range, position: number, out: Node[]): boolean {
    const { list } = range;
    const test = expectOp(list.statements[position], Op.Branch);
    const jump = position + 1 < range.end ? list.at(position + 1) : NOP;
    if (jump.op !== Op.Goto || jump.has(Flag.Leave | Flag.Implied) || this.destinations.isReturn(test.operand)) return false;
    const after = list.at(position + 2);
    const entersLoop =
      after.op === Op.Label &&
      (list.site(after.operand)?.lastJump ?? 0) > list.positionOf(jump.operand) &&
      list.positionOf(jump.operand) > position;
    const wouldVanish = position + 2 === range.end && this.isImplied(range, jump.operand);
    if (entersLoop || (wouldVanish && !this.hasKeyword(jump.operand))) return false;
    out.push(statement(Op.If, [negate(test.kids[Branch.Condition]), block([this.jump(jump.operand, jump)]), NOP]).at(test));
    out.push(this.jump(test.operand, test));
    return true;
  }

  /**
   * Whether `if (c) break;` or `if (c) continue;` compiles to just this branch. It does not if the exit is a `leave`, or if a loop's
   * entry follows.
   */
  private isDirectExit(list: FlatList, position: number, label: Label): boolean {
    return (label === this.breakTarget || label === this.loop?.next) && list.at(position + 1).op !== Op.Goto;
  }

  /**
   * Recovers `if (c) { …rest } break;` where the rest never runs off its end. The compiler sent the branch straight to the target of
   * the `break`, and then dropped the `break` as unreachable.
   */
  private wrapRest(range: Range, position: number, out: Node[]): boolean {
    const { list, end } = range;
    const test = expectOp(list.statements[position], Op.Branch);
    const last = list.statements[end - 1];
    const isOpenEnded =
      !endsFlatFlow(last) ||
      (last.op === Op.Goto ? !this.hasKeyword(last.operand) : list.exits(position + 1, end).some((exit) => !this.hasKeyword(exit)));
    if (
      isOpenEnded ||
      !this.hasKeyword(test.operand) ||
      this.isDirectExit(list, position, test.operand) ||
      !list.isSealed(position + 1, end)
    )
      return false;
    const then = this.block({ list, start: position + 1, end, follow: this.destinations.of(test.operand), isClosed: false });
    out.push(statement(Op.If, [negate(test.kids[Branch.Condition]), then, NOP]).at(test), this.jump(test.operand, test));
    return true;
  }

  /**
   * Recovers `if (c) { …rest } else break;` at the end of a loop that ends a try block. The branch goes to that block's last `leave`,
   * where `if (!c) break;` would have a `leave` of its own.
   */
  private breakInElse(range: Range, position: number, out: Node[]): boolean {
    const { list, end, follow } = range;
    const test = expectOp(list.statements[position], Op.Branch);
    const leavesTry = test.operand !== this.breakTarget && this.destinations.of(test.operand) === this.breakTarget;
    if (!leavesTry || this.catchDepth > 0 || this.context.compiler.computesConditions || follow === null || follow !== this.loop?.next)
      return false;
    if (position + 1 === end || !list.isSealed(position + 1, end)) return false;
    const then = this.block({ ...range, start: position + 1 });
    out.push(statement(Op.If, [negate(test.kids[Branch.Condition]), then, block([this.jump(test.operand, test)])]).at(test));
    return true;
  }

  /**
   * The compiler sends a branch to a `goto` straight to that `goto`'s label. This looks for such a `goto` after the branch, and
   * returns its position.
   */
  private threadedLanding({ list, end }: Range, position: number, label: Label): number {
    const target = this.destinations.of(label);
    if (this.isDirectExit(list, position, label)) return -1;
    for (let i = position + 2; i < Math.min(end, position + MAX_THREADED_DISTANCE); i++) {
      const { op, operand } = list.statements[i];
      const isSame =
        op === Op.Goto
          ? this.destinations.of(operand as Label) === target
          : op === Op.Return && isBareReturn(list.statements[i]) && this.destinations.isReturn(target);
      if (
        isSame &&
        list.isSealed(position + 1, i) &&
        list.exits(position + 1, i).every((exit) => list.positionOf(exit) <= i || list.positionOf(exit) >= end)
      )
        return i;
    }
    return -1;
  }

  /** Where the `else` part ends: at the nearest later place that the `then` part jumps to. It is -1 if there is no `else`. */
  private elseEnd(range: Range, position: number, thenEnd: number): number {
    const { list } = range;
    if (thenEnd >= range.end || thenEnd === position + 1 || !endsFlatFlow(list.statements[thenEnd - 1])) return -1;
    const last = list.statements[thenEnd - 1];
    if (list.statements[thenEnd].op !== Op.Label || (thenEnd === position + 2 && last.op === Op.Goto && this.hasKeyword(last.operand)))
      return -1;
    const start = list.site(list.statements[thenEnd].operand);
    if (start === undefined || start.firstJump < position) return -1;
    let nearest = -1;
    for (const label of list.exits(position + 1, thenEnd)) {
      if (list.positionOf(label) === thenEnd) return -1;
      const landing = this.landingIn(range, thenEnd, label);
      if (landing > 0 && (nearest < 0 || landing < nearest) && !this.isPlainExit(list, position + 1, thenEnd, label)) nearest = landing;
    }
    return nearest >= 0 && start.lastJump < nearest && list.firstEntry(thenEnd + 1, nearest, thenEnd, nearest) < 0 ? nearest : -1;
  }

  /** Whether every jump to `label` from these statements reads better as the `break`, `continue` or `return` that it can be. */
  private isPlainExit(list: FlatList, start: number, end: number, label: Label): boolean {
    if (list.positionOf(label) >= 0) return false;
    const destination = this.destinations.of(label);
    if (destination === this.breakTarget) return true;
    const showsLeaves = this.catchDepth > 0 && !this.body.wasStateMachine && !this.context.compiler.flowMayChange;
    const isContinue = showsLeaves && destination === this.loop?.next;
    if (!isContinue && !this.destinations.isReturn(label)) return false;
    let areLeaves = true;
    for (let i = start; i < end; i++) {
      forEachJump(list.statements[i], (target, jump): undefined => {
        // Where there is a `catch`, a `return` or `continue` is a `leave` of its own, and only the end of an `if` jumps to another's.
        const isOfIf = this.catchDepth > 0 && jump.op === Op.Goto && jump.has(GotoFlag.ByWayOfLeave);
        if (target === label && (!jump.has(Flag.Leave) || isOfIf)) areLeaves = false;
      });
    }
    return areLeaves && (isContinue || this.body.root.kids[this.body.root.kids.length - 2]?.operand === label);
  }

  private tryStatement(range: Range, position: number, out: Node[]): void {
    const node = range.list.statements[position];
    let follow = this.followAt(range, position + 1);
    // A jump that came right after the statement has been merged into its `leave`s.
    const closing = node.kids[Try.Body].kids.at(-1) ?? NOP;
    const isLoopEnd = node.kids[Try.Body].kids.some((kid) => kid.op === Op.Label && kid.operand === closing.operand);
    const isMerged = closing.op === Op.Goto && !isLoopEnd && !this.destinations.isReturn(closing.operand) && !this.leavesTo(node, follow);
    if (isMerged) follow = this.destinations.of(closing.operand);
    node.kids[Try.Body] = this.wholeBlock(node.kids[Try.Body], follow, true);
    for (const { kids, op } of node.kids.slice(1)) {
      const last = kids.length - 1;
      if (op === Op.Catch) {
        if (kids[Catch.Filter].op === Op.Block)
          kids[Catch.Filter] = this.within(null, null, () => this.wholeBlock(kids[Catch.Filter], null, false));
        kids[last] = this.wholeBlock(kids[last], follow, true);
      } else kids[last] = this.within(null, null, () => this.wholeBlock(kids[last], null, false));
    }
    out.push(node);
    if (!isMerged) return;
    addJump(closing.operand);
    out.push(this.jump(closing.operand, closing));
  }

  private leavesTo(node: Node, follow: Label | null): boolean {
    let leaves = false;
    forEachJump(node, (label): undefined => {
      leaves ||= this.destinations.of(label) === follow;
    });
    return leaves;
  }
}

function dropUnusedLabels({ kids }: Node): void {
  let kept = 0;
  for (let i = 0; i < kids.length; i++) {
    const kid = kids[i];
    if (holdsBlocks(kid)) dropUnusedLabels(kid);
    if (kid.op !== Op.Label || kid.operand.uses > 0) kids[kept++] = kid;
  }
  if (kept < kids.length) kids.length = kept;
}

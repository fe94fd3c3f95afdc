//   goto Test; Top: body; Next: step; Test: if (c) goto Top;    =>    for (; c; step) { body }
//   Top: body; Next: if (c) goto Top;                           =>    do { body } while (c);
//   Top: body; goto Top;                                        =>    while (true) { body }

import type { Body, Label } from '../../ir/body.ts';
import { block, branch, constant, jumpTo, labelAt, negate, statement } from '../../ir/build.ts';
import { addJump, dropJump } from '../../ir/counts.ts';
import { expectOp, labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, isBareReturn } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Branch } from '../../ir/parts.ts';
import { forEachJump, mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { FlatList } from './flat-list.ts';
import type { Range, Structurer } from './structurer.ts';

const MAX_STEPS = 4;

/**
 * A loop starts with `goto Test`. The compiler sends jumps to that `goto` straight to `Test`, and may then drop the `goto`, so this
 * puts it back. A test that is more than one condition is moved to the top of a `while (true)`.
 */
export function restoreLoopEntries(body: Body, statements: Node[]): void {
  let list = new FlatList(statements);
  for (let end = 0; end < statements.length; end++) {
    const back = statements[end];
    if (back.op !== Op.Branch && back.op !== Op.Goto) continue;
    const site = list.site(back.operand);
    if (site === undefined || site.position > end || site.firstJump < site.position || !endsFlatFlow(list.at(site.position - 1))) continue;
    const top = site.position;
    const test = list.firstEntry(top + 1, end + 1, top, end + 1);
    if (test < 0 || list.firstEntry(test + 1, end + 1, top, end + 1) >= 0) continue;
    const label = labelOf(statements[test]);
    const before = statements[top - 1];
    const hasEntry = before.op === Op.Goto && before.operand === label;
    const isSimple = test === end - 1 && back.op === Op.Branch;
    const sources = list.site(label);
    if (isSimple ? hasEntry && sources?.firstJump === top - 1 && sources.lastJump <= end : site.lastJump > end) continue;

    const entry = body.addLabel(labelOf(statements[top]).offset);
    redirectOutside(statements, top, end, label, entry);
    const loop = statements.slice(top, end + 1);
    if (hasEntry) dropJump(entry);
    addJump(label);
    const rebuilt = isSimple ? [jumpTo(label).at(before), ...loop] : rotate(body, loop, test - top);
    if (entry.uses > 0) rebuilt.unshift(labelAt(entry));
    const start = hasEntry ? top - 1 : top;
    statements.splice(start, end + 1 - start, ...rebuilt);
    end = start + rebuilt.length - 1;
    list = new FlatList(statements);
  }
}

function redirectOutside(statements: readonly Node[], top: number, end: number, from: Label, to: Label): void {
  const redirect = (target: Label): Label | undefined => (target === from ? to : undefined);
  for (let i = from.firstJump; i <= from.lastJump; i++) if (i < top || i > end) forEachJump(statements[i], redirect);
}

function rotate(body: Body, loop: readonly Node[], test: number): Node[] {
  const back = loop[loop.length - 1];
  const rotated = loop.slice(test, -1);
  const exit = back.op === Op.Branch ? body.addLabel(back.offset + 1) : null;
  if (exit) rotated.push(branch(negate(back.kids[Branch.Condition]), exit).at(back));
  dropJump(labelOf(back));
  for (let i = labelOf(back).uses > 0 ? 0 : 1; i < test; i++) rotated.push(loop[i]);
  rotated.push(jumpTo(labelOf(loop[test])));
  if (exit) {
    addJump(exit);
    rotated.push(labelAt(exit));
  }
  return rotated;
}

/** Structures the loop that starts at a label or at the `goto` before one. Returns where it ends, or -1 if none does. */
export function structureLoop(structurer: Structurer, range: Range, position: number, out: Node[]): number {
  const { list } = range;
  const first = list.statements[position];
  if (first.op === Op.Goto) return testedLoop(structurer, range, position, out);
  const site = list.site(labelOf(first));
  if (site === undefined || site.lastJump <= position || structurer.destinations.of(labelOf(first)) === structurer.loop?.next) return -1;
  const jumps: number[] = [];
  let source = position + 1;
  const note = (label: Label): undefined => {
    if (label === site) jumps.push(source);
  };
  for (const last = Math.min(site.lastJump, range.end - 1); source <= last; source++) forEachJump(list.statements[source], note);
  if (jumps.length === 0) return -1;
  const last = jumps[jumps.length - 1];
  const end = extendLoop(structurer, range, position, last + 1);
  if (end < 0) return -1;
  out.push(first);
  const back = list.statements[end - 1];
  const exit = structurer.exitAt(range, end);
  if (jumps.length === 1 && end === last + 1 && back.op === Op.Branch) {
    const next = list.at(last - 1).op === Op.Label && last - 1 > position ? labelOf(list.at(last - 1)) : null;
    const content = loopBody(structurer, list, position + 1, next ? last - 1 : last, exit, new Loop(next), false);
    if (next) content.kids.push(list.statements[last - 1]);
    dropJump(labelOf(first));
    out.push(statement(Op.DoWhile, [content, back.kids[Branch.Condition]]).at(first));
  } else out.push(endlessLoop(structurer, range, position, end));
  return end;
}

function loopBody(
  structurer: Structurer,
  list: FlatList,
  start: number,
  end: number,
  exit: Label | null,
  loop: Loop,
  isClosed: boolean,
): Node {
  return structurer.within(exit, loop, () => structurer.block({ list, start, end, follow: loop.next, isClosed }));
}

/**
 * Finds where a loop without a test ends. It is extended past its last backward jump if that leaves it with a single exit, which
 * `break` can then reach.
 */
function extendLoop(structurer: Structurer, range: Range, top: number, shortest: number): number {
  const { list } = range;
  const isSealed = (end: number): boolean => list.firstEntry(top + 1, end, top, end) < 0;
  let best = isSealed(shortest) ? shortest : -1;
  for (let end = shortest; end < range.end; ) {
    let furthest = end;
    for (const label of list.exits(top, end)) furthest = Math.max(furthest, structurer.landingIn(range, end - 1, label));
    if (best < 0 && furthest === end) {
      const entry = list.firstEntry(top + 1, end, top, end);
      const site = list.site(labelOf(list.statements[entry]));
      furthest = site !== undefined && site.firstJump >= top && site.lastJump < range.end ? site.lastJump + 1 : end;
    }
    if (furthest === end || (furthest === end + 1 && list.at(end).op === Op.Goto)) break;
    end = furthest;
    if (isSealed(end)) best = end;
    else if (best >= 0) break;
  }
  // In a switch, `break` cannot leave the loop. So a `return` or a section that a case jumps to was written inside the loop.
  const after = best > 0 && best < range.end ? list.at(best) : NOP;
  const switches = after.op === Op.Label ? list.statements.slice(top, best).filter(({ op }) => op === Op.Dispatch) : [];
  const endsInReturn = switches.length > 0 && best + 2 === range.end && isBareReturn(list.at(best + 1));
  if (
    !endsInReturn &&
    !switches.some((node) => node.kids.some((one) => one.operand === labelOf(after)) || runsOn(list, node, best, labelOf(after)))
  )
    return best;
  const entry = list.firstEntry(best, range.end, top, range.end);
  const longer = entry < 0 ? range.end : entry;
  return isSealed(longer) ? longer : best;
}

/**
 * Whether the switch's last section runs up to `end`, and holds all the jumps to `exit`. It does run that far if no `break` lands
 * earlier.
 */
function runsOn(list: FlatList, dispatch: Node, end: number, exit: Label): boolean {
  const start = list.statements.indexOf(dispatch);
  const last = dispatch.kids.slice(1).reduce((furthest, one) => Math.max(furthest, list.positionOf(labelOf(one))), start);
  if (last === start || last >= end || !endsFlatFlow(list.at(last - 1)) || (list.site(exit)?.firstJump ?? 0) < last) return false;
  return list.site(labelOf(list.at(last)))?.lastJump === start && list.exits(start, last).every((label) => list.positionOf(label) <= last);
}

function endlessLoop(structurer: Structurer, range: Range, top: number, end: number): Node {
  const { list } = range;
  const head = expectOp(list.statements[top], Op.Label);
  const last = list.statements[end - 1];
  const exit = structurer.exitAt(range, end);
  const always = constant(1, structurer.context.system.type(Known.Boolean));
  const loop = new Loop(head.operand);
  // If an inner loop comes first, the head leads on to its test. A jump to the head must still count as a `continue` of this one.
  if (head.operand.landing.op === Op.Goto) head.operand.landing = NOP;
  if (last.op === Op.Branch && last.operand === head.operand) {
    const content = structurer.within(exit, loop, () =>
      structurer.block({ list, start: top + 1, end: end - 1, follow: null, isClosed: false }),
    );
    dropJump(head.operand);
    content.kids.push(statement(Op.If, [negate(last.kids[Branch.Condition]), block([statement(Op.Break)]), NOP]).at(last));
    return statement(Op.While, [always, content]).at(head);
  }
  if (!endsFlatFlow(last)) {
    const content = structurer.within(exit, loop, () => structurer.block({ list, start: top + 1, end, follow: null, isClosed: false }));
    content.kids.push(statement(Op.Break));
    return statement(Op.While, [always, content]).at(head);
  }
  const steps = last.operand === head.operand && list.site(head.operand)?.lastJump === end - 1 ? stepsStart(list, top, end - 1) : -1;
  if (steps < 0 || list.exits(top + 1, steps).includes(head.operand))
    return statement(Op.While, [always, loopBody(structurer, list, top + 1, end, exit, loop, true)]).at(head);
  dropJump(head.operand);
  return loopWithSteps(structurer, list, top + 1, steps, end - 1, exit, NOP).at(head);
}

function testedLoop(structurer: Structurer, range: Range, position: number, out: Node[]): number {
  const { list } = range;
  const entry = expectOp(list.statements[position], Op.Goto);
  const head = list.at(position + 1);
  const test = list.positionOf(entry.operand);
  const back = list.at(test + 1);
  const end = test + 2;
  if (test <= position || end > range.end || back.op !== Op.Branch || head.op !== Op.Label || back.operand !== head.operand) return -1;
  if (list.firstEntry(position + 1, end, position, end) >= 0) return -1;
  dropJump(entry.operand);
  dropJump(back.operand);
  const exit = structurer.exitAt(range, end);
  const start = Math.min(head.operand.uses > 0 ? position + 1 : position + 2, test);
  const steps = entry.operand.uses === 0 ? stepsStart(list, start - 1, test) : -1;
  if (steps >= 0) out.push(loopWithSteps(structurer, list, start, steps, test, exit, back.kids[Branch.Condition]).at(back));
  else {
    const content = loopBody(structurer, list, start, test, exit, new Loop(entry.operand), false);
    // A jump from an inner loop cannot be a `continue`, and needs the label.
    content.kids.push(list.statements[test]);
    out.push(statement(Op.While, [back.kids[Branch.Condition], content]).at(back));
  }
  return end;
}

/**
 * The position of the label that `continue` would jump to, if only a few expressions, the steps of a `for`, come after it; otherwise
 * -1.
 */
function stepsStart(list: FlatList, top: number, end: number): number {
  let position = end - 1;
  while (position > top && end - position <= MAX_STEPS && list.statements[position].op < Op.Block) position--;
  const site =
    position > top && position < end - 1 && list.statements[position].op === Op.Label
      ? list.site(labelOf(list.statements[position]))
      : undefined;
  return site !== undefined && site.lastJump < position ? position : -1;
}

/** Whether a statement changes a variable in the way that the last part of a `for` does. */
export function isStep(node: Node, condition: Node): boolean {
  if ((node.op !== Op.Assign && node.op !== Op.CompoundAssign) || node.kids[Assign.Place].op !== Op.Local) return false;
  const local = node.kids[Assign.Place].operand;
  return mentions(condition, local) > 0 && (node.op === Op.CompoundAssign || mentions(node.kids[Assign.Value], local) > 0);
}

function loopWithSteps(
  structurer: Structurer,
  list: FlatList,
  start: number,
  label: number,
  end: number,
  exit: Label | null,
  condition: Node,
): Node {
  const steps = list.statements.slice(label + 1, end);
  const loop = new Loop(labelOf(list.statements[label]));
  const content = loopBody(structurer, list, start, label, exit, loop, false);
  content.kids.push(list.statements[label]);
  if (loop.isContinued) return statement(Op.For, [block([]), condition, content, block(steps)]);
  content.kids.push(...steps);
  return statement(Op.While, [condition.op === Op.Nop ? constant(1, structurer.context.system.type(Known.Boolean)) : condition, content]);
}

export class Loop {
  readonly next: Label | null;
  isContinued = false;

  constructor(next: Label | null) {
    this.next = next;
  }
}

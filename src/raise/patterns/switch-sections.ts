// A Dispatch is followed by its sections in source order. Each `break` is a jump to where they end.
//
//   dispatch x { 1: A, 2: B, default: End }; A: a; goto End; B: b; End:    =>    switch (x) { case 1: a; break; case 2: b; break; }

import type { Label } from '../../ir/body.ts';
import { block, jumpTo, statement } from '../../ir/build.ts';
import { addJump, dropJump } from '../../ir/counts.ts';
import { expectOp, labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, isBareReturn, isDefaultCase } from '../../ir/match.ts';
import { NO_KIDS, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { CaseFlag } from '../../ir/op-flags.ts';
import { Switch } from '../../ir/parts.ts';
import { isKind, isPlainCase, PatternKind, shapeOf } from '../../ir/patterns.ts';
import { forEachJump, holdsBlocks, mayJump } from '../../ir/walk.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { canComplete } from '../flow/completion.ts';
import type { Range, Structurer } from '../flow/structurer.ts';
import { reusesInputSlot } from './inputs.ts';

interface Section {
  readonly label: Label;
  readonly cases: NodeOf<Op.Case>[];
  /** Where its statements start, or -1 if it only jumps away. */
  readonly start: number;
  /** The section whose statements come next. */
  next: Section | null;
  /** Where it is written among the sections: at its start or, if it only jumps away, at the start of the section that is tested next. */
  place: number;
}

/** Structures the Dispatch at `position`, and returns where its sections end. */
export function structureSwitch(structurer: Structurer, range: Range, position: number, out: Node[]): number {
  const { list } = range;
  const dispatch = list.statements[position];
  const end = switchEnd(structurer, range, position);
  const exit = structurer.followAt(range, end);
  const endsMethod = isMethodEnd(structurer, range, end) && !returnsLast(structurer, range, end);
  const all = groupSections(range, position, end);
  const inner = all.filter(({ start }) => start >= 0).sort((a, b) => a.start - b.start);
  for (let i = 1; i < inner.length; i++) inner[i - 1].next = inner[i];
  for (const { cases, label } of all) dropJump(label, cases.length);

  const content = (section: Section): Node => {
    if (section.start < 0) {
      addJump(section.label);
      return block([structurer.jump(section.label, dispatch)]);
    }
    const { next } = section;
    const stop = next?.start ?? end;
    const fallsOn = next !== null && !endsFlatFlow(list.at(stop - 1));
    const follow = fallsOn ? structurer.destinations.of(next.label) : exit;
    const built = structurer.block({ list, start: section.start, end: stop, follow, isClosed: !fallsOn });
    built.kids = built.kids.filter((node, i) => node.op !== Op.Label || i === 0 || node.operand.uses > 0);
    const last = built.kids.at(-1) ?? NOP;
    // A jump to a `break` would have gone straight to the method's last `ret`, so one that has a label was a `return`.
    const isOwnReturn = next !== null && list.at(stop - 2).op === Op.Label && isBareReturn(list.at(stop - 1));
    if (endsMethod && !(isOwnReturn && !structurer.context.compiler.isDebugBuild) && last.op === Op.Return && isBareReturn(last))
      built.kids.pop();
    if (fallsOn) addJump(next.label);
    if (canComplete(built)) built.kids.push(fallsOn ? jumpTo(next.label) : statement(Op.Break));
    return built;
  };
  const sections = structurer.within(exit, structurer.loop, () =>
    all.map((section) => statement(Op.Section, [...section.cases, content(section)])),
  );
  // Code between the dispatch and the first section is only reached by a jump back, so it can follow any section.
  const first = inner[0]?.start ?? end;
  if (list.statements.slice(position + 1, first).some((node) => node.op === Op.Label && node.operand.uses > 0)) {
    const strays = structurer.within(exit, structurer.loop, () =>
      structurer.block({ list, start: position + 1, end: first, follow: inner.length > 0 ? null : exit, isClosed: false }),
    );
    if (canComplete(strays)) {
      if (inner.length > 0) addJump(inner[0].label);
      strays.kids.push(inner.length > 0 ? jumpTo(inner[0].label) : statement(Op.Break));
    }
    for (const stray of strays.kids) sections[sections.length - 1].lastKid.kids.push(stray);
  }
  nameCases(sections, inner);
  for (const { cases } of all) for (const one of cases) one.operand = null;
  out.push(statement(Op.Switch, [dispatch.kids[Switch.Value], ...sections.filter(keepsDefault)]).at(dispatch));
  return end;
}

/** Drops a `default` that only breaks, and tells whether anything is left of its section. */
function keepsDefault(section: Node): boolean {
  if (!section.kids.some(isDefaultCase)) return true;
  const statements = section.lastKid.kids.filter((node) => node.op !== Op.Label || node.operand.uses > 0);
  if (
    statements.length !== 1 ||
    statements[0].op !== Op.Break ||
    section.kids.some((one) => one.op === Op.Case && isDefaultCase(one) && one.has(CaseFlag.Named))
  )
    return true;
  section.kids = section.kids.filter((one) => !isDefaultCase(one));
  return section.kids.length > 1;
}

function isMethodEnd({ body, destinations }: Structurer, { list, end: rangeEnd, follow }: Range, end: number): boolean {
  if (end < rangeEnd)
    return (
      list.at(end).op === Op.Label &&
      list.statements === body.root.kids &&
      end === list.statements.length - 2 &&
      isBareReturn(list.at(end + 1))
    );
  return follow === null ? list.statements === body.root.kids && end === list.statements.length : destinations.isReturn(follow);
}

/**
 * Whether the last section ends in a `return` of its own, just before the method's closing `ret`. A `break` there would give only one
 * `ret`.
 */
function returnsLast({ body }: Structurer, { list }: Range, end: number): boolean {
  const last = list.at(end - 1);
  if (last.op !== Op.Return || list.statements !== body.root.kids || body.wasStateMachine) return false;
  const { code } = body.method.readBody();
  return end < list.statements.length || (last.offset === code.length - 2 && code[code.length - 1] === Opcode.Ret);
}

/** Whether it is `default`, or an integer constant with no guard. */
function isIntegerCase(one: Node): boolean {
  const [test, guard] = one.kids;
  return guard === NOP && (test === NOP || (isKind(test, PatternKind.Constant) && typeof shapeOf(test).value === 'bigint'));
}

function groupSections({ list }: Range, position: number, end: number): Section[] {
  const cases = list.statements[position].kids.slice(1).map((one) => expectOp(one, Op.Case));
  // Integers are sorted by the compiler; any other cases are tested in the order written.
  const isSorted = cases.every(isIntegerCase);
  const mayOverlap = !cases.every(isPlainCase);
  const byLabel = new Map<Label, Section>();
  const written: Section[] = [];
  for (const one of cases) {
    const label = labelOf(one);
    const at = list.positionOf(label);
    const start = at > position && at < end ? at : -1;
    const earlier = byLabel.get(label);
    const canJoin = earlier !== undefined && (isSorted || isDefaultCase(one) || earlier === written.at(-1) || (start >= 0 && !mayOverlap));
    const section = canJoin ? earlier : { label, cases: [], start: earlier ? -1 : start, next: null, place: 0 };
    if (!canJoin) written.push(section);
    byLabel.set(label, section);
    section.cases.push(one);
  }
  if (mayOverlap) {
    const last = written[written.length - 1];
    const index = last.start >= 0 && last.cases.every(isDefaultCase) ? written.findIndex(({ start }) => start > last.start) : -1;
    return index < 0 ? written : written.slice(0, -1).toSpliced(index, 0, last);
  }
  let place = list.statements.length;
  for (let i = written.length - 1; i >= 0; i--) {
    if (written[i].start >= 0) place = written[i].start;
    written[i].place = place;
  }
  return written.sort((a, b) => a.place - b.place);
}

/** Where the last section ends: of the places that the sections jump to, the one that leaves the fewest `goto`s. */
function switchEnd(structurer: Structurer, range: Range, position: number): number {
  const { list } = range;
  const dispatch = list.statements[position];
  const starts = new Set(dispatch.kids.slice(1).map((one) => list.positionOf(labelOf(one))));
  let last = position;
  for (const start of starts) if (start > last && start < range.end) last = start;
  // A label that code outside the switch jumps to cannot be inside it, so the switch ends there.
  const entry = list.firstEntry(position + 1, last + 1, position, range.end);
  if (entry >= 0) return sealedEnd(range, position, entry);
  if (last === position) return position + 1;

  const jumps = new Map<number, { count: number; isGoto: boolean }>();
  const note = (landing: number, isGoto: boolean): void => {
    const known = jumps.get(landing);
    if (known) known.count++;
    else jumps.set(landing, { count: 1, isGoto });
  };
  let source = position;
  const noteJump = (label: Label): undefined => {
    const landing = structurer.landingIn(range, position, label);
    if (landing < last || (source === position && landing === last)) return;
    const target = structurer.destinations.of(label);
    note(landing, target !== structurer.loop?.next && !structurer.destinations.isReturn(target));
  };
  for (; source < last; source++) if (mayJump(list.statements[source])) forEachJump(list.statements[source], noteJump);
  if (!endsFlatFlow(list.at(last - 1))) note(last, true);
  let best = -1;
  let fewest = Number.POSITIVE_INFINITY;
  for (const end of [...jumps.keys()].sort((a, b) => a - b)) {
    let gotos = 0;
    for (const [other, { count, isGoto }] of jumps) if (other !== end && (isGoto || other < end)) gotos += count;
    if (gotos < fewest && list.firstEntry(position + 1, end, position, end) < 0) {
      best = end;
      fewest = gotos;
    }
  }
  if (best >= 0) return best;
  // No section has a `break`, so the end is a matter of taste. A last section that is only `default` goes after the switch, unless it
  // is short.
  const isDefaultAlone = dispatch.kids.slice(1).every((one) => (list.positionOf(labelOf(one)) === last) === isDefaultCase(one));
  const limit = list.firstEntry(last + 1, range.end, position, range.end);
  const end = limit < 0 ? range.end : limit;
  const isAfter = isDefaultAlone && list.statements.slice(last, end).some((node) => reusesInputSlot(node, dispatch));
  const returnsNothing = !isAfter && isBareReturn(list.at(last - 1)) && isMethodEnd(structurer, range, end);
  return sealedEnd(range, position, isDefaultAlone && end - last > 2 && !returnsNothing ? last : end);
}

function sealedEnd({ list }: Range, position: number, longest: number): number {
  for (let end = longest; ; ) {
    const entry = list.firstEntry(position + 1, end, position, end);
    if (entry < 0) return end;
    end = entry;
  }
}

/** `goto case` finds its label by value alone, so it takes an enum's member and an integer for the same. */
function hasTwin({ kids: [test] }: Node, sections: readonly Section[]): boolean {
  const isTwin = ({ kids: [other] }: Node): boolean =>
    other.type !== test.type && isKind(other, PatternKind.Constant) && shapeOf(other).value === shapeOf(test).value;
  return sections.some(({ cases }) => cases.some(isTwin));
}

/** Turns jumps to the start of a section into `goto case`. */
function nameCases(sections: readonly Node[], inner: readonly Section[]): void {
  const named = new Map<Label, NodeOf<Op.Case>>();
  for (const { label, cases } of inner) {
    const one = label.uses > 0 ? (cases.find(isDefaultCase) ?? cases.find((own) => isPlainCase(own) && !hasTwin(own, inner))) : undefined;
    if (one) named.set(label, one);
  }
  if (named.size === 0) return;
  const visit = (node: Node): void => {
    const one = node.op === Op.Goto ? named.get(node.operand) : undefined;
    if (one) {
      dropJump(labelOf(node));
      node.become(statement(Op.GotoCase, NO_KIDS, one.with(CaseFlag.Named)));
    } else if (holdsBlocks(node) && node.op !== Op.Switch) node.kids.forEach(visit);
  };
  sections.forEach(visit);
}

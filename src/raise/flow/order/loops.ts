// Decides for each loop which code follows it, and whether it has a test that belongs at its bottom.

import { LocalKind } from '../../../ir/body.ts';
import { isStackLoad, storedLocal } from '../../../ir/match.ts';
import { NOP, type Node, Op } from '../../../ir/node.ts';
import { Assign } from '../../../ir/parts.ts';
import { contains } from '../../../ir/walk.ts';
import { Known } from '../../../symbols/known.ts';
import type { Unit } from './graph.ts';

export interface LoopPlan {
  /** Where `break` leads. The other ways out of the loop are written inside it. */
  readonly follow: Unit | null;
  /** How many units, from the head on, are the loop's condition. */
  readonly testLength: number;
}

interface Test extends LoopPlan {
  readonly follow: Unit;
  /** Whether it jumps into the body, as a compiler writes the test of a `while`. */
  readonly jumpsToTop: boolean;
}

const MAX_CONDITION_UNITS = 24;

/** By the head of each loop, inner ones first. */
export function planLoops(units: readonly Unit[]): Map<Unit, LoopPlan> {
  const exits = new Map(units.toReversed().flatMap((unit) => (unit.loop === unit ? [[unit, new Set<Unit>()] as const] : [])));
  for (const unit of units) {
    for (const next of unit.successors) {
      for (let { loop } = unit; loop !== null && !next.isInLoop(loop); loop = loop.outerLoop) exits.get(loop)?.add(next);
    }
  }
  return new Map([...exits].map(([head, ways]) => [head, plan(head, [...ways])]));
}

function plan(head: Unit, exits: readonly Unit[]): LoopPlan {
  const test = testOf(head);
  const meeting = meetingOf(exits);
  if (test !== null && (test.follow === meeting || isEnumeration(head))) return test;
  if (meeting !== null) return { follow: meeting, testLength: 0 };
  const bottom = head.latches.findLast((latch) => latch.last.exit.op === Op.Branch && latch.successors[1] === head)?.successors[0];
  const isBottomTested = bottom !== undefined && exits.includes(bottom);
  if (test !== null && !(isBottomTested && (!test.jumpsToTop || isWorseFollow(test.follow, bottom)))) return test;
  return { follow: isBottomTested ? bottom : (exits.findLast((exit) => !isDeadEnd(exit)) ?? exits.at(-1) ?? null), testLength: 0 };
}

/** An early `return` or `throw` at the start of a `do` loop looks like the test of a `while`. */
function isWorseFollow(early: Unit, bottom: Unit): boolean {
  return isDeadEnd(early) && (!isDeadEnd(bottom) || bottom.last.endsList || early.last.exit.op === Op.Throw);
}

/** Whether every way on from it returns, throws or leaves the region. */
function isDeadEnd(unit: Unit): boolean {
  return (unit.join === null || isPlainReturn(unit.join)) && (unit.loop === unit ? unit.outerLoop : unit.loop) === null;
}

function isPlainReturn({ blocks }: Unit): boolean {
  return blocks.length === 1 && blocks[0].statements.length === 0 && blocks[0].exit.op === Op.Return && isPlain(blocks[0].exit.kids[0]);
}

function isPlain(value: Node | undefined): boolean {
  return value === undefined || value.op === Op.Local;
}

/** The first place to which several ways out of a loop lead, unless a `return` can stand for it. */
function meetingOf(exits: readonly Unit[]): Unit | null {
  const reached = new Set(exits);
  let first: Unit | null = null;
  for (const { join } of exits) {
    if (join === null || isPlainReturn(join)) continue;
    if (reached.has(join) && (first === null || join.rank < first.rank)) first = join;
    reached.add(join);
  }
  return first;
}

export function isEnumeration({ blocks }: Unit): boolean {
  const movesNext = (node: Node): boolean => node.op === Op.Call && node.operand.name.startsWith('MoveNext');
  return blocks.some(({ statements, exit }) => [...statements, exit].some((node) => node.op !== Op.Try && contains(node, movesNext)));
}

/** Whether the unit could be all or a part of a condition. `isLenient` allows stores that may just as well be statements. */
export function isConditionPart({ blocks }: Unit, isLenient: boolean): boolean {
  const isPart = (statement: Node): boolean => {
    if (statement.op !== Op.Assign) return false;
    const local = storedLocal(statement);
    const value = statement.kids[Assign.Value];
    if (local?.kind === LocalKind.Stack || local?.type.known === Known.Boolean || isStackLoad(value)) return true;
    return isLenient && local !== null && value.op !== Op.New;
  };
  return blocks.every(({ statements, exit }) => (exit === NOP || exit.op === Op.Branch) && statements.every(isPart));
}

/** The units at the head of a loop that only choose between its body and one way out. */
function testOf(head: Unit): Test | null {
  const ahead = new Set([head]);
  const exits = new Set<Unit>();
  let test: Test | null = null;
  let isStrict = true;
  for (let count = 0; count < MAX_CONDITION_UNITS && ahead.size > 0; count++) {
    const unit = [...ahead].reduce((a, b) => (a.rank < b.rank ? a : b));
    if (unit.loop !== head || !isConditionPart(unit, true) || unit.successors.includes(head)) break;
    isStrict &&= isConditionPart(unit, false);
    ahead.delete(unit);
    for (const next of unit.successors) (next.isInLoop(head) ? ahead : exits).add(next);
    if (exits.size > 1) break;
    const [[top], [follow]] = [ahead, exits];
    if (ahead.size !== 1 || !unit.successors.includes(top) || !unit.successors.includes(follow)) continue;
    if (unit.successors[0] === follow) return { testLength: count + 1, follow, jumpsToTop: true };
    if (isStrict) test ??= { testLength: count + 1, follow, jumpsToTop: false };
  }
  return test;
}

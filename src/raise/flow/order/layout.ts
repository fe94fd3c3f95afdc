// Lays units out as a compiler would: each is followed by those that it dominates, so the arms of an `if` and the body of a loop stay
// together, and the place where they meet comes after them. Any order is correct, since `joinBlocks` adds the jumps that it needs.

import { LocalKind } from '../../../ir/body.ts';
import { isInteger, storedLocal } from '../../../ir/match.ts';
import { Op } from '../../../ir/node.ts';
import { Known } from '../../../symbols/known.ts';
import type { Block } from './blocks.ts';
import { commonAncestor, type Unit } from './graph.ts';
import { isConditionPart, planLoops } from './loops.ts';
import { isReturnOfStored } from './units.ts';

/** A node of the tree whose pre-order is the layout. A loop has one of its own: its head is the first child, and the others follow it. */
class Place {
  readonly unit: Unit;
  readonly isLoop: boolean;
  readonly rank: number;
  readonly parent: Place;
  readonly children: Place[] = [];

  constructor(unit: Unit, isLoop: boolean, parent: Place | null) {
    this.unit = unit;
    this.isLoop = isLoop;
    this.rank = unit.rank * 2 - Number(isLoop);
    this.parent = parent ?? this;
  }
}

/** `units` are in reverse post-order. */
export function layOut(units: readonly Unit[]): Block[] {
  const plans = planLoops(units);
  const loopsLeft = new Map([...plans].flatMap(([head, { follow }]) => (follow === null ? [] : [[follow, head] as const])));
  const places = [new Place(units[0], false, null)];
  for (const unit of units.slice(1)) {
    const sources = unit.predecessors.map(({ rank }) => places[rank]);
    const left = loopsLeft.get(unit);
    const isArm = left === undefined && isFirstArm(unit);
    if (left !== undefined && left.rank < unit.rank) sources.unshift(places[left.rank].parent);
    const parent = isArm ? sources[sources.length - 1] : commonAncestor(sources, (place) => place.parent);
    const place = new Place(unit, plans.has(unit), parent);
    if (isArm) parent.children.unshift(place);
    else parent.children.push(place);
    if (place.isLoop) place.children.push(new Place(unit, false, place));
    places.push(place.children[0] ?? place);
  }

  const order: Unit[] = [];
  const pending: (Place | (() => void))[] = [places[0]];
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    if (!(item instanceof Place)) {
      item();
      continue;
    }
    const { unit, isLoop, children } = item;
    const start = order.length;
    if (!isLoop) order.push(unit);
    for (let i = children.length - 1; i >= 0; i--) {
      // Once the loop is laid out, its test moves to the bottom.
      if (isLoop && i === 0) pending.push(() => order.push(...order.splice(start, plans.get(unit)?.testLength ?? 0)));
      pending.push(children[i]);
    }
  }
  const end = order.findLast(({ last }) => last.endsList) ?? order.findLast(isSharedReturn);
  const blocks = order.filter((unit) => unit !== end || unit.rank === 0).flatMap((unit) => unit.blocks);
  return end === undefined || end.rank === 0 ? blocks : blocks.concat(end.blocks);
}

/** Whether the last part of a condition such as `a || b` falls into it. It then comes before the other arm. */
function isFirstArm(unit: Unit): boolean {
  const { predecessors } = unit;
  const last = predecessors[predecessors.length - 1];
  return (
    predecessors.length > 1 &&
    (last.successors[0] === unit || setsFlag(unit)) &&
    last.loop === unit.dominator.loop &&
    predecessors.every((one) => one.last.exit.op === Op.Branch && (one === unit.dominator || isConditionPart(one, true)))
  );
}

/** A pattern that is used as a value has the arm for a match first. */
function setsFlag({ blocks: [{ statements }] }: Unit): boolean {
  const flag = statements.length === 1 ? storedLocal(statements[0]) : null;
  return flag?.kind === LocalKind.Slot && flag.type.known === Known.Boolean && isInteger(statements[0].lastKid, 1);
}

/** The compiler ends a method with the `return` that protected regions, and all of a Debug build, jump to. */
function isSharedReturn({ blocks: [block], predecessors }: Unit): boolean {
  if (block.statements.length > 0 || block.exit.op !== Op.Return || block.exit.kids.some(({ op }) => op !== Op.Local)) return false;
  return predecessors.every(({ last }) => last.exit.op === Op.Try || isReturnOfStored(last, block));
}

// Deconstructing a tuple literal builds no tuple: each element goes to a temporary, and from there to its target.
//
//   t = y; u = x; x = t; y = u;    =>    (x, y) = (y, x);
//   s = b; b = a + b; a = s;       =>    (a, b) = (b, a + b);

import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { retire } from '../../ir/counts.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isLoad, sameTree, storedLocal } from '../../ir/match.ts';
import { NO_TYPE, Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { contains } from '../../ir/walk.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { SavedOperands } from './saved-operands.ts';

const MAX_ELEMENTS = 12;

function deconstruct(cursor: Cursor, count: number, places: Node[], values: Node[]): true {
  const tuple = (kids: Node[]): Node => new Node(Op.Tuple, NO_TYPE, null, kids);
  cursor.replace(count, new Node(Op.Deconstruct, NO_TYPE, null, [tuple(places), tuple(values)]).at(cursor.current));
  return true;
}

export function fitsTuple(type: Type): boolean {
  return !type.isByRef && !type.isPointer && type.def?.isByRefLike !== true;
}

function reads(value: Node, { whole }: Local): boolean {
  return contains(value, (node) => node.op === Op.Local && node.operand.whole === whole);
}

/** Two plain variables are exchanged with no slot: the old value of one waits on the stack. */
function foldExchange(cursor: Cursor, kept: Local): boolean {
  const [saving, second, first] = [cursor.current, cursor.next, cursor.at(2)];
  const a = storedLocal(first);
  const b = storedLocal(second);
  if (a === null || b === null || !isLoad(first.kids[Assign.Value], kept) || a.whole === b.whole) return false;
  const isPlain = (local: Local): boolean =>
    local.inlining !== Inlining.Free && !local.isCaptured && fitsTuple(local.type) && !local.isPinned;
  if (
    !isPlain(a) ||
    !isPlain(b) ||
    !reads(saving.kids[Assign.Value], b) ||
    !reads(second.kids[Assign.Value], a) ||
    !cursor.context.hasTuples
  )
    return false;
  retire(kept);
  return deconstruct(
    cursor,
    3,
    [first.kids[Assign.Place], second.kids[Assign.Place]],
    [saving.kids[Assign.Value], second.kids[Assign.Value]],
  );
}

export const literalDeconstruction: StatementRule<Op.Assign> = {
  name: 'deconstruction of a literal',
  needs: Feature.Locals,
  construct: 'tuples',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedOnce | Clue.BeforeAssign,
  apply(cursor) {
    const first = assignedVariable(cursor.current);
    if (first.addresses > 0 || cursor.at(2).op !== Op.Assign) return false;
    if (first.inlining === Inlining.Free) return foldExchange(cursor, first);
    let count = 1;
    while (count < MAX_ELEMENTS && cursor.temporaryAt(count)?.uses === 1 && !isLoad(cursor.at(count).kids[Assign.Value], first)) count++;
    if (count < 2) return false;
    for (let i = 0; i < count; i++) {
      const copy = assignedVariable(cursor.at(i));
      const { op, kids } = cursor.at(count + i);
      if (op !== Op.Assign || !isLoad(kids[Assign.Value], copy) || copy.type !== kids[Assign.Place].type || !fitsTuple(copy.type))
        return false;
      if (!SavedOperands.canSave(kids[Assign.Place]) || storedLocal(cursor.at(count + i))?.inlining === Inlining.Free) return false;
    }
    const copies = cursor.slice(0, count);
    const places = copies.map((_, i) => cursor.at(count + i).kids[Assign.Place]);
    const values = copies.map(({ kids }) => kids[Assign.Value]);
    const saved = SavedOperands.match(cursor, places, -1);
    // The author's own variables would give the same instructions. Take them for the compiler's only where they are needed: a value is
    // itself a variable, or reads one of the targets.
    const isNeeded = (value: Node): boolean =>
      value.op === Op.Local || places.some((place) => contains(value, (node) => sameTree(node, place)));
    if (saved === null || !(saved.count > 0 || values.some(isNeeded)) || !cursor.context.hasTuples) return false;
    saved.restore(cursor);
    for (const copy of copies) retire(assignedVariable(copy));
    return deconstruct(cursor, 2 * count, places, values);
  },
};

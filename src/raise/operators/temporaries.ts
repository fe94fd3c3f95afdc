// Helpers that the operator rules share, for the variables and jumps that the compiler adds.

import type { Local } from '../../ir/body.ts';
import { jumpTo } from '../../ir/build.ts';
import { dropJump, moveCounts } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { isBareReturn, isLoad, isStackLoad, sameTree } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Return } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import type { Cursor } from '../cursor.ts';

/** Makes the parts of a split variable one again, for a construct that reads one part and writes another under one name. */
export function joinParts(cursor: Cursor, kept: Local): void {
  const { whole } = kept;
  const rename = (node: Node): void => {
    if (node.op !== Op.Local || node.operand.whole !== whole || isLoad(node, kept)) return;
    const local = node.operand;
    moveCounts(local, kept);
    node.operand = kept;
  };
  walk(cursor.body.root, rename);
  whole.parts = 1;
}

/** Whether the statement `distance` ahead is the label of `jump`, which nothing else jumps to. */
export function isOwnLabel(cursor: Cursor, distance: number, jump: Node): boolean {
  const label = cursor.at(distance);
  return label.op === Op.Label && label.operand === jump.operand && jump.operand.uses === 1;
}

/** Whether reaching the statement `distance` ahead is the same as taking `jump`. */
export function landsAt(cursor: Cursor, distance: number, jump: Node): boolean {
  const next = cursor.at(distance);
  if (next.op === Op.Label || (next.op === Op.Goto && !next.has(Flag.Leave))) return next.operand === jump.operand;
  // A jump to the block's last `ret` or `leave` becomes a copy of it.
  const label = cursor.at(cursor.remaining - 2);
  return label.op === Op.Label && label.operand === jump.operand && isSameExit(next, cursor.at(cursor.remaining - 1));
}

/** Accounts for a jump that a construct has absorbed, and that landed just after the current statement. */
export function absorbJump(cursor: Cursor, jump: Node): void {
  const next = cursor.next;
  const isToEnd = isBareReturn(next) && cursor.at(cursor.remaining - 2).operand === jump.operand;
  // This `ret` replaced the compiler's jump to the end. Had the author written `return` here, the absorbed jump would have gone to it.
  if (isToEnd) cursor.splice(1, 1, [jumpTo(labelOf(jump)).with(Flag.Implied).at(next)]);
  else dropJump(labelOf(jump));
  cursor.dropUnusedLabel(1);
}

export function isSameExit(a: Node, b: Node): boolean {
  if (a.op !== b.op) return false;
  if (a.op === Op.Goto) return a.operand === b.operand;
  return isBareReturn(a) || (a.op === Op.Return && (a.kids.length === 0 || isStackLoad(a.kids[Return.Value])) && sameTree(a, b));
}

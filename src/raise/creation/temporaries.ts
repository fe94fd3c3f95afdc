// What the rules of this family need to know of the temporaries in which the compiler builds a value.

import { Inlining, type Local } from '../../ir/body.ts';
import { addressOf } from '../../ir/build.ts';
import { countAsAddressed } from '../../ir/counts.ts';
import type { Use } from '../../ir/evaluation-order.ts';
import { isStackLoad, parameterIndex, storedLocal } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { allowInlining } from '../../ir/temporaries.ts';
import { RefKind } from '../../symbols/members.ts';
import type { Cursor } from '../cursor.ts';

/** Whether a value waits on the stack, so that the current statement is part of an expression. */
function isMidExpression(cursor: Cursor): boolean {
  const waiting = storedLocal(cursor.previous);
  return waiting?.inlining === Inlining.Free && waiting.uses === 1;
}

/**
 * Whether something shows that the slot which the current statement stores is the compiler's: the slot is reused, an operand waits on
 * the stack, or the value is only copied to another variable.
 */
export function isSurelyTemporary(cursor: Cursor, local: Local, use: Use): boolean {
  return local.whole.parts > 1 || isMidExpression(cursor) || (use.path.length === 2 && storedLocal(use.up(1)) !== null);
}

/** Allows inlining of a slot whose address is not taken. */
export function makeInlinable(local: Local): void {
  if (local.inlining === Inlining.ByRule && local.addresses === 0) allowInlining(local);
}

/** Whether a value that is no variable may stand at this use: it is read, is a receiver, or is an `in` argument. */
export function takesValue(use: Use): boolean {
  if (use.up(1).op !== Op.AddressOf) return true;
  let level = 1;
  while (use.up(level + 1).op === Op.Field && use.up(level + 2).op === Op.AddressOf) level += 2;
  const user = use.up(level + 1);
  const outer = use.up(level + 2);
  if (outer.kids[0] === user && (outer.op === Op.Assign || outer.op === Op.CompoundAssign || outer.op === Op.AddressOf)) return false;
  if (user.op !== Op.Call && user.op !== Op.Property && user.op !== Op.New) return user.op === Op.Field;
  const index = parameterIndex(user, user.kids.indexOf(use.up(level)));
  return index < 0 || user.operand.parameters[index]?.refKind === RefKind.In;
}

export function putValue(use: Use, value: Node): void {
  if (use.up(1).op === Op.AddressOf) {
    countAsAddressed(value);
    use.replace(1, addressOf(value).with(Flag.Temporary));
  } else use.replace(0, value);
}

/** Whether only stack values are evaluated before `use.up(level)` in its statement. */
export function comesFirst(use: Use, level: number): boolean {
  return use.everyOperandBefore(level, (operand, isPlace) =>
    isPlace ? operand.op !== Op.Tuple && operand.kids.every(isStackLoad) : isStackLoad(operand) || operand.op === Op.Nop,
  );
}

// The value of an assignment stays on the stack, or, where the target has operands below it there, waits in a temporary.
//
//   s = F(); x = s; Use(s);             =>    Use(x = F());
//   a.b = (t = F()); Use(t);            =>    Use(a.b = F());

import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { assign, store } from '../../ir/build.ts';
import { dropLoad, retire } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isLoad, isSingleStore, isStackLoad, parameterIndex, storedLocal } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import { isTemporary, wasField } from '../../ir/temporaries.ts';
import { fitsUntyped, isUntyped, StackKind, stackKind } from '../../ir/typing.ts';
import { walk } from '../../ir/walk.ts';
import { isPrimitiveCode, Known, sizeOfCode } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';

/** How far ahead the other uses of a value are looked for. */
const REACH = 8;

export const assignedFromStack: StatementRule<Op.Assign> = {
  name: 'assignment as a value',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.StoredOnce | Clue.OnStack | Clue.UsedAgain | Clue.BeforeAssign,
  apply(cursor) {
    const next = cursor.next;
    const kept = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    if (kept.loads < 2 || !isLoad(next.kids[Assign.Value], kept)) return false;
    const [place] = next.kids;
    if (
      place.kids.length > 0 ||
      place.type.isByRef ||
      (place.op === Op.Local && (place.operand.inlining === Inlining.Free || place.operand.isPinned))
    )
      return false;
    if (place.type !== kept.type && !retype(cursor, kept, value, place.type)) return false;
    dropLoad(kept);
    cursor.replace(2, store(kept, assign(place, value)).at(cursor.current));
    return true;
  },
};

/**
 * Gives the stack value the type of the place that it is stored in, as `x = value` has the type of `x`. Returns false if that would
 * change the value, or not suit its other uses.
 */
function retype(cursor: Cursor, kept: Local, value: Node, type: Type): boolean {
  const kind = stackKind(type);
  const keepsValue = isUntyped(value)
    ? fitsUntyped(value, type) || type.isPointer
    : kind === stackKind(kept.type) && kind !== StackKind.Float && sizeOfCode(type.code) >= sizeOfCode(kept.type.code);
  if (!keepsValue) return false;
  const loads: Node[] = [];
  let areContent = true;
  const collect = (user: Node): void => {
    for (let i = 0; i < user.kids.length; i++) {
      if (!isLoad(user.kids[i], kept)) continue;
      loads.push(user.kids[i]);
      areContent &&= accepts(cursor, user, i, type, kept.type);
    }
  };
  for (let i = 1; i < REACH && loads.length < kept.loads; i++) walk(cursor.at(i), collect);
  if (!areContent || loads.length < kept.loads) return false;
  kept.type = type;
  for (const load of loads) load.type = type;
  return true;
}

function accepts(cursor: Cursor, user: Node, index: number, type: Type, original: Type): boolean {
  const wanted = wantedType(cursor, user, index) ?? (user.op === Op.Compare || user.op === Op.As || user.op === Op.Cast ? type : original);
  if (wanted === type) return true;
  if (stackKind(type) === StackKind.Object) return !wanted.isValueType && (wanted.known === Known.Object || isBaseOf(wanted, type));
  return type.known !== Known.Boolean && wanted.known !== Known.Boolean && sizeOfCode(wanted.code) >= sizeOfCode(type.code);
}

function isBaseOf(base: Type, type: Type): boolean {
  return base.isInterface ? type.allInterfaces.includes(base) : base.def !== null && type.baseInstance(base.def) === base;
}

function wantedType(cursor: Cursor, user: Node, index: number): Type | null {
  switch (user.op) {
    case Op.Assign:
    case Op.Conditional:
      return user.type;
    case Op.Return:
      return cursor.body.resultType;
    case Op.Field:
      return user.operand.owner;
    case Op.Call:
    case Op.Property:
    case Op.New: {
      const parameter = parameterIndex(user, index);
      return parameter < 0 ? user.operand.owner : (user.operand.parameterTypes[parameter] ?? null);
    }
    default:
      return null;
  }
}

/** Puts `value` in place of the one use of a temporary, if the statement `distance` ahead begins with it. */
export function supply(cursor: Cursor, distance: number, temporary: Local, value: Node): boolean {
  const use = findFirstUse(cursor.at(distance), temporary);
  if (use === null) return false;
  const address = use.up(1);
  if (address.op === Op.AddressOf) {
    const call = use.up(2);
    if (call.op !== Op.Call || call.operand.isStatic || call.kids[Instance.Receiver] !== address || !isPrimitiveCode(temporary.type.known))
      return false;
    address.with(Flag.Temporary);
  }
  use.replace(0, value);
  retire(temporary);
  return true;
}

export const assignedThroughTemporary: StatementRule<Op.Assign> = {
  name: 'assignment through a temporary',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.OfAssign,
  apply(cursor, statement) {
    const [place, value] = statement.kids;
    const temporary = storedLocal(value);
    if (temporary === null || temporary.loads !== 1 || temporary.addresses > 0 || temporary.type !== place.type) return false;
    const { body } = cursor;
    const needsTemporary = place.op === Op.Local ? wasField(place.operand, body) : place.kids.length > 0;
    if (!needsTemporary || !isTemporary(temporary) || !supply(cursor, 1, temporary, statement)) return false;
    statement.kids[Assign.Value] = value.kids[Assign.Value];
    cursor.replace(1);
    return true;
  },
};

/**
 * A struct that is assigned inside an expression is built in its variable and then loaded. That differs from a statement only when
 * another operand waits on the stack.
 *
 *   s = a; (&v)..ctor(); F(s, v);    =>    F(a, v = new S());
 */
export const builtInPlace: StatementRule<Op.Assign> = {
  name: 'struct assignment as a value',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.AfterOperand,
  apply(cursor, statement) {
    const local = assignedVariable(statement);
    if (!statement.kids[Assign.Value].has(Flag.InPlace) || local.loads === 0) return false;
    const waiting = cursor.temporaryAt(-1);
    if (waiting?.loads !== 1 || (statement.kids[Assign.Value].op === Op.Default && isSingleStore(local) && local.uses === 1)) return false;
    const use = cursor.use();
    const user = use?.up(1);
    if (!use || user?.op !== Op.Assign || !user.kids[Assign.Place].kids.some((kid) => isStackLoad(kid) && kid.operand === waiting))
      return false;
    use.replace(0, statement);
    dropLoad(local);
    cursor.replace(1);
    return true;
  },
};

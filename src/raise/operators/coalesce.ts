//   s = a; s != null ? s : b                          =>    a ?? b
//   t = a; t.HasValue ? t.GetValueOrDefault() : b     =>    a ?? b
//   t = a; if (t != null) goto L; throw e; L: Use(t)  =>    Use(a ?? throw e)

import { Operator } from '../../csharp/operators.ts';
import { Feature, type Local, LocalKind } from '../../ir/body.ts';
import { comparedWithNull, isAddressOf, isLoad, isStackLoad, storedLocal, withoutBox } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { fitsUntyped, isUntyped } from '../../ir/typing.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import type { Cursor } from '../cursor.ts';
import { findFirstUse } from '../evaluation-order.ts';
import { conditional } from '../flow/conditions.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { foldCoalesceAssignment } from './coalesce-assignment.ts';
import { hasValueOf, isConversion, isNullable, valueOrDefaultOf } from './nullables.ts';
import { heldAs, isOwnLabel, retire, temporaryAt } from './temporaries.ts';
import { isThrowExpression } from './throw-expressions.ts';

/** Whether the condition is the compiler's test that a copy of the left operand is there. */
export function testsPresence(condition: Node, copy: Local): boolean {
  if (isNullable(copy.type)) return isAddressOf(hasValueOf(condition), copy);
  const isOnStack = copy.kind === LocalKind.Stack;
  const isKeptSo = isOnStack || (copy.type.kind === TypeKind.Parameter && !copy.type.isReferenceType);
  return isKeptSo && condition.has(Flag.Implied) && isLoad(withoutBox(comparedWithNull(condition, Operator.NotEqual)), copy);
}

function isValueOf(node: Node, copy: Local): boolean {
  return isLoad(node, copy) || isAddressOf(valueOrDefaultOf(node), copy);
}

export function coalesce(left: Node, right: Node, type: Type): Node {
  return new Node(Op.Coalesce, type, null, [left, right]).at(left);
}

export const coalescing: StatementRule = {
  name: 'coalesce',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Assign],
  apply(cursor) {
    const copy = temporaryAt(cursor, 0);
    if (copy === null) return false;
    if (copy.uses === 1) return foldStaticCast(cursor, copy);
    if (cursor.at(1).op === Op.Branch && cursor.at(2).op === Op.Throw && foldThrow(cursor, copy)) return true;
    const use = copy.uses === 2 ? cursor.use() : null;
    const choice = use?.path.find((node) => node.op === Op.Conditional);
    if (!choice || !testsPresence(choice.kids[0], copy)) return false;
    const [, whenTrue, right] = choice.kids;
    let value = whenTrue;
    while (isConversion(value)) value = value.kids[0];
    if (
      right.op === Op.Default ||
      !isValueOf(value, copy) ||
      (value !== whenTrue && !convertsImplicitly(cursor, value.type, whenTrue.type))
    )
      return false;
    const left = cursor.at(0).kids[1];
    const type =
      value === whenTrue && isUntyped(right) && right.operand !== null && fitsUntyped(right, value.type) ? value.type : choice.type;
    choice.become(coalesce(copy.type.isReferenceType ? left : heldAs(left, copy.type), right, type).with(choice.flags & Flag.Implied));
    retire(copy);
    cursor.replace(1);
    foldCoalesceAssignment(cursor, choice);
    return true;
  },
};

function convertsImplicitly({ context }: Cursor, from: Type, to: Type): boolean {
  return context.binder.implicitTypeConversion(from, to).exists;
}

/** The left operand is a variable of the author's that stays on the stack. */
export const erasedCoalesce: ExpressionRule = {
  name: 'coalesce on an erased variable',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Conditional],
  apply: ({ kids: [test, left, right], type }) =>
    isStackLoad(left) && left.local.isPopped && left.type.isReferenceType && testsPresence(test, left.local)
      ? coalesce(left, right, type)
      : null,
};

/** The right operand's own choice: `if (c) goto A; return x; A: r = y; E: return r;` */
export const returnedArm: StatementRule = {
  name: 'returned arm',
  needs: Feature.Branch,
  on: [Op.Branch],
  apply(cursor) {
    const test = cursor.at(0);
    const early = cursor.at(1);
    const arm = cursor.at(3);
    const result = early.op === Op.Return ? storedLocal(arm) : null;
    const last = cursor.at(5);
    if (result?.kind !== LocalKind.Stack || result.stores < 2 || !isOwnLabel(cursor, 2, test) || cursor.at(4).op !== Op.Label) return false;
    if (last.op !== Op.Return || !isLoad(last.kids[0] ?? NOP, result) || !isAfterKeptValue(cursor, result)) return false;
    arm.kids[1] = conditional(test.kids[0], arm.kids[1], early.kids[0], cursor.body.resultType);
    test.label.uses--;
    cursor.replace(3);
    return true;
  },
};

const MAX_OPERAND_STATEMENTS = 12;

/** Whether the left operand of a `??` was put in the result shortly before. */
function isAfterKeptValue(cursor: Cursor, result: Local): boolean {
  for (let distance = -1; distance >= -MAX_OPERAND_STATEMENTS && cursor.at(distance) !== NOP; distance--)
    if (storedLocal(cursor.at(distance)) === result) return cursor.at(distance + 1).op === Op.Branch;
  return false;
}

/**
 * A jump to the last `ret` becomes a `ret` of its own: `r = s; if (s != null) goto E; return b; … E: return r;`
 * The result is flagged `Implied`, since only in an arm of `?:` does it share that last `ret`.
 */
export const coalescedReturn: StatementRule = {
  name: 'coalesced return',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Assign],
  apply(cursor) {
    const test = cursor.at(1);
    const early = cursor.at(2);
    const kept = cursor.at(0).kids[1];
    if (test.op !== Op.Branch || early.op !== Op.Return || !isStackLoad(kept) || !testsPresence(test.kids[0], kept.local)) return false;
    const result = storedLocal(cursor.at(0));
    let distance = 3;
    while (distance < cursor.remaining && !(cursor.at(distance).op === Op.Label && cursor.at(distance).operand === test.operand))
      distance++;
    const last = cursor.at(distance + 1);
    if (result?.kind !== LocalKind.Stack || last.op !== Op.Return || !isLoad(last.kids[0] ?? NOP, result)) return false;
    early.kids = [new Node(Op.Conditional, cursor.body.resultType, null, [test.kids[0], kept, early.kids[0]]).with(Flag.Implied).at(test)];
    result.stores--;
    test.label.uses--;
    cursor.dropUnusedLabel(distance);
    cursor.replace(2);
    return true;
  },
};

/** The left operand passes through a slot where the verifier must be told that it is of the result's type. */
function foldStaticCast(cursor: Cursor, copy: Local): boolean {
  const value = cursor.at(0).kids[1];
  const use = copy.kind === LocalKind.Slot && value.type !== copy.type && copy.type.isReferenceType ? cursor.use() : null;
  if (use?.up(1).op !== Op.Coalesce) return false;
  use.replace(0, heldAs(value, copy.type));
  retire(copy);
  cursor.replace(1);
  return true;
}

function foldThrow(cursor: Cursor, copy: Local): boolean {
  const test = cursor.at(1);
  const thrown = cursor.at(2);
  if (!isOwnLabel(cursor, 3, test) || !testsPresence(test.kids[0], copy) || !isThrowExpression(cursor, thrown)) return false;
  const saving = cursor.at(0);
  const left = saving.kids[1];
  if (copy.kind === LocalKind.Stack) {
    // An erased variable of the author's is left on the stack when the exception is thrown.
    if (!copy.isPopped) return false;
    copy.loads--;
    saving.kids[1] = coalesce(left, thrown, copy.type);
    cursor.splice(1, 3, []);
  } else {
    const use = copy.uses === 2 ? findFirstUse(cursor.at(4), copy) : null;
    const level = isNullable(copy.type) ? 2 : 0;
    const value = use?.up(level) ?? NOP;
    if (use === null || !isValueOf(value, copy) || (use.up(level + 1).op === Op.AddressOf && !use.up(level + 1).has(Flag.Temporary)))
      return false;
    use.replace(level, coalesce(heldAs(left, copy.type), thrown, value.type));
    retire(copy);
    cursor.replace(4);
  }
  test.label.uses--;
  return true;
}

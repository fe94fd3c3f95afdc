// What an operator becomes in a tree.
//
//   s == t       Equal(s, t, false, op_Equality)
//   e | E.Two    Convert(Or(Convert(e, int), 2), E)

import type { Binder } from '../csharp/binder.ts';
import { promote } from '../csharp/numeric.ts';
import { Form, type Operand } from '../csharp/operand.ts';
import { isComparison, isEquality, Operator } from '../csharp/operators.ts';
import { type BoundOperator, OperatorKind } from '../csharp/results.ts';
import { isIntegerCode, Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import { kindOfOperator, type OperatorTreeKind } from './kinds.ts';

export interface OperatorShape {
  readonly kind: OperatorTreeKind;
  readonly method: Method | null;
  /** The compiler leaves the operators of `decimal` and the equality of strings for the factory to find, though older ones named them. */
  readonly isMethodImplied: boolean;
  /** Whether the node, and any `Convert` that the two fields below call for, is the checked one. */
  readonly isChecked: boolean;
  /** For an enum's operator, what each operand is converted to in one step, from before any wrapping in a nullable. A constant just takes this type. */
  readonly promotedType: Type | null;
  /** Whether a `Convert` to the operator's type follows. */
  readonly convertsResult: boolean;
}

/** Whether it compares a nullable value with the `null` literal. Then neither is converted, and `null` is a `Constant` of the other's type. */
export function isNullTest(operator: Operator, bound: BoundOperator, operands: readonly Operand[]): boolean {
  return (
    isEquality(operator) &&
    bound.method === null &&
    operands.some(({ form }) => form === Form.Null) &&
    operands.some(({ type }) => type?.known === Known.Nullable)
  );
}

/** Null where the operator gives no node: it is not allowed in a tree, is a predefined unary `+`, or folds to a constant. */
export function operatorShape(
  binder: Binder,
  operator: Operator,
  bound: BoundOperator,
  operands: readonly Operand[],
  inChecked: boolean,
): OperatorShape | null {
  if (bound.kind === OperatorKind.Tuple || bound.kind === OperatorKind.Pointer || binder.foldOperator(operator, bound, operands) !== null)
    return null;
  const comparesWithNull =
    isNullTest(operator, bound, operands) ||
    (isEquality(operator) && bound.kind === OperatorKind.Delegate && operands.some(({ constant }) => constant === null));
  const method = comparesWithNull ? null : binder.operatorMethod(operator, bound);
  const isMethodImplied = bound.kind === OperatorKind.Primitive || (bound.kind === OperatorKind.String && isEquality(operator));
  const { code } = bound.operandTypes[0].withoutNullable;
  const canOverflow = operator <= Operator.Multiply || operator === Operator.Negate;
  const isChecked = canOverflow && (method ? method.name.startsWith('op_Checked') : inChecked && isIntegerCode(code));
  const kind = kindOfOperator(operator, isChecked);
  if (kind === null || (operator === Operator.Plus && bound.method === null)) return null;
  if (bound.kind !== OperatorKind.Enum || comparesWithNull)
    return {
      kind,
      method,
      isMethodImplied,
      isChecked,
      promotedType: null,
      convertsResult: bound.kind === OperatorKind.Delegate && !isEquality(operator),
    };
  const number = binder.system.type(promote(code));
  const promotedType = bound.isLifted ? binder.system.generic(Known.Nullable, number) : number;
  return { kind, method, isMethodImplied, isChecked, promotedType, convertsResult: !isComparison(operator) && bound.type !== promotedType };
}

export function bindOperator(binder: Binder, operator: Operator, [a, b]: readonly Operand[], isChecked: boolean): BoundOperator | null {
  return b ? binder.binaryOperator(operator, a, b, isChecked) : binder.unaryOperator(operator, a, isChecked);
}

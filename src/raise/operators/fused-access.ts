// The compiler moves an operation on the result of `?.` into both arms of the null test. This moves it out again.
//
//   s != null ? (int?)s.b : null      =>    s?.b
//   s != null ? s.b : c               =>    s?.b ?? c
//   s != null ? s.b > 0 : false       =>    s?.b > 0

import { isComparison, isEquality, Operator } from '../../csharp/operators.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import { Inlining } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { isAddressOf, isInteger, isNull } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { LiftedFlag } from '../../ir/op-flags.ts';
import { Argument, Unary } from '../../ir/parts.ts';
import { fitsUntyped, isUntyped, isWideUnsigned } from '../../ir/typing.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { chainOn, type Subject } from './access-chains.ts';
import { liftsToRival } from './binding.ts';
import { coalesce } from './coalesce.ts';
import { asComparison, liftedEquality } from './nullable-members.ts';
import { asPlainLiteral, hasValueOf, isEmptyNullable, lifted, operatorOf, unwrap, wrappedValue } from './nullables.ts';

/** A way to write a null test and what depends on it with `?.`. `build` is given a function that makes `receiver?.chain`. */
export interface Spelling {
  readonly path: readonly Node[];
  /** Whether the result is the plain value of the chain, or null. */
  readonly isPlain: boolean;
  build(access: (type: Type) => Node): Node;
}

export function canBeNull(type: Type): boolean {
  return type.isReferenceType || type.isPointer || isNullable(type);
}

export function nullableOf({ system }: Context, { op, type }: Node): Type {
  return isNullable(type) ? type : system.generic(Known.Nullable, op === Op.Length ? system.type(Known.Int32) : type);
}

/** How `subject != null ? value : null`, of this type, is written with `?.`. Operators can only be lifted where that is a nullable value. */
function spellingOrNull(subject: Subject, value: Node, type: Type, isLifted: boolean, context: Context): Spelling | null {
  const path = chainOn(value, subject, context);
  if (path !== null) return { path, isPlain: true, build: (access) => access(type) };
  return isLifted ? operated(subject, value, type, context) : null;
}

/** How `subject != null ? whenTrue : whenFalse` is written with `?.`. */
export function spellingOf(subject: Subject, whenTrue: Node, whenFalse: Node, context: Context): Spelling | null {
  const isAbsent =
    isNull(whenFalse) ||
    (whenFalse.op === Op.Default && canBeNull(whenFalse.type)) ||
    (whenTrue.type.isPointer && isUntyped(whenFalse) && isInteger(whenFalse.kids[Unary.Operand] ?? NOP, 0));
  if (isAbsent) {
    const isWrapped = wrappedValue(whenTrue) !== NOP;
    const value = isWrapped ? whenTrue.kids[Argument.First] : whenTrue;
    if (isWrapped ? nullableOf(context, value) !== whenTrue.type : !canBeNull(value.type)) return null;
    return spellingOrNull(subject, value, whenTrue.type, isEmptyNullable(whenFalse), context);
  }
  const { type } = whenTrue;
  const comparison = type.known === Known.Boolean ? compared(subject, whenTrue, whenFalse, context) : null;
  if (comparison !== null || !type.isValueType || isNullable(type) || type.def?.isByRefLike) return comparison;
  if (whenFalse.type !== type && whenFalse.op !== Op.Throw && !(isUntyped(whenFalse) && fitsUntyped(whenFalse, type))) return null;
  const left = spellingOrNull(subject, whenTrue, nullableOf(context, whenTrue), true, context);
  return left && { path: left.path, isPlain: false, build: (access) => coalesce(left.build(access), whenFalse, type) };
}

function isWithoutEffect(node: Node): boolean {
  if (node.op === Op.Convert || node.op === Op.Unwrap || wrappedValue(node) !== NOP) return isWithoutEffect(node.kids[Unary.Operand]);
  return node.op === Op.Const || node.op === Op.Default || (node.op === Op.Local && node.operand.inlining !== Inlining.Free);
}

/**
 * Spells operators that apply to the chain, as in `s?.b + 1`. Their other operands must be constants or variables. `type` is the
 * nullable result.
 */
function operated(subject: Subject, value: Node, type: Type, context: Context): Spelling | null {
  const operation = value.op === Op.Lifted ? value.kids[Unary.Operand] : value;
  const top = operation.op === Op.Not && value.op === Op.Lifted && !isNullable(type) ? operation.kids[Unary.Operand] : operation;
  for (let node = top; ; node = node.kids[0]) {
    const operator = operatorOf(node);
    if (operator === null || operator > Operator.Complement || isComparison(operator) !== (node === top && !isNullable(type))) return null;
    const [left, right] = node.kids;
    if (node.op === Op.Binary && node.type.known === Known.Boolean && operator !== Operator.Xor) return null;
    if (
      !left.type.isValueType ||
      (right && !(isWithoutEffect(right) && (right.type.isValueType || (isNull(right) && left.op === Op.Unwrap))))
    )
      return null;
    const isLifted = (index: number): boolean => index === 0 || (right.op === Op.Unwrap && isNullable(right.kids[Unary.Operand].type));
    if (node.op === Op.Call && liftsToRival(context, node, isLifted)) return null;
    const operand = left.op === Op.Unwrap ? left.kids[Unary.Operand] : left;
    const path = value.op === Op.Lifted || !isNullable(operand.type) ? chainOn(operand, subject, context) : null;
    if (path === null) continue;
    const holder = node;
    const build = (access: (type: Type) => Node): Node => {
      holder.kids = [unwrap(access(nullableOf(context, operand))), ...holder.kids.slice(1).map(asPlainLiteral)];
      return lifted(operation, type).with(LiftedFlag.Fused);
    };
    return { path, isPlain: false, build };
  }
}

function compared(subject: Subject, whenTrue: Node, whenFalse: Node, context: Context): Spelling | null {
  const isFalse = isInteger(whenFalse, 0);
  const isConstant = isFalse || isInteger(whenFalse, 1);
  const value = asComparison(whenTrue, context) ?? whenTrue;
  const isNegated = value.op === Op.Not;
  const truth = isNegated ? value.kids[Unary.Operand] : value;
  const path = isConstant ? chainOn(truth, subject, context) : null;
  if (path !== null) {
    const other = constant(Number(isNegated !== isFalse), context.system.type(Known.Int32));
    const operator = isFalse ? Operator.Equal : Operator.NotEqual;
    // `a?.b ?? true` reads better than `a?.b != false`.
    if (!isFalse && !isNegated) return null;
    return {
      path,
      isPlain: false,
      build: (access) => liftedEquality(context, access(nullableOf(context, truth)), operator, other).with(LiftedFlag.Fused),
    };
  }
  const spelling = operated(subject, value, value.type, context);
  if (spelling === null) return null;
  const operation = value.op === Op.Lifted ? value.kids[Unary.Operand] : value;
  const comparison = operation.op === Op.Not ? operation.kids[Unary.Operand] : operation;
  const operator = comparison === operation ? (operatorOf(operation) ?? Operator.Equal) : Operator.NotEqual;
  const [left, right] = comparison.kids;
  const isUnequal = operator === Operator.NotEqual;
  if (isEquality(operator) && right.op === Op.Unwrap && isNullable(right.kids[Unary.Operand].type)) {
    const presence = isUnequal ? whenFalse : whenFalse.op === Op.Not ? whenFalse.kids[Unary.Operand] : NOP;
    return right.kids[Unary.Operand].op === Op.Local && isAddressOf(hasValueOf(presence), right.kids[Unary.Operand].operand)
      ? spelling
      : null;
  }
  if (!isConstant) return null;
  if (isFalse === (isUnequal === isNull(right))) return spelling;
  // `x > 0` on an unsigned value is compiled as `x != 0`.
  const isPositive = isUnequal && value === operation && isInteger(right, 0) && (left.op === Op.Length || isWideUnsigned(left.type.code));
  const build = (access: (type: Type) => Node): Node => {
    operation.with(left.op === Op.Length ? 0 : Flag.Unsigned).operand = Operator.Greater;
    return spelling.build(access);
  };
  return isPositive && !left.type.isEnum ? { ...spelling, build } : null;
}

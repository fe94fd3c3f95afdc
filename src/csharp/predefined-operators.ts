import { isIntegerCode, isUnsignedCode, Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import { sameTypes, type Type, TypeKind } from '../symbols/type.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import { ARITHMETIC_CODES, isNativeCode } from './numeric.ts';
import { isBitwise, isComparison, isEquality, isShift, Operator, operatorMethodName } from './operators.ts';
import { type BoundOperator, OperatorKind } from './results.ts';
import { isLiftable } from './type-facts.ts';

const SMALL_CODES = [Known.SByte, Known.Byte, Known.Int16, Known.UInt16, Known.Char];
const OFFSET_CODES = [Known.Int32, Known.UInt32, Known.Int64, Known.UInt64];

export function signature(kind: OperatorKind, operandTypes: readonly Type[], type: Type, method: Method | null = null): BoundOperator {
  return { kind, operandTypes, type, isLifted: false, method };
}

/** The operator, followed by its lifted form if it has one. */
export function withLifted(system: TypeSystem, operator: Operator, bound: BoundOperator): BoundOperator[] {
  const compares = isComparison(operator);
  if (!bound.operandTypes.every(isLiftable) || !(compares ? bound.type.known === Known.Boolean : isLiftable(bound.type))) return [bound];
  if (operator === Operator.True || operator === Operator.False) return [bound];
  if (isEquality(operator) && bound.operandTypes[0] !== bound.operandTypes[1]) return [bound];
  const lift = (type: Type): Type => system.generic(Known.Nullable, type);
  return [
    bound,
    {
      kind: bound.kind,
      operandTypes: bound.operandTypes.map(lift),
      type: compares ? bound.type : lift(bound.type),
      isLifted: true,
      method: bound.method,
    },
  ];
}

function operandCodes(operator: Operator): readonly Known[] {
  const integers = ARITHMETIC_CODES.filter(isIntegerCode);
  if (isShift(operator) || operator === Operator.Complement) return integers;
  if (isBitwise(operator)) return [...integers, Known.Boolean];
  if (isEquality(operator)) return [...ARITHMETIC_CODES, Known.Boolean];
  if (operator === Operator.Not || operator === Operator.AndAlso || operator === Operator.OrElse) return [Known.Boolean];
  if (operator === Operator.Negate) return ARITHMETIC_CODES.filter((code) => !isUnsignedCode(code));
  if (operator === Operator.Increment || operator === Operator.Decrement) return [...SMALL_CODES, ...ARITHMETIC_CODES];
  return operator <= Operator.GreaterOrEqual || operator === Operator.Plus ? ARITHMETIC_CODES : [];
}

/** The operators on numbers, `bool` and strings. */
export function simpleOperators(system: TypeSystem, operator: Operator): BoundOperator[] {
  const bool = system.type(Known.Boolean);
  const all = operandCodes(operator).flatMap((code) => {
    const type = system.type(code);
    const operands = operator >= Operator.Plus ? [type] : [type, isShift(operator) ? system.type(Known.Int32) : type];
    const bound = signature(OperatorKind.Primitive, operands, isComparison(operator) ? bool : type);
    return operator === Operator.AndAlso || operator === Operator.OrElse ? [bound] : withLifted(system, operator, bound);
  });
  const string = system.type(Known.String);
  const object = system.type(Known.Object);
  if (isEquality(operator))
    all.push(signature(OperatorKind.String, [string, string], bool), signature(OperatorKind.ReferenceEquality, [object, object], bool));
  if (operator === Operator.Add) {
    for (const operands of [
      [string, string],
      [string, object],
      [object, string],
    ])
      all.push(signature(OperatorKind.String, operands, string));
  }
  return all;
}

export function isNativeOperator({ operandTypes }: BoundOperator): boolean {
  return isNativeCode(operandTypes[0].withoutNullable.known);
}

/** The operators that an enum, delegate or pointer type brings with it. */
export function operatorsOfType(system: TypeSystem, operator: Operator, type: Type): BoundOperator[] {
  if (type.isEnum) return enumOperators(system, operator, type).flatMap((bound) => withLifted(system, operator, bound));
  if (type.isPointer) return pointerOperators(system, operator, type);
  if (!type.isDelegate && type.known !== Known.Delegate) return [];
  if (isEquality(operator))
    return [...new Set([type, system.type(Known.Delegate)])].map((operand) =>
      signature(OperatorKind.Delegate, [operand, operand], system.type(Known.Boolean)),
    );
  return type.isDelegate && (operator === Operator.Add || operator === Operator.Subtract)
    ? [signature(OperatorKind.Delegate, [type, type], type)]
    : [];
}

function enumOperators(system: TypeSystem, operator: Operator, type: Type): BoundOperator[] {
  const on = (operands: Type[], result: Type): BoundOperator => signature(OperatorKind.Enum, operands, result);
  if (isComparison(operator)) return [on([type, type], system.type(Known.Boolean))];
  if (isBitwise(operator)) return [on([type, type], type)];
  if (operator === Operator.Complement || operator === Operator.Increment || operator === Operator.Decrement) return [on([type], type)];
  if (operator !== Operator.Add && operator !== Operator.Subtract) return [];
  const underlying = system.type(type.code || Known.Int32);
  const mixed = [on([type, underlying], type), on([underlying, type], type)];
  return operator === Operator.Add ? mixed : [on([type, type], underlying), ...mixed];
}

function pointerOperators(system: TypeSystem, operator: Operator, type: Type): BoundOperator[] {
  const on = (operands: Type[], result: Type): BoundOperator => signature(OperatorKind.Pointer, operands, result);
  const untyped = system.type(Known.Void).pointerTo();
  if (isComparison(operator)) return [on([untyped, untyped], system.type(Known.Boolean))];
  if (type === untyped || type.kind !== TypeKind.Pointer) return [];
  if (operator === Operator.Increment || operator === Operator.Decrement) return [on([type], type)];
  const offsets = OFFSET_CODES.map((code) => system.type(code));
  if (operator === Operator.Add) return offsets.flatMap((offset) => [on([type, offset], type), on([offset, type], type)]);
  return operator === Operator.Subtract
    ? [...offsets.map((offset) => on([type, offset], type)), on([type, type], system.type(Known.Int64))]
    : [];
}

export function predefinedOperatorMethod(system: TypeSystem, operator: Operator, bound: BoundOperator): Method | null {
  const find = (owner: Known, name: string, types: readonly Type[]): Method | null =>
    system
      .def(owner)
      .methodsNamed(name)
      .find((method) => sameTypes(method.parameterTypes, types)) ?? null;
  const types = bound.operandTypes.map((type) => type.withoutNullable);
  const name = operatorMethodName(operator);
  if (bound.kind === OperatorKind.Delegate) {
    const delegate = system.type(Known.Delegate);
    return find(Known.Delegate, isEquality(operator) ? name : operator === Operator.Add ? 'Combine' : 'Remove', [delegate, delegate]);
  }
  if (bound.kind !== OperatorKind.String) return types[0].known === Known.Decimal ? find(Known.Decimal, name, types) : null;
  const object = system.type(Known.Object);
  return find(Known.String, operator === Operator.Add ? 'Concat' : name, types[0] === types[1] ? types : [object, object]);
}

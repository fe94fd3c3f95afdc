import type { ConstantValue } from '../metadata/signatures.ts';
import { isFloatCode, isUnsignedCode, Known, sizeOfCode } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import {
  addDecimals,
  compareDecimals,
  type Decimal,
  decimalFromFloat,
  divideDecimals,
  formatDecimal,
  multiplyDecimals,
  negateDecimal,
  parseDecimal,
  remainderOfDecimals,
  truncateDecimal,
} from './decimal.ts';
import { isNativeCode, isNumericCode, wrapInteger } from './numeric.ts';
import { Form, type Operand } from './operand.ts';
import { isComparison, isEquality, isShift, Operator } from './operators.ts';
import { type BoundOperator, FoldError, type Folded, OperatorKind } from './results.ts';

const OVERFLOW: Folded = { value: 0, error: FoldError.Overflow };
const DIVIDE_BY_ZERO: Folded = { value: 0, error: FoldError.DivideByZero };

function constant(value: ConstantValue): Folded {
  return { value, error: null };
}

/** A native integer that leaves 32 bits is not a constant, since its value depends on the platform. */
function integer(exact: bigint, code: Known, mayWrap = false): Folded | null {
  const wrapped = wrapInteger(exact, code);
  if (wrapped !== exact && isNativeCode(code)) return null;
  return { value: sizeOfCode(code) === 8 ? wrapped : Number(wrapped), error: wrapped === exact || mayWrap ? null : FoldError.Overflow };
}

function float(value: number, code: Known): Folded {
  return constant(code === Known.Single ? Math.fround(value) : value);
}

function decimal(value: Decimal | null): Folded {
  return value ? constant(formatDecimal(value)) : OVERFLOW;
}

export function foldConversion(operand: Operand, type: Type): Folded | null {
  const to = type.code;
  const { form, constant: value } = operand;
  if (form === Form.Null || value === null) return type.isReferenceType ? constant(null) : null;
  if (form === Form.Default) {
    if (to === Known.Boolean) return constant(false);
    return isNumericCode(to) ? fromInteger(0n, to) : type.isReferenceType ? constant(null) : null;
  }
  if (value === undefined || operand.type === null) return null;
  const from = operand.type.code;
  if (!isNumericCode(from) || !isNumericCode(to))
    return operand.type === type ? constant(from === Known.Boolean ? Boolean(value) : value) : null;
  if (isFloatCode(from)) return fromFloat(Number(value), from, to);
  if (from !== Known.Decimal) return fromInteger(wrapInteger(BigInt(value), from), to);
  const number = parseDecimal(String(value));
  if (number === null || to === Known.Decimal) return decimal(number);
  return isFloatCode(to) ? float(Number(value), to) : fromInteger(truncateDecimal(number), to);
}

function fromInteger(value: bigint, to: Known): Folded | null {
  return to === Known.Decimal ? constant(String(value)) : isFloatCode(to) ? float(Number(value), to) : integer(value, to);
}

/** Out of range, the compiler makes it zero. */
function fromFloat(value: number, from: Known, to: Known): Folded | null {
  if (isFloatCode(to)) return float(value, to);
  if (to === Known.Decimal) return decimal(decimalFromFloat(value, from === Known.Single ? 7 : 15));
  const result = Number.isFinite(value) ? integer(BigInt(Math.trunc(value)), to) : OVERFLOW;
  return result?.error ? { value: sizeOfCode(to) === 8 ? 0n : 0, error: result.error } : result;
}

export function foldOperator(operator: Operator, bound: BoundOperator, operands: readonly Operand[]): Folded | null {
  const { kind, operandTypes } = bound;
  if (
    bound.isLifted ||
    (kind !== OperatorKind.Primitive &&
      kind !== OperatorKind.Enum &&
      kind !== OperatorKind.String &&
      kind !== OperatorKind.ReferenceEquality)
  )
    return null;
  const values: ConstantValue[] = [];
  for (let i = 0; i < operands.length; i++) {
    const converted = foldConversion(operands[i], operandTypes[i]);
    if (converted === null) return null;
    values.push(converted.value);
  }
  const [a, b = a] = values;
  const code = operandTypes[0].code;
  if (code === Known.Boolean) return foldBooleans(operator, a === true, b === true);
  if (!isNumericCode(code) || a === null || b === null)
    return constant(isEquality(operator) ? (a === b) === (operator === Operator.Equal) : `${a ?? ''}${b ?? ''}`);
  if (code === Known.Decimal) return foldDecimals(operator, parseDecimal(String(a)), parseDecimal(String(b)));
  if (isComparison(operator)) return constant(holds(operator, a < b ? -1 : a > b ? 1 : a === b ? 0 : Number.NaN));
  if (isFloatCode(code)) return foldFloats(operator, Number(a), Number(b), code);
  return foldIntegers(operator, BigInt(a), BigInt(b), bound.type.code);
}

/** `order` is NaN where the operands have none. */
function holds(operator: Operator, order: number): boolean {
  return [order === 0, order !== 0, order < 0, order <= 0, order > 0, order >= 0][operator - Operator.Equal];
}

function foldBooleans(operator: Operator, a: boolean, b: boolean): Folded {
  if (operator === Operator.Not) return constant(!a);
  if (operator === Operator.And || operator === Operator.AndAlso) return constant(a && b);
  if (operator === Operator.Or || operator === Operator.OrElse) return constant(a || b);
  return constant((a === b) === (operator === Operator.Equal));
}

function foldFloats(operator: Operator, a: number, b: number, code: Known): Folded | null {
  if (operator === Operator.Plus || operator === Operator.Negate) return float(operator === Operator.Plus ? a : -a, code);
  return operator <= Operator.Remainder ? float([a + b, a - b, a * b, a / b, a % b][operator - Operator.Add], code) : null;
}

function foldDecimals(operator: Operator, a: Decimal | null, b: Decimal | null): Folded | null {
  if (a === null || b === null) return OVERFLOW;
  if (isComparison(operator)) return constant(holds(operator, compareDecimals(a, b)));
  switch (operator) {
    case Operator.Plus:
      return decimal(a);
    case Operator.Negate:
      return decimal(negateDecimal(a));
    case Operator.Add:
      return decimal(addDecimals(a, b));
    case Operator.Subtract:
      return decimal(addDecimals(a, negateDecimal(b)));
    case Operator.Multiply:
      return decimal(multiplyDecimals(a, b));
    case Operator.Divide:
      return b.units === 0n ? DIVIDE_BY_ZERO : decimal(divideDecimals(a, b));
    case Operator.Remainder:
      return b.units === 0n ? DIVIDE_BY_ZERO : decimal(remainderOfDecimals(a, b));
    default:
      return null;
  }
}

function foldIntegers(operator: Operator, a: bigint, b: bigint, code: Known): Folded | null {
  if (isShift(operator)) {
    const bits = (sizeOfCode(code) || 4) * 8;
    if (isNativeCode(code) && (b < 0n || b >= 32n || (a < 0n && operator === Operator.UnsignedShiftRight))) return null;
    const count = b & BigInt(bits - 1);
    return integer(
      operator === Operator.ShiftLeft ? a << count : (operator === Operator.ShiftRight ? a : BigInt.asUintN(bits, a)) >> count,
      code,
      true,
    );
  }
  switch (operator) {
    case Operator.Plus:
      return integer(a, code);
    case Operator.Negate:
      return integer(-a, code);
    case Operator.Complement:
      return integer(~a, code, isUnsignedCode(code));
    case Operator.Add:
      return integer(a + b, code);
    case Operator.Subtract:
      return integer(a - b, code);
    case Operator.Multiply:
      return integer(a * b, code);
    case Operator.Divide:
      return b === 0n ? DIVIDE_BY_ZERO : integer(a / b, code);
    case Operator.Remainder:
      return b === 0n ? DIVIDE_BY_ZERO : integer(a % b, code);
    case Operator.And:
      return integer(a & b, code);
    case Operator.Or:
      return integer(a | b, code);
    case Operator.Xor:
      return integer(a ^ b, code);
    default:
      return null;
  }
}

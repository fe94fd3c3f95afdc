import { isFloatCode, isIntegerCode, isUnsignedCode, Known, sizeOfCode } from '../symbols/known.ts';

/** The integers, the floats, `decimal` and `char`. */
export function isNumericCode(code: Known): boolean {
  return (code >= Known.Char && code <= Known.Double) || code === Known.IntPtr || code === Known.UIntPtr || code === Known.Decimal;
}

export function isNativeCode(code: Known): boolean {
  return code === Known.IntPtr || code === Known.UIntPtr;
}

/** Whether C# has an implicit numeric conversion between two different numeric types. */
export function widens(from: Known, to: Known): boolean {
  if (from === to || from === Known.Decimal || !isNumericCode(from)) return false;
  if (isFloatCode(from)) return to === Known.Double;
  if (isFloatCode(to) || to === Known.Decimal) return true;
  if (!isIntegerCode(to) || (isUnsignedCode(to) && !isUnsignedCode(from))) return false;
  // A native integer must hold the value at 32 bits, and must fit its target at 64.
  const fromSize = sizeOfCode(from) || 8;
  const toSize = sizeOfCode(to) || 4;
  return isUnsignedCode(from) === isUnsignedCode(to) ? toSize >= fromSize : toSize > fromSize;
}

/** The operand types of the predefined arithmetic operators, the preferred ones first. */
export const ARITHMETIC_CODES: readonly Known[] = [
  Known.Int32,
  Known.UInt32,
  Known.IntPtr,
  Known.UIntPtr,
  Known.Int64,
  Known.UInt64,
  Known.Single,
  Known.Double,
  Known.Decimal,
];

/** Unary numeric promotion, which also gives the type of a shift. */
export function promote(code: Known): Known {
  return code >= Known.Char && code < Known.Int32 ? Known.Int32 : code;
}

/** Binary numeric promotion of two operands that are not constants: the type they are computed in, or `Known.None`. */
export function promoteBoth(left: Known, right: Known): Known {
  if (left === right) return isNumericCode(left) ? promote(left) : Known.None;
  for (const code of ARITHMETIC_CODES) {
    if ((left !== code && !widens(left, code)) || (right !== code && !widens(right, code))) continue;
    // Integers that only meet in `float` meet in `decimal` too, and neither is better.
    return code === Known.Single && left !== code && right !== code ? Known.None : code;
  }
  return Known.None;
}

/** Brings an integer into the range of a type, as an unchecked cast does. Native integers count as 32 bits, as their constants do. */
export function wrapInteger(value: bigint, code: Known): bigint {
  const bits = (sizeOfCode(code) || 4) * 8;
  return isUnsignedCode(code) ? BigInt.asUintN(bits, value) : BigInt.asIntN(bits, value);
}

/** The same without `bigint`, for a type of 1, 2 or 4 bytes. */
export function wrapSmallInteger(value: number, code: Known): number {
  const unused = 32 - sizeOfCode(code) * 8;
  return isUnsignedCode(code) ? (value << unused) >>> unused : (value << unused) >> unused;
}

export function holdsInteger(code: Known, value: number | bigint): boolean {
  // Every integer type holds these, and most constants are among them.
  if (value >= 0 && value < 0x80) return true;
  const bits = (sizeOfCode(code) || 4) * 8;
  return isUnsignedCode(code) ? value >= 0 && value < 2 ** bits : value >= -(2 ** (bits - 1)) && value < 2 ** (bits - 1);
}

// Numeric conversions, and the arithmetic that is too long to write in place.

import { type Decimal, decimalFromFloat, truncateDecimal } from '../../csharp/decimal.ts';
import { isFloatCode, isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { divideByZero, overflow, raise } from './errors.ts';
import { isBig } from './types.ts';
import { same } from './values.ts';

export type Integer = number | bigint;
export type Numeric = Integer | Decimal;

export enum Rounding {
  ToEven,
  AwayFromZero,
  ToZero,
  ToNegativeInfinity,
  ToPositiveInfinity,
}

export function bitsOf(code: Known): number {
  return (sizeOfCode(code) || 8) * 8;
}

export function isUnsigned(code: Known): boolean {
  return code === Known.Char || isUnsignedCode(code);
}

export function rangeOf(code: Known): [least: bigint, most: bigint] {
  const count = 1n << BigInt(bitsOf(code));
  return isUnsigned(code) ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}

/** Gives an exact integer in the form of its type, or overflows. */
export function fitter(code: Known): (exact: Integer) => Integer {
  const [least, most] = rangeOf(code);
  if (isBig(code)) return (exact) => (exact >= least && exact <= most ? BigInt(exact) : overflow());
  const [low, high] = [Number(least), Number(most)];
  return (exact) => (exact >= low && exact <= high ? Number(exact) + 0 : overflow());
}

export function wrapper(code: Known): (exact: Integer) => Integer {
  const bits = bitsOf(code);
  const wrap = isUnsigned(code) ? BigInt.asUintN : BigInt.asIntN;
  if (isBig(code)) return (exact) => wrap(64, BigInt(exact));
  const shift = 32 - bits;
  const low = (exact: Integer): number => (typeof exact === 'bigint' ? Number(BigInt.asIntN(32, exact)) : exact) << shift;
  return isUnsigned(code) ? (exact) => low(exact) >>> shift : (exact) => low(exact) >> shift;
}

/** Out of range, .NET gives the nearest value; a small type then takes the low bits of the `int`. */
function saturator(code: Known): (value: number) => Integer {
  const [least, most] = rangeOf(bitsOf(code) < 32 ? Known.Int32 : code);
  const wrap = wrapper(code);
  return (value) => wrap(Number.isNaN(value) ? 0 : value <= least ? least : value >= most ? most : Math.trunc(value));
}

/** Rounds once: by way of a double, the bits below its 53 would be lost before they could break a tie. */
function bigToSingle(value: bigint): number {
  const size = value < 0n ? -value : value;
  const kept = size < 1n << 53n || (size & 0xfffn) === 0n ? size : (size & ~0xfffn) | 0x800n;
  return Math.fround(Number(value < 0n ? -kept : kept));
}

/** .NET divides two doubles, which is not always the nearest double to the decimal. */
function decimalToDouble({ units, scale }: Decimal): number {
  const size = units < 0n ? -units : units;
  const value = (Number(BigInt.asUintN(64, size)) + Number(size >> 64n) * 2 ** 64) / Number(`1e${scale}`);
  return units < 0n ? -value : value;
}

export function fitDecimal(value: Decimal | null): Decimal {
  return value ?? raise('Overflow', 'Value was either too large or too small for a Decimal.');
}

export function wholeDecimal(value: Integer): Decimal {
  return { units: BigInt(value), scale: 0 };
}

/** A cast between two numeric types. */
export function converter(from: Known, to: Known, isChecked: boolean): (value: never) => Numeric {
  if (from === to) return same;
  if (from === Known.Decimal) {
    if (isFloatCode(to)) return to === Known.Double ? decimalToDouble : (value: Decimal) => Math.fround(decimalToDouble(value));
    const narrow = fitter(to);
    return (value: Decimal) => narrow(truncateDecimal(value));
  }
  if (to === Known.Decimal)
    return isFloatCode(from) ? (value: number) => fitDecimal(decimalFromFloat(value, from === Known.Single ? 7 : 15)) : wholeDecimal;
  if (isFloatCode(to)) return to === Known.Double ? Number : isBig(from) ? bigToSingle : Math.fround;
  if (!isFloatCode(from)) return isChecked ? fitter(to) : wrapper(to);
  const narrow = fitter(to);
  return isChecked ? (value: number) => narrow(Math.trunc(value)) : saturator(to);
}

/** `least` is the signed type's minimum, which has no quotient or remainder by -1. */
export function checkDivision(dividend: Integer, divisor: Integer, least: Integer): void {
  if (divisor === 0 || divisor === 0n) divideByZero();
  if (dividend === least && (divisor === -1 || divisor === -1n)) overflow();
}

/** Whether rounding moves away from zero. `half` compares the dropped part, which is not zero, with one half. */
function roundsAway(mode: Rounding, isNegative: boolean, half: number, isOdd: boolean): boolean {
  if (mode === Rounding.ToEven) return half > 0 || (half === 0 && isOdd);
  if (mode === Rounding.AwayFromZero) return half >= 0;
  return mode !== Rounding.ToZero && isNegative === (mode === Rounding.ToNegativeInfinity);
}

export function roundDouble(value: number, mode = Rounding.ToEven): number {
  const whole = Math.trunc(value);
  if (whole === value || !roundsAway(mode, value < 0, Math.abs(value - whole) - 0.5, whole % 2 !== 0)) return whole;
  return whole + Math.sign(value);
}

export function roundDecimal(value: Decimal, scale: number, mode = Rounding.ToEven): Decimal {
  if (value.scale <= scale) return value;
  const unit = 10n ** BigInt(value.scale - scale);
  const isNegative = value.units < 0n;
  const units = value.units / unit;
  const rest = (isNegative ? -value.units : value.units) % unit;
  const moves = rest !== 0n && roundsAway(mode, isNegative, Number(2n * rest - unit), units % 2n !== 0n);
  return { units: moves ? units + (isNegative ? -1n : 1n) : units, scale };
}

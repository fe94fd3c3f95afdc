// `Math`, and the arithmetic members of the numeric types themselves.

import {
  addDecimals,
  type Decimal,
  divideDecimals,
  multiplyDecimals,
  negateDecimal,
  remainderOfDecimals,
} from '../../../csharp/decimal.ts';
import { isFloatCode, Known } from '../../../symbols/known.ts';
import { areEqual, compare } from '../equality.ts';
import { divideByZero, raise, within } from '../errors.ts';
import {
  converter,
  fitDecimal,
  fitter,
  type Integer,
  type Numeric,
  Rounding,
  rangeOf,
  roundDecimal,
  roundDouble,
  wholeDecimal,
} from '../numbers.ts';
import { Composite, same } from '../values.ts';
import { type Library, type Members, type Typed, typed } from './library.ts';

export const NUMBER_TYPES = 'SByte Byte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal';
const MAX_DECIMAL = (1n << 96n) - 1n;

const absolute = (value: Decimal): Decimal => (value.units < 0n ? negateDecimal(value) : value);
export const add = (a: Decimal, b: Decimal): Decimal => fitDecimal(addDecimals(a, b));
export const divide = (a: Decimal, b: Decimal): Decimal => (b.units === 0n ? divideByZero() : fitDecimal(divideDecimals(a, b)));

/** The comparison operators of a type that `compare` can order. */
export const ORDERED: Members = {
  'op_Equality|Equals(*, *)': areEqual,
  'op_Inequality(*, *)': (a: unknown, b: unknown) => !areEqual(a, b),
  'op_LessThan(*, *)': (a: unknown, b: unknown) => compare(a, b) < 0,
  'op_LessThanOrEqual(*, *)': (a: unknown, b: unknown) => compare(a, b) <= 0,
  'op_GreaterThan(*, *)': (a: unknown, b: unknown) => compare(a, b) > 0,
  'op_GreaterThanOrEqual(*, *)': (a: unknown, b: unknown) => compare(a, b) >= 0,
  'Compare(*, *)': compare,
};

/** For a function of doubles, which `MathF` and `float` also have. */
function real(compute: (x: number, y: number) => number): Typed {
  return typed(({ result: { known } }) => {
    return known === Known.Single ? (x: number, y: number) => Math.fround(compute(x, y)) : known === Known.Double ? compute : null;
  });
}

function signOf(value: Numeric): number {
  if (Number.isNaN(value)) raise('Arithmetic', 'Function does not accept floating point Not-a-Number values.');
  return Math.sign(Number(typeof value === 'object' ? value.units : value)) + 0;
}

function round(value: number | Decimal, code: Known, digits: number, mode: Rounding): number | Decimal {
  if (mode >>> 0 > Rounding.ToPositiveInfinity)
    raise('Argument', `The value '${mode}' is not valid for this usage of the type MidpointRounding.`);
  if (typeof value === 'object') return roundDecimal(value, within(digits, 0, 28, 'decimals'), mode);
  const isSingle = code === Known.Single;
  const narrow = isSingle ? Math.fround : same<number>;
  const unit = Number(`1e${within(digits, 0, isSingle ? 6 : 15, 'digits')}`);
  return Math.abs(value) < (isSingle ? 1e8 : 1e16) ? narrow(roundDouble(narrow(value * unit), mode) / unit) : value;
}

function toWhole(mode: Rounding): Typed {
  return typed(
    ({ result }) =>
      (value: number | Decimal) =>
        round(value, result.known, 0, mode),
  );
}

function remainder(x: number, y: number): number {
  const near = x % y;
  const far = near - Math.abs(y) * Math.sign(x);
  if (Math.abs(far) === Math.abs(near)) return Math.abs(roundDouble(x / y)) > Math.abs(x / y) ? far : near;
  return Math.abs(far) < Math.abs(near) ? far : near;
}

const FUNCTIONS = 'Sqrt Cbrt Exp Log10 Log2 Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh'.split(' ');

const ARITHMETIC: Members = {
  ...Object.fromEntries(FUNCTIONS.map((name) => [`${name}(double|float)`, real(Math[name.toLowerCase() as 'sin'])])),
  'Atan2(*, *)': real(Math.atan2),
  'Pow(*, *)': real((x, y) => (x === 1 || (x === -1 && Math.abs(y) === Number.POSITIVE_INFINITY) ? 1 : x ** y)),
  'Log(*)': real(Math.log),
  'Log(*, *)': real((x, base) =>
    base === 1 || (x !== 1 && (base === 0 || base === Number.POSITIVE_INFINITY)) ? Number.NaN : Math.log(x) / Math.log(base),
  ),
  'IEEERemainder(*, *)': real(remainder),
  'CopySign(*, *)': real((x, y) => (y < 0 || Object.is(y, -0) ? -Math.abs(x) : Math.abs(x))),
  'Abs(*)': typed(({ result: { known } }) => {
    if (isFloatCode(known)) return Math.abs;
    if (known === Known.Decimal) return absolute;
    const narrow = fitter(known);
    return (value: Integer) => (value < 0 ? narrow(-value) : value);
  }),
  'Sign(*)': signOf,
  'Max(*, *)': (a: Numeric, b: Numeric) => (typeof a === 'number' ? Math.max(a, b as number) : compare(a, b) >= 0 ? a : b),
  'Min(*, *)': (a: Numeric, b: Numeric) => (typeof a === 'number' ? Math.min(a, b as number) : compare(a, b) < 0 ? a : b),
  'Clamp(*, *, *)': (value: Numeric, least: Numeric, most: Numeric) => {
    const isLess = (a: Numeric, b: Numeric): boolean => (typeof a === 'object' ? compare(a, b) < 0 : a < (b as Integer));
    if (isLess(most, least)) raise('Argument', 'The minimum cannot be greater than the maximum.');
    return isLess(value, least) ? least : isLess(most, value) ? most : value;
  },
  'Floor(*)': toWhole(Rounding.ToNegativeInfinity),
  'Ceiling(*)': toWhole(Rounding.ToPositiveInfinity),
  'Truncate(*)': toWhole(Rounding.ToZero),
  'Round(*, MidpointRounding)': typed(
    ({ result }) =>
      (value: number, mode: Rounding) =>
        round(value, result.known, 0, mode),
  ),
  'Round(*, [int], [MidpointRounding])': typed(({ result }) => (value: number, digits = 0, mode = Rounding.ToEven) => {
    return round(value, result.known, digits, mode);
  }),
  'DivRem(*, *)': typed(({ result, parameters: [{ known }] }) => (a: Integer, b: Integer) => {
    const narrow = fitter(known);
    const [x, y] = [BigInt(a), BigInt(b) || divideByZero()];
    return new Composite(result, [narrow(x / y), narrow(x % y)]);
  }),
  'BigMul(int, int)': (a: number, b: number) => BigInt(a) * BigInt(b),
};

const parity = (wanted: number) => (value: Numeric) =>
  typeof value === 'object'
    ? areEqual(remainderOfDecimals(absolute(value), wholeDecimal(2)), wholeDecimal(wanted))
    : Math.abs(typeof value === 'bigint' ? Number(value % 2n) : value % 2) === wanted;

const cast = typed(({ parameters, result }) => converter(parameters[0].known, result.known, true));

export const MATH: Library = {
  [`Math MathF ${NUMBER_TYPES}`]: ARITHMETIC,
  [NUMBER_TYPES]: { 'IsEvenInteger(*)': parity(0), 'IsOddInteger(*)': parity(1) },
  'SByte Int16 Int32 Int64': {
    'IsNegative(*)': (value: Integer) => value < 0,
    'IsPositive(*)': (value: Integer) => value >= 0,
  },
  'Single Double': {
    'IsNaN(*)': Number.isNaN,
    'IsNegative(*)': (value: number) => !(value > 0 || Object.is(value, 0)),
    'IsFinite(*)': Number.isFinite,
    'IsInteger(*)': Number.isInteger,
    'IsInfinity(*)': (value: number) => Math.abs(value) === Number.POSITIVE_INFINITY,
    'IsPositiveInfinity(*)': (value: number) => value === Number.POSITIVE_INFINITY,
    'IsNegativeInfinity(*)': (value: number) => value === Number.NEGATIVE_INFINITY,
  },
  'IntPtr UIntPtr': {
    Zero: () => 0n,
    'MinValue|MaxValue': typed(
      ({ name, owner }) =>
        () =>
          rangeOf(owner.known)[Number(name === 'MaxValue')],
    ),
  },
  Decimal: {
    ...ORDERED,
    Zero: () => wholeDecimal(0),
    One: () => wholeDecimal(1),
    MinusOne: () => wholeDecimal(-1),
    MaxValue: () => wholeDecimal(MAX_DECIMAL),
    MinValue: () => wholeDecimal(-MAX_DECIMAL),
    'IsInteger(decimal)': (value: Decimal) => areEqual(value, roundDecimal(value, 0)),
    Scale: (self: Decimal) => self.scale,
    'op_Addition|Add(decimal, decimal)': add,
    'op_Subtraction|Subtract(decimal, decimal)': (a: Decimal, b: Decimal) => add(a, negateDecimal(b)),
    'op_Multiply|Multiply(decimal, decimal)': (a: Decimal, b: Decimal) => fitDecimal(multiplyDecimals(a, b)),
    'op_Division|Divide(decimal, decimal)': divide,
    'op_Modulus|Remainder(decimal, decimal)': (a: Decimal, b: Decimal) => (b.units === 0n ? divideByZero() : remainderOfDecimals(a, b)),
    'op_UnaryNegation|Negate(decimal)': negateDecimal,
    'op_UnaryPlus(decimal)': same,
    'op_Implicit|op_Explicit|ToSByte|ToByte|ToInt16|ToUInt16|ToInt32|ToUInt32|ToInt64|ToUInt64|ToSingle|ToDouble(*)': cast,
    'new(int|uint|long|ulong|float|double)': cast,
  },
};

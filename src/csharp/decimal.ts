/** .NET's `decimal`: `units / 10 ** scale`, with 96 bits of units and a scale of 0 to 28. Null stands for an overflow. */
export interface Decimal {
  readonly units: bigint;
  readonly scale: number;
}

const MAX_SCALE = 28;
const LIMIT = 1n << 96n;
/** Beyond this, an exponent can only give zero or an overflow. */
const MAX_EXPONENT = 400;

function power(exponent: number): bigint {
  return 10n ** BigInt(exponent);
}

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

/** Rounds half to even. */
function divideRounding(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor;
  const excess = 2n * abs(dividend % divisor) - abs(divisor);
  if (excess < 0n || (excess === 0n && quotient % 2n === 0n)) return quotient;
  return quotient + (dividend < 0n === divisor < 0n ? 1n : -1n);
}

/** `units / divisor` at the given scale, or at the largest smaller one that holds it. */
function rounded(units: bigint, scale: number, divisor = 1n): Decimal | null {
  if (scale < 0) return rounded(units * power(-scale), 0, divisor);
  for (let dropped = Math.max(scale - MAX_SCALE, 0); dropped <= scale; dropped++) {
    const result = divideRounding(units, divisor * power(dropped));
    if (abs(result) < LIMIT) return { units: result, scale: scale - dropped };
  }
  return null;
}

/** Takes digits with an optional sign, point and exponent. */
export function parseDecimal(text: string): Decimal | null {
  const match = /^([-+]?\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i.exec(text);
  if (!match || !/\d/.test(match[1] + (match[2] ?? ''))) return null;
  const fraction = match[2] ?? '';
  const exponent = Math.max(-MAX_EXPONENT, Math.min(MAX_EXPONENT, Number(match[3] ?? 0)));
  return rounded(BigInt(match[1] + fraction), fraction.length - exponent);
}

export function formatDecimal({ units, scale }: Decimal): string {
  const digits = String(abs(units)).padStart(scale + 1, '0');
  return (units < 0n ? '-' : '') + (scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`);
}

/** The conversion keeps 15 significant digits of a `double`, and 7 of a `float`. */
export function decimalFromFloat(value: number, digits: number): Decimal | null {
  const exact = parseDecimal(value.toPrecision(digits));
  return exact && withoutZeros(exact, 0);
}

export function truncateDecimal({ units, scale }: Decimal): bigint {
  return units / power(scale);
}

function withoutZeros({ units, scale }: Decimal, leastScale: number): Decimal {
  return scale > leastScale && units % 10n === 0n ? withoutZeros({ units: units / 10n, scale: scale - 1 }, leastScale) : { units, scale };
}

function align(a: Decimal, b: Decimal): [bigint, bigint, number] {
  const scale = Math.max(a.scale, b.scale);
  return [a.units * power(scale - a.scale), b.units * power(scale - b.scale), scale];
}

export function negateDecimal({ units, scale }: Decimal): Decimal {
  return { units: -units, scale };
}

export function addDecimals(a: Decimal, b: Decimal): Decimal | null {
  const [x, y, scale] = align(a, b);
  return rounded(x + y, scale);
}

export function multiplyDecimals(a: Decimal, b: Decimal): Decimal | null {
  return rounded(a.units * b.units, a.scale + b.scale);
}

/** `b` must not be zero. */
export function divideDecimals(a: Decimal, b: Decimal): Decimal | null {
  const quotient = rounded(a.units * power(MAX_SCALE + b.scale - a.scale), MAX_SCALE, b.units);
  return quotient && withoutZeros(quotient, a.units % b.units === 0n ? Math.max(a.scale - b.scale, 0) : 0);
}

/** `b` must not be zero. */
export function remainderOfDecimals(a: Decimal, b: Decimal): Decimal | null {
  const [x, y, scale] = align(a, b);
  return abs(x) < abs(y) ? a : rounded(x % y, scale);
}

export function compareDecimals(a: Decimal, b: Decimal): number {
  const [x, y] = align(a, b);
  return x < y ? -1 : x > y ? 1 : 0;
}

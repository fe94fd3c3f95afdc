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

/** Keeps 15 significant digits of a `double`, and 7 of a `float`. .NET scales in floating point, which can change the last one. */
export function decimalFromFloat(value: number, digits: number): Decimal | null {
  if (!Number.isFinite(value)) return null;
  const size = Math.abs(value);
  const bits = new DataView(new ArrayBuffer(8));
  bits.setFloat64(0, size);
  const exponent = (bits.getUint16(0) >> 4) - 1022;
  if (exponent < -94) return { units: 0n, scale: 0 };
  if (exponent > 96) return null;
  // 19728 / 65536 is about log10(2).
  let scale = Math.min(digits - 1 - ((exponent * 19728) >> 16), MAX_SCALE);
  if (scale === -1 && size < 10 ** digits) scale = 0;
  let scaled = scale >= 0 ? size * Number(power(scale)) : size / Number(power(-scale));
  if (scaled < 10 ** (digits - 1) && scale < MAX_SCALE) [scaled, scale] = [scaled * 10, scale + 1];
  const whole = Math.round(scaled);
  const exact = rounded(BigInt(Math.sign(value) * (whole - scaled === 0.5 ? whole - (whole % 2) : whole)), scale);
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
  const [units, scale] = [a.units * b.units, a.scale + b.scale];
  // .NET drops the scale of a product that is plainly zero, unless both factors fit 32 bits.
  const isSmall = (abs(a.units) | abs(b.units)) >> 32n === 0n;
  return (isSmall ? scale > MAX_SCALE + 19 : units === 0n) ? { units: 0n, scale: 0 } : rounded(units, scale);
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

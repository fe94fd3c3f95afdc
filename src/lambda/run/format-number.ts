// .NET's standard and custom numeric format strings, in the invariant culture.

import type { Decimal } from '../../csharp/decimal.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import { limited } from './budget.ts';
import { raise } from './errors.ts';
import { bitsOf, type Numeric, Rounding, roundDecimal, wholeDecimal } from './numbers.ts';

/** The number `0.digits * 10 ** point`. Zero has no digits. */
interface Digits {
  readonly digits: string;
  readonly point: number;
}

const ZERO: Digits = { digits: '', point: 0 };
const MAX_DECIMAL_DIGITS = 29;

function badSpecifier(): never {
  return raise('Format', 'Format specifier was invalid.');
}

function digitsOf({ units, scale }: Decimal): Digits {
  const text = String(units < 0n ? -units : units);
  return units === 0n ? ZERO : { digits: text.replace(/0+$/, ''), point: text.length - scale };
}

/** Every digit of a finite double. */
function exactly(value: number): Decimal {
  let scale = 0;
  for (; !Number.isInteger(value); scale++) value *= 2;
  return { units: BigInt(value) * 5n ** BigInt(scale), scale };
}

/** The fewest digits that read back as the value. Of two that are equally near, .NET prints the even one. */
function shortest(size: number, code: Known, all: Digits): Digits {
  const narrow = code === Known.Single ? Math.fround : Number;
  for (let count = 1; ; count++) {
    const nearest = keep(all, count, Rounding.ToEven);
    if (narrow(Number(`0.${nearest.digits}e${nearest.point}`)) === size) return nearest;
  }
}

function keep(number: Digits, count: number, mode = Rounding.AwayFromZero): Digits {
  const { digits, point } = number;
  if (count >= digits.length) return number;
  const { units } = roundDecimal({ units: BigInt(digits), scale: digits.length - count }, 0, mode);
  return digitsOf({ units, scale: count - point });
}

function wholePart({ digits, point }: Digits): string {
  return point > 0 ? digits.slice(0, point).padEnd(point, '0') : '';
}

function fractionPart({ digits, point }: Digits): string {
  return point >= 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
}

function fixed(number: Digits, places: number, isGrouped = false): string {
  const whole = wholePart(number) || '0';
  const fraction = fractionPart(number).padEnd(places, '0');
  return (isGrouped ? whole.replace(/\B(?=(?:\d{3})+$)/g, ',') : whole) + (fraction ? `.${fraction}` : '');
}

function exponentText(exponent: number, width: number, plus: string): string {
  return (exponent < 0 ? '-' : plus) + String(Math.abs(exponent)).padStart(width, '0');
}

function scientific({ digits, point }: Digits, places: number, letter: string, width: number): string {
  return fixed({ digits, point: 1 }, places) + letter + exponentText(digits ? point - 1 : 0, width, '+');
}

export function formatNumber(value: Numeric, code: Known, format: string): string {
  const isFloat = isFloatCode(code);
  if (isFloat && !Number.isFinite(value)) return String(value);
  // JavaScript prints the same, and much faster, wherever neither uses an exponent.
  if (code === Known.Double && format === '' && Math.abs(Number(value)) >= 1e-4 && Math.abs(Number(value)) < 1e15) return String(value);
  const standard = /^([a-z])(\d*)$/i.exec(format || 'G');
  if (typeof value !== 'object' && !isFloat && standard && /[bdx]/i.test(standard[1])) return formatInteger(BigInt(value), code, standard);
  const exact = typeof value === 'object' ? value : isFloat ? exactly(Number(value)) : wholeDecimal(value);
  const isNegative = exact.units < 0n || Object.is(value, -0);
  const all = digitsOf(exact);
  // The digits of a float are rounded as it is printed, and those of the others afterwards.
  const mode = isFloat ? Rounding.ToEven : Rounding.AwayFromZero;
  if (standard === null) return formatCustom(isFloat ? keep(all, code === Known.Single ? 7 : 15, mode) : all, isNegative, isFloat, format);

  const [, letter, precisionText] = standard;
  const precision = precisionText ? limited(Number(precisionText)) : null;
  const e = letter >= 'a' ? 'e' : 'E';
  const signed = (number: Digits, text: string): string => (isNegative && (isFloat || number.digits) ? `-${text}` : text);
  const kind = letter.toUpperCase();
  if (kind === 'E') return signed(all, scientific(keep(all, (precision ?? 6) + 1, mode), precision ?? 6, e, 3));
  if (kind === 'G' || kind === 'R') {
    const asked = kind === 'R' && isFloat ? null : precision === 0 && !isFloat ? MAX_DECIMAL_DIGITS : precision;
    if (!isFloat && !asked) return signed(all, fixed(all, exact.scale));
    const number = asked ? keep(all, asked, mode) : shortest(Math.abs(Number(value)), code, all);
    const room = asked || Math.max(number.digits.length, code === Known.Single ? 9 : 17);
    return signed(number, number.point > room || number.point < -3 ? scientific(number, 0, e, 2) : fixed(number, 0));
  }
  if (!'CFNP'.includes(kind)) return badSpecifier();
  const point = all.digits && kind === 'P' ? all.point + 2 : all.point;
  const number = keep({ digits: all.digits, point }, point + (precision ?? 2), mode);
  const text = fixed(number, precision ?? 2, kind !== 'F');
  if (kind === 'C') return signed(number, '') ? `(¤${text})` : `¤${text}`;
  return signed(number, kind === 'P' ? `${text} %` : text);
}

function formatInteger(value: bigint, code: Known, [, letter, precision]: readonly string[]): string {
  const width = limited(Number(precision));
  if (/d/i.test(letter)) return (value < 0n ? '-' : '') + String(value < 0n ? -value : value).padStart(width, '0');
  const digits = BigInt.asUintN(bitsOf(code), value).toString(/x/i.test(letter) ? 16 : 2);
  return (letter === 'X' ? digits.toUpperCase() : digits).padStart(width, '0');
}

const CUSTOM_TOKEN = /'[^']*'?|"[^"]*"?|\\.?|e[-+]?0+|./gis;

/** The text of a token that is quoted or escaped. */
export function literalOf(token: string): string {
  if (token[0] === '\\') return token.slice(1);
  return token[0] === "'" || token[0] === '"' ? token.slice(1).replace(token[0], '') : token;
}

/** Up to three sections, for positive numbers, negative ones and zero. */
function formatCustom(number: Digits, isNegative: boolean, keepsNegativeZero: boolean, format: string): string {
  const sections: string[][] = [[]];
  for (const token of format.match(CUSTOM_TOKEN) ?? []) {
    if (token === ';') sections.push([]);
    else sections[sections.length - 1].push(token);
  }
  const pick = (index: number): string[] => (sections[index]?.length > 0 ? sections[index] : sections[0]);
  let section = pick(!number.digits ? 2 : isNegative ? 1 : 0);
  let [text, isZero] = formatSection(number, section);
  if (isZero && section !== pick(2)) {
    section = pick(2);
    [text, isZero] = formatSection(ZERO, section);
  }
  return isNegative && section === sections[0] && (keepsNegativeZero || !isZero) && text ? `-${text}` : text;
}

const isPlace = (token: string): boolean => token === '0' || token === '#';
const isExponent = (token: string): boolean => /^e.+/i.test(token);

function formatSection(value: Digits, tokens: readonly string[]): [text: string, isZero: boolean] {
  const dot = tokens.includes('.') ? tokens.indexOf('.') : tokens.length;
  const before = tokens.slice(0, dot).filter((token) => isPlace(token) || token === ',');
  const layout = before.join('').replace(/^,+/, '');
  const wholePlaces = layout.replaceAll(',', '');
  const places = tokens.slice(dot).filter(isPlace).join('');
  const count = (sign: string): number => tokens.filter((token) => token === sign).length;
  const divisions = layout.length - 1 - Math.max(layout.lastIndexOf('0'), layout.lastIndexOf('#'));
  const point = value.point + 2 * count('%') + 3 * count('‰') - 3 * divisions;
  const exponentAt = tokens.findIndex(isExponent);
  const rounded = value.digits
    ? keep({ digits: value.digits, point }, (exponentAt < 0 ? point : wholePlaces.length) + places.length)
    : ZERO;
  const number = exponentAt < 0 || !rounded.digits ? rounded : { digits: rounded.digits, point: wholePlaces.length };
  const whole = wholePart(number).padStart(wholePlaces.replace(/^#+/, '').length, '0');
  const fraction = fractionPart(number).padEnd(places.lastIndexOf('0') + 1, '0');
  const isGrouped = /,[0#]/.test(layout);

  // Digits are numbered from the point. Those beyond the placeholders go with the first one.
  let written = 0;
  const wholeDigitsTo = (remaining: number): string => {
    let text = '';
    for (; written < whole.length - remaining; written++) {
      const left = whole.length - written - 1;
      text += whole[written] + (isGrouped && left > 0 && left % 3 === 0 ? ',' : '');
    }
    return text;
  };
  let place = wholePlaces.length;
  const parts = tokens.map((token, i) => {
    if (isPlace(token)) return --place >= 0 ? wholeDigitsTo(place) : fraction.charAt(-place - 1);
    if (i === dot) return wholeDigitsTo(0) + (fraction ? '.' : '');
    if (i !== exponentAt) return token === '.' || token === ',' ? '' : literalOf(token);
    return token[0] + exponentText(rounded.point - number.point, token.length - token.indexOf('0'), token[1] === '+' ? '+' : '');
  });
  return [parts.join(''), !rounded.digits];
}

// `Convert`, and the `Parse` of each primitive.

import { type Decimal, parseDecimal } from '../../../csharp/decimal.ts';
import { isNumericCode } from '../../../csharp/numeric.ts';
import { isFloatCode, Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { badFormat, overflow, raise } from '../errors.ts';
import { textOf } from '../format.ts';
import { formatNumber } from '../format-number.ts';
import { bitsOf, converter, fitDecimal, fitter, type Integer, roundDecimal, roundDouble, wrapper } from '../numbers.ts';
import { box, defaultOf, fullNameOf, isInstanceOf } from '../types.ts';
import { Box, codesOf, Items, isDecimal, type TypeValue } from '../values.ts';
import { parseChar } from './chars.ts';
import { type Library, typed } from './library.ts';
import { NUMBER_TYPES } from './math.ts';
import { joinChars, trim } from './strings.ts';
import { parseDate } from './time.ts';

const PLAIN_NUMBER = /^[-+]?(?:\d[\d,]*(?:\.\d*)?|\.\d+)$/;

function parseFloating(text: string, given: string): number {
  const [mantissa, exponent = '0', extra] = text.split(/e/i);
  if (PLAIN_NUMBER.test(mantissa) && /^[-+]?\d+$/.test(exponent) && extra === undefined) return Number(text.replaceAll(',', ''));
  if (/^[-+]?infinity$/i.test(text)) return text[0] === '-' ? Number.NEGATIVE_INFINITY : Number.POSITIVE_INFINITY;
  return /^[-+]?nan$/i.test(text) ? Number.NaN : badFormat(given);
}

function parse(given: string, code: Known): unknown {
  if (code === Known.Char) return parseChar(given);
  if (code === Known.DateTime) return parseDate(given);
  if (code === Known.Boolean) {
    const word = trim(given).toLowerCase();
    return word === 'true' || (word !== 'false' && raise('Format', `String '${given}' was not recognized as a valid Boolean.`));
  }
  const text = trim(given, ' \t\n\v\f\r');
  if (isFloatCode(code)) return converter(Known.Double, code, false)(parseFloating(text, given) as never);
  if (code !== Known.Decimal) return /^[-+]?\d+$/.test(text) ? fitter(code)(BigInt(text)) : badFormat(given);
  const signFirst = /[-+]$/.test(text) ? text.slice(-1) + text.slice(0, -1) : text;
  return PLAIN_NUMBER.test(signFirst) ? fitDecimal(parseDecimal(signFirst.replaceAll(',', ''))) : badFormat(given);
}

/** Unlike a cast, it rounds to even and always checks the range. */
function change(value: unknown, from: Type, to: Type): unknown {
  if (value instanceof Box) return change(value.value, value.type, to);
  const [source, target] = [from.code, to.code];
  if (target === Known.String) return value === null && source === Known.String ? null : textOf(value, from);
  if (value === null) return defaultOf(to);
  if (typeof value === 'string') return parse(value, target);
  if (source === target) return value;
  const isWhole = (code: Known): boolean => isNumericCode(code) && !isFloatCode(code) && code !== Known.Decimal;
  const isNumber = (code: Known): boolean => code === Known.Boolean || isNumericCode(code);
  if (!(source === Known.Char || target === Known.Char ? [source, target].every(isWhole) : [source, target].every(isNumber)))
    return raise('InvalidCast', `Invalid cast from '${fullNameOf(from)}' to '${fullNameOf(to)}'.`);
  if (target === Known.Boolean) return Number(isDecimal(value) ? value.units : value) !== 0;
  if (typeof value === 'boolean') return converter(Known.Byte, target, true)(Number(value) as never);
  const whole =
    !isWhole(target) || isWhole(source) ? value : isFloatCode(source) ? roundDouble(value as number) : roundDecimal(value as Decimal, 0);
  return converter(source, target, true)(whole as never);
}

function radixOf(radix: number): number {
  return [2, 8, 10, 16].includes(radix) ? radix : raise('Argument', 'Invalid Base.');
}

function parseInRadix(text: string | null, radix: number, code: Known): Integer {
  const prefix = { 2: '0b', 8: '0o', 16: '0x' }[radixOf(radix)];
  if (text === null) return wrapper(code)(0);
  if (prefix === undefined) return /^[-+]?\d+$/.test(text) ? fitter(code)(BigInt(text)) : badFormat(text);
  if (text[0] === '-') raise('Argument', 'String cannot contain a minus sign if the base is not 10.');
  const digits = text.replace(radix === 16 ? /^\+?(?:0x)?/i : /^\+/, '');
  if (digits === '' || [...digits].some((digit) => Number.isNaN(Number.parseInt(digit, radix)))) return badFormat(text);
  const bits = BigInt(prefix + digits);
  return bits >> BigInt(bitsOf(code)) === 0n ? wrapper(code)(bits) : overflow();
}

const TO_INTEGERS = 'ToSByte|ToByte|ToInt16|ToUInt16|ToInt32|ToUInt32|ToInt64|ToUInt64';

export const CONVERSIONS: Library = {
  [`${NUMBER_TYPES} Boolean`]: {
    'Parse(string)': typed(
      ({ owner }) =>
        (text: string) =>
          parse(text, owner.known),
    ),
  },
  Boolean: { TrueString: () => 'True', FalseString: () => 'False' },
  Convert: {
    'ToChar(string)': parseChar,
    'ChangeType(object?, Type)': (value: unknown, { denoted }: TypeValue) => {
      if (value === null && !denoted.isValueType) return null;
      if (isInstanceOf(value, denoted) && denoted.known !== Known.Nullable) return value;
      const isTarget = isNumericCode(denoted.known) || [Known.Boolean, Known.String, Known.DateTime].includes(denoted.known);
      if (isTarget && (value instanceof Box || typeof value === 'string')) return box(change(value, denoted, denoted), denoted);
      return raise('InvalidCast', `The value cannot be converted to '${fullNameOf(denoted)}'.`);
    },
    'ToBase64String(byte[])': (bytes: Items) => btoa(joinChars(bytes)),
    'FromBase64String(string)': typed(({ result }) => (text: string) => {
      const digits = text.replace(/[ \t\r\n]/g, '');
      return digits.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(digits) ? new Items(result, codesOf(atob(digits))) : badFormat(text);
    }),
    'ToHexString(byte[])': (bytes: Items) => Array.from(bytes, (byte) => formatNumber(byte as number, Known.Byte, 'X2')).join(''),
    [`${TO_INTEGERS}|ToBoolean|ToChar|ToSingle|ToDouble|ToDecimal|ToDateTime|ToString(*?)`]: typed(({ parameters, result }) => {
      return (value: unknown) => change(value, parameters[0], result);
    }),
    [`${TO_INTEGERS}(string?, int)`]: typed(
      ({ result }) =>
        (text: string | null, radix: number) =>
          parseInRadix(text, radix, result.known),
    ),
    'ToString(byte|short|int|long, int)': typed(({ parameters }) => (value: Integer, radix: number) => {
      return (radixOf(radix) === 10 ? value : BigInt.asUintN(bitsOf(parameters[0].known), BigInt(value))).toString(radix);
    }),
  },
};

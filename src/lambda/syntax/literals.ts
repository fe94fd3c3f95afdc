// The values of numbers, escapes and raw strings.

import { formatDecimal, parseDecimal } from '../../csharp/decimal.ts';
import type { ConstantValue } from '../../metadata/signatures.ts';
import { Known } from '../../symbols/known.ts';
import { fail, type Place } from '../errors.ts';

/** The `symbol` of a parsed `Literal` node. */
export interface LiteralValue {
  readonly known: Known;
  readonly value: ConstantValue;
}

export const NUMBER =
  /0[xX][\da-fA-F_]*[uUlL]{0,2}|0[bB][01_]*[uUlL]{0,2}|(?:\d[\d_]*)?\.\d[\d_]*(?:[eE][-+]?[\d_]*)?[fFdDmM]?|\d[\d_]*(?:[eE][-+]?[\d_]*[fFdDmM]?|[fFdDmM]|[uU][lL]?|[lL][uU]?)?/y;

const MAX_PLAIN_DIGITS = 9;

export function numberValue(text: string, at: Place): LiteralValue {
  if (text.length <= MAX_PLAIN_DIGITS && /^\d+$/.test(text)) return { known: Known.Int32, value: Number(text) };
  const lower = text.toLowerCase();
  const hasRadix = /^0[xb]/.test(lower);
  if (hasRadix ? !/^..\w*[\da-f](?:ul?|lu?)?$/.test(lower) : /_(?![\d_])|[e+-]_/.test(lower)) fail(at, 1013, 'This is not a valid number');
  const plain = lower.replaceAll('_', '');
  return hasRadix || !/[.efdm]/.test(plain) ? integerValue(plain, at) : realValue(plain, at);
}

function integerValue(text: string, at: Place): LiteralValue {
  const value = BigInt(text.replace(/[ul]+$/, ''));
  const isUnsigned = text.includes('u');
  if (value >> 64n) fail(at, 1021, 'The integer is too large for any type');
  if (!text.includes('l') && value >> 32n === 0n)
    return { known: isUnsigned || value >> 31n ? Known.UInt32 : Known.Int32, value: Number(value) };
  return { known: isUnsigned || value >> 63n ? Known.UInt64 : Known.Int64, value };
}

function realValue(text: string, at: Place): LiteralValue {
  const digits = text.replace(/[fdm]$/, '');
  if (!/\d$/.test(digits)) fail(at, 595, 'The exponent has no digits');
  if (text.endsWith('m')) {
    const value = parseDecimal(digits) ?? fail(at, 594, "The number is outside the range of 'decimal'");
    return { known: Known.Decimal, value: formatDecimal(value) };
  }
  const isSingle = text.endsWith('f');
  const value = isSingle ? Math.fround(Number(digits)) : Number(digits);
  if (!Number.isFinite(value)) fail(at, 594, `The number is outside the range of '${isSingle ? 'float' : 'double'}'`);
  return { known: isSingle ? Known.Single : Known.Double, value };
}

const ESCAPE = /\\(?:x([\da-fA-F]{1,4})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(['"\\0abefnrtv]))/y;
const ESCAPE_LETTERS = `'"\\0abefnrtv`;
const ESCAPED = `'"\\\0\x07\b\x1b\f\n\r\t\v`;

/** What the escape at `offset` stands for, and where it ends. */
export function escapeAt(text: string, offset: number): [value: string, end: number] {
  ESCAPE.lastIndex = offset;
  const [whole, x, u, wide, letter] = ESCAPE.exec(text) ?? fail({ offset }, 1009, 'This is not a valid escape sequence');
  const value = letter ? ESCAPED[ESCAPE_LETTERS.indexOf(letter)] : String.fromCodePoint(Number.parseInt(x ?? u ?? wide, 16));
  return [value, offset + whole.length];
}

/** Takes the pieces between the holes of a raw string with several lines, and removes its first and last line and its indentation. */
export function withoutIndentation(pieces: readonly string[], at: Place): string[] {
  const last = pieces.length - 1;
  const ending =
    /(?:\r\n|\n|\r)([^\S\r\n]*)$/.exec(pieces[last]) ?? fail(at, 9000, "A raw string's closing quotes must be on their own line");
  const indentation = ending[1];
  const trimmed = pieces.map((piece, i) =>
    (i === last ? piece.slice(0, ending.index) : piece).replace(/(\r\n|\n|\r)([^\r\n]*)/g, (whole, end, line, index, all) => {
      if (line.startsWith(indentation)) return end + line.slice(indentation.length);
      const isBlank = line.trim() === '' && (i === last || index + whole.length < all.length);
      return isBlank ? end : fail(at, 8999, 'Each line of a raw string must start with the white space of its closing line');
    }),
  );
  const opening = /^[^\S\r\n]*(?:\r\n|\n|\r)/.exec(trimmed[0]) ?? fail(at, 9002, 'A raw string of several lines needs a line of content');
  trimmed[0] = trimmed[0].slice(opening[0].length);
  return trimmed;
}

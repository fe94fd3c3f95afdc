import { outOfRange, raise, UnsupportedError, within } from '../errors.ts';
import type { Library, Members } from './library.ts';

export const WHITE_SPACE = /[\t-\r\x85\p{Z}]/u;

/** One character for one, so `ß` stays. The invariant culture also leaves alone the Turkish `i`s and the long `s`. */
function mapCase(char: string, mapped: string): string {
  return mapped.length !== char.length || 'İıſ'.includes(char) ? char : mapped;
}

/** JavaScript spells out a Greek iota subscript, where .NET keeps it under the capital. */
function upperOf(part: string): string {
  const code = part.charCodeAt(0);
  if (code >= 0x1f80 && code <= 0x1faf) return String.fromCharCode(code | 8);
  return 'ᾳῃῳ'.includes(part) ? String.fromCharCode(code + 9) : part.toUpperCase();
}

export function toUpper(text: string): string {
  return text.replace(/[a-z]+|\P{ASCII}/gu, (part) => mapCase(part, upperOf(part)));
}

export function toLower(text: string): string {
  return text.replace(/[A-Z]+|\P{ASCII}/gu, (part) => mapCase(part, part.toLowerCase()));
}

const CLASSES = {
  IsDigit: /\p{Nd}/u,
  IsLetter: /\p{L}/u,
  IsLetterOrDigit: /[\p{L}\p{Nd}]/u,
  IsNumber: /\p{N}/u,
  IsUpper: /\p{Lu}/u,
  IsLower: /\p{Ll}/u,
  IsWhiteSpace: WHITE_SPACE,
  IsPunctuation: /\p{P}/u,
  IsSymbol: /\p{S}/u,
  IsSeparator: /\p{Z}/u,
  IsControl: /\p{Cc}/u,
  IsSurrogate: /\p{Cs}/u,
  IsHighSurrogate: /[\ud800-\udbff]/,
  IsLowSurrogate: /[\udc00-\udfff]/,
  IsAscii: /\p{ASCII}/u,
  IsAsciiDigit: /\d/,
  IsAsciiLetter: /[A-Za-z]/,
  IsAsciiLetterOrDigit: /[A-Za-z\d]/,
  IsAsciiLetterUpper: /[A-Z]/,
  IsAsciiLetterLower: /[a-z]/,
  IsAsciiHexDigit: /[A-Fa-f\d]/,
};

/** At an index in a string, a surrogate pair counts as one character, except for the tests that are about surrogates. */
function testsFor([name, pattern]: [string, RegExp]): Members {
  const width = name.endsWith('Surrogate') ? 1 : 2;
  return {
    [`${name}(char)`]: (code: number) => pattern.test(String.fromCharCode(code)),
    [`${name}(string, int)`]: (text: string, index: number) => {
      const [char] = text.slice(within(index, 0, text.length - 1, 'index'), index + width);
      return pattern.test(char);
    },
  };
}

export function parseChar(text: string): number {
  return text.length === 1 ? text.charCodeAt(0) : raise('Format', 'String must be exactly one character long.');
}

export const CHARS: Library = {
  Char: {
    ...Object.assign({}, ...Object.entries(CLASSES).map(testsFor)),
    'ToUpper|ToUpperInvariant(char)': (code: number) => toUpper(String.fromCharCode(code)).charCodeAt(0),
    'ToLower|ToLowerInvariant(char)': (code: number) => toLower(String.fromCharCode(code)).charCodeAt(0),
    'ToString(char)': String.fromCharCode,
    'Parse(string)': parseChar,
    'IsBetween(char, char, char)': (code: number, least: number, most: number) => code >= least && code <= most,
    'GetNumericValue(char)': (code: number) => {
      const char = String.fromCharCode(code);
      if (code > 0x7f && CLASSES.IsNumber.test(char)) throw new UnsupportedError('System.Char.GetNumericValue beyond ASCII');
      return CLASSES.IsAsciiDigit.test(char) ? Number(char) : -1;
    },
    'ConvertFromUtf32(int)': (code: number) =>
      code >= 0xd800 && code <= 0xdfff ? outOfRange('utf32') : String.fromCodePoint(within(code, 0, 0x10ffff, 'utf32')),
  },
};

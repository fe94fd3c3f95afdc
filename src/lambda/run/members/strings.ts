// Every comparison is ordinal, as it is in .NET's invariant globalization mode.

import { Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { grown, limited, OBJECT_SIZE, scanned, spendSteps } from '../budget.ts';
import { areEqual } from '../equality.ts';
import { endOf, outOfBounds, raise, within } from '../errors.ts';
import { concatenate, formatComposite, objectText, textOf } from '../format.ts';
import { folded } from '../tables.ts';
import { elementTypeOf } from '../types.ts';
import { arrayOf, Comparer, codesOf, Items, type Source, same } from '../values.ts';
import { toLower, toUpper, WHITE_SPACE } from './chars.ts';
import { type Library, type Run, type Typed, typed } from './library.ts';

/** A `string`, or a `char`. */
type Text = string | number;
type Fold = (text: string) => string;

/** Of `StringComparison`. */
const ORDINAL = 4;

enum SplitOptions {
  RemoveEmptyEntries = 1,
  TrimEntries = 2,
}

function stringOf(text: Text): string {
  return typeof text === 'number' ? String.fromCharCode(text) : text;
}

export function joinChars(chars: Items | null, start = 0, count = (chars?.size ?? 0) - start): string {
  const codes = (chars ? arrayOf(chars) : []) as number[];
  return codes
    .slice(start, endOf(start, count, codes.length))
    .map(stringOf)
    .join('');
}

/** Takes a `StringComparison`, whose odd values ignore case, or an `ignoreCase` flag. */
function foldFor(comparison: number | boolean = 0): Fold {
  if (Number(comparison) >>> 0 > 5) raise('Argument', 'The string comparison type passed in is currently not supported.');
  return Number(comparison) & 1 ? toUpper : same;
}

/** The difference of the first characters that differ, or else of the lengths. */
export function compareStrings(a: string | null, b: string | null, fold: Fold = same): number {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  const [x, y] = [fold(a), fold(b)];
  for (let i = 0; i < x.length && i < y.length; i++) if (x[i] !== y[i]) return x.charCodeAt(i) - y.charCodeAt(i);
  return x.length - y.length;
}

/** Beside an empty string, .NET subtracts the NUL that ends it. */
function compareOrdinal(a: string | null, b: string | null): number {
  return (a !== null && b !== null && (a.charCodeAt(0) || 0) - (b.charCodeAt(0) || 0)) || compareStrings(a, b);
}

function folding<R>(test: (text: string, part: string) => R): Run {
  return (self: string, part: Text, comparison?: number) => test(foldFor(comparison)(self), foldFor(comparison)(stringOf(part)));
}

/** After the value come a start and a count, and then a comparison, each of which may be absent. */
const search = typed(({ name, parameters }) => {
  const hasComparison = parameters[parameters.length - 1].isEnum;
  const isBackwards = name.startsWith('Last');
  return (self: string, sought: Text | Items, ...rest: number[]) => {
    const fold = foldFor(hasComparison ? rest.pop() : 0);
    const [from = isBackwards ? self.length - 1 : 0, count] = rest;
    let [start, end] = [0, 0];
    if (!isBackwards) [start, end] = [from, endOf(from, count ?? self.length - from, self.length)];
    else if (self === '') within(typeof sought === 'string' ? from : 0, -1, 0, 'startIndex');
    else {
      end = Math.min(within(from, 0, self.length - Number(typeof sought !== 'string'), 'startIndex') + 1, self.length);
      start = count === undefined ? 0 : Math.min(from + 1 - within(count, 0, from + 1, 'count'), end);
    }
    const text = fold(self.slice(start, end));
    const parts = (sought instanceof Items ? (arrayOf(sought) as Text[]) : [sought]).map((part) => fold(stringOf(part)));
    if (parts.length > 1) spendSteps(parts.length * (text.length >> 4));
    const found = parts.map((part) => (isBackwards ? text.lastIndexOf(part) : text.indexOf(part))).filter((index) => index >= 0);
    return found.length === 0 ? -1 : start + found.reduce((a, b) => (isBackwards ? Math.max(a, b) : Math.min(a, b)));
  };
});

export function trim(text: string, chars = '', atStart = true, atEnd = true): string {
  const drops = (char: string): boolean => (chars ? scanned(chars).includes(char) : WHITE_SPACE.test(char));
  let [start, end] = [0, text.length];
  while (atStart && start < end && drops(text[start])) start++;
  while (atEnd && start < end && drops(text[end - 1])) end--;
  return text.slice(start, end);
}

/** With no separators, it splits at white space. The last of `limit` pieces takes all the rest. */
function split(text: string, separators: readonly string[], limit: number, options: number): string[] {
  const lengthAt = (i: number): number =>
    separators.length > 0 ? (separators.find((part) => part && text.startsWith(part, i))?.length ?? 0) : Number(WHITE_SPACE.test(text[i]));
  const pieceOf = (from: number, to?: number): string => (options & SplitOptions.TrimEntries ? trim : same<string>)(text.slice(from, to));
  const keeps = (piece: string): boolean => piece !== '' || !(options & SplitOptions.RemoveEmptyEntries);
  spendSteps(text.length * Math.max(separators.length, 1));
  const pieces: string[] = [];
  let start = 0;
  for (let i = 0; i < text.length && limit > 1; i++) {
    const length = lengthAt(i);
    if (length === 0) continue;
    if (keeps(pieceOf(start, i))) {
      if (pieces.length === limit - 1) break;
      grown(pieces.push(pieceOf(start, i)), OBJECT_SIZE);
    }
    start = i + length;
    i = start - 1;
  }
  return limit > 0 && keeps(pieceOf(start)) ? [...pieces, pieceOf(start)] : pieces;
}

function replace(self: string, sought: Text, replacement: Text | null, comparison?: number): string {
  if (sought === '') raise('Argument', "The value cannot be an empty string. (Parameter 'oldValue')");
  const fold = foldFor(comparison);
  const part = fold(stringOf(sought));
  let start = 0;
  const pieces = fold(self)
    .split(part)
    .map(({ length }) => {
      start += length + part.length;
      return self.slice(start - length - part.length, start - part.length);
    });
  return concatenate(pieces, stringOf(replacement ?? ''));
}

function textsOf(values: Source, type: Type): string[] {
  const element = elementTypeOf(type);
  return arrayOf(values).map((value) => textOf(value, element));
}

function padding(pad: (text: string, width: number, fill: string) => string): Run {
  return (self: string, width: number, fill = 32) => pad(self, limited(within(width, 0, width, 'totalWidth')), stringOf(fill));
}

function comparer(fold: Fold): Typed {
  return typed(({ result }) => {
    const instance = new Comparer(result, fold);
    return () => instance;
  });
}

export const STRINGS: Library = {
  String: {
    Empty: () => '',
    Length: (self: string) => self.length,
    'get_Chars(int)': (self: string, index: number) => (index >>> 0 < self.length ? self.charCodeAt(index) : outOfBounds()),
    'new(char, int)': (char: number, count: number) => stringOf(char).repeat(limited(within(count, 0, count, 'count'))),
    'new(char[]?, [int], [int])': joinChars,
    'op_Implicit(string?)': (text: string | null) => text ?? '',
    'op_Equality(string?, string?)': (a: unknown, b: unknown) => a === b,
    'op_Inequality(string?, string?)': (a: unknown, b: unknown) => a !== b,
    'IsNullOrEmpty(string?)': (text: string | null) => !text,
    'IsNullOrWhiteSpace(string?)': (text: string | null) => !text || trim(text) === '',
    'Equals(string?, StringComparison)': (a: string, b: string | null, how: number) => compareStrings(a, b, foldFor(how)) === 0,
    'Equals(string?, string?, [StringComparison])': (a: string | null, b: string | null, how?: number) =>
      compareStrings(a, b, foldFor(how)) === 0,
    'CompareOrdinal(string?, string?)': compareOrdinal,
    'Compare(string?, string?, [bool|StringComparison])': (a: string | null, b: string | null, how?: number) =>
      how === ORDINAL ? compareOrdinal(a, b) : compareStrings(a, b, foldFor(how)),
    'Contains(string|char, [StringComparison])': folding((text, part) => text.includes(part)),
    'StartsWith(string|char, [StringComparison|bool])': folding((text, part) => text.startsWith(part)),
    'EndsWith(string|char, [StringComparison|bool])': folding((text, part) => text.endsWith(part)),
    'IndexOf|LastIndexOf|IndexOfAny|LastIndexOfAny(string|char|char[], [int|StringComparison], [int|StringComparison], [StringComparison])':
      search,
    'Substring(int, [int])': (self: string, start: number, count = self.length - start) =>
      self.slice(start, endOf(start, count, self.length)),
    'Remove(int, [int])': (self: string, start: number, count = self.length - start) =>
      self.slice(0, start) + self.slice(endOf(start, count, self.length)),
    'Insert(int, string)': (self: string, at: number, text: string) =>
      concatenate([self.slice(0, within(at, 0, self.length, 'startIndex')), text, self.slice(at)]),
    'Replace(string|char, string|char?, [StringComparison|bool])': replace,
    'ReplaceLineEndings([string])': (self: string, ending = '\n') => concatenate(self.split(/\r\n|[\n\f\r\x85\u2028\u2029]/), ending),
    'ToUpper|ToUpperInvariant()': toUpper,
    'ToLower|ToLowerInvariant()': toLower,
    'Trim|TrimStart|TrimEnd([char|char[]?])': typed(({ name }) => (self: string, chars: number | Items | null = null) => {
      return trim(self, typeof chars === 'number' ? stringOf(chars) : joinChars(chars), name !== 'TrimEnd', name !== 'TrimStart');
    }),
    'PadLeft(int, [char])': padding((text, width, fill) => text.padStart(width, fill)),
    'PadRight(int, [char])': padding((text, width, fill) => text.padEnd(width, fill)),
    'ToCharArray([int], [int])': typed(({ result }) => (self: string, start = 0, count = self.length) => {
      return new Items(result, codesOf(self.slice(start, endOf(start, count, self.length))));
    }),
    'Split(char|string|char[]|string[]?, [int|StringSplitOptions], [StringSplitOptions])': typed(({ result, parameters }) => {
      const hasLimit = parameters[1]?.known === Known.Int32;
      return (self: string, given: Text | Items | null, ...rest: number[]) => {
        const [limit, options = 0] = hasLimit ? rest : [Number.POSITIVE_INFINITY, ...rest];
        const isList = parameters[0].element !== parameters[0];
        const separators = (given instanceof Items ? arrayOf(given) : isList ? [] : [given]).map((part) => stringOf((part ?? '') as Text));
        return new Items(result, split(self, separators, within(limit, 0, limit, 'count'), options));
      };
    }),
    'Concat(string|object?, [string|object?], [string|object?], [string?])': (...parts: unknown[]) =>
      concatenate(parts.map((part) => objectText(part))),
    'Concat(string[]|object[]|IEnumerable)': typed(
      ({ parameters }) =>
        (values: Source) =>
          concatenate(textsOf(values, parameters[0])),
    ),
    'Join(string|char?, string[]|object[]|IEnumerable, [int], [int])': typed(({ parameters }) => {
      return (separator: Text | null, values: Source, start = 0, count?: number) => {
        const texts = textsOf(values, parameters[1]);
        return concatenate(texts.slice(start, endOf(start, count ?? texts.length, texts.length)), stringOf(separator ?? ''));
      };
    }),
    'Format(string, object?, [object?], [object?])': (format: string, ...args: unknown[]) => formatComposite(format, args),
    'Format(string, object[])': (format: string, args: Items) => formatComposite(format, arrayOf(args)),
  },
  StringComparer: {
    'Ordinal|InvariantCulture|CurrentCulture': comparer(same),
    'OrdinalIgnoreCase|InvariantCultureIgnoreCase|CurrentCultureIgnoreCase': comparer(toUpper),
    'Compare(string?, string?)': ({ fold }: Comparer, a: string | null, b: string | null) => compareStrings(a, b, fold),
    'Equals(string|object?, string|object?)': (self: Comparer, a: unknown, b: unknown) => areEqual(folded(self, a), folded(self, b)),
  },
};

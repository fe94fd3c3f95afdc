// `ToString()` for every value, and `string.Format`.

import { isNumericCode } from '../../csharp/numeric.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { limited, madeText } from './budget.ts';
import { overrides } from './equality.ts';
import { raise, UnsupportedError } from './errors.ts';
import { formatNumber } from './format-number.ts';
import { formatDateTime, formatTimeSpan } from './format-time.ts';
import { memberValues } from './host.ts';
import { bitsOf, type Integer, type Numeric } from './numbers.ts';
import { dataMembersOf, enumMembersOf, fullNameOf, isRecord, isTimeSpan, isTuple, partNamesOf } from './types.ts';
import { Box, Composite, DateTime, Instance, Plain, TypeValue } from './values.ts';

/** Null is the empty text, and a type that takes no format ignores it. */
export function textOf(value: unknown, declared: Type, format = ''): string {
  if (value === null || typeof value === 'string') return value ?? '';
  if (value instanceof Instance) return madeText(instanceText(value, format));
  if (value instanceof DateTime) return madeText(formatDateTime(value, format));
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  const type = declared.withoutNullable;
  if (type.isEnum) return enumText(value as Integer, type, format);
  if (type.known === Known.Char) return String.fromCharCode(value as number);
  if (isTimeSpan(type)) return madeText(formatTimeSpan(value as bigint, format));
  if (format === '' && typeof value !== 'object' && !isFloatCode(type.known)) return String(value);
  return isNumericCode(type.known) ? madeText(formatNumber(value as Numeric, type.known, format)) : fullNameOf(type);
}

/** For a reference or a box. */
export function objectText(value: unknown, format = ''): string {
  return value instanceof Instance ? instanceText(value, format) : ((value as string | null) ?? '');
}

function braces(names: readonly string[], texts: readonly string[]): string {
  return names.length > 0 ? `{ ${names.map((name, i) => `${name} = ${texts[i]}`).join(', ')} }` : '{ }';
}

function instanceText(value: Instance, format: string): string {
  const { type } = value;
  if (value instanceof Box) return textOf(value.value, type, format);
  if (value instanceof TypeValue) return fullNameOf(value.denoted);
  if (value instanceof Composite) {
    const texts = value.values.map((part, i) => madeText(textOf(part, type.args[i])));
    if (type.known === Known.KeyValuePair) return `[${texts.join(', ')}]`;
    return isTuple(type) ? `(${texts.join(', ')})` : braces(partNamesOf(type) ?? [], texts);
  }
  if (value instanceof Plain && isRecord(type)) {
    const members = dataMembersOf(type);
    const texts = memberValues(value).map((part, i) => textOf(part, members[i].type));
    const names = members.map(({ name }) => name);
    return `${type.def?.name} ${braces(names, texts)}`;
  }
  if (overrides(type, 'ToString') || type.known === Known.ExpressionOfT) throw new UnsupportedError(`${fullNameOf(type)}.ToString()`);
  return fullNameOf(type);
}

function enumText(value: Integer, type: Type, format: string): string {
  if (!/^[dfgx]?$/i.test(format)) return raise('Format', 'Format string can be only "G", "g", "X", "x", "F", "f", "D" or "d".');
  if (/d/i.test(format)) return String(value);
  if (/x/i.test(format)) return formatNumber(value, type.code, `X${bitsOf(type.code) / 4}`);
  const members = enumMembersOf(type);
  const exact = members.find((member) => member.value === value);
  if (exact || !(/f/i.test(format) || type.def?.hasAttribute('System.FlagsAttribute'))) return exact?.name ?? String(value);
  let rest = BigInt.asUintN(64, BigInt(value));
  const names: string[] = [];
  for (const { name, bits } of members.toReversed()) {
    if (bits === 0n || (rest & bits) !== bits) continue;
    names.unshift(name);
    rest -= bits;
  }
  return rest === 0n && names.length > 0 ? names.join(', ') : String(value);
}

export function concatenate(texts: readonly string[], separator = ''): string {
  limited(texts.reduce((length, text) => length + text.length + separator.length, 0));
  return texts.join(separator);
}

export function formatComposite(format: string, args: readonly unknown[]): string {
  let length = 0;
  return format.replace(
    /\{\{|\}\}|\{(\d+) *(?:, *(-?\d+) *)?(?::([^{}]*))?\}|[{}]/g,
    (match, index?: string, width = '0', itemFormat = '') => {
      if (match === '{{' || match === '}}') return match[0];
      if (index === undefined) return raise('Format', 'Input string was not in a correct format.');
      if (Number(index) >= args.length)
        return raise('Format', 'Index (zero based) must be greater than or equal to zero and less than the size of the argument list.');
      const text = objectText(args[Number(index)], itemFormat);
      length = limited(length + Math.max(text.length, Math.abs(width)));
      return width < 0 ? text.padEnd(-width) : text.padStart(width);
    },
  );
}

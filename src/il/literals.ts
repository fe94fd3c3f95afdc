// Names, strings, numbers and bytes as ILAsm spells them.

import type { BlobReader } from '../metadata/blob.ts';
import { ElementType, readConstant } from '../metadata/signatures.ts';
import { hexNumber } from '../metadata/tables.ts';
import { isReserved } from './keywords.ts';

const PLAIN_NAME = /^[A-Za-z_][\w`]*$/;
const PLAIN_DOTTED_NAME = /^[A-Za-z_][\w`]*(?:\.[A-Za-z_][\w`]*)*$/;
/** Printable ASCII without quotes, a backslash or a star. */
const PLAIN_TEXT = /^[ !#-&(-)+-[\]-~]*$/;
/** Besides quotes: whatever a terminal or an editor would act on or hide, and the slash that would close a comment. */
const NEEDS_ESCAPE = /["'\\\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|(?<=\*)\//gu;
/** ILAsm ends a string at a zero, and UTF-8 has no lone surrogates. */
const UNQUOTABLE = /[\0\p{Cs}]/u;
const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t', '\\': '\\\\' };
const HEX_BYTES = Array.from({ length: 256 }, (_, byte) => `${byte.toString(16).toUpperCase().padStart(2, '0')} `);
const utf8 = new TextEncoder();

export const PRIMITIVES: Readonly<Record<number, string>> = {
  [ElementType.Void]: 'void',
  [ElementType.Boolean]: 'bool',
  [ElementType.Char]: 'char',
  [ElementType.SByte]: 'int8',
  [ElementType.Byte]: 'uint8',
  [ElementType.Int16]: 'int16',
  [ElementType.UInt16]: 'uint16',
  [ElementType.Int32]: 'int32',
  [ElementType.UInt32]: 'uint32',
  [ElementType.Int64]: 'int64',
  [ElementType.UInt64]: 'uint64',
  [ElementType.Single]: 'float32',
  [ElementType.Double]: 'float64',
  [ElementType.String]: 'string',
  [ElementType.TypedReference]: 'typedref',
  [ElementType.IntPtr]: 'native int',
  [ElementType.UIntPtr]: 'native uint',
  [ElementType.Object]: 'object',
};

/** ILAsm has no `\u`: other characters go as the octal escapes of their UTF-8 bytes. */
export function quoted(text: string, quote: '"' | "'"): string {
  if (PLAIN_TEXT.test(text)) return quote + text + quote;
  const escaped = text.replace(NEEDS_ESCAPE, (char) => {
    if (char === '"' || char === "'") return char === quote ? `\\${char}` : char;
    return SHORT_ESCAPES[char] ?? Array.from(utf8.encode(char), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  });
  return quote + escaped + quote;
}

/** For the places that take no dots, such as a parameter's name. */
export function simpleName(name: string): string {
  return PLAIN_NAME.test(name) && !isReserved(name) ? name : quoted(name, "'");
}

export function dottedName(name: string): string {
  return PLAIN_DOTTED_NAME.test(name) && !isReserved(name) ? name : quoted(name, "'");
}

export function stringLiteral(text: string): string {
  if (PLAIN_TEXT.test(text)) return `"${text}"`;
  if (!UNQUOTABLE.test(text)) return quoted(text, '"');
  let bytes = '';
  for (let i = 0; i < text.length; i++) bytes += HEX_BYTES[text.charCodeAt(i) & 0xff] + HEX_BYTES[text.charCodeAt(i) >> 8];
  return `bytearray ( ${bytes})`;
}

/** Each byte is followed by a space. */
export function hexBytes(bytes: Uint8Array, start = 0, end = bytes.length): string {
  let text = '';
  for (let at = start; at < end; at++) text += HEX_BYTES[bytes[at]];
  return text;
}

/** The shortest decimal that gives back the same finite value. */
export function floatLiteral(value: number, isSingle: boolean): string {
  let shortest = value;
  for (let digits = 1; isSingle && digits <= 9; digits++) {
    shortest = Number(value.toPrecision(digits));
    if (Math.fround(shortest) === value) break;
  }
  return Object.is(value, -0) ? '-0.0' : String(shortest).replace(/^-?\d+(?=e|$)/, '$&.0');
}

/** A value of the Constant table. NaNs and infinities go by their bits. */
export function constantLiteral(reader: BlobReader, code: ElementType): string {
  const start = reader.position;
  const value = readConstant(reader, code);
  if (value === null) return 'nullref';
  if (typeof value === 'string') return stringLiteral(value);
  if (code === ElementType.Char) return `char(${hexNumber(Number(value), 4)})`;
  if (code !== ElementType.Single && code !== ElementType.Double) return `${PRIMITIVES[code]}(${value})`;
  if (Number.isFinite(value)) return `${PRIMITIVES[code]}(${floatLiteral(Number(value), code === ElementType.Single)})`;
  reader.position = start;
  return `${PRIMITIVES[code]}(${hexNumber(code === ElementType.Single ? reader.u32() : reader.u64())})`;
}

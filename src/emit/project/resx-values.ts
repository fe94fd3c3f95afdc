// How a `.resx` spells each value of a `.resources` table. An object's bytes are copied, and never deserialized.

import { BadImageError, BlobReader, startsWith } from '../../metadata/blob.ts';
import type { ResourceTable, ResourceValue } from '../../metadata/resources.ts';

/** What the build needs in order to compile a value. */
export enum Need {
  Nothing,
  /** System.Resources.Extensions, though only while it builds. */
  Writer,
  /** System.Resources.Extensions, which the program then needs too. */
  Reader,
}

export interface ResxValue {
  readonly type?: string;
  readonly mimeType?: string;
  /** Bytes go to a file beside the `.resx`. */
  readonly content: string | Uint8Array;
  readonly need: Need;
}

/** How System.Resources.Extensions stores an object. */
enum Format {
  Serialized = 1,
  ConvertedFromBytes,
  ConvertedFromText,
  MadeFromStream,
}

const UTF8 = new TextDecoder('utf-8', { ignoreBOM: true });
/** The build knows these types only with a version. */
const MSCORLIB = 'mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089';
const SERIALIZED = 'application/x-microsoft.net.object.binary.base64';
const CONVERTED = 'application/x-microsoft.net.object.bytearray.base64';
/** The build gives these a meaning of its own, such as to read a file that the value names. */
const SPECIAL_TYPE = /;|System\.Byte\[\]|^\s*System\.(Resources\.ResX|IO\.MemoryStream|String\b)/;
const BASE64_LINE_BYTES = 60;
const TICKS = { perSecond: 10_000_000n, perDay: 864_000_000_000n, before1970: 621_355_968_000_000_000n, last: 3_155_378_975_999_999_999n };
const PICTURES = { '\x89PNG': '.png', '\xff\xd8\xff': '.jpg', GIF8: '.gif', BM: '.bmp', '\0\0\x01\0': '.ico' };

function base64(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += BASE64_LINE_BYTES)
    text += `\n        ${btoa(String.fromCharCode(...bytes.subarray(at, at + BASE64_LINE_BYTES)))}`;
  return `${text}\n    `;
}

function doubleText(value: number): string {
  return Object.is(value, -0) ? '-0' : `${value}`;
}

function singleText(value: number): string {
  let digits = 1;
  while (Number.isFinite(value) && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return doubleText(value === 0 ? value : Number(value.toPrecision(digits)));
}

function decimalText(data: BlobReader): string | null {
  const [magnitude, flags] = [data.u64() | (BigInt(data.u32()) << 64n), data.i32()];
  const scale = (flags >> 16) & 0xff;
  const digits = `${magnitude}`.padStart(scale + 1, '0');
  return scale > 28 ? null : `${flags < 0 ? '-' : ''}${scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`}`;
}

/** As in `0001-01-01T00:00:00.0000000`. */
function ticksText(ticks: bigint): string {
  const seconds = ticks / TICKS.perSecond - TICKS.before1970 / TICKS.perSecond;
  return `${new Date(Number(seconds) * 1000).toISOString().slice(0, -4)}${`${ticks % TICKS.perSecond}`.padStart(7, '0')}`;
}

function timeSpanText(ticks: bigint): string {
  const length = ticks < 0n ? -ticks : ticks;
  return `${ticks < 0n ? '-' : ''}${length / TICKS.perDay}.${ticksText(length % TICKS.perDay).split('T')[1]}`;
}

const PRIMITIVES = new Map<string, (data: BlobReader) => string | number | bigint | null>([
  ['Boolean', (data) => (data.u8() === 0 ? 'False' : 'True')],
  ['Char', (data) => String.fromCharCode(data.u16())],
  ['Byte', (data) => data.u8()],
  ['SByte', (data) => data.i8()],
  ['Int16', (data) => data.i16()],
  ['UInt16', (data) => data.u16()],
  ['Int32', (data) => data.i32()],
  ['UInt32', (data) => data.u32()],
  ['Int64', (data) => data.i64()],
  ['UInt64', (data) => data.u64()],
  ['Single', (data) => singleText(data.f32())],
  ['Double', (data) => doubleText(data.f64())],
  ['Decimal', decimalText],
  ['TimeSpan', (data) => timeSpanText(data.i64())],
  [
    'DateTime',
    (data) => {
      // The top bits hold a time zone's kind, which text cannot give back.
      const ticks = data.u64();
      return ticks > TICKS.last ? null : ticksText(ticks);
    },
  ],
]);

function objectValue(type: string, bytes: Uint8Array, isPreserialized: boolean): ResxValue | null {
  const need = Need.Reader;
  if (!isPreserialized) return { mimeType: SERIALIZED, content: base64(bytes), need };
  const data = new BlobReader(bytes);
  const [format, content] = [data.sevenBit(), data.take(data.sevenBit())];
  if (format === Format.Serialized) return { mimeType: SERIALIZED, content: base64(content), need };
  if (SPECIAL_TYPE.test(type)) return null;
  if (format === Format.ConvertedFromBytes) return { type, mimeType: CONVERTED, content: base64(content), need };
  if (format === Format.ConvertedFromText) return { type, content: UTF8.decode(content.slice()), need };
  return format === Format.MadeFromStream ? { type, content, need } : null;
}

/** Null for a value that no `.resx` compiles to. */
export function resxValueOf(value: ResourceValue, table: ResourceTable): ResxValue | null {
  const { type, bytes } = value;
  try {
    const objectType = table.objectTypes.get(value);
    if (objectType !== undefined) return objectValue(objectType, bytes, table.isPreserialized);
    if (type === 'String') return { content: UTF8.decode(bytes.slice()), need: Need.Nothing };
    if (type === 'ByteArray') return { type: `System.Byte[], ${MSCORLIB}`, content: bytes, need: Need.Nothing };
    if (type === 'Stream') return { type: `System.IO.MemoryStream, ${MSCORLIB}`, content: bytes, need: Need.Nothing };
    if (type === 'Null') return { type: 'System.Resources.ResXNullRef, System.Windows.Forms', content: '', need: Need.Nothing };
    const text = PRIMITIVES.get(type)?.(new BlobReader(bytes)) ?? null;
    return text === null ? null : { type: `System.${type}, ${MSCORLIB}`, content: `${text}`, need: Need.Writer };
  } catch (error) {
    if (error instanceof BadImageError) return null;
    throw error;
  }
}

/** With its dot, or empty where the bytes are no picture. */
export function pictureExtension(bytes: Uint8Array): string {
  return Object.entries(PICTURES).find(([magic]) => startsWith(bytes, magic))?.[1] ?? '';
}

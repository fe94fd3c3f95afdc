// The `.resources` format: a table of named values inside one embedded resource.

import { BadImageError, BlobReader, decodeUtf16 } from './blob.ts';

export interface ResourceValue {
  readonly name: string;
  /** `String`, `ByteArray`, `Stream`, a primitive's name, or that of a serialised type. */
  readonly type: string;
  /** The content of the first three; otherwise the value as it is stored. */
  readonly bytes: Uint8Array;
}

const MAGIC = 0xbeefcace;
const FIRST_USER_TYPE = 0x40;
const PRIMITIVES =
  'Null String Boolean Char Byte SByte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal DateTime TimeSpan'.split(' ');
const BLOBS: Readonly<Record<number, string>> = { 32: 'ByteArray', 33: 'Stream' };

/** Null if the bytes are anything else, or are damaged. */
export function readResourceValues(bytes: Uint8Array): ResourceValue[] | null {
  try {
    return readTable(bytes);
  } catch (error) {
    if (error instanceof BadImageError) return null;
    throw error;
  }
}

function readTable(bytes: Uint8Array): ResourceValue[] | null {
  const reader = new BlobReader(bytes);
  if (reader.u32() !== MAGIC) return null;
  reader.skip(4);
  reader.skip(reader.i32());
  const [version, count, typeCount] = [reader.i32(), reader.i32(), reader.i32()];
  if (version !== 2) return null;
  const types: string[] = [];
  while (types.length < typeCount) types.push(reader.utf8(reader.sevenBit()).split(',')[0]);
  reader.skip(-reader.position & 7);
  // The hash and the position of each name; the names themselves follow one another.
  reader.skip(count * 8);
  const dataStart = reader.i32();
  const places = Array.from({ length: count }, () => ({
    name: decodeUtf16(bytes, reader.skip(reader.sevenBit()), reader.position),
    start: dataStart + reader.i32(),
  }));
  const starts = places.map(({ start }) => start).sort((a, b) => a - b);
  const ends = new Map(starts.map((start, i) => [start, starts[i + 1] ?? bytes.length]));
  // No writer lets values share their data.
  if (ends.size < count) return null;
  return places.map(({ name, start }) => {
    const data = new BlobReader(bytes, start, ends.get(start));
    const code = data.sevenBit();
    const type = PRIMITIVES[code] ?? BLOBS[code] ?? types[code - FIRST_USER_TYPE] ?? 'Unknown';
    return { name, type, bytes: data.take(PRIMITIVES[code] === 'String' ? data.sevenBit() : code in BLOBS ? data.i32() : data.remaining) };
  });
}

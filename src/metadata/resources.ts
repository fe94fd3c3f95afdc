// The `.resources` format: a table of named values inside one embedded resource.

import { BadImageError, BlobReader, decodeUtf16, indexOfBytes } from './blob.ts';

export interface ResourceValue {
  readonly name: string;
  /** `String`, `ByteArray`, `Stream`, a primitive's name, or that of a serialised type. */
  readonly type: string;
  /** The content of the first three; otherwise the value as it is stored. */
  readonly bytes: Uint8Array;
}

export interface ResourceTable {
  readonly values: ResourceValue[];
  /** For each value that is an object, its type's name with its assembly's. */
  readonly objectTypes: ReadonlyMap<ResourceValue, string>;
  /** Whether it is for the reader of System.Resources.Extensions, which stores objects in more ways than one. */
  readonly isPreserialized: boolean;
}

const MAGIC = 0xbeefcace;
const FIRST_USER_TYPE = 0x40;
const PRIMITIVES =
  'Null String Boolean Char Byte SByte Int16 UInt16 Int32 UInt32 Int64 UInt64 Single Double Decimal DateTime TimeSpan'.split(' ');
const BLOBS: Readonly<Record<number, string>> = { 32: 'ByteArray', 33: 'Stream' };

/** Null if the bytes are anything else, or are damaged. Values that take fewer than `minSize` bytes are passed over. */
export function readResourceValues(bytes: Uint8Array, minSize = 0): ResourceValue[] | null {
  return readResourceTable(bytes, minSize)?.values ?? null;
}

export function readResourceTable(bytes: Uint8Array, minSize = 0): ResourceTable | null {
  try {
    return readTable(bytes, minSize);
  } catch (error) {
    if (error instanceof BadImageError) return null;
    throw error;
  }
}

function readTable(bytes: Uint8Array, minSize: number): ResourceTable | null {
  const reader = new BlobReader(bytes);
  if (reader.u32() !== MAGIC) return null;
  reader.skip(4);
  const isPreserialized = indexOfBytes(reader.take(reader.i32()), 'DeserializingResourceReader') >= 0;
  const [version, count, typeCount] = [reader.i32(), reader.i32(), reader.i32()];
  if (version !== 2) return null;
  const types: string[] = [];
  while (types.length < typeCount) types.push(reader.utf8(reader.sevenBit()));
  reader.skip(-reader.position & 7);
  // The hash and the position of each name; the names themselves follow one another.
  reader.skip(count * 8);
  const dataStart = reader.i32();
  const places = Array.from({ length: count }, () => ({
    nameStart: reader.skip(reader.sevenBit()),
    nameEnd: reader.position,
    start: dataStart + reader.i32(),
  }));
  const starts = places.map(({ start }) => start).sort((a, b) => a - b);
  const ends = new Map(starts.map((start, i) => [start, starts[i + 1] ?? bytes.length]));
  // No writer lets values share their data.
  if (ends.size < count) return null;
  const objectTypes = new Map<ResourceValue, string>();
  const wanted = minSize === 0 ? places : places.filter(({ start }) => (ends.get(start) ?? 0) - start >= minSize);
  const values = wanted.map(({ nameStart, nameEnd, start }) => {
    const data = new BlobReader(bytes, start, ends.get(start));
    const code = data.sevenBit();
    const type = PRIMITIVES[code] ?? BLOBS[code] ?? types[code - FIRST_USER_TYPE]?.split(',', 1)[0] ?? 'Unknown';
    const value = {
      name: decodeUtf16(bytes, nameStart, nameEnd),
      type,
      bytes: data.take(PRIMITIVES[code] === 'String' ? data.sevenBit() : code in BLOBS ? data.i32() : data.remaining),
    };
    if (code - FIRST_USER_TYPE in types) objectTypes.set(value, types[code - FIRST_USER_TYPE]);
    return value;
  });
  return { values, objectTypes, isPreserialized };
}

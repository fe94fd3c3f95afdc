// An assembly as Xamarin and .NET for Android compress it: a magic, an index, the unpacked size, and one LZ4 block or Zstandard frame.

import { BadImageError, BlobReader, startsWith } from '../blob.ts';
import { checkSize } from './archive.ts';
import { unpackZstandard } from './compression.ts';

const LZ4_MAGIC = 'XALZ';
const ZSTANDARD_MAGIC = 'XAZS';
const MIN_MATCH = 4;
const MAX_RATIO = 255;

function readLength(reader: BlobReader, nibble: number): number {
  let length = nibble;
  for (let more = nibble === 15 ? 255 : 0; more === 255; length += more) more = reader.u8();
  return length;
}

/** Anything else stays as it is. */
export function unpackXamarin(bytes: Uint8Array): Uint8Array {
  const isLz4 = startsWith(bytes, LZ4_MAGIC);
  if (!isLz4 && !startsWith(bytes, ZSTANDARD_MAGIC)) return bytes;
  const reader = new BlobReader(bytes, 8);
  const size = reader.u32();
  checkSize(size, 'the unpacked assembly');
  return isLz4 ? unpackLz4(reader, size) : unpackZstandard(reader.take(reader.remaining), size, 'the compressed assembly');
}

function unpackLz4(reader: BlobReader, size: number): Uint8Array {
  const damaged = new BadImageError('the compressed assembly is damaged');
  if (size > reader.remaining * MAX_RATIO) throw damaged;
  const output = new Uint8Array(size);
  for (let at = 0; at < size; ) {
    const token = reader.u8();
    const literals = reader.take(readLength(reader, token >> 4));
    if (at + literals.length > size) throw damaged;
    output.set(literals, at);
    at += literals.length;
    if (at === size) break;
    const distance = reader.u16();
    const end = at + readLength(reader, token & 15) + MIN_MATCH;
    if (distance === 0 || distance > at || end > size) throw damaged;
    for (; at < end; at++) output[at] = output[at - distance];
  }
  return output;
}

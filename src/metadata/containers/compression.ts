// Compressed streams. None is unpacked past the limit for a file, whatever size it claims.

import { Gunzip, Inflate, inflateSync, Unzlib } from 'fflate/browser';
import { decompress } from 'fzstd';
import { BadImageError, startsWith } from '../blob.ts';
import { checkSize, MAX_INPUT_BYTES } from './archive.ts';

export const GZIP_MAGIC = '\x1f\x8b';
/** Deflate expands by a thousand at most, so the limit is checked soon enough. */
const SLICE_BYTES = 1 << 15;
/** Enough for the tables of the first block. */
const PEEK_BYTES = 1 << 10;

export function unpacking<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof BadImageError ? error : new BadImageError(`${what} is damaged: ${(error as Error).message}`);
  }
}

/** Raw deflate data whose size is known. */
export function inflate(bytes: Uint8Array, size: number, what: string): Uint8Array {
  checkSize(size, what);
  return unpacking(what, () => inflateSync(bytes, { out: new Uint8Array(size) }));
}

/** For deflate data that is raw, or in gzip's or zlib's wrapper. */
function deflateReader(bytes: Uint8Array, onData: (part: Uint8Array) => void): Gunzip | Unzlib | Inflate {
  const isZlib = (bytes[0] & 0x0f) === 8 && ((bytes[0] << 8) | bytes[1]) % 31 === 0;
  return startsWith(bytes, GZIP_MAGIC) ? new Gunzip(onData) : isZlib ? new Unzlib(onData) : new Inflate(onData);
}

/** Deflate data of unknown size, in any of its wrappers. */
export function inflateStream(bytes: Uint8Array, what: string): Uint8Array {
  const parts: Uint8Array[] = [];
  let size = 0;
  const reader = deflateReader(bytes, (part) => {
    size += part.length;
    checkSize(size, what);
    parts.push(part);
  });
  for (let at = 0; at < bytes.length; at += SLICE_BYTES)
    unpacking(what, () => reader.push(bytes.subarray(at, at + SLICE_BYTES), at + SLICE_BYTES >= bytes.length));
  const whole = new Uint8Array(size);
  for (const part of parts.reverse()) {
    size -= part.length;
    whole.set(part, size);
  }
  return whole;
}

/** The first bytes that `inflateStream` would give, or none if this is no deflate data. */
export function inflatedStart(bytes: Uint8Array): Uint8Array {
  let start: Uint8Array = new Uint8Array();
  try {
    const reader = deflateReader(bytes, (part) => {
      start = part;
    });
    reader.push(bytes.subarray(0, PEEK_BYTES));
    // A block that is stored as it is comes out only once it is whole.
    if (start.length === 0) reader.push(bytes.subarray(PEEK_BYTES, 3 * SLICE_BYTES));
  } catch {
    // It is something else.
  }
  return start;
}

type BrotliDecoder = (bytes: Uint8Array, maxSize: number) => Uint8Array;

let brotli: BrotliDecoder | undefined;

/** The host lends its own decoder: the packages `brotli` and `brotli-lib` hang on a file that is cut short, or take it for whole. */
export function provideBrotli(decoder: BrotliDecoder): void {
  brotli = decoder;
}

export function unpackBrotli(bytes: Uint8Array, what: string): Uint8Array {
  const decode = brotli;
  if (decode === undefined) throw new BadImageError('Brotli is read only in Node: give the file to the command, or use its .gz copy');
  return unpacking(what, () => decode(bytes, MAX_INPUT_BYTES));
}

export function unpackZstandard(bytes: Uint8Array, size: number, what: string): Uint8Array {
  checkSize(size, what);
  return unpacking(what, () => decompress(bytes, new Uint8Array(size)));
}

/** The input is not what the format says it must be. The message is fit to show to a user. */
export class BadImageError extends Error {}

const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
const MAX_ARGUMENTS = 4096;
const scratch = new DataView(new ArrayBuffer(8));

export function decodeUtf8(bytes: Uint8Array, start: number, end: number): string {
  // Browsers do not decode shared memory.
  return utf8.decode(bytes.buffer instanceof ArrayBuffer ? bytes.subarray(start, end) : bytes.slice(start, end));
}

/** Keeps lone surrogates, which a TextDecoder would replace. */
export function decodeUtf16(bytes: Uint8Array, start: number, end: number): string {
  let text = '';
  for (let at = start, left = (end - start) >> 1; left > 0; left -= MAX_ARGUMENTS) {
    const count = Math.min(left, MAX_ARGUMENTS);
    const units = new Array<number>(count);
    for (let i = 0; i < count; i++, at += 2) units[i] = bytes[at] | (bytes[at + 1] << 8);
    text += String.fromCharCode.apply(null, units);
  }
  return text;
}

export function int8At(bytes: Uint8Array, at: number): number {
  return (bytes[at] << 24) >> 24;
}

/** Little-endian, and not checked against any bounds. */
export function int32At(bytes: Uint8Array, at: number): number {
  return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
}

/** Each character of `text` stands for one byte. */
export function startsWith(bytes: Uint8Array, text: string, at = 0): boolean {
  for (let i = 0; i < text.length; i++) if (bytes[at + i] !== text.charCodeAt(i)) return false;
  return true;
}

export function indexOfBytes(bytes: Uint8Array, text: string, from = 0): number {
  let at = bytes.indexOf(text.charCodeAt(0), from);
  while (at >= 0 && !startsWith(bytes, text, at)) at = bytes.indexOf(text.charCodeAt(0), at + 1);
  return at;
}

/** A bounds-checked little-endian cursor over part of an image. */
export class BlobReader {
  readonly bytes: Uint8Array;
  position: number;
  end: number;

  constructor(bytes: Uint8Array, position = 0, end = bytes.length) {
    if (position < 0 || position > end || end > bytes.length) throw new BadImageError('data lies outside the file');
    this.bytes = bytes;
    this.position = position;
    this.end = end;
  }

  get remaining(): number {
    return this.end - this.position;
  }

  /** Moves past `count` bytes and returns where they start. */
  skip(count: number): number {
    const start = this.position;
    if (count < 0 || start + count > this.end) throw new BadImageError('data ends too early');
    this.position = start + count;
    return start;
  }

  /** Makes it end after `count` more bytes. */
  limitTo(count: number): void {
    const end = this.position + count;
    if (end > this.end) throw new BadImageError('data ends too early');
    this.end = end;
  }

  take(count: number): Uint8Array {
    return this.bytes.subarray(this.skip(count), this.position);
  }

  /** The next byte, or -1 at the end. */
  peek(): number {
    return this.position < this.end ? this.bytes[this.position] : -1;
  }

  u8(): number {
    if (this.position >= this.end) throw new BadImageError('data ends too early');
    return this.bytes[this.position++];
  }

  i8(): number {
    return (this.u8() << 24) >> 24;
  }

  u16(): number {
    const at = this.skip(2);
    return this.bytes[at] | (this.bytes[at + 1] << 8);
  }

  i16(): number {
    const { bytes, position: at } = this;
    if (at + 2 > this.end) throw new BadImageError('data ends too early');
    this.position = at + 2;
    return bytes[at] | ((bytes[at + 1] << 24) >> 16);
  }

  i32(): number {
    const { bytes, position: at } = this;
    if (at + 4 > this.end) throw new BadImageError('data ends too early');
    this.position = at + 4;
    return bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  }

  u32(): number {
    return this.i32() >>> 0;
  }

  i64(): bigint {
    return this.eightBytes().getBigInt64(0, true);
  }

  u64(): bigint {
    return this.eightBytes().getBigUint64(0, true);
  }

  f32(): number {
    scratch.setInt32(0, this.i32(), true);
    return scratch.getFloat32(0, true);
  }

  f64(): number {
    return this.eightBytes().getFloat64(0, true);
  }

  /** An unsigned integer in the packed form of ECMA-335 II.23.2. */
  compressed(): number {
    if (this.position >= this.end) throw new BadImageError('data ends too early');
    const first = this.bytes[this.position++];
    if (first < 0x80) return first;
    if (first < 0xc0) return ((first & 0x3f) << 8) | this.u8();
    if (first >= 0xe0) throw new BadImageError('bad compressed integer');
    return ((first & 0x1f) << 24) | (this.u8() << 16) | (this.u8() << 8) | this.u8();
  }

  /** Seven bits to a byte, the lowest first, as `BinaryWriter` and WebAssembly store lengths. */
  sevenBit(): number {
    let byte = this.u8();
    let value = byte & 0x7f;
    for (let shift = 7; byte >= 0x80 && shift < 35; shift += 7) {
      byte = this.u8();
      value += (byte & 0x7f) * 2 ** shift;
    }
    return value;
  }

  compressedSigned(): number {
    const start = this.position;
    const rotated = this.compressed();
    const size = this.position - start;
    if ((rotated & 1) === 0) return rotated >> 1;
    return (rotated >> 1) - (size === 1 ? 0x40 : size === 2 ? 0x2000 : 0x10000000);
  }

  /** A count of items that each take at least a byte, so it is safe to allocate by. */
  count(): number {
    const count = this.compressed();
    if (count > this.end - this.position) throw new BadImageError('a count exceeds its data');
    return count;
  }

  utf8(length: number): string {
    return decodeUtf8(this.bytes, this.skip(length), this.position);
  }

  /** A length-prefixed UTF-8 string as attributes store them; 0xFF is null. */
  serializedString(): string | null {
    if (this.peek() !== 0xff) return this.utf8(this.compressed());
    this.position++;
    return null;
  }

  /** UTF-8 text up to the first zero in a field of `size` bytes. */
  paddedString(size: number): string {
    const field = this.take(size);
    const zero = field.indexOf(0);
    return decodeUtf8(field, 0, zero < 0 ? size : zero);
  }

  private eightBytes(): DataView {
    scratch.setInt32(0, this.i32(), true);
    scratch.setInt32(4, this.i32(), true);
    return scratch;
  }
}

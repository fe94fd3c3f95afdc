/** Bytes in the encodings of ECMA-335. */
export class BlobWriter {
  length = 0;
  private buffer = new Uint8Array(64);

  get bytes(): Uint8Array {
    return this.buffer.subarray(0, this.length);
  }

  u8(value: number): this {
    if (this.length === this.buffer.length) this.reserve(1);
    this.buffer[this.length++] = value;
    return this;
  }

  u16(value: number): this {
    if (this.length + 2 > this.buffer.length) this.reserve(2);
    this.buffer[this.length++] = value;
    this.buffer[this.length++] = value >>> 8;
    return this;
  }

  u32(value: number): this {
    return this.u16(value).u16(value >>> 16);
  }

  put(bytes: Uint8Array): this {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
    return this;
  }

  /** Pads with zeros to a multiple of four bytes. */
  align(): this {
    while (this.length % 4 !== 0) this.u8(0);
    return this;
  }

  compressed(value: number): this {
    return value < 0x80 ? this.u8(value) : this.packed(value, value < 0x4000 ? 14 : 29);
  }

  /** The sign goes to the lowest bit. */
  compressedSigned(value: number): this {
    const magnitude = value < 0 ? ~value : value;
    const bits = magnitude < 0x40 ? 7 : magnitude < 0x2000 ? 14 : 29;
    return this.packed(((value << 1) & ((1 << bits) - 1)) | (value < 0 ? 1 : 0), bits);
  }

  private packed(value: number, bits: 7 | 14 | 29): this {
    if (bits === 14) this.u8(0x80 | (value >>> 8));
    else if (bits === 29)
      this.u8(0xc0 | (value >>> 24))
        .u8(value >>> 16)
        .u8(value >>> 8);
    return this.u8(value);
  }

  private reserve(count: number): void {
    if (this.length + count <= this.buffer.length) return;
    const grown = new Uint8Array(2 * (this.length + count));
    grown.set(this.bytes);
    this.buffer = grown;
  }
}

// The container of a Windows PDB: numbered streams, each scattered over the file's pages.

import { BadImageError, BlobReader } from './blob.ts';

export const MSF_MAGIC = 'Microsoft C/C++ MSF 7.00\r\n\x1aDS';
const MAGIC_BYTES = 32;
const MIN_PAGE_BYTES = 512;

export class MultiStreamFile {
  private readonly bytes: Uint8Array;
  private readonly pageSize: number;
  private readonly directory: Uint8Array;
  /** For each stream, its size and where in the directory its pages are listed. */
  private readonly streams: { readonly size: number; readonly listedAt: number }[] = [];
  private readonly joined = new Map<number, Uint8Array>();

  constructor(bytes: Uint8Array) {
    const header = new BlobReader(bytes, MAGIC_BYTES);
    this.bytes = bytes;
    this.pageSize = header.u32();
    header.skip(8);
    const directorySize = header.u32();
    header.skip(4);
    if (this.pageSize < MIN_PAGE_BYTES || directorySize > bytes.length) throw new BadImageError('its header is damaged');
    const directoryPages = this.join(header, this.pagesFor(directorySize) * 4);
    this.directory = this.join(new BlobReader(directoryPages), directorySize);

    const sizes = new BlobReader(this.directory);
    const count = sizes.u32();
    let listedAt = 4 + count * 4;
    let total = 0;
    while (this.streams.length < count) {
      // A deleted stream has the size -1.
      const size = Math.max(sizes.i32(), 0);
      this.streams.push({ size, listedAt });
      listedAt += this.pagesFor(size) * 4;
      total += size;
    }
    // So all that is ever joined is no larger than the file, even if streams share their pages.
    if (total > bytes.length) throw new BadImageError('its streams are larger than the file');
  }

  /** Empty if there is no such stream. */
  stream(index: number): BlobReader {
    const { size = 0, listedAt = 0 } = this.streams[index] ?? {};
    const bytes = this.joined.get(index) ?? this.join(new BlobReader(this.directory, listedAt), size);
    this.joined.set(index, bytes);
    return new BlobReader(bytes);
  }

  private pagesFor(size: number): number {
    return Math.ceil(size / this.pageSize);
  }

  private join(pages: BlobReader, size: number): Uint8Array {
    const whole = new Uint8Array(size);
    for (let at = 0; at < size; at += this.pageSize)
      whole.set(new BlobReader(this.bytes, pages.u32() * this.pageSize).take(Math.min(this.pageSize, size - at)), at);
    return whole;
  }
}

import { type BlobReader, decodeUtf8 } from './blob.ts';

const PAGE_BITS = 12;
/** How far a page runs on into the next, for the string that lies across. */
const OVERLAP = 128;

/** The `#Strings` heap. A call of the decoder costs as much as hundreds of bytes do, so it is decoded a page at a time. */
export class StringHeap {
  private readonly heap: BlobReader;
  private readonly strings = new Map<number, string>();
  /** Empty for one that is not all ASCII, where characters do not have the places of their bytes. */
  private readonly pages: (string | undefined)[];

  constructor(heap: BlobReader) {
    this.heap = heap;
    this.pages = new Array((heap.remaining >>> PAGE_BITS) + 1);
  }

  /** The same object each time, which makes it quick to compare and to look up. */
  at(index: number): string {
    return this.strings.get(index) ?? this.intern(index);
  }

  read(index: number): string {
    const number = index >>> PAGE_BITS;
    const page = this.pages[number] ?? this.decodePage(number);
    const start = index & ((1 << PAGE_BITS) - 1);
    const end = page.indexOf('\0', start);
    return end >= 0 ? page.slice(start, end) : this.decode(index);
  }

  /** Empty for an empty string. Of a character that is not ASCII it gives the first byte. */
  initial(index: number): string {
    const { bytes, position, end } = this.heap;
    const byte = position + index < end ? bytes[position + index] : 0;
    return byte === 0 ? '' : String.fromCharCode(byte);
  }

  private intern(index: number): string {
    const text = this.read(index);
    this.strings.set(index, text);
    return text;
  }

  private decodePage(number: number): string {
    const { bytes, position, end } = this.heap;
    const start = position + number * (1 << PAGE_BITS);
    if (start >= end) return '';
    const size = Math.min((1 << PAGE_BITS) + OVERLAP, end - start);
    const text = decodeUtf8(bytes, start, start + size);
    this.pages[number] = text.length === size && !text.includes('\ufffd') ? text : '';
    return this.pages[number];
  }

  private decode(index: number): string {
    const { bytes, position, end } = this.heap;
    const start = position + index;
    const zero = start < end ? bytes.indexOf(0, start) : start;
    return decodeUtf8(bytes, start, zero < 0 || zero > end ? end : zero);
  }
}

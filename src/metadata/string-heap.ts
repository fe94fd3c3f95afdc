import { type BlobReader, decodeUtf8 } from './blob.ts';

/** A file that is opened only to learn its name asks for fewer. */
const FEW_STRINGS = 64;

/** The `#Strings` heap. A call of the decoder costs as much as hundreds of bytes do, so a heap that is all ASCII is decoded in one. */
export class StringHeap {
  private readonly heap: BlobReader;
  private readonly strings = new Map<number, string>();
  /** The whole heap, where its characters have the places of its bytes. */
  private text: string | null = null;

  constructor(heap: BlobReader) {
    this.heap = heap;
  }

  at(index: number): string {
    return this.strings.get(index) ?? this.read(index);
  }

  private read(index: number): string {
    const { text } = this;
    const string = text === null ? this.decode(index) : text.slice(index, text.indexOf('\0', index));
    this.strings.set(index, string);
    return string;
  }

  private decode(index: number): string {
    const { bytes, position, end } = this.heap;
    if (this.strings.size === FEW_STRINGS) {
      const text = decodeUtf8(bytes, position, end);
      if (text.length === end - position && text.endsWith('\0')) this.text = text;
    }
    const start = position + index;
    const zero = start < end ? bytes.indexOf(0, start) : start;
    return decodeUtf8(bytes, start, zero < 0 || zero > end ? end : zero);
  }
}

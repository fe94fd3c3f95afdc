// .NET for Android wraps its data in ELF libraries, since only those may lie in a package's `lib/` folders.

import { BadImageError, BlobReader, startsWith } from '../blob.ts';

export const ELF_MAGIC = '\x7fELF';
/** Mono finds the data by the name of its section, and CoreCLR by a symbol. */
const PAYLOAD_SECTION = 'payload\0';
const STORE_SYMBOL = '_assembly_store\0';
const DYNAMIC_SYMBOLS = 11;

interface Section {
  readonly name: number;
  readonly type: number;
  readonly address: number;
  readonly offset: number;
  readonly size: number;
  /** For a table of symbols, the section that holds their names. */
  readonly link: number;
}

class Elf {
  private readonly bytes: Uint8Array;
  private readonly wordSize: number;
  private readonly sections: readonly Section[];
  private readonly sectionNames: Section | undefined;

  constructor(bytes: Uint8Array) {
    this.bytes = bytes;
    this.wordSize = bytes[4] === 2 ? 8 : 4;
    const header = new BlobReader(bytes, 24 + 2 * this.wordSize);
    const table = this.word(header);
    header.skip(10);
    const [entrySize, count, namesIndex] = [header.u16(), header.u16(), header.u16()];
    this.sections = Array.from({ length: count }, (_, i): Section => {
      const row = new BlobReader(bytes, table + i * entrySize);
      const [name, type] = [row.u32(), row.u32()];
      row.skip(this.wordSize);
      return { name, type, address: this.word(row), offset: this.word(row), size: this.word(row), link: row.u32() };
    });
    this.sectionNames = this.sections[namesIndex];
  }

  section(name: string): Uint8Array | null {
    const found = this.sections.find((section) => this.isNamed(this.sectionNames, section.name, name));
    return found ? this.contentOf(found) : null;
  }

  /** From the symbol to the end of its section. */
  symbol(name: string): Uint8Array | null {
    const table = this.sections.find(({ type }) => type === DYNAMIC_SYMBOLS);
    if (table === undefined) return null;
    const [rowSize, addressAt, sectionAt] = this.wordSize === 8 ? [24, 8, 6] : [16, 4, 14];
    const rows = this.contentOf(table);
    for (let row = 0; row + rowSize <= rows.length; row += rowSize) {
      if (!this.isNamed(this.sections[table.link], new BlobReader(rows, row).u32(), name)) continue;
      const home: Section | undefined = this.sections[new BlobReader(rows, row + sectionAt).u16()];
      const start = this.word(new BlobReader(rows, row + addressAt)) - (home?.address ?? 0);
      return home && start >= 0 && start < home.size ? this.contentOf(home).subarray(start) : null;
    }
    return null;
  }

  private word(reader: BlobReader): number {
    return this.wordSize === 8 ? Number(reader.u64()) : reader.u32();
  }

  private contentOf({ offset, size }: Section): Uint8Array {
    return new BlobReader(this.bytes, offset).take(size);
  }

  private isNamed(names: Section | undefined, at: number, name: string): boolean {
    return names !== undefined && startsWith(this.bytes.subarray(names.offset + at), name);
  }
}

/** The data that such a library wraps. Anything else, a damaged library too, stays as it is. */
export function unwrapElf(bytes: Uint8Array): Uint8Array {
  if (!startsWith(bytes, ELF_MAGIC)) return bytes;
  try {
    const elf = new Elf(bytes);
    return elf.symbol(STORE_SYMBOL) ?? elf.section(PAYLOAD_SECTION) ?? bytes;
  } catch (error) {
    if (error instanceof BadImageError) return bytes;
    throw error;
  }
}

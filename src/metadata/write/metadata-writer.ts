// Lays out tables and heaps as a metadata root (ECMA-335 II.24.2).

import { isWide } from '../column.ts';
import { SCHEMA, type Table } from '../schema.ts';
import { BlobWriter } from './blob-writer.ts';

const SIGNATURE = 0x424a5342;
const utf8 = new TextEncoder();

/** Eight bytes with a bit for each table. */
export function tableMask(tables: readonly Table[]): Uint8Array {
  const mask = new Uint8Array(8);
  for (const table of tables) mask[table >> 3] |= 1 << (table & 7);
  return mask;
}

export class MetadataWriter {
  private readonly rows = new Map<Table, number[][]>();
  private readonly strings = new BlobWriter().u8(0);
  private readonly blobs = new BlobWriter().u8(0);
  private readonly guids: string[] = [];
  private readonly stringIndexes = new Map<string, number>();
  private readonly textIndexes = new Map<string, number>();

  rowCount(table: Table): number {
    return this.rows.get(table)?.length ?? 0;
  }

  /** The cells are as they are stored, with each index already coded. Returns the row's number. */
  addRow(table: Table, cells: number[]): number {
    const rows = this.rows.get(table);
    if (rows !== undefined) return rows.push(cells);
    this.rows.set(table, [cells]);
    return 1;
  }

  string(text: string): number {
    const known = this.stringIndexes.get(text);
    if (known !== undefined) return known;
    const index = this.strings.length;
    this.stringIndexes.set(text, index);
    this.strings.put(utf8.encode(text)).u8(0);
    return index;
  }

  blob(bytes: Uint8Array): number {
    if (bytes.length === 0) return 0;
    const index = this.blobs.length;
    this.blobs.compressed(bytes.length).put(bytes);
    return index;
  }

  /** A blob of UTF-8. */
  text(text: string): number {
    const index = this.textIndexes.get(text) ?? this.blob(utf8.encode(text));
    this.textIndexes.set(text, index);
    return index;
  }

  /** Takes the usual form with hyphens. */
  guid(text: string): number {
    return this.guids.indexOf(text) + 1 || this.guids.push(text);
  }

  /** `outside` has the row counts of the tables that are indexed here and stored elsewhere. */
  finish(
    version: string,
    first: readonly [name: string, bytes: Uint8Array],
    outside: readonly number[],
    sorted: readonly Table[],
  ): Uint8Array {
    const streams: (readonly [string, Uint8Array])[] = [
      first,
      ['#~', this.tables(outside, sorted)],
      ['#Strings', this.strings.align().bytes],
      ['#US', new Uint8Array(4)],
      ['#GUID', Uint8Array.from(this.guids.flatMap(guidBytes))],
      ['#Blob', this.blobs.align().bytes],
    ];
    const padded = (text: string): Uint8Array => new BlobWriter().put(utf8.encode(text)).u8(0).align().bytes;
    const out = new BlobWriter().u32(SIGNATURE).u16(1).u16(1).u32(0);
    out.u32(padded(version).length).put(padded(version)).u16(0).u16(streams.length);
    let offset = streams.reduce((sum, [name]) => sum + 8 + padded(name).length, out.length);
    for (const [name, bytes] of streams) {
      out.u32(offset).u32(bytes.length).put(padded(name));
      offset += bytes.length;
    }
    for (const [, bytes] of streams) out.put(bytes);
    return out.bytes;
  }

  private tables(outside: readonly number[], sorted: readonly Table[]): Uint8Array {
    const present = [...this.rows.keys()].sort((a, b) => a - b);
    const heapSizes = (this.strings.align().length > 0xffff ? 1 : 0) | (this.blobs.align().length > 0xffff ? 4 : 0);
    const sizing = Array.from({ length: 64 }, (_, table) => this.rowCount(table) || (outside[table] ?? 0));
    const out = new BlobWriter().u32(0).u8(2).u8(0).u8(heapSizes).u8(1).put(tableMask(present)).put(tableMask(sorted));
    for (const table of present) out.u32(this.rowCount(table));
    for (const table of present) {
      const wide = (SCHEMA[table] ?? []).map((type) => isWide(type, { heapSizes, sizing }));
      for (const cells of this.rows.get(table) ?? [])
        for (let i = 0; i < cells.length; i++) wide[i] ? out.u32(cells[i]) : out.u16(cells[i]);
    }
    return out.align().bytes;
  }
}

/** The first three groups are little-endian numbers. */
function guidBytes(text: string): number[] {
  return text.split('-').flatMap((group, i) => {
    const bytes = (group.match(/../g) ?? []).map((pair) => Number.parseInt(pair, 16));
    return i < 3 ? bytes.reverse() : bytes;
  });
}

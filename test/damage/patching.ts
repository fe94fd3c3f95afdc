// Sound assemblies made odd or damaged, byte by byte.

import { open } from '../../src/index.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { DirectoryIndex } from '../../src/metadata/pe.ts';
import { Col, Table } from '../../src/metadata/schema.ts';
import { readDotnetApi } from '../../src/node/files.ts';
import { rowsOf } from '../fuzz/specimen.ts';

export type Stream = readonly [name: string, bytes: Uint8Array];

export const decompiled = (bytes: Uint8Array) => open(bytes, { dotnetApi: readDotnetApi }).decompile();

/** A copy of a small assembly, in which every index takes two bytes. */
export class Patched {
  readonly bytes: Buffer;
  readonly file: AssemblyFile;

  constructor(sound: Uint8Array) {
    this.bytes = Buffer.from(new Uint8Array(sound).buffer);
    this.file = AssemblyFile.fromPe(this.bytes, '');
  }

  rowNamed(column: Col, name: string): number {
    let row = 1;
    while (this.file.metadata.string(column, row) !== name) row++;
    return row;
  }

  /** Where a table's rows lie, or would. */
  startOf(table: Table): number {
    return rowsOf(this.file.metadata).find((rows) => rows.table >= table)?.start ?? -1;
  }

  /** `offset` is in bytes from the start of the row. */
  setCell(table: Table, row: number, offset: number, value: number): this {
    const size = rowsOf(this.file.metadata).find((rows) => rows.table === table)?.size ?? 0;
    this.bytes.writeUInt16LE(value, this.startOf(table) + (row - 1) * size + offset);
    return this;
  }

  setBlob(column: Col, row: number, content: readonly number[]): this {
    this.bytes.set(content, this.file.metadata.blob(column, row).position);
    return this;
  }

  bodyOf(method: string): number {
    return this.file.image.at(this.file.metadata.get(Col.MethodDefRva, this.rowNamed(Col.MethodDefName, method))).position;
  }

  get streams(): Stream[] {
    return ['#~', '#Strings', '#US', '#GUID', '#Blob'].flatMap((name): Stream[] => {
      const reader = this.file.metadata.stream(name);
      return reader ? [[name, reader.take(reader.remaining)]] : [];
    });
  }

  /** The table stream with a MethodPtr table that lists these rows. */
  tablesWithMethodPointers(rows: readonly number[]): Uint8Array {
    const { metadata } = this.file;
    const { position: start = 0, end = 0 } = metadata.stream('#~') ?? {};
    const counts = start + 24 + 4 * rowsOf(metadata).filter(({ table }) => table < Table.MethodPtr).length;
    const at = this.startOf(Table.MethodPtr);
    const tables = Buffer.concat([
      this.bytes.subarray(start, counts),
      Buffer.from(Uint32Array.of(rows.length).buffer),
      this.bytes.subarray(counts, at),
      Buffer.from(Uint16Array.from(rows).buffer),
      this.bytes.subarray(at, end),
    ]);
    tables[8] |= 1 << Table.MethodPtr;
    return tables;
  }

  /** The file with other metadata, put at the end of its last section. */
  withStreams(streams: readonly Stream[]): Uint8Array {
    const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
    const names = streams.map(([name]) => Buffer.from(name.padEnd((name.length + 4) & ~3, '\0')));
    let offset = names.reduce((sum, name) => sum + 8 + name.length, 24);
    const headers = streams.flatMap(([, { length }], i) => {
      offset += length;
      return [words(offset - length, length), names[i]];
    });
    const root = [words(0x424a5342, 0x10001, 0, 4), Buffer.from('v4\0\0'), words(streams.length << 16), ...headers];
    const result = Buffer.concat([this.bytes, ...root, ...streams.map(([, bytes]) => bytes)]);
    const { image } = this.file;
    const last = image.headers.sections[image.headers.sections.length - 1];
    const header = result.indexOf(last.name);
    for (const size of [8, 16]) result.writeUInt32LE(result.length - last.fileOffset, header + size);
    const cli = image.at(image.headers.directories[DirectoryIndex.Cli].rva).position;
    words(last.virtualAddress + this.bytes.length - last.fileOffset, offset).copy(result, cli + 8);
    return result;
  }
}

// The bytes behind a field:  .field static int64 X at I_00002050  .data cil I_00002050 = bytearray ( ... )

import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { ElementType, readSignature, type TypeBuilder } from '../metadata/signatures.ts';
import { hexNumber } from '../metadata/tables.ts';
import { sizeOfCode } from '../symbols/known.ts';
import type { Output } from './output.ts';

const POINTER_SIZE = 8;
/** Spans of primitives need their data aligned, and ILAsm lays one item straight after another. */
const ALIGNMENT = 8;

export function dataLabel(rva: number): string {
  return `I_${hexNumber(rva).slice(2)}`;
}

export class FieldData {
  private readonly file: AssemblyFile;
  /** The FieldRva rows at each address. */
  private rowsByAddress: Map<number, number[]> | null = null;

  constructor(file: AssemblyFile) {
    this.file = file;
  }

  /** Fields may share their data; the first of them declares it. */
  write(out: Output, row: number): void {
    const rva = this.file.metadata.get(Col.FieldRvaRva, row);
    if (this.index().get(rva)?.[0] !== row) return;
    const { section, size, stored } = this.extent(rva, this.index().get(rva) ?? []);
    const zeros = size - stored.length + (-size & (ALIGNMENT - 1));
    const head = `.data ${section === '.text' ? 'cil ' : section === '.tls' ? 'tls ' : ''}`;
    if (stored.length > 0) out.line(`${head}${dataLabel(rva)} = bytearray ${out.bytes(stored, true)}`);
    if (zeros > 0) out.line(`${head}${stored.length > 0 ? '' : `${dataLabel(rva)} = `}int8[${zeros}]`);
  }

  /** Those of one FieldRva row. */
  storedBytes(row: number): Uint8Array {
    return this.extent(this.file.metadata.get(Col.FieldRvaRva, row), [row]).stored;
  }

  /** What lies beyond the section's bytes in the file is zero, and is not among the `stored`. */
  private extent(rva: number, rows: readonly number[]): { section: string; size: number; stored: Uint8Array } {
    const { image, metadata: md } = this.file;
    const section = image.headers.sections.find(
      (s) => rva >= s.virtualAddress && rva - s.virtualAddress < Math.max(s.virtualSize, s.fileSize),
    );
    if (!section) throw new BadImageError(`address ${hexNumber(rva)} is in no section`);
    const into = rva - section.virtualAddress;
    const room = Math.max(section.virtualSize, section.fileSize) - into;
    const declared = rows.reduce((most, row) => Math.max(most, this.sizeOf(md.get(Col.FieldRvaField, row))), 0);
    const size = Math.min(declared || this.distanceToNext(rva), room);
    const length = Math.min(size, section.fileSize - into);
    return { section: section.name, size, stored: length > 0 ? image.at(rva).take(length) : new Uint8Array() };
  }

  private index(): Map<number, number[]> {
    if (this.rowsByAddress === null) {
      const md = this.file.metadata;
      this.rowsByAddress = new Map();
      for (let row = 1; row <= md.rowCount(Table.FieldRva); row++) {
        const rva = md.get(Col.FieldRvaRva, row);
        if (!this.rowsByAddress.get(rva)?.push(row)) this.rowsByAddress.set(rva, [row]);
      }
    }
    return this.rowsByAddress;
  }

  /** All that can be said of the size of a type with no declared layout. */
  private distanceToNext(rva: number): number {
    let distance = 0x1000;
    for (const other of this.index().keys()) if (other > rva) distance = Math.min(distance, other - rva);
    return distance;
  }

  /** 0 where the metadata does not say. */
  private sizeOf(field: number): number {
    const md = this.file.metadata;
    const pointer = (): number => POINTER_SIZE;
    const sizes: TypeBuilder<number> = {
      primitive: (code) => (code <= ElementType.Double ? sizeOfCode(code as number) : POINTER_SIZE),
      named: (token) => {
        const layout = tableOf(token) === Table.TypeDef && rowOf(token) > 0 ? md.rowWhere(Col.ClassLayoutParent, token) : 0;
        return layout && md.get(Col.ClassLayoutClassSize, layout);
      },
      instance: () => 0,
      parameter: () => 0,
      modified: (size) => size,
      pinned: (size) => size,
      vector: pointer,
      array: pointer,
      pointer,
      byRef: pointer,
      functionPointer: pointer,
    };
    return readSignature(md.blob(Col.FieldSignature, field), sizes).returnType;
  }
}

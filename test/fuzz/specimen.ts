// A sound assembly, with a map of the places that a mutation can aim at.

import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import type { Metadata } from '../../src/metadata/metadata.ts';
import { InstructionReader, readMethodBody } from '../../src/metadata/method-body.ts';
import type { Opcode, OperandKind } from '../../src/metadata/opcodes.ts';
import { Col, makeToken, SCHEMA, Table } from '../../src/metadata/schema.ts';

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Instruction extends Span {
  readonly opcode: Opcode;
  readonly kind: OperandKind;
}

export interface Code extends Span {
  /** The method whose text shows this code: itself, or the one that it was generated for. */
  readonly shownBy: number;
  readonly header: number;
  readonly instructions: readonly Instruction[];
  readonly clauseCount: number;
}

export interface Rows {
  readonly table: Table;
  readonly start: number;
  readonly count: number;
  readonly size: number;
}

/** Where the rows of each table lie in the file. */
export function rowsOf(md: Metadata): Rows[] {
  const present = Object.keys(SCHEMA)
    .map(Number)
    .filter((table) => md.rowCount(table) > 0);
  return present.map((table) => {
    const { origin, rowSize, count } = md.columns[table << 4];
    return { table, start: origin + rowSize, count, size: rowSize };
  });
}

export function heapOf(md: Metadata, name: string): Span {
  const stream = md.stream(name);
  return stream ? { start: stream.position, end: stream.end } : { start: 0, end: 1 };
}

function codesOf({ metadata: md, image }: AssemblyFile): Code[] {
  const rows = Array.from({ length: md.rowCount(Table.MethodDef) }, (_, i) => i + 1);
  const byName = new Map(rows.map((row) => [md.string(Col.MethodDefName, row), row]));
  return rows.flatMap((row) => {
    const rva = md.get(Col.MethodDefRva, row);
    if (rva === 0) return [];
    const { code, clauses } = readMethodBody(image, rva);
    const start = code.byteOffset - image.bytes.byteOffset;
    const instructions: Instruction[] = [];
    for (const reader = new InstructionReader(code); reader.next(); ) {
      instructions.push({ start: start + reader.offset, end: start + reader.position, opcode: reader.opcode, kind: reader.kind });
    }
    const names = md.string(Col.MethodDefName, row) + md.string(Col.TypeDefName, md.listOwner(Col.TypeDefMethodList, row));
    const shownBy = makeToken(Table.MethodDef, byName.get(/<([^<>]+)>[bdg]__/.exec(names)?.[1] ?? '') ?? row);
    return [{ shownBy, header: image.at(rva).position, start, end: start + code.length, instructions, clauseCount: clauses.length }];
  });
}

export class Specimen {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly pdb: Uint8Array | null;
  readonly metadata: Metadata;
  readonly tables: readonly Rows[];
  readonly codes: readonly Code[];

  constructor(name: string, bytes: Uint8Array, pdb: Uint8Array | null) {
    this.name = name;
    this.bytes = new Uint8Array(bytes);
    this.pdb = pdb && new Uint8Array(pdb);
    const file = AssemblyFile.fromPe(this.bytes, name);
    this.metadata = file.metadata;
    this.tables = rowsOf(file.metadata);
    this.codes = codesOf(file);
  }
}

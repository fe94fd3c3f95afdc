// Writes a portable PDB, with its sources embedded.

import type { AssemblyFile } from '../assembly-file.ts';
import { DECOMPILED_OPTION } from '../debug-symbols.ts';
import { RecordKind } from '../portable-pdb.ts';
import { Col, rowOf, SCHEMA, Table, tableOf } from '../schema.ts';
import { BlobWriter } from './blob-writer.ts';
import type { DocumentInfo, MachineInfo, MethodInfo } from './debug-info.ts';
import { MetadataWriter, tableMask } from './metadata-writer.ts';

const GUIDS = {
  cSharp: '3f5162f8-07c6-11d3-9053-00c04fa302a1',
  sha256: '8829d00f-11b8-4213-878b-770e8597ac16',
};
const IMPORT_NAMESPACE = 1;
const SLASH = 0x2f;
const PARENT_TAG_BITS = 5;
const PARENT_TABLES = SCHEMA[Table.CustomDebugInformation]?.[Col.CustomDebugInformationParent & 15] as readonly Table[];

export interface Source {
  /** With `/` between its parts. */
  readonly path: string;
  /** Of its text as UTF-8. */
  readonly size: number;
  readonly sha256: Uint8Array;
  readonly deflated: Uint8Array;
}

interface Placed {
  readonly info: MethodInfo;
  readonly blob: Uint8Array;
  readonly document: number;
  readonly importScope: number;
}

export class PdbWriter {
  private readonly file: AssemblyFile;
  private readonly out = new MetadataWriter();
  private readonly methods = new Map<number, Placed>();
  private readonly records: [parent: number, kind: number, value: number][] = [];
  private readonly moduleScope = this.out.addRow(Table.ImportScope, [0, 0]);

  constructor(file: AssemblyFile) {
    this.file = file;
  }

  addDocument({ path, size, sha256, deflated }: Source, { imports, methods, sequencePoints }: DocumentInfo): void {
    const { out } = this;
    const name = new BlobWriter().u8(SLASH);
    for (const part of path.split('/')) name.compressed(out.text(part));
    const document = out.addRow(Table.Document, [out.blob(name.bytes), out.guid(GUIDS.sha256), out.blob(sha256), out.guid(GUIDS.cSharp)]);
    this.addRecord(Table.Document, document, RecordKind.EmbeddedSource, new BlobWriter().u32(size).put(deflated));
    const usings = new BlobWriter();
    for (const namespace of imports) usings.compressed(IMPORT_NAMESPACE).compressed(out.text(namespace));
    const importScope = out.addRow(Table.ImportScope, [this.moduleScope, out.blob(usings.bytes)]);
    for (const info of methods) {
      const blob = sequencePoints.subarray(info.sequencePoints.start, info.sequencePoints.end);
      this.methods.set(rowOf(info.token), { info, blob, document, importScope });
    }
  }

  /** `id` is the 20 bytes by which the assembly's debug directory knows its PDB. */
  finish(id: Uint8Array): Uint8Array {
    const { out, file } = this;
    const kickoffs = new Set<number>();
    for (let row = 1; row <= file.metadata.rowCount(Table.MethodDef); row++) {
      const method = this.methods.get(row);
      out.addRow(Table.MethodDebugInformation, method ? [method.document, out.blob(method.blob)] : [0, 0]);
      if (method) this.addScopes(row, method);
      const machine = method?.info.machine;
      if (!machine || kickoffs.has(machine.kickoff)) continue;
      kickoffs.add(machine.kickoff);
      this.addMachine(row, machine);
    }
    this.addRecord(
      Table.Module,
      1,
      RecordKind.CompilationOptions,
      new BlobWriter().put(new TextEncoder().encode(`${DECOMPILED_OPTION}\0unlower\0`)),
    );
    for (const record of this.records.sort((a, b) => a[0] - b[0])) out.addRow(Table.CustomDebugInformation, record);

    const counts = Array.from({ length: Table.Document }, (_, table) => file.metadata.rowCount(table));
    const tables = [...counts.keys()].filter((table) => counts[table] > 0);
    const { entryPoint } = file.cli;
    const header = new BlobWriter().put(id).u32(tableOf(entryPoint) === Table.MethodDef ? entryPoint : 0);
    header.put(tableMask(tables));
    for (const table of tables) header.u32(counts[table]);
    const sorted = [Table.LocalScope, Table.StateMachineMethod, Table.CustomDebugInformation];
    return out.finish('PDB v1.0', ['#Pdb', header.bytes], counts, sorted);
  }

  private addScopes(row: number, { info: { scopes }, importScope }: Placed): void {
    const { out } = this;
    for (const { start, end, variables } of scopes) {
      out.addRow(Table.LocalScope, [row, importScope, out.rowCount(Table.LocalVariable) + 1, 1, start, end - start]);
      for (const { slot, name } of variables) out.addRow(Table.LocalVariable, [0, slot, out.string(name)]);
    }
  }

  private addMachine(row: number, { kickoff, hoistedScopes, awaits, catchHandler }: MachineInfo): void {
    this.out.addRow(Table.StateMachineMethod, [row, rowOf(kickoff)]);
    const scopes = new BlobWriter();
    for (const { start, end } of hoistedScopes) scopes.u32(start).u32(end - start);
    if (hoistedScopes.length > 0) this.addRecord(Table.MethodDef, row, RecordKind.StateMachineHoistedLocalScopes, scopes);
    if (awaits === null) return;
    const stepping = new BlobWriter().u32(catchHandler + 1);
    for (const { yieldsAt, resumesAt } of awaits) stepping.u32(yieldsAt).u32(resumesAt).compressed(row);
    this.addRecord(Table.MethodDef, row, RecordKind.AsyncMethodSteppingInformation, stepping);
  }

  private addRecord(table: Table, row: number, kind: string, { bytes }: BlobWriter): void {
    this.records.push([(row << PARENT_TAG_BITS) | PARENT_TABLES.indexOf(table), this.out.guid(kind), this.out.blob(bytes)]);
  }
}

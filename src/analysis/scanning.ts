// Walks over a whole module that make no symbols, and get past damage.

import { BadImageError } from '../metadata/blob.ts';
import { MethodImplFlags } from '../metadata/flags.ts';
import { type MethodBody, readMethodBody } from '../metadata/method-body.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import { unreadBamlNotes } from '../xaml/resources.ts';

const damaged = new WeakMap<Module, Set<number>>();

/** A row that cannot be read is passed over, and counted for `damageNotes`. */
export function forEachRow(module: Module, table: Table, visit: (row: number, token: number) => void): void {
  for (let row = 1, count = module.metadata.rowCount(table); row <= count; row++) {
    try {
      visit(row, makeToken(table, row));
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      damaged.set(module, (damaged.get(module) ?? new Set<number>()).add(makeToken(table, row)));
    }
  }
}

export function forEachBody(module: Module, visit: (body: MethodBody, method: number) => void): void {
  const { metadata: md, file } = module;
  forEachRow(module, Table.MethodDef, (row, token) => {
    const rva = md.get(Col.MethodDefRva, row);
    if (rva !== 0 && (md.get(Col.MethodDefImplFlags, row) & MethodImplFlags.CodeTypeMask) === 0)
      visit(readMethodBody(file.image, rva), token);
  });
}

export function damageNotes(module: Module): string[] {
  const count = damaged.get(module)?.size;
  const notes = count ? [`${module.name} has bodies or declarations that cannot be read, and were passed over: ${count}`] : [];
  return [...notes, ...unreadBamlNotes(module)];
}

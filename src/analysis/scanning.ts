// Walks over a whole module that make no symbols, and get past damage.

import { BadImageError } from '../metadata/blob.ts';
import { MethodImplFlags } from '../metadata/flags.ts';
import { type MethodBody, readMethodBody, stridesUpTo } from '../metadata/method-body.ts';
import { OperandKind } from '../metadata/opcodes.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import type { TypeBuilder } from '../metadata/signatures.ts';
import type { Module } from '../symbols/module.ts';
import { unreadBamlNotes } from '../xaml/resources.ts';

const damaged = new WeakMap<Module, Set<number>>();

/** A bit for each kind of operand that names a type or a member. */
export const TOKEN_OPERANDS = [OperandKind.Method, OperandKind.Field, OperandKind.Type, OperandKind.Token].reduce(
  (set, kind) => set | (1 << kind),
  0,
);

/** For `InstructionReader.seek`. It also stops at a `switch`, and at every opcode of two bytes. */
export const TO_TOKEN = stridesUpTo((_, kind) => ((1 << kind) & TOKEN_OPERANDS) !== 0);

/** Completes a builder that only looks for named types, and so sees through arrays, pointers and modifiers. */
export function seeingThrough<T>(
  parts: Pick<TypeBuilder<T>, 'primitive' | 'named' | 'instance' | 'parameter' | 'functionPointer'>,
): TypeBuilder<T> {
  const inner = (element: T): T => element;
  return { ...parts, vector: inner, array: inner, pointer: inner, byRef: inner, pinned: inner, modified: inner };
}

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

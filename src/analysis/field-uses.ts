// Where the fields of generated types are used. One method's code says nothing of what the others do with them.

import { InstructionReader } from '../metadata/method-body.ts';
import { Opcode, OperandKind } from '../metadata/opcodes.ts';
import { Field, type Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TO_TOKEN } from './scanning.ts';
import type { StableNames } from './stable-names.ts';

export interface FieldUse {
  readonly method: Method;
  readonly opcode: Opcode;
  /** The method or token that was last loaded before it, which is what a cache holds. */
  readonly source: number;
}

export function fieldUses(module: Module, names: StableNames): Map<Field, FieldUse[]> {
  const uses = new Map<Field, FieldUse[]>();
  for (const method of module.allTypes.flatMap((def) => def.methods)) {
    if (!method.hasBody) continue;
    let source = method.token;
    for (const il = new InstructionReader(method.readBody().code); il.seek(TO_TOKEN); ) {
      const { opcode, operand } = il;
      if (opcode === Opcode.Ldftn || opcode === Opcode.Ldtoken) source = operand;
      const field = il.kind === OperandKind.Field ? names.generatedMember(operand) : null;
      if (field instanceof Field && !uses.get(field)?.push({ method, opcode, source })) uses.set(field, [{ method, opcode, source }]);
    }
  }
  return uses;
}

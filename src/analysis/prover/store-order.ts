// An object that is being made is seen by no other code, so the order in which its fields are given plain values cannot show.
// Such runs of stores are sorted:   ldarg.0; ldc.i4 2; stfld b;  ldarg.0; ldc.i4 1; stfld a

import { TypeFlags } from '../../metadata/flags.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Known } from '../../symbols/known.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { Code, Instruction } from '../instructions.ts';
import { isNumbered } from '../stable-names.ts';

const PLAIN_VALUES = new Set([Opcode.Ldnull, Opcode.Ldstr, Opcode.LdcI4, Opcode.LdcI8, Opcode.LdcR4, Opcode.LdcR8, Opcode.Ldarg]);
const MAX_CONSTRUCTOR_BYTES = 8;

/** Where a run may start, the load of the object that each store begins with, and its type. A static constructor loads none. */
interface Run {
  readonly start: number;
  readonly holder: Pick<Instruction, 'opcode' | 'operand'> | null;
  readonly def: TypeDef;
}

/** One as short as this has room only to call its base constructor. */
function isClosureConstructor({ declaring, module, isMissing }: Method, caller: Method): boolean {
  if (isMissing || module !== caller.module || !isNumbered(declaring) || !declaring.name.startsWith('<>c__DisplayClass')) return false;
  return (
    declaring.baseType?.known === Known.Object &&
    declaring.methods.every((method) => !method.isConstructor || (method.hasBody && method.readBody().code.length <= MAX_CONSTRUCTOR_BYTES))
  );
}

function runsIn(method: Method, instructions: readonly Instruction[]): Run[] {
  const { declaring: def, module, owner, typeArguments } = method;
  const closures = instructions.flatMap(({ opcode, operand }, i) => {
    const next = instructions[i + 1];
    const isKept = opcode === Opcode.Newobj && (next?.opcode === Opcode.Stloc || next?.opcode === Opcode.Dup);
    const ctor = isKept ? module.method(operand, owner.args, typeArguments) : null;
    if (!ctor || !isClosureConstructor(ctor, method)) return [];
    const isOnStack = next.opcode === Opcode.Dup;
    return { start: isOnStack ? i + 1 : i + 2, holder: isOnStack ? next : { ...next, opcode: Opcode.Ldloc }, def: ctor.declaring };
  });
  if (method.isStaticConstructor) return [{ start: 0, holder: null, def }, ...closures];
  return method.isConstructor && !def.isValueType
    ? [{ start: 0, holder: { opcode: Opcode.Ldarg, operand: 0 }, def }, ...closures]
    : closures;
}

export function withSortedStores(method: Method, { instructions, clauses }: Code): readonly Instruction[] {
  const runs = runsIn(method, instructions);
  if (runs.length === 0) return instructions;
  const edges = new Set([
    ...instructions.flatMap(({ targets }) => targets),
    ...clauses.flatMap(({ tryStart, tryEnd }) => [tryStart, tryEnd]),
  ]);
  const sorted = [...instructions];
  for (const { start, holder, def } of runs) {
    if (def.flags & TypeFlags.ExplicitLayout || edges.has(start - 1)) continue;
    const size = holder ? 3 : 2;
    const stores: { field: Field; part: readonly Instruction[] }[] = [];
    for (let at = start; at + size <= instructions.length; at += size) {
      const part = instructions.slice(at, at + size);
      const [value, store] = part.slice(-2);
      if (part.some((_, i) => edges.has(at + i)) || !PLAIN_VALUES.has(value.opcode)) break;
      if (store.opcode !== (holder ? Opcode.Stfld : Opcode.Stsfld)) break;
      if (holder && (part[0].opcode !== holder.opcode || (holder.opcode !== Opcode.Dup && part[0].operand !== holder.operand))) break;
      const field = method.module.field(store.operand, method.owner.args, method.typeArguments);
      if (field.declaring !== def || field.data !== null || (holder ? field.isStatic : field.owner !== method.owner)) break;
      stores.push({ field, part });
    }
    // The sort is stable, so two stores to one field keep their order.
    stores.sort((a, b) => (a.field.name < b.field.name ? -1 : a.field.name > b.field.name ? 1 : 0));
    for (const [i, instruction] of stores.flatMap(({ part }) => part).entries()) sorted[start + i] = instruction;
  }
  return sorted;
}

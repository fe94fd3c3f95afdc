// The compiler's `-features`, which a project sets with `Features`, under which today's compiler lowers code as the input's did.

import { BadImageError, int32At } from '../metadata/blob.ts';
import { InstructionReader, stridesUpTo } from '../metadata/method-body.ts';
import { INSTRUCTION_SIZES, Opcode } from '../metadata/opcodes.ts';
import { Table } from '../metadata/schema.ts';
import { bodyWithLocalsAt } from '../symbols/bodies.ts';
import { Known } from '../symbols/known.ts';
import type { Module } from '../symbols/module.ts';
import { defaultsToRuntimeAsync, RUNTIME_ASYNC_FEATURE } from './runtime-async.ts';
import { isDataHolder } from './shapes/helpers.ts';

const HASHED_SWITCHES = 'disable-length-based-switch';
const TO_NULL_TEST = stridesUpTo(isNullTest);

export function featuresOf(module: Module): string[] {
  return [...(defaultsToRuntimeAsync(module) ? [RUNTIME_ASYNC_FEATURE] : []), ...(hashesEverySwitch(module) ? [HASHED_SWITCHES] : [])];
}

/** Since 2023 the compiler switches on a string's length and one character, and hashes it only where those tell too little. */
function hashesEverySwitch(module: Module): boolean {
  if (!module.allTypes.some((type) => isDataHolder(type) && type.methodsNamed('ComputeStringHash').length > 0)) return false;
  for (let row = 1, count = module.metadata.rowCount(Table.MethodDef); row <= count; row++) if (switchesOnLength(module, row)) return false;
  return true;
}

/** Looks for `brfalse; ldloc; call String::get_Length; stloc`. What an author writes has `callvirt` there. */
function switchesOnLength(module: Module, row: number): boolean {
  try {
    const code = bodyWithLocalsAt(module, row)?.code;
    if (code === undefined) return false;
    for (const il = new InstructionReader(code); il.seek(TO_NULL_TEST); ) {
      const call = il.position + INSTRUCTION_SIZES[code[il.position]];
      if (code[call] !== Opcode.Call || !isNullTest(il.opcode)) continue;
      const next = code[call + INSTRUCTION_SIZES[Opcode.Call]];
      const isStore = (next >= Opcode.Stloc0 && next <= Opcode.Stloc3) || next === Opcode.StlocS;
      if (isStore && isStringLength(module, int32At(code, call + 1))) return true;
    }
  } catch (error) {
    // The damage is reported when the method is decompiled.
    if (!(error instanceof BadImageError)) throw error;
  }
  return false;
}

function isNullTest(opcode: Opcode): boolean {
  return opcode === Opcode.Brfalse || opcode === Opcode.BrfalseS;
}

function isStringLength(module: Module, token: number): boolean {
  const { name, owner } = module.method(token, [], []);
  return name === 'get_Length' && owner.known === Known.String;
}

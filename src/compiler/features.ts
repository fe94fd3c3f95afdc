// The compiler's `-features`, which a project sets with `Features`, under which today's compiler lowers code as the input's did.

import { BadImageError } from '../metadata/blob.ts';
import { InstructionReader } from '../metadata/method-body.ts';
import { Opcode } from '../metadata/opcodes.ts';
import { Table } from '../metadata/schema.ts';
import { bodyAt } from '../symbols/bodies.ts';
import { Known } from '../symbols/known.ts';
import type { Module } from '../symbols/module.ts';
import { defaultsToRuntimeAsync, RUNTIME_ASYNC_FEATURE } from './runtime-async.ts';
import { isDataHolder } from './shapes/helpers.ts';

const HASHED_SWITCHES = 'disable-length-based-switch';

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
    const body = bodyAt(module, row);
    if (!body?.localsToken) return false;
    let sinceNullTest = Number.POSITIVE_INFINITY;
    let called = 0;
    for (const il = new InstructionReader(body.code); il.next(); ) {
      const { opcode } = il;
      const isStore = (opcode >= Opcode.Stloc0 && opcode <= Opcode.Stloc3) || opcode === Opcode.StlocS;
      if (isStore && called !== 0 && isStringLength(module, called)) return true;
      called = opcode === Opcode.Call && sinceNullTest === 1 ? il.operand : 0;
      sinceNullTest = opcode === Opcode.Brfalse || opcode === Opcode.BrfalseS ? 0 : sinceNullTest + 1;
    }
  } catch (error) {
    // The damage is reported when the method is decompiled.
    if (!(error instanceof BadImageError)) throw error;
  }
  return false;
}

function isStringLength(module: Module, token: number): boolean {
  const { name, owner } = module.method(token, [], []);
  return name === 'get_Length' && owner.known === Known.String;
}

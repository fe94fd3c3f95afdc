// Optimising with `-debug+` keeps each of the author's variables in a slot, where `-optimize+` alone would leave it on the stack.
// No attribute records that, but the IL shows it:   call F; stloc.0; ldloc.0; callvirt G   in place of   call F; callvirt G

import { BadImageError } from '../metadata/blob.ts';
import { MethodImplFlags } from '../metadata/flags.ts';
import { type ExceptionClause, instructionAt, type MethodBody } from '../metadata/method-body.ts';
import { INSTRUCTION_SIZES, mnemonic, Opcode } from '../metadata/opcodes.ts';
import { Col, Table } from '../metadata/schema.ts';
import { bodyWithLocalsAt } from '../symbols/bodies.ts';
import type { Module } from '../symbols/module.ts';

/** The compiler's own temporaries are switched on, compared, converted for a `return` or read as a struct. */
const AFTER_TEMPORARY = /^(switch|ldc|ldfld|ret|b[^o]|isinst|conv|box|ldnull)/;
const MAX_METHODS_READ = 3000;
/** Of the variables that are stored once and read once, the largest share that a plain build reads straight after the store. */
const PLAIN_SHARE = 0.08;
const LEAST_EVIDENCE = 3;
/** More uses than count as "once", since an address may be read and written any number of times. */
const ADDRESS_USES = 3;

function isCall(opcode: Opcode): boolean {
  return opcode === Opcode.Call || opcode === Opcode.Callvirt || opcode === Opcode.Newobj;
}

function startsTry(clauses: readonly ExceptionClause[], offset: number): boolean {
  return clauses.some(({ tryStart }) => tryStart === offset);
}

/** Adds to the counts of variables that are used once, and of those among them that the stack could have held. */
function count({ code, clauses }: MethodBody, counts: { once: number; needless: number }): void {
  const uses: number[] = [];
  /** By slot, where a load ends that comes straight after a call's result is stored. */
  const reloadEnds: number[] = [];
  const { length } = code;
  let storedResult = -1;
  let storeEnd = -1;
  for (let at = 0, opcode = Opcode.Nop; at < length; ) {
    const offset = at;
    const previous = opcode;
    opcode = code[offset];
    at += INSTRUCTION_SIZES[opcode];
    if (at === offset) at = instructionAt(code, offset).position;
    if (opcode > Opcode.StlocS || opcode < Opcode.Ldloc0 || (opcode > Opcode.Stloc3 && opcode < Opcode.LdlocS)) continue;
    const isShort = opcode <= Opcode.Stloc3;
    const slot = isShort ? (opcode - Opcode.Ldloc0) % 4 : code[offset + 1];
    uses[slot] = (uses[slot] ?? 0) + (opcode === Opcode.LdlocaS ? ADDRESS_USES : 1);
    if (isShort ? opcode >= Opcode.Stloc0 : opcode === Opcode.StlocS) {
      storedResult = slot;
      storeEnd = isCall(previous) ? at : -1;
    } else if (offset === storeEnd && slot === storedResult && at < length && !startsTry(clauses, offset)) reloadEnds[slot] = at;
  }
  for (let slot = 0; slot < uses.length; slot++) {
    if (uses[slot] !== 2) continue;
    counts.once++;
    const end = reloadEnds[slot];
    if (end !== undefined && !AFTER_TEMPORARY.test(mnemonic(instructionAt(code, end).opcode))) counts.needless++;
  }
}

/** Whether optimised code keeps variables that the stack could have held. Older compilers do so too. */
export function showsKeptVariables(module: Module): boolean {
  const counts = { once: 0, needless: 0 };
  const total = module.metadata.rowCount(Table.MethodDef);
  const step = Math.ceil(total / MAX_METHODS_READ);
  for (let row = 1; row <= total; row += step) {
    try {
      const body = bodyWithLocalsAt(module, row);
      // Under runtime async, any build stores an awaited argument and loads it again.
      if (body !== null && !(module.metadata.get(Col.MethodDefImplFlags, row) & MethodImplFlags.Async)) count(body, counts);
    } catch (error) {
      // The damage is reported when the method is decompiled.
      if (!(error instanceof BadImageError)) throw error;
    }
  }
  return counts.needless >= LEAST_EVIDENCE && counts.needless > counts.once * PLAIN_SHARE;
}

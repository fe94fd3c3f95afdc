// Optimising with `-debug+` keeps each of the author's variables in a slot, where `-optimize+` alone would leave it on the stack.
// No attribute records that, but the IL shows it:   call F; stloc.0; ldloc.0; callvirt G   in place of   call F; callvirt G

import { BadImageError } from '../metadata/blob.ts';
import { MethodImplFlags } from '../metadata/flags.ts';
import { InstructionReader, type MethodBody } from '../metadata/method-body.ts';
import { mnemonic, Opcode } from '../metadata/opcodes.ts';
import { Col, Table } from '../metadata/schema.ts';
import { bodyAt } from '../symbols/bodies.ts';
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

/** Adds to the counts of variables that are used once, and of those among them that the stack could have held. */
function count({ code, clauses }: MethodBody, counts: { once: number; needless: number }): void {
  const uses: number[] = [];
  /** By slot, what follows a load that comes straight after a call's result is stored. */
  const followers: Opcode[] = [];
  const tryStarts = new Set(clauses.map(({ tryStart }) => tryStart));
  let previous = Opcode.Nop;
  let storedResult = -1;
  let candidate = -1;
  for (const il = new InstructionReader(code); il.next(); previous = il.opcode) {
    const { opcode } = il;
    if (candidate >= 0) followers[candidate] = opcode;
    const stored = storedResult;
    storedResult = candidate = -1;
    const isShort = opcode >= Opcode.Ldloc0 && opcode <= Opcode.Stloc3;
    if (!isShort && (opcode < Opcode.LdlocS || opcode > Opcode.StlocS)) continue;
    const slot = isShort ? (opcode - Opcode.Ldloc0) % 4 : il.operand;
    uses[slot] = (uses[slot] ?? 0) + (opcode === Opcode.LdlocaS ? ADDRESS_USES : 1);
    if (isShort ? opcode >= Opcode.Stloc0 : opcode === Opcode.StlocS) storedResult = isCall(previous) ? slot : -1;
    else if (slot === stored && !tryStarts.has(il.offset)) candidate = slot;
  }
  for (let slot = 0; slot < uses.length; slot++) {
    if (uses[slot] !== 2) continue;
    counts.once++;
    if (followers[slot] !== undefined && !AFTER_TEMPORARY.test(mnemonic(followers[slot]))) counts.needless++;
  }
}

/** Whether optimised code keeps variables that the stack could have held. Older compilers do so too. */
export function showsKeptVariables(module: Module): boolean {
  const counts = { once: 0, needless: 0 };
  const total = module.metadata.rowCount(Table.MethodDef);
  for (let row = 1; row <= total; row += Math.ceil(total / MAX_METHODS_READ)) {
    // Under runtime async, any build stores an awaited argument and loads it again.
    if (module.metadata.get(Col.MethodDefImplFlags, row) & MethodImplFlags.Async) continue;
    try {
      const body = bodyAt(module, row);
      if (body?.localsToken) count(body, counts);
    } catch (error) {
      // The damage is reported when the method is decompiled.
      if (!(error instanceof BadImageError)) throw error;
    }
  }
  return counts.needless >= LEAST_EVIDENCE && counts.needless > counts.once * PLAIN_SHARE;
}

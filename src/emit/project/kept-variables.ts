// Optimising with `-debug+` keeps each of the author's variables in a slot, where `-optimize+` alone would leave it on the stack.
// No attribute records that, but the IL shows it:   call F; stloc.0; ldloc.0; callvirt G   in place of   call F; callvirt G

import { BadImageError } from '../../metadata/blob.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { mnemonic, Opcode } from '../../metadata/opcodes.ts';
import { Table } from '../../metadata/schema.ts';
import type { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';

/** The compiler's own temporaries are switched on, compared, converted for a `return` or read as a struct. */
const AFTER_TEMPORARY = /^(switch|ldc|ldfld|ret|b[^o]|isinst|conv|box|ldnull)/;
const MAX_METHODS_READ = 3000;
/** Of the variables that are stored once and read once, the largest share that a plain build reads straight after the store. */
const PLAIN_SHARE = 0.08;
const LEAST_EVIDENCE = 3;

function slotOf({ opcode, operand }: InstructionReader, first: Opcode, short: Opcode): number {
  return opcode === short ? operand : opcode >= first && opcode < first + 4 ? opcode - first : -1;
}

/** Adds to the counts of variables that are used once, and of those among them that the stack could have held. */
function count(method: Method, counts: { once: number; needless: number }): void {
  const { code, localsToken, clauses } = method.readBody();
  if (localsToken === 0) return;
  const uses: number[] = [];
  const readAtOnce = new Set<number>();
  let [previous, beforePrevious, stored, candidate] = [Opcode.Nop, Opcode.Nop, -1, -1];
  for (const il = new InstructionReader(code); il.next(); ) {
    const store = slotOf(il, Opcode.Stloc0, Opcode.StlocS);
    const load = slotOf(il, Opcode.Ldloc0, Opcode.LdlocS);
    const slot = il.opcode === Opcode.LdlocaS ? il.operand : Math.max(store, load);
    if (slot >= 0) uses[slot] = (uses[slot] ?? 0) + (il.opcode === Opcode.LdlocaS ? 3 : 1);
    if (candidate >= 0 && !AFTER_TEMPORARY.test(mnemonic(il.opcode))) readAtOnce.add(candidate);
    const isResult = beforePrevious === Opcode.Call || beforePrevious === Opcode.Callvirt || beforePrevious === Opcode.Newobj;
    candidate = load >= 0 && load === stored && isResult && !clauses.some(({ tryStart }) => tryStart === il.offset) ? load : -1;
    stored = store;
    beforePrevious = previous;
    previous = il.opcode;
  }
  counts.once += uses.filter((total) => total === 2).length;
  counts.needless += [...readAtOnce].filter((slot) => uses[slot] === 2).length;
}

/** Whether a rebuild should be optimised with `-debug+`. Older compilers keep every variable too. */
export function keepsVariables(module: Module): boolean {
  if (module.isDebugBuild) return false;
  const counts = { once: 0, needless: 0 };
  const total = module.metadata.rowCount(Table.MethodDef);
  for (let row = 1; row <= total; row += Math.ceil(total / MAX_METHODS_READ)) {
    try {
      const method = module.methodDef(row);
      if (method.hasBody) count(method, counts);
    } catch (error) {
      // The damage is reported when the method is decompiled.
      if (!(error instanceof BadImageError)) throw error;
    }
  }
  return counts.needless >= LEAST_EVIDENCE && counts.needless > counts.once * PLAIN_SHARE;
}

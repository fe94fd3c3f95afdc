// Whether a module was built without optimisations.

import { BadImageError } from '../metadata/blob.ts';
import { Opcode } from '../metadata/opcodes.ts';
import { Table } from '../metadata/schema.ts';
import { bodyAt } from '../symbols/bodies.ts';
import type { Module } from '../symbols/module.ts';

const DISABLE_OPTIMIZATIONS = 0x100;
const MAX_METHODS_READ = 40;

/** What `DebuggableAttribute` says, or null if the assembly has none. */
export function isMarkedUnoptimized({ assembly }: Module): boolean | null {
  const args = assembly.attribute('System.Diagnostics.DebuggableAttribute')?.args;
  if (args === undefined) return null;
  return args.length === 2 ? args[1].value === true : (Number(args[0]?.value ?? 0) & DISABLE_OPTIMIZATIONS) !== 0;
}

/**
 * Compilers before Roslyn leave the attribute out where they write no PDB. Their unoptimised methods start with a `nop`, except for
 * constructors and generated code.
 */
export function startsMethodsWithNop(module: Module): boolean {
  const total = module.metadata.rowCount(Table.MethodDef);
  let bodies = 0;
  let padded = 0;
  for (let row = 1; row <= total; row += Math.ceil(total / MAX_METHODS_READ)) {
    try {
      const code = bodyAt(module, row)?.code;
      if (code !== undefined) bodies++;
      if (code?.[0] === Opcode.Nop) padded++;
    } catch (error) {
      // The damage is reported when the method is decompiled.
      if (!(error instanceof BadImageError)) throw error;
    }
  }
  return padded * 3 > bodies;
}

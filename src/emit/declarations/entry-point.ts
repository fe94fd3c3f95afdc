// C# starts a program at `Main` or at its top-level statements, through a method `<Main>` if those are async. IL starts it anywhere.

import { MAIN_WRAPPER, TOP_LEVEL_MAIN } from '../../compiler/names/members.ts';
import { hasShape, unlessDamaged } from '../../compiler/shapes/words.ts';
import { rowOf, Table, tableOf } from '../../metadata/schema.ts';
import type { Module } from '../../symbols/module.ts';

const AWAITS_MAIN = `(a1 )?call:(Main|${TOP_LEVEL_MAIN}) (call:Task::GetAwaiter =v0 &v0 call:TaskAwaiter::GetResult|call:AsyncHelpers::HandleAsyncEntryPoint) ret`;

/** Whether the entry point is one that C# would not choose. It then takes the name `Main` from any method that has it. */
export function hasForeignEntryPoint(module: Module): boolean {
  const { entryPoint } = module.file.cli;
  if (tableOf(entryPoint) !== Table.MethodDef || rowOf(entryPoint) > module.metadata.rowCount(Table.MethodDef)) return false;
  const entry = module.methodDef(rowOf(entryPoint));
  if (entry.name === MAIN_WRAPPER) return !unlessDamaged(() => hasShape(entry, AWAITS_MAIN));
  return entry.name !== 'Main' && entry.name !== TOP_LEVEL_MAIN;
}

import { MethodImplFlags } from '../metadata/flags.ts';
import { Col, Table } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';

const IL_ONLY = 1;

export type CodeKind = 'IL' | 'ReadyToRun' | 'mixed-mode' | 'reference assembly' | 'Windows metadata';

export function codeKindOf({ assembly, metadata, file }: Module): CodeKind {
  if (assembly.hasAttribute('System.Runtime.CompilerServices.ReferenceAssemblyAttribute')) return 'reference assembly';
  if (metadata.runtimeVersion.startsWith('WindowsRuntime') && !metadata.runtimeVersion.includes('CLR')) return 'Windows metadata';
  if (file.cli.nativeHeader.size > 0) return 'ReadyToRun';
  for (let row = file.cli.flags & IL_ONLY ? 0 : metadata.rowCount(Table.MethodDef); row > 0; row--) {
    if ((metadata.get(Col.MethodDefImplFlags, row) & MethodImplFlags.CodeTypeMask) === MethodImplFlags.Native) return 'mixed-mode';
  }
  return 'IL';
}

const NOTES: Partial<Record<CodeKind, string>> = {
  'reference assembly': 'is a reference assembly, so its methods have no real bodies',
  'Windows metadata': 'is Windows Runtime metadata, so its methods have no bodies',
  'mixed-mode': 'is a mixed-mode assembly: its native methods are shown as extern',
};

/** What a reader should know about an input besides its code. */
export function notesOn(module: Module): string[] {
  const note = NOTES[codeKindOf(module)];
  const { refusal } = module.symbols;
  return [...(note ? [`${module.name} ${note}`] : []), ...(refusal ? [refusal] : [])];
}

/** `remedy` is how the reader asks for simplified code. */
export function flatteningNote(remedy = '--simplify'): string {
  return `some methods look flattened by an obfuscator, and ${remedy} may undo that`;
}

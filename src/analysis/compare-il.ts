import type { AssemblyFile } from '../metadata/assembly-file.ts';
import type { Module } from '../symbols/module.ts';
import { TypeSystem } from '../symbols/type-system.ts';
import { declarationFingerprints, type Fingerprints, methodFingerprints } from './fingerprints.ts';

export interface Difference {
  /** As in `Ns.Outer/Inner::Name(System.Int32): System.Void`. */
  readonly name: string;
  /** Null where the member is only in the other assembly. */
  readonly before: string | null;
  readonly after: string | null;
}

export interface IlComparison {
  /** How many methods with a body the original's author declared. */
  readonly methodCount: number;
  /** Those of them whose IL differs, or that are gone. */
  readonly methods: readonly Difference[];
  /** Types and members whose declaration changed, appeared or went. */
  readonly declarations: readonly Difference[];
}

function moduleOf(file: AssemblyFile): Module {
  return new TypeSystem(file, { resolve: () => null }).main;
}

function differences(names: Iterable<string>, before: Fingerprints, after: Fingerprints): Difference[] {
  return Array.from(names, (name) => ({ name, before: before.get(name) ?? null, after: after.get(name) ?? null })).filter(
    (difference) => difference.before !== difference.after,
  );
}

/** Compares an assembly with another build of it, ignoring only what a compiler is free to choose. Needs no references. */
export function compareIl(original: AssemblyFile, rebuilt: AssemblyFile): IlComparison {
  const modules = [moduleOf(original), moduleOf(rebuilt)];
  const [oldMethods, newMethods] = modules.map(methodFingerprints);
  const [oldDeclarations, newDeclarations] = modules.map(declarationFingerprints);
  return {
    methodCount: oldMethods.size,
    methods: differences(oldMethods.keys(), oldMethods, newMethods),
    declarations: differences(new Set([...oldDeclarations.keys(), ...newDeclarations.keys()]), oldDeclarations, newDeclarations),
  };
}

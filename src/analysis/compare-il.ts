import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { type Member, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { isolatedModule } from '../symbols/type-system.ts';
import { declarationFingerprints } from './declaration-fingerprints.ts';
import { type Fingerprints, methodFingerprints } from './fingerprints.ts';

export interface Difference {
  /** As in `Ns.Outer/Inner::Name(System.Int32): System.Void`. */
  readonly name: string;
  /** The original's, where it has one. Null for the assembly itself. */
  readonly symbol: TypeDef | Member | null;
  /** Null where the member is only in the other assembly. */
  readonly before: string | null;
  readonly after: string | null;
}

export interface IlComparison {
  /** The methods with a body that the original's author declared. */
  readonly authored: readonly Method[];
  /** Those of them whose IL differs, or that are gone. */
  readonly methods: readonly Difference[];
  /** Types and members whose declaration changed, appeared or went. */
  readonly declarations: readonly Difference[];
}

const NOTHING: Fingerprints = new Map();

function differences(names: Iterable<string>, before: Fingerprints, after: Fingerprints): Difference[] {
  return [...names].flatMap((name) => {
    const [old, fresh] = [before.get(name), after.get(name)];
    if (old?.text === fresh?.text) return [];
    return { name, symbol: (old ?? fresh)?.symbol ?? null, before: old?.text ?? null, after: fresh?.text ?? null };
  });
}

/** Compares an assembly with another build of it, ignoring only what a compiler is free to choose. */
export function compareModules(original: Module, rebuilt: Module | null): IlComparison {
  const [oldMethods, newMethods] = [methodFingerprints(original), rebuilt ? methodFingerprints(rebuilt) : NOTHING];
  const [oldDeclarations, newDeclarations] = [declarationFingerprints(original), rebuilt ? declarationFingerprints(rebuilt) : NOTHING];
  return {
    authored: [...oldMethods.values()].map(({ symbol }) => symbol).filter((symbol) => symbol instanceof Method),
    methods: differences(oldMethods.keys(), oldMethods, newMethods),
    declarations: differences(new Set([...oldDeclarations.keys(), ...newDeclarations.keys()]), oldDeclarations, newDeclarations),
  };
}

/** Needs no references. */
export function compareIl(original: AssemblyFile, rebuilt: AssemblyFile): IlComparison {
  const [before, after] = [original, rebuilt].map(isolatedModule);
  return compareModules(before, after);
}

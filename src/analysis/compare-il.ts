import { isBracketed, TOP_LEVEL_MAIN } from '../compiler/names/members.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { type Member, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { isolatedModule } from '../symbols/type-system.ts';
import { ASSEMBLY_NAME, Fingerprinter, type Fingerprints } from './fingerprints.ts';
import { forwarderLines, homeDifferences, resourceDifferences } from './manifests.ts';
import { prove } from './prover/prover.ts';
import { isAuthored } from './stable-names.ts';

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
  readonly original: Fingerprinter;
  readonly rebuilt: Fingerprinter | null;
  /** The methods with a body that the original's author declared. */
  readonly authored: readonly Method[];
  /** The methods whose IL differs, or that are gone. Generated ones are among them only if no other method uses them. */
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

function isWritten(symbol: TypeDef | Member | null): symbol is Method {
  return symbol instanceof Method && isAuthored(symbol.declaring) && (!isBracketed(symbol.name) || symbol.name === TOP_LEVEL_MAIN);
}

/** The declarations of each, where the assembly's own also has what only the two together can tell. */
function declarationsOf(original: Fingerprinter, rebuilt: Fingerprinter, isJudged: (resource: string) => boolean): Fingerprints[] {
  const shared = [homeDifferences(original.module, rebuilt.module), resourceDifferences(original.module, rebuilt.module, isJudged)];
  return [original, rebuilt].map(({ module, declarations }, side) => {
    const lines = [...forwarderLines(module), ...shared.flatMap((both) => both[side])];
    const text = declarations.get(ASSEMBLY_NAME)?.text + lines.map((line) => `${line}\n`).join('');
    return new Map(declarations).set(ASSEMBLY_NAME, { symbol: null, text, isShared: false });
  });
}

/** Compares an assembly with another build of it, ignoring only what a compiler is free to choose. */
export function compareModules(before: Module, after: Module | null, isJudged = (_resource: string) => true): IlComparison {
  const [original, rebuilt] = [new Fingerprinter(before), after && new Fingerprinter(after)];
  const [old, fresh] = rebuilt ? declarationsOf(original, rebuilt, isJudged) : [original.declarations, NOTHING];
  return {
    original,
    rebuilt,
    authored: [...original.methods.values()].map(({ symbol }) => symbol).filter(isWritten),
    methods: differences(original.methods.keys(), original.methods, rebuilt?.methods ?? NOTHING),
    declarations: differences(new Set([...old.keys(), ...fresh.keys()]), old, fresh),
  };
}

/** Of some methods of two modules, those of the first that the second has too, with IL that is not proven to do the same. */
export function changedAmong(modules: readonly Module[], isWanted: (method: Method) => boolean): Method[] {
  const wantedIn = ({ allTypes }: Module): Method[] => allTypes.flatMap(({ methods }) => methods.filter(isWanted));
  const [old, fresh] = modules.map((module) => new Fingerprinter(module, true, wantedIn(module)));
  const changed = differences(old.methods.keys(), old.methods, fresh.methods).filter(
    ({ name, after }) => after !== null && prove(old, fresh, name).outcome !== 'equivalent',
  );
  return changed.map(({ symbol }) => symbol).filter((symbol) => symbol instanceof Method);
}

/** Needs no references. */
export function compareIl(original: AssemblyFile, rebuilt: AssemblyFile): IlComparison {
  const [before, after] = [original, rebuilt].map(isolatedModule);
  return compareModules(before, after);
}

import type { AssemblyFile, AssemblyName } from '../../metadata/assembly-file.ts';
import { isFrameworkAssembly } from '../../metadata/framework.ts';
import type { Module } from '../../symbols/module.ts';
import { compareVersions } from '../../symbols/target.ts';
import { TypeSystem } from '../../symbols/type-system.ts';
import { type Binding, Linker } from '../linking/linker.ts';

export function keyOf({ name }: { readonly name: string }): string {
  return name.toLowerCase();
}

/** The application together with one version of the library, in a type system of their own. */
export class Side {
  /** In the order in which they were given, so that a token means the same on both sides. */
  readonly users: readonly Module[];
  readonly library: readonly Module[];
  private readonly linkers = new Map<Module, Linker>();
  private readonly binding: Binding = {
    refusal: (reference, _, found) => {
      if (found === null) return 'it is not found';
      const isOlder = compareVersions(found.identity.version, reference.version) < 0;
      return isOlder && this.library.some(({ file }) => file === found) ? `its version is now ${found.identity.version.join('.')}` : null;
    },
    isUnknown: () => false,
  };

  /** `replaced` are the names, in lower case, of the assemblies of either version. The application's own copies are passed over. */
  constructor(users: readonly Module[], library: readonly Module[], replaced: ReadonlySet<string>) {
    const given = new Map([...users, ...library].toReversed().map(({ file }) => [keyOf(file.identity), file]));
    const resolveFrom = ({ system, file }: Module, name: AssemblyName): AssemblyFile | null => system.resolver.resolve(name, file);
    const resolve = (name: AssemblyName, from: AssemblyFile): AssemblyFile | null => {
      if (given.has(keyOf(name)) || (replaced.has(keyOf(name)) && !isFrameworkAssembly(name.name))) return given.get(keyOf(name)) ?? null;
      const own = resolveFrom(users.find(({ file }) => file === from) ?? users[0], name);
      // An upgrade brings newer versions of what the library needs.
      const needs = library.flatMap((module) => module.file.references().map((reference) => ({ module, reference })));
      const need = needs.find(({ reference }) => keyOf(reference) === keyOf(name));
      const isEnough = own !== null && (need === undefined || compareVersions(own.identity.version, need.reference.version) >= 0);
      return isEnough ? own : (resolveFrom(need?.module ?? library[0], need?.reference ?? name) ?? own);
    };
    const system = new TypeSystem(users[0].file, { resolve });
    [this.users, this.library] = [users, library].map((modules) => modules.map(({ file }) => system.moduleOf(file)));
  }

  linker(module: Module): Linker {
    const linker = this.linkers.get(module) ?? new Linker(module, this.binding);
    this.linkers.set(module, linker);
    return linker;
  }
}

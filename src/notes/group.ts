// The assemblies that are renamed together, in one type system, so that a symbol is the same object whichever of them refers to it.

import type { AssemblyFile, AssemblyName } from '../metadata/assembly-file.ts';
import type { Module } from '../symbols/module.ts';
import { TypeSystem } from '../symbols/type-system.ts';
import { Families } from './families.ts';
import { Overlay } from './overlay.ts';

export class Group {
  /** The inputs that notes can reach, and then the references that have notes. All have their original names. */
  readonly modules: readonly Module[];
  /** It has no notes, and so gives the made-up names. */
  readonly overlay: Overlay;
  readonly families: Families;

  /**
   * `inputs` have distinct names. `noted` are the names of the assemblies that have notes, or may be given some.
   * An export leaves out the references, since it is built against them as they are.
   */
  constructor(inputs: readonly Module[], noted: ReadonlySet<string>, withReferences: boolean) {
    const files = new Map(inputs.map(({ name, file }) => [name.toLowerCase(), file]));
    const resolve = (name: AssemblyName, from: AssemblyFile): AssemblyFile | null => {
      const { system } = inputs.find(({ file }) => file === from) ?? inputs[0];
      let found = files.get(name.name.toLowerCase()) ?? system.resolver.resolve(name, from);
      for (const other of inputs) found ??= other.system.resolver.resolve(name, from);
      return found;
    };
    const isFramework = (file: AssemblyFile): boolean => inputs.some(({ system }) => system.resolver.isFramework?.(file));
    const system = new TypeSystem(inputs[0].file, { resolve, isFramework });
    this.overlay = new Overlay(system);

    const reached = new Set([...noted].filter((name) => withReferences || files.has(name.toLowerCase())));
    for (let count = -1; count < reached.size; ) {
      count = reached.size;
      for (const { name, file } of inputs) if (file.references().some((reference) => reached.has(reference.name))) reached.add(name);
    }
    const own = inputs.filter(({ name }) => reached.has(name)).map(({ file }) => system.moduleOf(file));
    const referred = (withReferences ? own : []).flatMap((module) =>
      module.file.references().flatMap(({ name }, i) => (noted.has(name) && module.reference(i + 1)) || []),
    );
    this.modules = [...new Set([...own, ...referred])];
    this.families = new Families(this.modules);
  }

  moduleNamed(name: string): Module | undefined {
    return this.modules.find((module) => module.name === name);
  }
}

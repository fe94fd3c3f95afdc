// An assembly such as System.Runtime only says where its types are. A question about one of them is put to that assembly too.

import { Col } from '../metadata/schema.ts';
import { Decompiler } from './decompiler.ts';
import { Engine } from './engine.ts';
import { forwardedTypesNamed, typesNamedIn, wordsOf } from './lookup-among.ts';

/** The assemblies, and those that they forward the type of this name to, unless one of them declares such a type. */
export function withForwardTargets(assemblies: readonly Decompiler[], name: string): readonly Decompiler[] {
  const words = wordsOf(name);
  const targets = new Map<string, Decompiler>();
  for (const { engine, isDependency } of assemblies) {
    for (const { module, fullName } of forwardedTypesNamed(engine.system.main, words)) {
      const declares = ({ engine: other }: Decompiler): boolean =>
        typesNamedIn(other.system.main, Col.TypeDefName, words).some((def) => def.fullName === fullName);
      if (targets.has(module.name) || assemblies.some(declares)) continue;
      targets.set(module.name, new Decompiler(new Engine(module.file.whole(), engine.system.resolver, engine.style), isDependency));
    }
  }
  return [...assemblies, ...targets.values()];
}

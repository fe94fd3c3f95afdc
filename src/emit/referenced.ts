// The assemblies that a compiler is given for a rebuild, and the aliases that tell apart two types of one name among them.

import { NamespaceIndex } from '../csharp/namespace-index.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { Col, makeToken, Table, tableOf } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import { hasFormerPackage, projectTarget, targetOf } from '../symbols/target.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';

const CORE_LIBRARY = /^(mscorlib|netstandard|System\.Runtime|System\.Private\.CoreLib)$/;

export function isCoreLibrary(name: string): boolean {
  return CORE_LIBRARY.test(name);
}

/** An application may carry its own, newer copy of a framework assembly. That one is in another folder, and does not count. */
export function isFrameworkFile(system: TypeSystem, file: AssemblyFile): boolean {
  const { name } = file.identity;
  return (
    isCoreLibrary(name) ||
    name.startsWith('System.Private.') ||
    hasFormerPackage(system.main, name) ||
    system.resolver.isFramework?.(file) === true
  );
}

/** Whether the file is part of .NET, and stands in for the .NET Standard or .NET Framework that the input's project is built against. */
export function isOfOtherFramework(system: TypeSystem, file: AssemblyFile): boolean {
  const isDotnet = system.core?.name.startsWith('System.') === true && system.core !== system.main;
  return isDotnet && projectTarget(system.main).family !== 'core' && isFrameworkFile(system, file);
}

/** What the input refers to, and what those refer to in turn where `isFollowed`: the compiler may need any of them for a base type. */
export function reachedModules(system: TypeSystem, isFollowed: (module: Module) => boolean): Module[] {
  const reached = new Set([system.main]);
  for (const module of reached) {
    if (module !== system.main && !isFollowed(module)) continue;
    for (const name of module.file.references()) {
      // Loading one that is absent would report it as missing, although nothing has needed it.
      const isFound = module === system.main || system.resolver.resolve(name, module.file) !== null;
      reached.add((isFound ? system.load(name, module) : null) ?? module);
    }
  }
  return [...reached].slice(1);
}

/** Whether its full name would also find another type: one of the input, or one of another reference. */
function isContested(def: TypeDef): boolean {
  const { system } = def.module;
  if (def.module === system.main) return false;
  const definers = NamespaceIndex.of(system).get(def.namespace).rivalDefiners(def.metadataName);
  return definers.some((file) => {
    if (file === def.module.file) return false;
    if (file === system.main.file || !isFrameworkFile(system, file)) return true;
    return !isFrameworkFile(system, def.module.file) && isInTarget(system, file);
  });
}

/** A newer framework that stands in for the input's own has the types that the input got from packages. */
function isInTarget(system: TypeSystem, file: AssemblyFile): boolean {
  const { family, version } = targetOf(system.main);
  if (family === 'core') return file.identity.version[0] <= version[0];
  return system.core?.name !== 'System.Runtime' && system.directReferences.some((module) => module.file === file);
}

const aliases = new WeakMap<TypeSystem, Map<Module, string>>();

/** The references that need an `extern alias`. Each stays in the global namespace as well, so only contested names use it. */
export function externAliases(system: TypeSystem): ReadonlyMap<Module, string> {
  let found = aliases.get(system);
  if (found) return found;
  found = new Map();
  const { main } = system;
  const index = NamespaceIndex.of(system);
  for (let row = 1; row <= main.metadata.rowCount(Table.TypeRef); row++) {
    if (tableOf(main.metadata.token(Col.TypeRefScope, row)) !== Table.AssemblyRef) continue;
    const namespace = index.get(main.metadata.string(Col.TypeRefNamespace, row));
    if (namespace.rivalDefiners(main.metadata.string(Col.TypeRefName, row)).length === 0) continue;
    const { def } = main.rawType(makeToken(Table.TypeRef, row));
    if (!def || found.has(def.module) || !isContested(def)) continue;
    let alias = `${def.module.name.replace(/\W/g, '').replace(/^\d/, '_$&')}Assembly`;
    const taken = [...found.values()];
    while (taken.includes(alias) || index.global.children.has(alias) || index.global.hasType(alias)) alias += '_';
    found.set(def.module, alias);
  }
  aliases.set(system, found);
  return found;
}

/** The alias that a top-level type must be named through, if any. */
export function aliasFor(def: TypeDef): string | undefined {
  return isContested(def) ? externAliases(def.module.system).get(def.module) : undefined;
}

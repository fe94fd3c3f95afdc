// Finds a type or member among several assemblies, or else among what they refer to.

import { isWritten } from '../analysis/authors.ts';
import { type Declared, displayName, membersOf, typeOf } from '../analysis/describe.ts';
import { isVisible } from '../analysis/outline.ts';
import { mayBeRespelled } from '../analysis/printed-names.ts';
import { plainName, withoutGenerics } from '../analysis/query.ts';
import { forEachRow } from '../analysis/scanning.ts';
import { withoutFileHash } from '../analysis/stable-names.ts';
import { extensionMembersOf } from '../compiler/extension-blocks.ts';
import { sourceName } from '../compiler/names/types.ts';
import { frameworkNamespaces, frameworkTypeNames } from '../metadata/framework.ts';
import { Col, Table } from '../metadata/schema.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import { Field, Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { LookupError } from './errors.ts';
import { ambiguous, findMembers, forwardTarget, isToken, matchingTypes } from './lookup.ts';
import { nearNames } from './near-names.ts';

/** By the name that an answer gave it, which may hold what `findMembers` does not read: `T`, `int?`, `this[int]` or `.get`. */
function displayedAs(module: Module, name: string): Declared[] {
  const owners = /[()[\]<]|\.(get|set|add|remove)$/.test(name) ? module.allTypes.filter((def) => name.includes(sourceName(def))) : [];
  return owners
    .filter((def) => name.startsWith(displayName(def)))
    .flatMap((def) => [def, ...membersOf(def)])
    .filter((symbol) => displayName(symbol) === name && (!(symbol instanceof Field) || isWritten(symbol)));
}

/** An extension property is only its accessors, which are methods of the enclosing class. */
function extensionAccessors(module: Module, name: string): Declared[] {
  const [, type, own] = /^([\w.]+)\.(\w+)$/.exec(name) ?? [];
  const members = type === undefined ? [] : matchingTypes(module, type).flatMap((def) => [...extensionMembersOf(def).values()]);
  return members.flatMap(({ declared, implementation }) => (declared.property?.name === own ? implementation : []));
}

function findIn(module: Module, name: string): Declared[] {
  const displayed = displayedAs(module, name);
  if (displayed.length > 0) return displayed;
  const types = isToken(name) || /^[MFPE]:|\(/.test(name) ? [] : matchingTypes(module, name);
  const found = types.length > 0 ? types : extensionAccessors(module, name);
  return found.length > 0 ? found : findMembers(module, name);
}

/** The types in a table of names that the name could mean or be a member of. */
export function typesNamedIn(module: Module, column: Col, words: ReadonlySet<string>): TypeDef[] {
  const types: TypeDef[] = [];
  forEachRow(module, column >> 4, (row, token) => {
    const own = withoutFileHash(module.metadata.string(column, row)).replace(/`\d+$/, '').toLowerCase();
    const def = words.has(own) ? module.rawType(token).def : null;
    if (def) types.push(def);
  });
  return types;
}

export function wordsOf(name: string): Set<string> {
  const path = name.replace(/\(.*/, '').toLowerCase();
  return new Set(path.split(/[.+/:`<{\s]/));
}

/** The types that a module forwards, where they are declared, and that the name could mean or be a member of. */
export function forwardedTypesNamed(module: Module, words: ReadonlySet<string>): TypeDef[] {
  const md = module.metadata;
  const types: TypeDef[] = [];
  forEachRow(module, Table.ExportedType, (row) => {
    const name = md.string(Col.ExportedTypeName, row);
    const def = words.has(name.replace(/`\d+$/, '').toLowerCase()) && module.findType(md.string(Col.ExportedTypeNamespace, row), name);
    if (def) types.push(def);
  });
  return types;
}

/** The references, and the parts of .NET, that declare a type of such a name, whether or not the modules use it. */
function unusedHomes(modules: readonly Module[], words: ReadonlySet<string>): Module[] {
  const references = new Map(modules.flatMap(({ system }) => system.directReferences).map((module) => [module.name, module]));
  const declared = [...references.values()].flatMap((module) => [
    ...typesNamedIn(module, Col.TypeDefName, words),
    ...forwardedTypesNamed(module, words),
  ]);
  const inFramework = frameworkNamespaces().flatMap((namespace) =>
    frameworkTypeNames(namespace).flatMap(
      (name) => (words.has(name.replace(/`\d+$/, '').toLowerCase()) && modules[0].system.frameworkType(namespace, name)) || [],
    ),
  );
  return [...new Set([...declared, ...inFramework].map(({ module }) => module))];
}

/** Of a type whose assembly was not found, only what the module uses is known. */
function standInsNamed(module: Module, types: readonly TypeDef[], name: string): Declared[] {
  const path = `.${withoutGenerics(name.replace(/^[A-Z]:|\(.*/g, '')).toLowerCase()}`;
  const isMeant = (symbol: Declared, full: string): boolean =>
    /^[A-Z]:/.test(name) ? documentationId(symbol) === name : `.${full.toLowerCase()}`.endsWith(path);
  const found = new Set<Declared>(types.filter((def) => isMeant(def, plainName(def))));
  forEachRow(module, Table.MemberRef, (_, token) => {
    const { definition } = module.member(token, NO_TYPES, NO_TYPES);
    if (!types.includes(definition.declaring)) return;
    for (const member of [definition, ...((definition instanceof Method && definition.association && [definition.association]) || [])])
      if (isMeant(member, `${plainName(member.declaring)}.${member.name}`)) found.add(member);
  });
  return [...found];
}

/** One whose whole name was given beats one whose namespace was left out. */
function best(found: readonly Declared[], name: string): Declared[] {
  const path = name.replace(/^[A-Z]:/, '');
  const startsName = (symbol: Declared): boolean => withoutGenerics(path).startsWith(plainName(typeOf(symbol)));
  const whole = found.filter(startsName);
  const kept = whole.length > 0 ? whole : found;
  if (new Set(kept.map((symbol) => typeOf(symbol).fullName)).size > 1) throw ambiguous(name, [...new Set(kept.map(documentationId))]);
  return [...kept];
}

function notFoundAmong(modules: readonly Module[], name: string, nearMembers: readonly string[]): LookupError {
  const path = withoutGenerics(name.replace(/^[A-Z]:|\(.*/g, ''));
  const typeNames = [path, path.slice(0, Math.max(path.lastIndexOf('.'), 0))].filter(Boolean);
  for (const module of nearMembers.length === 0 || modules.length === 1 ? modules : []) {
    const target = typeNames.map((typeName) => forwardTarget(module, typeName)).find(Boolean);
    if (target) return new LookupError(`${module.name} only forwards '${name}' to ${target}`, false, []);
  }
  const types = modules.flatMap(({ allTypes }) => allTypes);
  const nearTypes = (): string[] =>
    typeNames.flatMap((typeName) => nearNames(typeName.replace(/.*\./, ''), types)).map(({ fullName }) => fullName);
  const near = [...new Set(typeNames.length > 1 && nearMembers.length > 0 ? nearMembers : [...nearTypes(), ...nearMembers])];
  const place = modules.length === 1 ? modules[0].name : `these ${modules.length} assemblies`;
  return new LookupError(
    `no type or member '${name}' in ${place}${near.length > 0 ? `; did you mean ${near.join(', ')}?` : ''}`,
    false,
    near,
  );
}

/**
 * What `-t` or `-m` would select in any of the modules. A token is the first module's.
 * With `inReferences`, what they refer to is tried next, then `dependencies`, and then the rest of their references.
 * Throws a `LookupError` if there is nothing, or no one thing.
 */
export function findAmong(
  modules: readonly Module[],
  name: string,
  inReferences = false,
  dependencies: readonly Module[] = [],
): Declared[] {
  if (isToken(name)) return findMembers(modules[0], name);
  const words = wordsOf(name);
  const errors: LookupError[] = [];
  const tryIn = (module: Module): Declared[] => {
    try {
      return findIn(module, name);
    } catch (error) {
      if (!(error instanceof LookupError) || error.isAmbiguous) throw error;
      errors.push(error);
      return [];
    }
  };
  const declared = modules.filter((module) => typesNamedIn(module, Col.TypeDefName, words).length > 0).flatMap(tryIn);
  if (declared.length > 0) return best(declared, name);

  const homes = new Map<string, Module>();
  const referred: Declared[] = [];
  for (const module of inReferences ? modules : []) {
    const types = typesNamedIn(module, Col.TypeRefName, words);
    // Signatures name `string` and its like without any row.
    const builtIn = module.system.core && typesNamedIn(module.system.core, Col.TypeDefName, words).filter(({ known }) => known !== 0);
    for (const def of [...types, ...(builtIn ?? [])]) if (!def.isMissing) homes.set(def.module.name, def.module);
    const missing = types.filter(({ isMissing }) => isMissing);
    if (missing.length > 0) referred.push(...standInsNamed(module, missing, name));
  }
  const byId = new Map([...referred, ...[...homes.values()].flatMap(tryIn)].map((symbol) => [documentationId(symbol), symbol]));
  if (byId.size > 0) return best([...byId.values()], name);
  const declaring = (): Module[] => dependencies.filter((module) => typesNamedIn(module, Col.TypeDefName, words).length > 0);
  const ownErrors = errors.length;
  for (const others of inReferences ? [declaring, () => unusedHomes(modules, words)] : []) {
    const unused = new Map(
      others()
        .flatMap(tryIn)
        .filter(isVisible)
        .map((symbol) => [documentationId(symbol), symbol]),
    );
    if (unused.size > 0) return best([...unused.values()], name);
  }
  // A slip in one of the inputs' own names is the likelier.
  if (ownErrors > 0) errors.length = ownErrors;
  const isWorthTrying = (module: Module): boolean => (errors.length === 0 && modules.length === 1) || mayBeRespelled(module, name);
  const last = modules.filter(isWorthTrying).flatMap(tryIn);
  if (last.length > 0) return best(last, name);
  const nearMembers = [...new Set(errors.flatMap(({ candidates }) => candidates))];
  throw notFoundAmong(modules, name, nearMembers);
}

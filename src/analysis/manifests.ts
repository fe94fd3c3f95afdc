// What two assemblies can differ in outside their types: resources, forwarders, and the assemblies that they take types from.

import { isFrameworkAssembly } from '../metadata/framework.ts';
import { readResourceValues } from '../metadata/resources.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import type { Module } from '../symbols/module.ts';
import { plainName } from './stable-names.ts';

/** Lines for the original, and for the other. */
export type Lines = readonly [before: string[], after: string[]];

const FRAMEWORK = 'the framework';

export function isSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same === a.length && same === b.length;
}

/** Which of its assemblies holds a type is the framework's own affair. */
function homeName(name: string): string {
  return isFrameworkAssembly(name) || /^(?:mscorlib|netstandard|System\.Private\.\w+)$/.test(name) ? FRAMEWORK : plainName(name);
}

function scopeName({ file, metadata: md }: Module, scope: number): string {
  if (tableOf(scope) === Table.AssemblyRef) return homeName(file.reference(rowOf(scope)).name);
  if (tableOf(scope) === Table.File) return plainName(md.string(Col.FileName, rowOf(scope)));
  return tableOf(scope) === Table.ModuleRef ? plainName(md.string(Col.ModuleRefName, rowOf(scope))) : 'itself';
}

export function forwarderLines(module: Module): string[] {
  const md = module.metadata;
  const lines = Array.from({ length: md.rowCount(Table.ExportedType) }, (_, i) => {
    const name = [md.string(Col.ExportedTypeNamespace, i + 1), md.string(Col.ExportedTypeName, i + 1)].filter(Boolean).join('.');
    const target = md.token(Col.ExportedTypeImplementation, i + 1);
    // A nested type goes where its outer type does.
    return tableOf(target) === Table.ExportedType ? [] : `forwards ${plainName(name)} to ${scopeName(module, target)}`;
  });
  return lines.flat().sort();
}

/** By the name of each top-level type that it refers to, the tokens that do. */
function referencedTypes(module: Module): Map<string, number[]> {
  const tokens = new Map<string, number[]>();
  for (let row = 1; row <= module.metadata.rowCount(Table.TypeRef); row++) {
    if (tableOf(module.metadata.token(Col.TypeRefScope, row)) === Table.TypeRef) continue;
    const token = makeToken(Table.TypeRef, row);
    if (!tokens.get(module.typeNameAt(token))?.push(token)) tokens.set(module.typeNameAt(token), [token]);
  }
  return tokens;
}

/** Code names a type without its assembly, so the types that both use must come from the same ones. */
export function homeDifferences(original: Module, other: Module): Lines {
  const [before, after]: Lines = [[], []];
  const listed = (homes: readonly string[]): string => [...new Set(homes)].sort().join(' and ');
  const named = (module: Module, token: number): string => scopeName(module, module.metadata.token(Col.TypeRefScope, rowOf(token)));
  const found = (module: Module, token: number): string => {
    const scope = module.metadata.token(Col.TypeRefScope, rowOf(token));
    const assembly = tableOf(scope) === Table.AssemblyRef ? module.reference(rowOf(scope)) : null;
    const [namespace, name] = [Col.TypeRefNamespace, Col.TypeRefName].map((column) => module.metadata.string(column, rowOf(token)));
    const def = assembly?.findType(namespace, name);
    return def ? homeName(def.module.name) : named(module, token);
  };
  const theirs = referencedTypes(other);
  for (const [name, ours] of referencedTypes(original)) {
    const tokens = theirs.get(name);
    if (!tokens) continue;
    const homes = (home: typeof named): string[] => [listed(ours.map((t) => home(original, t))), listed(tokens.map((t) => home(other, t)))];
    const [was, is] = homes(named);
    // Only now are references loaded, to follow their forwarders.
    if (was === is || new Set(homes(found)).size === 1) continue;
    before.push(`takes ${plainName(name)} from ${was}`);
    after.push(`takes ${plainName(name)} from ${is}`);
  }
  return [before, after];
}

/** A `.resources` table is the same if its values are, whichever tool wrote it. */
function isSameResource(a: Uint8Array, b: Uint8Array): boolean {
  if (isSameBytes(a, b)) return true;
  const [ours, theirs] = [readResourceValues(a), readResourceValues(b)];
  if (!ours || ours.length !== theirs?.length) return false;
  const byName = new Map(theirs.map((value) => [value.name, value]));
  return ours.every(({ name, type, bytes }) => {
    const value = byName.get(name);
    return value?.type === type && isSameBytes(value.bytes, bytes);
  });
}

export function resourceDifferences(original: Module, other: Module, isJudged: (name: string) => boolean): Lines {
  const [ours, theirs] = [original, other].map(({ file }) => new Map(file.resources().map((resource) => [resource.name, resource])));
  const [before, after]: Lines = [[], []];
  for (const name of [...new Set([...ours.keys(), ...theirs.keys()])].filter(isJudged).sort()) {
    const [was, is] = [ours.get(name), theirs.get(name)];
    const hasOtherBytes = was?.bytes && is?.bytes ? !isSameResource(was.bytes, is.bytes) : was?.bytes !== is?.bytes;
    if (!hasOtherBytes && was?.isPublic === is?.isPublic) continue;
    const line = ({ isPublic, bytes }: NonNullable<typeof was>): string =>
      `${isPublic ? 'public' : 'private'} resource ${plainName(name)}, ${bytes ? `${bytes.length} bytes` : 'in another file'}`;
    if (was) before.push(line(was));
    if (is) after.push(line(is) + (was && hasOtherBytes ? ', with other content' : ''));
  }
  return [before, after];
}

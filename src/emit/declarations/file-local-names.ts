// `file` types of several files may share a name. They are numbered where they come to be in one: in a single text, and in the
// file of a class that was partial.

import { isFileLocal, sourceName } from '../../compiler/names/types.ts';
import { identifier } from '../../csharp/identifiers.ts';
import { Kind, name, Syntax } from '../../csharp/syntax.ts';
import { rowOf } from '../../metadata/schema.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

const numberedNames = new WeakMap<Module, ReadonlyMap<object | null, string>>();

function numberClashes(types: readonly TypeDef[]): Map<TypeDef, string> {
  const counts = new Map<string, number>();
  const keyOf = (def: TypeDef): string => `${def.namespace} ${sourceName(def)} ${def.arity}`;
  if (types.some(isFileLocal)) for (const def of types) counts.set(keyOf(def), (counts.get(keyOf(def)) ?? 0) + 1);
  const clashing = types.filter((def) => isFileLocal(def) && counts.get(keyOf(def)) !== 1);
  return new Map(clashing.map((def) => [def, identifier(`${sourceName(def)}_${rowOf(def.token)}`)]));
}

export function hasClashingFileTypes(types: readonly TypeDef[]): boolean {
  return types.length > 1 && numberClashes(types).size > 0;
}

export function withDistinctFileTypes(module: Module, root: Syntax): Syntax {
  const names = numberedNames.get(module) ?? numberClashes(module.topLevelTypes);
  numberedNames.set(module, names);
  const rename = (node: Syntax): Syntax => {
    const { symbol, text } = node;
    const kids = node.kids.map(rename);
    const isFinalizer = text[0] === '~';
    const isOwnName = symbol instanceof Method && (symbol.isConstructor || symbol.isStaticConstructor || isFinalizer);
    const numbered = node.kind === Kind.Name ? names.get(isOwnName ? symbol.declaring : symbol) : undefined;
    if (numbered !== undefined) return name(isFinalizer ? `~${numbered}` : numbered, symbol, kids);
    return kids.every((kid, i) => kid === node.kids[i]) ? node : Object.assign(new Syntax(node.kind, text, kids), node, { kids });
  };
  return names.size === 0 ? root : rename(root);
}

// `file` types of several files may share a name. A single text is one file, so there they are numbered.

import { isFileLocal, sourceName } from '../../compiler/names/types.ts';
import { identifier } from '../../csharp/identifiers.ts';
import { Kind, name, Syntax } from '../../csharp/syntax.ts';
import { rowOf } from '../../metadata/schema.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

const numberedNames = new WeakMap<Module, ReadonlyMap<object | null, string>>();

function numberClashes(module: Module): Map<TypeDef, string> {
  const types = module.topLevelTypes;
  const counts = new Map<string, number>();
  const keyOf = (def: TypeDef): string => `${def.namespace} ${sourceName(def)} ${def.arity}`;
  if (types.some(isFileLocal)) for (const def of types) counts.set(keyOf(def), (counts.get(keyOf(def)) ?? 0) + 1);
  const clashing = types.filter((def) => isFileLocal(def) && counts.get(keyOf(def)) !== 1);
  return new Map(clashing.map((def) => [def, identifier(`${sourceName(def)}_${rowOf(def.token)}`)]));
}

export function withDistinctFileTypes(module: Module, root: Syntax): Syntax {
  const names = numberedNames.get(module) ?? numberClashes(module);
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

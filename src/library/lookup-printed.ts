// The last resort of a lookup: names as they were printed, and those that renamed things first had.

import { type Declared, membersOf, symbolAt } from '../analysis/describe.ts';
import { underOriginalNames, unspelled } from '../analysis/printed-names.ts';
import { withoutGenerics } from '../analysis/query.ts';
import { forEachRow } from '../analysis/scanning.ts';
import { identifier } from '../csharp/identifiers.ts';
import { distinctName } from '../emit/declarations/renames.ts';
import { Table } from '../metadata/schema.ts';
import { Field, type Member } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { TypeDef } from '../symbols/type-def.ts';

/** Without type parameters, and with one kind of separator. */
function keyOf(text: string): string {
  return withoutGenerics(unspelled(text)).replaceAll('/', '.');
}

function keysOf(symbol: Declared): string[] {
  const original = underOriginalNames(symbol.module);
  const names = [
    symbol.name,
    symbol instanceof Field ? '' : distinctName(symbol),
    (original && symbolAt(original, symbol.token)?.name) ?? '',
  ];
  return [...new Set(names.flatMap((name) => (name === '' ? [] : [keyOf(name), keyOf(identifier(name))])))];
}

/** 2 if the text is the type's whole name, 1 if it leaves out the start, and otherwise 0. */
function fitOf(def: TypeDef, text: string): number {
  const fits = keysOf(def).map((key) => {
    if (text === key) return def.declaring === null && def.namespace === '' ? 2 : 1;
    if (!text.endsWith(`.${key}`)) return 0;
    const rest = text.slice(0, -key.length - 1);
    if (def.declaring) return fitOf(def.declaring, rest);
    const original = underOriginalNames(def.module);
    const namespaces = [def.namespace, (original && (symbolAt(original, def.token) as TypeDef).namespace) ?? ''].map(keyOf);
    return namespaces.includes(rest) ? 2 : namespaces.some((namespace) => namespace.endsWith(`.${rest}`)) ? 1 : 0;
  });
  return Math.max(0, ...fits);
}

export function typesPrintedAs(module: Module, name: string): TypeDef[] {
  const text = keyOf(name.replace(/^(T:|global::)/, ''));
  const byFit: TypeDef[][] = [[], [], []];
  forEachRow(module, Table.TypeDef, (row) => byFit[fitOf(module.typeDef(row), text)].push(module.typeDef(row)));
  const found = byFit[2].length > 0 ? byFit[2] : byFit[1];
  const ofArity = found.filter(({ arity }) => arity === Number(/`(\d+)$/.exec(name)?.[1] ?? 0));
  return ofArity.length > 0 ? ofArity : found;
}

export function membersPrintedAs(def: TypeDef, name: string): Member[] {
  const key = keyOf(name);
  return membersOf(def).filter((member) => keysOf(member).includes(key));
}

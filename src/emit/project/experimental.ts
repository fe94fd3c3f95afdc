// Using what is marked `[Experimental("ID")]` is an error unless ID is suppressed, and the suppression leaves no trace.

import { Col, makeToken, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { Attribute } from '../../symbols/attributes.ts';
import type { Module } from '../../symbols/module.ts';
import { targetOf } from '../../symbols/target.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';

const NAMESPACE = 'System.Diagnostics.CodeAnalysis';
const NAME = 'ExperimentalAttribute';
const NAME_COLUMNS = new Map([
  [Table.TypeDef, Col.TypeDefName],
  [Table.MethodDef, Col.MethodDefName],
  [Table.Field, Col.FieldName],
  [Table.Property, Col.PropertyName],
  [Table.Event, Col.EventName],
]);

function namesUsedBy({ metadata: md }: Module): Set<string> {
  const names = new Set<string>();
  for (let row = md.rowCount(Table.TypeRef); row > 0; row--) names.add(md.string(Col.TypeRefName, row));
  for (let row = md.rowCount(Table.MemberRef); row > 0; row--) {
    const name = md.string(Col.MemberRefName, row);
    names.add(name).add(name.slice(name.indexOf('_') + 1));
  }
  return names;
}

/** The tokens by which a module could apply the attribute, which it may define for itself. */
function constructorsIn({ metadata: md, namespaces }: Module): number[] {
  const own = namespaces.get(NAMESPACE)?.get(NAME) ?? 0;
  const methods = tableOf(own) === Table.TypeDef ? md.list(Col.TypeDefMethodList, rowOf(own)) : [];
  const tokens = methods.map((row) => makeToken(Table.MethodDef, row));
  if (!md.names.refersToType(NAME)) return tokens;
  for (let type = md.rowCount(Table.TypeRef); type > 0; type--) {
    if (md.string(Col.TypeRefName, type) !== NAME || md.string(Col.TypeRefNamespace, type) !== NAMESPACE) continue;
    for (const row of md.rowsWhere(Col.MemberRefClass, makeToken(Table.TypeRef, type))) tokens.push(makeToken(Table.MemberRef, row));
  }
  return tokens;
}

/** Goes by simple names alone, since suppressing an id too many does no harm. */
export function experimentalIds({ main, directReferences }: TypeSystem): string[] {
  const ids = new Set<string>();
  let used: Set<string> | undefined;
  for (const module of [main, ...directReferences]) {
    const md = module.metadata;
    for (const row of constructorsIn(module).flatMap((token) => md.rowsWhere(Col.CustomAttributeType, token))) {
      const parent = md.token(Col.CustomAttributeParent, row);
      const column = NAME_COLUMNS.get(tableOf(parent));
      used ??= namesUsedBy(main);
      if (module !== main && column !== undefined && !used.has(md.string(column, rowOf(parent)))) continue;
      ids.add(new Attribute(module, row).firstString ?? '');
    }
  }
  return [...ids].filter((id) => /^\w+$/.test(id)).sort();
}

const FORMATTER = /^System\.Runtime\.Serialization\.(?:I?Formatter|Formatters\.Binary\.BinaryFormatter)$/;

/** The SDK makes an error of the warning that `BinaryFormatter` and its bases are obsolete, so a user of them had it suppressed too. */
export function formatterIds(main: Module): string[] {
  if (targetOf(main).family !== 'core') return [];
  for (let row = main.metadata.rowCount(Table.TypeRef); row > 0; row--)
    if (FORMATTER.test(main.typeNameAt(makeToken(Table.TypeRef, row)))) return ['SYSLIB0011'];
  return [];
}

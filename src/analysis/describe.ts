// From a token to its symbol, and from a symbol to what a reader is told about it.

import { sourceName } from '../compiler/names/types.ts';
import { TYPE_KEYWORDS } from '../csharp/print/words.ts';
import { BadImageError } from '../metadata/blob.ts';
import { Semantics } from '../metadata/flags.ts';
import { Col, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { documentationId } from '../symbols/doc-ids.ts';
import { Known } from '../symbols/known.ts';
import { Field, type Member, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import { TypeCategory, TypeDef } from '../symbols/type-def.ts';
import type { SymbolInfo, SymbolKind } from './answers.ts';

export type Declared = TypeDef | Member;

const REF_WORDS = ['', 'ref ', 'out ', 'in ', 'ref readonly '];
const ACCESSOR_WORDS: Readonly<Partial<Record<Semantics, string>>> = {
  [Semantics.Getter]: 'get',
  [Semantics.Setter]: 'set',
  [Semantics.Adder]: 'add',
  [Semantics.Remover]: 'remove',
};

/** The type or member that a token of the module declares. */
export function symbolAt(module: Module, token: number): Declared | null {
  const row = rowOf(token);
  if (row < 1 || row > module.metadata.rowCount(tableOf(token))) return null;
  switch (tableOf(token)) {
    case Table.TypeDef:
      return module.typeDef(row);
    case Table.MethodDef:
      return module.methodDef(row);
    case Table.Field:
      return module.fieldDef(row);
    case Table.Property:
    case Table.Event:
      return module.associationAt(token);
    default:
      return null;
  }
}

/** The row of the type that a token declares, or that declares the token's member. Otherwise 0. */
export function typeRowOf({ metadata: md }: Module, token: number): number {
  const row = rowOf(token);
  switch (tableOf(token)) {
    case Table.TypeDef:
      return row;
    case Table.MethodDef:
      return md.listOwner(Col.TypeDefMethodList, row);
    case Table.Field:
      return md.listOwner(Col.TypeDefFieldList, row);
    case Table.Property:
      return md.get(Col.PropertyMapParent, md.listOwner(Col.PropertyMapPropertyList, row));
    case Table.Event:
      return md.get(Col.EventMapParent, md.listOwner(Col.EventMapEventList, row));
    default:
      return 0;
  }
}

/** The declaration that carries an attribute or constant: for a parameter its method, and for the assembly `<Module>`. */
export function holderOf(module: Module, token: number): Declared | null {
  const md = module.metadata;
  const row = rowOf(token);
  switch (tableOf(token)) {
    case Table.Param:
      return module.methodDef(md.listOwner(Col.MethodDefParamList, row));
    case Table.GenericParam:
      return symbolAt(module, md.token(Col.GenericParamOwner, row));
    case Table.InterfaceImpl:
      return symbolAt(module, md.token(Col.InterfaceImplClass, row));
    case Table.Assembly:
    case Table.Module:
      return module.typeDef(1);
    default:
      return symbolAt(module, token);
  }
}

export function membersOf(def: TypeDef): Member[] {
  return [...def.properties, ...def.events, ...def.methods, ...def.fields];
}

export function typeOf(symbol: Declared): TypeDef {
  return symbol instanceof TypeDef ? symbol : symbol.declaring;
}

export function kindOf(symbol: Declared): SymbolKind {
  if (symbol instanceof TypeDef) return TypeCategory[symbol.category].toLowerCase() as SymbolKind;
  if (symbol instanceof Method) return symbol.isConstructor || symbol.isStaticConstructor ? 'constructor' : 'method';
  return symbol instanceof Field ? 'field' : symbol instanceof Property ? 'property' : 'event';
}

function withArguments(name: string, args: readonly Type[]): string {
  return args.length === 0 ? name : `${name}<${args.map(shortTypeName).join(', ')}>`;
}

export function shortTypeName(type: Type): string {
  const keyword = TYPE_KEYWORDS.get(type.known);
  if (keyword) return keyword;
  if (type.known === Known.Nullable) return `${shortTypeName(type.args[0])}?`;
  if (type.known === Known.IntPtr || type.known === Known.UIntPtr) return type.known === Known.IntPtr ? 'nint' : 'nuint';
  if (type.def) return withArguments(sourceName(type.def), type.args.slice(type.args.length - type.def.arity));
  if (type.kind === TypeKind.Array) return shortTypeName(type.element) + type.rankSuffix;
  if (type.kind === TypeKind.Pointer) return `${shortTypeName(type.element)}*`;
  return type.isByRef ? `ref ${shortTypeName(type.element)}` : `${type}`;
}

function parameterList(method: Method, count = method.parameterTypes.length): string {
  const { parameters, parameterTypes } = method;
  return parameterTypes
    .slice(0, count)
    .map((type, i) => (type.isByRef ? REF_WORDS[parameters[i].refKind] : '') + shortTypeName(type.withoutRef))
    .join(', ');
}

/** As in `Shop.Cart<T>.Add(T, int)`. */
export function displayName(symbol: Declared): string {
  if (symbol instanceof TypeDef) {
    const outer = symbol.declaring ? displayName(symbol.declaring) : symbol.namespace;
    const own = withArguments(sourceName(symbol), symbol.type.args.slice(symbol.type.args.length - symbol.arity));
    return outer ? `${outer}.${own}` : own;
  }
  const owner = displayName(symbol.declaring);
  if (symbol instanceof Method) {
    const association = symbol.isSpecialName ? symbol.association : null;
    if (association) return `${displayName(association)}.${ACCESSOR_WORDS[symbol.semantics]}`;
    const name = symbol.isConstructor ? sourceName(symbol.declaring) : symbol.name;
    return `${owner}.${withArguments(name, symbol.typeArguments)}(${parameterList(symbol)})`;
  }
  if (!(symbol instanceof Property) || !symbol.accessor || symbol.parameterTypes.length === 0) return `${owner}.${symbol.name}`;
  return `${owner}.${symbol.name === 'Item' ? 'this' : symbol.name}[${parameterList(symbol.accessor, symbol.parameterTypes.length)}]`;
}

/** One that no reference supplies has no assembly or path. */
export function describe(symbol: Declared): SymbolInfo {
  const { token, module, isMissing } = symbol;
  const [assembly, path] = isMissing ? ['', ''] : [module.name, module.file.path];
  try {
    return { kind: kindOf(symbol), name: displayName(symbol), id: documentationId(symbol), token, assembly, path };
  } catch (error) {
    if (!(error instanceof BadImageError) || symbol instanceof TypeDef) throw error;
    // Its signature is damaged, and a token selects it as well.
    const [name, id] = [`${symbol.declaring.fullName}.${symbol.name}`, `0x${token.toString(16).padStart(8, '0')}`];
    return { kind: kindOf(symbol), name, id, token, assembly, path };
  }
}

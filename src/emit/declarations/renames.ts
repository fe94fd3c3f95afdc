// Metadata lets the members of a type share a name in ways that C# does not. The most visible keeps it, and the others get a suffix.

import { isBracketed } from '../../compiler/names/members.ts';
import { sourceName } from '../../compiler/names/types.ts';
import { Access } from '../../metadata/flags.ts';
import { Event, Field, Method, Property } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { sameTypes } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { hasForeignEntryPoint } from './entry-point.ts';

type Named = Method | Property | Event | TypeDef;

/** For the symbols whose names are contested. */
const settledNames = new WeakMap<Named, string>();
const namespacesByModule = new WeakMap<Module, Set<string>>();

/** Unescaped. Fields give way to all of these, and `TypePlan` names them. */
export function distinctName(symbol: Named): string {
  const { module, declaring } = symbol;
  if (module !== module.system.main || symbol.isMissing) return symbol instanceof TypeDef ? sourceName(symbol) : symbol.name;
  if (declaring === null) return topLevelName(symbol as TypeDef);
  const { name } = symbol;
  const inherited = symbol instanceof Method && !symbol.isSpecialName ? symbol.overridden?.definition : undefined;
  if (inherited?.module === module && distinctName(inherited) !== name) return distinctName(inherited);
  const isReserved = isReservedIn(declaring, name) || (symbol instanceof Method && isTakenFromMethod(symbol));
  if (!isReserved && (name === '.ctor' || declaring.membersNamed(name).length === 1)) return ownName(symbol, declaring);
  if (!settledNames.has(symbol)) settleNames(declaring, name, isReserved);
  return settledNames.get(symbol) ?? name;
}

/** Whether C# keeps a method's name for the accessor of a property, or for the entry point, and the method is not that. */
function isTakenFromMethod(method: Method): boolean {
  const { name, declaring, module } = method;
  if (name === 'Main') return method.isStatic && hasForeignEntryPoint(module);
  if (name[3] !== '_' || !/^[gs]et_/.test(name) || method.isVirtual || method.association !== null) return false;
  const clashes = (other: unknown): boolean => {
    if (!(other instanceof Property) || other.accessor === null || other.parameterTypes.length > 0) return false;
    return sameTypes(method.parameterTypes, name[0] === 's' ? [other.type] : []);
  };
  return declaring.membersNamed(name.slice('get_'.length)).some(clashes);
}

/** No member may have the name of its type, or of one of that type's parameters. */
export function isReservedIn(def: TypeDef, name: string): boolean {
  const { args } = def.type;
  for (let i = args.length - def.arity; i < args.length; i++) if (args[i].parameter?.name === name) return true;
  // Whatever else a type comes to be called has its own name in it.
  return (isBracketed(def.name) || name.startsWith(def.name)) && name === distinctName(def);
}

/** C# starts a program only at `Main`; its own `<Main>$` is written as top-level statements. */
function ownName({ name, token, module }: Named, def: TypeDef): string {
  const isEntry = token === module.file.cli.entryPoint && hasForeignEntryPoint(module);
  return isEntry && def.membersNamed('Main').every((symbol) => symbol instanceof Field || (symbol instanceof Method && symbol.isStatic))
    ? 'Main'
    : name;
}

function topLevelName(def: TypeDef): string {
  const { module } = def;
  let namespaces = namespacesByModule.get(module);
  if (!namespaces) {
    namespaces = new Set();
    for (const name of module.namespaces.keys()) {
      for (let end = name.length; end > 0; end = name.lastIndexOf('.', end - 1)) namespaces.add(name.slice(0, end));
    }
    namespacesByModule.set(module, namespaces);
  }
  if (def.arity > 0 || !namespaces.has(def.fullName)) return sourceName(def);
  let name = `${def.name}_`;
  while (module.findType(def.namespace, name)) name += '_';
  return name;
}

function settleNames(def: TypeDef, name: string, isReserved: boolean): void {
  const symbols = def.membersNamed(name).filter((symbol): symbol is Named => !(symbol instanceof Field));
  const mayAllShare = !isReserved && symbols.every((symbol, i) => sharesWithAll(symbol, symbols, i));
  // Each holds the symbols that can share one name; the first keeps the original.
  const sharers: Named[][] = [mayAllShare ? symbols : []];
  for (const symbol of mayAllShare ? [] : symbols.sort((a, b) => claimOf(b) - claimOf(a) || rankOf(a) - rankOf(b))) {
    const fits = (others: Named[], i: number): boolean => !(i === 0 && isReserved) && sharesWithAll(symbol, others, others.length);
    if (!sharers.find(fits)?.push(symbol)) sharers.push([symbol]);
  }
  for (const symbol of sharers[0]) settledNames.set(symbol, ownName(symbol, def));
  let count = 0;
  for (const renamed of sharers.slice(1)) {
    let made: string;
    do made = `${name}_${count++ || ''}`;
    while (def.membersNamed(made).length > 0 || isReservedIn(def, made));
    for (const symbol of renamed) settledNames.set(symbol, made);
  }
}

/** Settles equal claims. */
function rankOf(symbol: Named): number {
  return [Method, Property, Event, TypeDef].findIndex((kind) => symbol instanceof kind);
}

function sharesWithAll(symbol: Named, others: readonly Named[], count: number): boolean {
  for (let i = 0; i < count; i++) if (!mayShare(symbol, others[i])) return false;
  return true;
}

/** What overrides or is overridden is bound by its name, and the name of an operator or accessor is not written. */
function claimOf(symbol: Named): number {
  const method = symbol instanceof Method ? symbol : symbol instanceof TypeDef ? null : symbol.accessor;
  const isBound = method !== null && (method.isVirtual || (method === symbol && method.isSpecialName && method.access === Access.Public));
  return symbol.access + (isBound ? Access.Public + 1 : 0);
}

function mayShare(a: Named, b: Named): boolean {
  if (a instanceof Method) return b instanceof Method && (a.parameterCount !== b.parameterCount || mayOverload(a, b));
  if (a instanceof TypeDef) return b instanceof TypeDef && a.arity !== b.arity;
  return a instanceof Property && b instanceof Property && a.parameterTypes.length + b.parameterTypes.length > 0;
}

function mayOverload(a: Method, b: Method): boolean {
  const first = a.signature;
  const second = b.signature;
  if (!sameTypes(first.parameterTypes, second.parameterTypes) || first.genericArity !== second.genericArity || a.isVarArg !== b.isVarArg)
    return true;
  // Conversions may differ in their results alone.
  return [a, b].every(({ isSpecialName, access, name }) => isSpecialName && access === Access.Public && name.startsWith('op_'));
}

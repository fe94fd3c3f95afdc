// Metadata lets the members of a type share a name in ways that C# does not. The most visible keeps it, and the others get a suffix.

import { Access } from '../../metadata/flags.ts';
import { type Event, Method, Property } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { sameTypes } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { sourceName } from '../identifiers.ts';

type Named = Method | Property | Event | TypeDef;

const NO_RENAMES: ReadonlyMap<Named, string> = new Map();
const renamesByType = new WeakMap<TypeDef, ReadonlyMap<Named, string>>();
const namespacesByModule = new WeakMap<Module, Set<string>>();

/** Unescaped. Fields give way to all of these, and `TypePlan` names them. */
export function distinctName(symbol: Named): string {
  const { module, declaring } = symbol;
  if (module !== module.system.main || symbol.isMissing) return symbol instanceof TypeDef ? sourceName(symbol) : symbol.name;
  if (declaring !== null) return renamesIn(declaring).get(symbol) ?? symbol.name;
  return topLevelName(symbol as TypeDef);
}

/** The names that no member of a type may have. */
export function reservedIn(def: TypeDef): string[] {
  return [distinctName(def), ...def.type.args.slice(def.type.args.length - def.arity).map((type) => `${type}`)];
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

function renamesIn(def: TypeDef): ReadonlyMap<Named, string> {
  let renames = renamesByType.get(def);
  if (!renames) {
    renames = findRenames(def);
    renamesByType.set(def, renames);
  }
  return renames;
}

function findRenames(def: TypeDef): ReadonlyMap<Named, string> {
  const reserved = reservedIn(def);
  const byName = new Map<string, Named[]>();
  const groups: (readonly Named[])[] = [def.methods, def.properties, def.events, def.nestedTypes];
  for (const group of groups) for (const symbol of group) if (!byName.get(symbol.name)?.push(symbol)) byName.set(symbol.name, [symbol]);
  // C# starts a program only at `Main`; its own `<Main>$` is written as top-level statements.
  const { entryPoint } = def.module.file.cli;
  const entry = entryPoint === 0 || byName.has('Main') ? undefined : def.methods.find(({ token }) => token === entryPoint);
  let renames = entry && !entry.name.startsWith('<Main>') ? new Map<Named, string>([[entry, 'Main']]) : null;
  for (const [name, rivals] of byName) {
    const isReserved = reserved.includes(name);
    if ((rivals.length === 1 && !isReserved) || name === '.ctor') continue;
    // Each holds the symbols that can share one name; the first keeps the original.
    const sharers: Named[][] = [[]];
    for (const symbol of rivals.toSorted((a, b) => claimOf(b) - claimOf(a))) {
      const fits = (others: Named[], i: number): boolean => !(i === 0 && isReserved) && others.every((other) => mayShare(symbol, other));
      if (!sharers.find(fits)?.push(symbol)) sharers.push([symbol]);
    }
    let count = 0;
    for (const symbols of sharers.slice(1)) {
      let made: string;
      do made = `${name}_${count++ || ''}`;
      while (byName.has(made) || reserved.includes(made) || def.fieldNamed(made));
      renames ??= new Map();
      for (const symbol of symbols) renames.set(symbol, made);
    }
  }
  return renames ?? NO_RENAMES;
}

/** What overrides or is overridden is bound by its name, and the name of an operator or accessor is not written. */
function claimOf(symbol: Named): number {
  const method = symbol instanceof Method ? symbol : symbol instanceof TypeDef ? null : symbol.accessor;
  const isBound = method !== null && (method.isVirtual || (method === symbol && method.isSpecialName && method.access === Access.Public));
  return symbol.access + (isBound ? Access.Public + 1 : 0);
}

function mayShare(a: Named, b: Named): boolean {
  if (a instanceof TypeDef && b instanceof TypeDef) return a.arity !== b.arity;
  if (a instanceof Property && b instanceof Property) return a.parameterTypes.length + b.parameterTypes.length > 0;
  if (!(a instanceof Method && b instanceof Method)) return false;
  const [first, second] = [a.signature, b.signature];
  if (first.genericArity !== second.genericArity || a.isVarArg !== b.isVarArg || !sameTypes(first.parameterTypes, second.parameterTypes))
    return true;
  // Conversions may differ in their results alone.
  return [a, b].every(({ isSpecialName, access, name }) => isSpecialName && access === Access.Public && name.startsWith('op_'));
}

// Whether a new name meets another, so that C# would refuse it or a use might bind to something else.
// All renames are taken to have happened, so two things may swap their names.

import { type Declared, displayName, membersOf } from '../analysis/describe.ts';
import { forEachRow } from '../analysis/scanning.ts';
import { Binder } from '../csharp/binder.ts';
import { LATEST_VERSION } from '../csharp/language.ts';
import { Access } from '../metadata/flags.ts';
import { Table } from '../metadata/schema.ts';
import { Method, type Parameter } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { entryIn } from './model.ts';
import { entityOf, type Named } from './module-names.ts';
import { enclosingNamespaces, ownTypeParameters, type Subject } from './subjects.ts';

export interface NewNames {
  of(entity: Named): string;
  namespace(module: Module, original: string): string;
}

export interface Clash {
  /** Null for a namespace. */
  readonly other: Named | null;
  readonly reason: string;
}

/** How a message names a symbol of the original assembly, whose own name the user may never have seen. */
export function presentName(symbol: Declared, nameOf: (symbol: Declared) => string): string {
  const chain: Declared[] = [];
  for (let link: Declared | null = symbol; link; link = link.declaring) chain.unshift(link);
  return chain.every((link) => nameOf(link) === link.name) ? displayName(symbol) : chain.map(nameOf).join('.');
}

function ancestorsOf(def: TypeDef): TypeDef[] {
  const types = [...def.type.allInterfaces];
  for (let base = def.baseType; base; base = base.baseType) types.push(base);
  return types.flatMap((type) => (type.def && type.def !== def ? type.def : []));
}

function argumentCounts({ parameters }: Method): [least: number, most: number] {
  const required = parameters.filter(({ isOptional, isParams }) => !isOptional && !isParams).length;
  return [required, parameters.at(-1)?.isParams ? Number.POSITIVE_INFINITY : parameters.length];
}

export class Clashes {
  private readonly modules: readonly Module[];
  private readonly names: NewNames;
  private readonly binder: Binder;
  private readonly contents = new Map<TypeDef, Map<string, Declared[]>>();
  private cachedDescendants: Map<TypeDef, TypeDef[]> | null = null;
  private cachedTopLevel: { types: Map<string, TypeDef[]>; namespaces: Set<string> } | null = null;

  constructor(modules: readonly Module[], names: NewNames) {
    this.modules = modules;
    this.names = names;
    this.binder = new Binder(modules[0].system, LATEST_VERSION);
  }

  of(subject: Subject): Clash[] {
    if (subject.kind === 'variable') return [];
    if (subject.kind === 'namespace') return this.ofNamespace(subject.module, subject.name);
    const { symbol } = subject;
    if (subject.kind === 'declaration')
      return symbol instanceof TypeDef ? this.ofType(symbol) : this.amongMembers(symbol, symbol.declaring);
    const own = entityOf(subject) as Named;
    const name = this.names.of(own);
    const rivals: Named[] = symbol instanceof Method ? [...symbol.parameters, ...ownTypeParameters(symbol)] : [];
    if (subject.kind === 'type parameter') {
      const def = symbol instanceof TypeDef ? symbol : symbol.declaring;
      rivals.push(def, ...def.type.args.flatMap(({ parameter }) => parameter ?? []));
      if (symbol === def) rivals.push(...(this.within(def).get(name) ?? []), ...this.innerTypeParameters(def));
    }
    const isValue = name === 'value' && symbol instanceof Method && symbol.association !== null;
    const met = rivals.filter((other) => other !== own && (this.names.of(other) || `arg${(other as Parameter).index}`) === name);
    return (isValue ? [null] : met).map((other) => ({ other, reason: `${this.label(symbol)} already has something called '${name}'` }));
  }

  private label(symbol: Declared): string {
    return presentName(symbol, (each) => this.names.of(each));
  }

  private innerTypeParameters(def: TypeDef): Named[] {
    return [
      ...def.methods.flatMap(ownTypeParameters),
      ...def.nestedTypes.flatMap((nested) => [...ownTypeParameters(nested), ...this.innerTypeParameters(nested)]),
    ];
  }

  private within(def: TypeDef): Map<string, Declared[]> {
    return entryIn(this.contents, def, () => {
      const byName = new Map<string, Declared[]>();
      for (const symbol of [...membersOf(def), ...def.nestedTypes]) entryIn(byName, this.names.of(symbol), () => []).push(symbol);
      return byName;
    });
  }

  private fullName(def: TypeDef): string {
    const namespace = def.isMissing ? def.namespace : this.names.namespace(def.module, def.namespace);
    return `${namespace}${namespace && '.'}${this.names.of(def)}${def.arity > 0 ? `\`${def.arity}` : ''}`;
  }

  private get descendants(): ReadonlyMap<TypeDef, readonly TypeDef[]> {
    if (this.cachedDescendants) return this.cachedDescendants;
    const descendants = new Map<TypeDef, TypeDef[]>();
    for (const module of this.modules) {
      forEachRow(module, Table.TypeDef, (row) => {
        const def = module.typeDef(row);
        for (const ancestor of ancestorsOf(def)) entryIn(descendants, ancestor, () => []).push(def);
      });
    }
    this.cachedDescendants = descendants;
    return descendants;
  }

  /** The types that the modules declare or refer to. */
  private get topLevel(): { types: Map<string, TypeDef[]>; namespaces: Set<string> } {
    if (this.cachedTopLevel) return this.cachedTopLevel;
    const all = new Set<TypeDef>();
    for (const module of this.modules) {
      for (const table of [Table.TypeDef, Table.TypeRef]) {
        forEachRow(module, table, (_, token) => {
          const { def } = module.rawType(token);
          if (def && !def.declaring) all.add(def);
        });
      }
    }
    const types = new Map<string, TypeDef[]>();
    for (const def of all) entryIn(types, this.fullName(def), () => []).push(def);
    this.cachedTopLevel = { types, namespaces: new Set([...types.keys()].flatMap((name) => enclosingNamespaces(name).slice(1))) };
    return this.cachedTopLevel;
  }

  private ofNamespace(module: Module, namespace: string): Clash[] {
    const held = module.topLevelTypes.filter((def) => `${def.namespace}.`.startsWith(`${namespace}.`));
    const renamed = new Set(held.flatMap((def) => enclosingNamespaces(this.fullName(def)).slice(1)));
    const namesakes = [...renamed].flatMap((name) => this.topLevel.types.get(name) ?? []);
    return [
      ...namesakes.map((def) => ({ other: def, reason: `${this.label(def)} has that name` })),
      ...held.flatMap((def) => this.atTopLevel(def)),
    ];
  }

  private atTopLevel(def: TypeDef): Clash[] {
    const name = this.fullName(def);
    if (name === def.fullName) return [];
    if (this.topLevel.namespaces.has(name)) return [{ other: null, reason: `${name} is a namespace` }];
    const others = this.topLevel.types.get(name)?.filter((other) => other.fullName !== def.fullName) ?? [];
    return others.map((other) => ({ other, reason: `it would clash with ${this.label(other)}` }));
  }

  private ofType(def: TypeDef): Clash[] {
    const name = this.names.of(def);
    const inner = def.isEnum
      ? []
      : [...(this.within(def).get(name) ?? []), ...ownTypeParameters(def).filter((other) => this.names.of(other) === name)];
    return [
      ...inner.map((other) => ({ other, reason: `it declares something called '${name}', and no member may have its type's name` })),
      ...(def.declaring ? this.amongMembers(def, def.declaring) : this.atTopLevel(def)),
    ];
  }

  private amongMembers(symbol: Declared, home: TypeDef): Clash[] {
    const name = this.names.of(symbol);
    const reserved = home.isEnum ? [] : [home, ...ownTypeParameters(home)].filter((other) => this.names.of(other) === name);
    const clashes = reserved.map(
      (other): Clash => ({ other, reason: `no member may have the name of its type, or of that type's parameters` }),
    );
    const meet = (def: TypeDef, isSeen: (other: Declared) => boolean): void => {
      for (const other of this.within(def).get(name) ?? []) {
        // What shared a name before is bound as it was.
        const wereNamesakes = other.name === symbol.name && (def !== home || this.couldShare(symbol, other));
        if (other === symbol || wereNamesakes || !isSeen(other)) continue;
        const areMethods = symbol instanceof Method && other instanceof Method;
        if (areMethods ? !this.mayCompete(symbol, other) : this.couldShare(symbol, other)) continue;
        const reason = areMethods
          ? `a call could bind to ${this.label(other)} in its place, or the other way round`
          : `it would clash with ${this.label(other)}`;
        clashes.push({ other, reason });
      }
    };
    meet(home, () => true);
    for (const def of ancestorsOf(home))
      meet(def, ({ access }) => (def.isInterface ? symbol.access === Access.Public : access !== Access.Private));
    if (symbol.access !== Access.Private)
      for (const def of this.descendants.get(home) ?? []) meet(def, ({ access }) => !home.isInterface || access === Access.Public);
    return clashes;
  }

  /** Whether one type may declare both under one name. */
  private couldShare(a: Declared, b: Declared): boolean {
    if (a instanceof TypeDef && b instanceof TypeDef) return a.arity !== b.arity;
    if (!(a instanceof Method && b instanceof Method)) return false;
    const [first, second] = [a.signature, b.signature];
    const differ = first.parameterTypes.some((type, i) => type !== second.parameterTypes[i]);
    return differ || first.genericArity !== second.genericArity || first.parameterTypes.length !== second.parameterTypes.length;
  }

  /** False only where no list of typed arguments suits both. */
  private mayCompete(a: Method, b: Method): boolean {
    const [[leastA, mostA], [leastB, mostB]] = [argumentCounts(a), argumentCounts(b)];
    if (leastA > mostB || leastB > mostA) return false;
    const converts = (from: Type, to: Type): boolean => this.binder.implicitTypeConversion(from, to).exists;
    const isVague = (type: Type): boolean => type.isOpen || type.isInterface || type.isPartlyUnknown;
    for (let i = 0; i < Math.min(leastA, leastB); i++) {
      const [first, second] = [a.parameterTypes[i].withoutRef, b.parameterTypes[i].withoutRef];
      if (!isVague(first) && !isVague(second) && !converts(first, second) && !converts(second, first)) return false;
    }
    return true;
  }
}

// Members that are bound to each other by name alone: a method with its overrides, and an interface's with its implicit implementations.

import type { Declared } from '../analysis/describe.ts';
import { forEachRow } from '../analysis/scanning.ts';
import { Access } from '../metadata/flags.ts';
import { Table } from '../metadata/schema.ts';
import { Event, Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { sameTypes, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';

/** The interface's member that C# would write this as an explicit implementation of. */
export function explicitlyImplemented(symbol: Declared): Method | null {
  const method = symbol instanceof Property || symbol instanceof Event ? symbol.accessor : 'explicitOverrides' in symbol ? symbol : null;
  return (method?.access === Access.Private && method.explicitOverrides.find(({ owner }) => owner.isInterface)) || null;
}

/** The runtime takes the nearest public method of the same name and signature, unless the MethodImpl table names one first. */
function implementationOf(def: TypeDef, wanted: Method, explicit: ReadonlySet<Method>): Method | null {
  if (explicit.has(wanted)) return null;
  for (let owner: Type | null = def.type; owner?.def; owner = owner.baseType) {
    for (const candidate of owner.def.methodsNamed(wanted.name)) {
      if (candidate.access !== Access.Public || candidate.signature.genericArity !== wanted.signature.genericArity) continue;
      const method = owner.member(candidate).instantiate(wanted.typeArguments);
      if (method.returnType === wanted.returnType && sameTypes(method.parameterTypes, wanted.parameterTypes)) return candidate;
    }
  }
  return null;
}

/** For these, no other type need be read. */
function isAlwaysAlone(symbol: Declared): boolean {
  if (symbol instanceof Method) return !symbol.isVirtual && symbol.access === Access.Private && !symbol.declaring.isInterface;
  return !(symbol instanceof Property || symbol instanceof Event);
}

export class Families {
  private readonly families = new Map<Declared, Declared[]>();
  private unread: readonly Module[];

  /** Follows the types of these modules to what they inherit, wherever that is declared. */
  constructor(modules: readonly Module[]) {
    this.unread = modules;
  }

  /** With the symbol itself. Properties and events are with their like, and their accessors with theirs. */
  of(symbol: Declared): readonly Declared[] {
    if (isAlwaysAlone(symbol)) return [symbol];
    const { unread } = this;
    this.unread = [];
    for (const module of unread) forEachRow(module, Table.TypeDef, (row) => this.addType(module.typeDef(row)));
    return this.families.get(symbol) ?? [symbol];
  }

  private addType(def: TypeDef): void {
    const explicit = new Set<Method>();
    for (const method of def.methods) {
      if (method.overridden) this.link(method.overridden.definition, method);
      for (const declared of method.explicitOverrides) {
        explicit.add(declared);
        // So are a covariant override, and the implementation of a static member.
        if (declared.name === method.name && method.access !== Access.Private) this.link(declared.definition, method);
      }
    }
    if (def.isInterface || def.interfaces.length === 0) return;
    for (const contract of new Set(def.interfaces.flatMap((listed) => [listed, ...listed.allInterfaces]))) {
      for (const declared of contract.def?.methods ?? []) {
        const method = declared.isVirtual ? implementationOf(def, contract.member(declared), explicit) : null;
        if (method) this.link(declared, method);
      }
    }
  }

  private link(upper: Method, lower: Method): void {
    this.join(upper, lower);
    if (upper.association && lower.association) this.join(upper.association, lower.association);
  }

  private join(a: Declared, b: Declared): void {
    const first = this.families.get(a) ?? [a];
    const second = this.families.get(b) ?? [b];
    if (first === second || a === b) return;
    const [larger, smaller] = first.length >= second.length ? [first, second] : [second, first];
    this.families.set(larger[0], larger);
    for (const symbol of smaller) {
      larger.push(symbol);
      this.families.set(symbol, larger);
    }
  }
}

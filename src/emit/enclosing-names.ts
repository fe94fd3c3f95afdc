import { Access } from '../metadata/flags.ts';
import type { Member } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { distinctName } from './declarations/renames.ts';

/** A nested type or another member, with the enclosing type or base type that it was found on. */
export interface Found {
  readonly symbol: TypeDef | Member;
  readonly owner: Type;
}

/** A name with its arity, as metadata writes that of a type. */
export function nameKey(name: string, arity: number): string {
  return arity === 0 ? name : `${name}\`${arity}`;
}

const tables = new WeakMap<TypeDef, EnclosingNames>();

/** The simple names that the body of one type puts in scope, inherited ones included. */
export class EnclosingNames {
  private readonly def: TypeDef;
  private readonly owners: Type[] = [];
  private readonly nestedTypes = new Map<string, Found>();
  private members: Map<string, Member> | null = null;

  static of(def: TypeDef): EnclosingNames {
    let table = tables.get(def);
    if (!table) {
      table = new EnclosingNames(def);
      tables.set(def, table);
    }
    return table;
  }

  private constructor(def: TypeDef) {
    this.def = def;
    for (let type: Type | null = def.type; type !== null; type = type.baseType) this.owners.push(type);
    if (def.isInterface) this.owners.push(...def.type.allInterfaces);
    for (const owner of this.owners) {
      for (const symbol of owner.def?.nestedTypes ?? []) {
        const key = nameKey(distinctName(symbol), symbol.arity);
        if (!this.nestedTypes.has(key) && this.sees(symbol, owner)) this.nestedTypes.set(key, { symbol, owner });
      }
    }
  }

  nestedType(key: string): Found | null {
    return this.nestedTypes.get(key) ?? null;
  }

  /** A field, property, event or method. */
  member(key: string): Member | null {
    for (const owner of this.owners) {
      const member = owner.def ? EnclosingNames.of(owner.def).declared(key) : undefined;
      if (member && this.sees(member, owner)) return member;
    }
    return null;
  }

  private declared(key: string): Member | undefined {
    const tick = key.lastIndexOf('`');
    const overloads = tick < 0 ? null : this.def.methodsNamed(key.slice(0, tick));
    const generic = overloads?.findLast(({ name, signature }) => nameKey(name, signature.genericArity) === key);
    if (generic) return generic;
    if (this.members === null) {
      const { fields, properties, events, methods } = this.def;
      this.members = new Map();
      for (const group of [fields, properties, events, methods]) {
        for (const member of group)
          if ((this.members.get(member.name)?.access ?? 0) <= member.access) this.members.set(member.name, member);
      }
    }
    return this.members.get(key);
  }

  /** Only what is private is taken as out of sight: seeing too much costs a qualifier, and seeing too little a wrong name. */
  private sees(symbol: TypeDef | Member, owner: Type): boolean {
    if (symbol.access > Access.Private) return true;
    for (let def: TypeDef | null = this.def; def !== null; def = def.declaring) if (def === owner.def) return true;
    return false;
  }
}

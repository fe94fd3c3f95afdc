import { Access } from '../metadata/flags.ts';
import { EMPTY } from '../metadata/lists.ts';
import type { Member } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { distinctName } from './declarations/renames.ts';
import { UnknownNames } from './unknown-names.ts';

/** A nested type or another member, with the enclosing type or base type that it was found on. */
export interface Found {
  readonly symbol: TypeDef | Member;
  readonly owner: Type;
}

/** A name with its arity, as metadata writes that of a type. */
export function nameKey(name: string, arity: number): string {
  return arity === 0 ? name : `${name}\`${arity}`;
}

function genericMethod(def: TypeDef, key: string): Member | undefined {
  return def
    .methodsNamed(key.slice(0, key.lastIndexOf('`')))
    .findLast(({ name, signature }) => nameKey(name, signature.genericArity) === key);
}

/** The most visible of a type's own members with this name. */
function declaredMember(def: TypeDef, key: string): Member | null {
  let found: Member | null = null;
  for (let i = 0, list = def.membersNamed(key); i < list.length; i++) {
    const symbol = list[i];
    if (!(symbol instanceof TypeDef) && symbol.access >= (found?.access ?? 0)) found = symbol;
  }
  return found;
}

const tables = new WeakMap<TypeDef, EnclosingNames>();

/** The simple names that the body of one type puts in scope, inherited ones included. */
export class EnclosingNames {
  /** Whether it derives from a class or interface that no reference supplies. */
  readonly inheritsUnknown: boolean;
  private readonly def: TypeDef;
  /** Those of the assemblies that declare it and its known bases. */
  private readonly unknownNames: readonly UnknownNames[];
  private readonly owners: Type[] = [];
  private readonly nestedTypes = new Map<string, Found>();
  private readonly members = new Map<string, Member | null>();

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
    this.inheritsUnknown = def.isInterface ? def.type.isPartlyUnknown : this.owners.some((owner) => owner.def?.isMissing);
    const modules = this.inheritsUnknown ? new Set(this.owners.flatMap((owner) => owner.def?.module ?? [])) : null;
    this.unknownNames = modules ? [...modules].map(UnknownNames.of) : EMPTY;
    for (const owner of this.owners) {
      for (const symbol of owner.def?.nestedTypes ?? []) {
        if (!this.sees(symbol, owner)) continue;
        const key = nameKey(distinctName(symbol), symbol.arity);
        if (!this.nestedTypes.has(key)) this.nestedTypes.set(key, { symbol, owner });
      }
    }
  }

  nestedType(key: string): Found | null {
    return this.nestedTypes.get(key) ?? null;
  }

  /** A field, property, event or method. */
  member(key: string): Member | null {
    let member = this.members.get(key);
    if (member === undefined) {
      member = this.findMember(key);
      this.members.set(key, member);
    }
    return member;
  }

  /** Whether there is a sign that a base which no reference supplies has a nested type of this name. */
  mayInheritType(key: string): boolean {
    return this.unknownNames.some((names) => names.hasNestedType(key));
  }

  /** The same for other members. A value of the type `except` does not count. */
  mayInheritMember(key: string, except?: Type): boolean {
    return this.unknownNames.some((names) => names.memberTypes(key).some((type) => type !== except));
  }

  private findMember(key: string): Member | null {
    const isGeneric = key.includes('`');
    for (let i = 0, owners = this.owners; i < owners.length; i++) {
      const owner = owners[i];
      const member = owner.def && ((isGeneric ? genericMethod(owner.def, key) : null) ?? declaredMember(owner.def, key));
      if (member && this.sees(member, owner)) return member;
    }
    return null;
  }

  /** Only what is private is taken as out of sight: seeing too much costs a qualifier, and seeing too little a wrong name. */
  private sees(symbol: TypeDef | Member, owner: Type): boolean {
    if (symbol.access > Access.Private) return true;
    for (let def: TypeDef | null = this.def; def !== null; def = def.declaring) if (def === owner.def) return true;
    return false;
  }
}

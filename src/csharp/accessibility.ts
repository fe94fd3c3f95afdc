import { Access } from '../metadata/flags.ts';
import type { Member } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { effectiveClass } from './type-facts.ts';

/** What code in the input assembly may name. */
export class Accessibility {
  private readonly main: Module;
  private readonly friends = new Map<Module, boolean>();

  constructor(main: Module) {
    this.main = main;
  }

  seesInternalsOf(module: Module): boolean {
    return module === this.main || (this.friends.get(module) ?? this.noteFriendship(module));
  }

  /** A member counts by its own accessibility, since it may be inherited by a more visible type; a type by its enclosing types' too. */
  canSee(symbol: Member | TypeDef, within: TypeDef | null, through: Type | null): boolean {
    const { access, declaring } = symbol;
    if (!(symbol instanceof TypeDef)) {
      if (access === Access.Public || (access === Access.Private && declaring === within)) return true;
      return this.allows(access, symbol.declaring, within, symbol.isStatic ? null : through);
    }
    if (declaring === null) return access === Access.Public || this.seesInternalsOf(symbol.module);
    return this.allows(access, declaring, within, null) && this.canSee(declaring, within, null);
  }

  canSeeType(type: Type, within: TypeDef | null): boolean {
    if (type.element !== type) return this.canSeeType(type.element, within);
    if (type.def !== null && !this.canSee(type.def, within, null)) return false;
    const parts = type.signature ? [type.signature.returnType, ...type.signature.parameterTypes] : type.args;
    for (let i = 0; i < parts.length; i++) if (!this.canSeeType(parts[i], within)) return false;
    return true;
  }

  private noteFriendship(module: Module): boolean {
    const isFriend = sharesInternals(module, this.main);
    this.friends.set(module, isFriend);
    return isFriend;
  }

  private allows(access: Access, declaring: TypeDef, within: TypeDef | null, through: Type | null): boolean {
    switch (access) {
      case Access.Public:
        return true;
      case Access.Internal:
        return this.seesInternalsOf(declaring.module);
      case Access.ProtectedInternal:
        return this.seesInternalsOf(declaring.module) || isHeir(declaring, within, through);
      case Access.Protected:
        return isHeir(declaring, within, through);
      case Access.PrivateProtected:
        return this.seesInternalsOf(declaring.module) && isHeir(declaring, within, through);
      default:
        for (let def = within; def !== null; def = def.declaring) if (def === declaring) return true;
        return false;
    }
  }
}

export function sharesInternals(owner: Module, friend: Module): boolean {
  return owner.assembly.attributes.some(
    (attribute) =>
      attribute.typeName === 'System.Runtime.CompilerServices.InternalsVisibleToAttribute' &&
      attribute.firstString?.split(',')[0].trim().toLowerCase() === friend.name.toLowerCase(),
  );
}

function derivesFrom(type: Type, def: TypeDef): boolean {
  if (def.isInterface) return type.def === def || type.allInterfaces.some((face) => face.def === def);
  return effectiveClass(type)?.baseInstance(def) != null;
}

function isHeir(declaring: TypeDef, within: TypeDef | null, through: Type | null): boolean {
  for (let def = within; def !== null; def = def.declaring) {
    if (def === declaring || (derivesFrom(def.type, declaring) && (through === null || derivesFrom(through, def)))) return true;
  }
  return false;
}

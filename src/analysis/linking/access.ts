// Whether the runtime lets code in one assembly use a type or member of another.

import { Access } from '../../metadata/flags.ts';
import type { Module } from '../../symbols/module.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { Declared } from '../describe.ts';

const SHOWS_INTERNALS = 'System.Runtime.CompilerServices.InternalsVisibleToAttribute';
const IGNORES_ACCESS = 'System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute';

export const ACCESS_WORDS = ['private', 'private', 'private protected', 'internal', 'protected', 'protected internal', 'public'];

function names(module: Module, attribute: string, other: Module): boolean {
  const wanted = other.name.toLowerCase();
  return module.assembly.attributes.some(
    (each) => each.typeName === attribute && each.firstString?.split(',')[0].trim().toLowerCase() === wanted,
  );
}

function isWithinHeir(user: TypeDef | null, home: TypeDef): boolean {
  if (user === null) return false;
  const inherits = home.isInterface ? user.type.allInterfaces.some(({ def }) => def === home) : user.type.baseInstance(home) !== null;
  return inherits || hasMissingBase(user) || isWithinHeir(user.declaring, home);
}

/** What such a type inherits cannot be told. */
export function hasMissingBase(def: TypeDef): boolean {
  const base = def.baseType?.def;
  return def.isMissing || (base != null && hasMissingBase(base));
}

/** By its own access alone: the type that declares it is asked about by itself. */
export function isAccessible(target: Declared, user: TypeDef): boolean {
  const { access, declaring, module } = target;
  if (access === Access.Public || module === user.module) return true;
  const isHeir = declaring !== null && isWithinHeir(user, declaring);
  if (access >= Access.Protected && isHeir) return true;
  const needsFriend = access === Access.Internal || access === Access.ProtectedInternal || (access === Access.PrivateProtected && isHeir);
  return (needsFriend && names(module, SHOWS_INTERNALS, user.module)) || names(user.module, IGNORES_ACCESS, module);
}

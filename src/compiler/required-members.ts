// A `required` member is only a mark, which the compiler checks at each `new`. The runtime knows nothing of it.

import { EMPTY } from '../metadata/lists.ts';
import type { Method } from '../symbols/members.ts';
import type { TypeDef } from '../symbols/type-def.ts';

export const REQUIRED = 'System.Runtime.CompilerServices.RequiredMemberAttribute';
const SETS_REQUIRED = 'System.Diagnostics.CodeAnalysis.SetsRequiredMembersAttribute';

const namesByType = new WeakMap<TypeDef, readonly string[]>();

/** The names of a type's required members, with those that it inherits. */
export function requiredNames(def: TypeDef): readonly string[] {
  let names = namesByType.get(def);
  if (names !== undefined) return names;
  // A damaged file may make a type its own base.
  namesByType.set(def, EMPTY);
  const base = def.baseType?.def;
  names = base ? requiredNames(base) : EMPTY;
  if (def.hasAttribute(REQUIRED))
    names = [...names, ...[...def.fields, ...def.properties].filter((member) => member.hasAttribute(REQUIRED)).map(({ name }) => name)];
  namesByType.set(def, names);
  return names;
}

/** The members that an object initializer must set after this constructor. */
export function requiredAfter(ctor: Method): readonly string[] {
  const names = requiredNames(ctor.declaring);
  return names.length > 0 && ctor.definition.hasAttribute(SETS_REQUIRED) ? EMPTY : names;
}

// Which method a virtual call reaches on a given type.

import type { Method } from './members.ts';
import type { Type } from './type.ts';

export function overrides(candidate: Method, { definition }: Method): boolean {
  for (let method: Method | null = candidate; method !== null; method = method.overridden)
    if (method.definition === definition || method.explicitOverrides.some((other) => other.definition === definition)) return true;
  return false;
}

/** The override of a method that an object of just this type has, if any. */
export function overriderOf(type: Type | null, method: Method): Method | null {
  for (let owner = type; owner?.def && owner.def !== method.declaring; owner = owner.baseType) {
    const found = owner.def.methodsNamed(method.name).find((candidate) => candidate.isVirtual && overrides(candidate, method));
    if (found) return found;
  }
  return null;
}

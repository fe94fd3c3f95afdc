// Types that a compiler makes up, and whose names C# cannot write.

import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { isBracketed } from './names/members.ts';
import { isAnonymousDelegateName } from './names/types.ts';
import { hasAnonymousName } from './shapes/anonymous-types.ts';
import { isAsCompiled } from './shapes/index.ts';

export function isAnonymousType(def: TypeDef): boolean {
  return isBracketed(def.name) && hasAnonymousName(def) && isAsCompiled(def);
}

/** Whether an anonymous type, or a delegate type that the compiler made up for a lambda, occurs in it. */
export function isUnspeakable(type: Type): boolean {
  const { def, args } = type;
  if (def === null) return type.element !== type && isUnspeakable(type.element);
  if (isBracketed(def.name) && (isAnonymousType(def) || (isAnonymousDelegateName(def.name) && isAsCompiled(def)))) return true;
  return args.length > 0 && args.some(isUnspeakable);
}

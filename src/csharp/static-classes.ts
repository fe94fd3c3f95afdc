// What C# asks of a static class and of an extension method's class. Other languages ask less.

import { Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import type { TypeDef } from '../symbols/type-def.ts';

export function canBeStatic({ baseType, interfaces, methods, fields }: TypeDef): boolean {
  const hasNoBases = baseType?.known === Known.Object && interfaces.length === 0;
  return hasNoBases && methods.every((method) => method.isStatic) && fields.every((field) => field.isStatic);
}

const holdsExtensions = new WeakMap<TypeDef, boolean>();

export function mayDeclareExtensions(def: TypeDef): boolean {
  const known = holdsExtensions.get(def) ?? (def.declaring === null && def.arity === 0 && canBeStatic(def));
  holdsExtensions.set(def, known);
  return known;
}

/** Whether C# can use the method as an extension. One of the input must also be declared as such again. */
export function isUsableExtension(method: Method): boolean {
  if (!method.isExtension) return false;
  const { declaring, module } = method;
  return module === module.system.main ? mayDeclareExtensions(declaring) : declaring.declaring === null;
}

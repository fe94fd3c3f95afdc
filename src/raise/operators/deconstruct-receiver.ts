// A deconstruction names no method: C# looks for `Deconstruct` on the type of the value. An upcast leaves no instruction,
// so the type that the IL shows may have a nearer method than the one that it calls.

import { Operand } from '../../csharp/operand.ts';
import { elementsOf } from '../../csharp/type-facts.ts';
import type { Method } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { siteOf } from '../creation/countable.ts';
import type { Cursor } from '../cursor.ts';

/**
 * The type that a value must have for its deconstruction to call `method`. That is its own type if possible, then the type that
 * declares the method, and otherwise null.
 */
export function receiverTypeFor(method: Method, type: Type, cursor: Cursor): Type | null {
  if (findsOnly(method, type, cursor)) return type;
  const declared = method.isStatic ? method.parameterTypes[0].withoutRef : method.owner;
  return type.kind !== TypeKind.Parameter && findsOnly(method, declared, cursor) ? declared : null;
}

function findsOnly(method: Method, type: Type, { context: { binder }, body }: Cursor): boolean {
  // A tuple is taken apart without any call.
  if (elementsOf(type) !== null) return false;
  if (type === method.owner) return true;
  const count = method.parameterTypes.length - (method.isStatic ? 1 : 0);
  const found = binder
    .lookup(siteOf(body), new Operand(type), method.name, 0, true)
    .methods.filter((one) => one.parameterTypes.length === count);
  if (!method.isStatic) {
    const original = binder.originalOf(method).definition;
    const isCalled = (one: Method): boolean => binder.originalOf(one).definition === original;
    return found.some(isCalled) && found.every((one) => isCalled(one) || isHiddenBy(one, method));
  }
  const hasRivals = method.declaring
    .methodsNamed(method.name)
    .some((one) => one !== method.definition && one.parameterTypes.length === count + 1);
  return found.length === 0 && (!hasRivals || type === method.parameterTypes[0].withoutRef);
}

function isHiddenBy(inherited: Method, method: Method): boolean {
  for (let base = method.owner.baseType; base !== null; base = base.baseType) if (base === inherited.owner) return true;
  return false;
}

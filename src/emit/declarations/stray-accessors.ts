// F# overrides and implements a property with bare methods named `get_X` and `set_X`. C# can do that only with a property.

import { type Event, type Method, Property } from '../../symbols/members.ts';
import { isSpelledAsAccessor } from './roles.ts';

const ACCESSOR_NAME = /^(?:get|set|add|remove)_/;

const standIns = new WeakMap<Method, Property>();

/** Named like an accessor, but of no property or event that C# can declare. */
export function isStrayAccessor(method: Method): boolean {
  return ACCESSOR_NAME.test(method.name) && !isSpelledAsAccessor(method);
}

function overriddenProperty(method: Method): Property | null {
  for (let base = method.overridden; base !== null; base = base.overridden) if (isSpelledAsAccessor(base)) return base.property;
  return null;
}

/** The property or event in whose declaration a method is written. */
export function declaredOwnerOf(method: Method): Property | Event | null {
  if (isSpelledAsAccessor(method)) return method.association;
  const inherited = method.isOverride && isStrayAccessor(method) ? overriddenProperty(method) : null;
  if (!inherited) return null;
  if (!standIns.has(method)) {
    const property = new Property(method.declaring, 0, inherited.name);
    const find = (prefix: string): Method | null =>
      method.declaring.methodsNamed(prefix + method.name.slice(prefix.length)).find((other) => overriddenProperty(other) === inherited) ??
      null;
    property.getter = find('get_');
    property.setter = find('set_');
    for (const accessor of [property.getter, property.setter]) if (accessor) standIns.set(accessor, property);
  }
  return standIns.get(method) ?? null;
}

// .NET's default equality and order.

import { compareDecimals, formatDecimal } from '../../csharp/decimal.ts';
import type { Type } from '../../symbols/type.ts';
import { madeText, scanned, spendSteps } from './budget.ts';
import { raise, UnsupportedError } from './errors.ts';
import { memberValues } from './host.ts';
import { fullNameOf, isRecord, isTuple, isUserType } from './types.ts';
import { Box, Composite, DateTime, Instance, isDecimal, Plain, TypeValue } from './values.ts';

const identities = new WeakMap<object, number>();
let identityCount = 0;

/** Whether a user's type has its own code for a method of `object`. */
export function overrides(type: Type | null, name: string): boolean {
  return type !== null && isUserType(type) && (type.def?.methodsNamed(name).some((m) => m.isOverride) || overrides(type.baseType, name));
}

export function keyText(value: unknown): string {
  const key = keyOf(value);
  if (typeof key !== 'object' || key === null) return typeof key === 'string' ? `${key.length}"${key}` : String(key);
  if (!identities.has(key)) identities.set(key, identityCount++);
  return `#${identities.get(key)}`;
}

/** A `Map` key that is the same for two values just when they are equal. Made-up keys start with a NUL. */
export function keyOf(value: unknown): unknown {
  if (typeof value === 'string') return scanned(value).charCodeAt(0) === 0 ? `\0${value}` : value;
  if (value instanceof DateTime) return value.ticks;
  if (isDecimal(value)) return value.scale === 0 ? formatDecimal(value) : formatDecimal(value).replace(/\.?0*$/, '');
  if (!(value instanceof Instance)) return value;
  const { type } = value;
  if (value instanceof Box) return madeText(`\0${type.id}:${keyText(value.value)}`);
  if (value instanceof Composite) return madeText(`\0${type.id}(${value.values.map(keyText)})`);
  if (value instanceof TypeValue) return value.denoted;
  if (value instanceof Plain) {
    if (!isRecord(type) && overrides(type, 'Equals')) throw new UnsupportedError(`${fullNameOf(type)}.Equals(object)`);
    if (isRecord(type) || type.isValueType) return madeText(`\0${type.id}(${memberValues(value).map(keyText)})`);
  }
  return value.host ?? value;
}

export function areEqual(a: unknown, b: unknown): boolean {
  if (typeof a === 'string') scanned(a);
  if (a === b) return true;
  return typeof a === 'object' ? keyOf(a) === keyOf(b) : Number.isNaN(a) && Number.isNaN(b);
}

/** Negative, zero or positive. Null comes first, and NaN next. */
export function compare(a: unknown, b: unknown): number {
  spendSteps(1);
  if (typeof a === 'string') scanned(a);
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? -1 : 1;
  if (typeof a !== 'object' && typeof a === typeof b) {
    const [x, y] = [a as number, b as number];
    return x < y ? -1 : x > y ? 1 : Number(Number.isNaN(y)) - Number(Number.isNaN(x));
  }
  if (a instanceof DateTime && b instanceof DateTime) return compare(a.ticks, b.ticks);
  if (isDecimal(a) && isDecimal(b)) return compareDecimals(a, b);
  if (a instanceof Box && b instanceof Box && a.type === b.type) return compare(a.value, b.value);
  if (a instanceof Composite && b instanceof Composite && isTuple(a.type))
    return a.values.reduce((order: number, part, i) => order || compare(part, b.values[i]), 0);
  if (a instanceof Plain && a.type.allInterfaces.some((face) => face.def?.name === 'IComparable'))
    throw new UnsupportedError(`${fullNameOf(a.type)}.CompareTo`);
  return raise('Argument', 'The values must be of one type, which implements IComparable.');
}

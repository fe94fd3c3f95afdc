// What the running code asks about types: names, defaults, boxing and casts.

import { Binder } from '../../csharp/binder.ts';
import { LATEST_VERSION } from '../../csharp/language.ts';
import { isNativeCode, isNumericCode } from '../../csharp/numeric.ts';
import { StandardConversions } from '../../csharp/standard-conversions.ts';
import { Access } from '../../metadata/flags.ts';
import { frameworkHomeOf } from '../../metadata/framework.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { roleOf } from '../../trees/synthetic-types.ts';
import { nullReference, raise, UnsupportedError } from './errors.ts';
import { Box, Composite, DateTime, Instance, Plain } from './values.ts';

export function memoize<K extends object, V>(make: (key: K) => V): (key: K) => V {
  const cache = new WeakMap<K, V>();
  return (key) => {
    let value = cache.get(key);
    if (value === undefined) {
      value = make(key);
      cache.set(key, value);
    }
    return value;
  };
}

export function systemOf(type: Type): TypeSystem {
  if (type.def !== null) return type.def.module.system;
  if (type.element === type) throw new UnsupportedError(`The type ${type}`);
  return systemOf(type.element);
}

/** As `Type.ToString()` gives it. */
export function fullNameOf(type: Type): string {
  if (type.kind === TypeKind.Array) return fullNameOf(type.element) + type.rankSuffix;
  return type.def === null ? String(type) : type.def.fullName + (type.args.length > 0 ? `[${type.args.map(fullNameOf)}]` : '');
}

export function isBig(code: Known): boolean {
  return code === Known.Int64 || code === Known.UInt64 || isNativeCode(code);
}

export function isTimeSpan(type: Type): boolean {
  return type.def?.fullName === 'System.TimeSpan';
}

export function isTuple(type: Type): boolean {
  return /^System\.(?:Value)?Tuple`[1-7]$/.test(type.def?.fullName ?? '');
}

/** A shape, or a class, struct or interface from the user's assemblies. */
export const isUserType = memoize((type: Type): boolean => {
  const { def } = type;
  if (def === null || type.known !== Known.None || type.isEnum || type.isDelegate) return false;
  const role = roleOf(type);
  return role === null ? !frameworkHomeOf(def.namespace, def.outermost.metadataName) : role === 'shape';
});

export function isRecord(type: Type): boolean {
  return type.def !== null && type.def.methodsNamed('PrintMembers').length > 0;
}

export interface DataMember {
  readonly name: string;
  readonly type: Type;
}

/** The public instance fields and readable properties of a user's type, inherited ones first. */
export const dataMembersOf = memoize((type: Type): readonly DataMember[] => {
  const { def, baseType } = type;
  if (def === null || !isUserType(type)) return [];
  const members = new Map((baseType ? dataMembersOf(baseType) : []).map((member) => [member.name, member.type]));
  for (const { name, getter } of def.properties) {
    if (getter?.access === Access.Public && !getter.isStatic && getter.parameterTypes.length === 0)
      members.set(name, type.member(getter).returnType);
  }
  for (const field of def.fields) if (field.access === Access.Public && !field.isStatic) members.set(field.name, type.member(field).type);
  return [...members].map(([name, memberType]) => ({ name, type: memberType }));
});

/** The names of a `Composite`'s values; null for a type that is not one. */
export const partNamesOf = memoize((type: Type): readonly string[] | null => {
  if (type.known === Known.KeyValuePair) return ['Key', 'Value'];
  if (isTuple(type)) return type.args.map((_, i) => `Item${i + 1}`);
  return roleOf(type) === 'anonymous' ? (type.def?.properties.map(({ name }) => name) ?? null) : null;
});

export function defaultOf(type: Type): unknown {
  const { code } = type;
  if (!type.isValueType || code === Known.Nullable) return null;
  if (code === Known.Boolean) return false;
  if (code === Known.Decimal) return { units: 0n, scale: 0 };
  if (isBig(code) || isTimeSpan(type)) return 0n;
  if (isNumericCode(code)) return 0;
  if (code === Known.DateTime) return new DateTime(0n);
  if (partNamesOf(type)) return new Composite(type, type.args.map(defaultOf));
  if (isUserType(type)) return new Plain(type);
  throw new UnsupportedError(`default(${fullNameOf(type)})`);
}

/** A value of the given static type, as an `object`. */
export function box(value: unknown, type: Type): unknown {
  return value === null || !type.isValueType ? value : new Box(type.withoutNullable, value);
}

/** `near` is any type, by which to find `string`. */
export function typeOfValue(value: unknown, near: Type): Type {
  return value instanceof Instance ? value.type : systemOf(near).type(Known.String);
}

const conversionsOf = memoize((system: TypeSystem) => new StandardConversions(new Binder(system, LATEST_VERSION)));

export function isAssignable(from: Type, to: Type): boolean {
  return from === to || (!to.isValueType && conversionsOf(systemOf(to)).inherits(from, to));
}

/** `value is type`, for a reference or a box. */
export function isInstanceOf(value: unknown, type: Type): boolean {
  return value !== null && isAssignable(typeOfValue(value, type), type.withoutNullable);
}

/** `(type)value`, for a reference or a box. */
export function cast(value: unknown, type: Type): unknown {
  if (value === null) return type.isValueType && type.known !== Known.Nullable ? nullReference() : null;
  // An enum and its underlying type unbox as each other, but not into a nullable.
  const isAlike = value instanceof Box && isNumericCode(type.code) && value.type.code === type.code;
  if (isAlike || isInstanceOf(value, type)) return type.isValueType ? (value as Box).value : value;
  return raise('InvalidCast', `Unable to cast object of type '${fullNameOf(typeOfValue(value, type))}' to type '${fullNameOf(type)}'.`);
}

export function castOrNull(value: unknown, type: Type): unknown {
  return isInstanceOf(value, type) ? cast(value, type) : null;
}

/** The `T` of the `IEnumerable<T>` that a type is or implements, or else `object`. */
export function elementTypeOf(type: Type): Type {
  if (type.kind === TypeKind.Array) return type.element;
  return [type, ...type.allInterfaces].find(({ known }) => known === Known.IEnumerableOfT)?.args[0] ?? systemOf(type).type(Known.Object);
}

export interface EnumMember {
  readonly name: string;
  readonly value: number | bigint;
  readonly bits: bigint;
}

/** In order of their unsigned values. */
export const enumMembersOf = memoize((type: Type): readonly EnumMember[] =>
  (type.def?.fields ?? [])
    .filter((field) => field.isConst)
    .map(({ name, constant }) => ({ name, value: constant as number | bigint, bits: BigInt.asUintN(64, BigInt(constant ?? 0)) }))
    .sort((a, b) => Number(a.bits - b.bits)),
);

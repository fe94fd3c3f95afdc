// Values as the host program holds them. Whatever comes in is checked against its C# type, and wrapped rather than copied.

import { type Decimal, formatDecimal, parseDecimal } from '../../csharp/decimal.ts';
import { isNumericCode } from '../../csharp/numeric.ts';
import { admitsNull, invokeOf } from '../../csharp/type-facts.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { keepingBudget } from './budget.ts';
import { fieldsOf, fromDate, parseDateTime, TICKS, toUniversal } from './calendar.ts';
import { UnsupportedError } from './errors.ts';
import { rangeOf } from './numbers.ts';
import { HostTable, Table } from './tables.ts';
import {
  box,
  dataMembersOf,
  defaultOf,
  elementTypeOf,
  enumMembersOf,
  fullNameOf,
  isAssignable,
  isBig,
  isTimeSpan,
  isTuple,
  isUserType,
  memoize,
  partNamesOf,
  systemOf,
} from './types.ts';
import {
  Box,
  type Codec,
  Collection,
  Composite,
  collect,
  type DateTime,
  DateTimeKind,
  Delegate,
  type Fn,
  Instance,
  Items,
  Plain,
  Sequence,
  same,
  TypeValue,
} from './values.ts';

/** Gives undefined for a value that does not fit. */
type Reader = (host: unknown) => unknown;

function describe(host: unknown): string {
  if (typeof host === 'number' || typeof host === 'bigint' || host === null || host === undefined) return String(host);
  return Array.isArray(host) ? 'an array' : typeof host === 'object' ? 'an object' : `a ${typeof host}`;
}

/** `place` names the parameter, variable or member for the message. */
export function readerOf(type: Type, place: string): Reader {
  const read = tolerantReaderOf(type);
  const isNullable = admitsNull(type);
  return (host) => {
    const value = host === null || host === undefined ? (isNullable ? null : undefined) : read(host);
    if (value === undefined) throw new TypeError(`${place} has the type ${type}, which cannot hold ${describe(host)}`);
    return value;
  };
}

const codecOf = memoize((type: Type): Codec => ({ read: readerOf(type, 'A value'), write: writerOf(type) }));

const tolerantReaderOf = memoize((declared: Type): Reader => {
  const type = declared.withoutNullable;
  const { code } = type;
  if (code === Known.String) return (host) => (typeof host === 'string' ? host : undefined);
  if (code === Known.Boolean) return (host) => (typeof host === 'boolean' ? host : undefined);
  if (isNumericCode(code)) return numberReader(type);
  if (code === Known.DateTime) return readDateTime;
  if (isTimeSpan(type)) return (host) => (Number.isFinite(host) ? BigInt(Math.round(Number(host) * 1e4)) : undefined);
  if (invokeOf(type)) return (host) => (typeof host === 'function' ? readDelegate(type, host as Fn) : undefined);
  if (isUserType(type)) return (host) => (typeof host === 'object' ? new Plain(type, host) : undefined);
  const names = partNamesOf(type);
  if (names) {
    const part = (host: object, i: number): unknown => (Array.isArray(host) ? host[i] : propertyOf(host, names[i]));
    const parts = (host: object): unknown[] => type.args.map((arg, i) => codecOf(arg).read(part(host, i)));
    return (host) => (typeof host === 'object' && host ? new Composite(type, parts(host)) : undefined);
  }
  if (type.isValueType) throw new UnsupportedError(`The type ${fullNameOf(type)}`);
  return referenceReader(type);
});

function numberReader(type: Type): Reader {
  const { code } = type;
  if (isFloatCode(code)) return (host) => (typeof host !== 'number' ? undefined : code === Known.Single ? Math.fround(host) : host);
  if (code === Known.Decimal) return (host) => (typeof host === 'object' ? undefined : (parseDecimal(String(host)) ?? undefined));
  const big = isBig(code);
  const [least, most] = rangeOf(code).map((limit) => (big ? limit : Number(limit)));
  return (host) => {
    if (typeof host === 'string') {
      if (type.isEnum) return enumMembersOf(type).find(({ name }) => name === host)?.value;
      return code === Known.Char && host.length === 1 ? host.charCodeAt(0) : undefined;
    }
    if (typeof host !== 'bigint' && !(typeof host === 'number' && Number.isSafeInteger(host))) return undefined;
    return host < least || host > most ? undefined : big ? BigInt(host) : Number(host) + 0;
  };
}

function readDateTime(host: unknown): DateTime | undefined {
  if (typeof host === 'string') return parseDateTime(host) ?? undefined;
  return host instanceof Date && !Number.isNaN(host.getTime()) ? fromDate(host) : undefined;
}

function readDelegate(type: Type, host: Fn): Delegate {
  const { parameterTypes, returnType } = signatureOf(type);
  const result = returnType.known === Known.Void ? () => null : codecOf(returnType).read;
  return new Delegate(type, (...args) => result(host(...parameterTypes.map((parameter, i) => writerOf(parameter)(args[i])))), host);
}

export function signatureOf(delegate: Type): { readonly parameterTypes: readonly Type[]; readonly returnType: Type } {
  const invoke = invokeOf(delegate);
  if (invoke === null || invoke.parameterTypes.some((type) => type.isByRef)) throw new UnsupportedError(`The delegate ${delegate}`);
  return invoke;
}

/** The C# type that a host value has when only `object` or an interface is declared. */
function naturalType(host: unknown, declared: Type): Type {
  const system = systemOf(declared);
  if (typeof host === 'string') return system.type(Known.String);
  if (typeof host === 'number') return system.type((host | 0) === host ? Known.Int32 : Known.Double);
  if (typeof host === 'bigint') return system.type(Known.Int64);
  if (typeof host === 'boolean') return system.type(Known.Boolean);
  if (host instanceof Date) return system.type(Known.DateTime);
  const element = elementTypeOf(declared);
  const generic = (name: string, args: readonly Type[]): Type =>
    system.frameworkType('System.Collections.Generic', name)?.instantiate(args) ?? declared;
  if (Array.isArray(host)) {
    const isList = declared.known === Known.List || declared.known === Known.IList || declared.known === Known.ICollection;
    return isList ? system.generic(Known.List, element) : element.arrayOf();
  }
  if (host instanceof Set) return generic('HashSet`1', [element]);
  if (element.known === Known.KeyValuePair && (host instanceof Map || !isIterable(host))) return generic('Dictionary`2', element.args);
  return host instanceof Map ? generic('Dictionary`2', [element, element]) : system.type(Known.Object);
}

function isIterable(host: unknown): host is Iterable<unknown> {
  return typeof host === 'object' && host !== null && Symbol.iterator in host;
}

function referenceReader(declared: Type): Reader {
  const isSequence = declared.known === Known.IEnumerableOfT || /^(?:IEnumerable|IQueryable)$/.test(declared.def?.name ?? '');
  return (host) => {
    const isArray = declared.kind === TypeKind.Array && declared.rank === 0 && Array.isArray(host);
    const type = isArray ? declared : naturalType(host, declared);
    if (!isAssignable(type, declared)) {
      if (!isSequence || !isIterable(host)) return undefined;
      const { read } = codecOf(elementTypeOf(declared));
      return new Sequence(declared, () => mapped(host, read), host);
    }
    if (type.isValueType || typeof host === 'string') return box(codecOf(type).read(host), type);
    if (Array.isArray(host)) return new Items(type, host, codecOf(type.args[0] ?? type.element));
    if (typeof host !== 'object' && typeof host !== 'function') return undefined;
    if (type.known === Known.Object) return new Plain(type, host);
    const stored = host instanceof Set || host instanceof Map ? host : new Map(Object.entries(host as object));
    return new HostTable(type, stored, codecOf(type.args[0]), codecOf(type.args[type.args.length - 1]));
  };
}

function* mapped(elements: Iterable<unknown>, map: Reader): Iterable<unknown> {
  for (const element of elements) yield map(element);
}

/** A class's getters count, but nothing that every object inherits. */
function propertyOf(host: object, name: string): unknown {
  return name in Object.prototype && !Object.hasOwn(host, name) ? undefined : (host as Record<string, unknown>)[name];
}

/** Reads one field or property of a user's object. */
export function memberReader(owner: Type, name: string, type: Type): (object: Plain) => unknown {
  const read = readerOf(type, `${owner}.${name}`);
  return ({ host, assigned }) => (host === null ? (assigned?.get(name) ?? defaultOf(type)) : read(propertyOf(host, name)));
}

export function memberValues(object: Plain): unknown[] {
  return dataMembersOf(object.type).map(({ name, type }) => memberReader(object.type, name, type)(object));
}

export const writerOf = memoize((declared: Type): ((value: unknown) => unknown) => {
  const type = declared.withoutNullable;
  const orNull = <T>(write: (value: T) => unknown) => {
    return (value: unknown): unknown => (value === null ? null : write(value as T));
  };
  if (type.known === Known.Void) return () => undefined;
  if (type.known === Known.Char) return orNull(String.fromCharCode);
  if (type.known === Known.Decimal) return orNull<Decimal>(formatDecimal);
  if (type.known === Known.DateTime)
    return orNull<DateTime>((value) => fieldsOf(value.kind === DateTimeKind.Local ? toUniversal(value) : value));
  if (isTimeSpan(type)) return orNull<bigint>((ticks) => Number(ticks) / Number(TICKS.Millisecond));
  return isNumericCode(type.code) || type.known === Known.Boolean || type.known === Known.String ? same : writeObject;
});

/** What the lambda made is written once, so that it keeps its identity and may refer to itself. */
let written: Map<Instance, unknown> | null = null;

function writeObject(value: unknown): unknown {
  if (!(value instanceof Instance)) return value;
  if (value.host !== null) return value.host;
  const outer = written;
  written ??= new Map();
  try {
    if (!written.has(value)) written.set(value, copyOut(value));
    return written.get(value);
  } finally {
    written = outer;
  }
}

function copyOut(value: Instance): unknown {
  const { type } = value;
  if (value instanceof Box) return writerOf(type)(value.value);
  if (value instanceof TypeValue) return fullNameOf(value.denoted);
  if (value instanceof Delegate) {
    const { parameterTypes, returnType } = signatureOf(type);
    return keepingBudget((...args: unknown[]) =>
      writerOf(returnType)(value.call(...parameterTypes.map((parameter, i) => codecOf(parameter).read(args[i])))),
    );
  }
  if (value instanceof Collection) return copyCollection(value);
  // `fromEntries` defines properties, so that a member called `__proto__` is one like any other.
  if (value instanceof Composite) {
    const parts = value.values.map((part, i) => writerOf(type.args[i])(part));
    return isTuple(type) ? parts : Object.fromEntries(partNamesOf(type)?.map((name, i) => [name, parts[i]]) ?? []);
  }
  const values = value instanceof Plain ? memberValues(value) : [];
  return Object.fromEntries(dataMembersOf(type).map((member, i) => [member.name, writerOf(member.type)(values[i])]));
}

function copyCollection(collection: Collection): unknown {
  const { type } = collection;
  const copy = !(collection instanceof Table) ? ([] as unknown[]) : collection.isSet ? new Set() : new Map();
  written?.set(collection, copy);
  if (copy instanceof Map) {
    for (const [key, value] of (collection as Table).entries()) copy.set(writerOf(type.args[0])(key), writerOf(type.args[1])(value));
    return copy;
  }
  const write = writerOf(elementTypeOf(type));
  for (const element of collect(collection)) {
    if (copy instanceof Set) copy.add(write(element));
    else copy.push(write(element));
  }
  return 'key' in collection ? Object.assign(copy, { Key: writerOf(type.args[0])(collection.key) }) : copy;
}

// Values while a lambda runs. The static type says how to read a primitive: a `char` or an enum is a number, and 64-bit
// integers and a `TimeSpan`'s ticks are bigints. `T?` is null or a `T`. Every reference but a string knows its own type.

import type { Decimal } from '../../csharp/decimal.ts';
import type { Type } from '../../symbols/type.ts';
import { allocate, grown, OBJECT_SIZE, spendElements, spendSteps } from './budget.ts';
import { raise } from './errors.ts';

export type Fn = (...args: unknown[]) => unknown;

/** Between a value as the host program holds it and as a lambda does. */
export interface Codec {
  read(host: unknown): unknown;
  write(value: unknown): unknown;
}

export const same = <T>(value: T): T => value;
const AS_IS: Codec = { read: same, write: same };

export enum DateTimeKind {
  Unspecified,
  Utc,
  Local,
}

export class DateTime {
  readonly ticks: bigint;
  readonly kind: DateTimeKind;

  constructor(ticks: bigint, kind = DateTimeKind.Unspecified) {
    this.ticks = ticks;
    this.kind = kind;
  }
}

export function isDecimal(value: unknown): value is Decimal {
  return typeof value === 'object' && value !== null && 'units' in value;
}

export abstract class Instance {
  readonly type: Type;
  /** The host's own object that this stands for. Each read wraps it anew, so it is the identity. */
  readonly host: object | null;

  constructor(type: Type, host: object | null = null) {
    this.type = type;
    this.host = host;
    if (host === null) spendElements(OBJECT_SIZE);
  }
}

export class Box extends Instance {
  readonly value: unknown;

  constructor(type: Type, value: unknown) {
    super(type);
    this.value = value;
  }
}

/** An anonymous object, a tuple or a `KeyValuePair`: one value for each type argument. */
export class Composite extends Instance {
  readonly values: unknown[];

  constructor(type: Type, values: unknown[]) {
    super(type);
    this.values = values;
  }
}

/** An object of one of the user's types. One that the lambda made has no `host`, and keeps its members in `assigned`. */
export class Plain extends Instance {
  assigned: Map<string, unknown> | null = null;
}

export class Delegate extends Instance {
  readonly call: Fn;

  constructor(type: Type, call: Fn, host: object | null = null) {
    super(type, host);
    this.call = call;
  }
}

/** A `System.Type`, which only tells its name. */
export class TypeValue extends Instance {
  readonly denoted: Type;

  constructor(type: Type, denoted: Type) {
    super(type);
    this.denoted = denoted;
  }
}

/** A `StringComparer`, or the invariant culture. */
export class Comparer extends Instance {
  readonly fold: (text: string) => string;

  constructor(type: Type, fold: (text: string) => string) {
    super(type);
    this.fold = fold;
  }
}

export abstract class Collection extends Instance {
  abstract [Symbol.iterator](): Iterator<unknown>;
}

/** Pays a step for each element that is asked for. */
export function* counted<T>(elements: Iterable<T>): Generator<T> {
  for (const element of elements) {
    spendSteps(1);
    yield element;
  }
}

/** Its elements are made anew for each enumeration. */
export class Sequence extends Collection {
  private readonly open: () => Iterable<unknown>;

  constructor(type: Type, open: () => Iterable<unknown>, host: object | null = null) {
    super(type, host);
    this.open = open;
  }

  [Symbol.iterator](): Iterator<unknown> {
    return counted(this.open());
  }
}

export function modified(): never {
  return raise('InvalidOperation', 'Collection was modified; enumeration operation may not execute.');
}

/** An array or a list. With a codec, it is a live view of the host's array. */
export class Items extends Collection {
  readonly stored: unknown[];
  readonly codec: Codec;
  /** Of an array with several dimensions. */
  lengths: readonly number[] | null = null;

  constructor(type: Type, stored: unknown[], codec = AS_IS) {
    super(type, codec === AS_IS ? null : stored);
    this.stored = stored;
    this.codec = codec;
  }

  get size(): number {
    return this.stored.length;
  }

  at(index: number): unknown {
    return this.codec.read(this.stored[index]);
  }

  *[Symbol.iterator](): Iterator<unknown> {
    const { size } = this;
    for (let i = 0; i < size; i++) {
      spendSteps(1);
      yield this.at(i);
      if (this.size !== size) modified();
    }
  }
}

/** What `Enumerable` calls a source. */
export type Source = Collection | string;

export function elementsOf(source: Source): Iterable<unknown> {
  return typeof source === 'string' ? counted(eachCode(source)) : source;
}

function* eachCode(text: string): Iterable<number> {
  for (let i = 0; i < text.length; i++) yield text.charCodeAt(i);
}

export function codesOf(text: string): number[] {
  return Array.from({ length: allocate(text.length) }, (_, i) => text.charCodeAt(i));
}

/** How many elements of the budget it takes to keep a value. */
export function sizeOf(value: unknown): number {
  return typeof value === 'number' || typeof value === 'boolean' || value === null ? 1 : OBJECT_SIZE;
}

export function collect(elements: Iterable<unknown>): unknown[] {
  const all: unknown[] = [];
  for (const element of elements) grown(all.push(element), sizeOf(element));
  return all;
}

export function arrayOf(source: Source): unknown[] {
  return collect(elementsOf(source));
}

export function isSameReference(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (a instanceof TypeValue) return b instanceof TypeValue && a.denoted === b.denoted;
  return a instanceof Instance && b instanceof Instance && a.host !== null && a.host === b.host;
}

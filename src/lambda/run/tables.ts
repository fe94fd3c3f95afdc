// Dictionaries and sets: the lambda's own, and live views of the host's `Map` and `Set`.

import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { grown, madeText, OBJECT_SIZE, scanned, spendSteps } from './budget.ts';
import { keyOf } from './equality.ts';
import { elementTypeOf } from './types.ts';
import { type Codec, Collection, type Comparer, Composite, counted, modified } from './values.ts';

export type Entry = readonly [key: unknown, value: unknown];

/** A set is a table whose values are all null. */
export abstract class Table extends Collection {
  abstract readonly size: number;
  /** Undefined where the key is absent. */
  abstract get(key: unknown): unknown;
  abstract set(key: unknown, value: unknown): void;
  abstract delete(key: unknown): boolean;
  abstract entries(): Iterable<Entry>;
  comparer: Comparer | null = null;

  get isSet(): boolean {
    return this.type.args.length === 1;
  }

  has(key: unknown): boolean {
    return this.get(key) !== undefined;
  }

  add(key: unknown, value: unknown = null): boolean {
    if (this.has(key)) return false;
    this.set(key, value);
    return true;
  }

  *[Symbol.iterator](): Iterator<unknown> {
    const { size } = this;
    const pair = this.isSet ? null : elementTypeOf(this.type);
    for (const [key, value] of this.entries()) {
      yield pair ? new Composite(pair, [key, value]) : key;
      if (this.size > size) modified();
    }
  }
}

/** The value as a string comparer sees it. */
export function folded(comparer: Comparer | null | undefined, value: unknown): unknown {
  return comparer && typeof value === 'string' ? madeText(comparer.fold(scanned(value))) : value;
}

export function keyUnder(comparer: Comparer | null | undefined, value: unknown): unknown {
  return keyOf(folded(comparer, value));
}

export class OwnTable extends Table {
  private readonly map = new Map<unknown, Entry>();

  constructor(type: Type, comparer: Comparer | null = null) {
    super(type);
    this.comparer = comparer;
  }

  get size(): number {
    return this.map.size;
  }

  get(key: unknown): unknown {
    return this.map.get(keyUnder(this.comparer, key))?.[1];
  }

  set(key: unknown, value: unknown): void {
    const id = keyUnder(this.comparer, key);
    const earlier = this.map.get(id);
    if (earlier === undefined) grown(this.size + 1, 2 * OBJECT_SIZE);
    this.map.set(id, [earlier?.[0] ?? key, value]);
  }

  delete(key: unknown): boolean {
    return this.map.delete(keyUnder(this.comparer, key));
  }

  entries(): Iterable<Entry> {
    return counted(this.map.values());
  }
}

export class HostTable extends Table {
  private readonly stored: Map<unknown, unknown> | Set<unknown>;
  private readonly keys: Codec;
  private readonly values: Codec;

  constructor(type: Type, stored: Map<unknown, unknown> | Set<unknown>, keys: Codec, values: Codec) {
    super(type, stored);
    this.stored = stored;
    this.keys = keys;
    this.values = values;
  }

  get size(): number {
    return this.stored.size;
  }

  get(key: unknown): unknown {
    const held = this.heldKey(key);
    if (!this.stored.has(held)) return undefined;
    return this.stored instanceof Map ? this.values.read(this.stored.get(held)) : null;
  }

  set(key: unknown, value: unknown): void {
    grown(this.size, OBJECT_SIZE);
    if (this.stored instanceof Map) this.stored.set(this.heldKey(key), this.values.write(value));
    else this.stored.add(this.heldKey(key));
  }

  delete(key: unknown): boolean {
    return this.stored.delete(this.heldKey(key));
  }

  *entries(): Iterable<Entry> {
    for (const [key, value] of counted<[unknown, unknown]>(this.stored.entries()))
      yield [this.keys.read(key), this.isSet ? null : this.values.read(value)];
  }

  /** A date, a decimal or a `long` can be held in several forms, so those are searched for. */
  private heldKey(key: unknown): unknown {
    const written = this.keys.write(key);
    const { known } = this.type.args[0];
    if (known === Known.String || known === Known.Int32 || known === Known.Double || this.stored.has(written)) return written;
    const wanted = keyOf(key);
    spendSteps(this.size);
    for (const held of this.stored.keys()) if (keyOf(this.keys.read(held)) === wanted) return held;
    return written;
  }
}

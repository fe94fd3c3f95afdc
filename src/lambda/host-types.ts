// The C# types of JavaScript values, and of shapes that a program describes.

import { Known } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import { SyntheticType } from '../trees/synthetic-types.ts';
import type { Environment } from './bind/environment.ts';
import { isName } from './syntax/lexer.ts';

const MAX_DEPTH = 32;
const COLLECTIONS = 'System.Collections.Generic';

/** `members` is asked once the type exists, so that it may refer to itself. */
export function declareShape(env: Environment, name: string, members: (def: SyntheticType) => Iterable<readonly [string, Type]>): Type {
  const def = new SyntheticType(env.system, 'shape', name);
  for (const [member, type] of members(def)) def.addProperty(member, type, true);
  def.addConstructor([]);
  return def.type;
}

/** Infers types from values. Objects of one class with the same members share a shape. */
export class HostTypes {
  private readonly env: Environment;
  private readonly shapes = new Map<string, Type>();
  private readonly open = new Set<object>();

  constructor(env: Environment) {
    this.env = env;
  }

  /** Null where the value does not tell, as for `null`, a function or an empty array. */
  typeOf(value: unknown): Type | null {
    return this.common([value], 0);
  }

  private common(all: readonly unknown[], depth: number): Type | null {
    const values = all.filter((value) => value !== null && value !== undefined);
    const type = values.length > 0 && depth < MAX_DEPTH ? this.ofPresent(values, depth + 1) : null;
    return type?.isValueType && values.length < all.length ? this.env.system.generic(Known.Nullable, type) : type;
  }

  private ofPresent(values: readonly unknown[], depth: number): Type | null {
    const { system } = this.env;
    const are = (kind: string): boolean => values.every((value) => typeof value === kind);
    if (are('string')) return system.type(Known.String);
    if (are('boolean')) return system.type(Known.Boolean);
    if (are('bigint')) return system.type(Known.Int64);
    if (are('number')) {
      const isInt = values.every((value) => (Number(value) | 0) === value);
      return system.type(isInt ? Known.Int32 : values.every(Number.isSafeInteger) ? Known.Int64 : Known.Double);
    }
    if (values.every((value) => value instanceof Date)) return system.type(Known.DateTime);
    if (values.every(Array.isArray)) return this.common([...new Set(values.flat())], depth)?.arrayOf() ?? null;
    if (values.every((value) => value instanceof Set)) return this.collection('HashSet`1', [values.flatMap((set) => [...set])], depth);
    if (values.every((value) => value instanceof Map))
      return this.collection('Dictionary`2', [values.flatMap((map) => [...map.keys()]), values.flatMap((map) => [...map.values()])], depth);
    return are('object') && !values.some((value) => Symbol.iterator in (value as object))
      ? this.shape(values as Record<string, unknown>[], depth)
      : null;
  }

  private collection(name: string, parts: readonly (readonly unknown[])[], depth: number): Type | null {
    const args = parts.flatMap((values) => this.common(values, depth) ?? []);
    return args.length === parts.length ? (this.env.system.findType(COLLECTIONS, name)?.instantiate(args) ?? null) : null;
  }

  /** A member whose type cannot be told, or that leads back to an object being described, is left out. */
  private shape(objects: readonly Record<string, unknown>[], depth: number): Type | null {
    if (objects.some((object) => this.open.has(object))) return null;
    const className: unknown = Object.getPrototypeOf(objects[0])?.constructor?.name;
    const name = typeof className === 'string' && className !== 'Object' && isName(className) ? className : '';
    const registered = this.env.registered.get(name);
    if (registered && ![...this.shapes.values()].includes(registered.type)) return registered.type;
    for (const object of objects) this.open.add(object);
    const members = [...new Set(objects.flatMap(Object.keys))].filter(isName).flatMap((key) => {
      const type = this.common([...new Set(objects.map((object) => object[key]))], depth);
      return type ? [[key, type] as const] : [];
    });
    for (const object of objects) this.open.delete(object);
    const key = `${name} ${members.map(([member, type]) => `${member}:${type.id}`)}`;
    const shape = this.shapes.get(key) ?? declareShape(this.env, name || `Shape${this.shapes.size + 1}`, () => members);
    this.shapes.set(key, shape);
    return shape;
  }
}

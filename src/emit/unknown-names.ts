// What a module's tables show of the names inside classes and interfaces that no reference supplies.
// The bases of such a type are unknown too, so whatever derives from one of them may inherit any of these names.

import { unlessDamaged } from '../metadata/debug-symbols.ts';
import { MethodFlags } from '../metadata/flags.ts';
import { Col, makeToken, Table, tableOf } from '../metadata/schema.ts';
import { memberRefsNamed } from '../symbols/member-refs.ts';
import { Field, type Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';

const ACCESSOR_PREFIXES = ['get_', 'set_', 'add_', 'remove_'];

const tables = new WeakMap<Module, UnknownNames>();

export class UnknownNames {
  private readonly module: Module;
  /** The tokens of references to nested types, by metadata name. */
  private readonly nestedTypes = new Map<string, number[]>();
  /** The tokens of methods that override another, by name. */
  private readonly overrides = new Map<string, number[]>();
  private readonly valueTypes = new Map<string, readonly (Type | null)[]>();

  static of(module: Module): UnknownNames {
    let table = tables.get(module);
    if (!table) {
      table = new UnknownNames(module);
      tables.set(module, table);
    }
    return table;
  }

  private constructor(module: Module) {
    this.module = module;
    const { metadata } = module;
    const add = (into: Map<string, number[]>, column: Col, row: number): void => {
      const [name, token] = [metadata.string(column, row), makeToken(column >> 4, row)];
      if (!into.get(name)?.push(token)) into.set(name, [token]);
    };
    for (let row = metadata.rowCount(Table.TypeRef); row > 0; row--)
      if (tableOf(metadata.token(Col.TypeRefScope, row)) === Table.TypeRef) add(this.nestedTypes, Col.TypeRefName, row);
    for (let row = metadata.rowCount(Table.MethodDef); row > 0; row--) {
      const slot = metadata.get(Col.MethodDefFlags, row) & (MethodFlags.Virtual | MethodFlags.NewSlot);
      if (slot === MethodFlags.Virtual) add(this.overrides, Col.MethodDefName, row);
    }
  }

  /** `key` is a name with its arity suffix. */
  hasNestedType(key: string): boolean {
    const isInUnknown = (token: number): boolean => isUnknownBase(this.module.rawType(token).def?.declaring);
    return this.nestedTypes.get(key)?.some((token) => unlessDamaged(() => isInUnknown(token), false)) === true;
  }

  /** The type of each field, property and event of this name, and null for each method. */
  memberTypes(key: string): readonly (Type | null)[] {
    let types = this.valueTypes.get(key);
    if (types === undefined) {
      types = unlessDamaged(() => this.readMemberTypes(key), [null]);
      this.valueTypes.set(key, types);
    }
    return types;
  }

  private readMemberTypes(key: string): (Type | null)[] {
    const [name, arity] = key.split('`');
    if (arity !== undefined) return this.membersNamed(name).flatMap(({ signature }) => (signature.genericArity === +arity ? [null] : []));
    const accessors = ACCESSOR_PREFIXES.flatMap((prefix) => this.membersNamed(prefix + name));
    return [...this.membersNamed(name).map((member) => (member instanceof Field ? member.type : null)), ...accessors.flatMap(accessedType)];
  }

  private membersNamed(name: string): (Field | Method)[] {
    const { module } = this;
    const used = memberRefsNamed(module, name).map((token) => module.member(token, NO_TYPES, NO_TYPES));
    const overriding = (this.overrides.get(name) ?? []).map((token) => module.method(token, NO_TYPES, NO_TYPES));
    return [
      ...used.filter(({ declaring }) => isUnknownBase(declaring)),
      ...overriding.filter(({ owner, overridden }) => overridden === null && owner.isPartlyUnknown),
    ];
  }
}

function isUnknownBase(def: TypeDef | null | undefined): boolean {
  return def?.isMissing === true && !def.isValueType;
}

/** Nothing for an indexer, which has no name in C#. */
function accessedType({ name, signature: { parameterTypes, returnType } }: Field | Method): readonly Type[] {
  const types = name.startsWith('get_') ? [...parameterTypes, returnType] : parameterTypes;
  return types.length === 1 ? types : NO_TYPES;
}

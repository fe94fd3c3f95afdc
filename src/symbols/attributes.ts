import { BadImageError, type BlobReader } from '../metadata/blob.ts';
import { EMPTY, mapped } from '../metadata/lists.ts';
import { Col } from '../metadata/schema.ts';
import { type ConstantValue, ElementType, readConstant } from '../metadata/signatures.ts';
import { Known } from './known.ts';
import type { Method } from './members.ts';
import type { Module } from './module.ts';
import { parseTypeName } from './serialized-names.ts';
import { NO_TYPES, type Type, TypeKind } from './type.ts';
import { TypeCategory } from './type-def.ts';

export interface AttributeValue {
  /** Of the value itself: an `object` argument has the type of what was boxed. */
  readonly type: Type;
  readonly value: ConstantValue | Type | readonly AttributeValue[];
}

export interface NamedArgument extends AttributeValue {
  readonly name: string;
  readonly isField: boolean;
  /** Of the field or property. */
  readonly declaredType: Type;
}

enum SerializedType {
  Type = 0x50,
  Boxed = 0x51,
  Field = 0x53,
  Enum = 0x55,
}

const MAX_DEPTH = 32;

interface Decoded {
  readonly args: readonly AttributeValue[];
  readonly named: readonly NamedArgument[];
}

/** A module's attributes. Uses with the same constructor and value, as most have, are one `Attribute`. */
export class AttributeTable {
  private readonly module: Module;
  /** By the cells of constructor and value. */
  private readonly interned = new Map<number, Map<number, Attribute>>();

  constructor(module: Module) {
    this.module = module;
  }

  of(token: number): readonly Attribute[] {
    return token === 0 ? EMPTY : mapped(this.module.metadata.rowsWhere(Col.CustomAttributeParent, token), this.at);
  }

  readonly at = (row: number): Attribute => {
    const md = this.module.metadata;
    const ctor = md.get(Col.CustomAttributeType, row);
    const value = md.get(Col.CustomAttributeValue, row);
    let byValue = this.interned.get(ctor);
    if (byValue === undefined) {
      byValue = new Map();
      this.interned.set(ctor, byValue);
    }
    // A name in the value may be a parameter's, which each use renames in its own way.
    let attribute = this.module.file.renaming ? undefined : byValue.get(value);
    if (attribute === undefined) {
      attribute = new Attribute(this.module, row);
      byValue.set(value, attribute);
    }
    return attribute;
  };
}

/** A custom attribute. Its arguments are decoded on demand. */
export class Attribute {
  readonly module: Module;
  /** A row with its constructor and value, though perhaps that of another owner. */
  readonly row: number;
  /** Empty for a generic attribute. */
  readonly typeName: string;
  private damage: BadImageError | null = null;
  private decoded: Decoded | null = null;

  constructor(module: Module, row: number) {
    this.module = module;
    this.row = row;
    try {
      this.typeName = module.typeNameAt(module.metadata.token(Col.CustomAttributeType, row));
    } catch (error) {
      this.typeName = '';
      this.noteDamage(error);
    }
  }

  /** A damaged attribute has no arguments, and perhaps no name, so that only printing it fails. Call this before that. */
  checkIntact(): void {
    if (this.decoded === null) this.decode();
    if (this.damage) throw this.damage;
  }

  private noteDamage(error: unknown): void {
    if (!(error instanceof BadImageError)) throw error;
    this.damage = error;
  }

  get ctor(): Method {
    return this.module.method(this.module.metadata.token(Col.CustomAttributeType, this.row), NO_TYPES, NO_TYPES);
  }

  get args(): readonly AttributeValue[] {
    return (this.decoded ?? this.decode()).args;
  }

  get named(): readonly NamedArgument[] {
    return (this.decoded ?? this.decode()).named;
  }

  /** The first argument of an attribute known to start with a string, read without resolving anything. */
  get firstString(): string | null {
    try {
      return this.reader().serializedString();
    } catch (error) {
      this.noteDamage(error);
      return null;
    }
  }

  private reader(): BlobReader {
    const reader = this.module.metadata.blob(Col.CustomAttributeValue, this.row);
    if (reader.remaining > 0 && reader.u16() !== 1) throw new BadImageError('bad attribute value');
    return reader;
  }

  private decode(): Decoded {
    try {
      this.decoded = this.read();
    } catch (error) {
      this.noteDamage(error);
      this.decoded = { args: [], named: [] };
    }
    return this.decoded;
  }

  private read(): Decoded {
    const reader = this.reader();
    const { ctor } = this;
    if (ctor.signature.damage) throw ctor.signature.damage;
    const args = mapped(ctor.parameterTypes, (type) => readValue(this.module, reader, type, 0));
    const named = readNamedArguments(this.module, reader, reader.remaining > 0 || args.length > 0 ? reader.u16() : 0);
    if (reader.remaining > 0) throw new BadImageError('its value does not end with its arguments');
    const { renaming } = this.module.file;
    if (renaming === null) return { args, named };
    const withNames = ({ type, value }: AttributeValue): AttributeValue => ({
      type,
      value: typeof value === 'string' ? renaming.argumentText(this.row, value) : Array.isArray(value) ? value.map(withNames) : value,
    });
    return {
      args: args.map(withNames),
      named: named.map((argument) => ({ ...argument, name: renaming.argumentName(this.row, argument.name) })),
    };
  }
}

/** Security declarations use this encoding too. */
export function readNamedArguments(module: Module, reader: BlobReader, count: number): NamedArgument[] {
  const named: NamedArgument[] = [];
  while (named.length < count) {
    const isField = reader.u8() === SerializedType.Field;
    const declaredType = readSerializedType(module, reader, 0);
    named.push({ isField, declaredType, name: reader.serializedString() ?? '', ...readValue(module, reader, declaredType, 0) });
  }
  return named;
}

function readSerializedType(module: Module, reader: BlobReader, depth: number): Type {
  const code = reader.u8();
  if (code === ElementType.Vector && depth === 0) return readSerializedType(module, reader, 1).arrayOf();
  if (code === SerializedType.Type) return module.system.type(Known.Type);
  if (code === SerializedType.Boxed) return module.system.type(Known.Object);
  if (code === SerializedType.Enum) return parseTypeName(module, reader.serializedString() ?? '');
  if (code < ElementType.Boolean || code > ElementType.String) throw new BadImageError('bad type in an attribute value');
  return module.system.type(code);
}

function readValue(module: Module, reader: BlobReader, type: Type, depth: number): AttributeValue {
  if (depth > MAX_DEPTH) throw new BadImageError('an attribute value is nested too deeply');
  if (type.known === Known.Object) return readValue(module, reader, readSerializedType(module, reader, 0), depth + 1);
  if (type.known === Known.String) return { type, value: reader.serializedString() };
  if (type.known === Known.Type) {
    const name = reader.serializedString();
    return { type, value: name === null ? null : parseTypeName(module, name) };
  }
  if (type.kind === TypeKind.Array) {
    const length = reader.i32();
    if (length > reader.remaining) throw new BadImageError('bad array in an attribute value');
    return { type, value: length < 0 ? null : Array.from({ length }, () => readValue(module, reader, type.element, depth + 1)) };
  }
  // A missing type here is an enum, and nearly all are 32 bits wide.
  if (type.known === Known.None && !type.isValueType) type.def?.assumeCategory(TypeCategory.Struct);
  return { type, value: readConstant(reader, (type.code || Known.Int32) as number) };
}

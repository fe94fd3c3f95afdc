import { BadImageError, type BlobReader, decodeUtf16 } from './blob.ts';
import { EMPTY } from './lists.ts';
import { makeToken, rowOf, Table } from './schema.ts';

export enum ElementType {
  Void = 0x01,
  Boolean = 0x02,
  Char = 0x03,
  SByte = 0x04,
  Byte = 0x05,
  Int16 = 0x06,
  UInt16 = 0x07,
  Int32 = 0x08,
  UInt32 = 0x09,
  Int64 = 0x0a,
  UInt64 = 0x0b,
  Single = 0x0c,
  Double = 0x0d,
  String = 0x0e,
  Pointer = 0x0f,
  ByRef = 0x10,
  ValueType = 0x11,
  Class = 0x12,
  TypeParameter = 0x13,
  Array = 0x14,
  GenericInstance = 0x15,
  TypedReference = 0x16,
  IntPtr = 0x18,
  UIntPtr = 0x19,
  FunctionPointer = 0x1b,
  Object = 0x1c,
  Vector = 0x1d,
  MethodParameter = 0x1e,
  RequiredModifier = 0x1f,
  OptionalModifier = 0x20,
  Sentinel = 0x41,
  Pinned = 0x45,
}

export enum SignatureHeader {
  ConventionMask = 0x0f,
  Default = 0x00,
  Cdecl = 0x01,
  Stdcall = 0x02,
  Thiscall = 0x03,
  Fastcall = 0x04,
  VarArg = 0x05,
  Field = 0x06,
  Property = 0x08,
  Unmanaged = 0x09,
  Generic = 0x10,
  HasThis = 0x20,
  ExplicitThis = 0x40,
}

/** A custom modifier on the outside of a signature's type. */
export interface Modifier {
  /** The parameter's index, or -1 for the return or field type. */
  readonly position: number;
  readonly token: number;
  readonly isRequired: boolean;
}

/** Of a method, a property, or (with no parameters) a field. */
export interface Signature<T> {
  readonly header: number;
  readonly genericArity: number;
  readonly returnType: T;
  readonly parameterTypes: readonly T[];
  /** How many parameters come before the variable part of a vararg call. */
  readonly requiredCount: number;
  readonly modifiers: readonly Modifier[];
  /** Why the real one could not be read, where this one only stands in for it. */
  readonly damage?: BadImageError;
}

export interface ArrayShape {
  readonly rank: number;
  readonly sizes: readonly number[];
  readonly lowerBounds: readonly number[];
}

/** Says what each part of a signature decodes to: symbols for the decompiler, text for the IL listing. */
export interface TypeBuilder<T> {
  primitive(code: ElementType): T;
  named(token: number, isValueType: boolean): T;
  instance(generic: T, args: T[]): T;
  parameter(index: number, ofMethod: boolean): T;
  vector(element: T): T;
  array(element: T, shape: ArrayShape): T;
  pointer(element: T): T;
  byRef(element: T): T;
  pinned(element: T): T;
  modified(type: T, modifier: number, isRequired: boolean): T;
  functionPointer(signature: Signature<T>): T;
}

const MAX_TYPE_DEPTH = 256;
const TYPE_TABLES = [Table.TypeDef, Table.TypeRef, Table.TypeSpec, Table.Unused];

export function readTypeToken(reader: BlobReader): number {
  const coded = reader.compressed();
  return makeToken(TYPE_TABLES[coded & 3], rowOf(coded >>> 2));
}

export function readType<T>(reader: BlobReader, builder: TypeBuilder<T>, depth = 0): T {
  if (depth > MAX_TYPE_DEPTH) throw new BadImageError(`a type is nested more than ${MAX_TYPE_DEPTH} deep`);
  const code: ElementType = reader.u8();
  if (code <= ElementType.String && code >= ElementType.Void) return builder.primitive(code);
  switch (code) {
    case ElementType.Class:
    case ElementType.ValueType:
      return builder.named(readTypeToken(reader), code === ElementType.ValueType);
    case ElementType.GenericInstance:
      return builder.instance(readType(reader, builder, depth + 1), readTypes(reader, builder, depth + 1));
    case ElementType.TypeParameter:
    case ElementType.MethodParameter:
      return builder.parameter(reader.compressed(), code === ElementType.MethodParameter);
    case ElementType.Vector:
      return builder.vector(readType(reader, builder, depth + 1));
    case ElementType.Array:
      return builder.array(readType(reader, builder, depth + 1), readArrayShape(reader));
    case ElementType.Pointer:
      return builder.pointer(readType(reader, builder, depth + 1));
    case ElementType.ByRef:
      return builder.byRef(readType(reader, builder, depth + 1));
    case ElementType.Pinned:
      return builder.pinned(readType(reader, builder, depth + 1));
    case ElementType.FunctionPointer:
      return builder.functionPointer(readSignature(reader, builder, depth + 1));
    case ElementType.RequiredModifier:
    case ElementType.OptionalModifier: {
      const modifier = readTypeToken(reader);
      return builder.modified(readType(reader, builder, depth + 1), modifier, code === ElementType.RequiredModifier);
    }
    case ElementType.TypedReference:
    case ElementType.IntPtr:
    case ElementType.UIntPtr:
    case ElementType.Object:
      return builder.primitive(code);
    default:
      throw new BadImageError(`bad type code 0x${code.toString(16)} in a signature`);
  }
}

/** A count and then that many types: what follows the header byte of a MethodSpec's or a local signature. */
export function readTypes<T>(reader: BlobReader, builder: TypeBuilder<T>, depth = 0): T[] {
  const types: T[] = [];
  for (let left = reader.count(); left > 0; left--) types.push(readType(reader, builder, depth));
  return types;
}

function readArrayShape(reader: BlobReader): ArrayShape {
  const rank = reader.compressed();
  if (rank < 1 || rank > 32) throw new BadImageError(`an array has rank ${rank}`);
  const sizes = Array.from({ length: reader.count() }, () => reader.compressed());
  return { rank, sizes, lowerBounds: Array.from({ length: reader.count() }, () => reader.compressedSigned()) };
}

export function readSignature<T>(reader: BlobReader, builder: TypeBuilder<T>, depth = 0): Signature<T> {
  const header = reader.u8();
  const genericArity = header & SignatureHeader.Generic ? reader.compressed() : 0;
  const count = (header & SignatureHeader.ConventionMask) === SignatureHeader.Field ? 0 : reader.count();
  let modifiers = isModifier(reader.peek()) ? peekModifiers(reader, -1, []) : null;
  const returnType = readType(reader, builder, depth);
  const parameterTypes: T[] = [];
  let requiredCount = count;
  for (let i = 0; i < count; i++) {
    // Only a sentinel or a modifier has so high a code.
    if (reader.peek() >= ElementType.RequiredModifier) {
      if (reader.peek() === ElementType.Sentinel) {
        reader.position++;
        requiredCount = i;
      }
      if (isModifier(reader.peek())) modifiers = peekModifiers(reader, i, modifiers ?? []);
    }
    parameterTypes.push(readType(reader, builder, depth));
  }
  return {
    header,
    genericArity,
    returnType,
    parameterTypes: count === 0 ? EMPTY : parameterTypes,
    requiredCount,
    modifiers: modifiers ?? EMPTY,
  };
}

/** Of a method's signature. */
export function readParameterCount(reader: BlobReader): number {
  if (reader.u8() & SignatureHeader.Generic) reader.compressed();
  return reader.count();
}

function isModifier(code: number): boolean {
  return code === ElementType.RequiredModifier || code === ElementType.OptionalModifier;
}

function peekModifiers(reader: BlobReader, position: number, found: Modifier[]): Modifier[] {
  const start = reader.position;
  for (let code = reader.peek(); isModifier(code); code = reader.peek()) {
    if (reader.position++ - start > MAX_TYPE_DEPTH) break;
    found.push({ position, token: readTypeToken(reader), isRequired: code === ElementType.RequiredModifier });
  }
  reader.position = start;
  return found;
}

/** 64-bit integers are bigints; a `char` is its code unit. */
export type ConstantValue = number | bigint | boolean | string | null;

/** A value as the Constant table, attributes and field data store it. A string takes the rest of the reader. */
export function readConstant(reader: BlobReader, code: ElementType): ConstantValue {
  switch (code) {
    case ElementType.Boolean:
      return reader.u8() !== 0;
    case ElementType.SByte:
      return reader.i8();
    case ElementType.Byte:
      return reader.u8();
    case ElementType.Int16:
      return reader.i16();
    case ElementType.Char:
    case ElementType.UInt16:
      return reader.u16();
    case ElementType.Int32:
      return reader.i32();
    case ElementType.UInt32:
      return reader.u32();
    case ElementType.Int64:
      return reader.i64();
    case ElementType.UInt64:
      return reader.u64();
    case ElementType.Single:
      return reader.f32();
    case ElementType.Double:
      return reader.f64();
    case ElementType.String:
      return decodeUtf16(reader.bytes, reader.skip(reader.remaining), reader.end);
    case ElementType.Class:
      return null;
    default:
      throw new BadImageError(`bad constant type 0x${code.toString(16)}`);
  }
}

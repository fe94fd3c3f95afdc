// The records of BAML, one after another. Those that only define something, or give a line number, are taken in passing.

import { BadImageError, BlobReader, decodeUtf16 } from '../metadata/blob.ts';
import { BamlTables, readString } from './baml-tables.ts';
import type { XmlNamespace } from './tree.ts';

/** The numbers that are left out are of records that WPF neither writes nor loads. */
export enum BamlRecord {
  DocumentStart = 1,
  DocumentEnd,
  ElementStart,
  ElementEnd,
  Property,
  PropertyCustom,
  PropertyComplexStart,
  PropertyComplexEnd,
  PropertyArrayStart,
  PropertyArrayEnd,
  PropertyListStart,
  PropertyListEnd,
  PropertyDictionaryStart,
  PropertyDictionaryEnd,
  LiteralContent,
  Text,
  TextWithConverter,
  XmlnsProperty = 20,
  DefAttribute = 25,
  PIMapping = 27,
  AssemblyInfo,
  TypeInfo,
  TypeSerializerInfo,
  AttributeInfo,
  StringInfo,
  PropertyStringReference,
  PropertyTypeReference,
  PropertyWithExtension,
  PropertyWithConverter,
  DeferableContentStart,
  DefAttributeKeyString,
  DefAttributeKeyType,
  KeyElementStart,
  KeyElementEnd,
  ConstructorParametersStart,
  ConstructorParametersEnd,
  ConstructorParameterType,
  ConnectionId,
  ContentProperty,
  StaticResourceStart = 48,
  StaticResourceEnd,
  StaticResourceId,
  TextWithId,
  PresentationOptionsAttribute,
  LineNumberAndPosition,
  LinePosition,
  OptimizedStaticResource,
  PropertyWithStaticResourceId,
}

const SIGNATURE = 'MSBAML';
const VERSION_BYTES = 12;

function isBaml(bytes: Uint8Array): boolean {
  const length = SIGNATURE.length * 2;
  return bytes.length > 4 + length && bytes[0] === length && decodeUtf16(bytes, 4, 4 + length) === SIGNATURE;
}

export abstract class RecordReader {
  protected readonly input: BlobReader;
  protected readonly tables: BamlTables;
  private readonly seen: Set<BamlRecord> | undefined;
  protected readonly mappings = new Map<string, Pick<XmlNamespace, 'clrNamespace' | 'assemblies'>>();

  constructor(bytes: Uint8Array, seen?: Set<BamlRecord>) {
    this.input = new BlobReader(bytes);
    this.tables = new BamlTables(bytes.length);
    this.seen = seen;
  }

  protected readHeader(): void {
    const { input } = this;
    if (!isBaml(input.bytes)) throw new BadImageError('it is not BAML');
    input.skip(input.i32() + VERSION_BYTES);
    this.expect(BamlRecord.DocumentStart);
    // How to load it, and whether it has line numbers.
    input.skip(6);
  }

  protected expect(wanted: BamlRecord): void {
    const record = this.next();
    if (record !== wanted) throw this.misplaced(record);
  }

  protected misplaced(record: BamlRecord): BadImageError {
    return new BadImageError(`record ${BamlRecord[record] ?? record} is not expected at offset ${this.input.position - 1}`);
  }

  /** The data of a record that states its size, which counts the bytes of the size too. */
  protected sized(): BlobReader {
    const { input } = this;
    const start = input.position;
    const end = start + input.sevenBit();
    return new BlobReader(input.bytes, input.skip(end - input.position), end);
  }

  /** Steps to the data of the next record that is part of the tree. */
  protected next(): BamlRecord {
    for (;;) {
      const record: BamlRecord = this.input.u8();
      this.seen?.add(record);
      if (record >= BamlRecord.PIMapping && record <= BamlRecord.StringInfo) this.define(record, this.sized());
      else if (record === BamlRecord.LineNumberAndPosition) this.input.skip(8);
      else if (record === BamlRecord.LinePosition) this.input.skip(4);
      else return record;
    }
  }

  private define(record: BamlRecord, data: BlobReader): void {
    const { tables } = this;
    if (record === BamlRecord.StringInfo) tables.defineString(data);
    else if (record === BamlRecord.AttributeInfo) tables.defineMember(data);
    else if (record === BamlRecord.AssemblyInfo) tables.defineAssembly(data);
    else if (record !== BamlRecord.PIMapping) tables.defineType(data);
    else this.mappings.set(readString(data), { clrNamespace: readString(data), assemblies: [tables.usedAssembly(data.i16())] });
  }

  protected readAt<T>(start: number, read: (record: BamlRecord) => T): T {
    const { input } = this;
    const back = input.position;
    input.position = start;
    const result = read(this.next());
    input.position = back;
    return result;
  }
}

// The CodeView records in which a Windows PDB describes a managed method: its scopes, variables and constants, and its lines.

import { BlobReader, decodeUtf16 } from './blob.ts';
import { type DebugConstant, type DebugScope, type DebugVariable, decimalText, HIDDEN_LINE, type SourcePoint } from './debug-symbols.ts';
import type { Metadata } from './metadata.ts';
import { Col, rowOf } from './schema.ts';
import { ElementType, readTypeToken } from './signatures.ts';

enum Kind {
  End = 0x0006,
  Oem = 0x0404,
  Block = 0x1103,
  Slot = 0x1120,
  GlobalMethod = 0x112a,
  LocalMethod = 0x112b,
  Constant = 0x112d,
}

/** How a constant's value is stored, unless it is small enough to stand in the place of this number. */
enum Leaf {
  Int8 = 0x8000,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Single,
  Double,
  Int64 = 0x8009,
  UInt64,
  String = 0x8010,
  Decimal = 0x8019,
}

/** The records that the C# compiler nests in an OEM record named `MD2`. */
enum CompilerRecord {
  DynamicLocals = 5,
  TupleNames = 8,
}

const COMPILER_GENERATED = 4;
const HAS_COLUMNS = 1;
const MAX_DYNAMIC_FLAGS = 64;
const DYNAMIC_NAME_BYTES = 128;

export interface MethodRecords {
  readonly token: number;
  /** Its section and offset, which its lines and blocks are placed by. */
  readonly section: number;
  readonly address: number;
  /** The records inside it. */
  readonly records: Uint8Array;
}

/** The next `size` bytes, as a reader of their own. */
export function part(reader: BlobReader, size: number): BlobReader {
  return new BlobReader(reader.take(size));
}

export function zeroEnded(reader: BlobReader): string {
  const end = reader.bytes.indexOf(0, reader.position);
  return reader.paddedString(end < 0 ? reader.remaining + 1 : end + 1 - reader.position);
}

export function align(reader: BlobReader): void {
  reader.skip(Math.min(-reader.position & 3, reader.remaining));
}

/** Of a module's symbols. What lies inside a method is stepped over. */
export function methodsIn(symbols: BlobReader): MethodRecords[] {
  const methods: MethodRecords[] = [];
  // The version of the format.
  symbols.skip(4);
  while (symbols.remaining > 0) {
    const record = part(symbols, symbols.u16());
    const kind = record.u16();
    if (kind !== Kind.GlobalMethod && kind !== Kind.LocalMethod) continue;
    record.skip(4);
    const records = symbols.take(record.u32() - symbols.position);
    record.skip(16);
    methods.push({ token: record.u32(), address: record.u32(), section: record.u16(), records });
  }
  return methods;
}

function readLeaf(reader: BlobReader): DebugConstant['value'] | undefined {
  const leaf = reader.u16();
  switch (leaf) {
    case Leaf.Int8:
      return reader.i8();
    case Leaf.Int16:
      return reader.i16();
    case Leaf.UInt16:
      return reader.u16();
    case Leaf.Int32:
      return reader.i32();
    case Leaf.UInt32:
      return reader.u32();
    case Leaf.Single:
      return reader.f32();
    case Leaf.Double:
      return reader.f64();
    case Leaf.Int64:
      return reader.i64();
    case Leaf.UInt64:
      return reader.u64();
    case Leaf.String:
      return reader.utf8(reader.u16());
    case Leaf.Decimal: {
      reader.skip(2);
      const [scale, sign, high] = [reader.u8(), reader.u8(), reader.u32()];
      return decimalText(sign !== 0, scale, (BigInt(high) << 64n) | reader.u64());
    }
    default:
      return leaf < Leaf.Int8 ? leaf : undefined;
  }
}

/** Its type is a signature in the assembly. The value is stored in the fewest bytes, whatever that type. */
function readConstant(record: BlobReader, assembly: Metadata): DebugConstant[] {
  const signature = assembly.blob(Col.StandAloneSigSignature, rowOf(record.u32()));
  signature.skip(1);
  const code: ElementType = signature.u8();
  const typeToken = code === ElementType.ValueType || code === ElementType.Class ? readTypeToken(signature) : 0;
  let value = readLeaf(record);
  if (value === undefined) return [];
  if (typeof value === 'number') {
    if (code === ElementType.Boolean) value = value !== 0;
    else if (code === ElementType.Int64 || code === ElementType.UInt64) value = Number.isInteger(value) ? BigInt(value) : null;
    else if (code > ElementType.Double && code !== ElementType.ValueType) value = null;
  }
  return [{ name: zeroEnded(record), code, typeToken, value }];
}

function readDynamicLocals(body: BlobReader, variableAt: (slot: number, name: string) => DebugVariable | undefined): void {
  for (let left = body.u32(); left > 0; left--) {
    const flags = Array.from(body.take(MAX_DYNAMIC_FLAGS), Boolean).slice(0, body.u32());
    const slot = body.i32();
    const [name] = decodeUtf16(body.bytes, body.skip(DYNAMIC_NAME_BYTES), body.position).split('\0');
    const variable = variableAt(slot, name);
    if (variable) variable.dynamicFlags = flags;
  }
}

function readTupleNames(body: BlobReader, variableAt: (slot: number, name: string) => DebugVariable | undefined): void {
  for (let left = body.u32(); left > 0; left--) {
    const names: (string | null)[] = [];
    for (const count = body.u32(); names.length < count; ) names.push(zeroEnded(body) || null);
    const slot = body.i32();
    // The scope, which only a constant has.
    body.skip(8);
    const variable = variableAt(slot, zeroEnded(body));
    if (variable) variable.tupleNames = names;
  }
}

function addCompilerRecords(oem: BlobReader, scopes: readonly DebugScope[]): void {
  const variables = new Map(scopes.flatMap((scope) => scope.variables.map((variable) => [`${variable.slot} ${variable.name}`, variable])));
  const variableAt = (slot: number, name: string): DebugVariable | undefined => variables.get(`${slot} ${name}`);
  // A version, a count and padding.
  oem.skip(4);
  while (oem.remaining >= 8) {
    const kind = oem.take(4)[1];
    const body = part(oem, oem.u32() - 8);
    if (kind === CompilerRecord.DynamicLocals) readDynamicLocals(body, variableAt);
    else if (kind === CompilerRecord.TupleNames) readTupleNames(body, variableAt);
  }
}

export function scopesIn({ address, records }: MethodRecords, assembly: Metadata): DebugScope[] {
  const scopes: DebugScope[] = [];
  const open: DebugScope[] = [];
  let compilers: BlobReader | null = null;
  for (const reader = new BlobReader(records); reader.remaining > 0; ) {
    const record = part(reader, reader.u16());
    const kind = record.u16();
    if (kind === Kind.Block) {
      record.skip(8);
      const [length, start] = [record.u32(), record.u32() - address];
      const scope = { start, end: start + length, variables: [], constants: [] };
      scopes.push(scope);
      open.push(scope);
    } else if (kind === Kind.End) open.pop();
    else if (kind === Kind.Constant) open.at(-1)?.constants.push(...readConstant(record, assembly));
    else if (kind === Kind.Slot) {
      const slot = record.u32();
      record.skip(10);
      const isHidden = (record.u16() & COMPILER_GENERATED) !== 0;
      open.at(-1)?.variables.push({ slot, name: zeroEnded(record), isHidden, tupleNames: null, dynamicFlags: null });
    } else if (kind === Kind.Oem) {
      // A GUID and a type.
      record.skip(20);
      if (decodeUtf16(record.bytes, record.skip(8), record.position) === 'MD2\0') compilers = record;
    }
  }
  if (compilers) addCompilerRecords(compilers, scopes);
  return scopes;
}

/** `lines` starts after the method's address. `documentAt` takes an offset into the module's list of files. */
export function pointsIn(lines: BlobReader, documentAt: (offset: number) => number): SourcePoint[] {
  const points: SourcePoint[] = [];
  const hasColumns = (lines.u16() & HAS_COLUMNS) !== 0;
  // The size of the code.
  lines.skip(4);
  while (lines.remaining > 0) {
    const [document, count] = [documentAt(lines.u32()), lines.u32()];
    const columns = part(lines, lines.u32() - 12);
    for (const rows = part(columns, count * 8); rows.remaining > 0; ) {
      const [offset, packed] = [rows.u32(), rows.u32()];
      const line = packed & 0xffffff;
      const [column, endColumn] = hasColumns ? [columns.u16(), columns.u16()] : [0, 0];
      points.push({ offset, document, line, column, endLine: line === HIDDEN_LINE ? line : line + ((packed >> 24) & 0x7f), endColumn });
    }
  }
  return points.sort((a, b) => a.offset - b.offset);
}

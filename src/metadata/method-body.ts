import { BadImageError, BlobReader, int32At } from './blob.ts';
import { INSTRUCTION_SIZES, OPERAND_KINDS, Opcode, OperandKind } from './opcodes.ts';
import type { Image } from './pe.ts';

export enum ClauseKind {
  Catch = 0,
  Filter = 1,
  Finally = 2,
  Fault = 4,
}

export interface ExceptionClause {
  readonly kind: ClauseKind;
  readonly tryStart: number;
  readonly tryEnd: number;
  readonly handlerStart: number;
  readonly handlerEnd: number;
  /** The caught type's token, or where the filter starts. */
  readonly tokenOrFilter: number;
}

export interface MethodBody {
  readonly code: Uint8Array;
  readonly maxStack: number;
  readonly initLocals: boolean;
  /** A StandAloneSig token, or 0. */
  readonly localsToken: number;
  readonly clauses: readonly ExceptionClause[];
}

const NO_CLAUSES: readonly ExceptionClause[] = [];
const NO_TARGETS: readonly number[] = [];

/** As in the reference assembly that such metadata was cut from. */
const THROW_NULL = Uint8Array.of(Opcode.Ldnull, Opcode.Throw);

export function readMethodBody(image: Image, rva: number): MethodBody {
  if (image.isMetadataOnly) return { code: THROW_NULL, maxStack: 8, initLocals: false, localsToken: 0, clauses: NO_CLAUSES };
  const reader = image.at(rva);
  if (!isTiny(reader)) return readFatBody(reader, rva);
  return { code: reader.take(reader.u8() >> 2), maxStack: 8, initLocals: false, localsToken: 0, clauses: NO_CLAUSES };
}

/** Null for one without variables, which costs little to tell. */
export function readBodyWithLocals(image: Image, rva: number): MethodBody | null {
  if (image.isMetadataOnly) return null;
  const reader = image.at(rva);
  const body = isTiny(reader) ? null : readFatBody(reader, rva);
  return body?.localsToken ? body : null;
}

function isTiny(header: BlobReader): boolean {
  return (header.peek() & 3) === 2;
}

function readFatBody(reader: BlobReader, rva: number): MethodBody {
  const start = reader.position;
  if ((reader.peek() & 3) !== 3) throw new BadImageError('bad method header');
  const flags = reader.i32();
  const maxStack = flags >>> 16;
  const size = reader.u32();
  const localsToken = reader.i32();
  reader.skip(((flags >> 12) & 0xf) * 4 - 12);
  const code = reader.take(size);
  const clauses: ExceptionClause[] = [];
  for (let more = (flags & 8) !== 0; more; ) {
    reader.skip(-(rva + reader.position - start) & 3);
    more = readSection(reader, clauses);
  }
  return { code, maxStack, initLocals: (flags & 0x10) !== 0, localsToken, clauses };
}

/** Returns whether another section follows. */
function readSection(reader: BlobReader, clauses: ExceptionClause[]): boolean {
  const header = reader.u32();
  const isFat = (header & 0x40) !== 0;
  const size = isFat ? header >>> 8 : (header >>> 8) & 0xff;
  if ((header & 1) === 0) reader.skip(size - 4);
  else {
    for (let left = Math.floor(size / (isFat ? 24 : 12)); left > 0; left--) {
      const kind = (isFat ? reader.u32() : reader.u16()) & 7;
      const tryStart = isFat ? reader.u32() : reader.u16();
      const tryEnd = tryStart + (isFat ? reader.u32() : reader.u8());
      const handlerStart = isFat ? reader.u32() : reader.u16();
      const handlerEnd = handlerStart + (isFat ? reader.u32() : reader.u8());
      clauses.push({ kind, tryStart, tryEnd, handlerStart, handlerEnd, tokenOrFilter: reader.i32() });
    }
  }
  return (header & 0x80) !== 0;
}

/** Steps through IL. After `next()` the fields describe one instruction; `position` may be set to jump. */
export class InstructionReader extends BlobReader {
  offset: number;
  opcode: Opcode;
  kind: OperandKind;
  /** A token, variable index, 32-bit integer, or absolute branch target. */
  operand: number;
  /** The operand of `ldc.i8`, `ldc.r4` and `ldc.r8`. */
  wide: bigint | number;
  /** The absolute targets of a `switch`. */
  targets: readonly number[];

  constructor(code: Uint8Array) {
    super(code);
    this.offset = 0;
    this.opcode = Opcode.Nop;
    this.kind = OperandKind.None;
    this.operand = 0;
    this.wide = 0n;
    this.targets = NO_TARGETS;
  }

  next(): boolean {
    const { bytes, position: offset, end } = this;
    if (offset >= end) return false;
    this.offset = offset;
    this.position = offset + 1;
    const first = bytes[offset];
    const opcode = first === 0xfe ? 0x100 | this.u8() : first;
    const kind = OPERAND_KINDS[opcode];
    this.opcode = opcode;
    this.kind = kind;
    if (kind >= OperandKind.Int32) this.operand = this.i32();
    else if (kind === OperandKind.ShortVariable) this.operand = this.u8();
    else if (kind !== OperandKind.None) this.readOperand(kind);
    return true;
  }

  /** As `next`, but it first passes over the instructions that have a size in a table from `stridesUpTo`. */
  seek(strides: Uint8Array): boolean {
    const { bytes, end } = this;
    let at = this.position;
    for (let stride = 1; stride !== 0 && at < end; at += stride) stride = strides[bytes[at]];
    this.position = at;
    return this.next();
  }

  private readOperand(kind: OperandKind): void {
    switch (kind) {
      case OperandKind.Variable:
        this.operand = this.u16();
        break;
      case OperandKind.Int8:
        this.operand = this.i8();
        break;
      case OperandKind.ShortBranch:
        this.operand = this.i8() + this.position;
        break;
      case OperandKind.Branch:
        this.operand = this.i32() + this.position;
        break;
      case OperandKind.Int64:
        this.wide = this.i64();
        break;
      case OperandKind.Float32:
        this.wide = this.f32();
        break;
      case OperandKind.Float64:
        this.wide = this.f64();
        break;
      case OperandKind.Switch:
        this.targets = this.readTargets();
        break;
      default:
        throw new BadImageError(`bad opcode 0x${this.opcode.toString(16)} at ${offsetLabel(this.offset)}`);
    }
  }

  private readTargets(): number[] {
    const targets: number[] = [];
    for (let at = this.skip(this.u32() * 4); at < this.position; at += 4) targets.push(this.position + int32At(this.bytes, at));
    return targets;
  }
}

/** By an instruction's first byte, its size; 0 where it is wanted, or where that byte does not tell. */
export function stridesUpTo(isWanted: (opcode: Opcode, kind: OperandKind) => boolean): Uint8Array {
  return INSTRUCTION_SIZES.map((size, opcode) => (isWanted(opcode, OPERAND_KINDS[opcode]) ? 0 : size));
}

/** A reader that has read the one instruction at an offset. */
export function instructionAt(code: Uint8Array, offset: number): InstructionReader {
  const il = new InstructionReader(code);
  il.position = offset;
  il.next();
  return il;
}

export function offsetLabel(offset: number): string {
  return `IL_${offset.toString(16).padStart(4, '0')}`;
}

// Each mutation changes a copy of a file in place. Most know the format, since blind damage seldom gets past the first check.

import { OPERAND_KINDS, Opcode, OperandKind } from '../../src/metadata/opcodes.ts';
import type { Random } from '../generated/random.ts';
import type { Code, Rows, Span } from './specimen.ts';

const EDGE_BYTES = [0, 1, 0x7f, 0x80, 0xc0, 0xdf, 0xfe, 0xff];
const EDGE_WORDS = [0, 1, 0xffff, 0x10000, 0xffffff, 0x3fffffff, 0x7fffffff, 0x80000000, 0xffffffff];
const AWKWARD_TEXTS = ['../', '/', '\\', '*/', '"', '\n', '\r', '\x1b[2J', '\u202e', '\u2028', '\x85', '<', '$(', '`1', '.', '\0'];
const ONE_BYTE_OPCODES = Array.from({ length: 0xfe }, (_, code) => code).filter((code) => code in Opcode);

function view(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function placeIn(random: Random, { start, end }: Span): number {
  return start + random.below(Math.max(1, end - start));
}

function put(bytes: Uint8Array, at: number, values: Uint8Array): void {
  bytes.set(values.subarray(0, bytes.length - at), at);
}

export function mutateBytes(random: Random, bytes: Uint8Array, span: Span = { start: 0, end: bytes.length }): void {
  const at = placeIn(random, span);
  const choice = random.below(6);
  if (choice === 0) bytes[at] ^= 1 << random.below(8);
  else if (choice === 1) bytes[at] = random.pick(EDGE_BYTES);
  else if (choice === 2) bytes[at] += random.pick([-4, -1, 1, 4]);
  else if (choice === 3) put(bytes, at, new Uint8Array(Uint32Array.of(random.pick(EDGE_WORDS)).buffer));
  else if (choice === 4) bytes[at] = random.below(256);
  else {
    const from = placeIn(random, span);
    put(bytes, at, bytes.slice(from, from + 1 + random.below(8)));
  }
}

export function mutateText(random: Random, bytes: Uint8Array, heap: Span): void {
  put(bytes, placeIn(random, heap), new TextEncoder().encode(random.pick(AWKWARD_TEXTS)));
}

/** A cell takes a near value or another row's, which makes cycles, clashes and mismatches rather than plain nonsense. */
export function mutateCell(random: Random, bytes: Uint8Array, { start, count, size }: Rows): void {
  const column = start + 2 * random.below(size >> 1);
  const at = column + size * random.below(count);
  const data = view(bytes);
  const values = [
    data.getUint16(column + size * random.below(count), true),
    data.getUint16(at, true) + random.pick([-8, -4, -2, -1, 1, 2, 4, 8]),
    data.getUint16(at, true) ^ (1 << random.below(16)),
    random.below(32),
    random.pick(EDGE_WORDS),
  ];
  data.setUint16(at, random.pick(values), true);
}

function mutateClause(random: Random, bytes: Uint8Array, code: Code): void {
  const section = (code.end + 3) & ~3;
  const isFat = (bytes[section] & 0x40) !== 0;
  const clause = section + 4 + random.below(code.clauseCount) * (isFat ? 24 : 12);
  const at = clause + random.pick(isFat ? [0, 4, 8, 12, 16, 20] : [0, 2, 4, 5, 7, 8]);
  const [from, to] = [random.pick(code.instructions), random.pick(code.instructions)];
  bytes[at] = at === clause ? random.pick([0, 1, 2, 4]) : Math.abs(to.start - (random.oneIn(2) ? code.start : from.start));
}

/** Mostly keeps the instruction boundaries, so that the code reaches the later passes. */
export function mutateCode(random: Random, bytes: Uint8Array, code: Code): void {
  const { instructions } = code;
  const jumps = instructions.filter(({ kind }) => kind === OperandKind.ShortBranch || kind === OperandKind.Branch);
  const { start, end, kind, opcode } = random.pick(instructions);
  const choice = random.below(12);
  if (choice < 4 && jumps.length > 0) {
    const jump = random.pick(jumps);
    const distance = random.pick(random.oneIn(2) ? instructions : jumps).start - jump.end;
    if (jump.kind === OperandKind.Branch) view(bytes).setInt32(jump.start + 1, distance, true);
    else bytes[jump.start + 1] = distance;
  } else if (choice === 4 && code.clauseCount > 0) mutateClause(random, bytes, code);
  else if (choice === 5) mutateBytes(random, bytes, { start: code.header, end: code.end });
  else if (choice === 6) bytes.fill(Opcode.Nop, start, Math.max(end, random.oneIn(2) ? random.pick(instructions).start : 0));
  else if (choice < 9) {
    const other = random.pick(instructions.filter((candidate) => candidate.end - candidate.start === end - start));
    bytes.copyWithin(start, other.start, other.end);
  } else if (choice === 9 && end - start > 1) bytes[start + (opcode > 0xff ? 2 : 1)] += random.pick([-2, -1, 1, 2]);
  else if (opcode <= 0xff) bytes[start] = random.pick(ONE_BYTE_OPCODES.filter((other) => OPERAND_KINDS[other] === kind));
  else bytes[start + 1] = random.below(0x1f);
}

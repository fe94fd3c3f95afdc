// Small changes to IL, made in place. Each keeps the types on the stack, so that the result still runs.

import { InstructionReader } from '../../src/metadata/method-body.ts';
import { Opcode as O, OperandKind } from '../../src/metadata/opcodes.ts';
import { Table, tableOf } from '../../src/metadata/schema.ts';
import type { Method } from '../../src/symbols/members.ts';

/** Bytes to write at a position in the file. */
export interface Mutation {
  readonly method: Method;
  readonly offset: number;
  readonly position: number;
  readonly bytes: readonly number[];
}

const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, i) => first + i);
const int32 = (value: number) => [0, 8, 16, 24].map((shift) => (value >> shift) & 0xff);

const FAMILIES: number[][] = [
  [O.Add, O.Sub, O.Mul, O.Div, O.Rem],
  [O.Add, O.AddOvf, O.AddOvfUn, O.SubOvf, O.MulOvf],
  [O.Div, O.DivUn, O.RemUn],
  [O.And, O.Or, O.Xor, O.Add],
  [O.Shl, O.Shr, O.ShrUn],
  [O.Neg, O.Not, O.Nop],
  [O.ConvI1, O.ConvU1, O.ConvI2, O.ConvU2, O.ConvI4, O.ConvOvfU1, O.ConvOvfI1],
  [O.ConvI8, O.ConvU8, O.ConvOvfU8],
  [O.ConvR4, O.ConvR8],
  [O.LdelemI1, O.LdelemU1],
  [O.Castclass, O.Isinst],
  [O.BrtrueS, O.BrfalseS],
  [O.Brtrue, O.Brfalse],
  range(O.BeqS, O.BltUnS),
  range(O.Beq, O.BltUn),
  range(O.Ceq, O.CltUn),
  range(O.LdcI4M1, O.LdcI48),
];

/** By the first of four opcodes that imply a slot, the one that takes it as an operand. */
const VARIABLE_FORMS = new Map([
  [O.Ldarg0, O.LdargS],
  [O.Ldloc0, O.LdlocS],
  [O.Stloc0, O.StlocS],
]);

function instructionsOf(code: Uint8Array) {
  const list = [];
  for (const il = new InstructionReader(code); il.next(); ) {
    const { opcode, kind, operand, offset, position: end, targets } = il;
    list.push({ opcode, kind, operand, offset, end, targets });
  }
  return list;
}

type Instruction = ReturnType<typeof instructionsOf>[number];

function otherVariables(method: Method, { opcode, operand }: Instruction): number[][] {
  const first = [...VARIABLE_FORMS.keys()].find((start) => opcode >= start && opcode < start + 4);
  const form = first === undefined ? opcode : (VARIABLE_FORMS.get(first) as number);
  if (form < O.LdargS || form > O.StlocS) return [];
  const locals = method.module.localVariables(method.readBody().localsToken, [], []).map(({ type }) => type);
  const types = form >= O.LdlocS ? locals : [...(method.isStatic ? [] : [null]), ...method.parameterTypes];
  const slot = first === undefined ? operand : opcode - first;
  const others = range(0, types.length - 1).filter((other) => other !== slot && types[other] === types[slot]);
  const swaps =
    first === undefined ? others.map((other) => [form, other]) : others.filter((other) => other < 4).map((other) => [first + other]);
  const isDroppable = form === O.StlocS && !types[slot]?.isByRef;
  return isDroppable ? [...swaps, first === undefined ? [O.Pop, O.Nop] : [O.Pop]] : swaps;
}

function otherMembers({ module }: Method, { opcode, operand, kind }: Instruction): number[][] {
  if (kind === OperandKind.Field && tableOf(operand) === Table.Field) {
    const field = module.field(operand, [], []);
    const others = field.declaring.fields.filter((other) => other.type === field.type && other.isStatic === field.isStatic);
    const dropped = opcode === O.Stfld ? [[O.Pop, O.Pop, 0, 0, 0]] : opcode === O.Stsfld ? [[O.Pop, 0, 0, 0, 0]] : [];
    return [...others.map(({ token }) => [opcode, ...int32(token)]), ...dropped];
  }
  if (kind !== OperandKind.Method) return [];
  const callee = module.method(operand, [], []);
  const direct = opcode === O.Callvirt && !callee.isAbstract && tableOf(operand) === Table.MethodDef ? [[O.Call]] : [];
  const isAlike = (other: Method) => other.signature === callee.signature && other.isConstructor === callee.isConstructor;
  const others = tableOf(operand) === Table.MethodDef ? callee.declaring.methods.filter(isAlike) : [];
  const pops = callee.parameterTypes.length + (callee.isStatic ? 0 : 1);
  const isDroppable = opcode === O.Call && `${callee.returnType}` === 'Void' && pops <= 5;
  const dropped = isDroppable ? [range(0, 4).map((i) => (i < pops ? O.Pop : O.Nop))] : [];
  return [...direct, ...others.map(({ token }) => [opcode, ...int32(token)]), ...dropped];
}

/** Only forwards, since a jump back would seldom end. */
function otherTargets({ opcode, kind, end, targets }: Instruction, places: readonly number[]): number[][] {
  const ahead = places.filter((place) => place >= end).slice(0, 4);
  if (kind === OperandKind.ShortBranch) return ahead.filter((place) => place - end < 128).map((place) => [opcode, place - end]);
  if (kind === OperandKind.Branch) return ahead.map((place) => [opcode, ...int32(place - end)]);
  if (kind !== OperandKind.Switch) return [];
  const table = (changed: number, place: number) => targets.flatMap((target, i) => int32((i === changed ? place : target) - end));
  return targets.flatMap((_, i) => ahead.map((place) => [opcode, ...int32(targets.length), ...table(i, place)]));
}

function replacementsOf(method: Method, instruction: Instruction, all: readonly Instruction[], places: readonly number[]): number[][] {
  const { opcode, operand, kind } = instruction;
  const kin = FAMILIES.filter((family) => family.includes(opcode) && opcode !== O.Nop).flat();
  const texts = kind === OperandKind.String ? all.filter((other) => other.kind === kind).slice(0, 5) : [];
  return [
    ...kin.map((other) => (other > 0xff ? [0xfe, other & 0xff] : [other])),
    ...(opcode === O.LdcI4S ? [-1, 1].map((step) => [opcode, (operand + step) & 0xff]) : []),
    ...(opcode === O.LdcI4 ? [-1, 1].map((step) => [opcode, ...int32(operand + step)]) : []),
    ...(opcode === O.Initobj ? [[O.Pop, 0, 0, 0, 0, 0]] : []),
    ...texts.map((other) => [opcode, ...int32(other.operand)]),
    ...otherVariables(method, instruction),
    ...otherMembers(method, instruction),
    ...otherTargets(instruction, places),
  ];
}

/** A small clause has its kind, the start and length of its `try`, and those of its handler, in 12 bytes after the code. */
function clauseChanges(method: Method, file: Uint8Array, start: number): Omit<Mutation, 'method'>[] {
  const { code, clauses } = method.readBody();
  const section = (start + code.length + 3) & ~3;
  if (clauses.length === 0 || file[section] & 0x40) return [];
  const caught = clauses.filter(({ kind }) => kind === 0).map(({ tokenOrFilter }) => tokenOrFilter);
  const statements = instructionsOf(code).filter(({ opcode }) => (opcode >= O.Stloc0 && opcode <= O.Stloc3) || opcode === O.Pop);
  return clauses.flatMap(({ kind, tryStart: offset, tryEnd }, i) => {
    const position = section + 4 + i * 12;
    const later = statements.map(({ end }) => end).filter((end) => end > offset && end < tryEnd);
    return [
      ...(kind === 2 ? [{ offset, position, bytes: [4] }] : []),
      ...(kind === 0 ? caught.map((token) => ({ offset, position: position + 8, bytes: int32(token) })) : []),
      ...later.map((end) => ({ offset, position: position + 2, bytes: [end & 0xff, end >> 8, tryEnd - end] })),
    ];
  });
}

export function mutationsOf(method: Method): Mutation[] {
  const file = method.module.file.image.bytes;
  const { code } = method.readBody();
  const start = code.byteOffset - file.byteOffset;
  const all = instructionsOf(code);
  const isBranch = ({ kind }: Instruction) => kind === OperandKind.ShortBranch || kind === OperandKind.Branch;
  const places = [
    ...new Set(all.flatMap((one) => (isBranch(one) ? [one.operand, one.end] : one.kind === OperandKind.Switch ? one.targets : []))),
  ];
  places.sort((a, b) => a - b);
  const changes = all.flatMap((instruction) =>
    replacementsOf(method, instruction, all, places).map((bytes) => ({
      offset: instruction.offset,
      position: start + instruction.offset,
      bytes,
    })),
  );
  const distinct = new Map(
    [...changes, ...clauseChanges(method, file, start)].map((change) => [`${change.position} ${change.bytes}`, change]),
  );
  return [...distinct.values()]
    .filter(({ position, bytes }) => bytes.some((byte, i) => byte !== file[position + i]))
    .map((change) => ({ method, ...change }));
}

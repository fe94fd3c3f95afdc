// A method body with each instruction in its one long form, and with jumps and handlers counted in instructions.

import { hexBytes } from '../il/literals.ts';
import { BadImageError } from '../metadata/blob.ts';
import { ClauseKind, type ExceptionClause, InstructionReader } from '../metadata/method-body.ts';
import { mnemonic, Opcode, OperandKind } from '../metadata/opcodes.ts';
import type { Method } from '../symbols/members.ts';
import type { StableNames } from './stable-names.ts';

export interface Instruction {
  readonly opcode: Opcode;
  /** A token, a variable's slot, or a 32-bit integer. */
  readonly operand: number;
  /** The operand of `ldc.i8`, `ldc.r4` and `ldc.r8`. */
  readonly wide: bigint | number;
  /** The mnemonic, and any operand that is not a variable or a target. */
  readonly text: string;
  readonly targets: readonly number[];
  readonly offset: number;
}

export interface Code {
  /** Without `nop`. */
  readonly instructions: readonly Instruction[];
  readonly clauses: readonly ExceptionClause[];
  readonly localsToken: number;
  readonly zeroesLocals: boolean;
}

const NO_TARGETS: readonly number[] = [];
const mnemonics: string[] = [];

/** By a short opcode, its long form and the operand that it implies. */
const LONG_FORMS: (readonly [Opcode, number?])[] = [];
for (let i = 0; i < 4; i++) {
  LONG_FORMS[Opcode.Ldarg0 + i] = [Opcode.Ldarg, i];
  LONG_FORMS[Opcode.Ldloc0 + i] = [Opcode.Ldloc, i];
  LONG_FORMS[Opcode.Stloc0 + i] = [Opcode.Stloc, i];
}
for (let i = 0; i <= Opcode.StlocS - Opcode.LdargS; i++) LONG_FORMS[Opcode.LdargS + i] = [Opcode.Ldarg + i];
for (let i = 0; i <= Opcode.BltUnS - Opcode.BrS; i++) LONG_FORMS[Opcode.BrS + i] = [Opcode.Br + i];
for (let value = -1; value <= 8; value++) LONG_FORMS[Opcode.LdcI40 + value] = [Opcode.LdcI4, value];
LONG_FORMS[Opcode.LdcI4S] = [Opcode.LdcI4];
LONG_FORMS[Opcode.LeaveS] = [Opcode.Leave];

function operandText(reader: InstructionReader, { module }: Method, names: StableNames): string {
  switch (reader.kind) {
    case OperandKind.Int8:
      return ` ${reader.operand}`;
    case OperandKind.Int64:
    case OperandKind.Float32:
    case OperandKind.Float64:
      if (Number.isNaN(reader.wide)) return ` NaN ${hexBytes(reader.bytes, reader.offset + 1, reader.position)}`;
      return Object.is(reader.wide, -0) ? ' -0' : ` ${reader.wide}`;
    case OperandKind.String:
      return ` ${JSON.stringify(module.metadata.userString(reader.operand))}`;
    default:
      return reader.kind > OperandKind.Int32 ? ` ${names.of(reader.operand)}` : '';
  }
}

export function readCode(method: Method, names: StableNames): Code {
  const { code, clauses, localsToken, initLocals } = method.readBody();
  const indexAt = new Array<number | undefined>(code.length + 1);
  const instructions: Instruction[] = [];
  const jumps: { targets: readonly number[] }[] = [];
  for (const reader = new InstructionReader(code); reader.next(); ) {
    const { kind, offset, wide } = reader;
    indexAt[offset] = instructions.length;
    if (reader.opcode === Opcode.Nop) continue;
    const long = LONG_FORMS[reader.opcode];
    const opcode = long?.[0] ?? reader.opcode;
    const operand = long?.[1] ?? reader.operand;
    mnemonics[opcode] ??= mnemonic(opcode);
    let text = mnemonics[opcode];
    if (opcode === Opcode.LdcI4) text += ` ${operand}`;
    else if (kind !== OperandKind.None) text += operandText(reader, method, names);
    const isBranch = kind === OperandKind.Branch || kind === OperandKind.ShortBranch;
    const targets = isBranch ? [operand] : kind === OperandKind.Switch ? reader.targets : NO_TARGETS;
    const instruction = { opcode, operand, wide, text, targets, offset };
    instructions.push(instruction);
    if (targets !== NO_TARGETS) jumps.push(instruction);
  }
  indexAt[code.length] = instructions.length;

  const indexOf = (offset: number): number => {
    const index = indexAt[offset];
    if (index !== undefined) return index;
    throw new BadImageError(`${method} jumps to no instruction`);
  };
  for (const jump of jumps) jump.targets = jump.targets.map(indexOf);
  const counted = clauses.map(({ kind, tryStart, tryEnd, handlerStart, handlerEnd, tokenOrFilter }) => ({
    kind,
    tryStart: indexOf(tryStart),
    tryEnd: indexOf(tryEnd),
    handlerStart: indexOf(handlerStart),
    handlerEnd: indexOf(handlerEnd),
    tokenOrFilter: kind === ClauseKind.Filter ? indexOf(tokenOrFilter) : tokenOrFilter,
  }));
  return { instructions, clauses: counted, localsToken, zeroesLocals: initLocals };
}

/** Locals are numbered by their first use. */
export function codeText({ instructions, clauses, localsToken, zeroesLocals }: Code, names: StableNames): string {
  const localTypes = names.localTypes(localsToken);
  const locals = new Map<number, number>();
  const variable = ({ opcode, operand: slot }: Instruction): string => {
    if (opcode < Opcode.Ldloc) return ` ${slot}`;
    if (locals.has(slot)) return ` ${locals.get(slot)}`;
    locals.set(slot, locals.size);
    return ` ${locals.size - 1} ${localTypes[slot]}`;
  };
  let text = '';
  for (let index = 0; index < instructions.length; index++) {
    const instruction = instructions[index];
    const { opcode, targets } = instruction;
    text += instruction.text;
    if (opcode >= Opcode.Ldarg && opcode <= Opcode.Stloc) text += variable(instruction);
    for (let i = 0; i < targets.length; i++) text += ` ${targets[i] < index ? '' : '+'}${targets[i] - index}`;
    text += '\n';
  }
  for (const { kind, tryStart, tryEnd, handlerStart, handlerEnd, tokenOrFilter } of clauses) {
    const test = kind === ClauseKind.Catch ? ` ${names.of(tokenOrFilter)}` : kind === ClauseKind.Filter ? ` from ${tokenOrFilter}` : '';
    text += `try ${tryStart}..${tryEnd} ${ClauseKind[kind]} ${handlerStart}..${handlerEnd}${test}\n`;
  }
  const isUnzeroed = !zeroesLocals && (locals.size > 0 || instructions.some(({ opcode }) => opcode === Opcode.Localloc));
  return isUnzeroed ? `locals are not zeroed\n${text}` : text;
}

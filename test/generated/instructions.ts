// Reads the body of a method in an ILAsm listing, for the rewriters.

import type { Random } from './random.ts';

export interface Instruction {
  readonly label: string;
  readonly opcode: string;
  readonly operand: string;
  /** Whether the stack is empty before it and no prefix binds it, so that code can be cut or added there. */
  isBoundary: boolean;
}

const MAX_ROUNDS = 20;
export const BRANCH = /^(br|brtrue|brfalse|beq|bne|bge|bgt|ble|blt|leave)\b/;
export const ENDS_FLOW = /^(br|leave|ret|throw|rethrow|endfinally|endfilter)$/;

/** How the depth of the stack changes, by the start of the opcode. The first row that matches counts, and the rest change nothing. */
const EFFECTS: readonly (readonly [RegExp, number])[] = [
  [/^stelem/, -3],
  [/^(stfld|stind|stobj|beq|bne|bge|bgt|ble|blt)/, -2],
  [/^ldelem|^(st|pop|brtrue|brfalse|switch|initobj|add|sub|mul|div|rem|and|or|xor|shl|shr|ceq|cgt|clt)/, -1],
  [/^(ldfld|ldind|ldobj|ldlen|ldvirtftn)/, 0],
  [/^(ld|dup|sizeof)/, 1],
];

function effectOf({ opcode, operand }: Instruction): number {
  if (!/^(call|newobj)/.test(opcode)) return EFFECTS.find(([pattern]) => pattern.test(opcode))?.[1] ?? 0;
  let signature = operand.replace(/'[^']*'|mod(req|opt)\([^)]*\)/g, '');
  while (/<[^<>]*>/.test(signature)) signature = signature.replace(/<[^<>]*>/g, '');
  const parameters = signature.slice(signature.lastIndexOf('(') + 1, -1);
  const count = parameters === '' ? 0 : parameters.split(',').length;
  if (opcode === 'newobj') return 1 - count;
  return (/^(instance )?void /.test(signature) ? 0 : 1) - count - (signature.startsWith('instance ') ? 1 : 0);
}

/** Splits a body into lines of its structure and runs of instructions, each run within one protected region. */
export function parse(lines: readonly string[]): (string | Instruction[])[] {
  const depths = new Map<string, number>();
  // In code that is already shuffled, the jump that tells a label's depth may come after that label.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const before = [...depths].join();
    const parts = parseWith(lines, depths);
    if ([...depths].join() === before) return parts;
  }
  throw new Error('the depths of the stack do not settle');
}

function parseWith(lines: readonly string[], depths: Map<string, number>): (string | Instruction[])[] {
  const parts: (string | Instruction[])[] = [];
  let depth = 0;
  let isPrefixed = false;
  for (const line of lines) {
    const [, label, name, operand = ''] = /^\s*(IL_\w+): (\S+)(?: (.*))?$/.exec(line) ?? [];
    if (!label) {
      if (/^\s*(catch|filter)\b/.test(line)) depth = 1;
      if (line.trim() !== '') parts.push(line);
      continue;
    }
    depth = depths.get(label) ?? depth;
    const opcode = BRANCH.test(name) ? name.replace(/\.s$/, '') : name;
    const instruction = { label, opcode, operand, isBoundary: depth === 0 && !isPrefixed };
    const run = parts.at(-1);
    if (Array.isArray(run)) run.push(instruction);
    else parts.push([instruction]);
    depth += effectOf(instruction);
    isPrefixed = opcode.endsWith('.');
    if (BRANCH.test(opcode) || opcode === 'switch') for (const target of operand.match(/IL_\w+/g) ?? []) depths.set(target, depth);
    // The handler after a filter starts with the exception, and the body of a loop with the stack of the jump to its test.
    if (ENDS_FLOW.test(opcode) && opcode !== 'br') depth = opcode === 'endfilter' ? 1 : 0;
  }
  return parts;
}

export function textOf({ label, opcode, operand }: Instruction): string {
  return `${label}: ${opcode} ${operand}`;
}

/** Cuts a run at about every other place where the stack is empty. */
export function cutIntoBlocks(run: readonly Instruction[], random: Random): Instruction[][] {
  const blocks: Instruction[][] = [];
  for (const instruction of run) {
    if (blocks.length === 0 || (instruction.isBoundary && random.oneIn(2))) blocks.push([]);
    blocks[blocks.length - 1].push(instruction);
  }
  return blocks;
}

export function shuffled<T>(items: readonly T[], random: Random): T[] {
  const left = [...items];
  return items.map(() => left.splice(random.below(left.length), 1)[0]);
}

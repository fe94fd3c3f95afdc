// Rewrites an ILAsm listing as obfuscators and weavers do. The result is a valid program, and is its own measure of what is right.

import type { Random } from './random.ts';

export const REWRITES = ['shuffled', 'flattened', 'woven'] as const;
export type Rewrite = (typeof REWRITES)[number];

interface Instruction {
  readonly label: string;
  readonly opcode: string;
  readonly operand: string;
  /** Whether the stack is empty before it and no prefix binds it, so that code can be cut or added there. */
  isBoundary: boolean;
}

const STATE = 'dispatcherState';
const BRANCH = /^(br|brtrue|brfalse|beq|bne|bge|bgt|ble|blt|leave)\b/;
const ENDS_FLOW = /^(br|leave|ret|throw|rethrow|endfinally|endfilter)$/;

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
function parse(lines: readonly string[]): (string | Instruction[])[] {
  const parts: (string | Instruction[])[] = [];
  const depths = new Map<string, number>();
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
    // The handler after a filter starts with the exception.
    if (ENDS_FLOW.test(opcode)) depth = opcode === 'endfilter' ? 1 : 0;
  }
  return parts;
}

function textOf({ label, opcode, operand }: Instruction): string {
  return `${label}: ${opcode} ${operand}`;
}

function weave(run: readonly Instruction[], random: Random): string[] {
  return run.map((instruction) =>
    instruction.isBoundary && random.oneIn(12)
      ? textOf(instruction).replace(': ', `: ldc.i4 ${random.below(1000)} call void [Prelude]Base::Hit(int32) `)
      : textOf(instruction),
  );
}

/** Cuts a run into blocks and reorders all but the first and last, which control falls into and out of. */
function reorder(run: readonly Instruction[], random: Random, hasDispatcher: boolean): string[] {
  const blocks: Instruction[][] = [];
  for (const instruction of run) {
    if (blocks.length === 0 || (instruction.isBoundary && random.oneIn(2))) blocks.push([]);
    blocks[blocks.length - 1].push(instruction);
  }
  if (blocks.length < 4) return run.map(textOf);
  const labels = blocks.slice(1).map(([{ label }]) => label);
  const head = `${run[0].label}_head`;
  const jump = (label: string): string =>
    hasDispatcher && labels.includes(label) ? `ldc.i4 ${labels.indexOf(label)} stloc ${STATE} br ${head}` : `br ${label}`;
  const texts = blocks.map((block, i) => {
    const lines = block.map((one) => (one.opcode === 'br' ? `${one.label}: ${jump(one.operand)}` : textOf(one)));
    const fallsOn = i < labels.length && !ENDS_FLOW.test(block[block.length - 1].opcode);
    return fallsOn ? [...lines, jump(labels[i])] : lines;
  });
  const middle = texts.slice(1, -1);
  const shuffled = Array.from({ length: middle.length }, () => middle.splice(random.below(middle.length), 1)[0]);
  const dispatcher = hasDispatcher ? [`${head}: ldloc ${STATE} switch (${labels.join(', ')}) br ${labels[0]}`] : [];
  return [texts[0], dispatcher, ...shuffled, texts[texts.length - 1]].flat();
}

/** Rewrites about two methods in three, those of generated types too. A static constructor runs at no set time, and is left alone. */
export function rewriteListing(listing: string, rewrite: Rewrite, random: Random): string {
  return listing.replace(/^ *\.maxstack (\d+)$([\s\S]*?)^( *\} \/\/ end of method (.*))$/gm, (whole, stack, body, end, name) => {
    if (name.endsWith('.cctor') || random.oneIn(3)) return whole;
    const start = body.search(/^ *(IL_0000:|\.try)/m);
    const lines = parse(body.slice(start).split('\n')).flatMap((part) => {
      if (!Array.isArray(part)) return part;
      return rewrite === 'woven' ? weave(part, random) : reorder(part, random, rewrite === 'flattened');
    });
    const state = lines.some((line) => line.includes(STATE)) ? [`.locals init (int32 ${STATE})`] : [];
    return [`.maxstack ${Number(stack) + 1}`, body.slice(0, start), ...state, ...lines, end].join('\n');
  });
}

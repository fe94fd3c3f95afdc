// Rewrites an ILAsm listing as obfuscators and weavers do. The result is a valid program, and is its own measure of what is right.

import { cutIntoBlocks, ENDS_FLOW, type Instruction, parse, shuffled, textOf } from './instructions.ts';
import { obfuscate } from './obfuscator.ts';
import type { Random } from './random.ts';

export const REWRITES = ['shuffled', 'flattened', 'woven', 'obfuscated'] as const;
export type Rewrite = (typeof REWRITES)[number];

const STATE = 'dispatcherState';

function weave(run: readonly Instruction[], random: Random): string[] {
  return run.map((instruction) =>
    instruction.isBoundary && random.oneIn(12)
      ? textOf(instruction).replace(': ', `: ldc.i4 ${random.below(1000)} call void [Prelude]Base::Hit(int32) `)
      : textOf(instruction),
  );
}

/** Cuts a run into blocks and reorders all but the first and last, which control falls into and out of. */
function reorder(run: readonly Instruction[], random: Random, hasDispatcher: boolean): string[] {
  const blocks = cutIntoBlocks(run, random);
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
  const dispatcher = hasDispatcher ? [`${head}: ldloc ${STATE} switch (${labels.join(', ')}) br ${labels[0]}`] : [];
  return [texts[0], dispatcher, ...shuffled(texts.slice(1, -1), random), texts[texts.length - 1]].flat();
}

/** Rewrites about two methods in three, those of generated types too. A static constructor runs at no set time, and is left alone. */
export function rewriteListing(listing: string, rewrite: Rewrite, random: Random): string {
  return listing.replace(/^ *\.maxstack (\d+)$([\s\S]*?)^( *\} \/\/ end of method (.*))$/gm, (whole, stack, body, end, name) => {
    if (name.endsWith('.cctor') || random.oneIn(3)) return whole;
    const start = body.search(/^ *(IL_0000:|\.try)/m);
    const code = body.slice(start).split('\n');
    if (rewrite === 'obfuscated')
      return [`.maxstack ${Number(stack) + 3}`, body.slice(0, start), ...obfuscate(code, random), end].join('\n');
    const lines = parse(code).flatMap((part) => {
      if (!Array.isArray(part)) return part;
      return rewrite === 'woven' ? weave(part, random) : reorder(part, random, rewrite === 'flattened');
    });
    const state = lines.some((line) => line.includes(STATE)) ? [`.locals init (int32 ${STATE})`] : [];
    return [`.maxstack ${Number(stack) + 1}`, body.slice(0, start), ...state, ...lines, end].join('\n');
  });
}

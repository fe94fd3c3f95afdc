// Flattens an ILAsm listing in the harder ways that obfuscators have, and hides its constants. `--simplify` must undo all of it.

import { BRANCH, cutIntoBlocks, ENDS_FLOW, type Instruction, parse, shuffled, textOf } from './instructions.ts';
import type { Random } from './random.ts';

/** The state is in a variable, on the stack, computed from the one before, or tested by a chain of comparisons. */
const STYLES = ['variable', 'stack', 'chained', 'compared'] as const;
type Style = (typeof STYLES)[number];

const COMPARISONS: Readonly<Record<string, string>> = { beq: 'ceq', bgt: 'cgt', blt: 'clt', 'bgt.un': 'cgt.un', 'blt.un': 'clt.un' };

class Obfuscator {
  readonly variables = new Set<string>();
  private readonly random: Random;
  private labels = 0;

  constructor(random: Random) {
    this.random = random;
  }

  /** `state` names the variable of this round's dispatchers. */
  flatten(lines: readonly string[], styles: readonly Style[], state: string): string[] {
    const named = new Set(lines.flatMap((line) => line.replace(/^\s*IL_\w+:/, '').match(/IL_\w+/g) ?? []));
    return parse(lines).flatMap((part) => (Array.isArray(part) ? this.flattenRun(part, this.random.pick(styles), state, named) : part));
  }

  /** Adds tests that always go one way, with code that never runs and stores that nothing reads, and computes some constants. */
  clutter(lines: readonly string[]): string[] {
    const { random } = this;
    const disguise = (one: Instruction): string[] => {
      const [a, b] = [this.number(), 1 + random.below(1000)];
      const [, short, long] = /^ldc\.i4(?:\.(\d)|(?:\.s)? (-?\d+))/.exec(`${one.opcode} ${one.operand}`) ?? [];
      const value = short ?? long;
      if (value !== undefined && random.oneIn(6)) return this.code(one.label, `ldc.i4 ${a}`, `ldc.i4 ${a ^ Number(value)}`, 'xor');
      if (!one.isBoundary || !random.oneIn(12)) return [textOf(one)];
      const label = this.label();
      this.variables.add('clutter');
      const test = [`ldc.i4 ${a}`, 'stloc clutter', 'ldloc clutter', `ldc.i4 ${b}`, 'rem', `ldc.i4 ${a % b}`, `beq ${label}`];
      const junk = [`ldc.i4 ${b}`, 'call void [Prelude]Base::Hit(int32)'];
      return [...this.code(one.label, ...(random.oneIn(3) ? test.slice(0, 2) : [...test, ...junk])), textOf({ ...one, label })];
    };
    return parse(lines).flatMap((part) => (Array.isArray(part) ? part.flatMap(disguise) : part));
  }

  private flattenRun(run: readonly Instruction[], style: Style, state: string, named: ReadonlySet<string>): string[] {
    const { random } = this;
    const blocks = cutIntoBlocks(run, random);
    if (blocks.length < 4) return run.map(textOf);
    this.variables.add(state);
    const labels = blocks.slice(1).map(([{ label }]) => label);
    const [head, mask] = [this.label(), this.number()];
    const keys = labels.map((_, i) => (style === 'chained' || style === 'compared' ? i + labels.length * random.below(1 << 20) : i));
    const stateFor = (label: string): number => keys[labels.indexOf(label)] ^ (style === 'chained' ? mask : 0);
    const onward = style === 'variable' || style === 'compared' ? [`stloc ${state}`, `br ${head}`] : [`br ${head}`];

    const texts = blocks.map((block, i) => {
      // The state before is only known in a block that nothing but the dispatcher leads to.
      const isChained = style === 'chained' && i > 0 && !block.some(({ label }) => named.has(label));
      const factor = this.number();
      const load = (label: string): string => `ldc.i4 ${stateFor(label) ^ (isChained ? Math.imul(keys[i - 1], factor) : 0)}`;
      const finish = isChained ? [`ldloc ${state}`, `ldc.i4 ${factor}`, 'mul', 'xor', ...onward] : onward;
      const jump = (at: string, label: string): string[] => this.code(at, load(label), ...finish);
      const textsOf = (part: readonly Instruction[]): string[] =>
        part.flatMap((one) => (one.opcode === 'br' && labels.includes(one.operand) ? jump(one.label, one.operand) : textOf(one)));
      const { label, opcode, operand } = block[block.length - 1];
      if (i === labels.length || ENDS_FLOW.test(opcode)) return textsOf(block);
      if (!BRANCH.test(opcode) || !labels.includes(operand)) return [...textsOf(block), ...jump(this.label(), labels[i])];
      const before = textsOf(block.slice(0, -1));
      if (opcode in COMPARISONS && !isChained && random.oneIn(2)) {
        const step = `ldc.i4 ${(stateFor(operand) - stateFor(labels[i])) | 0}`;
        return [...before, ...this.code(label, COMPARISONS[opcode], step, 'mul', load(labels[i]), 'add', ...finish)];
      }
      const [taken, joined] = [this.label(), this.label()];
      const choice = this.code(label, `${opcode} ${taken}`, load(labels[i]), 'dup', `br ${joined}`);
      return [...before, ...choice, ...this.code(taken, load(operand), 'dup'), ...this.code(joined, 'pop', ...finish)];
    });

    const table = `switch (${labels.join(', ')})`;
    const tests = {
      variable: [`ldloc ${state}`, table],
      stack: [table],
      chained: [`ldc.i4 ${mask}`, 'xor', 'dup', `stloc ${state}`, `ldc.i4 ${labels.length}`, 'rem.un', table],
      compared: labels.flatMap((label, i) => [`ldloc ${state}`, `ldc.i4 ${keys[i]}`, `beq ${label}`]),
    };
    const dispatcher = this.code(head, ...tests[style], `br ${labels[0]}`);
    return [texts[0], dispatcher, ...shuffled(texts.slice(1, -1), random), texts[texts.length - 1]].flat();
  }

  /** Each instruction gets a label, so that the lines can be parsed again. */
  private code(label: string, ...instructions: string[]): string[] {
    return instructions.map((text, i) => `${i === 0 ? label : this.label()}: ${text}`);
  }

  private label(): string {
    return `IL_x${this.labels++}`;
  }

  private number(): number {
    return this.random.below(2 ** 32) | 0;
  }
}

/** One body in three has its dispatchers flattened again. */
export function obfuscate(body: readonly string[], random: Random): string[] {
  const obfuscator = new Obfuscator(random);
  const cluttered = random.oneIn(2) ? obfuscator.clutter(body) : body;
  const inner = random.oneIn(3) ? obfuscator.flatten(cluttered, ['variable', 'compared'], 'innerState') : cluttered;
  const lines = obfuscator.flatten(inner, STYLES, 'outerState');
  return [...[...obfuscator.variables].map((name) => `.locals init (int32 ${name})`), ...lines];
}

import { Expressions, TYPES, type Variable } from './expressions.ts';
import { aliasing, capturingLoop, deconstruction } from './hazards.ts';
import { BY_REFERENCE } from './prelude.ts';
import { Random } from './random.ts';

interface Place {
  readonly inLoop: boolean;
  readonly canLeave: boolean;
  readonly canYield: boolean;
}

class Program extends Expressions {
  kind = this.random.pick(['plain', 'plain', 'plain', 'plain', 'async', 'iterator']);

  block(depth: number, place: Place, added: readonly Variable[] = []): string {
    return this.scoped(
      added,
      () => `{\n${Array.from({ length: 1 + this.random.below(3) }, () => this.statement(depth, place)).join('\n')}\n}`,
    );
  }

  private statement(depth: number, place: Place): string {
    return depth > 0 && this.random.oneIn(2) ? this.compound(depth - 1, place) : this.simple(place);
  }

  private simple({ inLoop, canLeave, canYield }: Place): string {
    const { random } = this;
    const type = random.pick(TYPES);
    const leave = (): string => {
      const exit = this.kind === 'iterator' ? 'yield break;' : `return ${this.any('int', 1)};`;
      return `if (${this.of('bool', 2)}) ${random.pick([...(inLoop ? ['break;', 'continue;'] : []), ...(canLeave ? [exit] : []), 'throw new FormatException();'])}`;
    };
    const declare = (): string => {
      const name = this.freshName();
      const text = `${type} ${name} = ${this.any(type, 2)};`;
      this.variables.push({ name, type });
      return text;
    };
    return random.choose(
      declare,
      declare,
      leave,
      () => aliasing(this),
      () => deconstruction(this),
      () => `Log(${this.of(type, 3)});`,
      () => `${this.assignment(type, 2)};`,
      () => (canYield ? `yield return ${this.any('int', 2)};` : `${this.place('Pair', 0)}.Step();`),
      () => `(${this.place('int', 0)}, ${this.place(type, 0)}) = (${this.of('int', 1)}, ${this.of(type, 1)});`,
    );
  }

  private compound(depth: number, place: Place): string {
    const { random } = this;
    const name = this.freshName();
    const loop = { ...place, inLoop: true };
    const test = (): string => this.of('bool', 2);
    const inner = (): string => this.block(depth, place);
    const section = (label: string): string => `${label}: ${inner()} break;`;
    const guarded = { ...place, canYield: false };
    if (random.oneIn(4)) return capturingLoop(this, (added) => this.block(depth, loop, added));
    return random.choose(
      () => `if (${test()}) ${inner()}`,
      () => `if (${test()}) ${inner()} else ${inner()}`,
      () => `if (${test()}) ${inner()} else if (${test()}) ${inner()}`,
      () => `if (${this.of('object', 1)} is int ${name}) ${this.block(depth, place, [{ name, type: 'int' }])}`,
      () => `while (More() && ${test()}) ${this.block(depth, loop)}`,
      () => `do ${this.block(depth, loop)} while (More() && ${test()});`,
      () => `while (true) { if (!More()) break; ${this.block(depth, loop)} }`,
      () => `for (int ${name} = 0; ${name} < 3; ${name}++) ${this.block(depth, loop, [{ name, type: 'int', isReadOnly: true }])}`,
      () =>
        `foreach (int ${name} in ${random.pick(['items', 'new List<int>(items)'])}) ${this.block(depth, loop, [{ name, type: 'int', isReadOnly: true }])}`,
      () =>
        `switch (${this.of('int', 1)}) { ${section('case 0')} ${section('case 1: case 3')} ${section(random.pick(['case 2', 'case 255', 'default']))} }`,
      () => `switch (${this.of('string', 1)}) { ${section('case "s"')} ${section(random.pick(['case null', 'case "key"', 'default']))} }`,
      () =>
        `try ${this.block(depth, guarded)} catch (${random.pick(['ArithmeticException', 'FormatException'])}) ${this.block(depth, guarded)}`,
      () => `try ${this.block(depth, guarded)} catch (Exception) when (${this.withoutAwait(test)}) ${this.block(depth, guarded)}`,
      () => `try ${inner()} finally ${this.block(depth, { inLoop: false, canLeave: false, canYield: false })}`,
      () => `using (${this.of('Node', 1)}) ${inner()}`,
    );
  }
}

function programClass(seed: number, awaitsOften: boolean): string {
  const program = new Program(new Random(seed));
  if (awaitsOften) program.kind = 'async';
  program.awaitsOften = awaitsOften;
  const { kind } = program;
  program.canAwait = kind === 'async';
  const body = program.block(2, { inLoop: false, canLeave: true, canYield: kind === 'iterator' }, [
    { name: 'n', type: 'int' },
    { name: 'flag', type: 'bool' },
  ]);
  const type = kind === 'async' ? 'async Task<int>' : kind === 'iterator' ? 'IEnumerable<int>' : 'int';
  const call = 'Work(n, flag)';
  const result = kind === 'async' ? `${call}.GetAwaiter().GetResult()` : kind === 'iterator' ? `Drain(${call})` : call;
  return `class Seed${seed} : ByReference
{
public static int Run(int n, bool flag) => ${result};
static ${type} Work(int n, bool flag)
{${body.slice(1, -1)}${kind === 'iterator' ? 'yield ' : ''}return n;
}
}`;
}

/** One source file with a class for each of `count` seeds, to compile against the prelude. Each prints a line with a hash of all that it did. */
export function randomPrograms(firstSeed: number, count: number, awaitsOften = false): string {
  const seeds = Array.from({ length: count }, (_, i) => firstSeed + i);
  return `using System;
using System.Collections.Generic;
using System.Threading.Tasks;
${BY_REFERENCE}
${seeds.map((seed) => programClass(seed, awaitsOften)).join('\n\n')}

class Programs : Base
{
static void Main()
{
${seeds.map((seed) => `Report("Seed${seed}", Seed${seed}.Run);`).join('\n')}
}
}
`;
}

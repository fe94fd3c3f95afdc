import { Expressions, fieldDeclarations, TYPES, type Variable } from './expressions.ts';
import { Random } from './random.ts';

const PRELUDE = `
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

[Flags] public enum Mode { A = 1, B = 2, C = 4 }

public struct Pair
{
    public int X, Y;
    public Pair(int x, int y) { X = x; Y = y; }
    public int Step() => ++X;
    public static Pair operator +(Pair a, Pair b) => new Pair(Base.Log(a.X + b.X), a.Y - b.Y);
    public override string ToString() => X + "," + Y;
}

public class Node : IDisposable
{
    public int Count = 2;
    public Node Next;
    public Pair Point;
    public int Size { get => Base.Log(Count); set => Count = Base.Log(value); }
    public int this[int index] { get => Base.Log(Count + index); set => Count = Base.Log(value - index); }
    public void Dispose() => Base.Log("disposed");
    public override string ToString() => "node" + Count;
}

public class Base
{
    ${fieldDeclarations()}
    public static int[] items = { 1, 2, 3, 4 };
    private static int fuel;
    private static uint trace;

    public static T Log<T>(T value)
    {
        foreach (char c in typeof(T).Name + value) trace = trace * 31 + c;
        return value;
    }
    public static bool More() => fuel-- > 0;
    public static T Call<T>(Func<T> make) => make();
    public static Task<T> Later<T>(T value) => Task.FromResult(Log(value));
    public static Node Some(Node node) => node ?? new Node();
    public static ref int Slot(int index) => ref items[Log(index) & 3];
    public static int Sum(params int[] values) => values[0] * 3 + values[1];
    public static int Order(int first, int second, int third = 5) => first * 7 + second - third;
    public static int Which(int value) => Log(1);
    public static int Which(long value) => Log(2);
    public static int Which(ulong value) => Log(3);
    public static int Which(double value) => Log(4);
    public static int Which(object value) => Log(5);
    public static int Which(byte value) => Log(6);
    public static int Drain(IEnumerable<int> values)
    {
        foreach (int value in values) if (Log(value) == 7) break;
        return 0;
    }
    public static void Report(string name, Func<int, bool, int> program)
    {
        trace = 0;
        for (int turn = 0; turn < 6; turn++)
        {
            fuel = 12;
            if (stringField?.Length > 50) stringField = "s";
            if (objectField is string) objectField = "o";
            try { Log(program(turn * turn - 1, turn % 2 == 0)); }
            catch (Exception e) { Log(e.GetType().Name); }
        }
        Console.WriteLine(name + " " + trace);
    }
}
`;

interface Place {
  readonly inLoop: boolean;
  readonly canLeave: boolean;
  readonly canYield: boolean;
}

class Program extends Expressions {
  readonly kind = this.random.pick(['plain', 'plain', 'plain', 'plain', 'async', 'iterator']);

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

function method(seed: number): { declaration: string; call: string } {
  const program = new Program(new Random(seed));
  const { kind } = program;
  program.canAwait = kind === 'async';
  const body = program.block(2, { inLoop: false, canLeave: true, canYield: kind === 'iterator' }, [
    { name: 'n', type: 'int' },
    { name: 'flag', type: 'bool' },
  ]);
  const type = kind === 'async' ? 'async Task<int>' : kind === 'iterator' ? 'IEnumerable<int>' : 'int';
  const invocation = `Seed${seed}(n, flag)`;
  const result = kind === 'async' ? `${invocation}.GetAwaiter().GetResult()` : kind === 'iterator' ? `Drain(${invocation})` : invocation;
  return {
    declaration: `static ${type} Seed${seed}(int n, bool flag)\n{\n${body.slice(1, -1)}${kind === 'iterator' ? 'yield ' : ''}return n;\n}`,
    call: `Report("Seed${seed}", (n, flag) => ${result});`,
  };
}

/** One source file with the programs of `count` seeds. Each prints a line with a hash of all that it did. */
export function randomPrograms(firstSeed: number, count: number): string {
  const methods = Array.from({ length: count }, (_, i) => method(firstSeed + i));
  return `${PRELUDE}
public class Programs : Base
{
${methods.map(({ declaration }) => declaration).join('\n\n')}

static void Main()
{
${methods.map(({ call }) => call).join('\n')}
}
}
`;
}

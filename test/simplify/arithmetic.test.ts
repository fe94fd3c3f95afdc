import { expect, test } from 'vitest';
import { openFile } from '../../src/node/index.ts';
import { Random } from '../generated/random.ts';
import { compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const edges = (type: string, ...others: string[]) => [`${type}.MinValue`, `${type}.MaxValue`, '0', '1', '7', ...others];
const VALUES: Record<string, string[]> = {
  sbyte: edges('sbyte', '-1'),
  byte: edges('byte'),
  short: edges('short', '-1'),
  ushort: edges('ushort'),
  int: edges('int', '-1', '-7', '31', '32', '33', '64', '16777217'),
  uint: edges('uint', '2147483648'),
  long: edges('long', '-1', '4294967296', '9007199254740993'),
  ulong: edges('ulong', '9223372036854775808'),
  float: edges('float', 'float.NaN', 'float.PositiveInfinity', '-0f', '0.1f', '-2.5f', '2147483648f'),
  double: edges('double', 'double.NaN', 'double.NegativeInfinity', '-0d', '0.1', '-0.9', '255.5', '4294967295.5'),
};
const TYPES = Object.keys(VALUES);
const WIDE = ['int', 'uint', 'long', 'ulong', 'float', 'double'];
const COUNT = 1200;

function method(random: Random, index: number): string {
  const isBinary = !random.oneIn(3);
  const type = random.pick(isBinary ? WIDE : TYPES);
  const isFloat = type === 'float' || type === 'double';
  const operators = ['+', '-', '*', '/', '%', '<', '<=', '>', '>=', '==', '!=', ...(isFloat ? [] : ['&', '|', '^', '<<', '>>', '>>>'])];
  const operator = random.pick(operators);
  const other = /<<|>>/.test(operator) ? 'int' : type;
  const unary = random.pick([...TYPES.map((target) => `(${target})`), isFloat ? '-' : '~', type === 'ulong' ? '~' : '-']);
  const value = `${random.pick(['checked', 'unchecked'])}(${isBinary ? `a ${operator} b` : `${unary}a`})`;
  return `static object M${index}() { ${type} a = ${random.pick(VALUES[type])}; ${other} b = ${random.pick(VALUES[other])}; return ${value}; }`;
}

describeWithSdk('constant folding', () => {
  test('gives what the runtime gives, and leaves what throws', async () => {
    const random = new Random(1);
    const source = `using System;
      static class Program {
        ${Array.from({ length: COUNT }, (_, i) => method(random, i)).join('\n')}
        static void Main() {
          for (int i = 0; i < ${COUNT}; i++) {
            object result;
            try { result = typeof(Program).GetMethod("M" + i, (System.Reflection.BindingFlags)40).Invoke(null, null); }
            catch (Exception e) { result = e.InnerException.GetType(); }
            Console.WriteLine($"M{i} {result.GetType()} {result}");
          }
        }
      }`;
    const options = { name: 'Arithmetic', optimize: false, flags: ['-t:exe'] };
    const original = await compile(source, options);
    const { text, failures } = openFile(original, { simplify: true }).decompile();
    expect(failures).toEqual([]);
    expect((await run(await compile(text, options))).split('\n')).toEqual((await run(original)).split('\n'));
    expect(text.match(/M\d+\(\) =>/g)?.length).toBeGreaterThan(COUNT * 0.75);
  });
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LambdaParser as PortableParser } from '../../src/lambda/index.ts';
import { constantNode, isBinary, LambdaError, type LambdaNode, LambdaParser, rewrite, visit } from '../../src/node/lambda.ts';
import { unlower } from '../support/command.ts';
import { describeWithSdk } from '../support/needs.ts';
import type { Answer, Case } from './compare.ts';
import { shopLibrary } from './written-cases.ts';

const examples: (Case & Answer)[] = readFileSync('test/lambda/examples.jsonl', 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

test.each(examples)('$text, with no .NET', ({ text, type, with: declarations = [], call, ...expected }) => {
  const parser = declarations.reduce((made, line) => made.declare(line), new LambdaParser());
  if (expected.error) expect(() => parser.parse(type, text)).toThrow(expect.objectContaining({ code: expected.error }));
  else {
    const lambda = parser.parse(type, text);
    expect({ tree: String(lambda), ...(call !== undefined && parser.call(lambda, call)) }).toMatchObject(expected);
  }
});

test('the portable parser is given the description of .NET', () => {
  expect(() => new PortableParser()).toThrow(/dotnet-api\.zip/);
  expect(String(new PortableParser({ api: readFileSync('data/dotnet-api.zip') }).parse('1 + 2'))).toBe('() => 3');
});

test('a delegate type is inferred, but never guessed', () => {
  const parser = new LambdaParser();
  expect(String(parser.parse('(int a, long b) => a + b').tree.type)).toBe('Func<Int32, Int64, Int64>');
  expect(String(parser.parse('Console.WriteLine()').tree.type)).toBe('Action');
  expect(String(parser.parse('Expression<Func<long>>', '1').tree.type)).toBe('Func<Int64>');
  for (const text of ['a => a', '() => null']) expect(() => parser.parse(text)).toThrow(expect.objectContaining({ code: 'CS8917' }));
  expect(() => parser.parse('() => nope')).toThrow(expect.objectContaining({ code: 'CS0103' }));
  expect(() => parser.parse('int', '1')).toThrow(LambdaError);
  expect(() => new LambdaParser({ usings: ['Nope'] })).toThrow(/'Nope' was not found/);
});

test('registrations add up, and a getter is read at each call', () => {
  let a = 1;
  const parser = new LambdaParser().with(() => a).with('b', () => a * 10);
  const sum = parser.with('c', 100).parse('Func<int, int>', 'x => x + a + b + c').compile();
  a = 2;
  parser.with('c', 'another');
  expect(sum(1000)).toBe(1122);
  expect(parser.parse('c').compile()()).toBe('another');
  expect(() => parser.with(() => a + 1)).toThrow(/give one/);
});

test('a value tells its type, or is given one', () => {
  const typeOf = (value: unknown, type?: string) => String(new LambdaParser().with('v', value, type).parse('v').tree.body.type);
  const values = [1, 1.5, 2 ** 40, 1n, 's', true, new Date(), [1, null], new Map([['a', [1.5]]]), new Set('a')];
  expect(values.map((value) => typeOf(value)).join(' ')).toBe(
    'Int32 Double Int64 Int64 String Boolean DateTime Nullable<Int32>[] Dictionary<String, Double[]> HashSet<String>',
  );
  expect(typeOf(1, 'decimal')).toBe('Decimal');
  for (const value of [null, [], [1, 'a']]) expect(() => typeOf(value)).toThrow(/does not tell its type/);
  expect(
    new LambdaParser()
      .with('f', (n: number) => n * 2, 'Func<int, int>')
      .parse('f(4)')
      .compile()(),
  ).toBe(8);
});

test("a registered value's type can be named", () => {
  class Pet {
    Name = 'Rex';
    Self = this;
  }
  const parser = new LambdaParser().with('pet', new Pet()).with('text', null, 'System.Text.StringBuilder');
  expect(parser.parse('(Pet other) => other.Name == pet.Name').compile()({ Name: 'Rex' })).toBe(true);
  expect(String(parser.parse('new StringBuilder()'))).toBe('() => new StringBuilder()');
  expect(() => parser.parse('pet.constructor')).toThrow(expect.objectContaining({ code: 'CS1061' }));
});

test('a shape may name itself', () => {
  const parser = new LambdaParser().shape('Person', { Age: 'int', Children: 'List<Person>' });
  const eldest = parser.parse('Func<Person, int>', 'p => p.Children.Max(c => c.Age)').compile();
  expect(eldest({ Age: 40, Children: [{ Age: 9 }, { Age: 12 }] })).toBe(12);
});

test('a provider evaluates the closure and visits the rest', () => {
  const parser = new LambdaParser().shape('Row', { Age: 'int' }).with('limit', 9);
  const lambda = parser.parse('Func<Row, bool>', 'r => r.Age > limit * 2 && r.Age != 30').evaluateClosures();
  const sql = visit<string>(lambda.tree.body, {
    Constant: ({ value }) => String(value),
    MemberAccess: ({ name }) => `[${name}]`,
    otherwise: (node, next) => (isBinary(node) ? `${node.kind}(${next(node.left)}, ${next(node.right)})` : '?'),
  });
  expect(sql).toBe('AndAlso(GreaterThan([Age], 18), NotEqual([Age], 30))');
  const changed = rewrite(lambda.tree, (node) => (node.kind === 'Constant' && node.value === 30 ? constantNode(node.type, 31) : node));
  expect(lambda.withTree(changed as LambdaNode).show('csharp')).toBe('r => r.Age > 18 && r.Age != 31');
  expect(rewrite(lambda.tree, (node) => node)).toBe(lambda.tree);
});

test('anonymous types are numbered in the order of the text', () => {
  expect(String(new LambdaParser().parse('new { a = new { b = 1 } }'))).toBe(
    '() => new <>f__AnonymousType0`1(a = new <>f__AnonymousType1`1(b = 1))',
  );
});

test.each([
  '(d, n) => d.DayOfWeek == DayOfWeek.Monday && n / 4.0 > 1.5',
  '(d, n) => checked(n * n) + Math.Max(n, 2L)',
  '(d, n) => ("x" + n).Where(c => c != \'x\').Select(c => new { c, Next = (char)(c + 1) })',
])('%s is shown as it was written', (text) => {
  expect(new LambdaParser().parse('Func<DateTime, int, object>', text).show('csharp')).toBe(text);
});

test('the outline, JSON and factory forms', () => {
  const lambda = new LambdaParser().declare('int k = 2').parse('(long n) => n + k');
  expect(lambda.show('outline')).toMatchInlineSnapshot(`
    "Lambda : System.Func\`2[System.Int64,System.Int64]
      parameters[0]: Parameter n : System.Int64
      body: Add : System.Int64
        left: Parameter n : System.Int64
        right: Convert : System.Int64
          operand: MemberAccess k : System.Int32
            target: Constant value(Closure) : Closure"
  `);
  expect(lambda.show('factory')).toMatchInlineSnapshot(`
    "using System;
    using System.Linq.Expressions;

    var n = Expression.Parameter(typeof(long), "n");
    var closure = Expression.Constant(new Closure());
    var tree = Expression.Lambda<Func<long, long>>(
        Expression.Add(n, Expression.Convert(Expression.Field(closure, "k"), typeof(long))), n);

    class Closure
    {
        public int k = 2;
    }"
  `);
  expect(JSON.parse(lambda.show('json')).body).toMatchObject({ kind: 'Add', type: 'System.Int64', left: { kind: 'Parameter', name: 'n' } });
});

test('the command prints the tree and the result', () => {
  const args = ['lambda', 'n => k / n', '--type', 'Func<int, int>', '--with', 'int k = 6'];
  expect(unlower([...args, '--call', '-2'])).toEqual({ status: 0, stdout: 'n => (value(Closure).k / n)\n-3\n', stderr: '' });
  expect(JSON.parse(unlower([...args, '--call=0', '--json']).stdout)).toMatchObject({
    throws: 'System.DivideByZeroException',
    factory: expect.stringContaining('Expression.Divide'),
  });
});

test('the command reports errors', () => {
  expect(unlower(['lambda', '1 + x'])).toEqual({
    status: 65,
    stdout: '',
    stderr: "unlower: (1,5): error CS0103: The name 'x' does not exist here\n1 + x\n    ^\n",
  });
  const { status, stdout } = unlower(['lambda', '"".Split(",")', '-lv', '13', '--json']);
  expect([status, JSON.parse(stdout)]).toEqual([65, { error: { code: 'CS0854', message: expect.any(String), line: 1, column: 1 } }]);
  expect(unlower(['lambda', 'Console.ReadLine()', '--call', ''])).toMatchObject({
    status: 70,
    stderr: expect.stringContaining('ReadLine'),
  });
});

describeWithSdk("the user's assemblies", () => {
  test('the command takes -r and --using', { timeout: 120_000 }, async () => {
    const { stdout } = unlower(['lambda', '(Item i) => i.IsLarge()', '-r', await shopLibrary(), '--using', 'Shop']);
    expect(stdout).toBe('i => i.IsLarge()\n');
  });
});

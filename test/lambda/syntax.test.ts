import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LATEST_VERSION } from '../../src/csharp/language.ts';
import { OPERATORS } from '../../src/csharp/operators.ts';
import { print } from '../../src/csharp/print/index.ts';
import { stringLiteral } from '../../src/csharp/print/literals.ts';
import { binary, cast, invoke, Kind, keyword, literal, member, name, prefix, type Syntax, syntax } from '../../src/csharp/syntax.ts';
import { ExpressionParser } from '../../src/lambda/syntax/expression-parser.ts';
import { LambdaError, LambdaParser, LIMITS } from '../../src/node/lambda.ts';
import { generateCases } from './generator.ts';

const parser = new LambdaParser();
const SEEDED = { seed: 7, numRuns: 500 };

function errorOf(text: string, type = 'Func<int, object>'): LambdaError | null {
  try {
    String(parser.parse(type, text));
    return null;
  } catch (error) {
    if (error instanceof LambdaError) return error;
    throw error;
  }
}

const names = fc.constantFrom('a', 'b', 'T').map((text) => name(text));
const types = fc.oneof(
  names,
  fc.constantFrom(keyword('int'), syntax(Kind.SuffixedType, [keyword('int')], '?'), name('List', null, [name('T')])),
);
const { expression } = fc.letrec<{ expression: Syntax }>((tie) => {
  const inner = tie('expression');
  const operators = fc.constantFrom(...OPERATORS.filter(({ arity }) => arity === 2).map(({ operator }) => operator));
  return {
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(names, fc.constant(literal('1'))),
      fc.tuple(operators, inner, inner).map((parts) => binary(...parts)),
      fc.tuple(fc.constantFrom('-', '+', '!', '~'), inner).map((parts) => prefix(...parts)),
      fc.tuple(types, inner).map((parts) => cast(...parts)),
      fc.tuple(inner, inner, inner).map((parts) => syntax(Kind.Conditional, parts)),
      fc.tuple(fc.constantFrom(Kind.Is, Kind.As), inner, types).map(([kind, ...parts]) => syntax(kind, parts)),
      fc
        .tuple(inner, fc.array(types, { maxLength: 2 }), fc.array(inner, { maxLength: 2 }))
        .map(([target, list, args]) => invoke(member(target, name('M', null, list)), args)),
    ),
  };
});

function shape({ kind, text, operator, kids }: Syntax): unknown {
  return kind === Kind.Tuple ? shape(kids[0]) : [Kind[kind], operator ?? text, ...kids.map(shape)];
}

test('what the printer writes is read back as the same expression', () => {
  fc.assert(
    fc.property(expression, (node) => {
      const reader = new ExpressionParser(print(node), LATEST_VERSION);
      expect(shape(reader.expression()), print(node)).toEqual(shape(node));
      reader.end();
    }),
    SEEDED,
  );
});

test('any string or number survives as a literal', () => {
  const constantOf = (text: string) => parser.parse(text).tree.body;
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.double({ min: 0, noNaN: true, noDefaultInfinity: true }), (text, number) => {
      expect(constantOf(stringLiteral(text))).toMatchObject({ value: text });
      expect(constantOf(`${number}d`)).toMatchObject({ value: number });
    }),
    SEEDED,
  );
});

test('damaged text gives a tree, or an error within the text', () => {
  const cases = generateCases(1, 200);
  const scraps = fc.constantFrom(
    '',
    ...'( ) [ ] { } < > , . ? : " $" \' \\ => new null default from is ! @ /* """ x 1 (int) (x=>x) ref'.split(' '),
  );
  const declared = cases[0].with?.reduce((made, line) => made.declare(line), new LambdaParser()) as LambdaParser;
  fc.assert(
    fc.property(fc.constantFrom(...cases), fc.nat(), fc.nat(6), scraps, ({ type, text }, position, cut, scrap) => {
      const start = position % text.length;
      const damaged = text.slice(0, start) + scrap + text.slice(start + cut);
      try {
        expect(declared.parse(type, damaged).show('factory')).toContain('var tree');
      } catch (error) {
        expect(error, damaged).toBeInstanceOf(LambdaError);
        expect((error as LambdaError).column).toBeGreaterThan(0);
        expect((error as LambdaError).column).toBeLessThanOrEqual(damaged.length + 1);
      }
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

test.each([
  ['n => n +', 'CS1525'],
  ['n => (n', 'CS1026'],
  ['n => n n', 'CS1002'],
  ['n => n.', 'CS1001'],
  ['n => n > 1 ? 1', 'CS1003'],
  ['n => "a', 'CS1010'],
  ['n => "\\q"', 'CS1009'],
  ["n => 'ab'", 'CS1012'],
  ['n => 99999999999999999999', 'CS1021'],
  ['n => 1e999', 'CS0594'],
  ['n => $"{n"', 'CS8076'],
  ['n => $"{n > 1 ? 1 : 2}"', 'CS8361'],
  ['n => from x in n', 'CS0742'],
  ['n => n # 1', 'CS1040'],
])('%s is %s', (text, code) => {
  expect(errorOf(text)?.code).toBe(code);
});

test('a raw string loses its indentation', () => {
  expect(parser.parse('(int n) => $"""\r\n    a\r\n\r\n     {n}\r\n    """').compile()(1)).toBe('a\r\n\r\n 1');
});

test('an error shows its line and a caret, with nothing that a terminal would obey', () => {
  expect(errorOf('n =>\r\n  "\x1b" + nope')).toMatchObject({
    code: 'CS0103',
    line: 2,
    column: 9,
    excerpt: '  "\\u001b" + nope\n             ^',
  });
});

const past = LIMITS.nesting + 1;
const overloaded = (depth: number): string =>
  depth === 0 ? 'n' : `new[] { 1 }.Select((Func<int, int>)null).Sum(x${depth} => ${overloaded(depth - 1)})`;

test.each([
  ['length', `n => "${'x'.repeat(LIMITS.length)}"`],
  ['parentheses', `n => ${'('.repeat(5000)}n${')'.repeat(5000)}`],
  ['prefixes', `n => ${'~'.repeat(past)}n`],
  ['lambdas', `${'n => '.repeat(past)}n`],
  ['initializers', `n => new int[] ${'{'.repeat(5000)}`],
  ['interpolations', `n => ${'$"{'.repeat(4000)}`],
  ['type arguments', `n => default(${'List<'.repeat(3000)}`],
  ['array ranks', `n => default(int${'[]'.repeat(5000)})`],
  ['a sum', `n => n${'+n'.repeat(5000)}`],
  ['a chain', `n => n${'.ToString()'.repeat(1000)}`],
  ['a qualified type', `n => default(A${'.A'.repeat(9000)})`],
  ['a qualified name', `n => nameof(A${'.A'.repeat(9000)})`],
  ['a query', `n => from x in "" ${'where true '.repeat(past)}select x`],
  ['orderings', `n => from x in "" orderby x${',x'.repeat(5000)} select x`],
  ['a doubling type', `n => ""${'.Select(a => new { a, b = a })'.repeat(40)}`],
])('past the limit on %s, text is refused', (_, text) => {
  expect(errorOf(text)?.code).toBe('CS8078');
});

test.each([
  ['parentheses', `n => ${'('.repeat(LIMITS.nesting - 4)}n${')'.repeat(LIMITS.nesting - 4)}`],
  ['a sum', `n => n${' + 1L'.repeat(LIMITS.depth - 1)}`],
  ['overloaded calls', `n => ${overloaded(30)}`],
])('%s within the limits can be shown and compiled', (_, text) => {
  const lambda = parser.parse('Func<int, long>', text);
  for (const form of ['text', 'csharp', 'factory', 'outline', 'json'] as const) expect(lambda.show(form)).toContain('n');
  expect(lambda.compile()).toBeTypeOf('function');
});

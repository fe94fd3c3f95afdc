import { expect, test } from 'vitest';
import { LambdaParser } from '../../../src/node/lambda.ts';
import { unlower } from '../../support/command.ts';

const parser = new LambdaParser();
const SMALL = { steps: 100_000, elements: 100_000 };
const compiled = (text: string, budget = SMALL) => parser.parse(text).compile(budget);
const exception = (name: string) =>
  expect.objectContaining({ name: `System.${name}Exception`, message: expect.stringContaining('budget') });

test('by default a call cannot fill the heap', () => {
  const lambda = parser.parse('(int n) => Enumerable.Range(0, 999).Select(i => new int[8000000]).ToList().Count');
  expect(() => lambda.compile()(0)).toThrow(exception('OutOfMemory'));
});

test.for([
  "Enumerable.Range(0, 999).Select(i => new string('x', 9000)).ToList()",
  'Enumerable.Range(0, 999).Select(i => i.ToString("D9000")).ToList()',
  'Enumerable.Range(0, 999).Select(i => new int[900]).Count()',
  'Enumerable.Range(0, 20000).Aggregate((object)null, (rest, i) => new { rest, i })',
  'Enumerable.Range(0, 20000).ToHashSet()',
  'Enumerable.Range(0, 20000).Distinct().Count()',
  'Enumerable.Range(0, 20000).ToLookup(i => i)',
  'Enumerable.Range(0, 40).Aggregate((object)1, (x, _) => new { a = x, b = x }).ToString()',
  'Enumerable.Range(0, 40).Aggregate((object)1, (x, _) => new { a = x, b = x }).GetHashCode()',
])('%s runs out of elements', (text) => {
  expect(compiled(`() => ${text}`)).toThrow(exception('OutOfMemory'));
});

test.for([
  'Enumerable.Range(0, int.MaxValue).Count(i => i < 0)',
  'Enumerable.Repeat(1, int.MaxValue).Contains(2)',
  'Enumerable.Range(0, 40).Aggregate(new[] { 1 }.AsEnumerable(), (s, _) => s.Concat(s)).Sum()',
  'Enumerable.Range(0, 40).Aggregate((Func<int, int>)(x => x), (f, _) => x => f(f(x)))(1)',
  "Enumerable.Repeat(new string('x', 90000), 999).Count(s => s.Contains('y'))",
  "Enumerable.Repeat(new string('x', 90000), 999).Order().First()",
])('%s runs out of steps', (text) => {
  expect(compiled(`() => ${text}`)).toThrow(exception('Timeout'));
});

test('each call has the whole budget, which the caller can raise', () => {
  const text = '(int n) => Enumerable.Range(0, n).Count(i => i % 2 == 0)';
  const count = compiled(text);
  expect([count(40_000), count(40_000), count(40_000)]).toEqual([20_000, 20_000, 20_000]);
  expect(() => count(200_000)).toThrow(exception('Timeout'));
  expect(count(2)).toBe(1);
  expect(compiled(text, { ...SMALL, steps: Number.POSITIVE_INFINITY })(200_000)).toBe(100_000);
  expect(() => compiled(text, { ...SMALL, steps: Number.NaN })).toThrow(RangeError);
  expect(unlower(['lambda', text, '--call', '99', '--max-steps', '50']).stdout).toContain('throws System.TimeoutException');
});

test("the budget also holds for a result that is lazy, a function that is returned, and the host's endless sequence", () => {
  expect(compiled('() => Enumerable.Range(0, int.MaxValue).Where(i => i < 0)')).toThrow(exception('Timeout'));
  const returned = compiled('() => (Func<int, long>)(n => Enumerable.Range(0, n).Sum(i => 1L))')();
  expect(returned(3)).toBe(3n);
  expect(() => returned(2e9)).toThrow(exception('Timeout'));
  const endless = { [Symbol.iterator]: () => ({ next: () => ({ value: 0 }) }) };
  expect(() => compiled('(IEnumerable<int> all) => all.Max()')(endless)).toThrow(exception('Timeout'));
});

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { compile, DotNetException, evaluateClosures, UnsupportedError } from '../../../src/lambda/run/index.ts';
import { LambdaParser } from '../../../src/node/lambda.ts';
import { Evaluated } from '../../../src/trees/tree.ts';
import { walk } from '../../../src/trees/visitor.ts';
import { compile as compileCSharp } from '../../support/compiler.ts';
import { describeWithSdk } from '../../support/needs.ts';

const newParser = (options = {}) => new LambdaParser(options);
const shared = newParser().shape('Person', { Name: 'string', Age: 'int', Boss: 'Person', Tags: 'List<string>' });
const compiled = (text, parser = shared) => compile(parser.parse(text).tree);
const thrownBy = (act) => {
  try {
    return act();
  } catch (error) {
    return error;
  }
};

describe('values cross as JavaScript values', () => {
  test.each([
    ['(long n) => n + 1', [2 ** 53 - 1], 2n ** 53n],
    ['(int n) => 1.0 / n', [-0], Number.POSITIVE_INFINITY],
    ['(decimal d) => d * 1.10m', [2], '2.20'],
    ['(decimal d) => d + 0.2m', ['0.1'], '0.3'],
    ['(char c) => (char)(c + 1)', ['a'], 'b'],
    ['(float f) => f', [0.1], Math.fround(0.1)],
    ['(int? n) => n + 1', [undefined], null],
    ['(DayOfWeek d) => d + 1', ['Monday'], 2],
    ['(DateTime d, TimeSpan t) => d + t', [new Date(0), 1500], new Date(1500)],
    ['(DateTime d) => d.Hour', ['2024-03-03T10:00:00+02:00'], 8],
    ['(int[] xs) => xs.Where(x => x > 1).Select(x => new { x, Half = x / 2m })', [[1, 3]], [{ x: 3, Half: '1.5' }]],
    ['(IEnumerable<char> cs) => cs.ToHashSet()', [new Set('ab').values()], new Set('ab')],
    ['(string[] ws) => ws.ToDictionary(w => w[0], w => (long)w.Length)', [['ab']], new Map([['a', 2n]])],
    ['(int[] xs) => xs.GroupBy(x => x % 2)', [[1, 3]], [Object.assign([1, 3], { Key: 1 })]],
    ['(Dictionary<string, int> d) => d["a"] + d.Count', [{ a: 1 }], 2],
    ['(Dictionary<long, char> d) => d[1]', [new Map([[1, 'x']])], 'x'],
    ['(HashSet<DateTime> days) => days.Contains(DateTime.UnixEpoch)', [new Set([new Date(0)])], true],
    ['(object a, object b, object c) => $"{a is int} {b is double} {c is long}"', [1, 1.5, 1n], 'True True True'],
    ["(Func<char, long> f) => f('a') + 1", [(c) => c.length], 2n],
    ['(Person p) => p.Boss.Name + p.Tags[0] + p.Boss.Boss', [{ Boss: { Name: 'A' }, Tags: ['t'] }], 'At'],
    ['(int n) => new Person { Age = n }', [3], { Name: null, Age: 3, Boss: null, Tags: null }],
  ])('%s', (text, args, expected) => {
    expect(compiled(text)(...args)).toEqual(expected);
  });

  test.each([
    ['(int n) => n', 1.5],
    ['(int n) => n', 2 ** 31],
    ['(int n) => n', '1'],
    ['(int n) => n', undefined],
    ['(long n) => n', 2 ** 60],
    ['(string s) => s', 1],
    ['(DateTime d) => d', new Date(Number.NaN)],
    ['(int[] xs) => xs.Sum()', [1, 'x']],
    ['(List<int> xs) => xs.Count', { length: 1 }],
    ['(Person p) => p.Age', {}],
    ['(Person p) => p.Name', class {}],
  ])('%s refuses %o', (text, value) => {
    expect(() => compiled(text)(value)).toThrow(/has the type .*, which cannot hold/);
  });

  test("the host's objects keep their identity, and its collections are live", () => {
    const [ann, bob] = [{ Age: 30, Tags: [] }, { Age: 20 }];
    expect(compiled('(Person[] ps) => ps.MinBy(p => p.Age)')([ann, bob])).toBe(bob);
    expect(compiled('(Person[] ps) => ps[0] == ps[1] && ps.Distinct().Count() == 1')([ann, ann])).toBe(true);
    expect(compiled('(Person p) => p.Tags.Add("new")')(ann)).toBeUndefined();
    expect(ann.Tags).toEqual(['new']);
  });

  test('a returned lambda is a function', () => {
    expect(compile(shared.parse('Func<long, Func<char, long>>', 'n => c => n + c').tree)(1)('a')).toBe(98n);
  });

  test('an exception has its .NET name', () => {
    const error = thrownBy(() => compiled('(int n) => 1 / n')(0));
    expect(error).toBeInstanceOf(DotNetException);
    expect(error.name).toBe('System.DivideByZeroException');
  });
});

describe('outside variables', () => {
  test('are read at each use', () => {
    let limit = 1;
    const over = compiled(
      '(int n) => n > limit',
      newParser().with('limit', () => limit),
    );
    limit = 5;
    expect([over(3), over(6)]).toEqual([false, true]);
  });

  test('declared in C# keep what JavaScript values would lose', () => {
    const parser = newParser().declare('object o = (byte)5').declare('DateTime d = new DateTime(1234567)').declare('Type t = typeof(int)');
    expect(compiled('() => $"{o is byte} {d.Ticks} {t.Name}"', parser)()).toBe('True 1234567 Int32');
  });

  test('evaluate to constants, except where that would throw', () => {
    let k = 2;
    const parser = newParser()
      .with('k', () => k)
      .with('s', null, 'string')
      .with('day', new Date(0));
    const text = '(int n) => n > k * 10 && day.AddTicks(n) < day.AddTicks(k * 20) && (s == null || s.Length > n)';
    const tree = evaluateClosures(parser.parse(text).tree);
    const constants = [];
    walk(tree, (node) => node.kind === 'Constant' && constants.push(node.value instanceof Evaluated ? node.value.value : node.value));
    expect(constants).toEqual([20, new Date(0), new Date(0), true, null]);
    k = 100;
    expect([20, 39, 40].map((n) => compile(tree)(n))).toEqual([false, true, false]);
  });
});

describe('untrusted text', () => {
  test.each([
    ['System.IO.File.ReadAllText("a")', 'System.IO.File.ReadAllText(string)'],
    ['Environment.MachineName', 'System.Environment.MachineName'],
    ['typeof(int).GetMethods()', 'System.Type.GetMethods()'],
    ['"".GetType().Assembly', 'System.Type.Assembly'],
    ['Type.GetType("System.Int32")', 'System.Type.GetType(string)'],
    ['Activator.CreateInstance<object>()', 'System.Activator.CreateInstance()'],
    ['((Func<int>)(() => 1)).Target', 'System.Delegate.Target'],
    ['new Random()', 'new System.Random()'],
    ['new[] { "a" }.Select(System.IO.Path.GetFullPath)', 'System.IO.Path.GetFullPath(string)'],
    ['int.Parse("f", System.Globalization.NumberStyles.HexNumber)', 'System.Int32.Parse(string, NumberStyles)'],
  ])('%s is refused when compiling', (text, member) => {
    const error = thrownBy(() => compiled(`() => ${text}`));
    expect(error).toBeInstanceOf(UnsupportedError);
    expect(error.member).toBe(member);
  });

  test.each([
    'constructor',
    '__proto__',
    'toString',
    'valueOf',
    '__defineGetter__',
    'prototype',
    'globalThis',
    'arguments',
    'k',
    'k0',
    'host',
  ])('the name %s is a name like any other', (name) => {
    const parser = newParser().shape('Thing', { [name]: 'object' });
    expect(compiled(`(int ${name}) => ${name} + "!"`, parser)(1)).toBe('1!');
    expect(compiled(`(Thing t) => t.${name}`, parser)(new (class {})())).toBeNull();
    expect(compiled(`(Thing t) => t.${name}`, parser)({ [name]: 5 })).toBe(5);
    expect(compiled(`(Dictionary<string, object> d) => d.ContainsKey("${name}")`, parser)({})).toBe(false);
    for (const creation of ['new', 'new Thing']) {
      const made = compiled(`() => ${creation} { ${name} = new { polluted = 1 } }`, parser)();
      expect(Object.getPrototypeOf(made)).toBe(Object.prototype);
      expect(Object.entries(made)).toEqual([[name, { polluted: 1 }]]);
    }
    expect(compiled(`() => ${name}`, parser.with(name, 7))()).toBe(7);
    expect({}.polluted).toBeUndefined();
  });

  test('an object or a function of the host is opaque', () => {
    expect(compiled('(object o) => o + " " + (o is Person) + " " + (o is Func<object>)')(() => 1)).toBe('System.Object False False');
  });

  test('no name or string enters the generated source', () => {
    const { tree } = shared.parse('(Person secret) => new { secret2 = secret.Name + "secret" + $"{secret.Age:secret}" + \'"\' }');
    const spy = vi.spyOn(globalThis, 'Function');
    compile(tree);
    const sources = spy.mock.calls.flat().join();
    spy.mockRestore();
    expect(sources).toContain('return');
    expect(sources).not.toMatch(/secret|Name|Age|"/);
  });

  test('any string comes back as it was', () => {
    const escaped = (text) => text.replace(/./gs, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
    const awkward = fc.constantFrom('"', "'", '`', '\\', '$', '{', '*/', '\n', '\u2028', '\0', '\ud800', ');', 'a');
    fc.assert(
      fc.property(fc.string({ unit: awkward }), (text) => compiled(`() => "${escaped(text)}"`)() === text),
      { seed: 1, numRuns: 50 },
    );
  });

  test.each([
    'new int[int.MaxValue]',
    "new string('x', int.MaxValue)",
    '"".PadLeft(int.MaxValue)',
    '$"{1:F999999999}"',
    'Enumerable.Range(0, int.MaxValue).ToList()',
    'Enumerable.Range(0, 40).Aggregate("x", (s, _) => s + s)',
  ])('%s is out of memory, and the process lives', (text) => {
    expect(thrownBy(compiled(`() => ${text}`)).name).toBe('System.OutOfMemoryException');
  });
});

describeWithSdk("an assembly's types", () => {
  const source = `
    public enum Tier { Basic, Gold }
    public record Money(decimal Amount, string Currency);
    public struct Point { public int X, Y; }
    public class Preset { public int Size = 3; } public class Derived : Preset { }
    public class Entity { public long Id { get; set; } }
    public class Order : Entity {
      public Tier Tier; public Money Total { get; set; } public Point At { get; set; }
      public static int Count; public bool IsLate() => true; public override string ToString() => "order";
    }`;
  const order = { Id: 7, Tier: 'Gold', Total: { Amount: 9.5, Currency: 'NOK' }, At: { X: 1, Y: 2 } };

  test('are data', async () => {
    const parser = newParser({ references: [readFileSync(await compileCSharp(source))] });
    const on = (body) => compiled(`(Order o) => ${body}`, parser);
    expect(on('$"{o.Id} {o.Tier} {o.Total} {o is Entity}"')(order)).toBe('7 Gold Money { Amount = 9.5, Currency = NOK } True');
    expect(on('o.Total == new Money(9.50m, "NOK") && o.At.Equals(new Point { X = 1, Y = 2 })')(order)).toBe(true);
    expect(on('new Order { Id = o.Id + 1 }')(order)).toEqual({ Id: 8n, Tier: 0, Total: null, At: { X: 0, Y: 0 } });
    expect(() => on('o.IsLate()')).toThrow('Order.IsLate() has no JavaScript implementation');
    expect(() => on('new Derived().Size')).toThrow('new Derived() has no JavaScript implementation');
    expect(() => on('Order.Count')).toThrow('Order.Count has no JavaScript implementation');
    expect(() => on('"" + o')(order)).toThrow('Order.ToString() has no JavaScript implementation');
  });
});

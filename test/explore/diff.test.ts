import { expect, test } from 'vitest';
import { diff } from '../../src/index.ts';
import { describeWithSdk } from '../support/needs.ts';
import { opened, SHOP } from './shop.ts';

const USINGS = 'using System; using System.Collections.Generic; using System.Linq; using System.Threading.Tasks;\n#nullable enable\n';

const MEMBERS = [
  'static readonly int[] Primes = { 2, 3, 5, 7, 11 }; static readonly List<string> Names = new() { "a" };',
  'int first = 1; string? second = "two"; public List<int> Items { get; } = new();',
  'public event Action? Changed;',
  'public Busy() { }',
  'public Busy(int n) => first = n;',
  '[Obsolete] public int this[int i] => i;',
  'public int this[string s] => s.Length;',
  'public Func<int, int> Adder(int n) => x => x + n;',
  'public Func<int, int> Adder(string s) => x => x + s.Length;',
  'public object Query() => Items.Where(x => x > 1).Select(x => new { x, Twice = x * 2 });',
  'public object Other() => new { Name = "n" };',
  'public async Task<int> Wait() { await Task.Yield(); return Twice(2); static int Twice(int n) => n * 2; }',
  'public IEnumerable<int> Count() { try { yield return 1; } finally { Changed?.Invoke(); } }',
  'public object Late(dynamic d) => d.Go(1);',
  'public Action Group() => Console.WriteLine;',
  'public int Pick(string s) => s switch { "a" => 1, "b" => 2, "c" => 3, "d" => 4, "e" => 5, "f" => 6, "g" => 7, "h" => 8, _ => 0 };',
  'public record Inner(int X) { public int Y => X; }',
  'public enum Level { Low = 1, High = 2 }',
];

function busy(order: (items: string[]) => string[]) {
  const types = [
    `public class Busy { ${order(MEMBERS).join('\n')} }`,
    `public struct Pair { public int A; public long B { get; set; } }`,
    'file class Hidden { public Action Go() => () => Go(); }',
    'public delegate void Handler(int n);',
  ];
  return order(types).join('\n');
}

async function compared(before: string, after: string, api = false) {
  return diff([await opened(USINGS + before)], [await opened(USINGS + after)], { api });
}

/** The cases of a table are compiled together, each in a namespace of its own. */
async function changesIn(cases: readonly (readonly [string, string])[], index: number, api: boolean) {
  const [before, after] = [0, 1].map((side) => cases.map((sources, i) => `namespace N${i} { ${sources[side]} }`).join('\n'));
  const { changes } = await compared(before, after, api);
  const prefix = `N${index}.`;
  return changes.flatMap((change) => (change.name.startsWith(prefix) ? { ...change, name: change.name.slice(prefix.length) } : []));
}

/** Each change is its heading and then the lines that differ. */
const CHANGES: [title: string, before: string, after: string, expected: string[][]][] = [
  [
    'a private member',
    'class C { int F() => 1; int Same() => 0; void Gone() { } }',
    'class C { int Same() => 0; int F() => 2; string? added; }',
    [
      ['changed C.F()', '-private int F() => 1;', '+private int F() => 2;'],
      ['removed C.Gone()', '-private void Gone()', '-{', '-}'],
      ['added C.added', '+private string? added;'],
    ],
  ],
  [
    'a constant, and the value in each method that uses it',
    'class C { const string Key = "id"; string F() => Key; }',
    'class C { const string Key = "name"; string F() => Key; }',
    [
      ['changed C.F()', '-private string F() => "id";', '+private string F() => "name";'],
      ['changed C.Key', '-private const string Key = "id";', '+private const string Key = "name";'],
    ],
  ],
  [
    'a lambda, under its method',
    'class C { Func<int> A() => () => 0; Func<int> F() => () => 1; }',
    'class C { Func<int> F() => () => 2; Func<int> A() => () => 0; }',
    [['changed C.F()', '-private Func<int> F() => () => 1;', '+private Func<int> F() => () => 2;']],
  ],
  [
    'initializers, under their fields',
    'class C { int a = 1, b; static int c; C() { } C(int n) { } }',
    'class C { int a = 2, b = 3; static int c = 4; C() { } C(int n) { } }',
    [
      ['changed C.a', '-private int a = 1;', '+private int a = 2;'],
      ['changed C.b', '-private int b;', '+private int b = 3;'],
      ['changed C.c', '-private static int c;', '+private static int c = 4;'],
    ],
  ],
  [
    'an order of initializers that changes a value',
    'class C { static int a = 1; static int b = a; }',
    'class C { static int b = a; static int a = 1; }',
    [['changed C..cctor()', '+// b reads a before it is initialized']],
  ],
  [
    'an order of initializers that have effects',
    'class C { static int n; static int Next() => ++n; static int a = Next(), b = Next(); }',
    'class C { static int n; static int Next() => ++n; static int b = Next(), a = Next(); }',
    [
      [
        'changed C..cctor()',
        '-stsfld C::a: System.Int32',
        '-call C::Next(): System.Int32 static',
        '+call C::Next(): System.Int32 static',
        '+stsfld C::a: System.Int32',
      ],
    ],
  ],
  [
    'an omitted argument',
    'class C { void F(bool b = true) { } void G() => F(); }',
    'class C { void F(bool b = false) { } void G() => F(); }',
    [
      ['changed C.F(bool)', '-private void F(bool b = true)', '+private void F(bool b = false)'],
      ['changed C.G()', '-ldc.i4 1', '+ldc.i4 0'],
    ],
  ],
  [
    'another overload beside a change in the C#',
    'class C { void F(long n) { } int G() { F(1); return 1; } }',
    'class C { void F(long n) { } void F(int n) { } int G() { F(1); return 2; } }',
    [
      ['added C.F(int)', '+private void F(int n)', '+{', '+}'],
      ['changed C.G()', '-    return 1;', '+    return 2;'],
      [
        'changed C.G()',
        '-conv.i8',
        '-call C::F(System.Int64): System.Void',
        '-ldc.i4 1',
        '+call C::F(System.Int32): System.Void',
        '+ldc.i4 2',
      ],
    ],
  ],
  [
    'an order of constant initializers',
    'class C { int a = 1, b = 2; static int c = 3, d = 4; }',
    'class C { int b = 2, a = 1; static int d = 4, c = 3; }',
    [],
  ],
  ['the fields of a struct', 'struct S { int a, b; }', 'struct S { int b, a; }', [['changed S', '-field a', '+field a']]],
  [
    'a property of a record, without what follows from it',
    'record R { public int A { get; } }',
    'record R { public int A { get; } public int B { get; } }',
    [['added R.B', '+public int B { get; }']],
  ],
  [
    'a header',
    'class C { void F() { } }',
    'sealed class C { void F() { } }',
    [['changed C', '-internal class C', '+internal sealed class C']],
  ],
  [
    'a nullable annotation alone',
    'interface I { string F(); }',
    'interface I { string? F(); }',
    [['changed I.F()', '-string F();', '+string? F();']],
  ],
  ['a constant', 'enum E { A, B }', 'enum E { A, B = 5 }', [['changed E.B', '-B = 1', '+B = 5']]],
  ['a delegate', 'delegate void D();', 'delegate int D();', [['changed D', '-internal delegate void D();', '+internal delegate int D();']]],
  ['a whole type', '', 'class C { int n; }', [['added C', '+internal class C', '+{', '+    private int n;', '+}']]],
  [
    'a layout that was asked for',
    '[System.Runtime.InteropServices.StructLayout((short)0, Pack = 1)] struct S { int a; byte b; }',
    '[System.Runtime.InteropServices.StructLayout((short)0, Pack = 1)] struct S { byte b; int a; }',
    [['changed S', '-field a', '+field a']],
  ],
];

const API: [before: string, after: string, expected: Record<string, string>][] = [
  ['public class C { public int F() => 1; int p; }', 'public class C { public int F() => 2; internal void G() { } }', {}],
  ['public class C { public Task F() => null!; }', 'public class C { public async Task F() { } }', {}],
  ['public class C { }', 'interface I { } public class C : I { }', {}],
  ['public class C { }', 'public class C { public void F() { } }', { 'C.F()': '' }],
  ['public class C { public void F() { } }', 'public class C { internal void F() { } }', { 'C.F()': 'gone' }],
  ['public class C { }', '', { C: 'gone' }],
  ['public class C { }', 'public sealed class C { }', { C: 'sealed' }],
  ['public class C { C() { } }', 'public sealed class C { C() { } }', { C: '' }],
  ['public class C : Exception { }', 'public class C { }', { C: 'no longer a Exception' }],
  ['public class C<T> { }', 'public class C<T> where T : class { }', { 'C<T>': 'more constrained' }],
  ['public interface I { }', 'public interface I { void F(); void G() { } }', { 'I.F()': 'must be implemented', 'I.G()': '' }],
  ['public class C { public int F() => 0; }', 'public class C { public long F() => 0; }', { 'C.F()': 'from int to long' }],
  ['public class C { public void F(int a) { } }', 'public class C { public void F(int b) { } }', { 'C.F(int)': 'renamed' }],
  ['public class C { public void F(int a = 1) { } }', 'public class C { public void F(int a) { } }', { 'C.F(int)': 'optional' }],
  ['public class C { public virtual void F() { } }', 'public class C { public void F() { } }', { 'C.F()': 'overridden' }],
  ['public class C { public int P { get; set; } }', 'public class C { public int P { get; private set; } }', { 'C.P': 'setter is gone' }],
  ['public class C { public int P { get; set; } }', 'public class C { public int P { get; init; } }', { 'C.P': 'became init' }],
  ['public class C { public int P => 1; }', 'public class C { public int P { get; set; } }', { 'C.P': '' }],
  ['public enum E { A, B }', 'public enum E { B, A }', { 'E.A': 'value changed', 'E.B': 'value changed' }],
  ['public class C { public override string ToString() => ""; }', 'public class C { }', { 'C.ToString()': '' }],
  [
    'public class B { } public class C : B { public void F() { } }',
    'public class B { public void F() { } } public class C : B { }',
    { 'B.F()': '', 'C.F()': '' },
  ],
];

describeWithSdk('diff', () => {
  test.each([false, true])('members in another order are no change (api: %s)', async (api) => {
    const [forwards, backwards] = [busy((items) => items), busy((items) => items.toReversed())];
    expect(await compared(forwards, backwards, api)).toEqual({ changes: [], recompiled: 0, newlyReaches: [], notes: [] });
  });

  test('a Debug build has the API of the Release build', async () => {
    const [debug, release] = [await opened(SHOP, { name: 'Shop', optimize: false }), await opened(SHOP)];
    expect(diff([debug], [release], { api: true }).changes).toEqual([]);
    expect(diff([debug], [release]).recompiled).toBeGreaterThan(0);
  });

  test.each(CHANGES.map(([title], i) => [title, i] as const))('%s', async (_, i) => {
    const expected = CHANGES[i][3];
    const changes = await changesIn(
      CHANGES.map(([, before, after]) => [before, after]),
      i,
      false,
    );
    expect(
      changes.map((change) => [
        `${change.change} ${change.name}`,
        ...change.diff.filter((line) => /^[-+]/.test(line)).map((line) => line.replace(/N\d+\./g, '')),
      ]),
    ).toEqual(expected);
  });

  test.each(API.map((row, i) => [...row, i] as const))('API of %s to %s', async (_before, _after, expected, i) => {
    const changes = await changesIn(
      API.map(([before, after]) => [before, after]),
      i,
      true,
    );
    const wanted = Object.entries(expected).map(([name, reason]) => [name, reason && expect.stringContaining(reason)]);
    expect(changes.map(({ name, breaking }) => [name, breaking.join()])).toEqual(wanted);
  });

  test('several assemblies are paired by name', async () => {
    const [shop, old, fresh] = [
      await opened(SHOP),
      await opened('class C { }', { name: 'Old' }),
      await opened('class C { }', { name: 'New' }),
    ];
    expect(diff([shop, old], [fresh, shop]).changes.map(({ change, name }) => `${change} ${name}`)).toEqual(['added New', 'removed Old']);
  });
});

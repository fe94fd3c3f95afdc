import { expect, test } from 'vitest';
import { judge } from '../../src/analysis/verdicts.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import { compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';

/** A method's head, and two bodies for it. */
type Pair = [title: string, head: string, before: string, after: string];

const WORDS = ['', 'a', 'b', 'one', 'two', 'three', 'four', 'five', 'six'];
const switchOn = (cases: readonly unknown[]) =>
  `return x switch { ${cases.map((c, i) => `${JSON.stringify(c)} => ${i},`).join(' ')} _ => -1 };`;
const chainOn = (cases: readonly unknown[]) => `${cases.map((c, i) => `if (x == ${JSON.stringify(c)}) return ${i};`).join(' ')} return -1;`;
const HASHED = Array.from({ length: 30 }, (_, i) => (i + 32).toString(2));

const EQUIVALENT: Pair[] = [
  [
    'a variable that is left unset',
    'void M(out int a)',
    'System.Runtime.CompilerServices.Unsafe.SkipInit(out a); G(); a = 1;',
    'G(); a = 1;',
  ],
  ['a check that a counter passes', 'void M(int n)', 'for (int i = 0; i < n; i++) F(i);', 'checked { for (int i = 0; i < n; i++) F(i); }'],
  ['the order of decimals', 'bool M(decimal a, decimal b)', 'return decimal.Compare(decimal.Add(a, b), b) >= 0;', 'return a + b >= b;'],
  ['an empty string', 'bool M(string s)', 'return Operators.CompareString(s, "", false) == 0;', 'return s is null or "";'],
  ['a choice in a text', 'string M(int a)', 'return string.Concat(a > 0 ? "+" : "", a);', 'return (a > 0 ? "+" : "") + a;'],
  ['a boxed number in a text', 'string M(int a, string s)', 'return string.Concat("[", a, s);', 'return "[" + a + s;'],
  ['four parts of a text', 'string M(uint a)', 'return string.Concat(new object[] { "[", a, "]", F(1) });', 'return "[" + a + "]" + F(1);'],
  [
    'an object in a text',
    'string M(object o, long a)',
    'return string.Concat(new object[] { "[", o, "]", a, "!" });',
    'return "[" + o + "]" + a + "!";',
  ],
  ['an enum and an element in a text', 'string M(DayOfWeek d, int[] a)', 'return string.Concat(d, ": ", a[1]);', 'return d + ": " + a[1];'],
  ['a copy of a nullable field', 'int M()', 'return maybe.GetValueOrDefault(4);', 'int? t = maybe; return t.HasValue ? t.Value : 4;'],
  [
    'the order in which parameters are captured',
    'Func<int> M(int a, int b)',
    'int c = a, d = b; return () => c - d;',
    'int d = b, c = a; return () => c - d;',
  ],
  ['stack or local', 'int M(int a)', 'int t = F(a); int u = t + 1; G(); return u - t;', 'int t = F(a); G(); return t + 1 - t;'],
  ['branch sense', 'void M(int a)', 'if (a < 3) G(); else F(a);', 'if (a >= 3) F(a); else G();'],
  ['branch sense of floats', 'void M(double a)', 'if (a < 3) G(); else F(1);', 'if (!(a < 3)) F(1); else G();'],
  ['shared returns', 'int M(int a)', 'int r; if (a > 0) r = F(1); else r = 2; return r + 1;', 'if (a > 0) return F(1) + 1; return 3;'],
  ['c ? 1 : 0', 'int M(int a, int b)', 'return F(a < b ? 1 : 0);', 'int r = 0; if (a < b) r = 1; return F(r);'],
  ['a loop', 'void M(int n)', 'for (int i = 0; i < n; i++) F(i);', 'int i = 0; again: if (i >= n) return; F(i); i += 1; goto again;'],
  [
    'a loop without effects',
    'int M(int n)',
    'int s = 0; for (int i = 0; i < n; i++) s += i; return s;',
    'int s = 0, i = 0; while (true) { if (i >= n) return s; s += i++; }',
  ],
  ['a table and a search', 'int M(int x)', switchOn([1, 2, 3, 5, 90, 91, 92, 4000, -7]), chainOn([1, 2, 3, 5, 90, 91, 92, 4000, -7])],
  ['strings by length', 'int M(string x)', switchOn(WORDS), chainOn(WORDS)],
  ['strings by hash', 'int M(string x)', switchOn(HASHED), chainOn(HASHED)],
  [
    'a struct',
    'int M(int a)',
    '(int, int) t = default; t.Item1 = a; t.Item2 = 2; return H(ref t);',
    '(int, int) t = default; t.Item2 = 2; t.Item1 = a; return H(ref t);',
  ],
  ['a nullable', 'int M(int? a)', 'return a ?? 4;', 'if (a.HasValue) return a.Value; return 4;'],
  [
    'a return within try',
    'int M()',
    'try { return F(1); } finally { G(); }',
    'int r, s = 1; try { r = F(s); s = r; } finally { G(); } return s;',
  ],
  [
    'a hoisted variable',
    'async Task<int> M(int a)',
    'int t = a + 1; await Task.Yield(); return F(t);',
    'await Task.Yield(); return F(a + 1);',
  ],
  [
    'an iterator',
    'IEnumerable<int> M()',
    'int t = F(1), u = t; yield return 1; yield return u + t;',
    'int t = F(1); yield return 1; yield return t + t;',
  ],
  [
    'a lambda',
    'Func<int> M(int a)',
    'return () => { if (a > 0) return F(1); return 2; };',
    'return () => { if (a <= 0) return 2; return F(1); };',
  ],
];

const DIFFERENT: Pair[] = [
  [
    'a check that a counter may fail',
    'void M(int n)',
    'for (int i = 0; i <= n; i++) F(i);',
    'checked { for (int i = 0; i <= n; i++) F(i); }',
  ],
  ['the bound in an order of decimals', 'bool M(decimal a, decimal b)', 'return decimal.Compare(a, b) >= 0;', 'return a > b;'],
  ['null among empty strings', 'bool M(string s)', 'return Operators.CompareString(s, "", false) == 0;', 'return s == "";'],
  ['a comparison that ignores case', 'bool M(string s)', 'return Operators.CompareString(s, "a", true) == 0;', 'return s == "a";'],
  ['a call after an object in a text', 'string M(object o)', 'return string.Concat(o, " ", F(1));', 'return o + " " + F(1);'],
  ['a call that may change the culture', 'string M(double a)', 'return string.Concat(a, " ", F(1));', 'return a + " " + F(1);'],
  ['the type of a number in a text', 'string M(int a)', 'return string.Concat("[", (uint)a);', 'return "[" + a;'],
  [
    'the array of a text',
    'object M(int a)',
    'object[] t = { "a", a, "b", a, "c" }; string.Concat(t); return t;',
    'string[] t = { "a", a.ToString(), "b", a.ToString(), "c" }; string.Concat(t); return t;',
  ],
  ['two reads of a nullable field', 'int M()', 'return maybe.GetValueOrDefault(4);', 'return maybe.HasValue ? maybe.Value : 4;'],
  ['the order of stores', 'void M()', 'number = 1; action = null;', 'action = null; number = 1;'],
  ['two equal strings that are null', 'bool M(string a, string b)', 'return a == b && a != null;', 'return a == b;'],
  ['the length of equal strings', 'int M(string a, string b)', 'return a == b ? a?.Length ?? 0 : 1;', 'return a == b ? a.Length : 1;'],
  ['NaN', 'void M(double a)', 'if (a < 3) G();', 'if (!(a >= 3)) G();'],
  ['negative zero', 'double M(double a)', 'return a;', 'double z = 0; return a + z;'],
  ['overflow', 'int M(int a)', 'return checked(a + 1);', 'return a + 1;'],
  ['a comparison that wraps', 'bool M(int a)', 'return a + 1 > 5;', 'return a > 4;'],
  ['an unused division', 'void M(int a)', 'int t = 1 / a; G();', 'G();'],
  ['the order of calls', 'int M()', 'return F(1) - F(2);', 'int t = F(2); return F(1) - t;'],
  ['a second read', 'void M()', 'var t = action; if (t != null) t();', 'if (action != null) action();'],
  ['a volatile read', 'void M()', 'while (!flag) { }', 'bool t = flag; while (!t) { }'],
  ['an alias', 'int M(ref int a, ref int b)', 'int t = a; b = 1; return t;', 'b = 1; return a;'],
  [
    'a kept address',
    'int M()',
    'int a = 1; ref int r = ref Same(ref a); a = 2; return r;',
    'int a = 1; ref int r = ref Same(ref a); return r;',
  ],
  [
    'what a handler sees',
    'int M()',
    'int s = 0; try { s = 1; G(); } catch { } return s;',
    'int s = 0; try { G(); s = 1; } catch { } return s;',
  ],
  ['the edge of a try', 'void M()', 'try { G(); F(1); } catch { }', 'G(); try { F(1); } catch { }'],
  ['a filter and a catch', 'void M()', 'try { G(); } catch when (F(1) > 0) { }', 'try { G(); } catch { if (F(1) <= 0) throw; }'],
  ['a bool that is not 0 or 1', 'bool M(bool a, bool b)', 'return a & b;', 'if (a) return b; return false;'],
  ['a type initializer', 'void M()', 'G(); int t = Other.Value; F(t);', 'int t = Other.Value; G(); F(t);'],
  ['one box or two', 'bool M(int a)', 'object t = a; return Equals(t, t);', 'return Equals(a, a);'],
  ['a loop that never ends', 'void M(int a)', 'while (a == 1) { }', ''],
  ['one case', 'int M(string x)', switchOn(HASHED), chainOn([...HASHED.slice(0, -1), 'other'])],
  [
    'a value across an await',
    'async Task<int> M()',
    'int t = F(1); await Task.Yield(); return t;',
    'int t = F(1); await Task.Yield(); return 0;',
  ],
  [
    'a value across a yield',
    'IEnumerable<int> M()',
    'int t = 1; yield return t++; yield return t;',
    'int t = 1; yield return t; yield return t;',
  ],
  [
    'one closure or many',
    'void M()',
    'for (int i = 0; i < 2; i++) { int t = i; action += () => F(t); }',
    'int t; for (int i = 0; i < 2; i++) { t = i; action += () => F(t); }',
  ],
];

const SHARED = `using Microsoft.VisualBasic.CompilerServices;using System; using System.Collections.Generic; using System.Threading.Tasks;
  class Other { public static int Value = 1; }
  class B {
    public Action action; public int number; public int? maybe; public volatile bool flag;
    public static int F(int n) => n; public static void G() { } public static int H(ref (int, int) t) => 0; public static ref int Same(ref int n) => ref n;
  }`;

const IL_DIFFERENT: Pair[] = [
  [
    'a constructor that leaves a field as it was',
    'int32 M(valuetype S)',
    'ldarga 0 call instance void S::.ctor() ldarg.0 ldfld int32 S::X ret',
    'newobj instance void S::.ctor() ldfld int32 S::X ret',
  ],
  ['a null receiver under call', 'void M(class B)', 'ldarg.0 call instance void B::N() ret', 'ldarg.0 callvirt instance void B::N() ret'],
  ['tail.', 'void M(class B)', 'ldarg.0 tail. call instance void B::N() ret', 'ldarg.0 call instance void B::N() ret'],
  ['a bool made 0 or 1', 'bool M(bool)', 'ldarg.0 ret', 'ldarg.0 ldc.i4.0 cgt.un ret'],
  [
    'an unsigned branch on an int and a native int',
    'bool M(int32, native int)',
    'ldarg.0 ldarg.1 bne.un no ldc.i4.1 ret no: ldc.i4.0 ret',
    'ldarg.0 ldarg.1 ceq ret',
  ],
  [
    'an unsigned order of an int and a native int',
    'bool M(int32, native int)',
    'ldarg.0 ldarg.1 blt.un yes ldc.i4.0 ret yes: ldc.i4.1 ret',
    'ldarg.0 ldarg.1 clt.un ret',
  ],
  ['volatile.', 'int32 M(int32&)', 'ldarg.0 volatile. ldind.i4 ret', 'ldarg.0 ldind.i4 ret'],
  ['a narrow local', 'int32 M(int32)', '.locals init (int8) ldarg.0 stloc.0 ldloc.0 ret', 'ldarg.0 ret'],
];

async function verdictsOf(build: (side: 2 | 3) => Promise<string>) {
  const [original, module] = (await Promise.all([build(2), build(3)])).map((path) => openTypeSystem(path).main);
  const { methods } = judge(original, { module, errors: new Map(), failures: [], omittedResources: new Set() }, null);
  return (index: number) => methods.find(({ id }) => id.startsWith(`M:C${index}.M`));
}

describeWithSdk('the prover', () => {
  const pairs = [...EQUIVALENT, ...DIFFERENT];
  let [ofCSharp, ofIl]: (ReturnType<typeof verdictsOf> | undefined)[] = [];
  const verdictOf = async (pair: Pair) => {
    ofCSharp ??= verdictsOf((side) => compile(SHARED + pairs.map((row, i) => `class C${i} : B { ${row[1]} { ${row[side]} } }`).join('\n')));
    return (await ofCSharp)(pairs.indexOf(pair));
  };

  test.for(EQUIVALENT)('sees through %s', async (pair) => {
    expect(await verdictOf(pair)).toEqual(expect.objectContaining({ verdict: 'equivalent' }));
  });

  test.for(DIFFERENT)('respects %s', async (pair) => {
    expect(await verdictOf(pair)).toMatchObject({ verdict: 'different', note: expect.stringMatching(/the original/) });
  });

  test.for(IL_DIFFERENT)('reports %s', async (pair) => {
    const head =
      '.assembly extern System.Runtime {} .assembly Test {} .class B { .method instance void N() { ret } } .class sealed S extends [System.Runtime]System.ValueType { .field public int32 X .method specialname rtspecialname instance void .ctor() { ret } }';
    ofIl ??= verdictsOf((side) =>
      assemble(head + IL_DIFFERENT.map((row, i) => `.class C${i} { .method static ${row[1]} { ${row[side]} } }`).join('\n')),
    );
    expect((await ofIl)(IL_DIFFERENT.indexOf(pair))?.verdict).toBe('different');
  });
});

import { beforeAll, expect, test } from 'vitest';
import { Binder } from '../../src/csharp/binder.ts';
import { argumentsOf } from '../../src/csharp/function-conversions.ts';
import { LanguageVersion } from '../../src/csharp/language.ts';
import { Form, Operand } from '../../src/csharp/operand.ts';
import { Operator } from '../../src/csharp/operators.ts';
import { Failure, type Site } from '../../src/csharp/results.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import { Known } from '../../src/symbols/known.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';
import { callsIn } from './probes.ts';

const DECLARATIONS = `
using System; using System.Collections.Generic; using System.Linq;
public class A {
  public virtual void M(int x) { } public virtual A Copy() => this; public void Hidden(int x) { } public void Action(int x) { }
  protected void Guarded(int x) { } public void Guarded(object x) { } void Secret(int x) { } public void Secret(long x) { }
  public virtual void Defaults(int first) { } public virtual int this[int i] => 0; public int this[string s] { set { } }
  public int Field; public virtual int Virtual { get; set; } public int Shadowed => 0; public static void Static() { } public class Nested { }
  public void Struct<T>(T x) where T : struct { } public void Pair(int a, long b) { } public void Pair(long a, int b) { }
}
public class B : A {
  public override void M(int x) { } public void M(object x) { } public override B Copy() => this; public new Action<int> Hidden; public new int Action;
  public override void Defaults(int renamed = 1) { } public override int this[int i] => 1; public int this[long i, params int[] more] => 2;
  public override int Virtual => 1; public new string Shadowed => "";
}
public interface ITop { void M(int x); int P { get; } } public interface ILeft : ITop { void M(long x); } public interface IRight : ITop { new int P { get; } }
public interface IBoth : ILeft, IRight { } public interface IRival { int P { get; } } public interface ITorn : ITop, IRival { }
public class Box<T> { public void M(T x) { } public void M(int x) { } public static void Pass<U>(T a, U b) { } }
public class Sum { public static Sum operator +(Sum a, int b) => a; public void operator +=(long b) { } public void operator checked +=(long b) { } }
public static class Outer { public static void Near(this A a, int x) { } public static void Far(this A a) { } public static void Bump(this ref int x) { } }
namespace Inner { public static class Extensions { public static void Near(this object a, long x) { } } }`;

/** The first parameter is the receiver and the rest are the arguments; the last call in the IL is the answer. */
const CALLS = [
  ['(B r, int a) => r.M(a)', 'a derived overload beats an override'],
  ['(B r) => r.Copy()', 'a covariant override'],
  ['(B r, int a) => r.Action(a)', 'a field that cannot be called hides nothing'],
  ['(A r, int a) => r.Guarded(a)', 'protected, through the base type'],
  ['(Cases r, int a) => r.Guarded(a)', 'protected, through the heir'],
  ['(A r, int a) => r.Secret(a)', 'private'],
  ['(B r) => r.Defaults()', 'default values come from the override'],
  ['(B r, int a) => _ = r[a]', 'a derived indexer in expanded form'],
  ['(A r, string a) => r[a] = 1', 'an indexer with only a setter'],
  ['(IBoth r, int a) => r.M(a)', 'the most derived interface'],
  ['(IBoth r) => r.ToString()', "an interface has object's members"],
  ['<T>(T r, int a) where T : A, ILeft => r.M(a)', 'a class constraint before an interface'],
  ['(Box<int> r, int a) => r.M(a)', 'the more specific of two equal signatures'],
  ['(B r, int a) => r.Near(a)', 'the innermost extension scope'],
  ['(B r) => r.Far()', 'an outer extension scope'],
  ['(int r) => r.Bump()', 'an extension on a reference'],
  ['(int[] r, int a) => r.Contains(a)', 'an array as a span'],
  ['(List<int> r) => r.Count()', 'an extension named like a property'],
  ['(string[] r, Func<string, long> a) => r.Sum(a)', 'among many generic overloads'],
  ['(IQueryable<int> r, int a) => r.Take(a)', 'the better receiver'],
  ['(System.Text.StringBuilder r, string a, int b, int c, int d, int e) => r.AppendFormat(a, b, c, d, e)', 'a params span'],
];

describeWithSdk('lookup', () => {
  let binder: Binder;
  let site: Site;
  const type = (name) => binder.system.main.findType('', name)?.type ?? binder.system.type(Known[name]);
  const value = (name) => new Operand(type(name));

  beforeAll(async () => {
    const cases = CALLS.map(([text], i) => `static void C${i}${text};`).join('\n');
    const path = await compile(
      `${DECLARATIONS}\nnamespace Inner { class Cases : B { ${cases} static void Recur<U>(U u) => Box<U>.Pass(u, 1); } }`,
    );
    binder = new Binder(openTypeSystem(path, [requireSdk().referencePack]), LanguageVersion.CSharp14);
    site = {
      currentType: binder.system.main.findType('Inner', 'Cases'),
      extensionScopes: () => [['Inner'], [''], ['System', 'System.Linq']],
    };
  }, 120_000);

  test.each(CALLS.map(([text, about], i) => [about, text, i]))('%s: %s', (_, text, i) => {
    const [caller] = site.currentType.methodsNamed(`C${i}`);
    const called = callsIn(caller).at(-1);
    const [receiver, ...args] = argumentsOf(caller, caller.parameterTypes);
    const { best } = text.includes('r[')
      ? binder.resolveIndexer(site, receiver, args)
      : binder.resolveCall(site, receiver, called.name, args);
    expect(best.method === binder.originalOf(called)).toBe(true);
    expect(binder.bindsTo(site, receiver, called, args, false, best.isExpanded)).toBe(true);
    expect(binder.bindsTo(site, receiver, called, args, false, !best.isExpanded)).toBe(false);
  });

  test.each([
    ['A', 'Nothing', [], Failure.NotFound],
    ['B', 'Hidden', ['Int32'], Failure.NotAMethod],
    ['A', 'MemberwiseClone', [], Failure.Inaccessible],
    ['A', 'M', [], Failure.MissingArgument],
    ['A', 'M', ['Int32', 'Int32'], Failure.TooManyArguments],
    ['A', 'M', ['String'], Failure.ArgumentType],
    ['A', 'Struct', ['String'], Failure.Constraint],
    ['A', 'Static', [], Failure.NeedsTypeName],
    ['A', 'Pair', ['Int32', 'Int32'], Failure.Ambiguous],
  ])('%s.%s(%j) fails with the reason', (receiver, name, args, failure) => {
    expect(Failure[binder.resolveCall(site, value(receiver), name, args.map(value)).failure]).toBe(Failure[failure]);
  });

  test.each([
    ['B', 'Field', 'A'],
    ['B', 'Virtual', 'A'],
    ['B', 'Shadowed', 'B'],
    ['B', 'Nested', 'A'],
    ['IBoth', 'P', 'IRight'],
    ['ITorn', 'P', 'ambiguous'],
    [null, 'Shadowed', 'B'],
  ])('%s.%s is found in %s', (receiver, name, owner) => {
    const found = binder.lookup(site, receiver && value(receiver), name);
    expect(found.isAmbiguous ? 'ambiguous' : `${found.owner}`).toBe(owner);
  });

  test('a hidden property needs a cast, and an overridden one does not', () => {
    const getter = (owner, name) => type(owner).def.methodsNamed(`get_${name}`)[0];
    expect(binder.bindsToMember(site, value('B'), getter('A', 'Shadowed'))).toBe(false);
    expect(binder.bindsToMember(site, value('B'), getter('B', 'Virtual'))).toBe(true);
  });

  test("a caller's type parameters are not taken for the callee's", () => {
    const [caller] = site.currentType.methodsNamed('Recur');
    const [called] = callsIn(caller);
    expect(binder.bindsTo(site, called.owner, called, [new Operand(caller.parameterTypes[0]), value('Int32')])).toBe(true);
  });

  test('a dynamic argument binds to nothing', () => {
    const [, method] = type('B').def.methodsNamed('M');
    expect([Form.Value, Form.Dynamic].map((form) => binder.bindsTo(site, value('B'), method, [new Operand(type('Object'), form)]))).toEqual(
      [true, false],
    );
  });

  test('an array is a span receiver only from C# 14', () => {
    const older = new Binder(binder.system, LanguageVersion.CSharp13);
    const owners = [older, binder].map(
      (one) => `${one.resolveCall(site, new Operand(type('Int32').arrayOf()), 'Contains', [value('Int32')]).best.method.owner}`,
    );
    expect(owners).toEqual(['Enumerable', 'MemoryExtensions']);
  });

  test('an in-place operator follows the checked context', () => {
    const names = [false, true].map(
      (isChecked) => binder.instanceOperator(site, Operator.Add, value('Sum'), value('Int32'), isChecked).name,
    );
    expect(names).toEqual(['op_AdditionAssignment', 'op_CheckedAdditionAssignment']);
  });
});

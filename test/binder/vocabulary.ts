import { constantOperand, Form, Operand } from '../../src/csharp/operand.ts';
import { Known } from '../../src/symbols/known.ts';

/** Declarations that every probe can use. */
export const PRELUDE = `
using System; using System.Collections; using System.Collections.Generic; using System.Linq.Expressions; using System.Threading.Tasks;
using System.Runtime.CompilerServices;
public enum E { A } public enum Small : byte { A }
public interface IFace { } public interface IOther : IFace { }
public class Base : IFace { } public class Derived : Base { } public sealed class Closed { } public struct Plain : IFace { }
public struct Meters {
  public static implicit operator Meters(int x) => default; public static implicit operator Meters(double x) => default;
  public static explicit operator int(Meters x) => 0; public static explicit operator checked int(Meters x) => 0;
  public static implicit operator double(Meters x) => 0;
  public static Meters operator +(Meters a, Meters b) => a; public static Meters operator checked +(Meters a, Meters b) => a;
  public static Meters operator +(Meters a, long b) => a; public static Meters operator -(Meters a) => a;
  public static bool operator ==(Meters a, Meters b) => true; public static bool operator !=(Meters a, Meters b) => true;
  public static bool operator <(Meters a, in Meters b) => true; public static bool operator >(Meters a, in Meters b) => true;
  public static Meters operator <<(Meters a, string b) => a;
}
public class Text {
  public static implicit operator Text(string x) => null; public static implicit operator string(Text x) => null;
  public static explicit operator Text(byte x) => null; public static explicit operator Derived(Text x) => null;
  public static implicit operator Text(Plain x) => null; public static explicit operator long?(Text x) => null;
  public static Text operator &(Text a, Text b) => a; public static bool operator true(Text a) => true; public static bool operator false(Text a) => true;
  public static Base operator -(Text a, object b) => null; public static Text operator !(Text a) => a;
}
public class Word : Text { public static Word operator -(Word a, int b) => a; }
public struct Flag { public static implicit operator bool(Flag x) => true; public static implicit operator Flag(E x) => default; }
public struct Count { public static implicit operator short(Count x) => 0; public static explicit operator Count(uint x) => default; }
[InlineArray(2)] public struct Two { int first; }
public static class G {
  public static int One() => 1; public static void Nothing() { } public static string Over(int x) => ""; public static int Over(string x) => 0;
  public static X Same<X>(X x) => x; public static void Sink<X>(X x) where X : allows ref struct { }
}`;

export const PROBE_CLASS = `public unsafe class Probes<T, TClass, TStruct, TBase, TNumber>
  where TClass : class where TStruct : struct where TBase : Base where TNumber : System.Numerics.INumber<TNumber>`;

const words = (text: string) => text.trim().split(/\s+/);

export const FAMILIES = {
  numbers: words(
    'sbyte byte short ushort char int uint long ulong nint nuint float double decimal int? uint? long? byte? double? E Small E? Meters Meters? Count object',
  ),
  references: words(
    'object string Base Derived Closed IFace IOther Plain Plain? ValueType Enum E IComparable Text Word T TClass TStruct TStruct? TBase TNumber bool bool? Flag FormattableString DefaultInterpolatedStringHandler',
  ),
  sequences:
    words(`object Array int[] long[] int[,] string[] object[] Derived[] TBase[] string IEnumerable IEnumerable<int> IEnumerable<object> IEnumerable<string> IList<Base>
    IReadOnlyList<int> List<int> List<string> HashSet<long> Span<int> Span<string> Span<object> ReadOnlySpan<int> ReadOnlySpan<object> ReadOnlySpan<string> ReadOnlySpan<char> Memory<int> Two`),
  functions:
    words(`object Delegate Expression Action Action<int> Action<object> Action<string> Func<int> Func<long> Func<byte> Func<int?> Func<object> Func<string> Func<int,int> Func<int,long>
    Func<string,int> Func<int,string> Func<Task> Func<Task<int>> Func<Task<long>> Func<ValueTask<int>> Expression<Func<int>> Expression<Func<int,int>>`),
  tuples: words('object (int,int) (long,int) (byte,string) (int,object) (int,int)? (Meters,Text) int* void* byte* long'),
};

/** Parameter types for a method with the type parameters `X` and `Y`. */
export const GENERIC_FORMALS = {
  numbers: words('X X Y'),
  references: words('X X Y'),
  sequences: words('X X[] IEnumerable<X> IList<X> List<X> Span<X> ReadOnlySpan<X>'),
  functions: words('X Func<X> Func<X,X> Func<X,Y> Func<int,X> Func<Task<X>> Action<X> Expression<Func<X>>'),
  tuples: words('X (X,X) (X,Y) (int,X)'),
};

export const ALL_TYPES = [...new Set(Object.values(FAMILIES).flat())];

const formed = (form, type, more = {}) => Object.assign(new Operand(type, form), more);
const literal = (type, value) => (world) => constantOperand(world.type(type), value);
const parts =
  (form, texts, type = null) =>
  (world) =>
    formed(form, type && world.type(type), { parts: texts.map((text) => world.operand(text)) });
const group = (name) => (world) => formed(Form.MethodGroup, null, { group: world.binder.methodGroup(world.site, world.named('G'), name) });
const lambda =
  (parameterCount, results, more = {}) =>
  (world) =>
    formed(Form.Lambda, null, {
      lambda: {
        parameterCount,
        refKinds: [],
        isAsync: false,
        isExpression: true,
        fitsVoid: false,
        results: (types) => results(world, types),
        ...more,
        explicitTypes: more.explicitTypes?.map(world.type) ?? null,
      },
    });
const returning = (text) => (world) => [world.operand(text)];
const identity = (_, [type]) => [new Operand(type)];
const typeless = { null: () => formed(Form.Null, null), default: () => formed(Form.Default, null) };

/** Expressions other than variables, with the operand that stands for each. */
export const EXPRESSIONS = {
  numbers: {
    ...typeless,
    0: literal('int', 0),
    1: literal('int', 1),
    300: literal('int', 300),
    '(-1)': literal('int', -1),
    '1u': literal('uint', 1),
    '1L': literal('long', 1n),
    '0.0': literal('double', 0),
    '1m': literal('decimal', '1'),
    "'a'": literal('char', 97),
  },
  references: { ...typeless, '"a"': literal('string', 'a'), '$"{1}"': (world) => formed(Form.Interpolated, world.type('string')) },
  sequences: {
    ...typeless,
    '"a"': literal('string', 'a'),
    1: literal('int', 1),
    '[]': parts(Form.Collection, []),
    '[1]': parts(Form.Collection, ['1']),
    '["a", null]': parts(Form.Collection, ['"a"', 'null']),
  },
  functions: {
    ...typeless,
    '(() => 1)': lambda(0, returning('1')),
    '(() => null)': lambda(0, returning('null')),
    '(() => G.One())': lambda(0, returning('int'), { fitsVoid: true }),
    '(x => x)': lambda(1, identity),
    '(x => "a")': lambda(1, returning('"a"')),
    '((int x) => x)': lambda(1, identity, { explicitTypes: ['int'] }),
    '(x => x.Length)': lambda(1, (world, [type]) => (type.known === Known.String ? [world.operand('int')] : null)),
    '(async () => 1)': lambda(0, returning('1'), { isAsync: true }),
    '(async () => { })': lambda(0, () => [], { isAsync: true, fitsVoid: true, isExpression: false }),
    'G.One': group('One'),
    'G.Nothing': group('Nothing'),
    'G.Over': group('Over'),
    'G.Same': group('Same'),
  },
  tuples: { ...typeless, '(1, 1)': parts(Form.Tuple, ['1', '1'], '(int,int)'), '(1, null)': parts(Form.Tuple, ['1', 'null']) },
};

export const ALL_EXPRESSIONS = Object.assign({}, ...Object.values(EXPRESSIONS));

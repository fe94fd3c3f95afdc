// The part under LIBRARY is a second assembly, which the decompiler is not given. The text must still bind as the IL does.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;

#if LIBRARY
public enum Level : byte { Low, High = 200 }
public enum Grade : ushort { Top = 60000 }
public enum Mask : uint { None, All = uint.MaxValue }
public enum Wide : long { Far = 1L << 40 }
public delegate string Step(int value);

public class Base
{
    public class Entry { }
    public class Box<T> { }
    public class Tools { public class Saw { } }
    public class MarkAttribute : Attribute { }
    public Decoy Clock => new Decoy();
    public Decoy Store = new Decoy();
    protected virtual Decoy Log => new Decoy();
    public Decoy Decoy => new Decoy();
    public int _;
    public string Name = "base";
    public string Title => "base";
    protected string Secret = "secret";
    public string this[int i] => "base";
    public string Describe() => "instance";
    public string Take(int n) => "base";
    public string Own() => "instance";
    public int Count() => -1;
    public bool Equals(Base other) => true;
    public static bool operator ==(Base a, Base b) => true;
    public static bool operator !=(Base a, Base b) => false;
    public static string operator +(string a, Base b) => "operator";
    public static explicit operator Other(Base b) => new Other();
}

public class Derived : Base
{
    public new string Name = "derived";
    public new string Title => "derived";
    public string this[long i] => "derived";
    public string Take(long n) => "derived";
    public new string ToString() => "derived";
    public static string Help() => "derived";
    public class Part { }
}

public class Decoy { public static Decoy Create() => new Decoy(); public string Read() => "decoy"; }
public interface IShape { class Side { } string Draw() => "instance"; }
public interface ICursor : IEnumerator { }
public class Other { }
public sealed class Leaf { }

public struct Point
{
    public int X, Y;
    public Point() => Y = 9;
}

public static class BaseExtensions
{
    public static string Describe(this Base item) => "extension";
    public static string Plain(Base item) => "plain";
}

public static class Api
{
    public static void Fill(out int value) => value = 4;
    public static void Empty(out int value) => value = 0;
    public static void Relay(out int value) => value = 9;
    public static void Bump(ref int value) => value++;
    public static string Pick<T>(T value) => "generic";
    public static string Pick(int value) => "int";
    public static string Show(object value) => "object";
    public static string Show(Base value) => "base";
    public static string Show(string value) => "string";
    public static string Run(Step step) => "step";
    public static string Run(Func<int, string> step) => "func";
}
#else
struct Cursor : ICursor
{
    int steps;
    public object Current => ++steps;
    public bool MoveNext() => ++steps > 0;
    public void Reset() { }

    // A cast to `IEnumerator` would step a boxed copy.
    public static string Walk<T>(T cursor) where T : ICursor => $"{cursor.MoveNext()} {cursor.Current} {cursor.Current}";
}

class Mine : Derived, IEnumerable<int>
{
    public string Peek() => Secret;
    public string Inherited() => ((Base)this).Name + Name + ((Base)this).Title + Title + ((object)this).ToString();
    public IEnumerator<int> GetEnumerator() { yield return 1; }
    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}

class Entry { }
class Box<T> { }
class Side { }
class MarkAttribute : Attribute { }
namespace Tools { class Saw { } }
namespace Workshop { class Saw { } }
static class Clock { public static string Read() => "clock"; }
static class Store { public static string Read() => "store"; }
static class Log { public static string Read() => "log"; }

class Logger : Base { protected override Decoy Log => null; }
interface ISquare : IShape { static string Sides() => $"{(new global::Side())} {new Side()}"; }
class Square : ISquare { }

// What it inherits hides types and a namespace, and takes `_` for a field.
class Heir : Derived
{
    [global::Mark] class Marked { }
    class Nested { public object Made = new global::Entry(); }

    public string Types() => $"{(new global::Entry())} {new Entry()} {new Nested().Made} {(new global::Box<int>())} {new Box<int>()}";
    public string Attributes() => $"{typeof(Marked).GetCustomAttributes(false)[0]} {new MarkAttribute()}";
    public string Namespaces() => $"{new Workshop.Saw()} {(new global::Tools.Saw())} {new Tools.Saw()}";
    public string Values() => global::Clock.Read() + Clock.Read() + global::Store.Read() + Store.Read() + global::Log.Read();
    public string Shared() => Decoy.Create().Read() + Decoy.Read();
    public int Discards(string text) { var unused = text.Length; return _; }
}

static class Program
{
    static string Own(this Base item) => "extension";
    static string Show(object value) => "object";
    static string Show(Base value) => "base";
    static string Draw(this ISquare square) => "extension";
    static string Text(int n) => "";

    static void Members(Derived derived, Mine mine)
    {
        Console.WriteLine(((Base)derived).Name + derived.Name + ((Base)mine).Name + mine.Name + mine.Peek());
        Console.WriteLine(((Base)derived).Title + ((Base)derived)[1] + ((Base)derived).Take(1) + ((Base)derived)?.Take(1));
        Console.WriteLine(((Func<int, string>)((Base)derived).Take)(1) + derived.Equals((object)mine));
        Console.WriteLine(BaseExtensions.Describe(derived) + BaseExtensions.Plain(derived) + Own(derived) + Enumerable.Count(mine));
        Console.WriteLine(((Func<ISquare, string>)(square => Draw(square)))(new Square()));
    }

    static void Arguments(Derived derived)
    {
        Console.WriteLine(Api.Pick<int>(1) + Api.Pick(1) + Api.Show((object)derived) + Api.Show((object)null) + Api.Show((object)"a"));
        Console.WriteLine(Show((object)derived) + Show((object)null) + Show(derived));
        Console.WriteLine(Api.Run((Step)(n => "")) + Api.Run((Func<int, string>)(n => "")) + Api.Run((Step)Text));
    }

    static void Operators(Derived derived, Mine mine)
    {
        Console.WriteLine($"{(object)derived == mine} {(object)mine == null} {mine is null} {(object)mine != null} {mine == null}");
        Console.WriteLine("a" + (object)derived);
        try { Console.WriteLine((Other)(object)derived); }
        catch (InvalidCastException) { Console.WriteLine("no conversion"); }
    }

    static void Values(int x)
    {
        Level[] levels = { Level.High, Level.Low, Level.High, Level.High };
        Console.WriteLine(new[] { Grade.Top, Grade.Top, Grade.Top, Grade.Top }[x]);
        Wide[] wides = { Wide.Far, Wide.Far, Wide.Far, 0 };
        Console.WriteLine($"{levels[0]} {wides[1]} {Mask.All} {Wide.Far} {(default(Point) with { X = x }).Y}");
    }

    static string Help() => "program";
    class Part { }
    class Inner : Derived { public string Outer() => Program.Help() + new Program.Part(); }

    static Derived Initialized()
    {
        var made = new Derived();
        ((Base)made).Name = "set";
        return made;
    }

    static readonly Derived Shared = new Derived { Name = "shared" };

    static void Hidden(Derived derived, Mine mine)
    {
        Console.WriteLine(mine.Inherited() + new Inner().Outer() + Initialized().Name + Shared.Name);
        Console.WriteLine(derived switch { Base { Name: "base" } => 1, Base { Name: "derived" } => 2, _ => 3 });
    }

    static void Tests(bool flag, Level level, Leaf leaf)
    {
        Console.WriteLine($"{(object)flag as Point?} {(object)flag is Base { Name: null }} {(object)level is int n && n > 0} {(object)leaf as Base}");
        Api.Fill(out int filled);
        Api.Bump(ref filled);
        Console.WriteLine(filled);
        int either;
        if (flag) Api.Empty(out either);
        else Api.Relay(out either);
        Api.Bump(ref either);
        Console.WriteLine(either);
        var cells = new int[1];
        Api.Fill(out cells[0]);
        Forwards(out filled);
        Console.WriteLine(cells[0] + filled);
    }

    static void Forwards(out int value)
    {
        Api.Relay(out value);
        Api.Bump(ref value);
    }

    static void Main()
    {
        Hidden(new Derived(), new Mine());
        var heir = new Heir();
        Console.WriteLine($"{heir.Types()} {heir.Attributes()} {heir.Namespaces()} {heir.Values()} {heir.Discards("abc")} {ISquare.Sides()}");
        Tests(true, Level.High, new Leaf());
        Members(new Derived(), new Mine());
        Arguments(new Derived());
        Operators(new Derived(), new Mine());
        Values(1);
        Console.WriteLine(Cursor.Walk(new Cursor()));
    }
}
#endif

import { fieldDeclarations, fieldResets } from './expressions.ts';

/** The library that every generated program uses. It is an assembly of its own, so that it can be kept from the decompiler. */
export const PRELUDE = `
using System;
using System.Collections.Generic;
using System.Threading.Tasks;

[Flags] public enum Mode { A = 1, B = 2, C = 4 }

public struct Promise<T> : System.Runtime.CompilerServices.INotifyCompletion
{
    public T Value;
    public Promise<T> GetAwaiter() => this;
    public bool IsCompleted => Base.Log(true);
    public void OnCompleted(Action next) => next();
    public T GetResult() => Base.Log(Value);
}

public struct Pair
{
    public int X, Y;
    public Pair(int x, int y) { X = x; Y = y; }
    public int Step() => ++X;
    public int StepInto(out int other) { other = 40; return ++X; }
    public void Deconstruct(out int x, out int y) { x = Base.Log(X++); y = Y; }
    public static Pair operator +(Pair a, Pair b) => new Pair(Base.Log(a.X + b.X), a.Y - b.Y);
    public static bool operator ==(Pair a, Pair b) => Base.Log(a.X == b.X);
    public static bool operator !=(Pair a, Pair b) => Base.Log(a.Y != b.Y);
    public override string ToString() => X + "," + Y;
}

public class Node : IDisposable
{
    public int Count = 2;
    public Node Next;
    public Pair Point;
    public int Size { get => Base.Log(Count); set => Count = Base.Log(value); }
    public int this[int index] { get => Base.Log(Count + index); set => Count = Base.Log(value - index); }
    public void Deconstruct(out int count, out Leaf leaf) { count = Base.Log(Count); leaf = new Leaf(); }
    public void Dispose() => Base.Log("disposed");
    public override string ToString() => "node" + Count;
}

public class Leaf : Node
{
    public new void Deconstruct(out int count, out Leaf leaf) { count = Base.Log(-Count); leaf = this; }
}

public class Base
{
    ${fieldDeclarations()}
    public static int[] items;
    private static readonly List<Func<int>> kept = new List<Func<int>>();
    protected static int fuel;
    private static uint trace;

    public static T Log<T>(T value)
    {
        foreach (char c in typeof(T).Name + value) trace = trace * 31 + c;
        return value;
    }
    public static void Hit(int place) => Log(place);
    public static bool More() => fuel-- > 0;
    public static T Call<T>(Func<T> make) => make();
    public static bool Keep(Func<int> later) { kept.Add(later); return true; }
    public static Task<T> Later<T>(T value) => Task.FromResult(Log(value));
    public static Promise<T> Soon<T>(T value) => new Promise<T> { Value = value };
    public static Node Some(Node node) => node ?? new Node();
    public static IEnumerator<int> Cursor() => new List<int>(items).GetEnumerator();
    public static ref int Slot(int index) => ref items[Log(index) & 3];
    public static int Sum(params int[] values) => values[0] * 3 + values[1];
    public static int Order(int first, int second, int third = 5) => first * 7 + second - third;
    public static int Which(int value) => Log(1);
    public static int Which(long value) => Log(2);
    public static int Which(ulong value) => Log(3);
    public static int Which(double value) => Log(4);
    public static int Which(object value) => Log(5);
    public static int Which(byte value) => Log(6);
    public static int Drain(IEnumerable<int> values)
    {
        foreach (int value in values) if (Log(value) == 7) break;
        return 0;
    }
    public static void Report(string name, Func<int, bool, int> program)
    {
        trace = 0;
        ${fieldResets()}
        items = new[] { 1, 2, 3, 4 };
        for (int turn = 0; turn < 6; turn++)
        {
            fuel = 12;
            if (stringField?.Length > 50) stringField = "s";
            if (objectField is string) objectField = "o";
            try { Log(program(turn * turn - 1, turn % 2 == 0)); }
            catch (Exception e) { Log(e.GetType().Name); }
            foreach (Func<int> later in kept) Log(later());
            kept.Clear();
        }
        Console.WriteLine(name + " " + trace);
    }
}
`;

/** Compiled with the programs, since nothing but a reference can tell whether a parameter is `ref`, `in` or `out`. */
export const BY_REFERENCE = `
class ByReference : Base
{
    public static ref int Same(ref int value) => ref value;
    public static bool Next(out int value) { value = fuel; return More(); }
    public static int Both(out int low, out int high) { high = 9; low = 2; return high; }
    public static int Mix(ref int a, int between, ref int b) { a += between; b *= 3; return a; }
    public static int Peek(in int a, out int b) { b = 11; return a; }
    public static int ByIn(int value) => Log(value + 1);
    public static int ByIn(in int value) => Log(value + 2);
    public static int ByRef(int value) => Log(value + 3);
    public static int ByRef(ref int value) => Log(value += 4);
    public static int ByReadOnly(long value) => Log(5);
    public static int ByReadOnly(ref readonly int value) => Log(value + 6);
}
`;

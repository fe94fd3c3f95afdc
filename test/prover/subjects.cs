// The programs whose IL is mutated. Each class has a `Run`, and shows what it does through `Log`, which is left as it is.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading.Tasks;
using static Log;

public static class Log
{
    static readonly StringBuilder text = new();
    static readonly Queue<Action> waiting = new();
    public static void Note(int n) => Note((object)n);
    public static void Mark(int n) => Note("mark " + n);
    public static void Note(object o) => text.Append(text.Length < 20000 ? o + ";" : throw new OverflowException());
    public static int Echo(int n) { Note(n); return n; }
    public static int Risk(int n) { Note(n); return n == 2 ? throw new ArgumentException() : n == 3 ? throw new InvalidOperationException() : n; }
    public static bool Test(int n) { Note(n); return n > 0; }
    public static void Bump(ref int n) => n += 10;
    public static void Both(ref int a, ref int b) { a++; b *= 3; }
    public static ref int Pick(bool first, ref int a, ref int b) => ref first ? ref a : ref b;
    public static double Real(int n) => n == 3 ? double.NaN : n == 2 ? -0.0 : n / 2.0;
    public static string Word(int n) => new[] { null, "", "a", "b", "one", "two", "three", "four", "five", "six", "seven", "tie", "fire", "c" }[(int)((uint)n % 14)];
    public static object Thing(int n) => n switch { 0 => null, 1 => "s", 2 => 7, 3 => new Node(), _ => new int[2] };
    public static Node Chain(int n) => n <= 0 || n > 9 ? null : new Node { A = n, B = -n, Next = Chain(n - 1) };
    public static Pause Later(int n) => new(n);

    public static string Take()
    {
        for (int i = 0; i < 200 && waiting.TryDequeue(out var next); i++) next();
        waiting.Clear();
        string all = text.ToString();
        text.Clear();
        return all;
    }

    public readonly struct Pause(int n) : INotifyCompletion
    {
        public Pause GetAwaiter() => this;
        public bool IsCompleted => n == 1;
        public int GetResult() => Risk(n);
        public void OnCompleted(Action next) => waiting.Enqueue(next);
    }

    public class Node { public int A, B; public Node Next, Other; public int Get() => 5; public virtual int Virtual() => 6; public override string ToString() => $"{A},{B}"; }
    public struct Point { public int X, Y; public void Move() { X++; Y--; } public override string ToString() => $"{X},{Y}"; }
    public class Guard(int n) : IDisposable { public void Dispose() => Mark(n); }
}

class Arithmetic
{
    static void Run(int a, int b)
    {
        int c = a + 3, d = b - 2, e = (a & 1) | (b & 6) ^ 1;
        Note(c * d + (a << 2) - (b >> 1) + (int)((uint)a >> 3));
        Note(-e + ~c + a / 3 + b % 4 + (int)((uint)a / 5));
        long wide = (long)a * 4 + (uint)b;
        Note(wide > 5 ? wide : wide + 1);
        Note(c / d);
    }
}

class Narrowing
{
    static void Run(int a, int b)
    {
        byte u = (byte)(a * 100); sbyte s = (sbyte)(a * 100); short h = (short)(b * 20000); char c = (char)(b - 1);
        var bytes = new byte[] { u, (byte)s };
        Note(u + s + h + c + bytes[0] + (sbyte)bytes[1]);
        Note((u > 127 ? 1 : 0) + (s < 0 ? 2 : 0) + ((ulong)(long)a > 7 ? 4 : 0));
        checked { Note(a + b); Note((byte)b); Note(a * 2 - b); Note((uint)a + 1u); }
    }
}

class Comparisons
{
    static void Run(int a, int b)
    {
        if (a < b) Note(1); else if (a == b) Note(2); else Note(3);
        if ((uint)a <= 2 && b != 0 || b >= 3 && a > -1) Mark(4);
        if ((uint)(a - 1) < (uint)b) Mark(5);
        bool x = a > 1, y = b <= 1;
        Note(x & y); Note(x ^ y); Note(x == y); Note(x ? 1 : 0); Note(!x | y);
        if (a is > 0 and < 3 or 7) Note(b is not (1 or 2));
    }
}

class Floats
{
    static void Run(int a, int b)
    {
        double x = Real(a), y = Real(b);
        if (x < y) Note(1);
        if (!(x >= y)) Note(2);
        if (x <= y) Note(3); else Mark(3);
        if (x != x || y > 0) Note(4);
        Note(x >= y); Note(!(x > y)); Note(x == y);
        Note(1 / (x + 0.0)); Note((float)(x / 3) * 3.0); Note(y - x);
    }
}

class Switches
{
    static void Run(int a, int b)
    {
        switch (a) { case 0: Note(10); break; case 1: case 3: Note(11); goto case 2; case 2: Mark(12); break; default: Note(a); break; }
        Note((a * 50 + b) switch { 1 => 1, 2 => 2, 3 => 3, 50 => 4, 51 => 5, 52 => 6, 101 => 7, 153 => 8, -50 => 9, _ => b });
        switch ((long)b) { case -1: Note(1); break; case 0: Note(2); break; case 1: Note(3); break; case 7: Note(4); break; }
    }
}

class Strings
{
    static void Run(int a, int b)
    {
        string s = Word(a * 4 + b);
        switch (s)
        {
            case "": Note(0); break;
            case "a": Note(1); break;
            case "b": Note(2); break;
            case "one": Note(3); break;
            case "two": Note(4); break;
            case "three": Note(5); break;
            case "four": Note(6); break;
            case "five": Note(7); break;
            case null: Note(8); break;
            default: Mark(9); break;
        }
        if (s != "six" && s.Length > 1 && s[1] == 'i') Note(s[0]);
    }
}

class Loops
{
    static void Run(int a, int b)
    {
        int sum = 0, last = 1, n = a & 3;
        for (int i = 0; i < n; i++)
        {
            for (int j = i; j <= 2; j++)
            {
                if (j == b) continue;
                if (Echo(sum) > 5) break;
                (sum, last) = (last + j, sum);
            }
            last += i;
        }
        do { Note(n); } while (--n > 0);
        Note(sum - last);
    }
}

class Fields
{
    static int shared, other;
    static void Run(int a, int b)
    {
        shared = a; other = 1;
        Node p = Chain(a), q = b > 1 ? p : Chain(2);
        int before = q?.A ?? -1;
        Note(p?.Next?.B);
        q.A = b; p.A += 2;
        int seen = shared;
        Bump(ref shared);
        q.Other = q.Next;
        Note(before + q.A + p.B + seen - shared * other); Note(q.Other); Note(p.Next.Get()); Note(q.Virtual());
    }
}

class References
{
    static void Run(int a, int b)
    {
        int x = a, y = b, z = 5;
        int copy = x;
        Bump(ref x); Both(ref y, ref y); Both(ref x, ref z);
        ref int r = ref z;
        r += copy;
        Note(x); Note(y); Note(z);
        int u = 1, v = 2;
        ref int picked = ref Pick(a > 0, ref u, ref v);
        u += 5; picked *= 2; v++;
        Note(u); Note(v); Note(picked);
        int s = 3, t = 4;
        ref int joined = ref b > 1 ? ref s : ref t;
        joined = a;
        Note(s - t);
        Note(int.TryParse(Word(a) ?? "12", out int parsed) ? parsed : parsed + 1);
    }
}

class Structs
{
    static void Run(int a, int b)
    {
        Point p = default, q;
        p.X = a; q = p; q.Y = b;
        p.Move();
        var all = new Point[2];
        all[1] = q; all[0].X = p.Y; all[a & 1].Move();
        if (b > 1) q = default;
        Note(p); Note(q.X + q.Y); Note(all[0]); Note(all[1].Y);
        var pair = (a, b);
        pair.a += pair.b;
        Note(pair); Note(new TimeSpan(a, b & 7, 1).Minutes);
    }
}

class Nullables
{
    static int? kept, spare;
    static void Run(int a, int b)
    {
        int? x = a > 0 ? a : null, y = b > 1 ? b : null;
        Note(x + y); Note(x == y); Note(x < y); Note(x ?? y ?? 9); Note(x != 2);
        if (x is int n && n > 1) Mark(n);
        kept = x; spare = y;
        Note(kept.GetValueOrDefault(8) + (spare.HasValue ? spare.Value : 1)); Note(kept.Value);
        Note(y.Value);
    }
}

class Types
{
    static void Run(int a, int b)
    {
        object o = Thing(a), p = Thing(b);
        Note(o switch { string s => s.Length, int n and > 3 => n, Node { A: 0 } => 20, null => 30, _ => 40 });
        Note(o as string ?? p as string); Note(o == p);
        object boxed = b, again = boxed;
        Note(boxed == again); Note(again == (object)b);
        Note(((int[])p).Length); Note((int)o);
    }
}

class Handlers
{
    static void Run(int a, int b)
    {
        int stage = 0, extra = 1;
        try
        {
            stage = 1; Risk(a);
            try { stage = 2; extra = 6 / b; stage = 3; Risk(b); if (a == 1) return; stage = 4; }
            catch (ArgumentException) { Mark(stage); stage = 5; if (a == 0) throw; }
            finally { Note(stage); extra += 2; }
            stage = 6; Chain(a).Get(); stage = 7;
        }
        catch (InvalidOperationException) { Note(-stage); }
        catch (SystemException e) { Note(stage + extra); Note(e.GetType()); }
        Note(stage * extra);
    }
}

class Filters
{
    static void Run(int a, int b)
    {
        int x = 0, y = 0;
        try
        {
            try { x = 1; Risk(a); y = 2; Risk(b); }
            finally { Note(x); x += 10; Note(y); }
        }
        catch (ArgumentException) when (Test(x++ - b)) { Mark(x); }
        catch (Exception e) when (Risk(b) > y && e is not null) { Mark(y); }
        Note(x + y);
    }
}

class Disposal
{
    static int Work(int a, int b)
    {
        int result = 1;
        using var outer = new Guard(1);
        foreach (int item in new List<int> { a, b, 1 })
        {
            using (item > 0 ? new Guard(item) : null)
            {
                if (item == 7) return result;
                if (item == -1) break;
                try { result += Risk(item); } finally { result *= 2; }
            }
        }
        lock (outer) return result + Echo(a);
    }

    static void Run(int a, int b) => Note(Work(a, b));
}

class Closures
{
    static void Run(int a, int b)
    {
        int total = a, step = 2;
        var actions = new List<Func<int>>();
        for (int i = 0; i < 2; i++) { int own = i + b; actions.Add(() => total += own++); }
        Func<int, int> twice = n => n * 2, less = n => n - 1;
        foreach (var action in actions) Note(twice(action()) + less(action()));
        Note(new { total, step }.ToString());
    }
}

class LocalFunctions
{
    static void Run(int a, int b)
    {
        int x = a, y = 1;
        void Add(int n) { x += n; y *= 2; }
        int Depth(int n) => n <= 0 ? y : Depth(n - 1) + x;
        int old = x;
        Add(b); y++;
        Note(Depth(b & 3) + old); Note(x - y);
    }
}

class Iterators
{
    static IEnumerable<int> Items(int a, int b)
    {
        int kept = a + 1, other = b;
        yield return kept;
        using (new Guard(kept))
        {
            for (int i = 0; i < 2; i++) { other += i; yield return Risk(other) + kept; }
            if (a == 1) yield break;
        }
        yield return other - kept;
    }

    static void Run(int a, int b)
    {
        var items = Items(a, b);
        foreach (int item in items) { Note(item); if (item == 4) break; }
        var again = items.GetEnumerator();
        Note(again.MoveNext()); Note(again.MoveNext()); again.Dispose(); Note(again.MoveNext()); Note(again.Current);
    }
}

class Awaits
{
    static async Task<int> Work(int a, int b)
    {
        int kept = Echo(a) + 1, count = 0;
        try
        {
            for (int i = 0; i < 2; i++) count += kept * await Later(i + b);
            using (new Guard(count)) kept -= await Later(a);
        }
        catch (ArgumentException) { Mark(count); await Later(0); }
        finally { Note(kept); }
        return kept + count;
    }

    static void Run(int a, int b) => _ = Work(a, b).ContinueWith(t => Note(t.IsFaulted ? -99 : t.Result), TaskContinuationOptions.ExecuteSynchronously);
}

class Construction
{
    static readonly int first = 4, second = 5;
    int left = 1, right = 2;
    struct Cell { public int Value { get; set; } public int Spare; public Cell(int n) { Value = Risk(n); } }
    struct Row { public Cell Head, Tail; }
    Row row;

    static void Run(int a, int b)
    {
        var made = new Construction();
        Cell cell = new(1), other = default;
        for (int i = 0; i < 2; i++) { cell.Spare += b; other = cell; cell = new Cell(a + i); Note(cell.Value + cell.Spare); }
        made.row.Tail = other;
        Note(made.row.Tail.Spare - made.row.Head.Spare + ((Cell)(object)other).Spare);
        Note(first * made.left - second * made.right + (long)((nint)a + 1) + (nint.Size > 2 ? 1.5 : b));
    }
}

class Spans
{
    static unsafe void Run(int a, int b)
    {
        int[] data = { 1, 2, 3, 4, 5 };
        Span<int> span = stackalloc int[3];
        span[a & 1] = b; data[b & 3]++;
        int local = a;
        var view = new Span<int>(ref local);
        local++; view[0] *= 2;
        Note(span[0] + span[1] * 2 + data[1] + data.Length + local); Note($"{a}-{b:x}");
        Note(data[a]);
    }
}

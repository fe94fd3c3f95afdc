// One of each kind of generated type and member, for weaving.test.ts.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

public static class Hook
{
    public static int Calls;
    public static void Woven() => Calls++;
    /** The test overwrites these bytes with method bodies. */
    public static ReadOnlySpan<byte> Room => "ROOM"u8;
}

public record Point(int X, string Name);
public record struct Size(int Width);
[InlineArray(3)]
public struct Three { private int _first; }

public class Base { public virtual int Get() => 1; }

public class Program : Base
{
    public int Count { get; set; }
    public event Action Changed;

    [ModuleInitializer]
    internal static void Start() => Console.WriteLine("start");

    public override int Get() => ((Func<int>)(() => base.Get() + 1))();

    IEnumerable<int> Numbers(int last)
    {
        try { yield return base.Get(); yield return last; }
        finally { Console.WriteLine("finally"); }
    }

    static async Task<int> Later(int x) { await Task.CompletedTask; return x; }

    static async IAsyncEnumerable<int> Stream([EnumeratorCancellation] CancellationToken token = default)
    {
        await Task.CompletedTask;
        yield return token.CanBeCanceled ? 1 : 2;
    }

    static async Task Drain() { await foreach (int x in Stream()) Console.WriteLine(x); }

    static int Kind(string text) => text switch
    {
        "aaaa" => 1, "aaab" => 2, "aaba" => 3, "abaa" => 4, "baaa" => 5, "bbaa" => 6, "abba" => 7,
        "aabb" => 8, "bbbb" => 9, "bbba" => 10, "abbb" => 11, "babb" => 12, "bbab" => 13,
    };

    static void Closures(int n) => Console.WriteLine(new[] { 1, 2 }.Select(x => x + n).Sum(x => x * 2));

    static void Anonymous()
    {
        var pair = new { A = 1, B = "b" };
        Console.WriteLine(pair.ToString() + pair.A + pair.Equals(new { A = 1, B = "b" }));
    }

    static void Records()
    {
        var point = new Point(1, "p") with { X = 2 };
        var (x, name) = point;
        Console.WriteLine(point + name + x + (point != new Point(2, "p")) + new Size(3) + (new Size(1) == new Size(2)));
    }

    static void Lists(int n)
    {
        IReadOnlyList<int> one = [n], two = [n, n];
        foreach (int x in one) Console.WriteLine(x + two[1] + two.Count);
        var three = new Three();
        three[1] = n;
        Span<int> all = three;
        Console.WriteLine(three[0] + all[1]);
    }

    static async Task Main()
    {
        await Task.CompletedTask;
        var program = new Program { Count = 2 };
        program.Changed += Records;
        program.Changed();
        program.Changed -= Records;
        foreach (int x in program.Numbers(program.Count + program.Get())) Console.WriteLine(x);
        Console.WriteLine(Later(4).Result + Kind("abba"));
        Drain().Wait();
        Closures(3);
        Anonymous();
        Lists(5);
        Console.WriteLine(Hook.Calls);
    }
}

// What a compiler generates, and classes that a person wrote to look like it. An obfuscator then renames them all.

using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

unsafe struct Block
{
    public fixed byte bytes[4];
}

class Generated<T>
{
    int total = 1;

    int Count { get; set; } = 3;
    event Action Changed;

    Func<int> Nested(int start)
    {
        var parts = new List<Func<int>>();
        for (int i = 0; i < 2; i++)
        {
            int copy = i;
            parts.Add(() => copy + start++ + total);
        }
        return () => parts.Sum(part => part());
    }

    static int Twice(int value) => 2 * value;

    static int Local(int step)
    {
        int sum = 0;
        Add();
        Add();
        return sum;

        void Add() => sum += step;
    }

    IEnumerable<T> Repeat(T item, int times)
    {
        try
        {
            for (int i = 0; i < times; i++) yield return item;
        }
        finally
        {
            total += 100;
        }
    }

    async Task<int> Later(int value)
    {
        Func<Task<int>> inner = async () => await Task.FromResult(value) + total;
        return value + await inner();
    }

    static async IAsyncEnumerable<int> Stream(int first, [EnumeratorCancellation] CancellationToken token = default)
    {
        await Task.Yield();
        yield return token.CanBeCanceled ? -first : first;
    }

    static int Lookup(string word, dynamic index) => word switch
    {
        "alpha" => 1, "be" => 2, "gam" => 3, "delt" => 4, "epsil" => 5, "ze" => 6, "eta" => 7, "thet" => 8,
        _ => new[] { 3, 1, 4, 1, 5 }[(int)index],
    };

    static unsafe int Buffered()
    {
        Block block;
        block.bytes[1] = 6;
        return block.bytes[1];
    }

    public async Task Run(T item)
    {
        Changed += () => Console.WriteLine(++Count);
        Changed();
        Console.WriteLine(Nested(5)() + Local(4) + Repeat(item, 2).Count() + await Later(7) + Lookup("pi", 2) + Buffered());
        Console.WriteLine(string.Join(",", new[] { 1, 2 }.Select(Twice).Select(n => new { Number = n, Text = "x" })));
        await foreach (int n in Stream(9)) Console.WriteLine(n);
    }
}

static class Written
{
    // It gets out of its method.
    sealed class Escapes
    {
        public int value;
        internal int Get() => value;
    }

    // Two methods make one.
    sealed class Twice
    {
        public int value;
        internal int Get() => value;
    }

    // A variable keeps an instance from an earlier iteration.
    sealed class Earlier
    {
        public int value;
        internal int Get() => value;
    }

    // Each has the one before it.
    sealed class Chain
    {
        public int value;
        public Chain previous;
        internal int Get() => value;
    }

    // Its constructor does something.
    sealed class Counts
    {
        public int value = 7;
        internal int Get() => value;
    }

    // It may be written as a closure, if its field does not become the parameter.
    sealed class Late
    {
        public int value;
        internal int Get() => value;
    }

    // Two delegates of its method must be equal.
    sealed class Handler
    {
        public int value;
        internal void Add() => value++;
    }

    sealed class Countdown(int state) : IEnumerator
    {
        bool IEnumerator.MoveNext() => state-- > 0;
        object IEnumerator.Current => state;
        void IEnumerator.Reset() => throw new NotSupportedException();
    }

    static object Escape(int value)
    {
        var one = new Escapes { value = value };
        Func<int> get = one.Get;
        return get() > 0 ? one : null;
    }

    static Func<int> First() => new Twice { value = 1 }.Get;

    static Func<int> Second() => new Twice { value = 2 }.Get;

    static int Keep()
    {
        Earlier first = null;
        int sum = 0;
        for (int i = 0; i < 3; i++)
        {
            var next = new Earlier();
            next.value = i + 1;
            if (i == 0) first = next;
            Func<int> get = next.Get;
            sum += 10 * first.value + get();
        }
        return sum;
    }

    static int Link()
    {
        Chain last = null;
        int sum = 0;
        for (int i = 0; i < 3; i++)
        {
            last = new Chain { previous = last, value = i };
            Func<int> get = last.Get;
            if (i > 0) sum += 10 * last.previous.value + get();
        }
        return sum;
    }

    static Func<int> Start() => new Counts().Get;

    static int Assign(int value)
    {
        var late = new Late();
        Func<int> get = late.Get;
        int before = get();
        late.value = value;
        return 10 * before + get();
    }

    static int Subscribe()
    {
        var handler = new Handler();
        Action all = handler.Add;
        all += handler.Add;
        all -= handler.Add;
        all();
        return handler.value;
    }

    static IEnumerator Count() => new Countdown(1);

    static void Main()
    {
        new Generated<string>().Run("a").Wait();
        Console.WriteLine($"{Escape(1) != null} {First()()} {Second()()} {Keep()} {Link()} {Start()()} {Assign(3)} {Subscribe()} {Count().MoveNext()}");
    }
}

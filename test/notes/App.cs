using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading.Tasks;
using Lib.Parts;

namespace App
{
    [Mark(typeof(Outer<Square>.Inner), Mood = Mood.Angry, Extra = Mood.Calm)]
    class Square(int side) : Shape, IStore<string>
    {
        public int Count { get; private set; }
        public event Action Changed;
        public override string Label => "square";
        public override double Area() => side * side;
        public void Put(string item) { Count++; Changed?.Invoke(); }
        public int Corners() => 4;
        public int this[int row] { get => row; set => size = row + value; }
    }

    class Hidden : IStore<Square>
    {
        int IStore<Square>.Count { get; } = 7;
        event Action IStore<Square>.Changed { add { } remove { } }
        void IStore<Square>.Put(Square item) => Console.WriteLine(item.Area());
    }

    record Point(int X, int Y);

    class Tally
    {
        public Func<int, int> Double = cell => cell * 2;
        public Tally() { }
        public Tally(int start) => Console.WriteLine(start);
        public static System.Linq.Expressions.Expression<Func<int, int>> Tree() => row => row;
    }

    [CollectionBuilder(typeof(Bag), "Create")]
    class Bag
    {
        public static Bag Create(ReadOnlySpan<int> items) => new();
        public IEnumerator<int> GetEnumerator() => null;
    }

    delegate int Step(int from);

    static class Program
    {
        static string Quote(int value, [CallerArgumentExpression("value")] string text = "") => text;

        static int Sum(int[] values)
        {
            int total = 0;
            for (int i = 0; i < values.Length; i++)
            {
                int square = values[i] * values[i];
                total += square + square;
            }
            return total;
        }

        static async Task<int> Later(int delay)
        {
            int before = delay * 2;
            await Task.Yield();
            Step add = by => by + before + delay;
            return add(1);
        }

        static void Main()
        {
            var square = new Square(3);
            IStore<string> store = square;
            store.Changed += () => Console.WriteLine("changed");
            store.Put("a");
            IStore<Square> hidden = new Hidden();
            hidden.Put(square);
            square[2] = 3;
            var (x, y) = new Point(1, 2) with { Y = 5 };
            var pairs = from n in new Outer<int>().Twice(x) select new { n, square.Count };
            Console.WriteLine($"{store.Count} {hidden.Count} {square} {square.Describe("a")} {square.size} {pairs.Sum(p => p.n + p.Count)} {y}");
            Console.WriteLine($"{Sum([1, 2])} {Later(2).Result} {Quote(1 + 2)}");
        }
    }
}

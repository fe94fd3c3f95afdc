// Prints a stack trace for each way to fail. Each line that a frame should lead to holds the name of the method above it.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading.Tasks;

namespace Acme
{
    public class Repo<T>
    {
        public IEnumerable<int> Rows(Dictionary<string, int> map, string[] keys)
        {
            foreach (var key in keys) yield return keys.Select(x => Local(x)).First();
            int Local(string text) => Parse(text, out _);
        }

        static int Parse(string text, out int number) => number = int.Parse(text);
        static int Parse(int number, out int same) => same = number;

        public async Task<int> LoadAsync(int id)
        {
            await Task.Yield();
            return Rows(null, new[] { "x" }).First();
        }
    }

    interface IShape { int Area(int scale); }

    class Square : IShape
    {
        int side = Program.Check(1);

        public Square(int side) { this.side = side; }

        int IShape.Area(int scale)
        {
            if (scale < 0) throw new ArgumentException("negative");
            if (scale == 0) throw new InvalidOperationException("zero");
            return side * scale;
        }
    }

    static class Program
    {
        static int limit = 5;

        public static int Check(int value)
        {
            if (value > limit) throw new NotSupportedException("too much");
            return value;
        }

        static void Twice(int value)
        {
            Check(value);
            Console.Write("");
            Check(value * 10);
        }

        static void Wrap(IShape shape)
        {
            try { shape.Area(0); }
            catch (Exception error) { throw new ApplicationException("wrapped", error); }
        }

        static async Task Outer()
        {
            string text = "";
            for (int i = 0; i < 2; i++) { await Task.Yield(); text += i; }
            await Inner(text);
        }

        static async Task Inner(string text)
        {
            await Task.Yield();
            Check(text.Length * 100);
        }

        static async void Forget() { await Task.Yield(); }

        static IEnumerable<int> Cleans()
        {
            try { yield return 1; }
            finally { Check(99); }
        }

        static void Show(Action action)
        {
            try { action(); }
            catch (Exception error) { Console.WriteLine(error); Console.WriteLine(); }
        }

        static void Main(string[] args)
        {
            AppContext.SetSwitch("Switch.System.Diagnostics.StackTrace.ShowILOffsets", args.Length > 0);
            Show(() => new Repo<string>().LoadAsync(1).GetAwaiter().GetResult());
            Show(() => Twice(1));
            Show(() => Wrap(new Square(2)));
            Show(() => Outer().GetAwaiter().GetResult());
            Show(() => { foreach (int item in Cleans()) Console.Write(""); });
            limit = 0;
            Show(() => new Square(1));
        }
    }
}

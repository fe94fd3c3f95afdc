using System;
using System.Collections.Generic;

public class A { public virtual string Name() => "A"; }
public class B : A { public virtual string Other() => "B"; }
public record Point(int X);

public static class Program
{
    static IEnumerable<int> One() { yield return 1; }

    static int Sum()
    {
        Span<int> span = stackalloc int[64];
        int sum = 0;
        foreach (int item in span) sum |= item;
        return sum;
        static string Unused() => "unused";
    }

    static void Main()
    {
        int[] array = { 1, 2, 3, 4, 5 };
        int k = array[1];
        Func<int> three = () => 3, four = () => 4, captured = () => k;
        Console.WriteLine(captured() + three() + four() + Sum() + new B().Name() + new { k });
        foreach (int item in One()) Console.WriteLine(item);
    }
}

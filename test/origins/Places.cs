using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Threading.Tasks;

public class Places
{
    int seed = Marks.Initializer();
    public event Action Changed;
    public int Size { get; set; }

    public Places() : this(Marks.Chained()) { }
    public Places(int size) { }
    public Places(string name) { }

    int Arrow() => Marks.Arrow();

    void Loop()
    {
        do { Marks.Body(); } while (Marks.Again());
        for (int i = Marks.From(); i < Marks.To(); i += Marks.By()) Marks.Use(i);
    }

    void Filter()
    {
        try { Marks.Use(1); }
        catch (Exception) when (Marks.Filter()) { Marks.Use(2); }
    }

    void Guard(object value)
    {
        switch (value)
        {
            case int number when Marks.Guard(): Marks.Use(number); break;
            case string { Length: 3 }: Marks.Use(3); break;
        }
    }

    IEnumerable<int> Items()
    {
        try { yield return Marks.Yielded(); }
        finally { Marks.Finally(); }
    }

    async Task Waits(List<int> items)
    {
        foreach (int item in items) await Task.Delay(item);
        Func<int> inner = () => Marks.InLambda();
        Marks.Use(inner() + Local());
        int Local() => Marks.InLocal();
    }

    Expression<Func<Places, bool>> Tree(int limit) => p => p.Size + 1 > limit && Marks.InTree();
}

public static class Marks
{
    public static int Initializer() => 0;
    public static int Chained() => 0;
    public static int Arrow() => 0;
    public static void Body() { }
    public static bool Again() => false;
    public static int From() => 0;
    public static int To() => 0;
    public static int By() => 0;
    public static void Use(int value) { }
    public static bool Filter() => false;
    public static bool Guard() => false;
    public static int Yielded() => 0;
    public static void Finally() { }
    public static int InLambda() => 0;
    public static int InLocal() => 0;
    public static bool InTree() => false;
}

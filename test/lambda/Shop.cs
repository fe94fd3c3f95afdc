namespace Shop
{
    public enum Size : byte { Small, Large }
    [System.Flags] public enum Extras : long { None = 0, Wrap = 1, Card = 2 }
    public delegate int Measure(string text, int limit = 3);
    public delegate void Bump(ref int n);

    public struct Money
    {
        public decimal Amount;
        public static implicit operator Money(int n) => new Money { Amount = n };
        public static implicit operator string(Money m) => "money";
        public static explicit operator long(Money m) => (long)m.Amount;
        public static Money operator +(Money a, Money b) => a;
        public static Money operator checked +(Money a, Money b) => b;
        public static Money operator -(Money a) => a;
        public static Money operator +(Money a) => a;
        public static Money operator ~(Money a) => a;
        public static bool operator <(Money a, Money b) => true;
        public static bool operator >(Money a, Money b) => false;
    }

    public class Maybe
    {
        public static bool operator true(Maybe m) => true;
        public static bool operator false(Maybe m) => false;
        public static Maybe operator &(Maybe a, Maybe b) => a;
        public static implicit operator int(Maybe m) => 1;
    }

    public class Item
    {
        public const decimal Tax = 0.20m;
        public static readonly int Count = 1;
        public int Id;
        public string Name { get; set; }
        public Size Size { get; init; }
        public Item Next { get; set; }
        public System.Collections.Generic.List<string> Tags { get; } = new();
        public (int Width, int Height) Box { get; set; }
        public int Secret { private get; set; }
        public int this[string key, int n = 1] => n;
        public virtual Item Copy() => this;
        public string Label(string prefix = "#", decimal scale = 1.5m, Size? size = Size.Large, object tag = null, System.DateTime at = default) => prefix;
        public int Sum(params int[] values) => 0;
        public static T Pick<T>(T a, T b) where T : struct => a;
        public static void Bump(ref int n) { }
        public class Part { public int N; }
    }

    public class Book : Item
    {
        public required string Title { get; set; }
        public override Book Copy() => this;
    }

    public static class ItemExtensions
    {
        public static bool IsLarge(this Item item) => item.Size == Size.Large;
        public static string Describe(this object value) => "";
    }
}

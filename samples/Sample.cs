#nullable enable

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq.Expressions;
using System.Threading.Tasks;

[assembly: System.Runtime.Versioning.TargetFramework(".NETCoreApp,Version=v10.0")]

namespace Shop
{
    public enum Shipping { Standard, Express, Pickup }

    public delegate Money Discount(Money price);

    public interface IPriced
    {
        Money Total { get; }
    }

    public readonly struct Money
    {
        public long Cents { get; }

        public Money(long cents) => Cents = cents;

        public static Money operator +(Money a, Money b) => new Money(a.Cents + b.Cents);

        public static Money operator checked +(Money a, Money b) => new Money(checked(a.Cents + b.Cents));

        public static implicit operator Money(long cents) => new Money(cents);
    }

    public class Order : IPriced
    {
        public class Line
        {
            public string? Product;
            public Money Price;
        }

        private readonly List<Line> lines = new List<Line>();

        public event EventHandler? Changed;

        public Money Total { get; private set; }

        public Shipping Shipping { get; set; }

        public void Add(string product) => Add(product, 0L);

        public void Add(string product, Money price)
        {
            lines.Add(new Line { Product = product, Price = price });
            Total = checked(Total + price);
            Changed?.Invoke(this, EventArgs.Empty);
        }

        public IEnumerable<Line> Above(long cents)
        {
            for (int i = 0; i < lines.Count; i++)
            {
                if (lines[i].Price.Cents > cents)
                {
                    yield return lines[i];
                }
            }
        }
    }
}

namespace Shop.Storage
{
    public static class Orders
    {
        public static Expression<Func<Order, bool>> Urgent(long cents) =>
            order => order.Shipping == Shipping.Express && order.Total.Cents > cents;

        public static async Task<string?> LoadAsync(string path)
        {
            try
            {
                return await File.ReadAllTextAsync(path);
            }
            catch (IOException error) when (error.HResult == 2)
            {
                return null;
            }
        }
    }
}

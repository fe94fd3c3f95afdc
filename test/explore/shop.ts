import { readFileSync } from 'node:fs';
import { open } from '../../src/index.ts';
import { readDotnetApi } from '../../src/node/index.ts';
import { type CompileOptions, compile } from '../support/compiler.ts';

export const SHOP = `
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Threading.Tasks;

namespace Shop;

public class AuditAttribute : Attribute
{
    public AuditAttribute(string reason) { }
    public int Level { get; set; }
    public Type Kind;
}

public interface IPriced<T> { decimal Price(T item); }

public abstract class Basket { public abstract int Weigh(); public virtual Basket Copy() => null; }

[Audit("holds money", Level = 7001)]
public class Cart<T> : Basket, IPriced<T>
{
    public const string Route = "/api/carts";
    public int Count;
    public string Owner { get; set; } = "nobody";
    public event Action Changed;
    public T this[int index] => default;
    public void Add(T item, int? times = 4242) { Count++; Changed?.Invoke(); }
    public void Map<U>(U other) { }
    public decimal Price(T item) => 19.95m;
    public override int Weigh() => Count;
}

public class GiftCart : Cart<string>
{
    public override int Weigh() => base.Weigh() + 1;
    public override GiftCart Copy() => this;
}

[Audit("typeof", Kind = typeof(Basket))]
public class Voucher : IPriced<int> { decimal IPriced<int>.Price(int item) => 1; }

public static class Extras
{
    extension(string text) { public bool IsBlank => text.Trim() == ""; }
    public static bool Check() => "a".IsBlank;
}

public struct Lease : IDisposable { public void Dispose() { } }

public static class Till
{
    public static void Ring(int n) { }
    public static void Ring(string s) { }
    public static Action Lambda(int n) => () => Ring(n);
    public static Action Lambda(string s) => () => Ring(s + "in a lambda");
    public static Func<Func<Task>> Nested<X>(X x) => () => async () => { await Task.Yield(); Ring(x.GetHashCode()); };
    public static IEnumerable<int> Iterator() { try { yield return 1; } finally { Ring(2); } }
    public static async Task Async() { await Task.Yield(); Ring(3); Ring(4); }
    public static void Local() { Inner(); void Inner() => Ring(5); }
    public static Expression<Action> Tree() => () => Ring(6);
    public static Action<int> Group() => Ring;
    public static int Read(Cart<int> cart) => cart.Count + cart.Owner.Length + cart[0];
    public static void Write(Cart<long> cart) { cart.Count = 0; cart.Owner = null; cart.Changed += Local; cart.Map(1.5f); }
    public static ref int Address(Cart<byte> cart) => ref cart.Count;
    public static object Make() => new Cart<char>();
    public static object Listed() => new List<Basket>();
    public static void Using() { using (new Lease()) Console.WriteLine(0xDEADBEEF); }
    public static long Big() => 10_000_000_000;
}`;

export const APP = `
class App : Shop.Basket
{
    public override int Weigh() { Shop.Till.Ring(9); return new Shop.Cart<int>().Weigh(); }
}`;

/** Through the browser's way in. */
export async function opened(source: string, options: CompileOptions = { name: 'Shop' }, references: string[] = []) {
  return open(readFileSync(await compile(source, options)), {
    dotnetApi: readDotnetApi,
    references: references.map((path) => readFileSync(path)),
  });
}

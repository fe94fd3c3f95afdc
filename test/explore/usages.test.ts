import { describe, expect, test } from 'vitest';
import { type Decompiler, LookupError, usages } from '../../src/index.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { APP, opened, SHOP } from './shop.ts';

const CASES: Record<string, string[]> = {
  'Till.Ring(int)': [
    'call Till.Async()',
    'call Till.Iterator()',
    'call Till.Lambda(int)',
    'call Till.Local()',
    'call Till.Nested<X>(X)',
    'call Till.Tree()',
    'delegate Till.Group()',
  ],
  'Till.Ring(string)': ['call Till.Lambda(string)'],
  'Cart.Count': [
    'read Cart<T>.Add(T, int?)',
    'read Cart<T>.Weigh()',
    'read Till.Read(Cart<int>)',
    'write Cart<T>.Add(T, int?)',
    'write Till.Write(Cart<long>)',
    'address Till.Address(Cart<byte>)',
  ],
  'Cart.Owner': ['read Till.Read(Cart<int>)', 'write Cart<T>.Cart()', 'write Till.Write(Cart<long>)'],
  'Cart.Item': ['read Till.Read(Cart<int>)'],
  'Cart.Changed': ['read Cart<T>.Add(T, int?)', 'subscribe Till.Write(Cart<long>)'],
  'Cart.Map': ['call Till.Write(Cart<long>)'],
  'Cart.Cart': ['new Till.Make()', 'call GiftCart.GiftCart()'],
  'Basket.Weigh': ['override Cart<T>.Weigh()', 'override GiftCart.Weigh()'],
  'Basket.Copy': ['override GiftCart.Copy()'],
  'IPriced.Price': ['implementation Cart<T>.Price(T)', 'implementation Voucher.Shop.IPriced<System.Int32>.Price(int)'],
  'Lease.Dispose': ['call Till.Using()'],
  'AuditAttribute.Level': ['attribute Cart<T>'],
  'AuditAttribute..ctor': ['attribute Cart<T>', 'attribute Voucher'],
  AuditAttribute: ['attribute Cart<T>', 'attribute Voucher'],
  IPriced: ['implementation Cart<T>', 'implementation GiftCart', 'implementation Voucher'],
  Basket: [
    'derived Cart<T>',
    'derived GiftCart',
    'signature Basket.Copy()',
    'reference Cart<T>.Cart()',
    'reference Till.Listed()',
    'reference Voucher',
  ],
  'Console.WriteLine': ['call Till.Using()'],
  'string.Length': ['read Till.Read(Cart<int>)'],
  'Extras.IsBlank': ['call Extras.Check()'],
  'Till.Big': [],
};

function listed(assemblies: Decompiler[], name: string) {
  return usages(assemblies, name).usages.map((usage) => `${usage.usage} ${usage.name.replace(/^Shop\./, '')}`);
}

describeWithSdk('usages', () => {
  describe.each([true, false])('optimised: %s', (optimize) => {
    test.each(Object.entries(CASES))('%s', async (name, expected) => {
      expect(listed([await opened(SHOP, { name: 'Shop', optimize })], name)).toEqual(expected);
    });
  });

  test('each instruction is a site', async () => {
    const [inAsync] = usages([await opened(SHOP)], 'Till.Ring(int)').usages;
    expect(inAsync.sites.map(({ method }) => method === inAsync.token)).toEqual([false, false]);
  });

  test('it tells of uses that it cannot list', async () => {
    const shop = await opened(SHOP);
    expect(usages([shop], 'Cart.Route').notes[0]).toContain('is a constant');
    expect(usages([shop], 'Cart.Price').notes[0]).toContain('reached through Shop.IPriced<T>.Price(T)');
  });

  test('it crosses assemblies, with the declaring one as an input, a reference or missing', async () => {
    const library = await compile(SHOP, { name: 'Shop' });
    const options = { name: 'App', flags: [`-r:${library}`] };
    const [shop, app, alone] = [await opened(SHOP), await opened(APP, options, [library]), await opened(APP, options)];
    expect(listed([shop, app], 'Basket.Weigh')).toContain('override App.Weigh()');
    for (const assemblies of [[shop, app], [app], [alone], [alone, shop]]) {
      expect(listed(assemblies, 'Till.Ring')).toContain('call App.Weigh()');
      expect(listed(assemblies, 'Basket')).toContain('derived App');
    }
  });

  test("another assembly's type of the same name is not the same type", async () => {
    const twin = await opened('namespace Shop { class Till { static void Ring(int n) => Ring(n); } }', { name: 'Twin' });
    const found = usages([twin, await opened(SHOP)], `0x${usages([twin], 'Till.Ring').targets[0].token.toString(16)}`).usages;
    expect(found.map(({ assembly }) => assembly)).toEqual(['Twin']);
  });

  test('a wrong name gets suggestions', async () => {
    const shop = await opened(SHOP);
    expect(() => usages([shop], 'Till.Rign')).toThrow(/did you mean M:Shop.Till.Ring/);
    expect(() => usages([shop], 'Baskt')).toThrow(/did you mean Shop.Basket/);
    expect(() => usages([shop], 'Nothing')).toThrow(LookupError);
  });
});

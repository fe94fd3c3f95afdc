import { expect, test } from 'vitest';
import { OptionError, type SearchOptions, search, usages } from '../../src/index.ts';
import { describeWithSdk } from '../support/needs.ts';
import { opened, SHOP } from './shop.ts';

const CASES: [query: string, options: SearchOptions, found: string[]][] = [
  ['cart', { kinds: ['type'] }, ['Shop.Cart<T>', 'Shop.GiftCart']],
  ['cart', { kinds: ['type'], matchCase: true }, []],
  ['GiCa', {}, ['Shop.GiftCart']],
  ['Cart<T>.Weigh', {}, ['Shop.Cart<T>.Weigh()', 'Shop.GiftCart.Weigh()']],
  ['Owner', {}, ['Shop.Cart<T>.Owner']],
  ['Changed', {}, ['Shop.Cart<T>.Changed']],
  ['Lambda', { kinds: ['member'] }, ['Shop.Till.Lambda(int)', 'Shop.Till.Lambda(string)']],
  ['MoveNext', {}, []],
  ['Voucher', { kinds: ['constructor'] }, ['Shop.Voucher.Voucher()']],
  ['Weigh', { within: 'GiftCart' }, ['Shop.GiftCart.Weigh()']],
  ['^(add|map)$', { regex: true }, ['Shop.Cart<T>.Add(T, int?)', 'Shop.Cart<T>.Map<U>(U)']],
  ['Till\\.B', { regex: true }, ['Shop.Till.Big()']],
  ['in a lambda', {}, ['Shop.Till.Lambda(string): in a lambda']],
  ['/api/', {}, ['Shop.Cart<T>.Route: /api/carts']],
  ['money', {}, ['Shop.Cart<T>: holds money']],
  ['7001', {}, ['Shop.Cart<T>: 7001']],
  ['4242', {}, ['Shop.Cart<T>.Add(T, int?): 4242']],
  ['19.95m', {}, ['Shop.Cart<T>.Price(T): 19.95']],
  ['1.5', {}, ['Shop.Till.Write(Cart<long>): 1.5']],
  ['0xDEADBEEF', {}, ['Shop.Till.Using(): -559038737']],
  ['10_000_000_000', {}, ['Shop.Till.Big(): 10000000000']],
  ['Ring(2', { code: true }, ['Shop.Till.Iterator()']],
  ['Trim()', { code: true }, ['Shop.Extras.get_IsBlank(string)']],
  ['Ring(5', { code: true }, ['Shop.Till.Local()']],
  ['^using \\(', { code: true, regex: true }, ['Shop.Till.Using()']],
  ['Weigh', { code: true, within: 'Shop.Basket' }, ['Shop.Basket.Weigh()']],
];

describeWithSdk('search', () => {
  test.each(CASES)('%s with %j', async (query, options, expected) => {
    const { matches } = search([await opened(SHOP)], query, options);
    expect(matches.map(({ name, text }) => (text === undefined || options.code ? name : `${name}: ${text}`))).toEqual(expected);
  });

  test('a top-level local function belongs to the program', async () => {
    const program = await opened('Go(); static void Go() => System.Console.Beep();', { flags: ['-t:exe'] });
    expect(search([program], 'Beep', { code: true }).matches.map(({ name }) => name)).toEqual(['Program.<Main>$(string[])']);
  });

  test('a line of code is numbered as in the text of its type', async () => {
    const shop = await opened(SHOP);
    const [{ line = 0, text }] = search([shop], 'Ring(4)', { code: true }).matches;
    expect(shop.decompile({ type: 'Till' }).text.split('\n')[line - 1].trim()).toBe(text);
  });

  test.each([false, true])('a limit cuts the matches and says so (code: %s)', async (code) => {
    const { matches, total } = search([await opened(SHOP)], 'a', { limit: 2, code });
    expect(matches).toHaveLength(2);
    expect(total).toBeGreaterThan(2);
  });

  test('every name and id that it gives selects the same symbol again', async () => {
    const shop = await opened(SHOP);
    const { matches } = search([shop], '', { kinds: ['type', 'member'] });
    expect(matches.length).toBeGreaterThan(40);
    for (const { name, id } of matches)
      for (const given of [name, id]) expect(usages([shop], given).targets.map((target) => target.id)).toEqual([id]);
  });

  test.each<SearchOptions>([{ regex: true }, { limit: 0 }, { kinds: ['module' as never] }])('%j is refused', async (options) => {
    const shop = await opened(SHOP);
    expect(() => search([shop], '(', options)).toThrow(OptionError);
  });
});

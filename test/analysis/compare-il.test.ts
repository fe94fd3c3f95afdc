import { expect, test } from 'vitest';
import { compareIl } from '../../src/analysis/compare-il.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const MEMBERS = [
  'Func<int> Lambda(int a) => () => a + 1;',
  'Func<int> Cached() => () => 2;',
  'IEnumerable<T> Iterator<T>(T item) { yield return item; yield return default; }',
  'async Task<int> Async() { await Task.Yield(); return 3; }',
  'int Local() { return Twice(4); static int Twice(int n) => n + n; }',
  'object Anonymous() => new { A = 5 };',
  'object Other() => new { B = "six" };',
  '[Obsolete("seven")] void Marked(int count = 8) { }',
];

async function changes(members: string[]) {
  const fileOf = async (list: string[]) => {
    const source = `using System; using System.Collections.Generic; using System.Threading.Tasks; class C { ${list.join('\n')} }`;
    return openTypeSystem(await compile(source)).main.file;
  };
  const { authored, methods, declarations } = compareIl(await fileOf(MEMBERS), await fileOf(members));
  const names = (list: typeof methods) => list.map(({ name }) => /::(\w+)/.exec(name)?.[1]);
  return { methodCount: authored.length, methods: names(methods), declarations: names(declarations) };
}

describeWithSdk('comparing IL', () => {
  test('the order of members does not count', async () => {
    expect(await changes(MEMBERS.toReversed())).toEqual({ methodCount: 9, methods: [], declarations: [] });
  });

  test.for([
    ['a + 1', 'a - 1', ['Lambda'], []],
    ['=> 2', '=> 20', ['Cached'], []],
    ['return default', 'return item', ['Iterator'], []],
    ['return 3', 'return 30', ['Async'], []],
    ['n + n', 'n * 2', ['Local'], []],
    ['A = 5', 'Z = 5', ['Anonymous'], []],
    ['"seven"', '"nine"', [], ['Marked']],
    ['= 8', '= 9', [], ['Marked']],
    ['object Other', 'public object Other', [], ['Other']],
  ] as const)('%s differs from %s', async ([from, to, methods, declarations]) => {
    expect(await changes(MEMBERS.map((member) => member.replace(from, to)))).toMatchObject({ methods, declarations });
  });
});

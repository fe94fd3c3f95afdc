import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openAll, openFile } from '../../src/node/index.ts';
import { unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { bytesOf, data, folderWith } from './support.ts';

const SOURCE = `
using System; using System.Collections.Generic; using System.Threading.Tasks;
/// <summary>
/// A <see cref="Box{T}"/> &amp; more.
///   Indented.
/// </summary>
[Serializable]
public class Box<T> : IComparer<KeyValuePair<int, T>>
{
    /// <summary>The field.</summary>
    public int Field;
    /// <summary>The constructor.</summary>
    public Box(ref T[,] grid) { }
    /// <summary>The indexer.</summary>
    public int this[string key] => 0;
    /// <summary>The event.</summary>
    public event Action Changed;
    /// <summary>The explicit one.</summary>
    int IComparer<KeyValuePair<int, T>>.Compare(KeyValuePair<int, T> a, KeyValuePair<int, T> b) => 0;
    /// <summary>The conversion.</summary>
    public static explicit operator int(Box<T> box) => 0;
    /// <summary>The generic one.</summary>
    public int Sum<U>(List<int> values, U other)
    {
        int @checked = 0;
        foreach (int amount in values) @checked += amount * amount;
        for (int round = 0; round < 3; round++) @checked += round;
        for (int round = 5; round > 3; round--) @checked += round;
        return @checked;
    }
    public async Task Wait(string text) { await Task.Yield(); if (int.TryParse(text, out int parsed)) Console.WriteLine(parsed); }
    /// <summary>The enum.</summary>
    public enum Side {
        /// <summary>The member.</summary>
        Left }
}`;
const NAMES = ['int @checked = 0;', 'foreach (int amount in values)', 'for (int round = 0;', 'for (int round = 5;', 'WriteLine(parsed)'];

async function built(source = SOURCE) {
  const folder = dirname(await compile(source, { flags: ['-debug:portable', '-doc:Test.xml'] }));
  const [dll, pdb, xml] = ['dll', 'pdb', 'xml'].map((extension) => readFileSync(join(folder, `Test.${extension}`)));
  return { dll, pdb, xml };
}

describeWithSdk('symbols and documentation', () => {
  test.for([
    ['portable', true],
    ['embedded', false],
  ] as const)('a %s PDB names the locals', async ([kind, optimize]) => {
    const { text } = openFile(await compile(SOURCE, { optimize, flags: [`-debug:${kind}`] })).decompile();
    for (const name of NAMES) expect(text).toContain(name);
  });

  test('a PDB is found for a renamed assembly, or where the user says', async () => {
    const { dll, pdb } = await built();
    const root = folderWith({ 'a/Other.dll': dll, 'a/TEST.PDB': pdb, 'b/Test.dll': dll, 'c.pdb': pdb });
    expect(unlower(['-usepdb', join(root, 'a/Other.dll')]).stdout).toContain(NAMES[1]);
    expect(unlower([join(root, 'b/Test.dll')]).stdout).not.toContain(NAMES[1]);
    expect(unlower([join(root, 'b/Test.dll'), `-usepdb:${join(root, 'c.pdb')}`, '-j', '2']).stdout).toContain(NAMES[1]);
  });

  test('a PDB that does not match is named and ignored', async () => {
    const { dll, pdb } = await built();
    const others = [
      [(await built(SOURCE.replaceAll('amount', 'stale'))).pdb, 'it belongs to another build'],
      [bytesOf('Microsoft C/C++ program database 2.00'), 'it is not a PDB'],
      [pdb.subarray(0, 40), ''],
    ];
    for (const [other, reason] of others) {
      const { status, stdout, stderr } = unlower([join(folderWith({ 'Test.dll': dll, 'Test.pdb': other }), 'Test.dll')]);
      expect([status, stderr]).toEqual([0, expect.stringContaining(`Test.pdb is ignored: ${reason}`)]);
      expect(stdout).not.toMatch(/stale|amount/);
    }
  });

  test('documentation comes back as the compiler wrote it', async () => {
    const { dll, xml } = await built();
    const { text } = openFile(join(folderWith({ 'Test.dll': dll, 'Test.xml': xml }), 'Test.dll')).decompile();
    expect(text).toContain(
      '/// <summary>\n/// A <see cref="T:Box`1"/> &amp; more.\n///   Indented.\n/// </summary>\n[Serializable]\npublic class Box<T>',
    );
    const members = (file) =>
      String(file)
        .match(/<member .*?<\/member>/gs)
        .sort();
    expect(members((await built(text)).xml)).toEqual(members(xml));
  });
});

test('documentation cannot leave its comment', () => {
  const xml = '<doc><members><member name="T:Small">a\rclass B {}\u2028class C {}\u001b[2J\u202e</member></members></doc>';
  const [assembly] = openAll([
    ['Small.dll', data('Small.dll')],
    ['Small.xml', Buffer.from(`\ufeff${xml}`, 'utf16le')],
  ]);
  expect(assembly.decompile({ type: 'Small' }).text).toMatch(
    /\n\/\/\/ a\n\/\/\/ class B {}\n\/\/\/ class C {}[ -~]+\npublic static class Small/,
  );
});

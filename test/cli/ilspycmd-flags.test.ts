import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { COUNTERPARTS } from '../../src/cli/ilspy-settings.ts';
import { originalSources } from '../../src/library/original-sources.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { PortablePdb } from '../../src/metadata/portable-pdb.ts';
import { Col } from '../../src/metadata/schema.ts';
import { openAll, openFile } from '../../src/node/index.ts';
import { asWindowsPdb } from '../fuzz/windows-pdb.ts';
import { data, dataPath, folderWith } from '../inputs/support.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { cachedFolder, compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { restorePackages } from '../support/packages.ts';

const SMALL = dataPath('Small.dll');
const SOURCE = `using System.Collections.Generic;
public interface IEmpty { }
public class Shop {
    // Only the source has this comment.
    public static int Total(List<int> prices) {
        const int Fee = 250;
        (int sum, int count) tally = (Fee, 0);
        dynamic last = prices;
        foreach (int price in prices) tally.sum += price;
        return tally.sum + ((object)last).GetHashCode() + ((object)last).GetHashCode();
    }
}`;

async function shop() {
  const links = await cachedFolder(['links'], async (folder) => {
    writeFileSync(join(folder, 'links.json'), '{"documents":{"/*":"https://example.com/*"}}');
  });
  return compile(SOURCE, { optimize: false, flags: ['-debug:portable', '-embed', `-sourcelink:${join(links, 'links.json')}`] });
}

test('the docs list each setting that has a counterpart', () => {
  const docs = readFileSync('docs/ilspycmd.md', 'utf8');
  for (const name of Object.keys(COUNTERPARTS)) expect(docs).toContain(`\`${name}\``);
});

test('--generate-diagrammer is refused by name', () => {
  expect(unlower([SMALL, '--generate-diagrammer'])).toMatchObject({ status: 64, stderr: expect.stringContaining('diagrammer is not') });
});

test('--bundle-entry takes one assembly of a package, and is ignored for a plain one', () => {
  const zip = zipSync({ 'lib/net8.0/Small.dll': data('Small.dll'), 'lib/net8.0/Other.dll': Uint8Array.of(0) });
  const path = join(folderWith({ 'A.nupkg': zip }), 'A.nupkg');
  const listed = unlower([SMALL, '-l', 'c', '--bundle-entry', 'Any.dll']);
  expect(listed.stdout).toContain('Class Small');
  expect(unlower([path, '-l', 'c', '--bundle-entry', 'small'])).toEqual(listed);
  expect(unlower([path, '--bundle-entry', 'Gone.dll'])).toMatchObject({ status: 65, stderr: expect.stringContaining('net8.0/Small.dll') });
});

test('--ignore-decompilation-errors changes only the status 70', () => {
  const bytes = data('Small.dll');
  const { image, metadata } = AssemblyFile.fromPe(bytes, '');
  bytes.fill(0xff, image.at(metadata.get(Col.MethodDefRva, 1)).position, image.at(metadata.get(Col.MethodDefRva, 1)).position + 16);
  const path = join(folderWith({ 'Small.dll': bytes }), 'Small.dll');
  const strict = unlower([path]);
  expect(strict.status).toBe(70);
  expect(unlower([path, '--ignore-decompilation-errors'])).toEqual({ ...strict, status: 0 });
  expect(unlower([path, '-t', 'Absent', '--ignore-decompilation-errors']).status).toBe(65);
});

test('the paths of embedded sources stay inside their folder, apart and inert', () => {
  const paths = ['/s/../../etc/a.cs', 'C:\\s\\A.CS', '/s/a.cs', '/s/a.cs/b.cs', '/s/con', '/s/.git/config', '/s/Directory.Build.props', ''];
  const pdb = { documents: () => paths.map((path) => ({ path, packed: new Uint8Array(4) })) };
  expect(originalSources(pdb as never, null).sources.map(({ safePath }) => safePath)).toEqual([
    's/etc/a.cs',
    's/A.CS',
    'a.cs',
    'b.cs',
    's/con_',
    's/-git/config',
    's/Directory.Build.props.bin',
    '-',
  ]);
});

describeWithSdk("ilspycmd's flags", () => {
  test('a setting with a counterpart takes effect, -ds overrides the file, and the rest are named once', async () => {
    const xml = '\ufeff<ILSpy><DecompilerSettings ForEachStatement="false" TupleTypes="false" FoldBraces="true" /></ILSpy>';
    const file = join(folderWith({ 'ILSpy.xml': xml }), 'ILSpy.xml');
    const settings = ['--ilspy-settingsfile', file, '-ds', 'TupleTypes=True', '-ds:FoldBraces=false'];
    const { status, stdout, stderr } = unlower([await shop(), ...settings]);
    expect([status, stderr]).toEqual([0, expect.stringMatching(/^[^\n]*: FoldBraces\n$/)]);
    expect(stdout).toMatch(/tally\.sum/);
    expect(stdout).toMatch(/MoveNext\(\)/);
    for (const bad of ['AsyncAwait', 'AsyncAwait=maybe']) expect(unlower([SMALL, '-ds', bad]).status).toBe(64);
  });

  test('-p writes every type in spite of -t', async () => {
    const output = scratchFolder();
    expect(unlower([await shop(), '-p', '-t', 'Shop', '-o', output])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining('-t is'),
    });
    expect(Object.keys(filesUnder(output))).toEqual(expect.arrayContaining(['IEmpty.cs', 'Shop.cs']));
  });

  test('--dump-pdb and --il-sequence-points show the lines and scopes', async () => {
    const path = await shop();
    const [method] = JSON.parse(unlower([path, '--dump-pdb', '--json']).stdout).methods;
    expect(method.fullName).toBe('System.Int32 Shop::Total(System.Collections.Generic.List`1<System.Int32>)');
    expect(method.sequencePoints[1]).toMatchObject({ offset: 1, hidden: false, startLine: 7, startColumn: 9, endLine: 7, endColumn: 47 });
    expect(method.scope).toMatchObject({ end: 'end', constants: [{ name: 'Fee', type: 'System.Int32', value: '250' }] });
    expect(unlower([path, '--dump-pdb']).stdout).toMatch(/\n {6}\[0\] tally\n[\s\S]*import ImportNamespace System.Collections.Generic\n/);
    expect(unlower([path, '--il-sequence-points', '-j', '2']).stdout).toMatch(
      /\/\/ sequence point: \(line 7, col 9\) to \(line 7, col 47\) in .*\.cs\n +IL_0001: /,
    );
  });

  test('info tells of embedded sources and Source Link, and --original gives the sources', async () => {
    const path = await shop();
    expect(openFile(path).info().sources).toMatchObject({ documents: 1, embedded: 1, sourceLink: ['https://example.com/*'] });
    const printed = unlower([path, '--original', '-t', 'IEmpty']);
    expect(printed).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(SOURCE),
      stderr: expect.stringContaining('nothing checks'),
    });
    const output = scratchFolder();
    unlower([path, '--original', '-o', output]);
    expect(Object.values(filesUnder(output))).toEqual([SOURCE]);
    expect(unlower([SMALL, '--original'])).toMatchObject({ status: 65, stdout: '', stderr: expect.stringContaining('does not hold') });
  });
});

describeWithSdk('a Windows PDB', () => {
  test('gives names, constants and lines', async () => {
    const root = await cachedFolder(['DotNetZip', '1.16.0'], (folder) => restorePackages({ DotNetZip: '1.16.0' }, folder));
    const assembly = openFile(join(root, 'packages/dotnetzip/1.16.0/lib/net40/DotNetZip.dll'));
    expect(assembly.decompile({ member: 'ZipEntry.ReadHeader' }).text).toContain('int bytesRead');
    expect(assembly.decompile({ member: 'ZipOutput.GenZip64EndOfCentralDirectory' }).text).toContain('const int bufferLength = 76;');
    const { pdb } = assembly.engine.system.main.symbols;
    expect(pdb?.documents()).toHaveLength(50);
    expect(pdb?.sequencePoints(0x06000001)).toMatchObject([{ offset: 0, line: 102, column: 13, endColumn: 17 }]);
  });

  test('gives tuple names, dynamic and embedded sources', async () => {
    const path = await shop();
    const dll = readFileSync(path);
    const portable = new PortablePdb(readFileSync(join(dirname(path), 'Test.pdb')), null);
    const [assembly] = openAll([
      ['Test.dll', dll],
      ['Test.pdb', asWindowsPdb(AssemblyFile.fromPe(dll, ''), portable)],
    ]);
    expect(assembly.decompile().text).toMatch(/dynamic last = [\s\S]*tally\.sum \+= price/);
    const { pdb } = assembly.engine.system.main.symbols;
    expect(pdb && originalSources(pdb, null).sources.map(({ read }) => Buffer.from(read()).toString())).toEqual([SOURCE]);
  });
});

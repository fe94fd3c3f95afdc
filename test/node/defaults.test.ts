import { copyFileSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import v8 from 'node:v8';
import { expect, onTestFinished, test, vi } from 'vitest';
import manifest from '../../package.json' with { type: 'json' };
import { bestMoniker, parseMoniker } from '../../src/library/monikers.ts';
import { dependenciesOf } from '../../src/node/deps-json.ts';
import { openFile, Session } from '../../src/node/index.ts';
import { data, folderWith } from '../inputs/support.ts';
import { scratchFolder, unlower } from '../support/command.ts';
import { compile, run } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';

test('a damaged start-up cache is ignored, and made anew', () => {
  const root = scratchFolder();
  const list = () => unlower([SAMPLE, '-l', 'c'], { XDG_CACHE_HOME: root, LOCALAPPDATA: root });
  const expected = list();
  const path = join(root, 'unlower', readdirSync(join(root, 'unlower'))[0]);
  const whole = readFileSync(path);
  for (const damaged of [Buffer.from(whole).fill(0, 8192, 65_536), whole.subarray(0, 22)]) {
    writeFileSync(path, damaged);
    expect(list()).toEqual(expected);
    expect(readFileSync(path).equals(damaged)).toBe(false);
  }
});

test("a session leaves V8's flags alone unless it is asked to tune them", async () => {
  const setFlags = vi.spyOn(v8, 'setFlagsFromString').mockImplementation(() => undefined);
  onTestFinished(() => setFlags.mockRestore());
  await new Session({ jobs: 1 }).stream(SAMPLE, () => undefined, { type: 'Money' });
  expect(setFlags).not.toHaveBeenCalled();
  await new Session({ jobs: 1, tuneV8: true }).stream(SAMPLE, () => undefined, { type: 'Money' });
  expect(setFlags.mock.calls.length > 0).toBe(/^(11\.3|1[23]|14\.6)\./.test(process.versions.v8));
});

test('a Node that lacks what the command needs is told which versions work', () => {
  const old = join(folderWith({ 'old.cjs': 'delete process.getBuiltinModule;' }), 'old.cjs');
  const { status, stderr } = unlower([SAMPLE], { NODE_OPTIONS: `--require ${JSON.stringify(old)}` });
  expect([status, stderr]).toEqual([69, expect.stringContaining(manifest.engines.node)]);
});

test('a link that leads nowhere is named, and the rest of its folder is done', () => {
  for (const place of ['A.dll', 'sub/A.dll']) {
    const folder = folderWith({ [place]: data('Small.dll') });
    symlinkSync(join(folder, 'gone'), join(folder, 'Dangling.dll'));
    const { status, stdout, stderr } = unlower(['info', folder, '--json']);
    expect(JSON.parse(stdout).map(({ path }) => basename(path))).toEqual(['A.dll']);
    expect([status, stderr]).toEqual([65, expect.stringContaining('Dangling.dll: a link that leads nowhere')]);
  }
});

test('the JSON beside an assembly may have comments, and its keys in any order', () => {
  const entries = [
    ['App/1.0.0', { dependencies: { Direct: '1.0.0', Part: '1.0.0' } }, 'project'],
    ['Direct/1.0.0', { dependencies: { Indirect: '2.0.0' }, runtime: { 'lib/Direct.dll': {} } }, 'package'],
    ['Indirect/2.0.0', { runtime: { 'lib/Indirect.dll': {} } }, 'package'],
    ['Part/1.0.0', { dependencies: { Indirect: '2.0.0' } }, 'project'],
  ] as const;
  const read = (order) => {
    const libraries = Object.fromEntries(order.map(([key, , type]) => [key, { type }]));
    const folder = folderWith({
      'App.deps.json': `\ufeff/* made */${JSON.stringify({ libraries, targets: { t: Object.fromEntries(order) }, runtimeTarget: { name: 't' } })}`,
      'App.runtimeconfig.json': '{ // edited\r\n "runtimeOptions": { "frameworks": [{ "name": "Microsoft.AspNetCore.App" },] } }',
    });
    return dependenciesOf(join(folder, 'App.dll'));
  };
  expect(read(entries)).toMatchObject({
    packages: [
      { id: 'Direct', isDirect: true },
      { id: 'Indirect', isDirect: false },
    ],
    frameworks: ['Microsoft.AspNetCore.App'],
  });
  expect(read(entries.toReversed())).toEqual(read(entries));
});

describeWithSdk('inputs as users have them', () => {
  test('a satellite is told by its culture, not by its name', async () => {
    const [library, satellite] = await Promise.all([
      compile('public class Group { }', { name: 'Azure.Resources' }),
      compile('[assembly: System.Reflection.AssemblyCulture("de")]', { name: 'Azure.Resources.resources' }),
    ]);
    const [code, strings] = [readFileSync(library), readFileSync(satellite)];
    const folder = folderWith({ 'Azure.Resources.dll': code, 'System.Resources.Extensions.dll': code, 'Renamed.dll': strings });
    expect(new Session().assembliesIn(folder).map((path) => basename(path))).toEqual([
      'Azure.Resources.dll',
      'System.Resources.Extensions.dll',
    ]);
  });

  test('a linked input finds the references and symbols beside its target', async () => {
    const library = await compile('public enum Shade { Dark = 3 }', { name: 'Shades' });
    const source =
      'public class C { public int M(int n) { int doubled = n * 2; return doubled * doubled; } public Shade S() => Shade.Dark; }';
    const input = await compile(source, { name: 'App', optimize: false, flags: [`-r:${library}`, '-debug:portable'] });
    const [real, links] = [scratchFolder(), scratchFolder()];
    for (const path of [library, input, input.replace(/dll$/, 'pdb')]) copyFileSync(path, join(real, basename(path)));
    symlinkSync(join(real, 'App.dll'), join(links, 'Other.dll'));
    const { text, missingReferences } = openFile(join(links, 'Other.dll')).decompile();
    expect([missingReferences, text]).toEqual([[], expect.stringMatching(/doubled.*Shade\.Dark/s)]);
  });

  test('a build is chosen as NuGet.Frameworks chooses it', async () => {
    const users = `net35 net40 net40-client net45 net451 net46 net461 net48 netcoreapp1.0 netcoreapp2.1 netcoreapp3.1 netstandard1.3
      netstandard2.0 netstandard2.1 net5.0 net6.0 net8.0 net10.0 net5.0-windows7.0 net8.0-windows7.0 net8.0-windows10.0.19041
      net8.0-android34.0 net6.0-android31.0 net9.0-ios18.0 net8.0-tizen8.0`.split(/\s+/);
    const offered = `net20 net35-cf net40 net40-client net45 net4.6.2 net472 netstandard1.0 netstandard1.2 netstandard1.6 netstandard2.0
      netstandard2.1 netcoreapp2.0 netcoreapp3.1 net5.0 net60 net8.0 net10.0 net5.0-windows7.0 net6.0-windows net8.0-windows7.0
      net8.0-windows10.0.17763 net8.0-windows10.0.22000 net6.0-android31.0 net8.0-android34.0 net8.0-ios17.0 monoandroid12.0
      monoandroid90 tizen40 xamarinios10 uap10.0 portable-net45+win8`.split(/\s+/);
    const pairs = offered.flatMap((a, i) => offered.slice(i + 1).map((b) => [a, b]));
    const library = join(requireSdk().folder, 'NuGet.Frameworks.dll');
    const source = `using System; using System.Linq; using NuGet.Frameworks;
      AppDomain.CurrentDomain.AssemblyResolve += (_, _) => System.Reflection.Assembly.LoadFrom(@"${library}");
      Choose();
      static void Choose() {
        foreach (var user in "${users}".Split(',')) foreach (var pair in "${pairs.join(';')}".Split(';'))
          Console.WriteLine(NuGetFrameworkUtility.GetNearest(pair.Split(','), NuGetFramework.Parse(user), NuGetFramework.Parse) ?? "none");
      }`;
    const theirs = (await run(await compile(source, { flags: ['-t:exe', `-r:${library}`] }))).trim().split(/\r?\n/);
    const ours = users.flatMap((user) => pairs.map((pair) => ({ user, pair, choice: bestMoniker(pair, parseMoniker(user)) ?? 'none' })));
    expect(ours.flatMap(({ user, pair, choice }, i) => (choice === theirs[i] ? [] : `${user}: ${pair} gives ${theirs[i]}`))).toEqual([]);
    // The SDK gives a project that names no version of Windows version 7.
    expect(bestMoniker(offered, parseMoniker('net8.0-windows'))).toBe('net8.0-windows7.0');
  });
});

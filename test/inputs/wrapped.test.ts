import { readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { deflateSync, gzipSync, zipSync, zlibSync } from 'fflate';
import { expect, test } from 'vitest';
import { open, openAll, openFile, readDotnetApi, Session } from '../../src/node/index.ts';
import { activeWasm, brotli, CONTAINERS, elf, store } from '../fuzz/containers.ts';
import { filesUnder, unlower } from '../support/command.ts';
import { cachedFolder, compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { bytesOf, data, folderWith } from './support.ts';

const [small, wasm, lz4, zstandard] = ['dll', 'wasm', 'xalz', 'xazs'].map((extension) => data(`Small.${extension}`));
const sample = new Uint8Array(readFileSync(SAMPLE));
const dotnetApi = readDotnetApi();
const pathsIn = (files) => openAll([['P', zipSync(files)]]).map(({ path, name }) => `${path.slice(2)} ${name}`);

test.for([
  ['Zstandard', zstandard],
  ['gzip', gzipSync(wasm)],
  ['Brotli', brotli(wasm)],
  ['a library of its own', elf(lz4)],
  ['a store of version 1', store(1, { Small: lz4 })],
  ['a store of version 2', elf(store(2, { 'Small.dll': lz4 }), { is64Bit: false })],
  ['a store of version 3', elf(store(3, { 'Ignored.dll': bytesOf(''), 'Small.dll': zstandard }), { bySymbol: true })],
  ['a store of version 4', elf(store(4, { 'Small.dll': small }), { bySymbol: true, is64Bit: false })],
] as const)('an assembly in %s gives the same C#', ([, bytes]) => {
  expect(open(bytes, { dotnetApi }).decompile()).toEqual(open(small, { dotnetApi }).decompile());
});

test("each of the fuzzer's containers opens while it is whole, and so does WebCIL's second wrapper", () => {
  for (const wrap of [...CONTAINERS, activeWasm]) expect(open(wrap(small)).types(), String(wrap)).toEqual(open(small).types());
});

test('an Android package gives its assemblies once, for one processor', () => {
  const both = elf(store(3, { 'Small.dll': zstandard, 'Sample.dll': sample }));
  expect(pathsIn({ 'lib/x86/libassembly-store.so': both, 'lib/x86_64/libassembly-store.so': both })).toEqual([
    'lib/x86_64/libassembly-store.so/Sample.dll Sample',
    'lib/x86_64/libassembly-store.so/Small.dll Small',
  ]);
  expect(pathsIn({ 'lib/x86/lib_Small.dll.so': elf(lz4), 'lib/arm64-v8a/lib_Small.dll.so': elf(lz4) })).toEqual([
    'lib/arm64-v8a/lib_Small.dll.so Small',
  ]);
  const blobs = { 'assemblies/assemblies.blob': store(1, { lz4 }), 'assemblies/assemblies.arm64_v8a.blob': store(1, { sample }, 1) };
  const manifest = bytesOf('Hash 32     Hash 64             Blob ID  Blob idx  Name\r\n0x01  0x02  001      0000      A name\r\n');
  expect(pathsIn({ ...blobs, 'assemblies/assemblies.manifest': manifest })).toEqual([
    'assemblies/assemblies.blob/A name.dll Sample',
    'assemblies/assemblies.blob/Small.dll Small',
  ]);
});

test('the command reads a store in a package on several threads, and Brotli under any name', () => {
  const apk = zipSync({ 'lib/arm64-v8a/libassemblies.arm64-v8a.blob.so': elf(store(3, { 'Small.dll': zstandard })) });
  const folder = folderWith({ 'App.apk': apk, renamed: brotli(wasm) });
  const { text } = open(small, { dotnetApi }).decompile();
  for (const name of ['App.apk', 'renamed'])
    expect(unlower([join(folder, name), '-j', '2'])).toEqual({ status: 0, stdout: text, stderr: '' });
});

test('a published Blazor folder gives each assembly once, and names a damaged one', () => {
  const folder = folderWith({
    'Small.wasm': wasm,
    'Small.wasm.br': brotli(wasm),
    'Small.wasm.gz': gzipSync(wasm),
    'Sample.0123456789.dll.br': brotli(sample),
    'dotnet.native.wasm.gz': gzipSync(bytesOf('\0asm\x01\0\0\0')),
    'Cut.wasm.br': brotli(wasm).subarray(0, 500),
    'Short.wasm.gz': gzipSync(wasm).subarray(0, 1500),
  });
  const skipped: string[] = [];
  const paths = new Session({ onSkipped: (message) => skipped.push(message) }).assembliesIn(folder);
  expect(paths.map((path) => relative(folder, path))).toEqual(['Sample.0123456789.dll.br', 'Small.wasm']);
  expect(skipped).toEqual([expect.stringContaining('the Brotli file is damaged'), expect.stringContaining('the gzip file is damaged')]);
});

test.for([
  [bytesOf('XAZS\0\0\0\0\xff\xff\xff\xff'), 'larger than the limit'],
  [zstandard.subarray(0, 200), 'the compressed assembly is damaged'],
  [store(9, {}), 'an assembly store of version 9'],
  [bytesOf('XABA\x03\0\0\0\xff\xff\xff\xff\0\0\0\0\0\0\0\0'), 'data ends too early'],
  [gzipSync(bytesOf('a tar file')), 'a gzip file that is not one compressed assembly'],
] as const)('bad input %# is refused', ([bytes, message]) => {
  expect(() => open(bytes)).toThrow(message);
});

describeWithSdk('assemblies in resources', () => {
  async function host() {
    const library = await compile('public enum Shade { Dark = 3 } public class Painter { public string Name => "inner text"; }', {
      name: 'Shades',
    });
    const resources = {
      'costura.shades.dll.compressed': deflateSync(readFileSync(library)),
      plain: small,
      'copy.gz': gzipSync(small, { mtime: 0, level: 0 }),
      'data.bin': zlibSync(sample),
      'native.dll': bytesOf('MZ'.padEnd(999, 'x')),
    };
    const folder = await cachedFolder(Object.values(resources), async (work) => {
      for (const [name, bytes] of Object.entries(resources)) writeFileSync(join(work, name), bytes);
    });
    const flags = [`-r:${library}`, ...Object.keys(resources).map((name) => `-resource:${join(folder, name)}`)];
    const bytes = readFileSync(await compile('public class App { public Shade S() => Shade.Dark; }', { name: 'App', flags }));
    return { bytes, path: join(folderWith({ 'App.dll': bytes }), 'App.dll') };
  }

  test('they are listed once each, and serve as references', async () => {
    const { bytes, path } = await host();
    expect(openAll([['App.dll', bytes]]).map(({ name }) => name)).toEqual(['App', 'Small', 'Sample', 'Shades']);
    expect(new Session().assembliesIn(path)).toContain(`${path}/Shades.dll`);
    expect(new Session({ embedded: false }).assembliesIn(path)).toEqual([path]);
    for (const app of [open(bytes, { dotnetApi }), openFile(path)])
      expect(app.decompile()).toMatchObject({ text: expect.stringContaining('Shade.Dark'), missingReferences: [] });
  });

  test('the command searches them, finds a type there, and keeps a project to the host', async () => {
    const { path } = await host();
    expect(unlower(['search', 'Painter', path]).stdout).toContain('Painter');
    expect(unlower([path, '-t', 'Painter'])).toMatchObject({ status: 0, stdout: expect.stringContaining('inner text') });
    expect(unlower([join(path, 'Shades.dll'), '-j', '2']).stdout).toContain('inner text');
    const out = join(path, '..', 'out');
    expect(unlower([path, '-p', '-o', out, '-j', '2'])).toMatchObject({ status: 0, stderr: expect.stringMatching(/note: .*Shades\.dll/) });
    expect(Object.keys(filesUnder(out))).toEqual(expect.arrayContaining(['App.csproj', 'Referenced assemblies/Shades.dll']));
  });

  test('they follow notes, whether they are named or not', async () => {
    const { path } = await host();
    const notes = join(path, '..', 'notes.json');
    expect(unlower(['notes', path, '--notes', notes, '--on', 'Painter', '--name', 'Artist']).status).toBe(0);
    expect(unlower([path, '--notes', notes, '-t', 'Artist']).stdout).toContain('class Artist');
    const { stdout, stderr } = unlower([path, join(path, 'Shades.dll'), '--notes', notes]);
    expect(stdout).toContain('class Artist');
    expect(stderr).not.toContain('Shades.dll');
  });
});

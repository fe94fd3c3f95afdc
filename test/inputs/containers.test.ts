import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { bestMoniker, parseMoniker } from '../../src/library/monikers.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { MethodImplFlags } from '../../src/metadata/flags.ts';
import { DirectoryIndex } from '../../src/metadata/pe.ts';
import { Col } from '../../src/metadata/schema.ts';
import { BadImageError, open, openAll, openFile, readDotnetApi } from '../../src/node/index.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { cachedFolder, compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { SAMPLE } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';
import { bytesOf, data, folderWith } from './support.ts';

const small = data('Small.dll');
const sample = new Uint8Array(readFileSync(SAMPLE));
const dotnetApi = readDotnetApi();
const pathsIn = (files, framework?) => openAll([['P', zipSync(files)]], { framework }).map(({ path }) => path);

test.for([
  ['WebCIL', data('Small.wasm')],
  ['an LZ4-compressed assembly', data('Small.xalz')],
  ['an Android package', zipSync({ 'classes.dex': bytesOf('dex'), 'assemblies/Small.dll': data('Small.xalz') })],
  ['a package in a zip', zipSync({ 'a/Small.nupkg': zipSync({ 'Small.nuspec': bytesOf(''), 'lib\\net8.0\\Small.dll': small }) })],
] as const)('%s gives the same C# as the plain assembly, under any name', ([, bytes]) => {
  const { text } = open(small, { dotnetApi }).decompile();
  expect(text).toContain('string joined = string.Join(", ", Primes.Where(prime => prime > limit));');
  expect(open(bytes, { dotnetApi }).decompile().text).toBe(text);
  expect(unlower([join(folderWith({ 'renamed.txt': bytes }), 'renamed.txt'), '-j', '2'])).toEqual({ status: 0, stdout: text, stderr: '' });
});

test('a package gives its most modern build with code, or the one asked for', () => {
  const names = ['lib/net472', 'lib/netstandard2.0', 'lib/net6.0', 'ref/net6.0', 'ref/net9.0', 'analyzers/dotnet/cs'];
  const files = {
    'P.nuspec': bytesOf(''),
    'lib/net6.0/de/A.resources.dll': small,
    ...Object.fromEntries(names.map((name) => [`${name}/A.dll`, small])),
  };
  expect(pathsIn(files)).toEqual(['P/lib/net6.0/A.dll']);
  expect(pathsIn(files, 'NET48')).toEqual(['P/lib/net472/A.dll']);
  expect(pathsIn(files, 'netcoreapp3.1')).toEqual(['P/lib/netstandard2.0/A.dll']);
  expect(pathsIn(files, 'net9.0')).toEqual(['P/ref/net9.0/A.dll']);
  expect(() => pathsIn(files, 'net35')).toThrow('has no build for net35; it has net472, netstandard2.0, net6.0, net9.0');
});

test.for([
  [null, 'net10.0'],
  ['net9.0', 'net8.0'],
  ['netcoreapp2.1', 'netstandard2.0'],
  ['net462', 'net45'],
  ['net40', 'portable-net4+sl5'],
  ['net35', undefined],
])('the best build for %s is %s', ([user, expected]) => {
  const offered = ['net45', 'net10.0-windows', 'net10.0', 'net8.0', 'netstandard2.1', 'netstandard2.0', 'portable-net4+sl5'];
  expect(bestMoniker(offered, user ? parseMoniker(user) : null)).toBe(expected);
});

test('a folder gives its assemblies, passes over native ones, and names damaged ones', () => {
  const folder = folderWith({
    'B.dll': sample,
    'A.exe': small,
    'native.dll': bytesOf('\x7fELF'),
    'cut.dll': small.subarray(0, 700),
    'sub/C.dll': small,
  });
  const { status, stdout, stderr } = unlower(['info', folder, '--json']);
  expect(JSON.parse(stdout).map(({ path }) => basename(path))).toEqual(['A.exe', 'B.dll']);
  expect([status, stderr.split('\n').length]).toEqual([65, 2]);
  expect(stderr).toContain('cut.dll');
});

test.for([
  ['', 'the file is empty'],
  ['version https://git-lfs.github.com/spec/v1\n', 'a Git LFS pointer'],
  ['\x7fELF\x02', 'a native Linux binary'],
  ['\xcf\xfa\xed\xfe DotNetRuntimeDebugHeader\0', 'NativeAOT'],
  ['\x7fELF il2cpp_init\0', 'IL2CPP'],
  ['\xaf\x1b\xb1\xfa', 'IL2CPP'],
  ['\0asm\x01\0\0\0', 'a WebAssembly module that holds no .NET assembly'],
  ['BSJB', 'debug symbols'],
  ['PK\x03\x04 cut short', 'the zip file is damaged'],
  ['XALZ\0\0\0\0\xff\xff\xff\xff', 'larger than the limit'],
])('%j is refused as: %s', ([content, message]) => {
  expect(() => open(bytesOf(content))).toThrow(message);
});

test('a mixed-mode assembly is said to be one, and its native method is extern and marked', () => {
  const bytes = small.slice();
  const { image, metadata } = AssemblyFile.fromPe(bytes, '');
  const view = Buffer.from(bytes.buffer);
  const row = Buffer.alloc(8);
  row.writeUInt32LE(metadata.get(Col.MethodDefRva, 1));
  row.writeUInt16LE(metadata.get(Col.MethodDefFlags, 1), 6);
  view.writeUInt16LE(MethodImplFlags.Native | MethodImplFlags.Unmanaged, view.indexOf(row) + 4);
  view.writeUInt32LE(0, image.at(image.directory(DirectoryIndex.Cli).rva).position + 16);
  const { text, notes, failures } = open(bytes, { dotnetApi }).decompile();
  expect([notes, failures]).toEqual([
    [expect.stringContaining('mixed-mode')],
    [expect.objectContaining({ reason: expect.stringContaining('native code') })],
  ]);
  expect(text).toContain('public static extern string Above(int limit);');
});

test('containers nest only so deep', () => {
  const nested = [1, 2, 3, 4].reduce((inner) => zipSync({ 'inner.zip': inner }), zipSync({ 'A.dll': small }));
  expect(() => open(nested)).toThrow('nested more than 3 deep');
});

test('a damaged container opens, or is refused with a message', () => {
  const originals = [data('Small.wasm'), data('Small.xalz'), zipSync({ 'A.dll': small })];
  const edits = fc.array(fc.tuple(fc.integer({ min: -100, max: 200 }), fc.nat(255)), { maxLength: 4 });
  const property = fc.property(fc.constantFrom(...originals), edits, (original, changes) => {
    const bytes = original.slice();
    for (const [at, value] of changes) bytes[(at + bytes.length) % bytes.length] = value;
    try {
      open(bytes);
    } catch (error) {
      expect(error).toBeInstanceOf(BadImageError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});

test('unpacking keeps every file inside the output folder', () => {
  const zip = zipSync({ 'a b/c.txt': bytesOf('1'), '../up.txt': bytesOf('2'), '/root.txt': bytesOf('3'), 'A B/C.txt': bytesOf('4') });
  const root = folderWith({ 'in.zip': zip });
  expect(unlower([join(root, 'in.zip'), '-d', '-o', join(root, 'out')]).status).toBe(0);
  expect(readdirSync(root).sort()).toEqual(['in.zip', 'out']);
  expect(filesUnder(join(root, 'out'))).toEqual({ 'a b/c.txt': '1', '--/up.txt': '2', '-/root.txt': '3', 'A B/C.txt.2': '4' });
});

const LIBRARY = 'public enum Shade { Light, Dark }';
const APPLICATION = `
/// <summary>Starts here.</summary>
static class App { static void Main() { Shade chosen = Shade.Dark; System.Console.WriteLine(chosen.ToString()); } }
class Second { Shade Pick() => Shade.Dark; }`;

/** Drives the library with which `dotnet publish` makes launchers and single files. */
const BUNDLER = `
using Microsoft.NET.HostModel.AppHost;
using Microsoft.NET.HostModel.Bundle;
HostWriter.CreateAppHost(args[0], "App", "App.dll");
foreach (var options in new[] { BundleOptions.None, BundleOptions.EnableCompression })
    new Bundler("App", options.ToString(), options, targetFrameworkVersion: new System.Version(10, 0), appAssemblyName: "App", macosCodesign: false)
        .GenerateBundle([new("App", "App"), new("App.dll", "App.dll"), new("Aaa.dll", "Aaa.dll")]);`;

async function published(): Promise<string> {
  const { dotnet, folder: sdkFolder, runtime } = requireSdk();
  const library = await compile(LIBRARY, { name: 'Aaa' });
  const app = await compile(APPLICATION, { name: 'App', flags: ['-t:exe', `-r:${library}`, '-debug:portable', '-doc:App.xml'] });
  const hostModel = join(sdkFolder, 'Microsoft.NET.HostModel.dll');
  const bundler = await compile(BUNDLER, { name: 'Bundler', flags: ['-t:exe', `-r:${hostModel}`] });
  return cachedFolder([app, bundler], async (cwd) => {
    const own = ['App.pdb', 'App.xml'].map((name) => join(dirname(app), name));
    for (const path of [library, app, bundler, hostModel, ...own]) copyFileSync(path, join(cwd, basename(path)));
    const framework = { name: 'Microsoft.NETCore.App', version: basename(runtime) };
    writeFileSync(join(cwd, 'Bundler.runtimeconfig.json'), JSON.stringify({ runtimeOptions: { framework } }));
    const templates = join(sdkFolder, 'AppHostTemplate');
    execFileSync(dotnet, ['Bundler.dll', join(templates, readdirSync(templates)[0])], { cwd });
  });
}

describeWithSdk('what the SDK makes', () => {
  test.for(['None', 'EnableCompression'])('a single-file application (%s)', async (kind) => {
    const built = await published();
    const read = (...names) => readFileSync(join(built, ...names));
    const folder = folderWith({ tool: read(kind, 'App'), 'App.pdb': read('App.pdb'), 'App.xml': read('App.xml') });
    const plain = unlower([join(built, 'App.dll'), join(built, 'Aaa.dll')]);
    for (const text of ['Shade chosen = Shade.Dark;', '/// <summary>Starts here.</summary>']) expect(plain.stdout).toContain(text);
    expect(unlower([join(folder, 'tool'), '-j', '3'])).toEqual(plain);
    expect(unlower([join(folder, 'tool', 'Aaa.dll'), '-l', 'e']).stdout).toBe('Enum Shade\n');

    const project = scratchFolder();
    unlower([join(folder, 'tool', 'App.dll'), '-p', '-o', project]);
    expect(readFileSync(join(project, 'App.csproj'), 'utf8')).toContain('<HintPath>Referenced assemblies/Aaa.dll</HintPath>');
    expect(readFileSync(join(project, 'Referenced assemblies', 'Aaa.dll'))).toEqual(read('Aaa.dll'));

    const output = scratchFolder();
    expect(unlower([join(folder, 'tool'), '-d', '-o', output]).status).toBe(0);
    expect(readFileSync(join(output, 'App.dll'))).toEqual(read('App.dll'));
    expect(statSync(join(built, 'EnableCompression', 'App')).size).toBeLessThan(statSync(join(built, 'None', 'App')).size);
  });

  test('a launcher leads to its assembly, or names it', async () => {
    const built = await published();
    const launcher = readFileSync(join(built, 'App'));
    const folder = folderWith({
      'with/Renamed.exe': launcher,
      'with/app.DLL': readFileSync(join(built, 'App.dll')),
      'without/App': launcher,
    });
    expect(openFile(join(folder, 'with', 'Renamed.exe')).name).toBe('App');
    expect(() => openFile(join(folder, 'without', 'App'))).toThrow('the code is in App.dll, which is not beside it');
  });

  test('a package from dotnet pack', async () => {
    const project = `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
      <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework><GenerateDocumentationFile>true</GenerateDocumentationFile>
      <OutputPath>built</OutputPath><AppendTargetFrameworkToOutputPath>false</AppendTargetFrameworkToOutputPath><DebugType>embedded</DebugType>
    </PropertyGroup></Project>`;
    const folder = await cachedFolder([project, LIBRARY, APPLICATION], async (cwd) => {
      writeFileSync(join(cwd, 'P.csproj'), project);
      writeFileSync(join(cwd, 'P.cs'), LIBRARY + APPLICATION);
      execFileSync(requireSdk().dotnet, ['pack', '-o', '.', '--disable-build-servers'], { cwd });
    });
    const packed = unlower([join(folder, 'P.1.0.0.nupkg')]);
    expect(packed.stdout).toContain('/// <summary>Starts here.</summary>');
    expect(packed).toEqual(unlower([join(folder, 'built', 'P.dll')]));
  });

  test('a module, and an assembly that it is a part of', async () => {
    const module = await compile(LIBRARY, { name: 'Part', flags: ['-t:module'] });
    expect(unlower([module, '-t', 'Shade'])).toEqual(unlower([await compile(LIBRARY), '-t', 'Shade']));
    const whole = await compile(APPLICATION, { name: 'Whole', flags: [`-addmodule:${module}`] });
    const folder = folderWith({ 'Whole.dll': readFileSync(whole), 'Part.dll': readFileSync(module) });
    expect(openFile(join(folder, 'Whole.dll')).decompile({ type: 'Second' }).text).toContain('Shade.Dark');
  });

  test('a reference assembly is said to have no bodies', async () => {
    const { status, stderr } = unlower([await compile(LIBRARY, { flags: ['-refonly'] })]);
    expect([status, stderr]).toEqual([0, 'unlower: note: Test is a reference assembly, so its methods have no real bodies\n']);
  });
});

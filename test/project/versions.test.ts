import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { open } from '../../src/index.ts';
import { FrameworkApi } from '../../src/metadata/framework.ts';
import { readDotnetApi } from '../../src/node/files.ts';
import { TypeSystem } from '../../src/symbols/type-system.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { net11 } from '../support/net11.ts';

function targeting(framework: string, source: string): string {
  return `[assembly: System.Runtime.Versioning.TargetFramework("${framework}")] ${source}`;
}

function opened(path: string, languageVersion?: string) {
  return open(readFileSync(path), { dotnetApi: readDotnetApi, languageVersion });
}

function projectOf(path: string): string {
  const folder = scratchFolder();
  expect(unlower([path, '-p', '-o', folder]).status).toBe(0);
  return filesUnder(folder)['Test.csproj'];
}

const [NET8, STANDARD] = ['.NETCoreApp,Version=v8.0', '.NETStandard,Version=v2.0'];
const SPANS = 'public class A { public static int F(string s) => G(s); static int G(System.ReadOnlySpan<char> s) => s.Length; }';

test('the description gives an earlier target only what it had', () => {
  const api = new FrameworkApi(readDotnetApi);
  const seenBy = (target) => {
    const system = new TypeSystem(api.find('System.Runtime', target), { resolve: ({ name }) => api.find(name, target) });
    const [text, number] = ['String', 'Int32'].map((name) => system.frameworkType('System', name));
    return [
      text.methodsNamed('op_Implicit').length > 0,
      number.interfaces.some(({ def }) => def.name === 'INumber'),
      system.frameworkType('System.IO', 'FileAttributes').fieldNamed('None') !== null,
      text.methodsNamed('Concat').some(({ parameterTypes }) => `${parameterTypes}` === 'ReadOnlySpan<String>'),
    ];
  };
  expect(['netstandard2.0', 'net6.0', 'net8.0', null].map(seenBy)).toEqual([
    [false, false, false, false],
    [true, false, false, false],
    [true, true, true, false],
    [true, true, true, true],
  ]);
});

describeWithSdk('the version of C#', () => {
  test.concurrent.for([
    ["the target's default", NET8, 'class A { int P { get; set; } }', [], 120],
    ["the PDB's", NET8, 'class A { }', ['-debug:embedded', '-langversion:9'], 90],
    ['that of the `field` keyword', NET8, 'class A { int P { get; set => field = -value; } }', [], 140],
    ['13 for its span conversions', STANDARD, SPANS, ['-langversion:13'], 130],
    ['14 where the default was left', STANDARD, SPANS, [], 140],
  ])('is %s', async ([, framework, source, flags, version]) => {
    const path = await compile(targeting(framework, source), { flags });
    expect([undefined, 'CSharp15_0'].map((asked) => opened(path, asked).engine.context.settings.version)).toEqual([version, 150]);
  });

  test("gives an older build's span conversions the same IL", async () => {
    const path = await compile(targeting(NET8, SPANS), { flags: ['-langversion:12'] });
    expect(unlower(['verify', path]).stdout).toContain('3 same (100%)');
    expect(projectOf(path)).toMatch(/<LangVersion>12\.0<(?![\s\S]*Toolset)/);
  });

  test('keeps switches on a hash where the input has no other kind', async () => {
    const cases = ['one', 'two', 'three', 'four', 'five', 'six', 'seven'].map((word, i) => `"${word}" => ${i},`).join(' ');
    const byWord = `public static int F(string s) => s switch { ${cases} _ => -1 };`;
    const hashed = await compile(`public class A { ${byWord} }`, { flags: ['-features:disable-length-based-switch'] });
    expect(projectOf(hashed)).toContain('<Features>$(Features);disable-length-based-switch<');
    expect(unlower(['verify', hashed]).stdout).toContain('2 same (100%)');

    // No one character tells these apart, so today's compiler hashes them too.
    const alike = Array.from({ length: 16 }, (_, i) => `"${i.toString(2).padStart(4, '0')}" => ${i},`).join(' ');
    const mixed = await compile(`public class A { ${byWord} public static int G(string s) => s switch { ${alike} _ => -1 }; }`);
    expect(unlower([mixed, '-il']).stdout).toContain('ComputeStringHash');
    expect(projectOf(mixed)).not.toContain('<Features>');
  });

  test('brings a newer compiler to the project and to `verify`', async () => {
    const toolchain = await net11();
    const path = await compile('public closed class Door; public class Shut : Door;', { toolchain });
    const earlier = await compile(targeting(NET8, 'public closed class Door;'), { toolchain });
    expect(projectOf(earlier)).toMatch(/<LangVersion>15\.0<[\s\S]*Toolset" Version="5\.12\.0".*VersionLessThan.*'11\.0'/);

    const packages = resolve(toolchain.referencePack, '../../../..');
    const empty = scratchFolder();
    const refused = unlower(['verify', path], { NUGET_PACKAGES: empty });
    expect(refused.status).toBe(69);
    expect(refused.stderr).toMatch(/Microsoft\.Net\.Compilers\.Toolset@5\.12\.0 and Microsoft\.NETCore\.App\.Ref@11\.0\.0/);
    expect(unlower(['verify', path], { NUGET_PACKAGES: packages })).toMatchObject({ status: 0 });

    const packOnly = join(empty, 'cache');
    mkdirSync(packOnly);
    symlinkSync(join(packages, 'microsoft.netcore.app.ref'), join(packOnly, 'microsoft.netcore.app.ref'), 'junction');
    expect(unlower(['verify', path, '--compiler', dirname(toolchain.compiler)], { NUGET_PACKAGES: packOnly })).toMatchObject({ status: 0 });
    expect(unlower(['verify', path, '--compiler', empty])).toMatchObject({ status: 64 });
  });
});

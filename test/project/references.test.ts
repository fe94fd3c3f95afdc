import { spawnSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { dependenciesOf } from '../../src/node/deps-json.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { compile, run } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';

const DEPS = {
  runtimeTarget: { name: 'net' },
  targets: {
    net: {
      'Test/1.0.0': { dependencies: { Outer: '2.0.0', Linter: '1.0.0' }, runtime: { 'Test.dll': {} } },
      'Outer/2.0.0': { dependencies: { 'Inner.Package': '3.1.0' } },
      'Inner.Package/3.1.0': { runtime: { 'lib/net8.0/Inner.dll': {}, '../../Escape.dll': {} } },
      'Linter/1.0.0': {},
      '../Bad/1.0.0': { runtime: { 'Bad.dll': {} } },
    },
  },
  libraries: Object.fromEntries(
    ['Outer/2.0.0', 'Inner.Package/3.1.0', 'Linter/1.0.0', '../Bad/1.0.0'].map((key) => [key, { type: 'package' }]),
  ),
};

/** Copies them into one new folder. */
function together(...paths: string[]): string[] {
  const folder = scratchFolder();
  for (const path of paths) copyFileSync(path, join(folder, basename(path)));
  return paths.map((path) => join(folder, basename(path)));
}

function exportOf(...inputs: string[]): string {
  const folder = scratchFolder();
  expect(unlower([...inputs, '-p', '-o', folder])).toMatchObject({ status: 0, stderr: '' });
  return folder;
}

function build(folder: string): void {
  const env = { ...process.env, DOTNET_CLI_TELEMETRY_OPTOUT: '1', DOTNET_NOLOGO: '1' };
  const { status, stdout } = spawnSync(requireSdk().dotnet, ['build', '-nodeReuse:false'], { cwd: folder, env, encoding: 'utf8' });
  expect(status, stdout).toBe(0);
}

test('a .deps.json is read in any letter case and with a BOM, and leads to no path outside a package', () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'test.DEPS.json'), `\uFEFF${JSON.stringify(DEPS)}`);
  expect(dependenciesOf(join(folder, 'Test.dll')).packages).toEqual([
    { id: 'Inner.Package', version: '3.1.0', files: ['lib/net8.0/Inner.dll'], dependencies: [], isDirect: false },
    { id: 'Linter', version: '1.0.0', files: [], dependencies: [], isDirect: false },
    { id: 'Outer', version: '2.0.0', files: [], dependencies: ['Inner.Package'], isDirect: true },
  ]);
});

test.for(['', '{', 'null', '{"targets": 3, "runtimeTarget": []}'])('a .deps.json of %j says nothing', (text) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'A.deps.json'), text);
  expect(dependenciesOf(join(folder, 'A.dll'))).toEqual({ packages: [], frameworks: [] });
});

describeWithSdk("a project's references", () => {
  test('are the packages and frameworks that the original build recorded', async () => {
    const inner = await compile('public class Inner {}', { name: 'Inner' });
    const [input] = together(await compile('class A : Inner {}', { flags: [`-r:${inner}`] }), inner);
    writeFileSync(input.replace(/dll$/, 'deps.json'), JSON.stringify(DEPS));
    const frameworks = [{ name: 'Microsoft.NETCore.App' }, { name: 'Microsoft.AspNetCore.App' }];
    writeFileSync(input.replace(/dll$/, 'runtimeconfig.json'), JSON.stringify({ runtimeOptions: { frameworks } }));
    expect(filesUnder(exportOf(input))['Test.csproj'].match(/<\w*Reference Include="[^"]*"( Version="[^"]*")?/g)).toEqual([
      '<FrameworkReference Include="Microsoft.AspNetCore.App"',
      '<PackageReference Include="Outer" Version="2.0.0"',
    ]);
  });

  test('keep a name that C# cannot spell, unless they are exported too', async () => {
    const header = '.assembly extern System.Runtime { .ver 10:0:0:0 }';
    const library = await assemble(
      `${header} .assembly Odd { }
      .class public Names extends [System.Runtime]System.Object { .method public static int32 'Get.Static'() { ldc.i4.7 ret } }`,
      { name: 'Odd' },
    );
    const user = await assemble(`${header} .assembly extern Odd { } .assembly Test { }
      .class public Program extends [System.Runtime]System.Object {
        .method public static int32 Main() { .entrypoint call int32 [Odd]Names::'Get.Static'() ret }
      }`);
    const inputs = together(user, library);
    expect(await run(await compile(unlower([inputs[0]]).stdout, { flags: ['-t:exe', `-r:${library}`] }), [library])).toContain('status 7');
    const files = filesUnder(exportOf(...inputs));
    const [, declared] = /int (\w+)\(\)/.exec(files['Odd/Names.cs']) ?? [];
    expect(files['Test/Program.cs']).toContain(`Names.${declared}()`);
  });

  test('reach other projects, and tell types of one name apart by their aliases', { timeout: 300_000 }, async () => {
    const twin = (name: string, more = '') =>
      compile(`namespace N { public class Twin { public static string Who() => "${name}"; } } ${more}`, { name });
    const left = await twin('Left', 'namespace System.Text { public class StringBuilder { public override string ToString() => "own"; } }');
    const right = await twin('Right');
    const source = `extern alias L; extern alias R;
      class Program {
        static void Main() => System.Console.Write(L::N.Twin.Who() + R::N.Twin.Who() + new L::System.Text.StringBuilder() + new System.Text.StringBuilder("!"));
      }`;
    const inputs = together(await compile(source, { flags: ['-t:exe', `-r:L=${left}`, `-r:R=${right}`] }), left, right);
    const folder = exportOf(inputs[0], inputs[1]);
    const files = filesUnder(folder);
    expect(files['Test/Test.csproj']).toContain('<ProjectReference Include="../Left/Left.csproj" Aliases="global,LeftAssembly" />');
    expect(files['Test/Test.csproj']).toContain('<Reference Include="Right" Aliases="global,RightAssembly">');
    expect(files['Test/Program.cs']).toContain('RightAssembly::N.Twin.Who()');
    build(folder);
    const { stdout } = spawnSync(requireSdk().dotnet, [join(folder, 'Test/bin/Debug/net10.0/Test.dll')], { encoding: 'utf8' });
    expect(stdout).toBe('LeftRightown!');
    expect(unlower(['verify', inputs[0]]).status).toBe(0);
  });

  test('resources come back from a build with the same bytes, and experimental types and formatters compile', {
    timeout: 300_000,
  }, async () => {
    const table = async (name: string, entries: string): Promise<string> => {
      const source = `using System.IO; var bytes = new MemoryStream(); var w = new System.Resources.ResourceWriter(bytes); ${entries}
        w.Generate(); System.Console.Write(System.Convert.ToBase64String(bytes.ToArray()));`;
      const path = join(scratchFolder(), name);
      writeFileSync(path, Buffer.from(await run(await compile(source, { flags: ['-t:exe'] })), 'base64'));
      return `-resource:${path},${name},${name.startsWith('M') ? 'private' : 'public'}`;
    };
    const flags = [
      await table(
        'Mixed.resources',
        'w.AddResource("b", new byte[] { 1, 2 }); w.AddResource("s;é", new MemoryStream([3])); w.AddResource("t", " <a>\\r\\n");',
      ),
      await table('Number.resources', 'w.AddResource("n", 5);'),
      '-nowarn:TRY1,SYSLIB0011',
    ];
    const source = `[System.Diagnostics.CodeAnalysis.Experimental("TRY1")] class New {}
      class User : New { public System.Runtime.Serialization.IFormatter Formatter; }`;
    const input = await compile(source, { flags });
    const folder = exportOf(input);
    expect(Object.keys(filesUnder(join(folder, 'Embedded resources')))).toEqual(['Mixed.b', 'Mixed.resx', 'Mixed.s-é', 'Number.resx']);
    build(folder);
    const resourcesOf = (path: string) => AssemblyFile.fromPe(new Uint8Array(readFileSync(path)), path).resources();
    expect(resourcesOf(join(folder, 'bin/Debug/net10.0/Test.dll'))).toEqual(resourcesOf(input));
  });
});

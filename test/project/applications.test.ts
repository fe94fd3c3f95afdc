import { spawnSync } from 'node:child_process';
import { appendFileSync, chmodSync, cpSync, mkdirSync, readFileSync, realpathSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unzipSync, zipSync } from 'fflate';
import { beforeAll, expect, test } from 'vitest';
import { Site } from '../../src/cli/ui-server.ts';
import { open, openAll } from '../../src/library/open.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { readDotnetApi, readReference } from '../../src/node/files.ts';
import { ReferenceFolders } from '../../src/node/references.ts';
import { planSolution } from '../../src/node/solution.ts';
import { zippedProject } from '../../src/web/engine/project.ts';
import { KEY_HEADER } from '../../src/web/served.ts';
import { damagedPublication, judge } from '../fuzz/fuzzer.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';
import { pathsUnder, publish, publishedLedger } from './ledger.ts';

const bytesAt = (...path: string[]) => new Uint8Array(readFileSync(join(...path)));

function put(folder: string, files: Record<string, string | Uint8Array>): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

function exported(args: string[], env: NodeJS.ProcessEnv = {}, folder = scratchFolder()) {
  const { status, stderr } = unlower([...args, '-p', '-o', folder], env);
  expect(status, stderr).toBe(0);
  return { folder, files: filesUnder(folder), stderr };
}

describeWithSdk('a published application', () => {
  let original: string;
  beforeAll(() => {
    original = publishedLedger();
  }, 300_000);
  const copy = (more: Record<string, string> = {}): string => {
    const folder = scratchFolder();
    cpSync(original, folder, { recursive: true });
    return put(folder, more);
  };

  test('publishes again to the same files, resources, settings and output', { timeout: 300_000 }, () => {
    const { folder, files, stderr } = exported([original, '--regenerate']);
    expect(stderr).toContain('Templates/ (2 files), appsettings.json, web.config, wwwroot/ (3 files)');
    expect(Object.keys(files)).toEqual(expect.arrayContaining(['Books/Books/Book.pt-BR.resx', 'Books/Books/Book.Logo.gif']));
    expect(files['Site/Outer.cs']).toContain('public static partial Regex Digits { get; }');
    expect(Object.values(files).join()).not.toContain('GeneratedCode(');

    const again = scratchFolder();
    publish(realpathSync(join(folder, 'Site')), again);
    expect(pathsUnder(again)).toEqual(pathsUnder(original));
    for (const path of ['Books.dll', 'de/Books.resources.dll', 'pt-BR/Books.resources.dll']) {
      const [was, is] = [original, again].map((home) => AssemblyFile.fromPe(bytesAt(home, path), path).resources());
      expect(is).toEqual(was);
    }
    const [before, after] = [original, again].map((home) => ({
      settings: JSON.parse(readFileSync(join(home, 'Site.runtimeconfig.json'), 'utf8')),
      output: spawnSync(requireSdk().dotnet, [join(home, 'Site.dll')], { encoding: 'utf8' }).stdout,
    }));
    expect(before.output).toContain('Hauptbuch');
    expect(after).toEqual(before);
  });

  test('gives a named file only what is surely its own, and turns off only the generators that ran', () => {
    const { files, stderr } = exported([join(copy({ 'taxes.pdf': 'private' }), 'Site.dll')]);
    expect(Object.keys(files)).toEqual(expect.arrayContaining(['appsettings.json', 'wwwroot/site.css']));
    expect(Object.keys(files).join()).not.toMatch(/taxes|Letter/);
    expect(stderr).toContain('left out of Site (give the whole folder as the input to copy them): Templates/, taxes.pdf\n');
    expect(files['Site.csproj']).toContain("== 'System.Text.Json.SourceGeneration'");
    expect(files['Site.csproj']).not.toContain('ComInterfaceGenerator');
    expect(files['Site.csproj']).toContain('<PackageReference Include="System.Resources.Extensions"');
    expect(files['Json.cs']).toContain('Create_Entry');
  });

  test('follows no link out of its folder, copies no output, and lets no content steer the build', () => {
    const steering = [
      'Directory.Build.props',
      'Directory.Build.rsp',
      'NuGet.Config',
      'global.json',
      'obj/Site.csproj.x.targets',
      'Site.csproj.user',
    ];
    const input = copy({ ...Object.fromEntries(steering.map((name) => [name, 'steers'])), '.git/config': 'x', 'src/earlier.txt': 'x' });
    const outside = put(scratchFolder(), { key: 'secret' });
    symlinkSync(join(outside, 'key'), join(input, 'wwwroot/key'));
    symlinkSync(outside, join(input, 'shared'));
    symlinkSync(join(input, 'wwwroot'), join(input, 'wwwroot/loop'));
    const { files, stderr } = exported([input], {}, join(input, 'src'));
    expect(Object.values(files)).not.toContain('secret');
    expect(stderr).toContain('(a link that leads out of the folder): shared, wwwroot/key\n');
    expect(stderr).toContain('(a link to a folder): wwwroot/loop\n');
    expect(stderr).toContain('(a hidden folder): .git/\n');
    expect(files).not.toHaveProperty(['Site/src/earlier.txt']);
    const copies = Object.keys(files).filter((path) => files[path] === 'steers');
    expect(copies.filter((path) => /^Site\/Content files\/.*\.bin$/.test(path))).toHaveLength(steering.length);
    for (const name of steering) expect(files['Site/Site.csproj']).toContain(`TargetPath="${name}"`);
  });

  test.skipIf(process.platform === 'win32')('keeps a private file private', () => {
    const [input, output] = [copy({ '.env': 'KEY=1' }), scratchFolder()];
    for (const name of ['.env', 'appsettings.json']) chmodSync(join(input, name), 0o600);
    chmodSync(join(input, 'wwwroot/site.css'), 0o644);
    exported([input], {}, output);
    const modeOf = (name: string) => statSync(join(output, 'Site', name)).mode & 0o777;
    expect(['.env', 'appsettings.json', 'wwwroot/site.css'].map(modeOf)).toEqual([0o600, 0o600, modeOf('Site.csproj')]);
  });

  test('decompiles a package only if it is named, or was changed', () => {
    const name = 'System.Resources.Extensions';
    const changed = copy();
    appendFileSync(join(changed, `${name}.dll`), 'patched');
    const plan = (inputs: string[], named: string[]) =>
      [...planSolution(inputs, named, String).projects.keys()].map((path) => basename(path));
    const inputs = (folder: string) => ['Site.dll', 'Books.dll', `${name}.dll`].map((file) => join(folder, file));
    expect(plan(inputs(original), [original])).toEqual(['Site.dll', 'Books.dll']);
    expect(plan(inputs(original), inputs(original))).toContain(`${name}.dll`);
    expect(plan(inputs(changed), [changed])).toContain(`${name}.dll`);
    const deps = readFileSync(join(changed, 'Site.deps.json'), 'utf8').replace(
      `"${name}/8.0.0": {`,
      '$& "native": { "runtimes/x/native/a.so": {} },',
    );
    put(changed, { 'Site.deps.json': deps, 'a.so': 'native' });
    const { files, stderr } = exported([join(changed, 'Site.dll')]);
    expect(stderr).toContain('to copy them): Templates/, a.so\n');
    expect(stderr).toContain(`${name} differs from version 8.0.0`);
    expect(files['Site.csproj']).toContain(`${name}.dll</HintPath>`);
    expect(files['Site.csproj']).not.toContain('<PackageReference');
  });

  test("has in the page's zip its content, and the references that were opened with it", async () => {
    const [site] = openAll(
      pathsUnder(original).map((path) => [path, bytesAt(original, path)] as const),
      { dotnetApi: readDotnetApi },
    ).filter(({ name }) => name === 'Site');
    const zip = unzipSync(new Uint8Array(await zippedProject(site.engine, () => {}).zip.arrayBuffer()));
    expect(new TextDecoder().decode(zip['Site.csproj'])).toContain('<HintPath>Referenced assemblies/Books.dll</HintPath>');
    expect(zip['Referenced assemblies/Books.dll']).toEqual(bytesAt(original, 'Books.dll'));
    expect(Object.keys(zip)).toEqual(expect.arrayContaining(['Referenced assemblies/de/Books.resources.dll', 'Templates/Letter (1).txt']));
  });

  test('leaves to the SDK what a runtime pack brought', () => {
    const folder = copy();
    const deps = readFileSync(join(folder, 'Site.deps.json'), 'utf8').replaceAll('"Books/', '"runtimepack.Books.Ref/');
    const inputs = ['Site.dll', 'Books.dll'].map((file) => join(put(folder, { 'Site.deps.json': deps }), file));
    expect([...planSolution(inputs, [folder], String).projects.keys()]).toEqual([inputs[0]]);
  });

  test('is served to the page with what its export takes, and with all of its folder only if that is given', () => {
    const folder = copy({ 'taxes.pdf': 'private' });
    symlinkSync(join(put(scratchFolder(), { key: 'secret' }), 'key'), join(folder, 'wwwroot/key'));
    const served = (named: string) => {
      const site = new Site(scratchFolder(), [readReference(join(folder, 'Site.dll'))], new ReferenceFolders(), [named]);
      const request = { method: 'GET', headers: { host: 'localhost:1', [KEY_HEADER]: site.key }, socket: { localPort: 1 } };
      return (name: string) => site.answer({ ...request, url: `/file?id=0&name=${name}` } as never);
    };
    const [alone, whole] = [served(join(folder, 'Site.dll')), served(folder)];
    for (const name of ['wwwroot/site.css', 'Site.deps.json'])
      expect(new Uint8Array(alone(name).content as Uint8Array)).toEqual(bytesAt(folder, name));
    expect(alone('taxes.pdf').status).toBe(404);
    expect(whole('taxes.pdf').status).toBeUndefined();
    expect(() => whole('wwwroot/key')).toThrow('a link that leads out of the folder');
  });

  test('the fuzzer finds no crash, hang, escape or ill-formed XML in 150 inputs', () => {
    const verdicts = Array.from({ length: 150 }, (_, seed) => judge(damagedPublication(seed, original)));
    expect(verdicts).toContain('read');
  });
});

describeWithSdk('a form', () => {
  test("has its designer's part in a file of its own, unless that was written by hand", async () => {
    const forms = await compile(
      `namespace System.Windows.Forms { public class Control : System.ComponentModel.Component {
        public string Text { get; set; } public event EventHandler Click; public void AddRange(params Control[] all) {} } }`,
      { name: 'System.Windows.Forms' },
    );
    const source = `using System; using System.ComponentModel; using System.Windows.Forms; namespace App;
      class Main : Control {
        IContainer components = null; Control button; Control early = Environment.HasShutdownStarted ? new Control() : null; int count;
        Main() => InitializeComponent();
        void Clicked(object sender, EventArgs e) => count++;
        protected override void Dispose(bool disposing) { if (disposing && components != null) components.Dispose(); base.Dispose(disposing); }
        void InitializeComponent() {
          var r = new ComponentResourceManager(typeof(Main));
          button = new Control(); early = new Control(); r.ApplyResources(button, "button"); r.ApplyResources(this, "$this");
          button.Click += Clicked; AddRange(new Control[] { button });
        }
      }
      class WithLambda : Control { void InitializeComponent() { Click += (s, e) => Text = ""; } }
      class Plain { void InitializeComponent() { } }`;
    const { files } = exported([await compile(source, { flags: [`-r:${forms}`] }), '-r', dirname(forms)]);
    expect(Object.keys(files).filter((path) => path.includes('Designer'))).toEqual(['App/Main.Designer.cs']);
    for (const line of [
      'private System.ComponentModel.IContainer components = null;',
      'private System.Windows.Forms.Control button;',
      'protected override void Dispose(bool disposing)',
      'resources.ApplyResources(button, "button");',
      'button.Click += new System.EventHandler(Clicked);',
      'AddRange(new System.Windows.Forms.Control[] { button });',
    ])
      expect(files['App/Main.Designer.cs']).toContain(line);
    expect(files['App/Main.cs']).toMatch(
      /internal partial class Main : Control\s+\{\s+private Control\?? early = .*;\s+private int count;/,
    );
    expect(files['App/Main.cs']).not.toContain('Dispose');
  });
});

describeWithSdk('a project file', () => {
  const targeting = (framework: string) => `[assembly: System.Runtime.Versioning.TargetFramework("${framework}")]`;

  test.for([
    ['Windows10.0.19041.0', 'net10.0-windows10.0.19041.0'],
    ['Windows7.0', 'net10.0-windows'],
    ['Android35.0', 'net10.0-android35.0'],
    ['iOS18.0', 'net10.0-ios18.0'],
    ['$(Evil)1.0', 'net10.0'],
  ])('keeps the platform %s and the processor', async ([platform, moniker]) => {
    const source = `${targeting('.NETCoreApp,Version=v10.0')} [assembly: System.Runtime.Versioning.TargetPlatform("${platform}")]`;
    const [{ content }] = open(bytesAt(await compile(source, { flags: ['-platform:arm64'] })))
      .project()
      .files.slice(-1);
    expect(content).toContain(`<TargetFramework>${moniker}</TargetFramework>`);
    expect(content).toContain('<PlatformTarget>ARM64</PlatformTarget>');
  });

  test('takes a dependency that is opened too as a project or a file, since no feed need have it', async () => {
    const inner = await compile('public class Inner {}', { name: 'Inner' });
    const packed = (name: string, path: string, listed: string) =>
      zipSync({
        [`${name}.nuspec`]: new TextEncoder().encode(`<package><dependencies>${listed}</dependencies></package>`),
        [`lib/net10.0/${name}.dll`]: bytesAt(path),
      });
    const packages = {
      'Test.nupkg': packed(
        'Test',
        await compile('public class A : Inner {}', { flags: [`-r:${inner}`] }),
        '<dependency id="Inner" version="1.0.0" /><dependency id="Other" version="2.0.0" />',
      ),
      'Inner.nupkg': packed('Inner', inner, ''),
    };
    const [{ engine }] = openAll(Object.entries(packages), { dotnetApi: readDotnetApi });
    const zip = unzipSync(new Uint8Array(await zippedProject(engine, () => {}).zip.arrayBuffer()));
    expect(zip['Referenced assemblies/Inner.dll']).toEqual(bytesAt(inner));
    const folder = put(scratchFolder(), packages);
    const { files } = exported([...Object.keys(packages).map((name) => join(folder, name)), '-r', dirname(inner)]);
    expect(files['Test/Test.csproj']).toContain('<ProjectReference Include="../Inner/Inner.csproj" />');
    for (const text of [new TextDecoder().decode(zip['Test.csproj']), files['Test/Test.csproj']])
      expect(text.match(/<PackageReference Include="[^"]*"/g)).toEqual(['<PackageReference Include="Other"']);
  });

  test("names a package's dependencies as its .nuspec does, and takes them before another framework's copy", async () => {
    const name = 'System.Configuration.ConfigurationManager';
    const build = (version: string) =>
      compile(`[assembly: System.Reflection.AssemblyVersion("${version}")] public class Inner {}`, { name });
    const inner = await build('4.0.0.0');
    const library = bytesAt(
      await compile(`${targeting('.NETStandard,Version=v2.0')} public class A : Inner {}`, { flags: [`-r:${inner}`] }),
    );
    const nuspec = (groups: Record<string, string>) => {
      const listed = Object.entries(groups).map(
        ([framework, line]) => `<group targetFramework="${framework}"><dependency ${line} /></group>`,
      );
      return new TextEncoder().encode(
        `\uFEFF<package xmlns="urn:x"><metadata><dependencies>${listed.join('')}</dependencies></metadata></package>`,
      );
    };
    const own = nuspec({ '.NETFramework4.6.2': 'id="Old" version="1.0"', '.NETStandard2.0': 'id="Outer" version="[2.0.0, 3.0.0)"' });
    const cache = put(scratchFolder(), {
      'test/1.0.0/test.nuspec': own,
      'test/1.0.0/lib/netstandard2.0/Test.dll': library,
      'outer/2.0.0/outer.nuspec': nuspec({ '.NETStandard2.0': 'id="Settings" version="4.4.0"' }),
      'settings/4.4.0/lib/netstandard2.0/System.Configuration.ConfigurationManager.dll': bytesAt(inner),
      [`microsoft.windowsdesktop.app.ref/99.0.0/ref/net99.0/${name}.dll`]: bytesAt(await build('99.0.0.0')),
      'Test.nupkg': zipSync({ 'Test.nuspec': own, 'lib/netstandard2.0/Test.dll': library }),
    });
    const env = { NUGET_PACKAGES: cache };
    const unpacked = join(cache, 'test/1.0.0/lib/netstandard2.0/Test.dll');
    expect(unlower(['info', unpacked], env).stdout).toContain(join('settings', '4.4.0'));
    for (const input of [unpacked, join(cache, 'Test.nupkg')])
      expect(exported([input], env).files['Test.csproj'].match(/<\w*Reference Include="[^"]*"( Version="[^"]*")?/g)).toEqual([
        '<PackageReference Include="Outer" Version="[2.0.0, 3.0.0)"',
        '<PackageReference Include="Microsoft.Net.Compilers.Toolset" Version="5.0.0"',
      ]);
  });

  test('does not take the cached packages that made up an early .NET Standard for the framework of a library', async () => {
    const facade = await compile('public class Facade {}', { name: 'System.Runtime' });
    const listed = '<package><dependencies><dependency id="System.Runtime" version="4.1.0" /></dependencies></package>';
    const library = async (target: string) =>
      bytesAt(await compile(`${targeting(target)} public class A { char First(string s) => s[0]; }`));
    const cache = put(scratchFolder(), {
      'test/1.0.0/test.nuspec': new TextEncoder().encode(listed),
      'test/1.0.0/lib/netstandard1.0/Test.dll': await library('.NETStandard,Version=v1.0'),
      'system.runtime/4.1.0/lib/net462/System.Runtime.dll': bytesAt(facade),
      'system.runtime/4.1.0/ref/netstandard1.0/_._': new Uint8Array(),
      'system.runtime/4.1.0/ref/netstandard2.0/System.Runtime.dll': bytesAt(facade),
      'test/1.0.0/lib/net10.0/Test.dll': await library('.NETCoreApp,Version=v10.0'),
      'test/1.0.0/lib/netcoreapp1.0/Test.dll': await library('.NETCoreApp,Version=v1.0'),
    });
    for (const moniker of ['netstandard1.0', 'netcoreapp1.0']) {
      const { files } = exported([join(cache, `test/1.0.0/lib/${moniker}/Test.dll`)], { NUGET_PACKAGES: cache });
      expect(files['A.cs']).toContain('s[0]');
      expect(files['Test.csproj']).toContain('NU1605');
    }
    const modern = join(cache, 'test/1.0.0/lib/net10.0/Test.dll');
    expect(unlower(['info', modern], { NUGET_PACKAGES: cache }).stdout).not.toContain('4.1.0');
  });
});

import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, Session } from '../../src/node/index.ts';
import { scratchFolder, unlower } from '../support/command.ts';
import { cachedFolder, compile } from '../support/compiler.ts';
import { assemble } from '../support/ilasm.ts';
import { describeWithSdk } from '../support/needs.ts';
import { requireSdk } from '../support/sdk.ts';
import { app, classesOf, deploy } from './cases.ts';

async function checked(path: string) {
  const session = new Session();
  return session.check(session.openAll(path));
}

async function reasons(path: string) {
  return (await checked(path)).problems.map(({ name, reason }) => `${name}: ${reason}`);
}

function failingIn(folder: string) {
  return spawnSync(requireSdk().dotnet, [join(folder, 'App.dll')], { encoding: 'utf8' })
    .stdout.split(/\s+/)
    .filter(Boolean)
    .sort();
}

function writeDeps(folder: string, lib: object | null) {
  const target = { 'App/1.0.0': { runtime: { 'App.dll': {} } }, ...(lib && { 'Lib/1.0.0': lib }) };
  const libraries = Object.fromEntries(Object.keys(target).map((key) => [key, { type: 'project', serviceable: false, sha512: '' }]));
  writeFileSync(join(folder, 'App.deps.json'), JSON.stringify({ runtimeTarget: { name: 'T' }, targets: { T: target }, libraries }));
}

describeWithSdk('check', () => {
  test('it finds what the runtime refuses, and nothing else', async () => {
    const folder = await deploy(scratchFolder(), 2);
    const { problems } = await checked(folder);
    expect(failingIn(folder).length).toBeGreaterThan(20);
    expect(classesOf(problems)).toEqual(failingIn(folder));
    expect(await reasons(folder)).toEqual(
      expect.arrayContaining([
        'Lib.Api.Wider(): its return type changed from int to long',
        'Lib.Api.Longer(int): it is gone; there is Longer(int, int)',
        'Lib.Old.Moved: it is gone; there is Lib.New.Moved',
        'Lib.Api.Init.set: set became init',
        'Lib.Api.Guarded(): it is protected',
        'Lib.IGrows<T>.B(T): it is abstract, and is not implemented',
      ]),
    );
    expect(classesOf(check(new Session().openAll(folder)).problems)).toEqual(classesOf(problems));
  });

  test('the command tells who needs what, and answers by its status', async () => {
    const folder = await deploy(scratchFolder(), 1);
    expect(unlower(['check', folder])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^No problems in 2 assemblies, on Microsoft/),
    });
    await deploy(folder, 2);
    const { status, stdout } = unlower(['check', join(folder, 'App.dll')]);
    expect(status).toBe(1);
    expect(stdout).toContain('missing method [Lib] Lib.Api.Removed(): it is gone\n    in [App] Removed.Removed() at App.cs:8\n');
    expect(JSON.parse(unlower(['check', folder, '--json']).stdout).problems[0]).toMatchObject({ problem: 'missing', assembly: 'Lib' });
    writeFileSync(join(folder, 'App.deps.json'), '{');
    expect(unlower(['check', folder])).toMatchObject({ status: 65, stderr: expect.stringContaining('App.deps.json cannot be read') });
  });

  test('assemblies are found as the host finds them', async () => {
    const folder = await deploy(scratchFolder(), 1);
    writeDeps(folder, null);
    expect(await reasons(folder)).toEqual(['Lib 1.0.0.0: it is in the folder, but App.deps.json does not list it']);
    expect(failingIn(folder)).toContain('Same');

    const path = 'runtimes/any/lib/net10.0/Lib.dll';
    mkdirSync(join(folder, path, '..'), { recursive: true });
    renameSync(join(folder, 'Lib.dll'), join(folder, path));
    writeDeps(folder, { runtimeTargets: { [path]: { rid: 'any', assetType: 'runtime' } } });
    expect([await reasons(folder), failingIn(folder)]).toEqual([[], []]);

    writeDeps(folder, { runtime: { 'lib/net10.0/Lib.dll': {} } });
    expect(await reasons(folder)).toEqual(['Lib 1.0.0.0: App.deps.json lists Lib.dll, which is not there']);

    await deploy(folder, 1);
    copyFileSync(await app('class P { static void Main() => new Lib.Api(); }', 2), join(folder, 'App.dll'));
    expect(await reasons(folder)).toEqual(['Lib 2.0.0.0: only version 1.0.0.0 is there']);
  });

  test('a damaged library is named as such, and a program without its assembly does not link', async () => {
    const folder = await deploy(scratchFolder(), 1);
    const lib = readFileSync(join(folder, 'Lib.dll'));
    writeFileSync(join(folder, 'Lib.dll'), lib.subarray(0, 300));
    expect(await reasons(join(folder, 'App.dll'))).toEqual(['Lib 1.0.0.0: its file is damaged, or is another assembly']);
    writeFileSync(join(folder, 'Lib.dll'), lib);
    writeFileSync(join(folder, 'App.dll'), lib.subarray(0, 300));
    expect(unlower(['check', folder])).toMatchObject({
      status: 65,
      stdout: expect.stringMatching(/^missing assembly App: .* App.dll is damaged\nIncomplete, .* 1 problem in 1 assembly/),
    });
    rmSync(join(folder, 'App.dll'));
    expect(await reasons(folder)).toEqual(['App: App.runtimeconfig.json is there, and App.dll is not']);
  });

  test('a forwarder is followed', async () => {
    const folder = await deploy(scratchFolder(), 1);
    const core = await compile('namespace Lib { public class Api { } }', { name: 'Core' });
    const facade =
      '[assembly: System.Reflection.AssemblyVersion("1.0")] [assembly: System.Runtime.CompilerServices.TypeForwardedTo(typeof(Lib.Api))]';
    copyFileSync(await app('class P { static void Main() => new Lib.Api(); }'), join(folder, 'App.dll'));
    copyFileSync(await compile(facade, { name: 'Lib', flags: [`-r:${core}`] }), join(folder, 'Lib.dll'));
    copyFileSync(core, join(folder, 'Core.dll'));
    expect(await reasons(folder)).toEqual([]);
    rmSync(join(folder, 'Core.dll'));
    expect(await reasons(folder)).toEqual(['Core 0.0.0.0: it is not in the folder or in a framework (Lib forwards to it)']);
  });

  test('on .NET Framework a strong name needs its exact version, or a binding redirect', async () => {
    const folder = scratchFolder();
    const key = `0024000004800000940000000602000000240000525341310004000001000100${'ab'.repeat(128)}`;
    const keyFile = await cachedFolder([key], async (work) => writeFileSync(join(work, 'key.snk'), Buffer.from(key, 'hex')));
    const target = '[assembly: System.Runtime.Versioning.TargetFramework(".NETFramework,Version=v4.8")]';
    const signed = (version: string) =>
      compile(`[assembly: System.Reflection.AssemblyVersion("${version}")] ${target} public class C { }`, {
        name: 'Lib',
        flags: ['-publicsign', `-keyfile:${join(keyFile, 'key.snk')}`],
      });
    const program = await compile(`${target} class P { static void Main() => new C(); }`, {
      name: 'App',
      flags: ['-t:exe', `-r:${await signed('1.0')}`],
    });
    copyFileSync(program, join(folder, 'App.exe'));
    mkdirSync(join(folder, 'lib'));
    copyFileSync(await signed('2.0'), join(folder, 'lib/Lib.dll'));
    const token = new Session().open(await signed('2.0')).info().publicKeyToken;
    const configured = async (redirect: string) => {
      const binding = `<probing privatePath="bin;lib"/><dependentAssembly><assemblyIdentity name="lib" publicKeyToken="${token}"/>${redirect}</dependentAssembly>`;
      writeFileSync(
        join(folder, 'App.exe.config'),
        `\ufeff<configuration><runtime><assemblyBinding>${binding}</assemblyBinding></runtime></configuration>`,
      );
      return (await reasons(folder)).filter((line) => line.startsWith('Lib'));
    };
    expect(await reasons(folder)).toContain('Lib 1.0.0.0: it is not in the folder or in the framework');
    expect(await configured('')).toEqual(['Lib 1.0.0.0: version 2.0.0.0 is there, and App.exe.config has no binding redirect for it']);
    expect(await configured('<bindingRedirect oldVersion="0.0.0.0-2.0.0.0" newVersion="2.0.0.0"/>')).toEqual([]);
    expect(await configured('<bindingRedirect oldVersion="1.0.0.0" newVersion="3.0.0.0"/>')).toEqual([
      'Lib 1.0.0.0: App.exe.config redirects it to 3.0.0.0, and version 2.0.0.0 is there',
    ]);
  });

  test('a member that a rewriter left unimplemented is found, even where the interface is in the same assembly', async () => {
    const woven = await assemble(`
      .assembly extern System.Runtime { .publickeytoken = (B0 3F 5F 7F 11 D5 0A 3A) .ver 10:0:0:0 }
      .assembly Test { }
      .class interface public abstract IDoor { .method public abstract virtual newslot instance void Open() { } }
      .class public Gate extends [System.Runtime]System.Object implements IDoor { }`);
    expect(await reasons(woven)).toEqual([expect.stringMatching(/IDoor\.Open.*: it is abstract, and is not implemented$/)]);
  });

  test('the shared framework links', async () => {
    const { problems, checked: paths } = await checked(requireSdk().runtime);
    expect(problems).toEqual([]);
    expect(paths.length).toBeGreaterThan(100);
  });
});

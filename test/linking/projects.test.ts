import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test } from 'vitest';
import { COMMAND_ENV, scratchFolder, unlower } from '../support/command.ts';
import { cachedFolder } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';
import { COMMAND } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';
import { library } from './cases.ts';

const project = (properties: string, items: string) =>
  `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>${properties}</PropertyGroup><ItemGroup>${items}</ItemGroup></Project>`;

const FILES = {
  'nuget.config': '<configuration><packageSources><clear/><add key="feed" value="feed"/></packageSources></configuration>',
  'All.slnx': '<Solution><Folder Name="/src/"><Project Path="App/App.csproj"/></Folder></Solution>',
  'old/All.sln': '\ufeff\r\nProject("{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}") = "Core", "..\\Core\\Core.csproj", "{1}"\r\nEndProject\r\n',
  'App/App.csproj': project(
    '<OutputType>Exe</OutputType><AssemblyName>Till</AssemblyName><UseAppHost>false</UseAppHost>',
    '<ProjectReference Include="../Core/Core.csproj"/>',
  ),
  'App/Program.cs': 'Core.Go();\nLib.Engine.Run();',
  'Core/Core.csproj': project(
    '',
    '<PackageReference Include="Acme.Lib" Version="1.0.0"/><PackageDownload Include="Acme.Lib" Version="[2.0.0]"/>',
  ),
  'Core/Directory.Build.props':
    '<Project><PropertyGroup><ArtifactsPath>$(MSBuildThisFileDirectory)../artifacts</ArtifactsPath></PropertyGroup></Project>',
  'Core/Core.cs': 'public class Core {\npublic static void Go() => new Lib.Api().Removed(); }',
};

function write(path: string, content: string | Uint8Array) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

/** A solution that the SDK has built elsewhere, with a NuGet cache that has the package in its version and in a newer one. */
async function solution() {
  const { dotnet, compiler } = requireSdk();
  const builds = [readFileSync(await library(1)), readFileSync(await library(2))];
  const built = await cachedFolder([compiler, JSON.stringify(FILES), ...builds], async (work) => {
    for (const [name, text] of Object.entries(FILES)) write(join(work, name), text);
    for (const [i, bytes] of builds.entries()) {
      const manifest = `<package><metadata><id>Acme.Lib</id><version>${i + 1}.0.0</version><authors>a</authors><description>d</description></metadata></package>`;
      const files = {
        'Acme.Lib.nuspec': Buffer.from(manifest),
        'lib/net10.0/Lib.dll': bytes,
        [`lib/${['net48', 'net11.0'][i]}/Lib.dll`]: bytes,
      };
      write(join(work, `feed/Acme.Lib.${i + 1}.0.0.nupkg`), zipSync(files));
    }
    const env = { ...process.env, NUGET_PACKAGES: join(work, 'packages') };
    execFileSync(dotnet, ['build', 'App', '-nodeReuse:false', '-p:NuGetAudit=false'], { cwd: work, env });
  });
  const root = scratchFolder();
  cpSync(built, root, { recursive: true, preserveTimestamps: true });
  const env = { NUGET_PACKAGES: join(root, 'packages') };
  return { root, env, csproj: join(root, 'App/App.csproj'), run: (...args: string[]) => unlower(args, env) };
}

async function connect(env: object, cwd?: string) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [COMMAND, 'mcp'],
      env: { ...COMMAND_ENV, ...env } as Record<string, string>,
      cwd,
    }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, args: Record<string, unknown>, signal?: AbortSignal) => {
    const { content } = await client.callTool({ name, arguments: args }, { signal });
    return content.map((part) => (part.type === 'text' ? part.text : '')).join('');
  };
  return { client, call };
}

describeWithSdk('projects as inputs', () => {
  test('a project, a solution or their folder is its assemblies and its packages', async () => {
    const { root, csproj, run } = await solution();
    const opened = (input: string) =>
      JSON.parse(run('info', '--json', input).stdout).map(({ name, version }: Record<string, string>) => `${name} ${version}`);
    for (const input of [csproj, root]) expect(opened(input)).toEqual(['Till 1.0.0.0', 'Core 1.0.0.0', 'Lib 1.0.0.0']);
    expect(opened(join(root, 'old/All.sln'))).toEqual(['Core 1.0.0.0', 'Lib 1.0.0.0']);
    expect(run('check', join(root, 'Core'))).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/artifacts.bin.Core.debug.Core.dll\)\n.*from the NuGet cache\n$/),
    });
    expect(run(csproj, '-m', 'Engine.Idle')).toMatchObject({ status: 0, stdout: expect.stringContaining('=> 1;') });
    // The package's own call of it is not the project's.
    expect(run('usages', 'IStep.Step', csproj)).toMatchObject({ status: 1, stdout: 'Lib.IStep.Step(): 0 usages\n' });
    expect(run('check', root)).toMatchObject({ status: 0, stdout: expect.stringContaining('No problems in 3 assemblies') });

    for (const folder of ['App/bin', 'App/obj/Debug']) rmSync(join(root, folder), { recursive: true });
    expect(run('info', csproj)).toMatchObject({
      status: 65,
      stderr: expect.stringMatching(/is not built; run: dotnet build ".*App.csproj"/),
    });
  });

  test("a package is named with its version, or has the project's", async () => {
    const { csproj, run } = await solution();
    const { status, stdout, stderr } = run('diff', 'acme.lib', 'Acme.Lib@2', '--used-by', csproj);
    expect(stderr).toContain('read Acme.Lib 1.0.0 (net10.0), as App.csproj has it\nunlower: read Acme.Lib 2.0.0 (net10.0)\n');
    expect(stdout).toContain('  Lib.Api.Removed(): it is gone\n      in [Core] Core.Go() at Core.cs:2\n');
    expect(stdout).toContain('Lib.Used.Deep(), reached from [Till] Program.<Main>$(string[]) at Program.cs:2\n');
    expect(status).toBe(1);
    expect(run('diff', 'Lib', 'Acme.Lib@2', '--used-by', join(dirname(csproj), 'bin/Debug/net10.0')).stdout).toBe(stdout);
    expect(run('Acme.Lib', '-l', 'e').stderr).toBe('unlower: read Acme.Lib 2.0.0 (net11.0), the newest in the cache\n');
    expect(run('diff', '--api', '--brief', 'Acme.Lib@1.0.0', 'Acme.Lib@2.0.0').stdout).toContain('(BREAKING: it no longer supports net48)');
    expect(run('info', 'Acme.Lib@3.0.0')).toMatchObject({
      status: 65,
      stderr: expect.stringMatching(/dotnet add .*unlower.unlower-restore.? package Acme.Lib --version 3.0.0\n/),
    });
  });

  test('an agent starts from a project file alone', async () => {
    const { root, env, csproj } = await solution();
    const { call } = await connect(env);
    expect(await call('list', { input: csproj })).toMatch(/Its dependencies.*\nLib 1.0.0.0\n\[Read App.csproj \(net10.0, /);
    expect(await call('show', { input: csproj, name: 'Engine.Idle' })).toContain('=> 1;');
    expect(await call('show', { input: 'Lib', project: csproj, name: 'Engine.Idle' })).toMatch(/=> 1;\n\[Read Acme.Lib 1.0.0 \(net10.0\)/);
    expect(await call('usages', { inputs: [csproj], name: 'Api.Removed' })).toMatch(/call +\[Core\] Core.Go\(\)/);
    expect(await call('diff', { old: 'Acme.Lib', new: 'Acme.Lib@2.0.0', usedBy: csproj })).toMatch(/^1 break, 1 reached member changed\n/);
    expect(await call('check', { input: csproj })).toMatch(/^No problems/);
    cpSync(await library(2), join(root, 'App/bin/Debug/net10.0/Lib.dll'));
    expect(await call('check', { input: csproj })).toContain('missing method [Lib] Lib.Api.Removed()');

    const inside = await connect(env, join(root, 'App/bin'));
    expect(await inside.call('list', { input: 'Acme.Lib' })).toContain('[Read Acme.Lib 1.0.0');
  });

  test('the server answers while it works, and a cancelled call stops', async () => {
    const { client, call } = await connect({});
    const input = await library(1);
    await call('list', { input });
    const cancelling = new AbortController();
    // This expression would not end in a lifetime on the name of any method.
    const endless = call('search', { inputs: [input], query: '^(.?){60}(.?){60}!', regex: true }, cancelling.signal);
    const outcome = endless.then(
      () => 'answered',
      () => 'cancelled',
    );
    for (let i = 0; i < 20; i++) await client.ping();
    cancelling.abort();
    expect(await outcome).toBe('cancelled');
    expect(await call('show', { input, name: 'Engine.Idle' })).toContain('=> 1;');
  });
});

import { existsSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { zipSync } from 'fflate';
import { expect, onTestFinished, test, vi } from 'vitest';
import { dotnetRoots, gacFolders, nugetPackages } from '../../src/node/installed.ts';
import { cacheFolder, type Platform } from '../../src/node/platform.ts';
import { findSdk } from '../../src/node/sdk.ts';
import { OutputFolder } from '../../src/node/staging.ts';
import { expandWildcards } from '../../src/node/wildcards.ts';
import { bytesOf, folderWith } from '../inputs/support.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';

// As on Windows, `mkdirSync` gives a long path's form.
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  const mkdirSync = (path, options) => fs.mkdirSync(path, options)?.replace(/^\//, '\\\\?\\/');
  return { ...fs, mkdirSync, renameSync: vi.fn(fs.renameSync) };
});

const SYSTEMS = ['linux', 'darwin', 'win32'] as const;
const windows = (env = {}): Platform => ({ name: 'win32', env });
const sdkFiles = (root: string, program: string) =>
  Object.fromEntries(
    [program, 'sdk/10.0.100/x', 'packs/Microsoft.NETCore.App.Ref/10.0.0/ref/net10.0/x', 'shared/Microsoft.NETCore.App/10.0.0/x'].map(
      (path) => [`${root}/${path}`, ''],
    ),
  );

test("Windows' variables are found in any letter case, as a worker thread must find them", () => {
  const root = folderWith({ ...sdkFiles('net', 'dotnet.exe'), 'Windows/assembly/GAC/A/1.0.0.0__b0/A.dll': '' });
  const env = { Path: `${join(root, 'none')};"${join(root, 'net')}"`, windir: join(root, 'Windows') };
  expect(findSdk(windows(env))?.dotnet).toBe(join(root, 'net', 'dotnet.exe'));
  expect(gacFolders('A', [1, 0, 0, 0], windows(env))[0]).toBe(join(root, 'Windows/assembly/GAC/A/1.0.0.0__b0'));
  expect(dotnetRoots(windows())).toEqual([]);
  expect(gacFolders('A', [1, 0, 0, 0], { name: 'linux', env })).toEqual([]);
});

test.for([
  ['linux', 'home', 'home/.cache'],
  ['darwin', 'home', 'home/Library/Caches'],
  ['win32', 'profile', 'local'],
] as const)("on %s, NuGet's packages are under %s and the cache is in %s", ([name, home, caches]) => {
  const env = { HOME: 'home', USERPROFILE: 'profile', LOCALAPPDATA: 'local', NUGET_PACKAGES: '' };
  expect(nugetPackages({ name, env })).toEqual([join(home, '.nuget', 'packages')]);
  expect(nugetPackages({ name, env: { ...env, DOTNET_CLI_HOME: 'cli' } })[0]).toBe(join('cli', '.nuget', 'packages'));
  expect(cacheFolder({ name, env })).toBe(join(caches, 'unlower'));
});

test.skipIf(process.platform === 'win32')("Homebrew's dotnet is a link to a script, and .NET is in libexec", () => {
  const root = folderWith({ ...sdkFiles('Cellar/dotnet/10/libexec', 'dotnet'), 'Cellar/dotnet/10/bin/dotnet': '#!/bin/sh', 'bin/x': '' });
  symlinkSync('../Cellar/dotnet/10/bin/dotnet', join(root, 'bin', 'dotnet'));
  expect(findSdk({ name: 'darwin', env: { PATH: `/none:${join(root, 'bin')}` } })?.dotnet).toMatch(/Cellar\/dotnet\/10\/libexec\/dotnet$/);
});

test('wildcards are expanded on Windows alone', () => {
  const root = folderWith({
    'A.DLL': '',
    'B (1).dll': '',
    'B 1.dll': '',
    '[C].dll': '',
    'A.pdb': '',
    'x/D.dll': '',
    'y/D.dll': '',
    'z/E.dll': '',
  });
  const found = (pattern: string) => expandWildcards(join(root, pattern), windows()).map((path) => relative(root, path));
  expect(found('*.dll')).toEqual(['A.DLL', 'B (1).dll', 'B 1.dll', '[C].dll']);
  expect(found('B (?).dll')).toEqual(['B (1).dll']);
  expect(found('[C]*')).toEqual(['[C].dll']);
  expect(found('*\\D.dll')).toEqual([join('x', 'D.dll'), join('y', 'D.dll')]);
  expect(found('*.exe')).toEqual(['*.exe']);
  expect(expandWildcards('\\\\?\\C:\\A.dll', windows())).toEqual(['\\\\?\\C:\\A.dll']);
  for (const name of ['linux', 'darwin'] as const) expect(expandWildcards(join(root, '*'), { name, env: {} })).toEqual([join(root, '*')]);
});

/** Renames of `b.txt` fail so many times. */
async function lock(times: number) {
  const fs = await vi.importActual<typeof import('node:fs')>('node:fs');
  const waits = vi.spyOn(Atomics, 'wait').mockReturnValue('timed-out');
  let left = times;
  vi.mocked(renameSync).mockImplementation((from, to) => {
    if (`${from}`.endsWith('b.txt') && left-- > 0)
      throw Object.assign(new Error('EBUSY: resource busy, rename'), { code: 'EBUSY', syscall: 'rename' });
    fs.renameSync(from, to);
  });
  onTestFinished(() => {
    waits.mockRestore();
    vi.mocked(renameSync).mockImplementation(fs.renameSync);
  });
}

function overwrite(folder: string, name: NodeJS.Platform) {
  const output = new OutputFolder(folder, { name, env: {} });
  for (const file of ['a.txt', 'b.txt', 'new/c.txt']) output.append(file, 'new');
  try {
    output.commit(true);
  } finally {
    output.discard();
  }
}

test.for(SYSTEMS)('on %s, a file that cannot be replaced leaves the folder as it was', async (name) => {
  for (const files of [{ 'a.txt': 'old', 'b.txt': 'old' }, { 'a.txt': 'old' }]) {
    const folder = folderWith(files);
    await lock(Number.POSITIVE_INFINITY);
    expect(() => overwrite(folder, name)).toThrow(/^nothing was written: cannot write .*b\.txt/);
    expect(readdirSync(folder)).toEqual(Object.keys(files));
    expect(filesUnder(folder)).toEqual(files);
  }
});

test('on Windows, a lock that soon ends is waited for', async () => {
  const folder = folderWith({ 'b.txt': 'old' });
  await lock(2);
  overwrite(folder, 'win32');
  expect(filesUnder(folder)).toEqual({ 'a.txt': 'new', 'b.txt': 'new', 'new/c.txt': 'new' });
});

test.for(SYSTEMS)('on %s, an output that is discarded takes away just the folders that it made', (name) => {
  const root = scratchFolder();
  new OutputFolder(join(root, 'a', 'b'), { name, env: {} }).discard();
  expect([existsSync(root), existsSync(join(root, 'a'))]).toEqual([true, false]);
});

test('-d gives no file the name of a Windows device', () => {
  const names = ['NUL', 'aux.dll', 'com1/a b.txt', 'CON .txt', 'conout$', 'console.txt'];
  const folder = folderWith({ 'a.zip': zipSync(Object.fromEntries(names.map((name) => [name, bytesOf('x')]))) });
  expect(unlower([join(folder, 'a.zip'), '-d', '-o', join(folder, 'out')]).status).toBe(0);
  expect(Object.keys(filesUnder(join(folder, 'out')))).toEqual(['CON-.txt', 'NUL_', 'aux_.dll', 'com1_/a b.txt', 'conout-', 'console.txt']);
});

import { copyFileSync, existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderWith } from '../inputs/support.ts';
import { filesUnder, scratchFolder, unlower } from '../support/command.ts';
import { SAMPLE } from '../support/paths.ts';

test.for([
  [[], 'Sample.decompiled.cs'],
  [['-il'], 'Sample.il'],
  [['-l', 'c'], 'Sample.list.txt'],
  [['-t', 'Shop.Money'], 'Shop.Money.decompiled.cs'],
] as const)('-o with %j writes %s', ([args, name]) => {
  const folder = join(scratchFolder(), 'new', 'deeper');
  expect(unlower([SAMPLE, ...args, '-o', folder])).toMatchObject({ status: 0, stdout: '' });
  expect(filesUnder(folder)).toEqual({ [name]: unlower([SAMPLE, ...args]).stdout });
});

test('a project has a file for each type', () => {
  const [flat, nested] = [scratchFolder(), scratchFolder()];
  unlower([SAMPLE, '-p', '-o', flat]);
  unlower([SAMPLE, '-p', '-o', nested, '--nested-directories']);
  const common = ['Sample.csproj', 'Properties/AssemblyInfo.cs', 'Shop/Order.cs'];
  expect(Object.keys(filesUnder(flat))).toEqual(expect.arrayContaining([...common, 'Shop.Storage/Orders.cs']));
  expect(Object.keys(filesUnder(nested))).toEqual(expect.arrayContaining([...common, 'Shop/Storage/Orders.cs']));
});

test('several inputs of one name get a folder each, and a solution', () => {
  const folder = scratchFolder();
  copyFileSync(SAMPLE, join(folder, 'sample.DLL'));
  expect(unlower([SAMPLE, join(folder, 'sample.DLL'), '-p', '-o', join(folder, 'all')]).status).toBe(0);
  expect(readdirSync(join(folder, 'all')).sort()).toEqual(['Sample', 'all.sln', 'sample_2']);
  expect(filesUnder(join(folder, 'all'))['all.sln']).toMatch(/"sample_2\/\w+\.csproj"/);
});

test('an edited file stops an export before anything is written, unless it is forced', () => {
  const folder = scratchFolder();
  const exportAgain = (...args: string[]) => unlower([SAMPLE, '-p', '-o', folder, ...args]);
  exportAgain();
  const exported = filesUnder(folder);
  expect(exportAgain().status).toBe(0);

  writeFileSync(join(folder, 'Shop', 'Order.cs'), 'edited');
  writeFileSync(join(folder, 'Shop', 'Mine.cs'), 'mine');
  rmSync(join(folder, 'Shop', 'Money.cs'));
  const edited = filesUnder(folder);
  expect(exportAgain()).toMatchObject({ status: 73, stderr: expect.stringMatching(/Order\.cs.*--force/) });
  expect(filesUnder(folder)).toEqual(edited);

  expect(exportAgain('--force').status).toBe(0);
  expect(filesUnder(folder)).toEqual({ ...exported, 'Shop/Mine.cs': 'mine', 'Sample.csproj': expect.stringContaining('Shop/Mine.cs') });
});

test('sources that an export does not write stop it, or with --force are kept out of its build', () => {
  const ignored = { 'obj/Made.cs': '', 'bin/Made.cs': '', '.git/Hook.cs': '', 'notes.txt': '' };
  const strays = { 'Shop/Old $(Type).cs': 'class Old;', 'Deep/obj/Gone.CS': '', 'Old.resx': '', 'Pages/Old.cshtml': '' };
  expect(unlower([SAMPLE, '-p', '-o', folderWith(ignored)])).toMatchObject({ status: 0, stderr: '' });
  const folder = folderWith({ ...ignored, ...strays });
  const before = filesUnder(folder);
  expect(unlower([SAMPLE, '-p', '-o', folder])).toMatchObject({
    status: 73,
    stderr: expect.stringMatching(/does not write.*Gone.*--force/),
  });
  expect(filesUnder(folder)).toEqual(before);

  expect(unlower([SAMPLE, '-p', '-o', folder, '--force'])).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/out of the build.*Gone/),
  });
  const after = filesUnder(folder);
  expect(after).toMatchObject(before);
  expect(after['Sample.csproj'].match(/<(Compile|Content|EmbeddedResource) Remove.*/g)).toEqual([
    '<Compile Remove="Deep/obj/Gone.CS" />',
    '<EmbeddedResource Remove="Old.resx" />',
    '<Content Remove="Pages/Old.cshtml" />',
    '<Compile Remove="Shop/Old %24(Type).cs" />',
  ]);
});

test('a link in the output folder is not followed', () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'out'));
  mkdirSync(join(folder, 'elsewhere'));
  symlinkSync(join(folder, 'elsewhere'), join(folder, 'out', 'Shop'), 'junction');
  expect(unlower([SAMPLE, '-p', '-o', join(folder, 'out'), '--force']).status).toBe(73);
  expect(readdirSync(join(folder, 'elsewhere'))).toEqual([]);
});

test('a run that writes nothing leaves no folder', () => {
  const folder = join(scratchFolder(), 'new');
  expect(unlower([SAMPLE, '-t', 'Nothing', '-o', join(folder, 'deeper')]).status).toBe(65);
  expect(existsSync(folder)).toBe(false);
});

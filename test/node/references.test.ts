import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { readInput } from '../../src/node/files.ts';
import { gacFolders, installedFolders } from '../../src/node/installed.ts';
import { ReferenceFolders } from '../../src/node/references.ts';
import { scratchFolder } from '../support/command.ts';
import { SAMPLE } from '../support/paths.ts';

afterEach(() => {
  vi.unstubAllEnvs();
});

/** A machine on which only these folders are installed. */
function machineWith(...folders: string[]): string {
  const root = scratchFolder();
  for (const folder of folders) mkdirSync(join(root, folder), { recursive: true });
  for (const name of ['DOTNET_ROOT', 'NUGET_PACKAGES', 'WINDIR', 'ProgramFiles(x86)']) vi.stubEnv(name, root);
  return root;
}

test('reference paths come first, then the input folder, then what is installed', () => {
  const places = ['given/SAMPLE.DLL', 'input/sample.exe', 'packs/Microsoft.NETCore.App.Ref/10.0.1/ref/net10.0/Sample.dll'];
  const root = machineWith(...places.map(dirname));
  const input = AssemblyFile.fromPe(readInput(SAMPLE), join(root, 'input', 'App.dll'));
  const found = () => new ReferenceFolders([join(root, 'given')]).resolverFor(input).resolve(input.identity, input)?.path;
  for (const place of places) copyFileSync(SAMPLE, join(root, place));
  for (const place of places) {
    expect(found()).toBe(join(root, place));
    writeFileSync(join(root, place), 'not an assembly');
  }
  expect(found()).toBeUndefined();
});

test.for([
  [[8, 0], '8.0.11'],
  [[9, 0], '10.0.2'],
  [[3, 1], '8.0.11'],
  [[12, 0], '10.0.2'],
] as const)('a target of .NET %j gets the runtime %s', ([version, expected]) => {
  const root = machineWith(...['8.0.2', '8.0.11', '10.0.2'].map((name) => `shared/Microsoft.NETCore.App/${name}`));
  expect(installedFolders({ family: 'core', version })).toEqual([join(root, 'shared', 'Microsoft.NETCore.App', expected)]);
});

test('.NET Framework has reference assemblies and a global assembly cache', () => {
  const references = 'Reference Assemblies/Microsoft/Framework/.NETFramework';
  const gac = 'Microsoft.NET/assembly/GAC_MSIL/System.Web';
  const root = machineWith(`${references}/v4.7.2`, `${references}/v4.8`, `${gac}/v4.0_4.0.0.0__b0`, `${gac}/v4.0_5.0.0.0__b0`);
  const first = (folders: string[]) => relative(root, folders[0]).replaceAll('\\', '/');
  expect(first(installedFolders({ family: 'framework', version: [4, 6, 1] }))).toBe(`${references}/v4.7.2`);
  expect(first(gacFolders('system.web', [4, 0, 0, 0]))).toBe(`${gac}/v4.0_4.0.0.0__b0`);
  expect(gacFolders('../GAC_MSIL', [4, 0, 0, 0])).toEqual([]);
});

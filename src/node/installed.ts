import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compareVersions, parseVersion, type Target } from '../symbols/target.ts';
import { entriesOf, realPathOf } from './files.ts';
import { homeFolder, type Platform, programFolders, programName, THIS_PLATFORM, variable } from './platform.ts';

/** The desktop framework has whole assemblies, such as WindowsBase, where the base one has empty facades. */
const CORE_FRAMEWORKS = ['Microsoft.WindowsDesktop.App', 'Microsoft.NETCore.App', 'Microsoft.AspNetCore.App'];
const MONO_ROOTS = [
  '/usr/lib/mono',
  '/usr/local/lib/mono',
  '/opt/homebrew/lib/mono',
  '/Library/Frameworks/Mono.framework/Versions/Current/lib/mono',
];
const USUAL_ROOTS = {
  darwin: ['/usr/local/share/dotnet', '/opt/homebrew/opt/dotnet/libexec', '/usr/local/opt/dotnet/libexec'],
  other: ['/usr/share/dotnet', '/usr/lib/dotnet', '/usr/lib64/dotnet', '/usr/local/share/dotnet'],
};
/** From the folder of the `dotnet` on `PATH`. Homebrew's, Nix's and conda's is a script that starts the real one. */
const ROOTS_NEAR_PROGRAM = ['.', '../libexec', '../share/dotnet', '../lib/dotnet'];
const NEWEST = [Number.POSITIVE_INFINITY];

function under(parent: string | undefined, ...names: string[]): string[] {
  return parent ? [join(parent, ...names)] : [];
}

/** Among the versioned folders in these parents: the latest patch of the first release at or after `wanted`, or else the newest. */
export function closestVersion(parents: readonly string[], wanted: readonly number[] = NEWEST, releaseParts = 2): string[] {
  const found = parents
    .flatMap((parent) => entriesOf(parent).map((name) => ({ path: join(parent, name), version: parseVersion(name) })))
    .filter(({ version }) => version.length > 0)
    .sort((a, b) => compareVersions(b.version, a.version));
  const release = (found.findLast(({ version }) => compareVersions(version, wanted) >= 0) ?? found[0])?.version.slice(0, releaseParts);
  const best = found.find(({ version }) => compareVersions(version.slice(0, releaseParts), release) === 0);
  return best ? [best.path] : [];
}

/** Where .NET is installed. `DOTNET_ROOT`, if set, is the only place, as it is for .NET's own programs. */
export function dotnetRoots(platform: Platform = THIS_PLATFORM): string[] {
  const given = variable(platform, 'DOTNET_ROOT');
  if (given) return [given];
  const onPath = programFolders(platform)
    .map((folder) => join(folder, programName(platform, 'dotnet')))
    .find((path) => existsSync(path));
  const roots = [
    ...(onPath ? ROOTS_NEAR_PROGRAM.map((path) => join(dirname(realPathOf(onPath)), path)) : []),
    ...under(variable(platform, 'ProgramFiles'), 'dotnet'),
    ...under(variable(platform, 'LOCALAPPDATA'), 'Microsoft', 'dotnet'),
    ...under(homeFolder(platform), '.dotnet'),
    ...(platform.name === 'win32' ? [] : USUAL_ROOTS[platform.name === 'darwin' ? 'darwin' : 'other']),
  ];
  return [...new Set(roots)].filter((root) => existsSync(join(root, 'shared')) || existsSync(join(root, 'packs')));
}

export function nugetPackages(platform: Platform = THIS_PLATFORM): string[] {
  const given = variable(platform, 'NUGET_PACKAGES');
  if (given) return [given];
  // Visual Studio's NuGet ignores `DOTNET_CLI_HOME`, so a machine may have both.
  return [...new Set([variable(platform, 'DOTNET_CLI_HOME'), homeFolder(platform)])].flatMap((home) => under(home, '.nuget', 'packages'));
}

export function referencePack(platform: Platform, roots: readonly string[], name: string, version: readonly number[]): string[] {
  const cached = nugetPackages(platform).map((cache) => join(cache, name.toLowerCase()));
  const parents = [...roots.map((root) => join(root, 'packs', name)), ...cached];
  return closestVersion(parents, version).flatMap((pack) => closestVersion([join(pack, 'ref')]));
}

/** The shared frameworks that run programs, and so have code. */
export function runtimeFolders(version: readonly number[] = NEWEST, roots: readonly string[] = dotnetRoots()): string[] {
  const runtimes = (name: string): string[] => roots.map((root) => join(root, 'shared', name));
  return CORE_FRAMEWORKS.flatMap((name) => closestVersion(runtimes(name), version));
}

function coreFolders(platform: Platform, roots: readonly string[], version: readonly number[]): string[] {
  return [...CORE_FRAMEWORKS.flatMap((name) => referencePack(platform, roots, `${name}.Ref`, version)), ...runtimeFolders(version, roots)];
}

export function frameworkFolders(platform: Platform, version: readonly number[]): string[] {
  const programs = variable(platform, 'ProgramFiles(x86)') ?? variable(platform, 'ProgramFiles');
  const packages = nugetPackages(platform).flatMap((cache) =>
    entriesOf(cache)
      .filter((name) => name.startsWith('microsoft.netframework.referenceassemblies.net'))
      .flatMap((name) => closestVersion([join(cache, name)])),
  );
  const referenceAssemblies = [
    ...under(programs, 'Reference Assemblies', 'Microsoft', 'Framework', '.NETFramework'),
    ...packages.map((folder) => join(folder, 'build', '.NETFramework')),
  ];
  return [
    ...closestVersion(referenceAssemblies, version, 3),
    ...closestVersion(under(variable(platform, 'WINDIR'), 'Microsoft.NET', 'Framework'), version.slice(0, 1)),
    ...monoRoots(platform).map((root) => join(root, '4.5')),
  ].flatMap((folder) => [folder, join(folder, 'Facades'), join(folder, 'WPF')]);
}

function monoRoots(platform: Platform): string[] {
  return platform.name === 'win32' ? under(variable(platform, 'ProgramFiles'), 'Mono', 'lib', 'mono') : MONO_ROOTS;
}

/** Folders of installed assemblies, best first. Other families follow the target's own, since their facades stand in for it. */
export function installedFolders({ family, version }: Target, platform: Platform = THIS_PLATFORM): string[] {
  const roots = dotnetRoots(platform);
  if (family === 'core') return coreFolders(platform, roots, version);
  if (family === 'framework') return [...frameworkFolders(platform, version), ...coreFolders(platform, roots, NEWEST)];
  return [...referencePack(platform, roots, 'NETStandard.Library.Ref', version), ...coreFolders(platform, roots, NEWEST)];
}

/** The folder that holds an assembly in the global assembly cache of Windows or of Mono. */
export function gacFolders(name: string, version: readonly number[], platform: Platform = THIS_PLATFORM): string[] {
  const windows = [...under(variable(platform, 'WINDIR'), 'Microsoft.NET', 'assembly'), ...under(variable(platform, 'WINDIR'), 'assembly')];
  const caches = [
    ...windows.flatMap((root) => ['GAC_MSIL', 'GAC_64', 'GAC_32', 'GAC'].map((kind) => join(root, kind))),
    ...monoRoots(platform).map((root) => join(root, 'gac')),
  ];
  // The name comes from the input, so it is matched against a listing and never made into a path.
  const homes = caches.flatMap((cache) =>
    entriesOf(cache)
      .filter((entry) => entry.toLowerCase() === name.toLowerCase())
      .map((entry) => join(cache, entry)),
  );
  const folders = homes.flatMap((parent) => entriesOf(parent).map((entry) => join(parent, entry)));
  const isExact = (folder: string): boolean => folder.includes(`${version.join('.')}_`);
  return [...folders.filter(isExact), ...folders.sort().reverse()];
}

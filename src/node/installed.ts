import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { compareVersions, parseVersion, type Target } from '../symbols/target.ts';
import { entriesOf } from './files.ts';

/** The desktop framework has whole assemblies, such as WindowsBase, where the base one has empty facades. */
const CORE_FRAMEWORKS = ['Microsoft.WindowsDesktop.App', 'Microsoft.NETCore.App', 'Microsoft.AspNetCore.App'];
const MONO_ROOTS = ['/usr/lib/mono', '/usr/local/lib/mono', '/Library/Frameworks/Mono.framework/Versions/Current/lib/mono'];
const NEWEST = [Number.POSITIVE_INFINITY];

const { env } = process;
const home = env.HOME ?? env.USERPROFILE;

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
export function dotnetRoots(): string[] {
  if (env.DOTNET_ROOT) return [env.DOTNET_ROOT];
  const program = process.platform === 'win32' ? 'dotnet.exe' : 'dotnet';
  const onPath = (env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => under(folder, program))
    .find((path) => existsSync(path));
  const roots = [
    ...(onPath ? [dirname(realpathSync(onPath))] : []),
    ...under(env.ProgramFiles, 'dotnet'),
    ...under(home, '.dotnet'),
    '/usr/share/dotnet',
    '/usr/lib/dotnet',
    '/usr/local/share/dotnet',
  ];
  return [...new Set(roots)].filter((root) => existsSync(root));
}

export function nugetPackages(): string[] {
  return env.NUGET_PACKAGES ? [env.NUGET_PACKAGES] : under(home, '.nuget', 'packages');
}

function referencePack(roots: readonly string[], name: string, version: readonly number[]): string[] {
  const parents = [...roots.map((root) => join(root, 'packs', name)), ...nugetPackages().map((cache) => join(cache, name.toLowerCase()))];
  return closestVersion(parents, version).flatMap((pack) => closestVersion([join(pack, 'ref')]));
}

/** The shared frameworks that run programs, and so have code. */
export function runtimeFolders(version: readonly number[] = NEWEST, roots: readonly string[] = dotnetRoots()): string[] {
  const runtimes = (name: string): string[] => roots.map((root) => join(root, 'shared', name));
  return CORE_FRAMEWORKS.flatMap((name) => closestVersion(runtimes(name), version));
}

function coreFolders(roots: readonly string[], version: readonly number[]): string[] {
  return [...CORE_FRAMEWORKS.flatMap((name) => referencePack(roots, `${name}.Ref`, version)), ...runtimeFolders(version, roots)];
}

function frameworkFolders(version: readonly number[]): string[] {
  const packages = nugetPackages().flatMap((cache) =>
    entriesOf(cache)
      .filter((name) => name.startsWith('microsoft.netframework.referenceassemblies.net'))
      .flatMap((name) => closestVersion([join(cache, name)])),
  );
  const referenceAssemblies = [
    ...under(env['ProgramFiles(x86)'] ?? env.ProgramFiles, 'Reference Assemblies', 'Microsoft', 'Framework', '.NETFramework'),
    ...packages.map((folder) => join(folder, 'build', '.NETFramework')),
  ];
  return [
    ...closestVersion(referenceAssemblies, version, 3),
    ...closestVersion(under(env.WINDIR, 'Microsoft.NET', 'Framework'), version.slice(0, 1)),
    ...monoRoots().map((root) => join(root, '4.5')),
  ].flatMap((folder) => [folder, join(folder, 'Facades'), join(folder, 'WPF')]);
}

function monoRoots(): string[] {
  return [...under(env.ProgramFiles, 'Mono', 'lib', 'mono'), ...MONO_ROOTS];
}

/** Folders of installed assemblies, best first. Other families follow the target's own, since their facades stand in for it. */
export function installedFolders({ family, version }: Target): string[] {
  const roots = dotnetRoots();
  if (family === 'core') return coreFolders(roots, version);
  if (family === 'framework') return [...frameworkFolders(version), ...coreFolders(roots, NEWEST)];
  return [...referencePack(roots, 'NETStandard.Library.Ref', version), ...coreFolders(roots, NEWEST)];
}

/** The folder that holds an assembly in the global assembly cache of Windows or of Mono. */
export function gacFolders(name: string, version: readonly number[]): string[] {
  const windows = [...under(env.WINDIR, 'Microsoft.NET', 'assembly'), ...under(env.WINDIR, 'assembly')];
  const caches = [
    ...windows.flatMap((root) => ['GAC_MSIL', 'GAC_64', 'GAC_32', 'GAC'].map((kind) => join(root, kind))),
    ...monoRoots().map((root) => join(root, 'gac')),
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

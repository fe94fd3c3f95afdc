// Packages in NuGet's cache and assemblies of the installed .NET, by name. Nothing is downloaded.

import { basename, join } from 'node:path';
import { LookupError } from '../library/errors.ts';
import { nearNames } from '../library/near-names.ts';
import { compareVersions, parseVersion } from '../symbols/target.ts';
import { entriesOf } from './files.ts';
import { closestVersion, nugetPackages, runtimeFolders } from './installed.ts';
import { cacheFolder, THIS_PLATFORM } from './platform.ts';
import { shellWord } from './projects/project.ts';

/** Names are matched against a listing, and never made into a path. */
function childrenNamed(parents: readonly string[], isWanted: (name: string) => boolean): string[] {
  return parents.flatMap((parent) => entriesOf(parent).flatMap((name) => (isWanted(name.toLowerCase()) ? join(parent, name) : [])));
}

/** NuGet takes `1.2`, `1.2.0` and `1.2.0.0+abc` for one version. */
function comparable(version: string): string {
  return version
    .toLowerCase()
    .replace(/\+.*/, '')
    .replace(/^[\d.]+/, (numbers) => numbers.replace(/(\.0+)+$/, ''));
}

/**
 * A throwaway project brings the package's dependencies too, and changes nothing of the user's. It is not made in the shared
 * temporary folder, where another user could put a `Directory.Build.props` for it to run.
 */
function fetchCommand(id: string, version: string | undefined): string {
  const folder = shellWord(join(cacheFolder(THIS_PLATFORM) ?? '', 'unlower-restore'));
  return `dotnet new classlib --force -o ${folder} && dotnet add ${folder} package ${id}${version ? ` --version ${version}` : ''}`;
}

/** Of the release that is closest to `version`, or of the newest. */
export function runtimeAssembly(name: string, version?: readonly number[]): string | undefined {
  return childrenNamed(runtimeFolders(version), (file) => file === `${name.toLowerCase()}.dll`)[0];
}

/** The folder of that version, or of the newest. Throws a `LookupError` that tells how to get it. */
export function cachedPackage(id: string, version: string | undefined, caches: readonly string[] = nugetPackages()): string {
  const homes = childrenNamed(caches, (name) => name === id.toLowerCase());
  const [found] = version === undefined ? closestVersion(homes) : childrenNamed(homes, (name) => comparable(name) === comparable(version));
  if (found !== undefined) return found;

  const advice = `${version === undefined ? 'if it is a package' : 'to bring it there'}, run: ${fetchCommand(id, version)}`;
  const versions = [...new Set(childrenNamed(homes, () => true).map((path) => basename(path)))];
  versions.sort((a, b) => compareVersions(parseVersion(a), parseVersion(b)));
  if (versions.length > 0)
    throw new LookupError(`not in the NuGet cache, which has versions ${versions.join(', ')}; ${advice}`, false, versions);
  const cached = caches.flatMap((cache) => entriesOf(cache).map((name) => ({ name })));
  const near = nearNames(id.toLowerCase(), cached).map(({ name }) => name);
  const hint = near.length > 0 ? ` (did you mean ${near.join(', ')}?)` : '';
  const absence = version === undefined ? 'no such file or folder, and no such package in the NuGet cache' : 'not in the NuGet cache';
  throw new LookupError(`${absence}${hint}; ${advice}`, false, near);
}

// From what an agent calls an input to a path. Nothing is downloaded.

import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { LookupError } from '../library/errors.ts';
import { ASSEMBLY_FILE } from '../library/inputs.ts';
import { nearNames } from '../library/near-names.ts';
import { entriesOf } from '../node/files.ts';
import { closestVersion, dotnetRoots, nugetPackages } from '../node/installed.ts';

/** Names are matched against a listing, and never made into a path. */
function childrenNamed(parents: readonly string[], isWanted: (name: string) => boolean): string[] {
  return parents.flatMap((parent) => entriesOf(parent).flatMap((name) => (isWanted(name.toLowerCase()) ? join(parent, name) : [])));
}

/** NuGet takes `1.2`, `1.2.0` and `1.2.0.0+abc` for one version. */
function comparable(version: string): string {
  return version.replace(/\+.*/, '').replace(/^[\d.]+/, (numbers) => numbers.replace(/(\.0+)+$/, ''));
}

export function locate(input: string): string {
  const [, id, version] = /^([\w.-]+?)(?:[@ ]([\w.+-]+))?$/.exec(input.trim().toLowerCase()) ?? [];
  if (id === undefined || existsSync(input)) return resolve(input);
  const homes = childrenNamed(nugetPackages(), (name) => name === id);
  const runtimes = ['Microsoft.NETCore.App', 'Microsoft.AspNetCore.App'].flatMap((name) =>
    closestVersion(dotnetRoots().map((root) => join(root, 'shared', name))),
  );
  const [found] =
    version === undefined
      ? [...childrenNamed(runtimes, (name) => name === `${id}.dll`), ...closestVersion(homes)]
      : childrenNamed(homes, (name) => comparable(name) === comparable(version));
  if (found !== undefined) return found;
  if (version === undefined && (ASSEMBLY_FILE.test(id) || id.endsWith('.nupkg'))) return resolve(input);

  const versions = childrenNamed(homes, () => true).map((path) => basename(path));
  if (versions.length > 0)
    throw new LookupError(`${input} is not in the NuGet cache, which has versions ${versions.join(', ')}`, false, versions);
  const cached = nugetPackages().flatMap((cache) => entriesOf(cache).map((name) => ({ name })));
  const near = nearNames(id, cached).map(({ name }) => name);
  const hint = near.length > 0 ? `did you mean ${near.join(', ')}?` : 'restore a project that uses it, or give a path';
  throw new LookupError(`${input} is neither a file nor a package in the NuGet cache; ${hint}`, false, near);
}

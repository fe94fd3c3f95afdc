import { dirname, join } from 'node:path';
import { bestMoniker, type Framework } from '../library/monikers.ts';
import type { AssemblyName } from '../metadata/assembly-file.ts';
import { dependenciesOf } from './deps-json.ts';
import { entriesOf } from './files.ts';
import { closestVersion, nugetPackages } from './installed.ts';

/** The folders, in NuGet's cache, of the packages that the `.deps.json` beside an input lists. */
export function dependencyFolders(input: string): string[] {
  const { packages } = dependenciesOf(input);
  const folders = nugetPackages().flatMap((cache) =>
    packages.flatMap(({ id, version, files }) => files.map((file) => join(cache, id.toLowerCase(), version.toLowerCase(), dirname(file)))),
  );
  return [...new Set(folders)];
}

/** Where a package of the assembly's own name would have it: the closest version, and the build that suits the target. */
export function packageFolders({ name, version }: AssemblyName, target: Framework): string[] {
  // The name comes from the input, so it is matched against a listing and never made into a path.
  const homes = nugetPackages().flatMap((cache) => entriesOf(cache).flatMap((id) => (id === name.toLowerCase() ? join(cache, id) : [])));
  return closestVersion(homes, version.slice(0, 2)).flatMap((release) =>
    ['lib', 'ref'].map((kind) => {
      const monikers = entriesOf(join(release, kind)).filter((entry) => !/\.(dll|xml|pdb)$/i.test(entry));
      return join(release, kind, bestMoniker(monikers, target) ?? bestMoniker(monikers, null) ?? '');
    }),
  );
}

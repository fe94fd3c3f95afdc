import { dirname, join, sep } from 'node:path';
import type { Dependencies, Package } from '../emit/project/references.ts';
import { bestMoniker, type Framework, parseMoniker } from '../library/monikers.ts';
import { BuildRecord } from '../library/published/deps-json.ts';
import { PublishedFolder } from '../library/published/folder.ts';
import { BUILD_FOLDER, type NuspecDependency, nuspecDependencies } from '../library/published/nuspec.ts';
import type { AssemblyFile, AssemblyName } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import type { Entry } from '../metadata/containers/archive.ts';
import { fileNameOf } from '../metadata/containers/archive.ts';
import { compareVersions, parseVersion } from '../symbols/target.ts';
import { DiskFolder, entriesOf, readInput, realPathOf, statOf } from './files.ts';
import { closestVersion, nugetPackages } from './installed.ts';

/** A name comes from the input, so it is matched against a listing and never made into a path. */
function homesOf(id: string): string[] {
  return nugetPackages().flatMap((cache) => entriesOf(cache).flatMap((name) => (name === id.toLowerCase() ? join(cache, name) : [])));
}

/** Within the folder of one version, those with the assemblies that suit the target, or else the most modern. */
function buildsIn(release: string, target: Framework): string[] {
  const bestFor = (user: Framework | null): string[] =>
    ['lib', 'ref'].flatMap((kind) => {
      const monikers = entriesOf(join(release, kind)).filter((entry) => !/\.(dll|xml|pdb)$/i.test(entry));
      const best = bestMoniker(monikers, user);
      return best === undefined ? [] : `${kind}/${best}`;
    });
  return [bestFor(target), bestFor(null)].find((builds) => builds.length > 0) ?? ['lib'];
}

/** The lowest cached version that a dependency allows, as NuGet would choose it, or else the newest. */
function releaseFor({ id, version }: NuspecDependency): string | undefined {
  const releases = homesOf(id).flatMap((home) => entriesOf(home).map((name) => ({ path: join(home, name), number: parseVersion(name) })));
  releases.sort((a, b) => compareVersions(a.number, b.number));
  return (releases.find(({ number }) => compareVersions(number, parseVersion(version)) >= 0) ?? releases.at(-1))?.path;
}

/** Reads the `.nuspec` at the top of a package's folder. */
function listedIn(folder: string, target: Framework): NuspecDependency[] {
  const name = entriesOf(folder).find((entry) => /\.nuspec$/i.test(entry));
  return name === undefined ? [] : nuspecDependencies(() => readInput(join(folder, name)), target);
}

/** A package, and where its files are if it is cached. */
interface Restored extends Package {
  readonly folders: readonly string[];
}

/** For an assembly in a package, packed or not: what its `.nuspec` names, and what the cached ones among those name in turn. */
function nuspecPackages(entry: Entry, fallback: Framework): Restored[] {
  const { archive } = entry;
  const home = archive instanceof DiskFolder ? `${dirname(realPathOf(entry.path)).replaceAll(sep, '/')}/` : entry.folder;
  const build = BUILD_FOLDER.exec(home);
  if (!build) return [];
  const target = parseMoniker(build[1] ?? '') ?? fallback;
  const packed = archive.names.find((name) => /^[^/]+\.nuspec$/i.test(name));
  const direct =
    archive instanceof DiskFolder
      ? listedIn(home.slice(0, build.index), target)
      : packed
        ? nuspecDependencies(() => archive.read(packed), target)
        : [];
  const wanted = new Map(direct.map((dependency) => [dependency.id.toLowerCase(), dependency]));
  const packages: Restored[] = [];
  for (const dependency of wanted.values()) {
    const { id, version } = dependency;
    const release = releaseFor(dependency);
    const builds = release === undefined ? [] : buildsIn(release, target);
    const listed = release === undefined ? [] : listedIn(release, target);
    for (const next of listed) if (!wanted.has(next.id.toLowerCase())) wanted.set(next.id.toLowerCase(), next);
    const folders = builds.map((path) => join(release ?? '', path));
    const files = release === undefined ? [`${id}.dll`] : folders.flatMap(entriesOf).filter((name) => /\.dll$/i.test(name));
    const dependencies = listed.filter(({ isVisible }) => isVisible).map((next) => wanted.get(next.id.toLowerCase())?.id ?? next.id);
    packages.push({ id, version, files, dependencies, isDirect: direct.includes(dependency), folders });
  }
  return packages;
}

function cachedPaths({ id, version }: Package, file: string): string[] {
  return nugetPackages().map((cache) => join(cache, id.toLowerCase(), version.toLowerCase(), file));
}

/** The folders, in NuGet's cache, of the packages that the `.deps.json` beside an input lists. */
export function dependencyFolders({ entry }: AssemblyFile): string[] {
  const { packages } = new BuildRecord(entry).dependencies();
  return [...new Set(packages.flatMap((used) => used.files.flatMap((file) => cachedPaths(used, dirname(file)))))];
}

/** The same, for the `.nuspec` of the package that an input is in. */
export function nuspecFolders({ entry }: AssemblyFile, target: Framework): string[] {
  return entry ? nuspecPackages(entry, target).flatMap(({ folders }) => folders) : [];
}

/** Where a package of the assembly's own name would have it: the closest version, and the build that suits the target. */
export function packageFolders({ name, version }: AssemblyName, target: Framework): string[] {
  return closestVersion(homesOf(name), version.slice(0, 2)).flatMap((release) =>
    buildsIn(release, target).map((path) => join(release, path)),
  );
}

export function isInNugetCache(path: string): boolean {
  return nugetPackages().some((cache) => realPathOf(path).startsWith(realPathOf(cache) + sep));
}

/** Whether one of its assemblies was published with other bytes than the cached package has. */
function wasChanged(used: Package, folder: PublishedFolder): boolean {
  return used.files.some((file) => {
    const [published, cached] = [folder.find(fileNameOf(file)), cachedPaths(used, file).find((path) => statOf(path)?.isFile())];
    try {
      return published !== undefined && cached !== undefined && Buffer.compare(folder.read(published), readInput(cached)) !== 0;
    } catch (error) {
      if (error instanceof BadImageError) return false;
      throw error;
    }
  });
}

/** What an input's build recorded, or else what its package names. A package whose files were changed is marked as replaced. */
export function dependenciesFor({ entry }: AssemblyFile, target: Framework): Dependencies {
  const recorded = new BuildRecord(entry).dependencies();
  if (entry === null) return recorded;
  if (recorded.packages.length === 0) return { ...recorded, packages: nuspecPackages(entry, target) };
  const folder = new PublishedFolder(entry);
  return { ...recorded, packages: recorded.packages.map((used) => ({ ...used, isReplaced: wasChanged(used, folder) })) };
}

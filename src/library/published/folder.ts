// The folder that an assembly was published in: on disk, in a container, or both for a single-file application.

import { AssemblyFile } from '../../metadata/assembly-file.ts';
import { BadImageError } from '../../metadata/blob.ts';
import type { Entry } from '../../metadata/containers/archive.ts';
import { Bundle } from '../../metadata/containers/bundle.ts';

function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/', path.length - 2) + 1);
}

export class PublishedFolder {
  /** The single-file application that the assembly is in. */
  readonly bundle: Entry | null;
  private readonly homes: readonly Entry[];
  private readonly listings = new Map<string, Map<string, Entry>>();

  constructor(entry: Entry) {
    this.bundle = entry.archive instanceof Bundle ? entry.archive.source : null;
    this.homes = this.bundle ? [entry, this.bundle] : [entry];
  }

  /** The paths of what is directly in a subfolder. A folder's path ends in `/`. */
  list(folder = ''): string[] {
    return [...this.listing(folder).keys()].sort();
  }

  has(path: string): boolean {
    return this.listing(parentOf(path)).has(path);
  }

  /** In any letter case. */
  find(name: string, folder = ''): string | undefined {
    const wanted = (folder + name).toLowerCase();
    return [...this.listing(folder).keys()].find((path) => path.toLowerCase() === wanted);
  }

  /** Takes a path that was listed. Throws a `BadImageError` that says why it cannot be read. */
  read(path: string): Uint8Array {
    const { archive, folder } = this.homeOf(path);
    return archive.readInside(folder + path);
  }

  isPrivate(path: string): boolean {
    const { archive, folder } = this.homeOf(path);
    return archive.isPrivate(folder + path);
  }

  fullPath(path: string): string {
    const { archive, folder } = this.homeOf(path);
    return archive.pathOf(folder + path);
  }

  /** Where the satellites of an assembly are, if it has any. */
  satellitePaths(assembly: string): string[] {
    return this.list().flatMap(
      (folder) => (/^[a-z]{2,3}(-[a-z\d]+)*\/$/i.test(folder) && this.find(`${assembly}.resources.dll`, folder)) || [],
    );
  }

  /** Throws a `BadImageError` if .NET would not take it for the satellite of its folder's culture. */
  satelliteAt(path: string): AssemblyFile {
    const file = AssemblyFile.fromPe(this.read(path), path);
    if (!path.toLowerCase().startsWith(`${file.identity.culture.toLowerCase()}/`)) throw new BadImageError('it is for another culture');
    file.resources();
    return file;
  }

  private homeOf(path: string): Entry {
    return this.listing(parentOf(path)).get(path) ?? this.homes[0];
  }

  private listing(folder: string): Map<string, Entry> {
    let found = this.listings.get(folder);
    if (found === undefined) {
      const paths = this.homes
        .toReversed()
        .flatMap((home) => home.archive.childrenOf(home.folder + folder).map((name) => [folder + name, home] as const));
      found = new Map(paths);
      this.listings.set(folder, found);
    }
    return found;
  }
}

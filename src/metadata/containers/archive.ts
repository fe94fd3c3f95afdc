import { BadImageError } from '../blob.ts';

/** For a file, and for anything unpacked from one. */
export const MAX_INPUT_BYTES = 2 ** 30;
const MAX_TOTAL_BYTES = 2 ** 31;

const MAX_PATH_PARTS = 64;

export function checkSize(size: number, what: string): void {
  if (size > MAX_INPUT_BYTES) throw new BadImageError(`${what} is larger than the limit of 1 GiB`);
}

/** For all the assemblies of one container. */
export function checkTotalSize(size: number): void {
  if (size > MAX_TOTAL_BYTES) throw new BadImageError('its assemblies together are larger than the limit of 2 GiB');
}

/** Named files that are read on demand: a package, a bundle, a folder, or what was dropped on a page. */
export abstract class Archive {
  /** What the paths of its files start with. */
  readonly path: string;
  private byLowerName: Map<string, string> | null = null;
  private children: Map<string, Set<string>> | null = null;

  constructor(path: string) {
    this.path = path;
  }

  /** With `/` between folders. */
  abstract get names(): readonly string[];

  abstract read(name: string): Uint8Array;

  pathOf(name: string): string {
    return this.path === '' ? name : `${this.path}/${name}`;
  }

  /** The unpacked package that it is one build's folder of, or else itself. */
  outerPackage(): Archive {
    return this;
  }

  /** What is directly in a folder, which is empty or ends in `/`. So does the name of each subfolder. */
  childrenOf(folder: string): string[] {
    if (this.children === null) {
      this.children = new Map();
      for (const name of this.names) {
        let parent = '';
        for (const part of name.match(/[^/]*\/|[^/]+$/g)?.slice(0, MAX_PATH_PARTS) ?? []) {
          this.children.set(parent, (this.children.get(parent) ?? new Set()).add(part));
          parent += part;
        }
      }
    }
    return [...(this.children.get(folder) ?? [])];
  }

  /** As `read`, for a file that may be anything. It follows no link out of the archive, and throws only a `BadImageError`. */
  readInside(name: string): Uint8Array {
    return this.read(name);
  }

  /** Whether the file is kept from other users of the machine, so that a copy of it must be too. */
  isPrivate(_name: string): boolean {
    return false;
  }

  /** In any letter case. A name from an input is only ever matched against the listing, so it cannot lead elsewhere. */
  find(name: string): Entry | null {
    this.byLowerName ??= new Map(this.names.map((own) => [own.toLowerCase(), own]));
    const own = this.byLowerName.get(name.toLowerCase());
    return own === undefined ? null : new Entry(this, own);
  }
}

export class MemoryArchive extends Archive {
  readonly names: readonly string[];
  private readonly files: ReadonlyMap<string, Uint8Array>;

  constructor(files: Iterable<readonly [string, Uint8Array]>, path = '') {
    super(path);
    this.files = new Map(files);
    this.names = [...this.files.keys()];
  }

  /** A Node `Buffer` is viewed as a plain array, whose `slice` copies. */
  read(name: string): Uint8Array {
    const bytes = this.files.get(name) ?? new Uint8Array();
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}

/** One file of an archive. */
export class Entry {
  readonly archive: Archive;
  readonly name: string;
  /** Within the archive; empty, or ending in `/`. */
  readonly folder: string;
  readonly path: string;

  constructor(archive: Archive, name: string, path = archive.pathOf(name)) {
    this.archive = archive;
    this.name = name;
    this.folder = name.slice(0, name.lastIndexOf('/') + 1);
    this.path = path;
  }

  get fileName(): string {
    return this.name.slice(this.folder.length);
  }

  get stem(): string {
    return this.fileName.replace(/\.[^.]*$/, '');
  }

  read(): Uint8Array {
    return this.archive.read(this.name);
  }

  sibling(fileName: string): Entry | null {
    return this.archive.find(this.folder + fileName);
  }
}

/** The last part of a name whose folders end in `/`. */
export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

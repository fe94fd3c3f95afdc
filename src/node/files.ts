// Files on disk. A path may go on into a container, as in `Shop.nupkg/lib/net8.0/Shop.dll`.

import { closeSync, lstatSync, openSync, readdirSync, readFileSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { MIN_EMBEDDED_BYTES } from '../library/embedded.ts';
import { assembliesIn, containerIn, holdsAssemblies, type InputOptions, withEmbedded } from '../library/inputs.ts';
import { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError, startsWith } from '../metadata/blob.ts';
import { Archive, checkSize, Entry } from '../metadata/containers/archive.ts';
import { provideBrotli } from '../metadata/containers/compression.ts';
import { type Directory, DirectoryIndex, Image, readPe, type Section } from '../metadata/pe.ts';

const HEADER_BYTES = 4096;
const CLI_HEADER_BYTES = 72;
/** Deep enough for `runtimes/win/lib/net8.0/A.dll` and `bin/Release/net8.0/A.dll`. */
const MAX_FOLDER_DEPTH = 4;
const READABLE_BY_ALL = 0o004;

export interface ListingOptions extends InputOptions {
  /** @internal Given an assembly on disk that had to be read whole to list it, so that it need not be read again. */
  readonly onRead?: (file: AssemblyFile) => void;
}

provideBrotli((bytes, maxOutputLength) => {
  const { buffer, byteOffset, length } = process.getBuiltinModule('node:zlib').brotliDecompressSync(bytes, { maxOutputLength });
  return new Uint8Array(buffer.slice(byteOffset, byteOffset + length));
});

/** What the system said, without the code and the path that Node puts around it. */
export function systemReason(error: unknown): string | null {
  return error instanceof Error && 'syscall' in error ? (/^\w+: ([^,]+)/.exec(error.message)?.[1] ?? error.message) : null;
}

/** The names in a folder, or none where it is absent or closed to us. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** @internal */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** With every link followed. A path that leads nowhere stays as it is. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

/** The description of .NET's API that ships with the package. */
export function readDotnetApi(): Uint8Array {
  // Loading it takes a millisecond, which most runs need not spend.
  const { createRequire } = process.getBuiltinModule('node:module');
  return readFileSync(createRequire(`${import.meta.dirname}/`).resolve('unlower/dotnet-api.zip'));
}

function withFile<T>(path: string, use: (descriptor: number, size: number) => T): T {
  // Opening a pipe would wait for its writer.
  const stats = statSync(path);
  if (!stats.isFile()) throw new BadImageError(stats.isDirectory() ? 'a folder, not an assembly' : 'not a regular file');
  const descriptor = openSync(path, 'r');
  try {
    return use(descriptor, stats.size);
  } finally {
    closeSync(descriptor);
  }
}

/** Reads a file into memory that worker threads can share. */
export function readInput(path: string): Uint8Array {
  return withFile(path, (descriptor, size) => {
    checkSize(size, 'the file');
    const bytes = new Uint8Array(new SharedArrayBuffer(size));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, 0));
  });
}

export class DiskFolder extends Archive {
  private readonly depth: number;
  private listing: readonly string[] | null = null;

  /** With a depth, the files of its subfolders are listed too. */
  constructor(path: string, depth = 0) {
    super(path);
    this.depth = depth;
  }

  get names(): readonly string[] {
    this.listing ??= this.list('', this.depth);
    return this.listing;
  }

  read(name: string): Uint8Array {
    return readInput(this.pathOf(name));
  }

  override pathOf(name: string): string {
    return join(this.path, name);
  }

  override outerPackage(): Archive {
    const root = join(this.path, '..', '..');
    const isBuild = /^(lib|ref)$/i.test(basename(dirname(this.path))) && entriesOf(root).some((name) => /\.nuspec$/i.test(name));
    return isBuild ? new DiskFolder(root, MAX_FOLDER_DEPTH) : this;
  }

  /** A link counts as a file, so that no walk follows it. */
  override childrenOf(folder: string): string[] {
    try {
      return readdirSync(this.pathOf(folder), { withFileTypes: true }).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
    } catch {
      return [];
    }
  }

  override isPrivate(name: string): boolean {
    return ((statOf(this.pathOf(name))?.mode ?? 0) & READABLE_BY_ALL) === 0;
  }

  override readInside(name: string): Uint8Array {
    const path = this.pathOf(name);
    const stats = statOf(path);
    if (!stats) throw new BadImageError('a link that leads nowhere');
    if (!realPathOf(path).startsWith(join(realPathOf(this.path), sep))) throw new BadImageError('a link that leads out of the folder');
    if (stats.isDirectory()) throw new BadImageError('a link to a folder');
    try {
      return readInput(path);
    } catch (error) {
      const reason = systemReason(error);
      throw reason === null ? error : new BadImageError(reason);
    }
  }

  private list(folder: string, depth: number): string[] {
    const names = entriesOf(this.pathOf(folder));
    if (this.depth === 0) return names;
    return names.flatMap((name) => {
      if (!statOf(this.pathOf(folder + name))?.isDirectory()) return folder + name;
      return depth > 0 && !name.startsWith('.') && name !== 'obj' ? this.list(`${folder}${name}/`, depth - 1) : [];
    });
  }
}

/** A folder given as an input, where a file that cannot be read costs only itself. */
class InputFolder extends DiskFolder {
  override read(name: string): Uint8Array {
    try {
      return super.read(name);
    } catch (error) {
      const reason = systemReason(error);
      throw reason === null ? error : new BadImageError(statOf(this.pathOf(name)) ? reason : 'a link that leads nowhere');
    }
  }
}

/** Where the file is a link, what lies beside its target counts as beside it. */
class DiskEntry extends Entry {
  override sibling(fileName: string): Entry | null {
    const own = super.sibling(fileName);
    if (own !== null || !lstatSync(this.path, { throwIfNoEntry: false })?.isSymbolicLink()) return own;
    const path = realPathOf(this.path);
    const target = new Entry(new DiskFolder(dirname(path)), basename(path));
    const renamed = fileName.startsWith(`${this.stem}.`) ? target.sibling(target.stem + fileName.slice(this.stem.length)) : null;
    return renamed ?? target.sibling(fileName);
  }
}

interface ContainerFile {
  readonly path: string;
  readonly modified: number;
  readonly bytes: Uint8Array;
}

/** What another thread needs to open the same assembly without reading it, or its container, again. */
export interface SharedAssembly {
  readonly bytes: Uint8Array;
  readonly path: string;
  readonly container: ContainerFile | null;
  readonly pdb: string | null;
  readonly projectFolders: readonly string[];
}

/** Its assemblies are asked for one after another. */
let lastContainer: { readonly file: ContainerFile; archive?: Archive | null } | undefined;

export function share({ image, path, givenPdb, projectFolders }: AssemblyFile): SharedAssembly {
  const file = lastContainer?.file;
  return {
    bytes: image.bytes,
    path,
    container: file && path.startsWith(file.path) ? file : null,
    pdb: givenPdb?.path ?? null,
    projectFolders,
  };
}

export function openShared({ bytes, path, container, pdb, projectFolders }: SharedAssembly): AssemblyFile {
  if (container && !isLastContainer(container.path, container.modified)) lastContainer = { file: container };
  const file = AssemblyFile.at(entryAt(path), bytes) as AssemblyFile;
  file.givenPdb = pdb === null ? null : entryAt(pdb);
  file.projectFolders = projectFolders;
  return file;
}

function isLastContainer(path: string, modified: number): boolean {
  return lastContainer?.file.path === path && lastContainer.file.modified === modified;
}

function diskEntry(path: string): Entry {
  return new DiskEntry(new DiskFolder(dirname(path)), basename(path), path);
}

function containerAt(path: string, { mtimeMs: modified }: Stats): Archive | null {
  if (!lastContainer || !isLastContainer(path, modified)) lastContainer = { file: { path, modified, bytes: readInput(path) } };
  lastContainer.archive ??= containerIn(diskEntry(path), lastContainer.file.bytes);
  return lastContainer.archive;
}

/** So that the files of a container within a container do not each unpack it again. */
const lastInner = new WeakMap<Archive, { readonly name: string; readonly archive: Archive | null }>();

function innerContainer(outer: Archive, name: string): Archive | null {
  if (lastInner.get(outer)?.name !== name) lastInner.set(outer, { name, archive: containerIn(new Entry(outer, name)) });
  return lastInner.get(outer)?.archive ?? null;
}

function entryWithin(archive: Archive | null, name: string, path: string): Entry | null {
  if (archive === null) return null;
  const found = archive.names.includes(name) ? new Entry(archive, name) : archive.find(name);
  if (found) return new Entry(found.archive, found.name, found.archive === archive ? path : found.path);
  const inner = archive.names.find((other) => name.startsWith(`${other}/`));
  return inner ? entryWithin(innerContainer(archive, inner), name.slice(inner.length + 1), path) : null;
}

/** A path that leads nowhere gives an entry too, and reading that tells why. */
export function entryAt(path: string): Entry {
  let outer = path;
  let stats = statOf(outer);
  for (; stats === undefined && dirname(outer) !== outer; stats = statOf(outer)) outer = dirname(outer);
  if (outer === path || !stats?.isFile()) return diskEntry(path);
  const name = path.slice(outer.length + 1).replaceAll(sep, '/');
  const entry = entryWithin(containerAt(outer, stats), name, path);
  if (entry === null) throw new BadImageError(`${outer} holds no file ${name}`);
  return entry;
}

/** The assemblies in a file or folder, an application's own first. Throws a `BadImageError` that says what it is if there are none. */
export function readAssemblies(path: string, options: InputOptions = {}): AssemblyFile[] {
  if (!statOf(path)?.isDirectory()) return assembliesIn(entryAt(path), options);
  const top = new InputFolder(path);
  const isFlat = top.names.some((name) => holdsAssemblies(name) && statOf(top.pathOf(name))?.isFile());
  return assembliesIn(isFlat ? top : new InputFolder(path, MAX_FOLDER_DEPTH), options);
}

/** Whether it is an assembly with no room in its resources for another. */
function isPlainAssembly(descriptor: number, { embedded = true }: InputOptions): boolean {
  const headers = readHeaders(descriptor);
  const cli = embedded ? headers?.directory(DirectoryIndex.Cli) : undefined;
  if (!headers || !cli) return headers !== null;
  return readExcerpt(descriptor, headers, [{ rva: cli.rva, size: CLI_HEADER_BYTES }]).readCliHeader().resources.size < MIN_EMBEDDED_BYTES;
}

/** The paths of what `readAssemblies` gives, and of the assemblies in their resources. A plain assembly is told by its header, and not read. */
export function assemblyPaths(path: string, options: ListingOptions = {}): string[] {
  const isPlain = statOf(path)?.isFile() && withFile(path, (descriptor) => isPlainAssembly(descriptor, options));
  if (isPlain) return [path];
  const files = withEmbedded(readAssemblies(path, options), options);
  if (files[0]?.path === path) options.onRead?.(files[0]);
  return files.map((file) => file.path);
}

/** A file that cannot be read counts for nothing here; opening it tells why. */
export function sizeOf(path: string): number {
  try {
    return statOf(path)?.size ?? entryAt(path).read().length;
  } catch {
    return 0;
  }
}

/** The files of a package or a single-file application. */
export function readArchive(path: string): Archive {
  const archive = containerIn(entryAt(path));
  if (archive === null) throw new BadImageError('not a package or a single-file application');
  return archive;
}

/** Of a managed PE file; null for anything else. */
function readHeaders(descriptor: number): Image | null {
  const head = new Uint8Array(HEADER_BYTES);
  readSync(descriptor, head, 0, head.length, 0);
  try {
    const image = startsWith(head, 'MZ') ? readPe(head) : null;
    return image?.directory(DirectoryIndex.Cli) ? image : null;
  } catch {
    // Reading the whole file finds headers that lie further in, or tells what is wrong.
    return null;
  }
}

/** Reads only the metadata of an assembly: all that a reference is asked for, and a small part of a precompiled file. */
export function readReference(path: string | Entry): AssemblyFile {
  const entry = typeof path === 'string' ? entryAt(path) : path;
  const image = entry.archive instanceof DiskFolder ? withFile(entry.path, readMetadataOnly) : null;
  return image ? AssemblyFile.fromEntry(image, entry) : assembliesIn(entry)[0];
}

function readMetadataOnly(descriptor: number, fileSize: number): Image | null {
  const whole = readHeaders(descriptor);
  const cli = whole?.directory(DirectoryIndex.Cli);
  if (!whole || !cli) return null;
  const header = { rva: cli.rva, size: CLI_HEADER_BYTES };
  const { metadata } = readExcerpt(descriptor, whole, [header]).readCliHeader();
  if (metadata.size > fileSize) throw new BadImageError('the metadata is larger than the file');
  return readExcerpt(descriptor, whole, [header, metadata]);
}

/** An image in which each of these address ranges is a section, and nothing else exists. */
function readExcerpt(descriptor: number, { headers }: Image, parts: readonly Directory[]): Image {
  const total = parts.reduce((sum, part) => sum + part.size, 0);
  checkSize(total, 'the metadata');
  const bytes = new Uint8Array(total);
  let fileOffset = 0;
  const sections = parts.map(({ rva, size }): Section => {
    const home = headers.sections.find((section) => rva >= section.virtualAddress && rva < section.virtualAddress + section.fileSize);
    if (!home) throw new BadImageError(`address 0x${rva.toString(16)} is in no section`);
    readSync(descriptor, bytes, fileOffset, size, home.fileOffset + rva - home.virtualAddress);
    fileOffset += size;
    return { name: home.name, virtualAddress: rva, virtualSize: size, fileOffset: fileOffset - size, fileSize: size };
  });
  const image = new Image(bytes, { ...headers, sections });
  image.isExcerpt = true;
  return image;
}

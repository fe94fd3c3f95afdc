// From whatever a user has to the assemblies in it.

import { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { type Archive, checkTotalSize, Entry } from '../metadata/containers/archive.ts';
import { PROCESSORS, STORE_FILE } from '../metadata/containers/assembly-store.ts';
import { Bundle } from '../metadata/containers/bundle.ts';
import { archiveIn, ForeignFileError, launcherIn, managedImage, refusalOf } from '../metadata/containers/formats.ts';
import { isFrameworkAssembly } from '../metadata/framework.ts';
import { Table } from '../metadata/schema.ts';
import { embeddedFiles, namesResource } from './embedded.ts';
import { fieldsOf, parseJson } from './json.ts';
import { bestMoniker, parseMoniker } from './monikers.ts';

export interface InputOptions {
  /** Which build to take from a package, as in `net8.0`. The default is the most modern. */
  readonly framework?: string;
  /** False leaves out the assemblies in other assemblies' resources, where all of an input's are listed. */
  readonly embedded?: boolean;
  /** Told of each file among several that should have been an assembly and cannot be read. */
  readonly onSkipped?: (message: string) => void;
}

const MAX_CONTAINER_DEPTH = 3;
export const ASSEMBLY_FILE = /\.((dll|exe|winmd|netmodule|wasm|webcil)(\.br|\.gz)?|dll\.so)$/i;
const COMPRESSED_COPY = /\.(br|gz)$/i;
/** Android's name for an assembly that is not in a store, as in `lib_App.dll.so`. */
const LIBRARY_PREFIX = /^lib_(?=.*\.dll\.so$)/i;
/** Blazor puts a hash in the name of each file. */
const FINGERPRINT = /\.[a-z\d]{10}(?=\.(wasm|dll)(\.br|\.gz)?$)/;
/** Where a package keeps assemblies, best first; the group is the target framework. */
const PACKAGE_FOLDERS = [
  /^lib\/(?:([^/]+)\/)?[^/]+$/i,
  /^runtimes\/[^/]+\/lib\/([^/]+)\/[^/]+$/i,
  /^tools\/(net[^/]+)\//i,
  /^ref\/([^/]+)\/[^/]+$/i,
];

/**
 * The assemblies in a file or folder, an application's own first. Never empty: it throws a `BadImageError` that says what the file is.
 * Each has the `entry` that it was read from, by which its references, symbols and documentation are found.
 */
export function assembliesIn(input: Entry | Archive, options: InputOptions = {}, depth = 0): AssemblyFile[] {
  if (!(input instanceof Entry)) return assembliesOfArchive(input, options, depth);
  const bytes = input.read();
  const image = managedImage(bytes, input.name);
  if (image) return [AssemblyFile.fromEntry(image, input)];
  if (depth >= MAX_CONTAINER_DEPTH) throw new BadImageError(`containers are nested more than ${MAX_CONTAINER_DEPTH} deep`);
  const archive = archiveIn(input, bytes);
  if (archive) return assembliesOfArchive(archive, options, depth + 1);
  const launcher = launcherIn(bytes);
  if (!launcher) throw refusalOf(bytes);
  const name = launcher.assemblyPath ?? `${input.stem}.dll`;
  const started = input.sibling(name);
  if (!started) throw new ForeignFileError(`only the launcher of a .NET application; the code is in ${name}, which is not beside it`);
  return assembliesIn(started, options, depth + 1);
}

/** Whether a file in a folder or container is worth opening, by its name. */
export function holdsAssemblies(name: string): boolean {
  return ASSEMBLY_FILE.test(name) || STORE_FILE.test(name);
}

/** Blazor publishes each file also as `.br` and `.gz`, and Android each assembly for several processors. */
export function withoutCopies(names: readonly string[]): string[] {
  const processorOf = (name: string): string | undefined => /(?:^|\/)lib\/([^/]+)\/[^/]+\.so$/.exec(name)?.[1];
  const present = new Set(names.map(processorOf));
  const processor = PROCESSORS.find((abi) => present.has(abi));
  const byPlainName = new Map<string, string>();
  for (const name of names) {
    const plain = name.replace(COMPRESSED_COPY, '');
    const isWanted = processor === undefined || (processorOf(name) ?? processor) === processor;
    // The plain file is best, and then gzip, which a browser can read too.
    const earlier = byPlainName.get(plain);
    if (isWanted && (name === plain || earlier === undefined || /\.br$/i.test(earlier))) byPlainName.set(plain, name);
  }
  return [...byPlainName.values()];
}

/** These assemblies, and then those in their resources, but for copies of one that is there already. */
export function withEmbedded(files: readonly AssemblyFile[], options: InputOptions): AssemblyFile[] {
  const all = [...files];
  const isCopy = ({ identity, image: { bytes } }: AssemblyFile): boolean =>
    all.some(
      (other) =>
        other.identity.name === identity.name &&
        other.image.bytes.length === bytes.length &&
        other.image.bytes.every((byte, i) => byte === bytes[i]),
    );
  let total = 0;
  let hosts = options.embedded === false ? [] : files;
  for (let depth = 0; depth < MAX_CONTAINER_DEPTH; depth++) {
    const start = all.length;
    for (const host of hosts) {
      const archive = embeddedFiles(host, options.onSkipped);
      for (const file of assembliesAmong(archive, archive.names.filter(holdsAssemblies).sort(), options, depth).found) {
        total += file.image.bytes.length;
        if (!isSatellite(file) && !isCopy(file)) all.push(file);
      }
      checkTotalSize(total);
    }
    hosts = all.slice(start);
  }
  return all;
}

/** The files in a container, or in an assembly's resources. Null if it is neither, or the assembly holds none. */
export function containerIn(source: Entry, bytes = source.read()): Archive | null {
  const archive = archiveIn(source, bytes);
  const host = archive === null ? AssemblyFile.at(source, bytes) : null;
  return host && embeddedFiles(host).names.length > 0 ? embeddedFiles(host) : archive;
}

/** It holds one culture's resources. An assembly with code that was given a culture by mistake is not one. */
function isSatellite({ identity, metadata }: AssemblyFile): boolean {
  return identity.culture !== '' && (/\.resources$/i.test(identity.name) || metadata.rowCount(Table.MethodDef) === 0);
}

function assembliesOfArchive(archive: Archive, options: InputOptions, depth: number): AssemblyFile[] {
  const named = withoutCopies(archive.names.filter(holdsAssemblies));
  const isPackage = hasManifest(archive);
  const wanted = withoutRuntime(isPackage || options.framework !== undefined ? oneBuild(named, options, isPackage) : named, archive);
  const { found: all, refusals } = assembliesAmong(archive, wanted.toSorted(), options, depth);
  const found = all.filter((file) => !isSatellite(file));
  // A download often wraps a package, or a single-file application that has no extension.
  const wrapped = found.length > 0 ? [] : archive.names.filter((name) => /(^|\/)[^./]+$|\.(nupkg|zip|apk|aab)$/i.test(name));
  const inner = assembliesAmong(archive, wrapped.toSorted(), options, depth);
  const files = [...found, ...inner.found];
  const [refusal] = [...refusals, ...inner.refusals.filter((message) => !message.endsWith(': not a .NET assembly'))];
  if (files.length === 0) throw new BadImageError(`holds no .NET assembly${refusal ? ` (${refusal})` : ''}`);
  const isMain = ({ entry }: AssemblyFile): boolean =>
    archive instanceof Bundle ? entry?.name === archive.assemblyPath : entry?.sibling(`${entry.stem}.runtimeconfig.json`) != null;
  return files.sort((a, b) => Number(isMain(b)) - Number(isMain(a)));
}

/** `refusals` say why the other files gave nothing. */
export function assembliesAmong(
  archive: Archive,
  names: readonly string[],
  options: InputOptions,
  depth: number,
): { found: AssemblyFile[]; refusals: string[] } {
  // By path, since a launcher leads to an assembly that is listed as well.
  const found = new Map<string, AssemblyFile>();
  const refusals: string[] = [];
  const damaged: string[] = [];
  let total = 0;
  for (const name of names) {
    try {
      for (const file of assembliesIn(new Entry(archive, name), options, depth)) {
        found.set(file.path, file);
        total += file.image.bytes.length;
      }
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      refusals.push(`${name}: ${error.message}`);
      if (!(error instanceof ForeignFileError) && holdsAssemblies(name)) damaged.push(`${archive.pathOf(name)}: ${error.message}`);
    }
    checkTotalSize(total);
  }
  if (found.size > 0) for (const message of damaged) options.onSkipped?.(message);
  return { found: [...found.values()], refusals };
}

/** By target framework, the files from the best folder that has any for it. */
function buildsOf(names: readonly string[], patterns: readonly RegExp[]): Map<string, string[]> {
  const builds = new Map<string, string[]>();
  for (const pattern of patterns) {
    const earlier = new Set(builds.keys());
    for (const name of names) {
      const match = pattern.exec(name);
      const moniker = match?.[1]?.toLowerCase() ?? '';
      if (match && !earlier.has(moniker) && !builds.get(moniker)?.push(name)) builds.set(moniker, [name]);
    }
  }
  return builds;
}

function hasManifest({ names }: Archive): boolean {
  return names.some((name) => /^[^/]+\.nuspec$/i.test(name));
}

/** Those that it has builds for. `_._` stands for a build that needs no file. None for anything but a package. */
export function packageFrameworks(archive: Archive): string[] {
  const files = hasManifest(archive) ? archive.names.filter((name) => ASSEMBLY_FILE.test(name) || name.endsWith('/_._')) : [];
  return [...buildsOf(files, PACKAGE_FOLDERS).keys()].filter(Boolean).sort();
}

function oneBuild(names: readonly string[], { framework }: InputOptions, isPackage: boolean): readonly string[] {
  const builds = buildsOf(names, isPackage ? PACKAGE_FOLDERS : [/(?:^|\/)(net(?:standard|coreapp)?\d[^/]*)\//i]);
  if (builds.size === 0) return names;
  const monikers = [...builds.keys()];
  if (framework === undefined) {
    // A reference assembly has no code, so an older build with code is better.
    const withCode = monikers.filter((moniker) => !/^ref\//i.test(builds.get(moniker)?.[0] ?? ''));
    return builds.get(bestMoniker(withCode.length > 0 ? withCode : monikers, null) ?? '') ?? names;
  }
  const user = parseMoniker(framework);
  const nearest = user ? bestMoniker(monikers, user) : undefined;
  const build = builds.get(framework.toLowerCase()) ?? (nearest === undefined ? undefined : builds.get(nearest));
  if (!build) throw new BadImageError(`has no build for ${framework}; it has ${monikers.join(', ')}`);
  return build;
}

function assemblyNameOf(fileName: string): string {
  return fileName
    .slice(fileName.lastIndexOf('/') + 1)
    .replace(LIBRARY_PREFIX, '')
    .replace(FINGERPRINT, '')
    .replace(ASSEMBLY_FILE, '');
}

/** The files that a `.deps.json` lists as those of a shared framework. It is a hint, so a damaged one says nothing. */
function runtimePackFiles(archive: Archive, name: string): string[] {
  try {
    const entries = Object.values(fieldsOf(parseJson(archive.read(name)).targets)).flatMap((target) => Object.entries(fieldsOf(target)));
    return entries.flatMap(([key, entry]) => (key.startsWith('runtimepack.') ? Object.keys(fieldsOf(fieldsOf(entry).runtime)) : []));
  } catch {
    return [];
  }
}

/** A self-contained application carries all of .NET, which is not what was asked for. */
function withoutRuntime(names: readonly string[], archive: Archive): readonly string[] {
  if (!archive.names.some((name) => /^(System\.Private\.CoreLib|mscorlib)$/.test(assemblyNameOf(name)))) return names;
  const listed = new Set(
    archive.names.flatMap((name) => (name.endsWith('.deps.json') ? runtimePackFiles(archive, name) : [])).map(assemblyNameOf),
  );
  const isRuntime = (name: string): boolean => listed.has(name) || isFrameworkAssembly(name) || name.startsWith('System.Private.');
  const own = names.filter((name) => !isRuntime(assemblyNameOf(name)));
  return own.length > 0 ? own : names;
}

/** The assemblies in one folder of an archive, by name in any letter case. */
export class AssemblyFolder {
  private readonly archive: Archive;
  /** File names, by the assembly's name in lower case. */
  private readonly candidates = new Map<string, string[]>();
  private readonly files = new Map<string, AssemblyFile | null>();
  private readonly open: (entry: Entry) => AssemblyFile | null;

  constructor(archive: Archive, folder = '', open = (entry: Entry): AssemblyFile | null => AssemblyFile.at(entry)) {
    this.archive = archive;
    this.open = open;
    for (const name of archive.names) {
      if (!name.startsWith(folder) || name.includes('/', folder.length) || !ASSEMBLY_FILE.test(name)) continue;
      this.addCandidate(name.slice(folder.length).replace(ASSEMBLY_FILE, '').toLowerCase(), name);
      if (FINGERPRINT.test(name) || name.endsWith('.so')) this.addCandidate(assemblyNameOf(name).toLowerCase(), name);
    }
  }

  find(name: string): AssemblyFile | null {
    const key = name.toLowerCase();
    let found = this.files.get(key);
    if (found === undefined) {
      found = null;
      for (const fileName of this.candidates.get(key) ?? []) found ??= this.read(new Entry(this.archive, fileName), key);
      this.files.set(key, found);
    }
    return found;
  }

  private addCandidate(key: string, fileName: string): void {
    if (!this.candidates.get(key)?.push(fileName)) this.candidates.set(key, [fileName]);
  }

  private read(entry: Entry, lowerName: string): AssemblyFile | null {
    try {
      const file = this.open(entry);
      return file?.identity.name.toLowerCase() === lowerName ? file : null;
    } catch {
      // A native or damaged file of the right name: the search goes on, and a miss is reported.
      return null;
    }
  }
}

/** The assemblies in an input's resources, which are unpacked only when one may be needed. */
export class EmbeddedReferences {
  private readonly host: AssemblyFile;
  private folder: AssemblyFolder | undefined;

  constructor(host: AssemblyFile) {
    this.host = host;
  }

  /** Every input refers to the framework, so a part of that is looked for only where a resource is named after it. */
  find(name: string, isFramework: boolean): AssemblyFile | null {
    if (isFramework && !namesResource(this.host, name)) return null;
    this.folder ??= new AssemblyFolder(embeddedFiles(this.host));
    return this.folder.find(name);
  }
}

/**
 * Whether it went through the trimmer, which points every reference at the runtime's core library.
 * The framework beside it then lacks overloads that a rebuild would see, so the whole API serves better.
 */
export function isTrimmed(file: AssemblyFile): boolean {
  return !/^(System|Microsoft)\./.test(file.identity.name) && file.references().some(({ name }) => name === 'System.Private.CoreLib');
}

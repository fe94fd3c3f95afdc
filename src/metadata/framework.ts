// The description of .NET's public API that ships with the package; scripts/build-dotnet-api.ts makes it.
// Its index of names is part of the program, so no assembly is opened just to learn what the framework holds.

import indexData from '../../data/dotnet-index.json' with { type: 'json' };
import { AssemblyFile, type AssemblyName } from './assembly-file.ts';
import { BlobReader } from './blob.ts';
import { ZipArchive } from './containers/zip.ts';

/** Each string is a list of words. In the tables it has a space at both ends, to be searched without splitting. */
export interface FrameworkIndex {
  version: number;
  assemblies: string;
  /** Those that only forward types. */
  facades: string;
  /** Those that were packages before this version. The tables leave them out, so that they count as any other reference. */
  formerPackages: string;
  /** By namespace and assembly, the metadata names of the public top-level types. */
  types: Record<string, Record<string, string>>;
  /** By namespace, class and receiver, the names of the extension methods. See `receiverKey`. */
  extensions: Record<string, Record<string, Record<string, string>>>;
  /** By an enum's full name, and then by the bits of the `EARLIER_TARGETS` that lack them, the names of members. */
  laterConstants: Record<string, Record<string, string>>;
}

/** The targets for which the description knows what came later. An assembly's `.later` entry has a token and their bits for each such row. */
export const EARLIER_TARGETS = [
  'net48',
  'netstandard2.0',
  'netstandard2.1',
  'netcoreapp3.1',
  'net5.0',
  'net6.0',
  'net7.0',
  'net8.0',
  'net9.0',
  'net10.0',
] as const;

export type EarlierTarget = (typeof EARLIER_TARGETS)[number];

function bitOf(target: EarlierTarget): number {
  return 1 << EARLIER_TARGETS.indexOf(target);
}

const index: FrameworkIndex = indexData;
let byLowerName: Map<string, string> | undefined;

function properName(name: string): string | undefined {
  byLowerName ??= new Map(`${index.assemblies} ${index.facades}`.split(' ').map((own) => [own.toLowerCase(), own]));
  return byLowerName.get(name.toLowerCase());
}

function listsOf<T>(table: Record<string, Record<string, T>>, namespace: string): Readonly<Record<string, T>> {
  return Object.hasOwn(table, namespace) ? table[namespace] : {};
}

export function isFrameworkAssembly(name: string): boolean {
  return properName(name) !== undefined;
}

export function isFormerPackage(name: string): boolean {
  return name.startsWith('Microsoft.') && index.formerPackages.split(' ').includes(name);
}

/** Whether the index already tells what a reference to this assembly brings into scope. */
export function isIndexed({ name, version }: AssemblyName): boolean {
  return name === 'netstandard' || (version[0] <= index.version && !name.includes(' ') && ` ${index.assemblies} `.includes(` ${name} `));
}

export function frameworkNamespaces(): string[] {
  return Object.keys(index.types);
}

/** With their arity suffixes. */
export function frameworkTypeNames(namespace: string): string[] {
  return Object.values(listsOf(index.types, namespace)).flatMap((names) => names.trim().split(' '));
}

/** The assembly that declares a public top-level type. */
export function frameworkHomeOf(namespace: string, metadataName: string): AssemblyName | null {
  const lists = listsOf(index.types, namespace);
  const name = Object.keys(lists).find((assembly) => lists[assembly].includes(` ${metadataName} `));
  return name ? { name, version: [index.version, 0, 0, 0], culture: '', flags: 0, publicKey: new Uint8Array() } : null;
}

/** The classes of a namespace that have extension methods. */
export function frameworkExtensionClasses(namespace: string): string[] {
  return Object.keys(listsOf(index.extensions, namespace));
}

/** The receivers for which one of those classes has an extension method of this name. */
export function frameworkReceivers(namespace: string, className: string, method: string): string[] {
  const lists = index.extensions[namespace][className];
  const word = ` ${method} `;
  return Object.keys(lists).filter((receiver) => lists[receiver].includes(word));
}

/** The members of one of the framework's enums that a target lacks. */
export function laterConstants(enumName: string, target: EarlierTarget): string[] {
  const lists = Object.entries(listsOf(index.laterConstants, enumName));
  return lists.flatMap(([bits, names]) => (Number(bits) & bitOf(target) ? names.trim().split(' ') : []));
}

/** The reference assemblies' metadata, in `dotnet-api.zip`. The archive is asked for only once an assembly is. */
export class FrameworkApi {
  private readonly load: () => Uint8Array;
  private archive: ZipArchive | null = null;
  private readonly files = new Map<string, AssemblyFile | null>();

  constructor(load: () => Uint8Array) {
    this.load = load;
  }

  /** Given a target, the types that it had lack the members, interfaces and default arguments that came later. */
  find(assemblyName: string, target: EarlierTarget | null = null): AssemblyFile | null {
    // Only the runtime's own libraries refer to its core library.
    const name = assemblyName === 'System.Private.CoreLib' ? 'System.Runtime' : properName(assemblyName);
    return name === undefined ? null : this.open(name, target);
  }

  findFormerPackage(name: string): AssemblyFile | null {
    return isFormerPackage(name) ? this.open(name, null) : null;
  }

  private open(name: string, target: EarlierTarget | null): AssemblyFile | null {
    const key = `${name} ${target}`;
    let file = this.files.get(key);
    if (file === undefined) {
      const metadata = this.read(`${name}.metadata`);
      file = metadata && AssemblyFile.fromMetadata(metadata, `${name}.dll`);
      if (file && target) file.metadata.absentRows = this.laterRows(name, target);
      this.files.set(key, file);
    }
    return file;
  }

  private read(entry: string): Uint8Array | null {
    this.archive ??= new ZipArchive(this.load(), '');
    return this.archive.find(entry)?.read() ?? null;
  }

  private laterRows(name: string, target: EarlierTarget): Set<number> | null {
    const bytes = this.read(`${name}.later`);
    if (bytes === null) return null;
    const tokens = new Set<number>();
    const bit = bitOf(target);
    for (const reader = new BlobReader(bytes); reader.position < reader.end; ) {
      const token = reader.u32();
      if (reader.u32() & bit) tokens.add(token);
    }
    return tokens;
  }
}

// Assemblies that another carries in its resources, as Costura and packers put them there.

import { keptFileName } from '../emit/project/files.ts';
import { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError, startsWith } from '../metadata/blob.ts';
import { checkTotalSize, Entry, MemoryArchive } from '../metadata/containers/archive.ts';
import { inflatedStart, inflateStream, unpackBrotli } from '../metadata/containers/compression.ts';
import { Col, Table } from '../metadata/schema.ts';
import { type Resource, resourcesOf } from './resources.ts';

/** No assembly is smaller, even compressed. */
export const MIN_EMBEDDED_BYTES = 256;
const BINARY_TYPES = ['Embedded', 'ByteArray', 'Stream'];
const PDB_MAGIC = 'BSJB';

/** Each is named after its assembly, whatever its resource is called. */
export class EmbeddedFiles extends MemoryArchive {
  readonly host: AssemblyFile;

  constructor(host: AssemblyFile, files: ReadonlyMap<string, Uint8Array>) {
    super(files, host.path);
    this.host = host;
  }
}

/** Null unless it starts with `magic` once it is unpacked. Brotli has no mark, and is told by the resource's name. */
function unpacked({ name, type, bytes }: Resource, magic: string): Uint8Array | null {
  if (bytes === null || bytes.length < MIN_EMBEDDED_BYTES || !BINARY_TYPES.includes(type)) return null;
  if (startsWith(bytes, magic)) return bytes;
  if (/\.(dll|exe)\.br(otli)?$/i.test(name)) return unpackBrotli(bytes, `the resource ${name}`);
  return startsWith(inflatedStart(bytes), magic) ? inflateStream(bytes, `the resource ${name}`) : null;
}

/** Undefined for a native file, and for data that only starts like an assembly. */
function fileNameOf(bytes: Uint8Array): string | undefined {
  try {
    const identity = AssemblyFile.at(new Entry(new MemoryArchive([]), ''), bytes)?.identity;
    return identity && [identity.culture, `${identity.name}.dll`].filter(Boolean).map(keptFileName).join('/');
  } catch (error) {
    if (error instanceof BadImageError) return undefined;
    throw error;
  }
}

function unpackAll(host: AssemblyFile, onSkipped?: (message: string) => void): Map<string, Uint8Array> {
  const resources = new Map(resourcesOf(host, MIN_EMBEDDED_BYTES).map((resource) => [resource.name, resource]));
  const files = new Map<string, Uint8Array>();
  const counts = new Map<string, number>();
  let total = 0;
  const read = (resource: Resource | undefined, magic: string): Uint8Array | null => {
    checkTotalSize(total);
    try {
      const bytes = resource ? unpacked(resource, magic) : null;
      total += bytes?.length ?? 0;
      return bytes;
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      // Deflate expands by a thousand at most, and the work counts even where it came to nothing.
      total += Math.min((resource?.bytes?.length ?? 0) * 1000, 2 ** 29);
      onSkipped?.(`${host.path}: ${error.message}`);
      return null;
    }
  };
  for (const resource of resources.values()) {
    const bytes = read(resource, 'MZ');
    const name = bytes && fileNameOf(bytes);
    if (!bytes || !name) continue;
    const count = (counts.get(name.toLowerCase()) ?? 0) + 1;
    counts.set(name.toLowerCase(), count);
    const path = count === 1 ? name : `${count}/${name}`;
    files.set(path, bytes);
    const symbolsName = resource.name.replace(/\.(dll|exe)(?=\.\w+$|$)/i, '.pdb');
    const symbols = symbolsName === resource.name ? null : read(resources.get(symbolsName), PDB_MAGIC);
    if (symbols) files.set(path.replace(/dll$/, 'pdb'), symbols);
  }
  return files;
}

const known = new WeakMap<AssemblyFile, EmbeddedFiles>();

/** Empty for most assemblies. `onSkipped` is told of each one that cannot be unpacked. */
export function embeddedFiles(host: AssemblyFile, onSkipped?: (message: string) => void): EmbeddedFiles {
  let files = known.get(host);
  if (files === undefined) {
    files = new EmbeddedFiles(host, new Map());
    try {
      if (host.cli.resources.size >= MIN_EMBEDDED_BYTES && !host.image.isExcerpt)
        files = new EmbeddedFiles(host, unpackAll(host, onSkipped));
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
      onSkipped?.(`${host.path}: its resources cannot be read: ${error.message}`);
    }
    known.set(host, files);
  }
  return files;
}

/** Whether the name of a resource holds this name. It is a quick test, for which nothing is unpacked. */
export function namesResource({ metadata }: AssemblyFile, name: string): boolean {
  const wanted = `${name.toLowerCase()}.dll`;
  for (let row = metadata.rowCount(Table.ManifestResource); row > 0; row--) {
    if (metadata.string(Col.ManifestResourceName, row).toLowerCase().includes(wanted)) return true;
  }
  return false;
}

// Finds the PDB of an assembly, beside it or embedded in it.

import type { AssemblyFile } from './assembly-file.ts';
import { BadImageError, type BlobReader, startsWith } from './blob.ts';
import type { Entry } from './containers/archive.ts';
import { inflate } from './containers/compression.ts';
import type { Pdb } from './debug-symbols.ts';
import { MSF_MAGIC } from './msf.ts';
import { DirectoryIndex } from './pe.ts';
import { PortablePdb } from './portable-pdb.ts';
import { WindowsPdb } from './windows-pdb.ts';

enum DebugRecord {
  CodeView = 2,
  EmbeddedPdb = 17,
}

const RECORD_BYTES = 28;
const GUID_BYTES = 16;
const PORTABLE_VERSION = 0x504d;

export interface PdbSearch {
  readonly pdb: Pdb | null;
  /** Why a file that was found is not used. */
  readonly refusal: string | null;
}

/** A PDB that an assembly says it was built with. */
export interface ExpectedPdb {
  /** A GUID and a time stamp. */
  readonly id: Uint8Array;
  readonly fileName: string;
  readonly isPortable: boolean;
}

interface DebugEntry {
  readonly stamp: Uint8Array;
  readonly minorVersion: number;
  readonly reader: BlobReader;
}

function debugRecords({ image }: AssemblyFile, kind: DebugRecord): DebugEntry[] {
  const directory = image.directory(DirectoryIndex.Debug);
  const records: DebugEntry[] = [];
  if (!directory) return records;
  for (const reader = image.at(directory.rva, directory.size); reader.remaining >= RECORD_BYTES; ) {
    reader.skip(4);
    const [stamp, minorVersion] = [reader.take(4), reader.u32() >>> 16];
    const [type, size, rva] = [reader.u32(), reader.u32(), reader.u32()];
    reader.skip(4);
    if (type === kind && rva !== 0) records.push({ stamp, minorVersion, reader: image.at(rva, size) });
  }
  return records;
}

/** What the assembly says of its symbols. A precompiled one lists those of its native code as well. */
export function expectedPdbs(file: AssemblyFile): ExpectedPdb[] {
  return debugRecords(file, DebugRecord.CodeView).map(({ stamp, minorVersion, reader }) => {
    reader.skip(4);
    const id = Uint8Array.of(...reader.take(GUID_BYTES), ...stamp);
    reader.skip(4);
    return { id, fileName: reader.paddedString(reader.remaining).replace(/^.*[\\/]/s, ''), isPortable: minorVersion === PORTABLE_VERSION };
  });
}

function readMatching(file: AssemblyFile, entry: Entry, guids: readonly string[]): Pdb {
  const bytes = entry.read();
  const isWindows = startsWith(bytes, MSF_MAGIC);
  if (!isWindows && !startsWith(bytes, 'BSJB')) throw new BadImageError('it is not a PDB');
  const pdb = isWindows ? new WindowsPdb(bytes, entry.path, file.metadata) : new PortablePdb(bytes, entry.path);
  if (!guids.includes(pdb.guid().join())) throw new BadImageError('it belongs to another build');
  return pdb;
}

function readEmbedded({ reader }: DebugEntry): Pdb {
  reader.skip(4);
  const size = reader.u32();
  return new PortablePdb(inflate(reader.take(reader.remaining), size, 'it'), null);
}

/** Tries the file that the user named, the embedded one, and then those beside the assembly. Never throws. */
export function findPdb(file: AssemblyFile): PdbSearch {
  let refusal: string | null = null;
  const attempt = <T>(what: string, read: () => T): T | null => {
    try {
      return read();
    } catch (error) {
      refusal ??= `${what} is ignored: ${(error as Error).message}`;
      return null;
    }
  };
  const expected = attempt('the debug directory', () => expectedPdbs(file)) ?? [];
  const guids = expected.map(({ id }) => id.subarray(0, GUID_BYTES).join());
  const from = (entry: Entry | null | undefined): Pdb | null =>
    entry ? attempt(entry.path, () => readMatching(file, entry, guids)) : null;
  let pdb =
    from(file.givenPdb) ??
    attempt('the embedded PDB', () => debugRecords(file, DebugRecord.EmbeddedPdb).slice(0, 1).map(readEmbedded)[0] ?? null);
  const { entry } = file;
  for (const name of new Set([`${entry?.stem}.pdb`, ...expected.map(({ fileName }) => fileName)])) pdb ??= from(entry?.sibling(name));
  return { pdb, refusal };
}

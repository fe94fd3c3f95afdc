// Portable PDBs, beside an assembly or embedded in it.

import type { AssemblyFile } from './assembly-file.ts';
import { BadImageError, BlobReader, startsWith } from './blob.ts';
import type { Entry } from './containers/archive.ts';
import { inflate } from './containers/compression.ts';
import { Metadata } from './metadata.ts';
import { DirectoryIndex } from './pe.ts';
import { Col, makeToken, Table } from './schema.ts';
import { guidText } from './tables.ts';

enum DebugRecord {
  CodeView = 2,
  EmbeddedPdb = 17,
}

const RECORD_BYTES = 28;
const GUID_BYTES = 16;
const PORTABLE_VERSION = 0x504d;
const DEBUGGER_HIDDEN = 1;
/** The one compilation option of a PDB that unlower makes. */
export const DECOMPILED_OPTION = 'decompiled-by';
export const COMPILATION_OPTIONS = 'b5feec05-8cd0-4a83-96da-466284bb4bd8';

export class Pdb {
  readonly metadata: Metadata;
  /** Null if it is embedded. */
  readonly path: string | null;

  /** Whether unlower made it. Its names are then no evidence of what the author wrote. */
  readonly isDecompiled: boolean;

  constructor(bytes: Uint8Array, path: string | null) {
    this.metadata = new Metadata(new BlobReader(bytes));
    this.path = path;
    this.isDecompiled = this.compilationOptions().has(DECOMPILED_OPTION);
  }

  /** By slot, the names that the author gave. A slot that serves variables of several names has an empty one. */
  localNames(methodToken: number): Map<number, string> {
    const md = this.metadata;
    const names = new Map<number, string>();
    if (this.isDecompiled) return names;
    try {
      for (const scope of md.rowsWhere(Col.LocalScopeMethod, methodToken)) {
        for (const row of md.list(Col.LocalScopeVariableList, scope)) {
          const [slot, name] = [md.get(Col.LocalVariableIndex, row), md.string(Col.LocalVariableName, row)];
          if (md.get(Col.LocalVariableAttributes, row) & DEBUGGER_HIDDEN || /[$<@]/.test(name)) continue;
          names.set(slot, (names.get(slot) ?? name) === name ? name : '');
        }
      }
    } catch (error) {
      // Damaged symbols cost only names.
      if (!(error instanceof BadImageError)) throw error;
    }
    return names;
  }

  /** What Roslyn was told, as in `language-version` and `optimization`. It is empty before Roslyn 3.7, and where it is damaged. */
  compilationOptions(): Map<string, string> {
    const md = this.metadata;
    const options = new Map<string, string>();
    try {
      for (const row of md.rowsWhere(Col.CustomDebugInformationParent, makeToken(Table.Module, 1))) {
        if (guidText(md.guid(Col.CustomDebugInformationKind, row)).toLowerCase() !== COMPILATION_OPTIONS) continue;
        const blob = md.blob(Col.CustomDebugInformationValue, row);
        const words = blob.utf8(blob.remaining).split('\0');
        for (let i = 0; i + 1 < words.length; i += 2) options.set(words[i], words[i + 1]);
      }
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
    }
    return options;
  }
}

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

function readMatching(entry: Entry, guids: readonly string[]): Pdb {
  const bytes = entry.read();
  if (startsWith(bytes, 'Microsoft C/C++ ')) throw new BadImageError('it is a Windows PDB, and only portable ones are read');
  if (!startsWith(bytes, 'BSJB')) throw new BadImageError('it is not a portable PDB');
  const pdb = new Pdb(bytes, entry.path);
  const guid = pdb.metadata.stream('#Pdb')?.take(GUID_BYTES).join() ?? '';
  if (!guids.includes(guid)) throw new BadImageError('it belongs to another build');
  return pdb;
}

function readEmbedded({ reader }: DebugEntry): Pdb {
  reader.skip(4);
  const size = reader.u32();
  return new Pdb(inflate(reader.take(reader.remaining), size, 'it'), null);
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
  const from = (entry: Entry | null | undefined): Pdb | null => (entry ? attempt(entry.path, () => readMatching(entry, guids)) : null);
  let pdb =
    from(file.givenPdb) ??
    attempt('the embedded PDB', () => debugRecords(file, DebugRecord.EmbeddedPdb).slice(0, 1).map(readEmbedded)[0] ?? null);
  const { entry } = file;
  for (const name of new Set([`${entry?.stem}.pdb`, ...expected.map(({ fileName }) => fileName)])) pdb ??= from(entry?.sibling(name));
  return { pdb, refusal };
}

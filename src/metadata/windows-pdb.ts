// A Windows PDB, as the compilers of .NET Framework write by default. Opening one reads only its directory and its id.

import { BadImageError, BlobReader } from './blob.ts';
import { align, type MethodRecords, methodsIn, part, pointsIn, scopesIn, zeroEnded } from './codeview.ts';
import { type DebugScope, Pdb, type SourceDocument, type SourcePoint, unlessDamaged } from './debug-symbols.ts';
import type { Metadata } from './metadata.ts';
import { MultiStreamFile } from './msf.ts';
import { guidText } from './tables.ts';

enum Stream {
  Info = 1,
  Modules = 3,
}

enum Subsection {
  Lines = 0xf2,
  Files = 0xf4,
}

const GUID_AT = 12;
const GUID_BYTES = 16;
const NO_GUID = '00000000-0000-0000-0000-000000000000';
/** Windows allows no longer path. */
const MAX_PATH_BYTES = 32767;

/** The code of one type. */
interface PdbModule {
  readonly symbols: Uint8Array;
  readonly subsections: Uint8Array;
}

interface LineIndex {
  readonly documents: SourceDocument[];
  /** By `section:address`. */
  readonly readers: Map<string, () => SourcePoint[]>;
}

function nameAt(names: Uint8Array, offset: number): string {
  return zeroEnded(new BlobReader(names.subarray(offset, offset + MAX_PATH_BYTES)));
}

function subsectionsOf({ subsections }: PdbModule): { kind: Subsection; bytes: Uint8Array }[] {
  const found: { kind: Subsection; bytes: Uint8Array }[] = [];
  for (const reader = new BlobReader(subsections); reader.remaining > 0; align(reader))
    found.push({ kind: reader.u32(), bytes: reader.take(reader.u32()) });
  return found;
}

export class WindowsPdb extends Pdb {
  readonly metadata = undefined;
  readonly isDecompiled = false;
  private readonly file: MultiStreamFile;
  private readonly assembly: Metadata;
  private cachedMethods: Map<number, MethodRecords> | null = null;
  private cachedLines: LineIndex | null = null;

  constructor(bytes: Uint8Array, path: string, assembly: Metadata) {
    super(path);
    this.file = new MultiStreamFile(bytes);
    this.assembly = assembly;
  }

  guid(): Uint8Array {
    return this.file
      .stream(Stream.Info)
      .take(GUID_AT + GUID_BYTES)
      .subarray(GUID_AT);
  }

  documents(): readonly SourceDocument[] {
    return this.lineIndex.documents;
  }

  sourceLink(): string | null {
    const index = this.namedStreams().get('sourcelink');
    const stream = index === undefined ? null : this.file.stream(index);
    return stream?.utf8(stream.remaining) ?? null;
  }

  sequencePoints(token: number): readonly SourcePoint[] {
    const method = this.methods.get(token);
    return (method && this.lineIndex.readers.get(`${method.section}:${method.address}`)?.()) ?? [];
  }

  scopes(token: number): readonly DebugScope[] {
    const method = this.methods.get(token);
    return method ? scopesIn(method, this.assembly) : [];
  }

  private get methods(): Map<number, MethodRecords> {
    if (this.cachedMethods) return this.cachedMethods;
    // It is kept first, so that damage is met only once.
    this.cachedMethods = new Map();
    for (const { symbols } of this.modules())
      for (const method of unlessDamaged(() => methodsIn(new BlobReader(symbols)), [])) this.cachedMethods.set(method.token, method);
    return this.cachedMethods;
  }

  private get lineIndex(): LineIndex {
    if (this.cachedLines) return this.cachedLines;
    this.cachedLines = { documents: [], readers: new Map() };
    const { documents, readers } = this.cachedLines;
    const streams = this.namedStreams();
    const table = this.file.stream(streams.get('/names') ?? -1);
    // A signature and a version.
    table.skip(8);
    const names = table.take(table.u32());
    const numbers = new Map<number, number>();
    const numberOf = (name: number): number => {
      if (!numbers.has(name)) numbers.set(name, documents.push(this.document(nameAt(names, name), streams)));
      return numbers.get(name) ?? 0;
    };
    for (const module of this.modules()) {
      const subsections = subsectionsOf(module);
      const files = new Map<number, number>();
      const list = new BlobReader(subsections.find(({ kind }) => kind === Subsection.Files)?.bytes ?? new Uint8Array());
      for (; list.remaining > 0; align(list)) {
        files.set(list.position, numberOf(list.u32()));
        // The size of its hash, the algorithm and the hash.
        list.skip(list.u8() + 1);
      }
      for (const { kind, bytes } of subsections) {
        if (kind !== Subsection.Lines) continue;
        const head = new BlobReader(bytes);
        const [address, section] = [head.u32(), head.u16()];
        readers.set(`${section}:${address}`, () => pointsIn(new BlobReader(bytes, head.position), (offset) => files.get(offset) ?? 0));
      }
    }
    return this.cachedLines;
  }

  private document(path: string, streams: ReadonlyMap<string, number>): SourceDocument {
    const reader = this.file.stream(streams.get(`/src/files/${path.toLowerCase()}`) ?? -1);
    if (reader.remaining === 0) return { path, language: NO_GUID, hashAlgorithm: NO_GUID, hash: new Uint8Array(), packed: null };
    // Between them stand the language's vendor and the type of the document.
    const [language, , , hashAlgorithm] = Array.from({ length: 4 }, () => guidText(reader.take(GUID_BYTES)));
    const [hashSize, sourceSize] = reader.remaining > 0 ? [reader.u32(), reader.u32()] : [0, 0];
    return { path, language, hashAlgorithm, hash: reader.take(hashSize), packed: sourceSize > 0 ? reader.take(sourceSize) : null };
  }

  /** The streams' numbers, by their names in lower case. */
  private namedStreams(): Map<string, number> {
    const info = this.file.stream(Stream.Info);
    info.skip(GUID_AT + GUID_BYTES);
    const names = info.take(info.u32());
    const count = info.u32();
    // A hash table's capacity, and its bits for the entries that are present and for those that were deleted.
    info.skip(4);
    info.skip(info.u32() * 4);
    info.skip(info.u32() * 4);
    const streams = new Map<string, number>();
    let total = 0;
    for (let left = count; left > 0; left--) {
      const name = nameAt(names, info.u32());
      total += name.length;
      if (total > names.length) throw new BadImageError('the names of its streams overlap');
      streams.set(name.toLowerCase(), info.u32());
    }
    return streams;
  }

  private modules(): PdbModule[] {
    const header = this.file.stream(Stream.Modules);
    header.skip(24);
    const size = header.u32();
    header.skip(36);
    // By stream, so that no stream is walked twice.
    const modules = new Map<number, PdbModule>();
    for (const list = part(header, size); list.remaining > 0; align(list)) {
      list.skip(34);
      const [index, symbolsSize, oldLinesSize, subsectionsSize] = [list.u16(), list.u32(), list.u32(), list.u32()];
      list.skip(16);
      // The names of the module and of its object file.
      zeroEnded(list);
      zeroEnded(list);
      const stream = this.file.stream(index);
      if (stream.remaining === 0) continue;
      const symbols = stream.take(symbolsSize);
      stream.skip(oldLinesSize);
      modules.set(index, { symbols, subsections: stream.take(subsectionsSize) });
    }
    return [...modules.values()];
  }
}

// Makes a portable PDB for an assembly that has none, with the decompiled sources embedded.

import { keptFileName, projectFiles, safeFileName } from '../emit/project/files.ts';
import { Layout } from '../emit/units.ts';
import { BadImageError } from '../metadata/blob.ts';
import { type ExpectedPdb, expectedPdbs } from '../metadata/pdb.ts';
import { PdbWriter } from '../metadata/write/pdb-writer.ts';
import type { Engine } from './engine.ts';
import { Job, typesTask } from './jobs.ts';
import type { OutputPart, Piece, Report, Task } from './tasks.ts';

/** The host's own are much quicker than any in JavaScript. */
export interface Codecs {
  sha256(bytes: Uint8Array): Uint8Array;
  /** Without a zlib header. */
  deflate(bytes: Uint8Array): Uint8Array;
}

const NO_RECORD =
  'it has no debug directory entry for a PDB, so no debugger would load one: a PDB is matched to its assembly by the id in that entry';
const WINDOWS_RECORD =
  'the assembly was built with a Windows PDB, so the runtime will not read this portable one for stack traces, and a debugger may refuse it';

export class PdbJob extends Job {
  /** The name under which debuggers and the runtime look for it, beside the assembly. */
  readonly fileName: string;
  private readonly expected: ExpectedPdb;
  private readonly writer: PdbWriter;
  private readonly codecs: Codecs;

  /** Throws a `BadImageError` if the assembly could not be matched with any PDB. */
  constructor(engine: Engine, codecs: Codecs) {
    const { file, name } = engine.system.main;
    const records = expectedPdbs(file);
    // A precompiled assembly lists the symbols of its native code first.
    const expected = records.find(({ isPortable }) => isPortable) ?? records.at(-1);
    if (expected === undefined) throw new BadImageError(NO_RECORD);
    const tasks = projectFiles(engine.context, false).map(({ path, types }): Task => {
      const { work, weight } = typesTask(types, Layout.File, '');
      return { work: { kind: 'debug', of: work }, path: `${safeFileName(name)}/${path}`, weight };
    });
    super(engine, tasks, null);
    this.expected = expected;
    this.codecs = codecs;
    this.writer = new PdbWriter(file);
    // The name comes from the input, and must not be that of some other kind of file.
    this.fileName = /^[^.].*\.pdb$/i.test(expected.fileName) ? keptFileName(expected.fileName) : `${safeFileName(name)}.pdb`;
  }

  override get report(): Report {
    const report = super.report;
    return { ...report, notes: [...report.notes, ...(this.expected.isPortable ? [] : [WINDOWS_RECORD])] };
  }

  accept({ path }: Task, piece: Piece): OutputPart[] {
    const bytes = new TextEncoder().encode(this.note(piece));
    if (bytes.length === 0 || piece.debugInfo === undefined) return [];
    const source = { path, size: bytes.length, sha256: this.codecs.sha256(bytes), deflated: this.codecs.deflate(bytes) };
    this.writer.addDocument(source, piece.debugInfo);
    return [];
  }

  finish(): OutputPart[] {
    return [{ path: this.fileName, content: this.writer.finish(this.expected.id) }];
  }
}

// Changes a notes file. A change is made to what the file holds at that moment, under a lock, and replaces it in one step.

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { reasonOf } from '../library/errors.ts';
import { changed, type NotesDocument, notesText } from '../library/notebook/format.ts';
import type { NoteChange, Notes } from '../notes/model.ts';
import { realPathOf, systemReason } from './files.ts';
import type { NotesFile } from './notes-file.ts';
import { OutputError } from './staging.ts';

/** A lock that a killed process left counts as gone after `stale` milliseconds, and a writer waits for longer than that. */
const LOCK = { realpath: false, stale: 15_000, retries: { retries: 400, factor: 1, minTimeout: 50, maxTimeout: 100, randomize: true } };

/** `decide` is given the present notes, while no other writer can change them. If it throws, the file stays as it is. */
export async function updateNotes(file: NotesFile, decide: (notes: Notes) => readonly NoteChange[]): Promise<NotesDocument> {
  // Both hook into the process as they load.
  const [{ default: locks }, { default: writeAtomically }] = await Promise.all([import('proper-lockfile'), import('write-file-atomic')]);
  const failed = (error: unknown): never => {
    throw new OutputError(`${file.path} cannot be written: ${systemReason(error) ?? reasonOf(error)}`);
  };
  // Two paths that lead to one file must take one lock.
  const path = existsSync(file.path) ? realPathOf(file.path) : join(realPathOf(dirname(file.path)), basename(file.path));
  const release = await locks.lock(path, { ...LOCK, onCompromised: () => undefined }).catch(failed);
  try {
    for (;;) {
      const before = file.read();
      const after = changed(before, decide(before.notes));
      // An editor or git takes no lock, and a slow decision may have outlasted ours.
      if (notesText(file.read()) !== notesText(before)) continue;
      await writeAtomically(path, notesText(after)).catch(failed);
      return after;
    }
  } finally {
    await release().catch(() => undefined);
  }
}

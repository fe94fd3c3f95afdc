import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { NotesError, reasonOf } from '../library/errors.ts';
import { NO_NOTES, type NotesDocument, parseNotes } from '../library/notebook/format.ts';
import { systemReason } from './files.ts';

/** A notes file on disk. `notes-writer.ts` changes it. */
export class NotesFile {
  readonly path: string;

  constructor(path: string) {
    this.path = resolve(path);
  }

  /** Throws a `NotesError` that names the file. One that is not there has no notes, if its folder exists and `mayBeNew` is set. */
  read(mayBeNew = true): NotesDocument {
    try {
      return mayBeNew && !existsSync(this.path) && existsSync(dirname(this.path)) ? NO_NOTES : parseNotes(readFileSync(this.path));
    } catch (error) {
      throw new NotesError(`${this.path}: ${systemReason(error) ?? reasonOf(error)}`);
    }
  }
}

// The notes file as text. docs/notes.md describes it, and test/notes/version-1.json must always open.

import type { Note, NoteChange, Notes } from '../../notes/model.ts';
import { withChanges } from '../../notes/model.ts';
import { NotesError, reasonOf } from '../errors.ts';
import { type Fields, jsonText, parseJson } from '../json.ts';

const FORMAT = 'unlower-notes';
const VERSION = 1;
const TEXT_FIELDS = ['name', 'comment', 'code'];

export interface NotesDocument {
  readonly notes: Notes;
  /** The other fields at its top, which are written back as they were. */
  readonly rest: Fields;
}

export const NO_NOTES: NotesDocument = { notes: new Map(), rest: {} };

function entriesOf(value: unknown, what: string): [string, unknown][] {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) throw new NotesError(`${what} must be an object`);
  return Object.entries(value);
}

function noteOf(value: unknown, subject: string): Note {
  const fields = entriesOf(value, `the note on ${subject}`);
  const wrong = fields.find(([field, text]) => TEXT_FIELDS.includes(field) && typeof text !== 'string');
  if (wrong) throw new NotesError(`the ${wrong[0]} of ${subject} must be a string`);
  return Object.fromEntries(fields);
}

/** An empty file has no notes. Throws a `NotesError` for anything that is not a notes file of a known version. */
export function parseNotes(content: Uint8Array | string): NotesDocument {
  const bytes = typeof content === 'string' ? new TextEncoder().encode(content) : content;
  // A decoder would put U+FFFD for each bad byte, and the next save would keep that.
  let text: string;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new NotesError('it is not UTF-8 text');
  }
  if (text.trim() === '') return NO_NOTES;
  if (/^<{7} /m.test(text)) throw new NotesError('it has a merge conflict that is not yet resolved');
  let fields: Fields;
  try {
    fields = parseJson(bytes);
  } catch (error) {
    throw new NotesError(`it is not JSON: ${reasonOf(error)}`);
  }
  const { format, version, assemblies = {}, ...rest } = fields;
  if (format !== FORMAT) throw new NotesError(`it is not a notes file: its "format" is not "${FORMAT}"`);
  if (!Number.isInteger(version) || Number(version) < 1) throw new NotesError('its "version" must be a whole number from 1');
  if (version !== VERSION)
    throw new NotesError(`it has format version ${version}, and this unlower reads only version ${VERSION}; upgrade unlower`);
  const ownNotes = (own: unknown, assembly: string): Map<string, Note> =>
    new Map(entriesOf(own, `the notes on ${assembly}`).map(([subject, note]) => [subject, noteOf(note, subject)]));
  return { notes: new Map(entriesOf(assemblies, '"assemblies"').map(([assembly, own]) => [assembly, ownNotes(own, assembly)])), rest };
}

/** By UTF-16 unit, which no locale changes. */
function sorted<T>(entries: Iterable<[string, T]>, keyOf = (key: string): string => key): [string, T][] {
  return [...entries].sort(([a], [b]) => (keyOf(a) < keyOf(b) ? -1 : keyOf(a) > keyOf(b) ? 1 : 0));
}

/** The same notes always give the same text. A type's notes stand together, so that work on different types merges. */
export function notesText({ notes, rest }: NotesDocument): string {
  const fieldOrder = (field: string): string => (TEXT_FIELDS.includes(field) ? `${TEXT_FIELDS.indexOf(field)}` : `~${field}`);
  const ownObject = (own: ReadonlyMap<string, Note>): Fields =>
    Object.fromEntries(
      sorted(own, (id) => `${id.slice(2)}\0${id}`).map(([id, note]) => [id, Object.fromEntries(sorted(Object.entries(note), fieldOrder))]),
    );
  const assemblies = Object.fromEntries(sorted(notes).map(([assembly, own]) => [assembly, ownObject(own)]));
  return jsonText({ format: FORMAT, version: VERSION, ...rest, assemblies });
}

export function changed(document: NotesDocument, changes: readonly NoteChange[]): NotesDocument {
  return { ...document, notes: withChanges(document.notes, changes) };
}

/** The changes that put these notes into another file. */
export function asChanges(notes: Notes): NoteChange[] {
  return [...notes].flatMap(([assembly, own]) =>
    [...own].map(([subject, { name, comment, code }]) => ({ assembly, subject, name, comment, code })),
  );
}

/** The changes that take these back, for the notes as they are before them. */
export function undoing(notes: Notes, changes: readonly NoteChange[]): NoteChange[] {
  return changes.map(({ assembly, subject, name, comment }) => {
    const old = notes.get(assembly)?.get(subject);
    const restored = (changedTo: unknown, before: string | undefined): string | null | undefined =>
      changedTo === undefined ? undefined : (before ?? null);
    return { assembly, subject, name: restored(name, old?.name), comment: restored(comment, old?.comment), code: old?.code };
  });
}

// The notes file of `unlower ui --notes`, as the page reads and changes it.

import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import { NotesError } from '../library/errors.ts';
import { fieldsOf } from '../library/json.ts';
import { notesText } from '../library/notebook/format.ts';
import type { NotesFile } from '../node/notes-file.ts';
import { updateNotes } from '../node/notes-writer.ts';
import type { NoteChange } from '../notes/model.ts';
import type { ServedNotes } from '../web/served.ts';

const MAX_REQUEST_BYTES = 64 << 20;

function changeOf(value: unknown): NoteChange {
  const { assembly, subject, name, comment, code } = fieldsOf(value);
  const isText = (field: unknown): boolean => field === undefined || field === null || typeof field === 'string';
  if (typeof assembly !== 'string' || typeof subject !== 'string' || ![name, comment, code].every(isText))
    throw new NotesError('a change to the notes is malformed');
  return { assembly, subject, name, comment, code } as NoteChange;
}

/** A POST brings a list of changes. The answer is the file as it then is. */
export async function answerForNotes(file: NotesFile, request: IncomingMessage): Promise<ServedNotes> {
  if (request.method !== 'POST') return { path: file.path, text: notesText(file.read()) };
  if (!(Number(request.headers['content-length']) <= MAX_REQUEST_BYTES))
    throw new NotesError(`the notes of one request may have up to ${MAX_REQUEST_BYTES >> 20} MB`);
  const changes = [await json(request)].flat().map(changeOf);
  return { path: file.path, text: notesText(await updateNotes(file, () => changes)) };
}

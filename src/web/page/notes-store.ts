// Where the page keeps notes: in the file that `unlower ui --notes` named, or else in the browser.

import { changed, notesText, parseNotes } from '../../library/notebook/format.ts';
import type { NoteChange } from '../../notes/model.ts';
import { NOTES_URL, type ServedNotes } from '../served.ts';
import { ask, engine, followedNotes, setFollowedNotes } from './engine.ts';
import { remembering } from './remembering.ts';
import { current, update } from './store.ts';

const STORED_NOTES = 'unlower-notes';

export interface StoredNotes {
  /** Null where they are in the browser. */
  readonly path: string | null;
  readonly text: string;
}

/** Undefined until the host has answered. */
let hasFile: boolean | undefined;

export async function readNotes(): Promise<StoredNotes> {
  const served: ServedNotes | null = hasFile === false ? null : await (await ask(NOTES_URL)).json();
  hasFile = served !== null;
  return served ?? { path: null, text: remembering(() => localStorage.getItem(STORED_NOTES)) ?? '' };
}

/** Makes the engine follow what is stored, and tells whether that had changed. */
export async function followStoredNotes(): Promise<boolean> {
  const { path, text } = await readNotes();
  update({ notes: { ...current().notes, path } });
  if (text === followedNotes()) return false;
  await engine.followNotes(text);
  setFollowedNotes(text);
  return true;
}

/** The changes are applied to what is stored at that moment, so another tab's or program's notes stay. Call `readNotes` first. */
export async function storeChanges(changes: readonly NoteChange[]): Promise<void> {
  const write = (): void => {
    const text = notesText(changed(parseNotes(localStorage.getItem(STORED_NOTES) ?? ''), changes));
    localStorage.setItem(STORED_NOTES, text);
  };
  if (hasFile) await ask(NOTES_URL, { method: 'POST', body: JSON.stringify(changes) });
  // Only a secure context has locks.
  else await (navigator.locks?.request(STORED_NOTES, write) ?? write());
}

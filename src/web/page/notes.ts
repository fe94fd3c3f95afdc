// Renaming and commenting: what is asked of the user, what is stored, and what can be undone.

import { reasonOf } from '../../library/errors.ts';
import { asChanges, notesText, parseNotes, undoing } from '../../library/notebook/format.ts';
import type { NoteChange } from '../../notes/model.ts';
import type { NoteField, NoteSubject, Sheet } from '../model.ts';
import { engine, followedNotes } from './engine.ts';
import { inTurn, save } from './files.ts';
import { followStoredNotes, readNotes, storeChanges } from './notes-store.ts';
import { focusAt, nameAt } from './sheets.ts';
import { current, type NotesState, notify, update } from './store.ts';

type Step = readonly NoteChange[];
type History = Pick<NotesState, 'undo' | 'redo'>;

async function refresh(takesKeys = false): Promise<void> {
  if (!(await followStoredNotes())) return;
  const { place } = current().route;
  const [assemblies, located] = await Promise.all([engine.assemblies(), place && engine.locate(place).catch(reasonOf)]);
  const { route, location, focus } = current();
  // Positions hold only in the text that they were taken from.
  const kept = { token: focus.token, keys: focus.keys, pane: null, takesKeys };
  update({ assemblies, location: route.place === place ? located : location, focus: kept });
}

/** Another tab, an agent or an editor may have changed them. What is wrong with them is told at the next change. */
export function lookForNewNotes(): void {
  if (current().assemblies !== null) inTurn(refresh).catch(() => undefined);
}

/** `record` is given the step that takes the changes back. */
function apply(decide: () => Promise<Step> | Step, record: (back: Step) => History): Promise<void> {
  const isInTree = document.activeElement?.closest('.sidebar') != null || current().notes.prompt?.isFromTree === true;
  return inTurn(async () => {
    await refresh();
    const changes = await decide();
    if (changes.length === 0) return;
    const back = undoing(parseNotes(followedNotes()).notes, changes);
    await storeChanges(changes);
    update({ notes: { ...current().notes, ...record(back), prompt: null } });
    await refresh(!isInTree);
  });
}

function asNewStep(back: Step): History {
  return { undo: [...current().notes.undo, back], redo: [] };
}

/** Rejects with the reason if a rename is refused. */
export function saveNote(subject: NoteSubject, field: NoteField, text: string): Promise<void> {
  return apply(() => engine.noteChanges(subject, field, text), asNewStep);
}

export function retrace(direction: 'undo' | 'redo'): void {
  const record = (back: Step): History => {
    const { undo, redo } = current().notes;
    return direction === 'undo' ? { undo: undo.slice(0, -1), redo: [...redo, back] } : { undo: [...undo, back], redo: redo.slice(0, -1) };
  };
  apply(() => current().notes[direction].at(-1) ?? [], record).catch(notify);
}

export function promptFor(field: NoteField, subject: NoteSubject, isFromTree = false): void {
  inTurn(async () => {
    await refresh();
    const present = await engine.presentNote(subject);
    update({ notes: { ...current().notes, prompt: { field, subject, name: present.name, text: present[field], isFromTree } } });
  }).catch(notify);
}

/** For the name at a position. A comment that is not asked for on a declaration or variable goes to the member around it. */
export function promptAt(field: NoteField, sheet: Sheet, position: number): boolean {
  const name = nameAt(sheet, position);
  const target = name && sheet.targets[name.target];
  const around = { assembly: sheet.place.assembly, token: focusAt(sheet, position, 0).token };
  if (name && target?.place === null && target.declaredAt >= 0 && sheet.language === 'csharp')
    promptFor(field, { place: around, part: sheet.text.slice(name.from, name.to) });
  else if (field === 'comment') promptFor(field, { place: (target?.declaredAt === name?.from && target?.place) || around });
  else if (target?.place) promptFor(field, { place: target.place });
  else notify('To rename something, put the caret on its name. A namespace is renamed in the tree.');
  return true;
}

export async function downloadNotes(): Promise<void> {
  const { text } = await readNotes();
  save('notes.json', new Blob([text.trim() === '' ? notesText(parseNotes(text)) : text], { type: 'application/json' }));
}

/** They are merged into the present ones. */
function uploadNotes(file: File): Promise<void> {
  const read = async (): Promise<Step> => asChanges(parseNotes(new Uint8Array(await file.arrayBuffer())).notes);
  return apply(read, asNewStep).catch((error) => notify(`${file.name}: ${reasonOf(error)}`));
}

export function pickNotes(): void {
  const picker = Object.assign(document.createElement('input'), { type: 'file', accept: '.json' });
  picker.onchange = () => picker.files?.length && uploadNotes(picker.files[0]);
  picker.click();
}

import { useSyncExternalStore } from 'react';
import { reasonOf } from '../../library/errors.ts';
import type { NoteChange } from '../../notes/model.ts';
import type { InstructionKey, Language, Location, NoteField, NoteSubject, OpenAssembly, Place, Relation, Spot } from '../model.ts';
import { parseRoute, type Route } from './route.ts';
import { savedTabs, type Tab } from './tabs.ts';
import { NARROW } from './widgets.tsx';

/** What the panes show as chosen. */
export interface Focus extends Spot {
  readonly token: number;
  readonly keys: readonly InstructionKey[];
  /** The pane in which it was chosen, which stays where it is; null for a jump from elsewhere. */
  readonly pane: number | null;
  /** Where it was chosen, which holds for any pane that shows that language. */
  readonly caret?: { readonly language: Language; readonly at: number };
  /** Whether the keyboard goes to the code once that is shown. */
  readonly takesKeys?: boolean;
}

export interface Inquiry {
  readonly place: Place;
  readonly relation: Relation;
}

export interface Notice {
  readonly id: number;
  readonly text: string;
  readonly action?: { readonly label: string; run(): void };
}

export interface NotePrompt {
  readonly field: NoteField;
  readonly subject: NoteSubject;
  /** What the subject is called now. */
  readonly name: string;
  /** The field's present value. */
  readonly text: string;
  readonly isFromTree: boolean;
}

export interface NotesState {
  /** Of the file that they are saved to. Null where they are kept in the browser. */
  readonly path: string | null;
  /** Each is the changes that take one step back, or forward again. */
  readonly undo: readonly (readonly NoteChange[])[];
  readonly redo: readonly (readonly NoteChange[])[];
  readonly prompt: NotePrompt | null;
}

export interface State {
  readonly route: Route;
  /** Null until the inputs have been read. */
  readonly assemblies: readonly OpenAssembly[] | null;
  /** Of the route's place, or why that cannot be shown. */
  readonly location: Location | string | null;
  readonly focus: Focus;
  /** Why the engine could not start. */
  readonly breakdown: string | null;
  readonly tabs: readonly Tab[];
  /** The id of the current one. */
  readonly tab: number;
  readonly inquiry: Inquiry | null;
  readonly isTreeShown: boolean;
  readonly isSearching: boolean;
  /** The stack trace that was pasted. It is kept out of the address, since it may hold private data. */
  readonly trace: string;
  readonly notices: readonly Notice[];
  readonly notes: NotesState;
}

let state: State = {
  route: parseRoute(window.location.hash),
  assemblies: null,
  location: null,
  focus: { token: 0, keys: [], pane: null },
  breakdown: null,
  ...savedTabs(),
  inquiry: null,
  isTreeShown: !NARROW.matches,
  isSearching: false,
  trace: '',
  notices: [],
  notes: { path: null, undo: [], redo: [], prompt: null },
};
const listeners = new Set<() => void>();
let noticeCount = 0;

export function current(): State {
  return state;
}

export function update(changes: Partial<State>): void {
  state = { ...state, ...changes };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useStore<K extends keyof State>(key: K): State[K] {
  return useSyncExternalStore(subscribe, () => state[key]);
}

export function inquire(place: Place, relation: Relation = 'usages'): void {
  update({ inquiry: { place, relation } });
}

/** Shows a message or an error until it is dismissed. */
export function notify(what: unknown, action?: Notice['action']): void {
  const text = reasonOf(what);
  update({ notices: [...state.notices.filter((notice) => notice.text !== text).slice(-4), { id: noticeCount++, text, action }] });
}

import { useSyncExternalStore } from 'react';
import { reasonOf } from '../../library/errors.ts';
import type { InstructionKey, Location, OpenAssembly, Place } from '../model.ts';
import { parseRoute, type Route } from './route.ts';

/** What the panes show as chosen. */
export interface Focus {
  readonly token: number;
  readonly keys: readonly InstructionKey[];
  /** The pane in which it was chosen, which stays where it is; null for a jump from elsewhere. */
  readonly pane: number | null;
  /** A line of the C#. */
  readonly line?: number;
  /** Where the first pane's caret was when the user left. */
  readonly caret?: number;
}

export interface Notice {
  readonly id: number;
  readonly text: string;
}

export interface State {
  readonly route: Route;
  /** Null until the inputs have been read. */
  readonly assemblies: readonly OpenAssembly[] | null;
  /** Of the route's place, or why that cannot be shown. */
  readonly location: Location | string | null;
  readonly focus: Focus;
  readonly usagesOf: Place | null;
  readonly isSearching: boolean;
  readonly notices: readonly Notice[];
}

let state: State = {
  route: parseRoute(window.location.hash),
  assemblies: null,
  location: null,
  focus: { token: 0, keys: [], pane: null },
  usagesOf: null,
  isSearching: false,
  notices: [],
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

/** Shows a message or an error until it is dismissed. */
export function notify(what: unknown): void {
  const text = reasonOf(what);
  update({ notices: [...state.notices.filter((notice) => notice.text !== text).slice(-4), { id: noticeCount++, text }] });
}

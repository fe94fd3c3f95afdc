import { type KeyboardEvent, type ReactElement, useCallback, useEffect, useRef, useState } from 'react';
import type { Hits, Query } from '../model.ts';
import { engine, Sideline } from './engine.ts';
import { hitRow } from './hit-row.tsx';
import { type Choosing, choosingBy, List, steer } from './list.tsx';
import { goTo } from './navigation.ts';
import { update, useStore } from './store.ts';
import { pause, useAnswer } from './use-answer.ts';
import { Glyph, Message, NARROW, Notes, Tabs } from './widgets.tsx';

const SCOPES = { names: 'Names', literals: 'Literals', code: 'Code' } as const;
const TYPING_PAUSE_MS = 300;
const FIRST_LIMIT = 100;
/** Each time that more is asked for, the limit grows by this factor. */
const GROWTH = 5;
/** Decompiling everything, or a regular expression, may take any time. */
const slowSearches = new Sideline();

async function search(query: Query, signal: AbortSignal): Promise<Hits> {
  if (query.scope !== 'code' && !query.regex) return engine.search(query);
  await pause(TYPING_PAUSE_MS, signal);
  const among = await engine.listed();
  signal.throwIfAborted();
  signal.onabort = () => slowSearches.cancel();
  return slowSearches.run((service) => service.search(query, among));
}

export function SearchDialog(): ReactElement {
  const isOpen = useStore('isSearching');
  const [query, setQuery] = useState<Query>({ text: '', scope: 'names', regex: false, matchCase: false, limit: FIRST_LIMIT });
  const [cursor, setCursor] = useState(0);
  const [enteredEarly, setEnteredEarly] = useState<Choosing | null>(null);
  const dialog = useRef<HTMLDialogElement>(null);
  const input = useRef<HTMLInputElement>(null);
  const { value, error, isPending } = useAnswer(
    useCallback((signal) => (isOpen && query.text.trim() ? search(query, signal) : null), [query, isOpen]),
  );
  const hits = value?.hits ?? [];

  useEffect(() => {
    if (!isOpen) return dialog.current?.close();
    dialog.current?.showModal();
    input.current?.select();
  }, [isOpen]);

  const close = (): void => {
    setEnteredEarly(null);
    update({ isSearching: false });
  };
  const onChoose = (index: number, { inNewTab }: Choosing): void => {
    dialog.current?.close();
    close();
    if (NARROW.matches) update({ isTreeShown: false });
    goTo(hits[index].place, { spot: hits[index].spot, inNewTab, takesKeys: true });
  };
  useEffect(() => {
    if (!enteredEarly || isPending) return;
    setEnteredEarly(null);
    if (cursor < hits.length) onChoose(cursor, enteredEarly);
  });
  const change = (changes: Partial<Query>): void => {
    setQuery({ ...query, limit: FIRST_LIMIT, ...changes });
    if (changes.limit === undefined) setCursor(0);
    setEnteredEarly(null);
    input.current?.focus();
  };
  const hasMore = value !== null && value.total > hits.length;
  const showMore = (): void => change({ limit: query.limit * GROWTH });
  const onMove = (index: number): void => {
    setCursor(index);
    if (index === hits.length - 1 && hasMore && !isPending) showMore();
  };
  const list = { count: hits.length, cursor, onMove, onChoose };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && isPending) setEnteredEarly(choosingBy(event));
    else if (event.key !== 'Home' && event.key !== 'End') steer(event, list);
  };
  // A search of code stops at the limit, and so has not counted the rest.
  const count = !hasMore
    ? `${hits.length} found`
    : query.scope === 'code'
      ? `The first ${hits.length}`
      : `${hits.length} of ${value.total}`;

  return (
    <dialog
      className="search"
      ref={dialog}
      aria-label="Search"
      onCancel={close}
      onClose={({ currentTarget }) => currentTarget.open || close()}
      onPointerDown={({ target }) => target === dialog.current && close()}
    >
      <div className="view" aria-busy={isPending}>
        <label className="query">
          <Glyph name="search" />
          <input
            ref={input}
            aria-label="Search for"
            placeholder="A type, member, string or number"
            spellCheck={false}
            value={query.text}
            onChange={({ target }) => change({ text: target.value })}
            onKeyDown={onKeyDown}
          />
        </label>
        <div className="bar">
          <Tabs label="Search in" names={SCOPES} chosen={query.scope} onChoose={(scope) => change({ scope })} />
          <span className="spacer" />
          <span className="detail">{value && count}</span>
          {hasMore && (
            <button type="button" className="tool more" disabled={isPending} onClick={showMore}>
              Show more
            </button>
          )}
          <button
            type="button"
            className="tool"
            title="Match case"
            aria-pressed={query.matchCase}
            onClick={() => change({ matchCase: !query.matchCase })}
          >
            Aa
          </button>
          <button
            type="button"
            className="tool"
            title="Regular expression"
            aria-pressed={query.regex}
            onClick={() => change({ regex: !query.regex })}
          >
            .*
          </button>
        </div>
        {error && <Message isError>{error}</Message>}
        <Notes notes={value?.notes} />
        {isOpen && <List label="Results" {...list} row={(i) => hitRow(hits[i])} />}
      </div>
    </dialog>
  );
}

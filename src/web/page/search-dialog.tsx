// Search and usages.

import { type HTMLAttributes, type KeyboardEvent, type ReactElement, useCallback, useEffect, useRef, useState } from 'react';
import type { Hit, Hits, Place, Query } from '../model.ts';
import { editorIn } from './code-view.tsx';
import { engine, Sideline } from './engine.ts';
import { List, steer } from './list.tsx';
import { goTo } from './navigation.ts';
import { update, useStore } from './store.ts';
import { pause, useAnswer } from './use-answer.ts';
import { Badge, Glyph, Message, Notes, Tabs, Tool } from './widgets.tsx';

const SCOPES = { names: 'Names', literals: 'Literals', code: 'Code' } as const;
const TYPING_PAUSE_MS = 300;
/** Decompiling everything, or a regular expression, may take any time. */
const slowSearches = new Sideline();

function rowOf({ icon, label, detail, group }: Hit): HTMLAttributes<HTMLDivElement> {
  return {
    title: label,
    children: (
      <>
        <Badge icon={icon} />
        <span className="label">{label}</span>
        <span className="detail">{detail}</span>
        <span className="group">{group}</span>
      </>
    ),
  };
}

function open({ place, key, line }: Hit): void {
  goTo(place, { keys: key === undefined ? [] : [key], line });
}

export function UsagesPanel({ place }: { place: Place }): ReactElement {
  const { value, error, isPending } = useAnswer(useCallback(() => engine.usages(place), [place]));
  const [chosen, setChosen] = useState<Hit | null>(null);
  const hits = value?.hits ?? [];
  const onMove = (index: number): void => {
    setChosen(hits[index]);
    open(hits[index]);
  };
  return (
    <section className="view panel" aria-label="Usages" aria-busy={isPending}>
      <div className="bar">
        <h2>Usages of {value?.subject}</h2>
        <span className="detail">{value && `${value.total} in the open assemblies`}</span>
        <span className="spacer" />
        <Tool glyph="close" title="Close usages" onClick={() => update({ usagesOf: null })} />
      </div>
      {error && <Message isError>{error}</Message>}
      <Notes notes={value?.notes} />
      <List
        label="Usages"
        count={hits.length}
        cursor={chosen ? hits.indexOf(chosen) : -1}
        row={(i) => rowOf(hits[i])}
        onMove={onMove}
        onChoose={onMove}
      />
    </section>
  );
}

async function search(query: Query, signal: AbortSignal): Promise<Hits> {
  if (query.scope !== 'code' && !query.regex) return engine.search(query);
  await pause(TYPING_PAUSE_MS, signal);
  signal.onabort = () => slowSearches.cancel();
  return slowSearches.run((service) => service.search(query));
}

export function SearchDialog(): ReactElement {
  const isOpen = useStore('isSearching');
  const [query, setQuery] = useState<Query>({ text: '', scope: 'names', regex: false, matchCase: false });
  const [cursor, setCursor] = useState(0);
  const [enteredEarly, setEnteredEarly] = useState(false);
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

  const close = (): void => update({ isSearching: false });
  const onChoose = (index: number): void => {
    dialog.current?.close();
    close();
    open(hits[index]);
    editorIn(document.querySelector('.pane'))?.focus();
  };
  useEffect(() => {
    if (!enteredEarly || isPending) return;
    setEnteredEarly(false);
    if (hits.length > 0) onChoose(0);
  });
  const change = (changes: Partial<Query>): void => {
    setQuery({ ...query, ...changes });
    setCursor(0);
    setEnteredEarly(false);
    input.current?.focus();
  };
  const list = { count: hits.length, cursor, onMove: setCursor, onChoose };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Enter' && isPending) setEnteredEarly(query.scope !== 'code');
    else if (event.key !== 'Home' && event.key !== 'End') steer(event, list);
  };

  return (
    <dialog
      className="search"
      ref={dialog}
      aria-label="Search"
      onClose={close}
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
          <span className="detail">
            {value && (value.total > hits.length ? `${hits.length} of ${value.total}` : `${value.total} found`)}
          </span>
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
        {isOpen && <List label="Results" {...list} row={(i) => rowOf(hits[i])} />}
      </div>
    </dialog>
  );
}

import { MergeView, unifiedMergeView } from '@codemirror/merge';
import type { EditorStateConfig, Extension } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { type HTMLAttributes, type ReactElement, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import type { Change, DiffResult } from '../../analysis/answers.ts';
import { escapeInvisible } from '../../csharp/print/literals.ts';
import { capabilityLines } from '../../library/answer-text.ts';
import type { OpenAssembly } from '../model.ts';
import { comparable, likelyPair, type Side, sidesOf } from './diff-sides.ts';
import { forReading, guessedColours } from './editor.ts';
import { Sideline } from './engine.ts';
import { List } from './list.tsx';
import { adjust, goTo } from './navigation.ts';
import { current, useStore } from './store.ts';
import { useAnswer } from './use-answer.ts';
import { Badge, Message, Notes, Split, Tool, useIsNarrow } from './widgets.tsx';

const SIGNS = { added: '+', removed: '−', changed: '~' } as const;
const comparisons = new Sideline();

/** A narrow window has the old lines between the new. */
function SideBySide({ change: { before, after, language } }: { change: Change }): ReactElement {
  const host = useRef<HTMLDivElement>(null);
  const isNarrow = useIsNarrow();
  useEffect(() => {
    const side = (doc: string, label: string, ...more: Extension[]): EditorStateConfig => ({
      doc,
      extensions: [forReading(label), lineNumbers(), EditorView.lineWrapping, language === 'text' ? [] : guessedColours, more],
    });
    const parent = host.current as HTMLDivElement;
    const collapseUnchanged = { margin: 8, minSize: 12 };
    const view = isNarrow
      ? new EditorView({
          parent,
          ...side(after, 'Change', unifiedMergeView({ original: before, mergeControls: false, collapseUnchanged })),
        })
      : new MergeView({ parent, a: side(before, 'Old'), b: side(after, 'New'), collapseUnchanged });
    return () => view.destroy();
  }, [before, after, language, isNarrow]);
  return <div className={isNarrow ? 'editor' : 'merge'} ref={host} />;
}

/** The page is left for each look at the code, and coming back should not start again. */
let latest: { readonly question: string; readonly answer: DiffResult } | null = null;

async function compare(sides: readonly string[][], api: boolean, onProgress: (done: number) => void): Promise<DiffResult> {
  const question = JSON.stringify([sides, api, current().assemblies]);
  if (latest?.question !== question)
    latest = { question, answer: await comparisons.run((service) => service.compare(sides[0], sides[1], api, onProgress)) };
  return latest.answer;
}

/** A type can have one change that its C# shows and another that only its IL does. */
function keyOf({ assembly, id, language }: Change): string {
  return `${assembly} ${id} ${language}`;
}

function rowOf({ change, kind, name, breaking }: Change): HTMLAttributes<HTMLDivElement> {
  const text = escapeInvisible(name);
  const cut = kind === 'assembly' || kind === 'resource' ? -1 : text.replace(/[(<[][^.]*$|[([].*/, '').lastIndexOf('.');
  return {
    title: `${text}: ${change}`,
    'aria-label': `${change} ${text}`,
    children: (
      <>
        <span className={`sign ${change}`}>{SIGNS[change]}</span>
        <Badge icon={kind} />
        <span className="label">{text.slice(cut + 1)}</span>
        <span className="detail">{text.slice(0, Math.max(cut, 0)).replace(/^.*\./, '')}</span>
        {breaking.length > 0 && <span className="group breaking">breaking</span>}
      </>
    ),
  };
}

function Detail({ change, sides }: { change: Change; sides: readonly (readonly OpenAssembly[])[] }): ReactElement {
  const visit = (side: number, token: number): void => {
    const { id } = sides[side].find(({ name }) => name.toLowerCase() === change.assembly.toLowerCase()) ?? sides[side][0];
    goTo({ assembly: id, token }, { takesKeys: true });
  };
  return (
    <div className="view">
      <div className="bar">
        <h2>{escapeInvisible(change.name)}</h2>
        <span className="detail">{sides[1].length > 1 && `in ${escapeInvisible(change.assembly)}`}</span>
        <span className="spacer" />
        <Tool glyph="back" title="Go to it in the old version" disabled={!change.oldToken} onClick={() => visit(0, change.oldToken)}>
          Old
        </Tool>
        <Tool glyph="forward" title="Go to it in the new version" disabled={!change.newToken} onClick={() => visit(1, change.newToken)}>
          New
        </Tool>
      </div>
      <Notes notes={change.breaking.map((reason) => `Breaking: ${reason}`)} />
      <SideBySide change={change} />
    </div>
  );
}

function Check({ name, label }: { name: 'api' | 'breaking'; label: string }): ReactElement {
  const isOn = useStore('route')[name] !== '';
  return (
    <label className="tool">
      <input type="checkbox" checked={isOn} onChange={() => adjust({ [name]: isOn ? '' : '1' })} /> {label}
    </label>
  );
}

function Changes({ all, sides }: { all: readonly Change[]; sides: readonly (readonly OpenAssembly[])[] }): ReactElement {
  const { filter, breaking, row } = useStore('route');
  const fits = (change: Change): boolean =>
    (breaking === '' || change.breaking.length > 0) &&
    `${change.assembly} ${change.name}`.toLowerCase().includes(filter.trim().toLowerCase());
  const changes = all.filter(fits);
  if (changes.length === 0)
    return <Message>{all.length === 0 ? 'No differences.' : `None of the ${all.length} changes fits the filter.`}</Message>;
  const cursor = Math.max(
    changes.findIndex((change) => keyOf(change) === row),
    0,
  );
  const choose = (index: number): void => adjust({ row: keyOf(changes[index]) });
  return (
    <Split
      direction="row"
      share={26}
      narrowShare={35}
      first={
        <List label="Changes" count={changes.length} cursor={cursor} row={(i) => rowOf(changes[i])} onMove={choose} onChoose={choose} />
      }
      second={<Detail change={changes[cursor]} sides={sides} />}
    />
  );
}

function countsOf(changes: readonly Change[]): string {
  const count = (kind: Change['change']): string => `${changes.filter((other) => other.change === kind).length} ${kind}`;
  const breaking = changes.filter((change) => change.breaking.length > 0).length;
  return `${count('added')}, ${count('removed')}, ${count('changed')}; ${breaking} breaking`;
}

function Comparison({ choices, before, after }: { choices: readonly Side[]; before: Side; after: Side }): ReactElement {
  const { api, filter } = useStore('route');
  const [done, setDone] = useState(0);
  const { sides, leftOut } = useMemo(() => comparable(before, after), [before, after]);
  const { value, error, isPending } = useAnswer(
    useCallback(
      (signal) => {
        setDone(0);
        signal.onabort = () => comparisons.cancel();
        const ids = sides.map((side) => side.map(({ id }) => id));
        return compare(ids, api !== '', setDone);
      },
      [sides, api],
    ),
  );
  const result = isPending ? null : value;
  const choose = (which: 'old' | 'new', side: Side): ReactElement => (
    <select
      aria-label={`The ${which} version`}
      value={side.id}
      onChange={({ target }) => adjust({ old: before.id, new: after.id, [which]: target.value })}
    >
      {choices.map(({ id, label }) => (
        <option key={id} value={id}>
          {escapeInvisible(label)}
        </option>
      ))}
    </select>
  );
  const unpaired = leftOut.length > 0 ? [`Open on one side only, and so not compared: ${escapeInvisible(leftOut.join(', '))}`] : [];
  return (
    <div className="view">
      <div className="bar">
        {choose('old', before)}
        <Tool glyph="swap" title="Swap the versions" onClick={() => adjust({ old: after.id, new: before.id })} />
        {choose('new', after)}
      </div>
      <div className="bar wrapping">
        <input
          type="search"
          aria-label="Filter"
          placeholder="Filter by name"
          value={filter}
          onChange={({ target }) => adjust({ filter: target.value })}
        />
        <Check name="api" label="Public API only" />
        <Check name="breaking" label="Breaking only" />
        <span className="spacer" />
        {isPending && <progress aria-label="Comparing" value={done} />}
        {result && <output className="detail">{countsOf(result.changes)}</output>}
      </div>
      <Notes notes={[...unpaired, ...capabilityLines(result?.newlyReaches ?? []).map(escapeInvisible), ...(result?.notes ?? [])]} />
      {error && !isPending && <Message isError>{error}</Message>}
      {result && <Changes all={result.changes} sides={sides} />}
    </div>
  );
}

export function DiffPage({ assemblies }: { assemblies: readonly OpenAssembly[] }): ReactElement {
  const route = useStore('route');
  const choices = useMemo(() => sidesOf(assemblies), [assemblies]);
  const likely = likelyPair(assemblies, choices);
  const [before, after] = [route.old, route.new].map((wanted, side) => choices.find(({ id }) => id === wanted) ?? likely[side]);
  if (!before || !after) return <Message>Open two versions of an assembly or package to compare them: drop each one here.</Message>;
  return <Comparison choices={choices} before={before} after={after} />;
}

import { MergeView } from '@codemirror/merge';
import { lineNumbers } from '@codemirror/view';
import { type HTMLAttributes, type ReactElement, useCallback, useEffect, useRef, useState } from 'react';
import type { Change } from '../../analysis/answers.ts';
import { escapeInvisible } from '../../csharp/print/literals.ts';
import { capabilityLines } from '../../library/answer-text.ts';
import type { OpenAssembly } from '../model.ts';
import { forReading, guessedColours } from './editor.ts';
import { Sideline } from './engine.ts';
import { List } from './list.tsx';
import { adjust, goTo } from './navigation.ts';
import { useStore } from './store.ts';
import { useAnswer } from './use-answer.ts';
import { Badge, Message, Notes, Split, Tool } from './widgets.tsx';

const SIGNS = { added: '+', removed: '−', changed: '~' } as const;
const comparisons = new Sideline();

function SideBySide({ change: { before, after, language } }: { change: Change }): ReactElement {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const side = (doc: string, label: string) => ({
      doc,
      extensions: [forReading(label), lineNumbers(), language === 'text' ? [] : guessedColours],
    });
    const parent = host.current as HTMLDivElement;
    const view = new MergeView({ parent, a: side(before, 'Old'), b: side(after, 'New'), collapseUnchanged: { margin: 8, minSize: 12 } });
    return () => view.destroy();
  }, [before, after, language]);
  return <div className="merge" ref={host} />;
}

/** Two of one name, if there are any. */
function likelyPair(assemblies: readonly OpenAssembly[]): (OpenAssembly | undefined)[] {
  const twins = assemblies.filter(({ name }) => assemblies.filter((other) => other.name === name).length > 1);
  const pair = twins.length > 0 ? twins.filter(({ name }) => name === twins[0].name) : assemblies.slice(0, 2);
  return pair.sort((a, b) => a.version.localeCompare(b.version, 'en', { numeric: true }));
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

export function DiffPage({ assemblies }: { assemblies: readonly OpenAssembly[] }): ReactElement {
  const route = useStore('route');
  const likely = likelyPair(assemblies);
  const [before, after] = [route.old, route.new].map((wanted, side) => (assemblies.find(({ id }) => id === wanted) ?? likely[side])?.id);
  const api = route.api !== '';
  const [done, setDone] = useState(0);
  const [cursor, setCursor] = useState(0);
  const { value, error, isPending } = useAnswer(
    useCallback(
      (signal) => {
        setDone(0);
        setCursor(0);
        signal.onabort = () => comparisons.cancel();
        return before && after ? comparisons.run((service) => service.diff(before, after, api, setDone)) : null;
      },
      [before, after, api],
    ),
  );
  if (!before || !after) return <Message>Open two versions of an assembly to compare them: drop each one here.</Message>;
  const changes = value && !isPending ? value.changes : [];
  const change: Change | undefined = changes[cursor];
  const choose = (side: 'old' | 'new', id: string): ReactElement => (
    <select
      aria-label={`The ${side} version`}
      value={id}
      onChange={({ target }) => adjust({ old: before, new: after, [side]: target.value })}
    >
      {assemblies.map(({ id: own, name, version, path }) => (
        <option key={own} value={own}>
          {escapeInvisible(`${name} ${version} (${path})`)}
        </option>
      ))}
    </select>
  );
  const count = (kind: Change['change']): string => `${changes.filter((other) => other.change === kind).length} ${kind}`;
  const detail = change && (
    <div className="view">
      <div className="bar">
        <h2>{escapeInvisible(change.name)}</h2>
        <span className="spacer" />
        <Tool
          glyph="back"
          title="Go to it in the old version"
          disabled={!change.oldToken}
          onClick={() => goTo({ assembly: before, token: change.oldToken })}
        >
          Old
        </Tool>
        <Tool
          glyph="forward"
          title="Go to it in the new version"
          disabled={!change.newToken}
          onClick={() => goTo({ assembly: after, token: change.newToken })}
        >
          New
        </Tool>
      </div>
      <Notes notes={change.breaking.map((reason) => `Breaking: ${reason}`)} />
      <SideBySide change={change} />
    </div>
  );
  return (
    <div className="view">
      <div className="bar crumbs">
        {choose('old', before)}
        <Tool glyph="swap" title="Swap the versions" onClick={() => adjust({ old: after, new: before })} />
        {choose('new', after)}
        <label className="tool">
          <input type="checkbox" checked={api} onChange={() => adjust({ api: api ? '' : '1' })} /> Public API only
        </label>
        <span className="spacer" />
        {isPending ? (
          <progress aria-label="Comparing" value={done} />
        ) : (
          <span className="detail">{[count('added'), count('removed'), count('changed')].join(', ')}</span>
        )}
      </div>
      <Notes notes={value ? [...capabilityLines(value.newlyReaches).map(escapeInvisible), ...value.notes] : []} />
      {error && <Message isError>{error}</Message>}
      {value && !isPending && changes.length === 0 && <Message>No differences.</Message>}
      {changes.length > 0 && (
        <Split
          direction="row"
          share={26}
          first={
            <List
              label="Changes"
              count={changes.length}
              cursor={cursor}
              row={(i) => rowOf(changes[i])}
              onMove={setCursor}
              onChoose={setCursor}
            />
          }
          second={detail}
        />
      )}
    </div>
  );
}

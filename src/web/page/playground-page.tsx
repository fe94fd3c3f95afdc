import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { type ReactElement, useCallback, useEffect, useRef, useState } from 'react';
import type { Playground } from '../engine/playground.ts';
import type { Experiment, Mistake } from '../model.ts';
import { Connection } from '../rpc.ts';
import { DiagramView } from './diagram.tsx';
import { basics, forReading, guessedColours } from './editor.ts';
import { STOPPED } from './engine.ts';
import { adjust } from './navigation.ts';
import { useStore } from './store.ts';
import { pause, useAnswer } from './use-answer.ts';
import { Message, Split, Tabs } from './widgets.tsx';

const FORMS = { tree: 'Tree', factory: 'Factory calls', outline: 'Outline', text: 'ToString()' } as const;
const TYPING_PAUSE_MS = 150;
const LIMIT_SECONDS = 5;

const EXAMPLES = {
  'A query': { type: 'Func<int, int>', lambda: 'n => (from i in Enumerable.Range(1, n) where i % 2 == 1 select i * i).Sum()', args: '9' },
  'Lifted operators': { type: 'Func<int?, long, long>', lambda: '(a, b) => a + b ?? -1', args: 'null, 2' },
  Interpolation: { type: 'Func<string, string>', lambda: 'name => $"Hello, {name.Trim().ToUpper()}!"', args: '" world "' },
  Overflow: { type: 'Func<int, int>', lambda: 'x => checked(x * 2)', args: 'int.MaxValue' },
};

let worker: Connection<Playground> | null = null;
let queue: Promise<unknown> = Promise.resolve();

/** A call that does not end costs the worker, and the next one starts another. */
async function experiment(type: string, lambda: string, args: string): Promise<Experiment | Mistake> {
  const connection = worker ?? new Connection<Playground>('playground.js');
  if (worker === null) {
    await connection.remote.prepare().catch((error) => {
      connection.stop(STOPPED);
      throw error;
    });
    worker = connection;
  }
  const timer = setTimeout(() => {
    connection.stop(`It was stopped after ${LIMIT_SECONDS} seconds.`);
    worker = null;
  }, LIMIT_SECONDS * 1000);
  return connection.remote.run(type, lambda, args).finally(() => clearTimeout(timer));
}

/** One at a time, so that a call that is stopped does not take the next with it. Null if it was dropped while it waited. */
function inTurn<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T | null> {
  const result = queue.then(() => (signal.aborted ? null : work()));
  queue = result.catch(() => null);
  return result;
}

/** With `onChange` it can be edited. */
function Text({ label, text, onChange }: { label: string; text: string; onChange?: (text: string) => void }): ReactElement {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  useEffect(() => {
    const editing = [
      basics,
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange?.(state.doc.toString())),
    ];
    const extensions = [onChange ? editing : [forReading(label), lineNumbers()], guessedColours];
    view.current = new EditorView({ parent: host.current as HTMLDivElement, extensions });
    return () => view.current?.destroy();
  }, [label, onChange]);
  useEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== text) view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }, [text]);
  return <div className={onChange ? 'editor input' : 'editor'} ref={host} />;
}

const setType = (type: string): void => adjust({ type });
const setLambda = (lambda: string): void => adjust({ lambda });
const setArgs = (args: string): void => adjust({ args });

export function PlaygroundPage(): ReactElement {
  const { type, lambda, args } = useStore('route');
  const [form, setForm] = useState<keyof typeof FORMS>('tree');
  const { value, error, isPending } = useAnswer(
    useCallback(
      (signal) => pause(TYPING_PAUSE_MS, signal).then(() => inTurn(signal, () => experiment(type, lambda, args))),
      [type, lambda, args],
    ),
  );
  const made = value && 'diagram' in value ? value : null;
  const mistake = value && 'code' in value ? `${value.code}: ${value.message}\n\n${value.excerpt}` : error;
  const inputs = (
    <div className="playground">
      <h2>Delegate type</h2>
      <Text label="Delegate type" text={type} onChange={setType} />
      <h2>Lambda</h2>
      <Text label="Lambda" text={lambda} onChange={setLambda} />
      <h2>Arguments</h2>
      <Text label="Arguments" text={args} onChange={setArgs} />
      <h2>Result</h2>
      <output aria-label="Result" className={mistake || made?.outcome.isError ? 'error' : ''}>
        {mistake ?? made?.outcome.text}
      </output>
      <h2>Examples</h2>
      <div className="examples">
        {Object.entries(EXAMPLES).map(([name, example]) => (
          <button type="button" className="button" key={name} onClick={() => adjust(example)}>
            {name}
          </button>
        ))}
      </div>
    </div>
  );
  const shown = made && (form === 'tree' ? made.diagram : null);
  const outputs = (
    <div className="view" aria-busy={isPending}>
      <div className="bar">
        <Tabs label="Form" names={FORMS} chosen={form} onChoose={setForm} />
      </div>
      {mistake && <Message>The tree shows once the lambda compiles.</Message>}
      {typeof shown === 'string' ? <Message>{shown}</Message> : shown && <DiagramView label="Expression tree" diagram={shown} />}
      {made && form !== 'tree' && <Text key={form} label={FORMS[form]} text={made.forms[form]} />}
    </div>
  );
  return <Split direction="row" share={34} first={inputs} second={outputs} />;
}

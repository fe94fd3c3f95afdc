import { Fragment, type ReactElement, useCallback, useMemo, useState } from 'react';
import type { Mistake, PlaygroundField } from '../model.ts';
import { DiagramView } from './diagram.tsx';
import { caller, reader } from './experiments.ts';
import { adjust } from './navigation.ts';
import { useStore } from './store.ts';
import { TextField } from './text-field.tsx';
import { pause, useAnswer } from './use-answer.ts';
import { Message, Split, Tabs } from './widgets.tsx';

const FORMS = { tree: 'Tree', factory: 'Factory calls', outline: 'Outline', text: 'ToString()' } as const;
const TYPING_PAUSE_MS = 150;

const FIELDS = (
  [
    ['type', 'Delegate type', 'Inferred from the lambda'],
    ['variables', 'Outside variables', 'One on each line, as in int k = 2'],
    ['lambda', 'Lambda', ''],
    ['args', 'Arguments', ''],
  ] satisfies [PlaygroundField, string, string][]
).map(([field, label, hint]) => ({ field, label, hint, onChange: (text: string): void => adjust({ [field]: text }) }));

const EXAMPLES = {
  'A query': { type: 'Func<int, int>', lambda: 'n => (from i in Enumerable.Range(1, n) where i % 2 == 1 select i * i).Sum()', args: '9' },
  'A closure': {
    type: 'Func<int, int[]>',
    variables: 'int[] primes = { 2, 3, 5, 7 }',
    lambda: 'k => primes.Where(p => p > k).ToArray()',
    args: '2',
  },
  'Lifted operators': { type: 'Func<int?, long, long>', lambda: '(a, b) => a + b ?? -1', args: 'null, 2' },
  Interpolation: { type: 'Func<string, string>', lambda: 'name => $"Hello, {name.Trim().ToUpper()}!"', args: '" world "' },
  Overflow: { type: 'Func<int, int>', lambda: 'x => checked(x * 2)', args: 'int.MaxValue' },
};

function textOf({ field, line, column, code, message }: Mistake): string {
  return `${FIELDS.find((own) => own.field === field)?.label} (${line},${column}): ${code}: ${message}`;
}

export function PlaygroundPage(): ReactElement {
  const { type, variables, lambda, args } = useStore('route');
  const inputs = useMemo(() => ({ type, variables, lambda, args }), [type, variables, lambda, args]);
  const [form, setForm] = useState<keyof typeof FORMS>('tree');
  const read = useAnswer(
    useCallback((signal) => pause(TYPING_PAUSE_MS, signal).then(() => reader.run(signal, (own) => own.describe(inputs))), [inputs]),
  );
  const called = useAnswer(
    useCallback((signal) => pause(TYPING_PAUSE_MS, signal).then(() => caller.run(signal, (own) => own.call(inputs))), [inputs]),
  );
  const made = read.value && 'diagram' in read.value ? read.value : null;
  const [mistake = null] = [read, called].flatMap(({ value, isPending }) => (value && 'code' in value && !isPending ? value : []));
  const result = called.value && 'text' in called.value ? called.value : null;
  const isRunning = called.isPending && !mistake;
  const fault = mistake ? textOf(mistake) : (called.error ?? (result?.isError ? result.text : null));
  const fields = (
    <div className="playground">
      {FIELDS.map(({ field, ...rest }) => (
        <Fragment key={field}>
          <h2>{rest.label}</h2>
          <TextField {...rest} text={inputs[field]} mistake={mistake?.field === field ? mistake : null} />
        </Fragment>
      ))}
      <h2>Result</h2>
      <output aria-label="Result" className={isRunning ? 'detail' : fault ? 'error' : ''}>
        {isRunning ? 'Running…' : (fault ?? result?.text)}
      </output>
      <h2>Examples</h2>
      <div className="examples">
        {Object.entries(EXAMPLES).map(([name, example]) => (
          <button type="button" className="button" key={name} onClick={() => adjust({ variables: '', ...example })}>
            {name}
          </button>
        ))}
      </div>
    </div>
  );
  const shown = made && (form === 'tree' ? made.diagram : null);
  const outputs = (
    <div className="view" aria-busy={read.isPending}>
      <div className="bar">
        <Tabs label="Form" names={FORMS} chosen={form} onChoose={setForm} />
      </div>
      {read.error && <Message isError>{read.error}</Message>}
      {read.value && !made && <Message>The tree shows once the lambda compiles.</Message>}
      {typeof shown === 'string' ? <Message>{shown}</Message> : shown && <DiagramView label="Expression tree" diagram={shown} />}
      {made && form !== 'tree' && <TextField key={form} label={FORMS[form]} text={made.forms[form]} />}
    </div>
  );
  return <Split direction="row" share={34} narrowShare={68} first={fields} second={outputs} />;
}

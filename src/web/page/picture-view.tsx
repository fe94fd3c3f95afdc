import { type ReactElement, useCallback, useMemo, useState } from 'react';
import { type InstructionKey, instructionKey, type Location, methodOfKey } from '../model.ts';
import { DiagramView } from './diagram.tsx';
import { engine } from './engine.ts';
import { follow } from './navigation.ts';
import { VIEWS } from './route.ts';
import { useStore } from './store.ts';
import { useAnswer } from './use-answer.ts';
import { Message } from './widgets.tsx';

export function PictureView({ location, kind, pane }: { location: Location; kind: 'flow' | 'tree'; pane: number }): ReactElement {
  const { assembly } = location.sheet;
  const { token, keys, caret } = useStore('focus');
  const { version } = useStore('route');
  const assemblies = useStore('assemblies');
  // A flow graph is that of a method, and is not drawn again for each step within it.
  const method = keys.length > 0 ? methodOfKey(keys[0]) : 0;
  const methodKeys = useMemo(() => (method === 0 ? [] : [instructionKey(method, 0)]), [method]);
  const deciding = kind === 'flow' ? methodKeys : keys;
  const at = kind === 'tree' && caret?.language === 'csharp' && version === '' ? caret.at : 0;
  const subject = `${kind} ${assembly} ${token} ${deciding}`;
  const [picked, setPicked] = useState({ subject: '', choice: 0 });
  const choice = picked.subject === subject ? picked.choice : null;
  const { value, error, isPending } = useAnswer(
    useCallback(
      () => assemblies && engine.picture(kind, { assembly, token }, { choice, keys: deciding, caret: at }),
      [assemblies, kind, assembly, token, choice, deciding, at],
    ),
  );
  const isLit = useCallback((own: readonly InstructionKey[]) => own.some((one) => keys.includes(one)), [keys]);
  const onChoose = (own: readonly InstructionKey[]): void => follow(location.sheet, { token, keys: own, pane });
  const chooser = value && value.choices.length > 0 && (
    <select aria-label="Picture" value={value.chosen} onChange={({ target }) => setPicked({ subject, choice: target.selectedIndex })}>
      {[...value.choices.entries()].map(([index, name]) => (
        <option key={index} value={index}>
          {name}
        </option>
      ))}
    </select>
  );
  return (
    <div className="view" aria-busy={isPending}>
      {error && <Message isError>{error}</Message>}
      {typeof value?.diagram === 'string' && chooser && <div className="bar">{chooser}</div>}
      {typeof value?.diagram === 'string' && <Message>{value.diagram}</Message>}
      {typeof value?.diagram === 'object' && (
        <DiagramView label={VIEWS[kind]} diagram={value.diagram} isLit={isLit} onChoose={onChoose}>
          {chooser}
        </DiagramView>
      )}
    </div>
  );
}

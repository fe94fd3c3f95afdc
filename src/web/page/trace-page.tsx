import { type ReactElement, useCallback, useEffect, useState } from 'react';
import { readTrace } from '../../analysis/trace/frames.ts';
import type { OpenAssembly } from '../model.ts';
import { engine } from './engine.ts';
import { type Choosing, List } from './list.tsx';
import { goTo, step } from './navigation.ts';
import { current, update, useStore } from './store.ts';
import { pause, useAnswer } from './use-answer.ts';
import { Message, Notes, Split } from './widgets.tsx';

const TYPING_PAUSE_MS = 150;
/** Enough of a pasted text to tell whether it has a trace. */
const PEEK_LENGTH = 1 << 16;

/** A stack trace that is pasted anywhere but into a field opens this page. */
export function usePastedTraces(): void {
  useEffect(() => {
    const onPaste = ({ target, clipboardData }: ClipboardEvent): void => {
      const text = clipboardData?.getData('text/plain') ?? '';
      const { route, isSearching } = current();
      const isInField = route.page === 'playground' || isSearching || (target as Element).closest?.('input, textarea');
      if (isInField || !readTrace(text.slice(0, PEEK_LENGTH)).some(({ frame }) => frame !== null)) return;
      update({ trace: text });
      if (route.page !== 'trace') step({ page: 'trace' });
    };
    addEventListener('paste', onPaste, true);
    return () => removeEventListener('paste', onPaste, true);
  }, []);
}

export function TracePage({ assemblies }: { assemblies: readonly OpenAssembly[] }): ReactElement {
  const text = useStore('trace');
  const [cursor, setCursor] = useState(0);
  const { value, error, isPending } = useAnswer(
    useCallback(
      (signal) => (text.trim() && assemblies.length > 0 ? pause(TYPING_PAUSE_MS, signal).then(() => engine.trace(text)) : null),
      [text, assemblies],
    ),
  );
  const rows = value?.rows ?? [];
  const onChoose = (index: number, { inNewTab }: Choosing): void => {
    const { hit } = rows[index];
    setCursor(index);
    if (hit) goTo(hit.place, { spot: hit.spot, inNewTab, takesKeys: true });
  };
  const field = (
    <textarea
      className="trace-text"
      aria-label="Stack trace"
      placeholder="Paste a stack trace from .NET, Mono or Unity. It may be inside log lines or JSON."
      spellCheck={false}
      wrap="off"
      value={text}
      onChange={({ target }) => update({ trace: target.value })}
    />
  );
  const frames = (
    <div className="view trace" aria-busy={isPending}>
      {assemblies.length === 0 && <Message>Open the assemblies that the trace is of: drop them here.</Message>}
      {error && <Message isError>{error}</Message>}
      <Notes notes={value?.notes} />
      <List
        label="Frames"
        count={rows.length}
        cursor={Math.min(cursor, rows.length - 1)}
        row={(i) => ({ title: rows[i].text.trim(), children: <span className={`label ${rows[i].kind}`}>{rows[i].text}</span> })}
        onMove={setCursor}
        onChoose={onChoose}
      />
    </div>
  );
  return <Split direction="column" share={22} narrowShare={22} first={field} second={frames} />;
}

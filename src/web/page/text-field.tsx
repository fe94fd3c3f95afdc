import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { type EditorState, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { type ReactElement, useEffect, useRef } from 'react';
import type { Mistake } from '../model.ts';
import { basics, forReading, guessedColours } from './editor.ts';

const blame = StateEffect.define<Mistake | null>();

/** The word at fault, or one character. What is missing at the end is marked on the last that there is. */
function markOf(state: EditorState, mistake: Mistake | null): DecorationSet {
  if (mistake === null || state.doc.length === 0) return Decoration.none;
  const line = state.doc.line(Math.min(mistake.line, state.doc.lines));
  const from = Math.max(Math.min(line.from + mistake.column - 1, line.from + line.text.trimEnd().length - 1), 0);
  const to = Math.max(state.wordAt(from + 1)?.from === from ? (state.wordAt(from + 1)?.to ?? 0) : 0, from + 1);
  return Decoration.set(Decoration.mark({ class: 'mistake', attributes: { title: mistake.message } }).range(from, to));
}

const mistakes = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, state, changes }) =>
    effects.reduce((kept, effect) => (effect.is(blame) ? markOf(state, effect.value) : kept), marks.map(changes)),
  provide: (field) => EditorView.decorations.from(field),
});

interface TextProps {
  readonly label: string;
  readonly text: string;
  /** With it, the text can be edited. */
  readonly onChange?: (text: string) => void;
  readonly hint?: string;
  readonly mistake?: Mistake | null;
}

export function TextField({ label, text, onChange, hint = '', mistake = null }: TextProps): ReactElement {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  useEffect(() => {
    const editing = [
      basics,
      history(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      placeholder(hint),
      mistakes,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange?.(state.doc.toString())),
    ];
    const extensions = [onChange ? editing : [forReading(label), lineNumbers()], guessedColours];
    view.current = new EditorView({ parent: host.current as HTMLDivElement, extensions });
    return () => view.current?.destroy();
  }, [label, hint, onChange]);
  useEffect(() => {
    const doc = view.current?.state.doc;
    if (doc && doc.toString() !== text) view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }, [text]);
  useEffect(() => view.current?.dispatch({ effects: blame.of(mistake) }), [mistake]);
  return <div className={onChange ? 'editor input' : 'editor'} ref={host} />;
}

import { type ReactElement, useCallback, useEffect, useId, useRef, useState } from 'react';
import { reasonOf } from '../../library/errors.ts';
import type { NoteField } from '../model.ts';
import { engine } from './engine.ts';
import { downloadNotes, pickNotes, promptFor, retrace, saveNote } from './notes.ts';
import { current, type NotePrompt, notify, update, useStore } from './store.ts';
import { useAnswer } from './use-answer.ts';
import { Glyph, Message } from './widgets.tsx';

const MAX_UNUSED_SHOWN = 200;

function Prompt({ field, subject, name, text }: NotePrompt): ReactElement {
  const dialog = useRef<HTMLDialogElement>(null);
  const input = useRef<HTMLTextAreaElement>(null);
  const [refusal, setRefusal] = useState('');
  const [isBusy, setIsBusy] = useState(false);
  useEffect(() => {
    const shown = dialog.current;
    const opener = document.activeElement as HTMLElement | null;
    shown?.showModal();
    if (field === 'name') input.current?.select();
    else input.current?.setSelectionRange(text.length, text.length);
    return () => opener?.focus();
  }, [field, text]);
  const close = (): void => update({ notes: { ...current().notes, prompt: null } });
  const submit = (): void => {
    const typed = input.current?.value ?? '';
    if (typed === text) close();
    else if (!isBusy) {
      setIsBusy(true);
      saveNote(subject, field, typed)
        .catch((error) => setRefusal(`Not saved: ${reasonOf(error)}`))
        .finally(() => setIsBusy(false));
    }
  };
  const title = field === 'name' ? `Rename ${name}` : `Comment on ${name}`;
  return (
    <dialog className="prompt" ref={dialog} aria-label={title} aria-busy={isBusy} onClose={close}>
      <b>{title}</b>
      <textarea
        ref={input}
        aria-label={field === 'name' ? 'New name' : 'Comment'}
        rows={field === 'name' ? 1 : 4}
        spellCheck={field !== 'name'}
        defaultValue={text}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing || (event.shiftKey && field === 'comment')) return;
          event.preventDefault();
          submit();
        }}
      />
      {refusal && <Message isError>{refusal}</Message>}
      <footer>
        <span>{field === 'name' ? 'An empty name restores the original.' : 'Shift+Enter starts a new line.'}</span>
        <button type="button" className="button" onClick={close}>
          Cancel
        </button>
        <button type="button" className="button primary" onClick={submit}>
          Save
        </button>
      </footer>
    </dialog>
  );
}

function useUndoKeys(): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const key = event.key.toLowerCase();
      const isTyping = event.target instanceof Element && event.target.closest('input, textarea, dialog') !== null;
      if (!(event.ctrlKey || event.metaKey) || event.altKey || isTyping || (key !== 'z' && key !== 'y')) return;
      event.preventDefault();
      retrace(key === 'y' || event.shiftKey ? 'redo' : 'undo');
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}

export function NotesMenu(): ReactElement {
  const { path, undo, redo, prompt } = useStore('notes');
  const { place } = useStore('route');
  const assemblies = useStore('assemblies');
  const { value: unused } = useAnswer(useCallback(() => assemblies && engine.unusedNotes(), [assemblies]));
  const id = useId();
  useUndoKeys();
  const action = (label: string, run: () => void, isEnabled = true): ReactElement => (
    <button type="button" className="button" disabled={!isEnabled} popoverTarget={id} popoverTargetAction="hide" onClick={run}>
      {label}
    </button>
  );
  const prompting = (field: NoteField) => () => place && promptFor(field, { place });
  return (
    <>
      <button type="button" className="tool" title="Rename (F2), comment (Shift+F2), and keep or share those notes" popoverTarget={id}>
        <Glyph name="notes" />
        <span className="caption">{unused?.length ? `Notes (${unused.length} unused)` : 'Notes'}</span>
      </button>
      <div className="menu notebook" id={id} popover="auto">
        <div>
          {action('Rename', prompting('name'))}
          {action('Comment', prompting('comment'))}
          {action('Undo', () => retrace('undo'), undo.length > 0)}
          {action('Redo', () => retrace('redo'), redo.length > 0)}
          {action('Download', () => downloadNotes().catch(notify))}
          {action('Upload', pickNotes)}
        </div>
        <p>{path === null ? 'Notes are kept in this browser.' : `Notes are saved to ${path}.`} The assemblies are never changed.</p>
        {unused?.length ? <pre>{unused.slice(0, MAX_UNUSED_SHOWN).join('\n')}</pre> : null}
      </div>
      {prompt && <Prompt {...prompt} />}
    </>
  );
}

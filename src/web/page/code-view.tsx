import { EditorState } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type ReactElement, useCallback, useEffect, useLayoutEffect, useMemo, useRef } from 'react';
import type { Language, Location, Sheet } from '../model.ts';
import { basics } from './editor.ts';
import { engine } from './engine.ts';
import { save } from './files.ts';
import { light, sheetEditor } from './sheet-editor.ts';
import { linkedTo, positionOf } from './sheets.ts';
import { current, useStore } from './store.ts';
import { useAnswer } from './use-answer.ts';
import { Message, Notes, Tool } from './widgets.tsx';

/** The room left above a place that is scrolled to. */
const MARGIN = 110;
const IMAGE = /\.(png|jpe?g|gif|bmp|ico|webp)$/i;

function isInView(view: EditorView, position: number): boolean {
  const { scrollTop, clientHeight } = view.scrollDOM;
  const { top, bottom } = view.lineBlockAt(position);
  return top >= scrollTop && bottom <= scrollTop + clientHeight;
}

export function editorIn(pane: Element | null): EditorView | null {
  const editor = pane?.querySelector<HTMLElement>('.cm-editor');
  return editor ? EditorView.findFromDOM(editor) : null;
}

/** Makes what the user has scrolled to their place, so that another view opens there. */
export function keepPlace(pane: Element | null): void {
  const view = editorIn(pane);
  // Asking for a line by its height first carries out any scroll that is still due.
  const top = view?.lineBlockAtHeight(view.scrollDOM.scrollTop + MARGIN);
  if (view && top && !isInView(view, view.state.selection.main.head))
    view.dispatch({ selection: { anchor: top.from }, userEvent: 'select' });
}

function ResourceBar({ file: { name, bytes } }: { file: NonNullable<Sheet['file']> }): ReactElement {
  const blob = useMemo(() => new Blob([bytes as Uint8Array<ArrayBuffer>], { type: 'application/octet-stream' }), [bytes]);
  const image = useMemo(() => (IMAGE.test(name) ? URL.createObjectURL(blob) : ''), [name, blob]);
  useEffect(() => () => URL.revokeObjectURL(image), [image]);
  return (
    <div className="resource">
      <Tool glyph="save" title="Save this resource" onClick={() => save(name, blob)}>
        Save {bytes.length} bytes
      </Tool>
      {image && <img src={image} alt={name} />}
    </div>
  );
}

export function CodeView({ location, language, pane }: { location: Location; language: Language; pane: number }): ReactElement {
  const { assembly, token } = location.sheet;
  const assemblies = useStore('assemblies');
  const focus = useStore('focus');
  const {
    value: sheet,
    error,
    isPending,
  } = useAnswer(useCallback(() => assemblies && engine.sheet({ assembly, token }, language), [assemblies, assembly, token, language]));
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<{ view: EditorView; sheet: Sheet | null } | null>(null);

  useLayoutEffect(() => {
    const view = new EditorView({ parent: host.current as HTMLDivElement, extensions: basics });
    editor.current = { view, sheet: null };
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const shown = editor.current;
    if (!shown || !sheet || isPending) return;
    const { view } = shown;
    const isNew = shown.sheet !== sheet;
    if (isNew) view.setState(EditorState.create({ doc: sheet.text, extensions: sheetEditor(sheet, pane) }));
    shown.sheet = sheet;
    view.dispatch({ effects: light.of(linkedTo(sheet, focus)) });
    if (!isNew && focus.pane === pane) return;
    const { doc } = view.state;
    const { anchors } = current().location as Location;
    const line = language === 'csharp' && focus.line ? doc.line(Math.min(focus.line, doc.lines)).from : undefined;
    const anchor = Math.min((pane === 0 ? focus.caret : undefined) ?? line ?? positionOf(sheet, focus, anchors), doc.length);
    const isNearTop = doc.lineAt(anchor).number * view.defaultLineHeight < view.scrollDOM.clientHeight / 2;
    const stays = !isNew && focus.pane !== null && isInView(view, anchor);
    const scroll = EditorView.scrollIntoView(isNearTop ? 0 : doc.lineAt(anchor).from, { y: 'start', yMargin: MARGIN });
    view.dispatch({ selection: { anchor }, effects: stays ? [] : scroll });
  }, [sheet, isPending, focus, language, pane]);

  return (
    <div className="view" aria-busy={isPending}>
      {error && <Message isError>{error}</Message>}
      <Notes notes={sheet?.notes} />
      {sheet?.file && <ResourceBar file={sheet.file} />}
      <div className="editor" ref={host} hidden={!sheet} />
    </div>
  );
}

import { EditorState } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { type ReactElement, useCallback, useLayoutEffect, useRef } from 'react';
import type { Language, Location, Sheet } from '../model.ts';
import { basics } from './editor.ts';
import { engine } from './engine.ts';
import { ResourceView } from './resource-view.tsx';
import { dialectOf } from './route.ts';
import { light, sheetEditor } from './sheet-editor.ts';
import { litBy, positionOf } from './sheets.ts';
import { current, type Focus, useStore } from './store.ts';
import { useAnswer } from './use-answer.ts';
import { Message, Notes } from './widgets.tsx';

/** The room left above a place that is scrolled to. */
const MARGIN = 110;
/** Each focus takes the keyboard once, and not again when the view or its options change. */
const served = new WeakSet<Focus>();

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

export function CodeView({ location, language, pane }: { location: Location; language: Language; pane: number }): ReactElement {
  const { assembly, token } = location.sheet;
  const assemblies = useStore('assemblies');
  const focus = useStore('focus');
  const { version, lowered, simplify } = useStore('route');
  const ask = useCallback(
    () => assemblies && engine.sheet({ assembly, token }, language, dialectOf({ version, lowered, simplify })),
    [assemblies, assembly, token, language, version, lowered, simplify],
  );
  const { value: sheet, error, isPending } = useAnswer(ask);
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
    const { anchors } = current().location as Location;
    const lit = litBy(sheet, focus, anchors, sheet.file !== undefined || (language === 'csharp' && version === ''));
    view.dispatch({ effects: light.of(lit) });
    if (!isNew && focus.pane === pane) return;
    if (focus.takesKeys && pane === 0 && !served.has(focus)) view.focus();
    if (pane === 0) served.add(focus);
    const { doc } = view.state;
    const caret = focus.caret?.language === language ? focus.caret.at : undefined;
    const anchor = Math.min(caret ?? lit[0]?.from ?? positionOf(sheet, focus.token, anchors), doc.length);
    const isNearTop = doc.lineAt(anchor).number * view.defaultLineHeight < view.scrollDOM.clientHeight / 2;
    const stays = !isNew && focus.pane !== null && [anchor, lit.at(-1)?.from ?? anchor].every((at) => isInView(view, at));
    // What is lit may be far along its line.
    const across = lit.length > 0 ? anchor : doc.lineAt(anchor).from;
    const [y, yMargin] = stays ? (['nearest', 0] as const) : isNearTop ? (['end', 0] as const) : (['start', MARGIN] as const);
    const scroll = EditorView.scrollIntoView(across, { y, yMargin, xMargin: view.scrollDOM.clientWidth / 3 });
    view.dispatch({ selection: { anchor }, effects: scroll });
  }, [sheet, isPending, focus, language, version, pane]);

  return (
    <div className="view" aria-busy={isPending}>
      {error && <Message isError>{error}</Message>}
      <Notes notes={sheet?.notes} />
      {sheet && <ResourceView sheet={sheet} />}
      <div className="editor" ref={host} hidden={!sheet?.text} />
    </div>
  );
}

// A sheet in CodeMirror: colours, links, folding and hovers.

import { codeFolding, foldGutter, foldKeymap, foldService } from '@codemirror/language';
import { searchPanelOpen } from '@codemirror/search';
import { type EditorState, type Extension, type Range, StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView, highlightActiveLineGutter, hoverTooltip, keymap, lineNumbers } from '@codemirror/view';
import { COLOURS, type Hover, type NoteField, type Place, type Sheet } from '../model.ts';
import { COLOUR_MARKS, forReading } from './editor.ts';
import { engine } from './engine.ts';
import { MIDDLE_BUTTON } from './list.tsx';
import { follow, goTo } from './navigation.ts';
import { promptAt } from './notes.ts';
import { firstReaching, focusAt, nameAt, type Stretch } from './sheets.ts';
import { inquire } from './store.ts';

const LINK = Decoration.mark({ class: 'link' });
const SAME = Decoration.mark({ class: 'same' });
/** What is meant on a lit line, where that is not all of it. */
const PART = Decoration.mark({ class: 'part-lit' });
const LIT = Decoration.line({ class: 'lit' });

/** A click on a name waits this long, in case it is the first of two that select the name. */
const DOUBLE_CLICK_MS = 250;

export const light = StateEffect.define<readonly Stretch[]>();

function linesOf({ doc }: EditorState, stretches: readonly Stretch[]): DecorationSet {
  const starts = new Set<number>();
  for (const { from, to } of stretches) for (let at = from; at <= to; at = doc.lineAt(at).to + 1) starts.add(doc.lineAt(at).from);
  const parts = stretches.filter(({ from, to }) => from < to && doc.lineAt(from).text.trim().length > to - from + 1);
  return Decoration.set([...[...starts].map((start) => LIT.range(start)), ...parts.map(({ from, to }) => PART.range(from, to))], true);
}

const litLines = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lines, { effects, state }) => effects.reduce((kept, effect) => (effect.is(light) ? linesOf(state, effect.value) : kept), lines),
  provide: (field) => EditorView.outerDecorations.from(field),
});

/** Only what is in view is marked, so that a huge type costs no more than a small one. */
function marks(triples: Int32Array, markFor: (view: EditorView) => (value: number, from: number) => Decoration | null): Extension {
  return EditorView.decorations.of((view) => {
    const markOf = markFor(view);
    const ranges: Range<Decoration>[] = [];
    for (const { from, to } of view.visibleRanges) {
      for (let i = firstReaching(triples, from); triples[i] <= to; i += 3) {
        const mark = markOf(triples[i + 2], triples[i]);
        if (mark) ranges.push(mark.range(triples[i], triples[i + 1]));
      }
    }
    return Decoration.set(ranges, true);
  });
}

/** A line folds the block that opens on the next. */
function folding({ text }: Sheet): Extension {
  const opening = /\n( *)\{\n/y;
  const service = foldService.of((_state, _start, end) => {
    opening.lastIndex = end;
    const indent = opening.exec(text)?.[1];
    const closing = indent === undefined ? -1 : text.indexOf(`\n${indent}}`, end);
    return closing < 0 ? null : { from: end, to: text.indexOf('}', closing) + 1 };
  });
  return [service, codeFolding({ placeholderText: '{ … }' }), foldGutter({ openText: '▾', closedText: '▸' }), keymap.of(foldKeymap)];
}

function element(tag: string, className: string, ...children: (string | Node)[]): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function hoverCard({ icon, signature, home, docs }: Hover, place: Place): HTMLElement {
  const action = (label: string, onclick: () => void): HTMLElement => Object.assign(element('button', '', label), { onclick });
  return element(
    'div',
    'card',
    element('code', '', element('span', `badge ${icon}`), signature),
    ...docs.map(([heading, text]) => element('p', '', ...(heading ? [element('b', '', `${heading} `)] : []), text)),
    element(
      'footer',
      '',
      element('span', '', home),
      action('Definition', () => goTo(place)),
      action('Usages', () => inquire(place)),
    ),
  );
}

function hovers(sheet: Sheet): Extension {
  return hoverTooltip(async (_, position) => {
    const name = nameAt(sheet, position);
    if (!name) return null;
    const { place, summary } = sheet.targets[name.target];
    const hover = place && (await engine.hover(place).catch(() => null));
    const dom = hover ? hoverCard(hover, place) : summary && element('div', 'card', element('code', '', summary));
    return dom ? { pos: name.from, end: name.to, above: true, create: () => ({ dom }) } : null;
  });
}

export function sheetEditor(sheet: Sheet, pane: number): Extension {
  const { targets, names, colours, text } = sheet;
  let press: 'plain' | 'modified' | null = null;
  let pendingJump: ReturnType<typeof setTimeout> | undefined;
  const atCaret = ({ state }: EditorView): ReturnType<typeof nameAt> => nameAt(sheet, state.selection.main.head);
  // A click on a variable or on `int` only chooses the statement.
  const isLink = (target: number, from: number): boolean => {
    const { place, declaredAt } = targets[target];
    const isKeyword = sheet.language !== 'il' && COLOURS[colours[firstReaching(colours, from + 1) + 2]] === 'keyword';
    return declaredAt !== from && !isKeyword && (place !== null || (declaredAt >= 0 && text.startsWith('IL_', from)));
  };
  const goToDefinition = (view: EditorView, inNewTab = false): boolean => {
    const target = targets[atCaret(view)?.target ?? -1];
    if (target?.place) goTo(target.place, { inNewTab, takesKeys: pane === 0 });
    else if (target?.declaredAt >= 0) {
      const spot = focusAt(sheet, target.declaredAt, pane);
      goTo({ assembly: sheet.place.assembly, token: spot.token }, { spot, inNewTab });
    }
    return true;
  };
  const backToTree = ({ state }: EditorView): boolean => {
    if (!searchPanelOpen(state)) document.querySelector<HTMLElement>('.sidebar .list')?.focus();
    return false;
  };
  const findUsages = (view: EditorView): boolean => {
    const place = targets[atCaret(view)?.target ?? -1]?.place;
    if (place) inquire(place);
    return true;
  };
  const prompting = (field: NoteField) => (view: EditorView) => promptAt(field, sheet, view.state.selection.main.head);
  const chooseLine = (view: EditorView, { from }: { from: number }): boolean => {
    view.dispatch({ selection: { anchor: from }, userEvent: 'select' });
    return true;
  };
  return [
    keymap.of([
      { key: 'F12', run: goToDefinition, shift: findUsages },
      { key: 'Enter', run: goToDefinition, shift: findUsages },
      { key: 'Mod-Enter', run: (view) => goToDefinition(view, true) },
      { key: 'F2', run: prompting('name'), shift: prompting('comment') },
      { key: ';', run: prompting('comment') },
      { key: 'Escape', run: backToTree },
    ]),
    forReading('Code'),
    lineNumbers({ domEventHandlers: { mousedown: chooseLine } }),
    highlightActiveLineGutter(),
    sheet.file ? [] : folding(sheet),
    sheet.wraps ? EditorView.lineWrapping : [],
    litLines,
    marks(colours, () => (colour) => COLOUR_MARKS[colour]),
    marks(names, () => (target, from) => (isLink(target, from) ? LINK : null)),
    marks(names, (view) => {
      const chosen = atCaret(view)?.target;
      return (target) => (target === chosen ? SAME : null);
    }),
    hovers(sheet),
    EditorView.domEventHandlers({
      // Placing the caret redraws the name, so by the time of the click it is another element.
      mousedown: (event, view) => {
        const { target, button, detail, ctrlKey, metaKey } = event;
        clearTimeout(pendingJump);
        const isOnLink = target instanceof Element && target.closest('.link') !== null;
        press = button !== 0 || detail > 1 ? null : ctrlKey || metaKey ? 'modified' : isOnLink ? 'plain' : null;
        if (button !== MIDDLE_BUTTON || !isOnLink) return false;
        view.dispatch({ selection: { anchor: view.posAtCoords(event, false) }, userEvent: 'select' });
        return goToDefinition(view, true);
      },
      mouseup: (_, view) => {
        const { doc, selection } = view.state;
        const isUnmoved = (): boolean => view.dom.isConnected && view.state.doc === doc && view.state.selection.eq(selection);
        if (press && selection.main.empty)
          pendingJump = setTimeout(() => isUnmoved() && goToDefinition(view), press === 'plain' ? DOUBLE_CLICK_MS : 0);
        press = null;
      },
    }),
    EditorView.updateListener.of(({ transactions, state: { selection } }) => {
      if (transactions.some((step) => step.isUserEvent('select'))) follow(sheet.place, focusAt(sheet, selection.main.head, pane));
    }),
  ];
}

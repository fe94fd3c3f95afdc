// What every text on the page shares.

import { standardKeymap } from '@codemirror/commands';
import { search, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import { Decoration, drawSelection, EditorView, highlightSpecialChars, keymap, MatchDecorator, ViewPlugin } from '@codemirror/view';
import { RESERVED_WORDS } from '../../csharp/print/words.ts';
import { COLOURS, type Colour } from '../model.ts';

export const COLOUR_MARKS = COLOURS.map((colour) => Decoration.mark({ class: `token-${colour}` }));

export const basics: Extension = [
  EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? ''),
  drawSelection(),
  highlightSpecialChars(),
];

export function forReading(label: string): Extension {
  const attributes = EditorView.contentAttributes.of({ 'aria-label': label, inputmode: 'none' });
  return [basics, attributes, EditorState.readOnly.of(true), search({ top: true }), keymap.of([...searchKeymap, ...standardKeymap])];
}

const TOKEN = /\/\/.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b\d[\w.]*|@?[\p{L}_][\p{L}\d_]*/gu;
const CONTEXTUAL = /^(var|get|set|init|async|await|yield|when|record|and|or|not|with|nameof|from|where|select)$/;

function guessColour({ 0: token, index, input }: RegExpExecArray): Colour | null {
  if (token.startsWith('//')) return 'comment';
  if (/^["']/.test(token)) return 'string';
  if (/^\d/.test(token)) return 'number';
  if (RESERVED_WORDS.has(token) || CONTEXTUAL.test(token)) return 'keyword';
  if (input[index + token.length] === '(') return 'method';
  return input[index - 1] === '.' ? 'member' : /^\p{Lu}/u.test(token) ? 'type' : null;
}

const guesser = new MatchDecorator({
  regexp: TOKEN,
  decoration: (match) => COLOUR_MARKS[COLOURS.indexOf(guessColour(match) as Colour)] ?? null,
});

/** Colours for C# that comes without spans. */
export const guessedColours: Extension = ViewPlugin.define(
  (view) => ({
    marks: guesser.createDeco(view),
    update(change) {
      this.marks = guesser.updateDeco(change, this.marks);
    },
  }),
  { decorations: (plugin) => plugin.marks },
);

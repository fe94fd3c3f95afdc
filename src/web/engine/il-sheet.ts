import { type Declared, symbolAt } from '../../analysis/describe.ts';
import { Listing, type ListingSpan } from '../../il/listing.ts';
import { isTypeToken, Table, tableOf } from '../../metadata/schema.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import { type Colour, instructionKey, NO_UNIT, type Sheet } from '../model.ts';
import type { SheetBuilder } from './sheet-builder.ts';

const WORDS =
  'abstract|ansi|assembly|auto|beforefieldinit|bool|catch|char|cil|class|explicit|extends|extern|family|famorassem|famandassem|fault|filter|' +
  'final|finally|float32|float64|hidebysig|implements|init|initonly|instance|u?int(?:8|16|32|64)?|interface|literal|managed|native|nested|' +
  'newslot|object|private|public|rtspecialname|sealed|sequential|serializable|specialname|static|string|valuetype|virtual|void';
const NAME = String.raw`(?:'(?:[^'\\\n]|\\.)*'|[\w.\x60$@?]+)`;

/** The first that matches wins. */
const TOKENS: readonly (readonly [Colour, string])[] = [
  ['comment', '//.*'],
  ['string', String.raw`"(?:[^"\\\n]|\\.)*"`],
  ['label', String.raw`\bIL_[0-9a-f]+\b|\[[A-Za-z][\w.]*\]`],
  ['keyword', String.raw`(?<=^ *IL_\w+: +)[a-z][\w.]*|(?<=^ *)\.(?!c?ctor)[a-z]+|\b(?:${WORDS})(?![\w.])`],
  ['method', String.raw`${NAME}(?=(?:<[^()\n:]*>)? ?\()`],
  ['member', `(?<=::)${NAME}`],
  ['number', String.raw`-?\b(?:0x[0-9a-fA-F]+|\d[\d.]*|[0-9A-F]{2})\b(?![\w.])`],
  ['type', NAME],
];
const TOKEN = new RegExp(TOKENS.map(([, pattern]) => `(${pattern})`).join('|'), 'gm');
/** An instruction's own label, and those that it jumps to. */
const LABEL = /(?<=^|: +(?:b[a-z.]+|leave[.s]*) +|: +switch +\([^)]*)IL_([0-9a-f]+)/g;

function addColours(sheet: SheetBuilder, text: string): void {
  for (const match of text.matchAll(TOKEN)) {
    const [colour] = TOKENS[match.findIndex((group, i) => i > 0 && group !== undefined) - 1];
    const isPlainName = colour === 'type' && !/[A-Z]/.test(match[0][0]);
    if (!isPlainName) sheet.colour(match.index, match.index + match[0].length, colour);
  }
}

function referredTo(module: Module, token: number): Declared | null {
  try {
    if (!isTypeToken(token)) return module.member(token, NO_TYPES, NO_TYPES).definition;
    const type = module.rawType(token);
    return type.def ?? type.element.def;
  } catch {
    // The listing shows a damaged token as it is, and it leads nowhere.
    return null;
  }
}

/** A declaration runs from its directive to the brace at the same indentation, or where it has none to the end of its line. */
function addExtent(sheet: SheetBuilder, text: string, token: number, at: number): void {
  let start = text.lastIndexOf('\n', at) + 1;
  while (start > 0 && !/^ *\.(class|method|field|property|event) /.test(text.slice(start, at)))
    start = text.lastIndexOf('\n', start - 2) + 1;
  const indent = /^ */.exec(text.slice(start, at))?.[0] ?? '';
  const closing = tableOf(token) === Table.Field ? at : text.indexOf(`\n${indent}}`, at) + 1;
  sheet.extents.push({ token, start, end: text.indexOf('\n', Math.max(closing, at)), at });
}

export function ilSheet(sheet: SheetBuilder): Sheet {
  const { file, module } = sheet.assembly;
  const listing = new Listing(file);
  const spans: ListingSpan[] = [];
  const text = sheet.isAssembly ? listing.header(spans) : listing.declaration(sheet.token, spans);
  const units: number[] = [];
  const keys: number[] = [];
  addColours(sheet, text);
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const { start, end } = span;
    if (span.kind === 'instruction') {
      units.push(start, end);
      keys.push(instructionKey(span.method, span.offset));
      for (const { index, 0: label, 1: offset } of text.slice(start, end).matchAll(LABEL)) {
        const target = sheet.localTarget(instructionKey(span.method, Number.parseInt(offset, 16)), '');
        sheet.name(start + index, start + index + label.length, target, index === 0);
      }
      continue;
    }
    const isDeclaration = span.kind === 'declaration';
    const symbol = isDeclaration ? symbolAt(module, span.token) : referredTo(module, span.token);
    if (symbol) sheet.name(start, end, sheet.symbolTarget(symbol), isDeclaration);
    if (symbol && isDeclaration) addExtent(sheet, text, span.token, start);
  }
  const [heads, wholes] = [Int32Array.from(units), new Int32Array(keys.length).fill(NO_UNIT)];
  sheet.links = { units: heads, heads, wholes, keys: Float64Array.from(keys), owners: Int32Array.from(keys.keys()) };
  sheet.notes.push(...listing.failures.map(({ token, reason }) => `0x${token.toString(16)} could not be listed: ${reason}`));
  return sheet.finish('il', text);
}

// Questions about a position in a sheet.

import { escapeRegex } from '../../analysis/query.ts';
import { type Extent, type InstructionKey, type Links, methodOfKey, NO_UNIT, type Sheet, type Spot } from '../model.ts';
import type { Focus } from './store.ts';

export interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** In a list of start, end and value, where the first that ends at or after a position is. */
export function firstReaching(triples: Int32Array, position: number): number {
  let low = 0;
  for (let high = triples.length / 3; low < high; ) {
    const middle = (low + high) >> 1;
    if (triples[3 * middle + 1] < position) low = middle + 1;
    else high = middle;
  }
  return 3 * low;
}

export function nameAt({ names }: Sheet, position: number): (Stretch & { target: number }) | null {
  const i = firstReaching(names, position);
  return names[i] <= position ? { from: names[i], to: names[i + 1], target: names[i + 2] } : null;
}

/** The innermost. At the start of a line, it is the whole of what starts there. */
function unitAt({ units, wholes }: Links, position: number, startsLine: boolean): number {
  let found = NO_UNIT;
  for (let i = 0; i < units.length && units[i] <= position; i += 2) if (position <= units[i + 1]) found = i / 2;
  while (startsLine && found !== NO_UNIT && units[2 * wholes[found]] === position) found = wholes[found];
  return found;
}

/** The instructions of a unit and of its parts. */
function keysOf({ keys, owners, wholes }: Links, unit: number): InstructionKey[] {
  if (unit === NO_UNIT) return [];
  const parts = new Set([unit]);
  for (let i = unit + 1; i < wholes.length; i++) if (parts.has(wholes[i])) parts.add(i);
  return [...keys.filter((_, i) => parts.has(owners[i])).sort()];
}

/** The member and instructions at a position. Indentation counts as what follows it. */
export function focusAt({ text, links, extents, place, language }: Sheet, given: number, pane: number): Focus {
  let position = given;
  while (text[position] === ' ') position++;
  const startsLine = text.slice(text.lastIndexOf('\n', position - 1) + 1, position).trim() === '';
  const token = extents.findLast(({ start, end }) => start <= position && position <= end)?.token ?? place.token;
  return { token, pane, caret: { language, at: given }, keys: keysOf(links, unitAt(links, position, startsLine)) };
}

/** What stands for these instructions, in order and without overlaps. */
function stretchesOf({ links: { keys, owners, heads } }: Sheet, test: (key: InstructionKey) => boolean): Stretch[] {
  const lit = [...new Set(owners.filter((_, i) => test(keys[i])))].map((unit) => ({ from: heads[2 * unit], to: heads[2 * unit + 1] }));
  const stretches: typeof lit = [];
  for (const stretch of lit.sort((a, b) => a.from - b.from)) {
    const last = stretches.at(-1);
    if (last && stretch.from <= last.to) last.to = Math.max(last.to, stretch.to);
    else stretches.push(stretch);
  }
  return stretches;
}

/** From 1. */
function lineOf({ text }: Sheet, line: number): Stretch {
  const lines = text.split('\n', line);
  const to = lines.join('\n').length;
  return { from: to - lines[lines.length - 1].trimStart().length, to };
}

/** The instructions of what is written on a line, or else of what the line is a part of. */
export function keysOfLine(sheet: Sheet, line: number): readonly InstructionKey[] {
  const { from, to } = lineOf(sheet, line);
  const { keys, owners, heads } = sheet.links;
  const starting = keys.filter((_, i) => from <= heads[2 * owners[i]] && heads[2 * owners[i]] < to);
  return starting.length > 0 ? [...starting] : focusAt(sheet, from, 0).keys;
}

/** The first spelling that occurs within the stretches, as a whole word if it can. Documentation does not count. */
function occurrence({ text }: Sheet, words: Spot['words'] = [], within: readonly Stretch[]): Stretch | null {
  const letter = '[\\p{L}\\p{N}_]';
  const sources = words.filter(Boolean).map(escapeRegex);
  for (const source of [...sources.map((own) => `(?<!${letter})${own}(?!${letter})`), ...sources]) {
    for (const { from, to } of within) {
      for (const { 0: found, index } of text.slice(from, to).matchAll(new RegExp(source, 'gu'))) {
        const at = from + index;
        if (!/^ *\/\/\//.test(text.slice(text.lastIndexOf('\n', at) + 1, at))) return { from: at, to: at + found.length };
      }
    }
  }
  return null;
}

/** That of the first of these that the sheet declares. */
function extentOf({ extents }: Sheet, tokens: readonly number[]): Extent | undefined {
  return tokens.flatMap((token) => extents.find((extent) => extent.token === token) ?? [])[0];
}

/** A declaration up to the first one inside it, or without one the whole sheet. */
function ownText({ text, extents }: Sheet, extent: Extent | undefined): Stretch {
  if (!extent) return { from: 0, to: text.length };
  const inner = extents.find(({ start }) => start > extent.at);
  return { from: extent.start, to: Math.min(inner?.start ?? extent.end, extent.end) };
}

/** What a sheet lights up for the focus. `hasUsualLines` tells whether the focus's line counts in this text. */
export function litBy(sheet: Sheet, { keys, line, words, token }: Focus, anchors: readonly number[], hasUsualLines: boolean): Stretch[] {
  if (line !== undefined && hasUsualLines) return [lineOf(sheet, line)];
  const wanted = new Set(keys);
  const linked = wanted.size === 0 ? [] : stretchesOf(sheet, (key) => wanted.has(key));
  const found = occurrence(sheet, words, linked.length > 0 ? linked : [ownText(sheet, extentOf(sheet, [token, ...anchors]))]);
  return found ? [found] : linked;
}

/** Where a sheet shows a member, or what is nearest to it. */
export function positionOf(sheet: Sheet, token: number, anchors: readonly number[]): number {
  const inlined = (): number | undefined => stretchesOf(sheet, (key) => methodOfKey(key) === token)[0]?.from;
  return extentOf(sheet, [token])?.at ?? inlined() ?? extentOf(sheet, anchors)?.at ?? 0;
}

// Questions about a position in a sheet.

import { type InstructionKey, type Links, methodOfKey, type Sheet } from '../model.ts';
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

/** The innermost. */
function unitAt({ units }: Links, position: number): number {
  let found = -1;
  for (let i = 0; i < units.length && units[i] <= position; i += 2) if (position <= units[i + 1]) found = i / 2;
  return found;
}

/** The member and instructions at a position. Indentation counts as what follows it. */
export function focusAt({ text, links, extents, place }: Sheet, given: number, pane: number): Focus {
  let position = given;
  while (text[position] === ' ') position++;
  const unit = unitAt(links, position);
  const token = extents.findLast(({ start, end }) => start <= position && position <= end)?.token ?? place.token;
  return { token, pane, keys: [...links.keys.filter((_, i) => links.owners[i] === unit)] };
}

/** What stands for these instructions, in order. Of a statement with a block, that is its head. */
function stretchesOf({ links, text }: Sheet, test: (key: InstructionKey) => boolean): Stretch[] {
  const units = new Set(links.owners.filter((_, i) => test(links.keys[i])));
  return [...units]
    .sort((a, b) => a - b)
    .map((unit) => {
      const [from, end] = links.units.subarray(2 * unit);
      const block = text.slice(from, end).search(/\n *\{\n/);
      return { from, to: block < 0 ? end : from + block };
    });
}

export function linkedTo(sheet: Sheet, { keys }: Focus): Stretch[] {
  const wanted = new Set(keys);
  return wanted.size === 0 ? [] : stretchesOf(sheet, (key) => wanted.has(key));
}

/** Where a sheet shows the focus, or what is nearest to it. */
export function positionOf(sheet: Sheet, focus: Focus, anchors: readonly number[]): number {
  const declared = (token: number): number | undefined => sheet.extents.find((extent) => extent.token === token)?.at;
  const inlined = (): number | undefined => stretchesOf(sheet, (key) => methodOfKey(key) === focus.token)[0]?.from;
  return linkedTo(sheet, focus)[0]?.from ?? declared(focus.token) ?? inlined() ?? anchors.map(declared).find((at) => at !== undefined) ?? 0;
}

import { comment, Kind, NONE, type Syntax, syntax } from '../syntax.ts';
import { expression, measured, wrapped } from './expressions.ts';
import { FITS_UP_TO_BRACE, roomAfter, roomAfterAll } from './measure.ts';
import { looksLikeSpread, opensTypeArguments } from './parentheses.ts';
import type { Writer } from './writer.ts';

/** A list longer than this, of short items, is filled like a paragraph. */
const FILL_COUNT = 8;
const FILL_WIDTH = 24;

/** A kid that its maker may have left off the end. */
export function kid(node: Syntax, index: number): Syntax {
  return index < node.kids.length ? node.kids[index] : NONE;
}

function item(w: Writer, items: readonly Syntax[], index: number): void {
  wrapped(w, items[index], index + 1 < items.length && opensTypeArguments(items, index));
}

export function commaSeparated(w: Writer, items: readonly Syntax[], start: number): void {
  for (let i = start; i < items.length; i++) {
    const node = items[i];
    if (i > start) w.put(node === NONE ? ',' : ', ');
    // Only an operator can end in a `<`.
    if (node.kind < Kind.Binary || node.kind > Kind.Lambda) expression(w, node);
    else item(w, items, i);
  }
}

export function isFillable(items: readonly Syntax[], start: number): boolean {
  if (items.length - start <= FILL_COUNT) return false;
  for (let i = start; i < items.length; i++) {
    const { kind } = items[i];
    if (kind === Kind.Assign || kind === Kind.Parameter || kind === Kind.Argument || kind === Kind.Initializer) return false;
    if (roomAfter(items[i], FILL_WIDTH) < 0) return false;
  }
  return true;
}

function onLines(w: Writer, items: readonly Syntax[], start: number): void {
  const fills = isFillable(items, start);
  for (let i = start; i < items.length; i++) {
    if (i > start) w.put(',');
    w.lineOrSpace(i === start || !fills || roomAfter(items[i], w.room - 2) < 0);
    item(w, items, i);
  }
}

function fits(items: readonly Syntax[], start: number, end: number, room: number): boolean {
  return roomAfterAll(items, start, end, room - 2 * (end - start) - 1) >= 0;
}

/** Whether it breaks well by itself, at a bracket of its own. */
function opensOwnLines(node: Syntax): boolean {
  if (node.kind === Kind.New || node.kind === Kind.NewArray) return kid(node, 2) !== NONE;
  return node.kind === Kind.Collection || node.kind === Kind.With || node.kind === Kind.SwitchExpression || node.kind === Kind.Initializer;
}

/** Arguments or parameters: on this line, else all on the next, else one to a line. */
export function bracketed(w: Writer, open: string, items: readonly Syntax[], start: number, close: string): void {
  const last = items.length - 1;
  const isOnThisLine =
    last < start ||
    w.isFlat ||
    fits(items, start, last + 1, w.room) ||
    (opensOwnLines(items[last]) && fits(items, start, last, w.room - FILL_WIDTH));
  if (isOnThisLine) {
    w.put(open);
    commaSeparated(w, items, start);
  } else {
    const fitsBelow = items[start].kind !== Kind.Parameter && fits(items, start, last + 1, w.roomBelow);
    w.open(open);
    if (fitsBelow) {
      w.line();
      commaSeparated(w, items, start);
    } else onLines(w, items, start);
    w.depth--;
  }
  w.put(close);
}

/** A tuple of one element is that element in parentheses. */
function guarded(element: Syntax): Syntax {
  return looksLikeSpread(element) ? syntax(Kind.Tuple, [element]) : element;
}

/**
 * An Initializer or a Collection, whose text is a comment to put after it.
 * `follows` says that something stands before it, to be set off by a space or a new line.
 */
export function braced(w: Writer, node: Syntax, follows: boolean): void {
  elements(w, node, follows);
  if (node.text === '') return;
  w.put(' ');
  expression(w, comment(node.text));
}

function elements(w: Writer, node: Syntax, follows: boolean): void {
  const isCollection = node.kind === Kind.Collection;
  const items = isCollection && node.kids.some(looksLikeSpread) ? node.kids.map(guarded) : node.kids;
  const room = w.isFlat || items.length === 0 ? 0 : roomAfter(node, w.room - 1);
  if (room >= 0 && room !== FITS_UP_TO_BRACE) {
    if (follows) w.put(' ');
    const start = w.text.length;
    w.put(isCollection ? '[' : items.length === 0 ? '{' : '{ ');
    commaSeparated(w, items, 0);
    w.put(isCollection ? ']' : ' }');
    w.mark(node, start);
    return;
  }
  if (follows) w.line();
  const start = w.text.length;
  w.open(isCollection ? '[' : '{');
  onLines(w, items, 0);
  w.close(isCollection ? ']' : '}');
  w.mark(node, start);
}

/** With less room than this, not even the start of a long value is likely to fit. */
const MIN_ROOM_FOR_VALUE = 24;

/** What follows `=` or `=>`. One that is too long moves to the next line if it fits there, if little room is left, or on request. */
export function assigned(w: Writer, value: Syntax, prefersBelow = false): void {
  if (value.kind === Kind.Initializer || value.kind === Kind.Collection) {
    braced(w, value, true);
    return;
  }
  const room = w.isFlat ? 0 : roomAfter(value, w.room - 2);
  const isCramped = room < 0 && (prefersBelow || w.room < MIN_ROOM_FOR_VALUE) && value.kind > Kind.Literal;
  if (isCramped || (room < 0 && !opensOwnLines(value) && roomAfter(value, w.roomBelow - 1) >= 0)) {
    w.depth++;
    w.line();
    expression(w, value);
    w.depth--;
    return;
  }
  w.put(' ');
  if (w.isFlat || value.kind <= Kind.Literal) expression(w, value);
  else measured(w, value, room);
}

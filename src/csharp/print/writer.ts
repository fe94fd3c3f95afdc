import type { Syntax } from '../syntax.ts';
import { type Part, PartKind } from './parts.ts';

export enum SpanKind {
  Keyword,
  Type,
  /** Any other identifier. */
  Name,
  Number,
  /** Also a character. */
  String,
  Comment,
  Directive,
}

/** A token. Spans never overlap. */
export interface Span {
  readonly kind: SpanKind;
  readonly start: number;
  readonly end: number;
  /** What a name refers to or declares. */
  readonly symbol: object | null;
  readonly isDeclaration: boolean;
}

/** The syntax whose places in the text are wanted. */
export interface Marked {
  has(node: Syntax): boolean;
}

const LINE_WIDTH = 120;
const INDENT = '    ';
/** Deeper code is indented no further, so that the text stays linear in size. */
const MAX_INDENT = 64;
/** However deep the indentation, a line has this much room. */
const MIN_ROOM = 60;
const LINE_STARTS = Array.from({ length: MAX_INDENT + 1 }, (_, depth) => `\n${INDENT.repeat(depth)}`);
const LINE_ROOMS = LINE_STARTS.map((_, depth) => Math.max(LINE_WIDTH - depth * INDENT.length, MIN_ROOM));

export class Writer {
  text = '';
  depth = 0;
  /** Set inside an expression that is known to fit its line, so that nothing in it is measured again. */
  isFlat = false;
  /** Set inside an interpolation, where even a block must stay on its line. */
  isOneLine = false;
  /** Set where only the text is wanted of each word. */
  readonly isPlain: boolean;
  spans: Span[] | null;
  hasSpansInBlocks = true;
  parts: Part[] | null = null;
  marked: Marked | null = null;
  /** The length that the text has when this line is full. */
  lineEnd = LINE_WIDTH;

  constructor(spans: Span[] | null) {
    this.isPlain = spans === null;
    this.spans = spans;
  }

  /** The columns left on this line. */
  get room(): number {
    return this.lineEnd - this.text.length;
  }

  /** The columns of a new line that is indented once more. */
  get roomBelow(): number {
    return this.roomAt(this.depth + 1);
  }

  roomAt(depth: number): number {
    return LINE_ROOMS[Math.min(depth, MAX_INDENT)];
  }

  /** Notes a part that began at `start` and ends here. */
  part(kind: PartKind, node: Syntax, start: number): void {
    this.parts?.push({ kind, node, start, end: this.text.length });
  }

  /** Notes where a node was printed, if that is wanted. Hot paths test `marked` first, which saves the call. */
  mark(node: Syntax, start: number): void {
    if (this.marked?.has(node)) this.parts?.push({ kind: PartKind.Marked, node, start, end: this.text.length });
  }

  put(text: string): void {
    this.text += text;
  }

  word(text: string): void {
    if (this.spans === null) this.text += text;
    else this.token(text, SpanKind.Keyword, null, false);
  }

  /** Words and a space, or nothing where there are none. */
  modifiers(text: string): void {
    if (text === '') return;
    this.word(text);
    this.text += ' ';
  }

  /** A word with a space on each side. */
  infix(text: string): void {
    this.text += ' ';
    this.modifiers(text);
  }

  token(text: string, kind: SpanKind, symbol: object | null, isDeclaration: boolean): void {
    this.spans?.push({ kind, start: this.text.length, end: this.text.length + text.length, symbol, isDeclaration });
    this.text += text;
  }

  line(): void {
    if (this.isOneLine) {
      this.text += ' ';
      return;
    }
    const depth = Math.min(this.depth, MAX_INDENT);
    const text = this.text + LINE_STARTS[depth];
    this.text = text;
    this.lineEnd = text.length + LINE_ROOMS[depth];
  }

  /** Call before `line` to leave an empty one. */
  gap(): void {
    if (!this.isOneLine) this.text += '\n';
  }

  lineOrSpace(isBroken: boolean): void {
    if (isBroken) this.line();
    else this.text += ' ';
  }

  open(bracket: string): void {
    this.text += bracket;
    this.depth++;
  }

  close(bracket: string): void {
    this.depth--;
    this.line();
    this.text += bracket;
  }
}

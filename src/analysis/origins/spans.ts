// The stretches of a printed text that IL can belong to, as a tree.

import type { Span } from '../../csharp/print/index.ts';
import { type Part, PartKind } from '../../csharp/print/parts.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import type { Node } from '../../ir/node.ts';
import { EMPTY } from '../../metadata/lists.ts';
import type { Method } from '../../symbols/members.ts';
import type { Declared } from '../describe.ts';
import { declaredBy } from '../outline.ts';

export enum Role {
  /** A type, member or accessor. Its IL is what the compiler supplies, such as an automatic getter's. */
  Declaration,
  Block,
  Statement,
  /** What runs as a step of its own but is no statement: a loop's condition, a `case`, a filter, an initializer, an expression body. */
  Clause,
  Expression,
}

/** A run of whole instructions. */
export interface IlRange {
  /** A definition. */
  readonly method: Method;
  readonly start: number;
  end: number;
  /** Nothing in the text says this: it is a jump over an `else`, say, or what a state machine does between statements. */
  readonly isImplied: boolean;
}

export class OriginSpan {
  role: Role;
  readonly start: number;
  readonly end: number;
  readonly parent: OriginSpan | null;
  readonly depth: number;
  /** The part that stands for it: a declaration's line, a statement without its blocks, or all of an expression. */
  headStart: number;
  headEnd: number;
  /** Its own IL, without that of the spans inside it. */
  ranges: readonly IlRange[] = EMPTY;
  /** The outermost node that it was written for, and the body which that is in. */
  node: Node | null = null;
  body: Body | null = null;
  declared: Declared | null = null;

  constructor(role: Role, start: number, end: number, parent: OriginSpan | null) {
    this.role = role;
    this.start = this.headStart = start;
    this.end = this.headEnd = end;
    this.parent = parent;
    this.depth = parent ? parent.depth + 1 : 0;
  }

  /** Itself, or the statement, clause, block or declaration that it is an expression of. */
  get step(): OriginSpan {
    let span: OriginSpan = this;
    while (span.role === Role.Expression && span.parent !== null) span = span.parent;
    return span;
  }

  holds(other: OriginSpan): boolean {
    return this.start <= other.start && other.end <= this.end && this.depth <= other.depth;
  }
}

/** The innermost span that holds both. */
export function spanAround(a: OriginSpan, b: OriginSpan | null | undefined): OriginSpan {
  if (!b || b === a) return a;
  let span = a;
  while (!span.holds(b) && span.parent !== null) span = span.parent;
  return span;
}

function roleOf({ kind }: Syntax): Role {
  if (kind === Kind.Block) return Role.Block;
  if (kind === Kind.Case || kind === Kind.Catch || kind === Kind.Arm) return Role.Clause;
  return kind > Kind.Block ? Role.Statement : Role.Expression;
}

/** A name in the text, and the innermost span that it is in. */
export interface Mention {
  readonly token: Span;
  readonly span: OriginSpan;
}

/** Syntax that was written for one node or more. The uses of a variable or a member share theirs. */
export interface Wording {
  readonly syntax: Syntax;
  last: Spelling | null;
  /** Where it is printed, in the order of the text. */
  places: OriginSpan[] | null;
}

/** One way that a node was written. It is in two lists, that of its node and that of its syntax. */
export interface Spelling {
  readonly wording: Wording;
  readonly node: Node;
  readonly body: Body;
  readonly earlierOfNode: Spelling | null;
  readonly earlierOfSyntax: Spelling | null;
  /** Whether the node has been given its span. */
  isVisited: boolean;
}

/** The members and the marked parts by their starts. Of two that start together, the one that was finished later is the outer. */
function outerFirst(parts: readonly Part[]): Part[] {
  const { length } = parts;
  // Numbers are sorted without a call for each comparison.
  const keys = new Float64Array(length);
  for (let i = 0; i < length; i++) keys[i] = parts[i].start * length + (length - 1 - i);
  keys.sort();
  const ordered: Part[] = [];
  for (let i = 0; i < length; i++) {
    const part = parts[length - 1 - (keys[i] % length)];
    if (part.kind === PartKind.Marked || part.kind === PartKind.Member) ordered.push(part);
  }
  return ordered;
}

/** The innermost span around `inner` that goes on past a position. */
function stillOpen(inner: OriginSpan, position: number): OriginSpan {
  let span = inner;
  while (span.end <= position && span.parent !== null) span = span.parent;
  return span;
}

function isSpace(code: number): boolean {
  return code === 0x20 || code === 0x0a;
}

/** A text as the printer gives it. */
export interface Printed {
  readonly text: string;
  readonly spans: readonly Span[];
  readonly parts: readonly Part[];
}

export class SpanTree {
  readonly text: string;
  /** All of the text. */
  readonly root: OriginSpan;
  /** Outer ones first, and then those that were added. */
  readonly all: OriginSpan[] = [];
  /** Those that are printed, in the order of their first places. */
  readonly wordings: Wording[] = [];
  readonly declarations = new Map<Declared, OriginSpan>();
  /** In the order of the text. */
  readonly mentions: Mention[] = [];

  constructor({ text, spans: tokens, parts }: Printed, wordings: ReadonlyMap<Syntax, Wording>, withMentions: boolean) {
    this.text = text;
    this.root = new OriginSpan(Role.Declaration, 0, text.length, null);
    const ordered = outerFirst(parts);
    let open = this.root;
    for (let i = 0, next = 0; i <= ordered.length; i++) {
      const end = i < ordered.length ? ordered[i].start : text.length;
      for (; next < tokens.length && tokens[next].start < end; next++) {
        const token = tokens[next];
        if (token.symbol === null) continue;
        if (open.end <= token.start) open = stillOpen(open, token.start);
        if (withMentions) this.mentions.push({ token, span: open });
        if (token.symbol === open.declared) this.noteTitle(token, open);
      }
      if (open.end <= end) open = stillOpen(open, end);
      if (i < ordered.length) open = this.addPart(ordered[i], open, wordings.get(ordered[i].node));
    }
  }

  add(role: Role, start: number, end: number, parent: OriginSpan): OriginSpan {
    const span = new OriginSpan(role, start, end, parent);
    this.all.push(span);
    return span;
  }

  lineEnd(position: number): number {
    const end = this.text.indexOf('\n', position);
    return end < 0 ? this.text.length : end;
  }

  private addPart({ kind, node, start, end }: Part, parent: OriginSpan, wording: Wording | undefined): OriginSpan {
    if (kind === PartKind.Member) {
      const declared = declaredBy(node);
      if (declared === null) return parent;
      const span = this.add(Role.Declaration, start, end, parent);
      span.declared = declared;
      if (!this.declarations.has(declared)) this.declarations.set(declared, span);
      return span;
    }
    // An expression that stands as a statement is one span with it.
    const isStatement = parent.role === Role.Statement && parent.start === start && parent.end === end + 1 && node.kind < Kind.Block;
    const span = isStatement ? parent : this.add(roleOf(node), start, end, parent);
    if (wording !== undefined && !wording.places?.push(span)) {
      wording.places = [span];
      this.wordings.push(wording);
    }
    if (node.kind === Kind.Case && parent.headEnd === parent.end) this.endHeads(parent, this.text.lastIndexOf('{', start));
    if (span.role !== Role.Block) return span;
    span.headEnd = start + Math.max(node.text.length, 1);
    this.endHeads(parent, start);
    return span;
  }

  /** Ends the head of a span, and those of the spans around it, before an opening brace. */
  private endHeads(inner: OriginSpan, brace: number): void {
    for (let span = inner; span.role >= Role.Statement && span.headEnd > brace && span.parent !== null; span = span.parent) {
      span.headEnd = brace;
      while (span.headEnd > span.start && isSpace(this.text.charCodeAt(span.headEnd - 1))) span.headEnd--;
    }
  }

  /** The head of a declaration is the line with its name. */
  private noteTitle(token: Span, span: OriginSpan): void {
    if (!token.isDeclaration && span.headEnd !== span.end) return;
    span.headStart = Math.max(span.start, this.text.lastIndexOf('\n', token.start) + 1);
    while (this.text[span.headStart] === ' ') span.headStart++;
    span.headEnd = Math.min(span.end, this.lineEnd(token.start));
  }
}

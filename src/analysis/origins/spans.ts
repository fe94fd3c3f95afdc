// The stretches of a printed text that IL can belong to, as a tree.

import type { Span } from '../../csharp/print/index.ts';
import { type Part, PartKind } from '../../csharp/print/parts.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import type { Node } from '../../ir/node.ts';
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
  readonly ranges: IlRange[] = [];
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
  let span = a;
  while (b && !span.holds(b) && span.parent !== null) span = span.parent;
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

export class SpanTree {
  readonly text: string;
  /** All of the text. */
  readonly root: OriginSpan;
  /** Outer ones first, and then those that were added. */
  readonly all: OriginSpan[] = [];
  /** Where each marked syntax is printed. The uses of a variable or a member share their syntax. */
  readonly places = new Map<Syntax, OriginSpan[]>();
  readonly declarations = new Map<Declared, OriginSpan>();
  /** In the order of the text. */
  readonly mentions: Mention[] = [];

  constructor(text: string, tokens: readonly Span[], parts: readonly Part[]) {
    this.text = text;
    this.root = new OriginSpan(Role.Declaration, 0, text.length, null);
    // Of two parts with the same text, the one that was finished later is the outer.
    const ordered = parts
      .filter(({ kind }) => kind === PartKind.Marked || kind === PartKind.Member)
      .reverse()
      .sort((a, b) => a.start - b.start || b.end - a.end);
    let open = this.root;
    let next = 0;
    const advance = (position: number): void => {
      while (open.parent !== null && open.end <= position) open = open.parent;
    };
    const addMentions = (end: number): void => {
      for (; next < tokens.length && tokens[next].start < end; next++) {
        advance(tokens[next].start);
        if (tokens[next].symbol !== null) this.addMention(tokens[next], open);
      }
    };
    for (const part of ordered) {
      addMentions(part.start);
      advance(part.start);
      open = this.addPart(part, open);
    }
    addMentions(text.length);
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

  private addPart({ kind, node, start, end }: Part, parent: OriginSpan): OriginSpan {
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
    if (!this.places.get(node)?.push(span)) this.places.set(node, [span]);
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
      while (span.headEnd > span.start && /\s/.test(this.text[span.headEnd - 1])) span.headEnd--;
    }
  }

  private addMention(token: Span, span: OriginSpan): void {
    this.mentions.push({ token, span });
    const isTitle = token.symbol === span.declared && (token.isDeclaration || span.headEnd === span.end);
    if (!isTitle) return;
    span.headStart = Math.max(span.start, this.text.lastIndexOf('\n', token.start) + 1);
    while (this.text[span.headStart] === ' ') span.headStart++;
    span.headEnd = Math.min(span.end, this.lineEnd(token.start));
  }
}

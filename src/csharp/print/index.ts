import { Kind, type Syntax } from '../syntax.ts';
import type { Part } from './parts.ts';
import { statement } from './statements.ts';
import { type Marked, type Span, Writer } from './writer.ts';

export { type Span, SpanKind } from './writer.ts';

function write(node: Syntax, spans: Span[] | null, parts: Part[] | null = null, marked: Marked | null = null): string {
  const w = new Writer(spans);
  w.parts = parts;
  w.marked = marked;
  statement(w, node);
  return node.kind >= Kind.Block && w.text !== '' ? `${w.text}\n` : w.text;
}

/** A statement, declaration or file ends with a line break; an expression or type does not. */
export function print(node: Syntax): string {
  return write(node, null);
}

export function printWithParts(node: Syntax): { text: string; parts: Part[] } {
  const parts: Part[] = [];
  return { text: write(node, null, parts), parts };
}

/** The spans are in order of their starts. The parts are in order of their ends, and include each place of what is `marked`. */
export function printWithSpans(node: Syntax, marked: Marked | null = null): { text: string; spans: Span[]; parts: Part[] } {
  const spans: Span[] = [];
  const parts: Part[] = [];
  return { text: write(node, spans, parts, marked), spans, parts };
}

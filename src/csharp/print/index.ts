import { Kind, type Syntax } from '../syntax.ts';
import type { Part } from './parts.ts';
import { statement } from './statements.ts';
import { type Span, Writer } from './writer.ts';

export { type Span, SpanKind } from './writer.ts';

function write(node: Syntax, spans: Span[] | null, parts: Part[] | null = null): string {
  const w = new Writer(spans);
  w.parts = parts;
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

/** The spans are in order of their starts. */
export function printWithSpans(node: Syntax, parts: Part[] | null = null): { text: string; spans: Span[] } {
  const spans: Span[] = [];
  return { text: write(node, spans, parts), spans };
}

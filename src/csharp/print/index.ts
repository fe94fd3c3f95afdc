import { Kind, type Syntax } from '../syntax.ts';
import type { Part } from './parts.ts';
import { statement } from './statements.ts';
import { type Marked, type Span, Writer } from './writer.ts';

export { type Span, SpanKind } from './writer.ts';

function write(w: Writer, node: Syntax): string {
  statement(w, node);
  return node.kind >= Kind.Block && w.text !== '' ? `${w.text}\n` : w.text;
}

/** A statement, declaration or file ends with a line break; an expression or type does not. */
export function print(node: Syntax): string {
  return write(new Writer(null), node);
}

export function printWithParts(node: Syntax): { text: string; parts: Part[] } {
  const w = new Writer(null);
  w.parts = [];
  return { text: write(w, node), parts: w.parts };
}

/**
 * The spans are in order of their starts. The parts are in order of their ends, and include each place of what is `marked`.
 * Without `hasSpansInBlocks` it is quicker, and the tokens inside blocks of statements get no spans.
 */
export function printWithSpans(
  node: Syntax,
  marked: Marked | null = null,
  hasSpansInBlocks = true,
): { text: string; spans: Span[]; parts: Part[] } {
  const spans: Span[] = [];
  const w = new Writer(spans);
  w.parts = [];
  w.marked = marked;
  w.hasSpansInBlocks = hasSpansInBlocks;
  return { text: write(w, node), spans, parts: w.parts };
}

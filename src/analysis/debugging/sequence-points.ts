// Where a debugger stops, and which line a stack trace names: a point starts wherever the IL passes to another statement or clause.

import { Op } from '../../ir/node.ts';
import type { SequencePoint, SourceRange } from '../../metadata/write/debug-info.ts';
import { type OriginSpan, Role, type Run } from '../origins/index.ts';
import { Lines } from '../origins/lines.ts';
import type { Owned } from '../origins/owners.ts';
import type { SpanTree } from '../origins/spans.ts';

const MAX_COLUMN = 0xffff;
/** What a line ends in when its value was moved to the next. */
const MOVED_VALUE = /[^\n(]*=>?\n */y;

function isLoop({ node }: OriginSpan): boolean {
  return node?.op === Op.Foreach || node?.op === Op.For || node?.op === Op.While;
}

/** The branch after an operand, or the `GetEnumerator` after a collection, belongs to the whole statement but is no new step. */
function goesOn(part: OriginSpan, whole: OriginSpan): boolean {
  return part.role === Role.Expression
    ? part.step === whole
    : part.role === Role.Clause && part.parent === whole && whole.node?.op === Op.Foreach;
}

export class SequencePoints {
  private readonly tree: SpanTree;
  private readonly lines: Lines;

  constructor(tree: SpanTree) {
    this.tree = tree;
    this.lines = new Lines(tree.text);
  }

  /** Gives an instruction of the text to its step, or to the operand that it is in where a chain of `&&` or `||` has one on each line. */
  readonly widenToStop = (instruction: Owned): void => {
    let span = instruction.owner;
    if (span === null || span.role !== Role.Expression || instruction.isImplied) return;
    for (let { parent } = span; span.role === Role.Expression && parent !== null; span = parent, { parent } = span) {
      const op = parent.node?.op;
      if ((op === Op.AndAlso || op === Op.OrElse) && this.tree.lineEnd(parent.start) < span.start) break;
    }
    instruction.owner = span;
  };

  /**
   * The runs are those of widened instructions.
   * `pauses` are the offsets at which an `await` yields or resumes, in order. A debugger needs a point at each.
   */
  of(runs: readonly Run[], pauses: readonly number[]): SequencePoint[] {
    const points: SequencePoint[] = [];
    let current: OriginSpan | null | undefined;
    for (let i = 0, next = 0; i < runs.length; i++) {
      const { range, span } = runs[i];
      while (next < runs.length && (next < i || runs[next].range.isImplied)) next++;
      const upcoming = next < runs.length ? runs[next].span : null;
      // The compiler's own code is hidden, unless it leads into the step that it belongs to or lies inside that.
      const isShown = !range.isImplied || (span.step === upcoming?.step && span.role >= Role.Statement && !isLoop(span));
      const stop = isShown ? upcoming : null;
      if (stop === current || (stop !== null && current && goesOn(current, stop))) continue;
      current = stop;
      points.push({ offset: range.start, source: stop && this.rangeOf(stop) });
    }
    if (pauses.length === 0) return points;
    const missing = new Set(pauses);
    for (const { offset } of points) missing.delete(offset);
    for (const offset of missing) points.push({ offset, source: null });
    return points.sort((a, b) => a.offset - b.offset);
  }

  rangeOf({ headStart, headEnd, role }: OriginSpan): SourceRange {
    const { lines } = this;
    const end = Math.max(headEnd, headStart + 1);
    let start = headStart;
    let line = lines.lineAt(start);
    const endLine = lines.lineAt(end - 1);
    // A stack trace names the first line, which should be one with the code.
    if (role === Role.Statement && endLine > line) {
      MOVED_VALUE.lastIndex = headStart;
      if (MOVED_VALUE.test(this.tree.text) && MOVED_VALUE.lastIndex < headEnd) {
        start = MOVED_VALUE.lastIndex;
        line++;
      }
    }
    const column = Math.min(lines.columnAt(start, line), MAX_COLUMN - 1);
    return { line, column, endLine, endColumn: Math.min(lines.columnAt(end, endLine), MAX_COLUMN) };
  }
}

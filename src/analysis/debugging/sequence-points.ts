// Where a debugger stops, and which line a stack trace names: a point starts wherever the IL passes to another statement or clause.

import { Op } from '../../ir/node.ts';
import type { SequencePoint, SourceRange } from '../../metadata/write/debug-info.ts';
import { type OriginSpan, Role, type Run } from '../origins/index.ts';
import type { Lines } from '../origins/lines.ts';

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
  private readonly text: string;
  private readonly lines: Lines;

  constructor(text: string, lines: Lines) {
    this.text = text;
    this.lines = lines;
  }

  /** `pauses` are the offsets at which an `await` yields or resumes, in order. A debugger needs a point at each. */
  of(runs: readonly Run[], pauses: readonly number[]): SequencePoint[] {
    const upcoming = new Array<OriginSpan | null>(runs.length + 1).fill(null);
    for (let i = runs.length - 1; i >= 0; i--) upcoming[i] = runs[i].range.isImplied ? upcoming[i + 1] : this.stopOf(runs[i].span);
    const points = new Map<number, SourceRange | null>();
    let current: OriginSpan | null | undefined;
    for (const [i, { range, span }] of runs.entries()) {
      // The compiler's own code is hidden, unless it leads into the step that it belongs to or lies inside that.
      const isShown = !range.isImplied || (span.step === upcoming[i]?.step && span.role >= Role.Statement && !isLoop(span));
      const stop = isShown ? upcoming[i] : null;
      if (stop === current || (stop !== null && current && goesOn(current, stop))) continue;
      current = stop;
      points.set(range.start, stop && this.rangeOf(stop));
    }
    for (const offset of pauses) if (!points.has(offset)) points.set(offset, null);
    return Array.from(points, ([offset, source]) => ({ offset, source })).sort((a, b) => a.offset - b.offset);
  }

  rangeOf({ headStart, headEnd, role }: OriginSpan): SourceRange {
    const { lines } = this;
    // A stack trace names the first line, which should be one with the code.
    MOVED_VALUE.lastIndex = headStart;
    const isMoved = role === Role.Statement && MOVED_VALUE.test(this.text) && MOVED_VALUE.lastIndex < headEnd;
    const start = isMoved ? MOVED_VALUE.lastIndex : headStart;
    const end = Math.max(headEnd, start + 1);
    const column = Math.min(lines.columnAt(start), MAX_COLUMN - 1);
    return {
      line: lines.lineAt(start),
      column,
      endLine: lines.lineAt(end - 1),
      endColumn: Math.min(lines.columnAt(end - 1) + 1, MAX_COLUMN),
    };
  }

  /** The span's step, or the operand that it is in where a chain of `&&` or `||` has one on each line. */
  private stopOf(inner: OriginSpan): OriginSpan {
    let span = inner;
    for (let { parent } = span; span.role === Role.Expression && parent !== null; span = parent, { parent } = span) {
      const op = parent.node?.op;
      if ((op === Op.AndAlso || op === Op.OrElse) && this.lines.lineAt(span.start) > this.lines.lineAt(parent.start)) break;
    }
    return span;
  }
}

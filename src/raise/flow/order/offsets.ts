// Later passes compare IL offsets to tell which of two statements comes first. Once blocks have moved, each run of statements that is
// still in IL order gets a multiple of `STRIDE` added, so that offsets rise again. It is taken off when the body is finished.

import type { Label } from '../../../ir/body.ts';
import { NOP, type Node, Op } from '../../../ir/node.ts';
import { holdsBlocks, walk } from '../../../ir/walk.ts';

/** No method that is longer than this has its blocks moved. */
export const STRIDE = 1 << 20;

export function renumberOffsets(root: Node): void {
  let base = 0;
  let highest = 0;
  /** The labels and protected regions that start at the next statement. */
  let waiting: (Node | Label)[] = [];
  const visit = (statement: Node): void => {
    if (statement === NOP) return;
    if (statement.op === Op.Label) waiting.push(statement.operand);
    else if (holdsBlocks(statement)) {
      if (statement.offset >= 0) waiting.push(statement);
      statement.kids.forEach(visit);
    } else {
      const nodes: Node[] = [];
      if (statement.offset < 0 && statement.op === Op.Goto) statement.offset = highest;
      walk(statement, (node) => node.offset < 0 || nodes.push(node));
      if (nodes.length === 0) return;
      const lowest = nodes.reduce((least, { offset }) => Math.min(least, offset % STRIDE), STRIDE);
      if (lowest < highest || (lowest === highest && waiting.length > 0)) base += STRIDE;
      highest = nodes.reduce((most, { offset }) => Math.max(most, offset % STRIDE), 0);
      for (const node of nodes) node.offset = base + (node.offset % STRIDE);
      for (const start of waiting) start.offset = base + lowest;
      waiting = [];
    }
  };
  visit(root);
  for (const start of waiting) start.offset = base + highest + 1;
}

export function restoreOffsets(root: Node): void {
  walk(root, (node) => {
    if (node.offset >= STRIDE) node.offset %= STRIDE;
    if (node.op === Op.Label && node.operand.offset >= STRIDE) node.operand.offset %= STRIDE;
  });
}

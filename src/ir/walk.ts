import type { Label, Local } from './body.ts';
import { type Node, Op } from './node.ts';

/** Visits parents before kids, lambdas included; returning false skips a node's kids. */
export function walk(node: Node, visit: (node: Node) => unknown): void {
  if (visit(node) === false) return;
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) walk(kids[i], visit);
}

export function contains(node: Node, test: (node: Node) => boolean): boolean {
  if (test(node)) return true;
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) if (contains(kids[i], test)) return true;
  return false;
}

/** How often a tree names a variable, in any way. */
export function mentions(node: Node, local: Local): number {
  if (node.op === Op.Local) return node.operand === local ? 1 : 0;
  let count = 0;
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) count += mentions(kids[i], local);
  return count;
}

/** How many nodes a tree has, counting no further than `limit`. */
export function sizeOf(node: Node, limit: number): number {
  let size = 1;
  for (let i = 0; i < node.kids.length && size < limit; i++) size += sizeOf(node.kids[i], limit - size);
  return size;
}

const HOLDS_BLOCKS = Array.from(
  { length: Op.Declare + 1 },
  (_, op) => (op >= Op.Try && op <= Op.Fault) || (op >= Op.If && op <= Op.Fixed) || op === Op.Block,
);

/** Whether its kids are, or hold, blocks of statements of the same body. */
export function holdsBlocks(node: Node): boolean {
  return HOLDS_BLOCKS[node.op];
}

/** Every block of a body, inner ones first, but none inside a lambda or local function. */
export function forEachBlock(node: Node, visit: (block: Node) => void): void {
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) if (HOLDS_BLOCKS[kids[i].op] === true) forEachBlock(kids[i], visit);
  if (node.op === Op.Block) visit(node);
}

/** Every jump in a statement and those nested in it. If `visit` returns a label, the jump is sent there; counts follow. */
export function forEachJump(node: Node, visit: (label: Label, jump: Node) => Label | undefined): void {
  if (node.op === Op.Goto || node.op === Op.Branch || (node.op === Op.Case && node.operand !== null)) {
    node.operand = redirect(node.label, visit(node.label, node));
  } else if (node.op === Op.JumpTable) {
    const { labels } = node;
    for (let i = 0; i < labels.length; i++) labels[i] = redirect(labels[i], visit(labels[i], node));
  } else if (node.op === Op.Dispatch || holdsBlocks(node)) {
    for (let i = 0; i < node.kids.length; i++) forEachJump(node.kids[i], visit);
  }
}

function redirect(from: Label, to: Label | undefined): Label {
  if (to === undefined) return from;
  from.uses--;
  to.uses++;
  return to;
}

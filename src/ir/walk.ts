import { type Body, Feature, type Label, type Local } from './body.ts';
import { addJump, dropJump } from './counts.ts';
import { labelOf } from './expect.ts';
import { type Node, type NodeOf, Op } from './node.ts';
import { factByOp } from './op-facts.ts';

/** Visits parents before kids, lambdas included; returning false skips a node's kids. */
export function walk(node: Node, visit: (node: Node) => unknown): void {
  if (visit(node) === false) return;
  for (let i = 0, kids = node.kids; i < kids.length; i++) walk(kids[i], visit);
}

/** Visits each Local node below this one, in order, lambdas included. */
export function forEachLocal(node: Node, visit: (mention: NodeOf<Op.Local>) => void): void {
  for (let i = 0, kids = node.kids; i < kids.length; i++) {
    const kid = kids[i];
    const { op } = kid;
    if (op === Op.Local) visit(kid);
    else if (op !== Op.Const) forEachLocal(kid, visit);
  }
}

export function contains(node: Node, test: (node: Node) => boolean): boolean {
  if (test(node)) return true;
  for (let i = 0, kids = node.kids; i < kids.length; i++) if (contains(kids[i], test)) return true;
  return false;
}

/** How often a tree names a variable, in any way. */
export function mentions(node: Node, local: Local): number {
  if (node.op === Op.Local) return node.operand === local ? 1 : 0;
  let count = 0;
  for (let i = 0, kids = node.kids; i < kids.length; i++) {
    const kid = kids[i];
    if (kid.op !== Op.Local) count += mentions(kid, local);
    else if (kid.operand === local) count++;
  }
  return count;
}

/** How many nodes a tree has, counting no further than `limit`. */
export function sizeOf(node: Node, limit: number): number {
  let size = 1;
  for (let i = 0; i < node.kids.length && size < limit; i++) size += sizeOf(node.kids[i], limit - size);
  return size;
}

const HOLDS_BLOCKS = factByOp((facts) => facts.holdsBlocks);

/** Whether its kids are, or hold, blocks of statements of the same body. */
export function holdsBlocks(node: Node): boolean {
  return HOLDS_BLOCKS[node.op];
}

/** Every block of a body, inner ones first, but none inside a lambda or local function. */
export function blocksIn(node: Node, blocks: Node[] = []): Node[] {
  for (let i = 0, kids = node.kids; i < kids.length; i++) {
    const kid = kids[i];
    if (HOLDS_BLOCKS[kid.op]) blocksIn(kid, blocks);
  }
  if (node.op === Op.Block) blocks.push(node);
  return blocks;
}

/** The same for flat code, where only protected regions nest. */
export function flatBlocks(body: Body): Node[] {
  return body.has(Feature.Catch | Feature.Finally) ? blocksIn(body.root) : [body.root];
}

/** `flatMap` for kids. That gives V8's kind of array with holes, which spreads to others and slows every walk. */
export function expand(nodes: readonly Node[], replace: (node: Node, index: number) => Node | readonly Node[]): Node[] {
  const out: Node[] = [];
  for (const [index, node] of nodes.entries()) {
    const replacement = replace(node, index);
    if ('op' in replacement) out.push(replacement);
    else for (const part of replacement) out.push(part);
  }
  return out;
}

/** Every jump in a statement and those nested in it. If `visit` returns a label, the jump is sent there; counts follow. */
export function forEachJump(node: Node, visit: (label: Label, jump: Node) => Label | undefined): void {
  const { op } = node;
  if (op === Op.Goto || op === Op.Branch || (op === Op.Case && node.operand !== null)) {
    const label = labelOf(node);
    const target = visit(label, node);
    if (target !== undefined) node.operand = redirect(label, target);
  } else if (op === Op.JumpTable) {
    const labels = node.operand;
    for (let i = 0; i < labels.length; i++) labels[i] = redirect(labels[i], visit(labels[i], node) ?? labels[i]);
  } else if (op === Op.Dispatch || HOLDS_BLOCKS[op]) {
    for (let i = 0, kids = node.kids; i < kids.length; i++) {
      const kid = kids[i];
      if (mayJump(kid)) forEachJump(kid, visit);
    }
  }
}

/** False for most statements that hold no jump. */
export function mayJump({ op }: Node): boolean {
  return op >= Op.Block && op !== Op.Label;
}

function redirect(from: Label, to: Label): Label {
  dropJump(from);
  addJump(to);
  return to;
}

/** Whether a jump from outside `block` leads to a label among these statements of it. */
export function isEnteredByJump(block: Node, statements: readonly Node[]): boolean {
  const labels = new Set(statements.flatMap((node) => (node.op === Op.Label ? node.operand : [])));
  let entries = 0;
  for (const label of labels) entries += label.uses;
  if (entries > 0) entries -= countJumps(block, labels);
  return entries > 0;
}

function countJumps(node: Node, labels: ReadonlySet<Label>): number {
  let count = 0;
  forEachJump(node, (label): undefined => {
    if (labels.has(label)) count++;
  });
  return count;
}

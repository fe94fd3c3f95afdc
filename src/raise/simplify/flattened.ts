import { type Body, Feature, type Label } from '../../ir/body.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { flatBlocks } from '../../ir/walk.ts';
import { isTest } from './dispatchers.ts';
import { isArithmetic } from './evaluate.ts';

const MIN_STATES = 4;

/**
 * Whether freshly imported code has a test that many jumps lead back to, each just after it has stored a number. This runs without
 * `--simplify`, so it looks at the statements only where a label has that many jumps.
 */
export function looksFlattened(body: Body): boolean {
  const { labels } = body;
  if (labels.length < MIN_STATES || !body.has(Feature.BackwardBranch)) return false;
  let isShared = false;
  for (let i = 0; i < labels.length && !isShared; i++) isShared = labels[i].uses >= MIN_STATES;
  return isShared && flatBlocks(body).some(({ kids }) => hasDispatcher(kids));
}

function storesNumber(statement: Node): boolean {
  return storedLocal(statement) !== null && isArithmetic(statement.lastKid, () => true);
}

function hasDispatcher(list: readonly Node[]): boolean {
  const heads = new Map<Label, number>();
  for (let i = 0; i < list.length; i++) {
    const node = list[i];
    if (node.op !== Op.Label || node.operand.uses < MIN_STATES) continue;
    while (storesNumber(list[i + 1] ?? NOP)) i++;
    const test = list[i + 1] ?? NOP;
    if (isTest(test) && isArithmetic(test.kids[0], () => true)) heads.set(node.operand, 0);
  }
  for (let i = 1; i < list.length && heads.size > 0; i++) {
    const node = list[i];
    const count = node.op === Op.Goto && node.operand.offset < node.offset ? heads.get(node.operand) : undefined;
    if (node.op === Op.Goto && count !== undefined && storesNumber(list[i - 1])) heads.set(node.operand, count + 1);
  }
  // The jumps of a state machine that was written by hand are more varied.
  return [...heads].some(([{ uses }, count]) => count >= Math.max(MIN_STATES - 1, uses - 1));
}

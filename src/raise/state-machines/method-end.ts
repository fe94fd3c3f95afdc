// In a state machine, a jump to the end of the code compiles differently from `return` or `yield break`. So while the code is
// structured, the end is only a label. Any jump to it that no statement absorbs becomes a `return` or `yield break` afterwards.

import { type Body, Feature, type Label } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { labelOf } from '../../ir/expect.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { blocksIn, contains, forEachJump } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export function isExit({ op, kids }: Node): boolean {
  return op === Op.YieldBreak || (op === Op.Return && kids.length === 0);
}

/**
 * Drops the `return` that the compiler adds at the end. It stays if it follows a loop and only conditions lead to it, since the author
 * may have written that one.
 */
export function openEnd({ root }: Body): void {
  const list = root.kids;
  if (!isExit(list.at(-1) ?? NOP)) return;
  let first = list.length - 1;
  while (list[first - 1]?.op === Op.Label) first--;
  const labels = new Set(list.slice(first, -1).map((node) => node.operand));
  const followsLoop = list[first - 1]?.op === Op.Goto && labelOf(list[first - 1]).offset < list[first - 1].offset;
  if (!followsLoop || contains(root, (node) => node.op === Op.Goto && labels.has(node.operand))) list.pop();
}

function isYield({ op }: Node): boolean {
  return op === Op.YieldReturn || op === Op.YieldBreak;
}

export const closeEnd: Pass = {
  name: 'end of method',
  needs: Feature.StateMachine,
  run(body) {
    const { root, isAsync, isIterator } = body;
    if (!(isAsync && isIterator) && isExit(root.kids.at(-1) ?? NOP)) root.kids.pop();
    replaceJumpsToExits(body);
    if (isIterator && !contains(root, isYield)) root.kids.push(statement(Op.YieldBreak));
  },
};

function replaceJumpsToExits({ root, isIterator }: Body): void {
  const exits = new Set<Label>();
  for (const block of blocksIn(root)) {
    const isExitLabel = (node: Node, index: number): boolean =>
      node.op === Op.Label && (index + 1 < block.kids.length ? isExit(block.kids[index + 1]) : block === root);
    if (!block.kids.some(isExitLabel)) continue;
    for (const node of block.kids.filter(isExitLabel)) exits.add(labelOf(node));
    block.kids = block.kids.filter((node, index) => !isExitLabel(node, index));
  }
  if (exits.size === 0) return;
  forEachJump(root, (label, jump): undefined => {
    if (jump.op === Op.Goto && exits.has(label)) jump.become(statement(isIterator ? Op.YieldBreak : Op.Return));
  });
}

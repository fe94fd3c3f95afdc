// A jump to the end of a state machine's code is not compiled as a `return` or `yield break` is, so the end is only
// a label while the code is structured. Jumps to it that no statement accounts for leave the method after all.

import { type Body, Feature } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { isBareReturn } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { contains, forEachJump } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

/** Drops the `return` that the compiler adds at the end, unless it can pass for the author's own. */
export function openEnd({ root }: Body): void {
  const list = root.kids;
  if (!isBareReturn(list.at(-1) ?? NOP)) return;
  const labels = new Set<unknown>();
  for (let i = list.length - 2; list[i]?.op === Op.Label; i--) labels.add(list[i].label);
  if (contains(root, (node) => node.op === Op.Goto && labels.has(node.label))) list.pop();
}

function isYield({ op }: Node): boolean {
  return op === Op.YieldReturn || op === Op.YieldBreak;
}

export const closeEnd: Pass = {
  name: 'end of method',
  needs: Feature.Generated,
  run({ root, isAsync, isIterator }) {
    if (!isIterator && !isAsync) return;
    if (!isAsync && root.kids.at(-1)?.op === Op.YieldBreak) root.kids.pop();
    const end = root.kids.at(-1);
    if (end?.op === Op.Label) {
      root.kids.pop();
      end.label.uses = 0;
      forEachJump(root, (label, jump): undefined => {
        if (label === end.label) jump.become(statement(isIterator ? Op.YieldBreak : Op.Return));
      });
    }
    if (isIterator && !contains(root, isYield)) root.kids.push(statement(Op.YieldBreak));
  },
};

// A function that F# has made a loop tests first whether it is done.
//
//   while (true) { if (done) return x; step; }                   =>    while (!done) { step; } return x;
//   while (true) { if (more) { step; continue; } return x; }     =>    while (more) { step; } return x;

import { Feature } from '../../ir/body.ts';
import { block, negate } from '../../ir/build.ts';
import { isInteger } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { While } from '../../ir/parts.ts';
import { blocksIn, contains, expand } from '../../ir/walk.ts';
import { canComplete, jumpsBy } from '../flow/completion.ts';
import type { Pass } from '../pass.ts';

export const loopExits: Pass = {
  name: 'loop exits',
  needs: Feature.BackwardBranch,
  isFor: (context) => context.compiler.recursesByLoops,
  run({ root }) {
    for (const one of blocksIn(root))
      if (one.kids.some(isEndless)) one.kids = expand(one.kids, (node) => (isEndless(node) ? withTest(node) : node));
  },
};

function isEndless(node: Node): boolean {
  return node.op === Op.While && isInteger(node.kids[While.Condition], 1);
}

/** The loop with a condition, followed by the statements that ended it; or the loop as it was. */
function withTest(loop: Node): Node | Node[] {
  const content = loop.kids[While.Body];
  const [first = NOP, ...rest] = content.kids;
  if (first.op !== Op.If || jumpsBy(Op.Break, content) || contains(content, ({ op }) => op === Op.Label || op === Op.Scope)) return loop;
  const [condition, then, otherwise] = first.kids;
  if (rest.length > 0 && canComplete(then)) return loop;
  const whenFalse = block([...otherwise.kids, ...rest]);
  const isExit = (arm: Node): boolean => !canComplete(arm) && !jumpsBy(Op.Continue, arm);
  if (isExit(then) === isExit(whenFalse)) return loop;
  const [test, step, exit] = isExit(then) ? [negate(condition), whenFalse, then] : [condition, then, whenFalse];
  if (step.kids.at(-1)?.op === Op.Continue) step.kids.pop();
  loop.kids = [test, step];
  return [loop, ...exit.kids];
}

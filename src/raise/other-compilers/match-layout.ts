// F# puts the rules of a `match` after all its tests, and leaves tests of constants where it has inlined code.
// Each rule moves to the test that leads to it, and a test whose outcome is known goes.
//
//   if (a) goto A; if (b) goto B; goto C; A: …; B: …; C: …    =>    if (!a) goto L; A: …; L: if (!b) goto C; B: …; C: …

import { type Body, Feature } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Branch } from '../../ir/parts.ts';
import { flatBlocks } from '../../ir/walk.ts';
import { threadJumps, tidyJumps } from '../flow/jumps.ts';
import { orderBlocks } from '../flow/order/index.ts';
import type { Pass } from '../pass.ts';
import { Change, foldConstants } from '../simplify/constants.ts';
import { removeStackCopies } from '../simplify/stack-copies.ts';

export const matchLayout: Pass = {
  name: 'match layout',
  needs: Feature.Branch,
  isFor: (context) => context.compiler.matchesByTree,
  run(body, context) {
    if (testsConstant(body)) {
      threadJumps(body);
      if (foldConstants(body) !== Change.None) tidyJumps(body);
    }
    if (orderBlocks(body, context, true)) removeStackCopies(body);
  },
};

function testsConstant(body: Body): boolean {
  const isConstant = ({ op, kids }: Node): boolean => op === Op.Const || (op === Op.Compare && kids.every(isConstant));
  return flatBlocks(body).some(({ kids }) => kids.some((node) => node.op === Op.Branch && isConstant(node.kids[Branch.Condition])));
}

// A Debug build stores each statement's condition before it branches, even the `true` of an endless loop.
//
//   t = c; if (!t) goto L;    =>    if (!c) goto L;

import { type Body, Feature, Inlining } from '../../ir/body.ts';
import { negate } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { retire } from '../../ir/counts.ts';
import { truth } from '../../ir/import/arithmetic.ts';
import { isInteger, isLoad, isSingleStore, isStackLoad, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Unary } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { blocksIn } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { tidyJumps } from '../flow/jumps.ts';
import type { Pass } from '../pass.ts';

export const debugConditions: Pass = {
  name: 'debug conditions',
  needs: Feature.Branch,
  isFor: (context) => context.compiler.isDebugBuild || context.settings.simplifies,
  run: inlineConditions,
};

function inlineConditions(body: Body, context: Context): void {
  // An obfuscator removes the attribute that tells of a Debug build.
  if (!context.compiler.isDebugBuild && !body.hasMovedBlocks) return;
  for (const block of blocksIn(body.root)) {
    block.kids = block.kids.filter((node, i, all) => !isAbsorbed(node, all[i + 1] ?? NOP, context.system));
  }
  tidyJumps(body);
}

function isAbsorbed(node: Node, next: Node, system: TypeSystem): boolean {
  const local = storedLocal(node);
  if (
    local?.inlining !== Inlining.ByRule ||
    local.type.known !== Known.Boolean ||
    !isUnnamed(local) ||
    !isSingleStore(local) ||
    local.uses > 1
  )
    return false;
  const value = node.kids[Assign.Value];
  if (local.uses === 0) {
    if (next.op !== Op.Goto || next.operand.offset > next.offset || !isInteger(value, 1)) return false;
  } else {
    const [condition] = next.kids;
    if (
      next.op !== Op.Branch ||
      (value.type !== local.type && !isStackLoad(value)) ||
      !isLoad(condition.op === Op.Not ? condition.kids[Unary.Operand] : condition, local)
    )
      return false;
    const tested = truth(system, value);
    next.kids[Branch.Condition] = condition.op === Op.Not ? negate(tested) : tested;
  }
  retire(local);
  return true;
}

// An await on `dynamic` asks for its awaiter and result through call sites, which must be folded before it can be seen.

import { Operator } from '../../csharp/operators.ts';
import type { Body } from '../../ir/body.ts';
import { comparedWithNull } from '../../ir/match.ts';
import { Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { foldCallSites } from '../dynamic/call-sites.ts';

/** A site that waits in a field while an argument is awaited is kept for later, when that field has become variables. */
export function foldUnspilledSites(moveNext: Body): void {
  const spilled = new Set<unknown>();
  walk(moveNext.root, ({ op, kids: [place, value] }) => {
    if (op === Op.Assign && place.op === Op.Field && !place.operand.isStatic && value.op === Op.Field) spilled.add(value.operand);
  });
  const hidden: Node[] = [];
  walk(moveNext.root, (node) => {
    if (node.op !== Op.Branch || !spilled.has(comparedWithNull(node.kids[0], Operator.NotEqual).operand)) return;
    node.kids[0] = new Node(Op.Convert, node.kids[0].type, null, [node.kids[0]]);
    hidden.push(node.kids[0]);
  });
  foldCallSites(moveNext);
  for (const wrapper of hidden) wrapper.become(wrapper.kids[0]);
}

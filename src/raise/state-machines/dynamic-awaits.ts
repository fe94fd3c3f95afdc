// An `await` on `dynamic` gets its awaiter and result through call sites. Those must be folded before the `await` can be recognised.

import { Operator } from '../../csharp/operators.ts';
import type { Body } from '../../ir/body.ts';
import { comparedWithNull } from '../../ir/match.ts';
import { Node, Op } from '../../ir/node.ts';
import { Branch, Unary } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { foldCallSites } from '../dynamic/call-sites.ts';

/**
 * Folds the call sites, except those that are saved in a field while an argument is awaited. They are folded later, once that field
 * has become a variable.
 */
export function foldUnspilledSites(moveNext: Body): void {
  const spilled = new Set<unknown>();
  walk(moveNext.root, ({ op, kids: [place, value] }) => {
    if (op === Op.Assign && place.op === Op.Field && !place.operand.isStatic && value.op === Op.Field) spilled.add(value.operand);
  });
  const hidden: Node[] = [];
  walk(moveNext.root, (node) => {
    if (node.op !== Op.Branch || !spilled.has(comparedWithNull(node.kids[Branch.Condition], Operator.NotEqual).operand)) return;
    node.kids[Branch.Condition] = new Node(Op.Convert, node.kids[Branch.Condition].type, null, [node.kids[Branch.Condition]]);
    hidden.push(node.kids[Branch.Condition]);
  });
  foldCallSites(moveNext);
  for (const wrapper of hidden) wrapper.become(wrapper.kids[Unary.Operand]);
}

// Awaiting a `dynamic` value asks at run time which interface its awaiter has. One way is kept, so that it reads like any other await.
//
//   c = a as ICriticalNotifyCompletion; if (c == null) builder.AwaitOnCompleted(…) else builder.AwaitUnsafeOnCompleted(ref c, ref this); c = null;
//   =>    builder.AwaitUnsafeOnCompleted(ref a, ref this);

import type { Body } from '../../ir/body.ts';
import { addressOf } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { contains, forEachBlock } from '../../ir/walk.ts';
import type { Type } from '../../symbols/type.ts';
import { foldCallSites } from './call-sites.ts';
import { siteOf } from './model.ts';

/** What follows the `as`. */
const CHOICE = [Op.Branch, Op.Assign, Op.Call, Op.Assign, Op.Goto, Op.Label, Op.Call, Op.Label, Op.Assign];
const KEPT_CALL = CHOICE.lastIndexOf(Op.Call);

function isAwaiterTest({ op, operand }: Node): boolean {
  return op === Op.As && (operand as Type).def?.name === 'ICriticalNotifyCompletion';
}

/** For the `MoveNext` of a state machine, as imported. */
export function simplifyDynamicAwaits(body: Body): void {
  if (!contains(body.root, isAwaiterTest)) return;
  foldCallSites(body);
  forEachBlock(body.root, ({ kids: list }) => {
    for (let i = 0; i + CHOICE.length < list.length; i++) {
      if (storedLocal(list[i]) === null || !isAwaiterTest(list[i].kids[1])) continue;
      // A machine that is a class first copies `this`, to pass it by reference.
      const start = list[i + 1].op === Op.Assign ? i + 2 : i + 1;
      const call = list[start + KEPT_CALL];
      if (!CHOICE.every((op, at) => list[start + at]?.op === op) || call.kids.length !== 3) continue;
      call.kids[1] = addressOf(list[i].kids[1].kids[0]);
      list.splice(start, CHOICE.length, call);
      list.splice(i, 1);
    }
  });
  recount(body);
}

/** The receiver, if the node is a late-bound use of this member, or its conversion; otherwise `NOP`. */
export function dynamicReceiver(node: Node, name: string): Node {
  const use = name === 'IsCompleted' && siteOf(node)?.operation === 'Convert' ? node.kids[0] : node;
  return siteOf(use)?.name === name && use.kids.length === 1 ? use.kids[0] : NOP;
}

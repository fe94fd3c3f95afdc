// Awaiting a `dynamic` value asks at run time which interface its awaiter has. One way is kept, so that it reads like any other await.
//
//   c = a as ICriticalNotifyCompletion; if (c == null) builder.AwaitOnCompleted(…) else builder.AwaitUnsafeOnCompleted(ref c, ref this); c = null;
//   =>    builder.AwaitUnsafeOnCompleted(ref a, ref this);

import type { Body } from '../../ir/body.ts';
import { addressOf } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { forEachBlock } from '../../ir/walk.ts';
import { foldCallSites } from './call-sites.ts';
import { siteOf } from './model.ts';

const SUSPENSION = [Op.Assign, Op.Branch, Op.Assign, Op.Call, Op.Assign, Op.Goto, Op.Label, Op.Call, Op.Label, Op.Assign];
const KEPT_CALL = SUSPENSION.lastIndexOf(Op.Call);

/** For the `MoveNext` of a state machine, as imported. */
export function simplifyDynamicAwaits(body: Body): void {
  foldCallSites(body);
  forEachBlock(body.root, ({ kids: list }) => {
    for (let i = 0; i + SUSPENSION.length <= list.length; i++) {
      if (storedLocal(list[i]) === null || list[i].kids[1].op !== Op.As || !SUSPENSION.every((op, at) => list[i + at].op === op)) continue;
      const call = list[i + KEPT_CALL];
      if (call.method.name !== 'AwaitUnsafeOnCompleted' || call.kids.length !== 3) continue;
      call.kids[1] = addressOf(list[i].kids[1].kids[0]);
      list.splice(i, SUSPENSION.length, call);
    }
  });
  recount(body);
}

/** The receiver, if the node is a late-bound use of this member, or its conversion; otherwise `NOP`. */
export function dynamicReceiver(node: Node, name: string): Node {
  const use = name === 'IsCompleted' && siteOf(node)?.operation === 'Convert' ? node.kids[0] : node;
  return siteOf(use)?.name === name && use.kids.length === 1 ? use.kids[0] : NOP;
}

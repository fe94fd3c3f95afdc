import { isDefaultCase, isInteger, isLoop } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Ending, factByOp } from '../../ir/op-facts.ts';
import { If, While } from '../../ir/parts.ts';
import { holdsBlocks } from '../../ir/walk.ts';

const ENDINGS = factByOp(({ ending }) => ending);

/** Whether the node holds a `break` or `continue` that belongs to a loop or switch outside it. */
export function jumpsBy(op: Op.Break | Op.Continue, node: Node): boolean {
  if (node.op === op) return true;
  const isOwner = isLoop(node) || (op === Op.Break && node.op === Op.Switch);
  return !isOwner && holdsBlocks(node) && node.kids.some((kid) => jumpsBy(op, kid));
}

/** Whether control may run off the end of a structured statement. */
export function canComplete(node: Node): boolean {
  const { kids } = node;
  switch (ENDINGS[node.op]) {
    case Ending.Block:
      return canComplete(kids.findLast((kid) => kid.op !== Op.Label || kid.operand.uses > 0) ?? NOP);
    case Ending.Choice:
      return canComplete(kids[If.Then]) || canComplete(kids[If.Else]);
    case Ending.Guarded:
      return kids.some((part, i) => (i === 0 ? canComplete(part) : part.op === Op.Catch && canComplete(part.lastKid)));
    case Ending.Loop:
      return !isInteger(kids[While.Condition], 1) || jumpsBy(Op.Break, kids[While.Body]);
    case Ending.Switch:
      return !kids.some((kid) => kid.op === Op.Section && kid.kids.some(isDefaultCase)) || kids.some((kid) => jumpsBy(Op.Break, kid));
    case Ending.AsItsBody:
      return canComplete(node.lastKid);
    case Ending.Jumps:
    case Ending.Leaves:
      return false;
    case Ending.Continues:
      return true;
  }
}

import { endsFlatFlow, isDefaultCase, isInteger, isLoop } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { If, While } from '../../ir/parts.ts';
import { holdsBlocks } from '../../ir/walk.ts';

/** Whether there is a `break` or `continue` in it that belongs to what encloses it. */
export function jumpsBy(op: Op.Break | Op.Continue, node: Node): boolean {
  if (node.op === op) return true;
  const isOwner = isLoop(node) || (op === Op.Break && node.op === Op.Switch);
  return !isOwner && holdsBlocks(node) && node.kids.some((kid) => jumpsBy(op, kid));
}

/** Whether control may run off the end of a structured statement. */
export function canComplete(node: Node): boolean {
  const { op, kids } = node;
  switch (op) {
    case Op.Block:
      return canComplete(kids.findLast((kid) => kid.op !== Op.Label || kid.operand.uses > 0) ?? NOP);
    case Op.If:
      return canComplete(kids[If.Then]) || canComplete(kids[If.Else]);
    case Op.Try:
      return kids.some((part, i) => (i === 0 ? canComplete(part) : part.op === Op.Catch && canComplete(part.lastKid)));
    case Op.While:
      return !isInteger(kids[While.Condition], 1) || jumpsBy(Op.Break, kids[While.Body]);
    case Op.Switch:
      return !kids.some((kid) => kid.op === Op.Section && kid.kids.some(isDefaultCase)) || kids.some((kid) => jumpsBy(Op.Break, kid));
    case Op.Using:
    case Op.Lock:
    case Op.Fixed:
      return canComplete(node.lastKid);
    default:
      return !endsFlatFlow(node) && op !== Op.Break && op !== Op.Continue && op !== Op.GotoCase;
  }
}

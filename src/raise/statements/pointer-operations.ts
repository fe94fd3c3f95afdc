//   t = pointer; calli(arguments, t)     =>    pointer(arguments)
//   (long)((a - b) / sizeof(T))          =>    a - b

import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { isInteger, isLoad, isSingleStore, storedLocal } from '../../ir/match.ts';
import { Flag, Node, Op } from '../../ir/node.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { TypeKind } from '../../symbols/type.ts';
import { findFirstUse } from '../evaluation-order.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { forget, isUnnamed } from './own-variables.ts';
import { isSizeOf } from './pointer-types.ts';

/** The operand of an Intrinsic that calls its first kid with the others, in the order in which C# evaluates them. */
export const POINTER_CALL = 'pointer call';

export const pointerCall: StatementRule = {
  name: 'function pointer call',
  needs: Feature.Locals,
  on: [Op.Assign],
  apply(cursor) {
    const start = cursor.at(0);
    const local = start.type.kind === TypeKind.FunctionPointer ? storedLocal(start) : null;
    if (local === null || !isSingleStore(local) || local.loads !== 1 || local.addresses > 0 || !isUnnamed(local)) return false;
    const calls: Node[] = [];
    walk(cursor.at(1), (node) => {
      if (node.op === Op.CallIndirect && node.kids.length > 1 && isLoad(node.lastKid, local)) calls.push(node);
    });
    const [call] = calls;
    if (call === undefined) return false;
    const { kids } = call;
    call.kids = [call.lastKid, ...kids.slice(0, -1)];
    if (findFirstUse(cursor.at(1), local) === null) {
      call.kids = kids;
      return false;
    }
    const raised = new Node(Op.Intrinsic, call.type, POINTER_CALL, [start.kids[1], ...kids.slice(0, -1)]);
    raised.extra = local.type;
    call.become(raised);
    forget(local);
    cursor.replace(1);
    return true;
  },
};

export function isPointerDifference(node: Node): boolean {
  if (node.op !== Op.Binary || node.operator !== Operator.Subtract) return false;
  return node.kids[0].type.kind === TypeKind.Pointer && node.kids[1].type.kind === TypeKind.Pointer;
}

export const pointerDistance: ExpressionRule = {
  name: 'pointer distance',
  needs: Feature.None,
  on: [Op.Convert],
  apply(node) {
    const [quotient] = node.kids;
    if (quotient.op !== Op.Binary || quotient.operator !== Operator.Divide || !isPointerDifference(quotient.kids[0])) return null;
    if (node.type.known !== Known.Int64 || node.has(Flag.Checked) || quotient.has(Flag.Unsigned)) return null;
    const { element } = quotient.kids[0].kids[0].type;
    if (!isInteger(quotient.kids[1], 1) && !(isSizeOf(quotient.kids[1], element) && quotient.kids[0].kids[1].type.element === element))
      return null;
    quotient.type = node.type;
    return quotient;
  },
};

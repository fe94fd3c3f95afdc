//   t = pointer; calli(arguments, t)     =>    pointer(arguments)
//   (nuint)(p + i * sizeof(T))           =>    &p[i]
//   (long)((a - b) / sizeof(T))          =>    a - b

import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { addressOf, dereference } from '../../ir/build.ts';
import { retire } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { intrinsic } from '../../ir/intrinsics.ts';
import { isLoad, storedLocal } from '../../ir/match.ts';
import { Flag, Node, Op } from '../../ir/node.ts';
import { Assign, Binary } from '../../ir/parts.ts';
import { isPointerDistance } from '../../ir/pointers.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';

export const pointerCall: StatementRule<Op.Assign> = {
  name: 'function pointer call',
  needs: Feature.IndirectCall,
  on: [Op.Assign],
  given: Clue.StoredOnce | Clue.UsedOnce,
  apply(cursor, start) {
    const local = start.type.kind === TypeKind.FunctionPointer ? storedLocal(start) : null;
    if (local === null || local.addresses > 0 || !isUnnamed(local)) return false;
    const calls: Node[] = [];
    walk(cursor.next, (node) => {
      if (node.op === Op.CallIndirect && node.kids.length > 1 && isLoad(node.lastKid, local)) calls.push(node);
    });
    const [call] = calls;
    if (call === undefined) return false;
    const { kids } = call;
    call.kids = [call.lastKid, ...kids.slice(0, -1)];
    if (findFirstUse(cursor.next, local) === null) {
      call.kids = kids;
      return false;
    }
    const raised = intrinsic('pointer call', call.type, [start.kids[Assign.Value], ...kids.slice(0, -1)], local.type);
    call.become(raised);
    retire(local);
    cursor.replace(1);
    return true;
  },
};

export const pointerConversion: ExpressionRule<Op.Convert> = {
  name: 'pointer conversion',
  needs: Feature.WideConversion,
  on: [Op.Convert],
  apply(node, _, { system }) {
    const [value] = node.kids;
    if (value.op !== Op.Binary || node.has(Flag.Checked | Flag.Implied)) return null;
    if (node.type.known === Known.UIntPtr && value.type.kind === TypeKind.Pointer && value.operand === Operator.Add) {
      // A cast from `void*` leaves no trace, but the offset shows the size of an element.
      const size = value.kids[Binary.Right].kids[Binary.Right] ?? value.kids[Binary.Right];
      const own = value.type.element;
      const element = own.known !== Known.Void ? own : size.op === Op.SizeOf ? size.operand : system.type(Known.Byte);
      return new Node(Op.Convert, element.pointerTo(), null, [addressOf(dereference(value, element))]);
    }
    if (node.type.known !== Known.Int64 || value.type === node.type || !isPointerDistance(value)) return null;
    value.type = node.type;
    return value;
  },
};

//   s = e as Exception; if (s != null) goto L; throw e; L: ExceptionDispatchInfo.Capture(s).Throw();

import { Operator } from '../../csharp/operators.ts';
import type { Local } from '../../ir/body.ts';
import { comparedWithNull, isCall, isLoad, storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Instance, Unary } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';

/** How many statements from `index` on throw `exception` again with its stack trace; 0 if they do not. */
export function rethrowLength(list: readonly Node[], index: number, exception: Local): number {
  const typed = storedLocal(list[index]);
  if (typed === null || index + 5 > list.length) return 0;
  const cast = list[index].kids[Assign.Value];
  if (cast.op !== Op.As || !isLoad(cast.kids[Unary.Operand], exception)) return 0;
  const [test, plain, label, call] = list.slice(index + 1, index + 5);
  const isRethrow =
    test.op === Op.Branch &&
    isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual), typed) &&
    plain.op === Op.Throw &&
    label.operand === test.operand &&
    isCall(call, Known.ExceptionDispatchInfo, 'Throw') &&
    isCall(call.kids[Instance.Receiver], Known.ExceptionDispatchInfo, 'Capture');
  return isRethrow ? 5 : 0;
}

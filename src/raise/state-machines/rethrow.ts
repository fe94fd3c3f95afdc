//   s = e as Exception; if (s != null) goto L; throw e; L: ExceptionDispatchInfo.Capture(s).Throw();

import { Operator } from '../../csharp/operators.ts';
import type { Local } from '../../ir/body.ts';
import { comparedWithNull, isCall, isLoad, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Argument, Assign, Branch, Instance, Throw, Unary } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';

/** How many statements from `index` on throw `exception` again with its stack trace; 0 if they do not. */
export function rethrowLength(list: readonly Node[], index: number, exception: Local): number {
  const typed = storedLocal(list[index]);
  if (typed === null || index + 5 > list.length) return 0;
  const cast = list[index].kids[Assign.Value];
  if (cast.op !== Op.As || cast.type.known !== Known.Exception || !isLoad(cast.kids[Unary.Operand], exception)) return 0;
  const [test, plain, label, call] = list.slice(index + 1, index + 5);
  const isRethrow =
    test.op === Op.Branch &&
    isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual), typed) &&
    plain.op === Op.Throw &&
    isLoad(plain.kids[Throw.Exception] ?? NOP, exception) &&
    label.operand === test.operand &&
    isCall(call, Known.ExceptionDispatchInfo, 'Throw') &&
    isCall(call.kids[Instance.Receiver], Known.ExceptionDispatchInfo, 'Capture') &&
    isLoad(call.kids[Instance.Receiver].kids[Argument.First], typed);
  return isRethrow ? 5 : 0;
}

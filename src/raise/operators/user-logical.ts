//   t = a; op_False(t) ? t : op_BitwiseAnd(t, b)    =>    a && b
//   t = a; op_True(t) ? t : op_BitwiseOr(t, b)      =>    a || b

import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { retire } from '../../ir/counts.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isLoad, localOf } from '../../ir/match.ts';
import { Node, Op } from '../../ir/node.ts';
import { Argument, Assign } from '../../ir/parts.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';
import { bindsToRival } from './binding.ts';
import { operatorOf } from './nullables.ts';

export const userLogical: StatementRule<Op.Assign> = {
  name: 'user-defined logical operator',
  needs: Feature.Branch,
  construct: 'operators',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedLittle,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    const use = copy.uses === 3 ? cursor.use() : null;
    if (use === null) return false;
    const level = use.up(1).op === Op.AddressOf ? 2 : 1;
    const choice = use.up(level + 1);
    if (choice.op !== Op.Conditional) return false;
    const [test, whenTrue, call] = choice.kids;
    const decides = test.op === Op.Call ? operatorOf(test) : null;
    const combines = decides === Operator.False ? Operator.And : decides === Operator.True ? Operator.Or : null;
    if (
      combines === null ||
      call.op !== Op.Call ||
      operatorOf(call) !== combines ||
      !isLoad(whenTrue, copy) ||
      localOf(call.kids[Argument.First]) !== copy
    )
      return false;
    if (test.op !== Op.Call || bindsToRival(cursor.context.binder, test, [call.type])) return false;
    if (call.operand.parameterTypes.some((type) => type.withoutRef !== call.type)) return false;
    const made = new Node(Op.UserLogical, call.type, call.operand, [cursor.current.kids[Assign.Value], call.kids[Argument.Second]]).at(
      choice,
    );
    made.constrained = call.constrained;
    choice.become(made);
    retire(copy);
    cursor.replace(1);
    return true;
  },
};

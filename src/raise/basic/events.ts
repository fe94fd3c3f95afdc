// `RaiseEvent` copies the event's field before it tests it, which is what `?.` does.
//
//   t = Changed; if (t != null) { t.Invoke(…); }    =>    Changed?.Invoke(…);

import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { retire } from '../../ir/counts.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { comparedWithNull, isLoad } from '../../ir/match.ts';
import { NOP, Op } from '../../ir/node.ts';
import { Assign, If, Instance } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import { conditionalAccess } from '../operators/access-chains.ts';
import type { StatementRule } from '../pass.ts';

export const raisedEvent: StatementRule<Op.Assign> = {
  name: 'raised event',
  needs: Feature.Branch,
  construct: 'conditional-access',
  isFor: (context) => context.compiler.copiesSubjects,
  on: [Op.Assign],
  given: Clue.Structured | Clue.Temporary | Clue.OfMember,
  apply(cursor, copying) {
    const copy = assignedVariable(copying);
    const field = copying.kids[Assign.Value];
    const { op, kids } = cursor.next;
    if (op !== Op.If || !copy.type.isDelegate || copy.type !== field.type || copy.uses !== 2 || kids[If.Else] !== NOP) return false;
    const [call = NOP, another] = kids[If.Then].kids;
    if (another || !isLoad(comparedWithNull(kids[If.Condition], Operator.NotEqual), copy)) return false;
    if (call.op !== Op.Call || call.operand.name !== 'Invoke' || call.operand.isStatic || call.type.known !== Known.Void) return false;
    if (!isLoad(call.kids[Instance.Receiver], copy)) return false;
    retire(copy);
    cursor.replace(2, conditionalAccess(cursor.body, field, [call], call.type));
    return true;
  },
};

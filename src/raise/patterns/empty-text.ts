// The pattern `""` is two tests, which must be read as one. It asks for the length with `call`, where `{ Length: 0 }` has `callvirt`.
//
//   if (s == null) goto Next; if (s.Length == 0) goto Yes; Next:    =>    if (s != null && s.Length == 0) goto Yes;

import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { comparedWithNull, isCall, isInteger, isLoad } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { Binary, Branch, Instance } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import { shortCircuit } from '../flow/conditions.ts';
import type { StatementRule } from '../pass.ts';

function comparesLength(test: Node, operator: Operator, text: Node): boolean {
  if (text.op !== Op.Local || test.op !== Op.Compare || test.operand !== operator || !isInteger(test.kids[Binary.Right], 0)) return false;
  const length = test.kids[Binary.Left];
  return isCall(length, Known.String, 'get_Length') && !length.has(Flag.Virtual) && isLoad(length.kids[Instance.Receiver], text.operand);
}

/** The `s` of `s != null && s.Length == 0` or, without `isAnd`, of its opposite; otherwise `NOP`. */
export function comparedWithEmpty(guard: Node, test: Node, isAnd: boolean): Node {
  const text = comparedWithNull(guard, isAnd ? Operator.NotEqual : Operator.Equal);
  return comparesLength(test, isAnd ? Operator.Equal : Operator.NotEqual, text) ? text : NOP;
}

/** The operands of a chain of `&&` or `||`, with the two tests of each `""` as one operand. */
export function withEmptyTestsJoined({ op, type }: Node, operands: Node[]): Node[] {
  if (op !== Op.AndAlso && op !== Op.OrElse) return operands;
  for (let i = operands.length - 1; i > 0; i--) {
    const [guard, test] = operands.slice(i - 1, i + 1);
    if (comparedWithEmpty(guard, test, op === Op.AndAlso) !== NOP)
      operands.splice(--i, 2, new Node(op, type, null, [guard, test]).at(guard));
  }
  return operands;
}

export const emptyText: StatementRule<Op.Branch> = {
  name: 'empty text',
  precedes: { 'switch expression': '`s is "" or "a"` would become `s is { Length: 0 } or "a"`.' },
  needs: Feature.Branch,
  construct: 'patterns',
  on: [Op.Branch],
  given: Clue.TestsNull | Clue.OfVariable | Clue.BeforeBranch,
  apply(cursor, guard) {
    const text = comparedWithNull(guard.kids[Branch.Condition], Operator.Equal);
    return comparesLength(cursor.next.kids[Branch.Condition], Operator.Equal, text) && shortCircuit.apply(cursor, guard);
  },
};

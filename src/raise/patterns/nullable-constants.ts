// A pattern compares a nullable value with a constant in two steps, where `==` takes one.
//
//   t = a?.B; t.HasValue && t.GetValueOrDefault()         =>    a?.B is true
//   t = a.N; !t.HasValue || t.GetValueOrDefault() != 1    =>    a.N is not 1

import { Operator } from '../../csharp/operators.ts';
import { Feature, type Local } from '../../ir/body.ts';
import { negate } from '../../ir/build.ts';
import { retire } from '../../ir/counts.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isAddressOf } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Unary } from '../../ir/parts.ts';
import { constantPattern } from '../../ir/patterns.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import { hasValueOf, valueOrDefaultOf } from '../operators/nullables.ts';
import type { StatementRule } from '../pass.ts';
import { isTestedInPlace } from './inputs.ts';
import { integerIn, switchCode } from './integer-tests.ts';

function withoutNot(node: Node): Node {
  return node.op === Op.Not ? node.kids[Unary.Operand] : node;
}

/** The constant that the two tests of the variable compare it with, or null. With `||` they are the opposite of that pattern. */
function comparedConstant(both: Node, local: Local): boolean | bigint | null {
  if (both.op !== Op.AndAlso && both.op !== Op.OrElse) return null;
  const isNegated = both.op === Op.OrElse;
  const [presence, test] = both.kids;
  if ((presence.op === Op.Not) !== isNegated || !isAddressOf(hasValueOf(withoutNot(presence)), local)) return null;
  const type = local.type.withoutNullable;
  if (type.known === Known.Boolean)
    return isAddressOf(valueOrDefaultOf(withoutNot(test)), local) ? (test.op === Op.Not) === isNegated : null;
  if (test.op !== Op.Compare || test.operand !== (isNegated ? Operator.NotEqual : Operator.Equal)) return null;
  const code = switchCode(type);
  return code !== Known.None && isAddressOf(valueOrDefaultOf(test.kids[Binary.Left]), local)
    ? integerIn(test.kids[Binary.Right], code)
    : null;
}

export const nullableConstant: StatementRule<Op.Assign> = {
  name: 'nullable constant',
  precedes: {
    'intermediate value': '`a?.B is true` would become `a?.B is var b && b.HasValue && b.GetValueOrDefault()`.',
  },
  needs: Feature.Nullable,
  construct: 'patterns',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot | Clue.UsedLittle | Clue.Addressed,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    if (copy.uses !== 2 || value.type !== copy.type || copy.type.known !== Known.Nullable) return false;
    if (value.op === Op.Local && isTestedInPlace(value.operand, cursor.body)) return false;
    const use = cursor.use();
    const level = use?.up(3).op === Op.Not ? 4 : 3;
    const both = use?.up(level) ?? NOP;
    const constant = comparedConstant(both, copy);
    if (use === null || constant === null) return false;
    const test = new Node(Op.Is, both.type, null, [value, constantPattern(constant, copy.type.withoutNullable)]).at(both);
    use.replace(level, both.op === Op.OrElse ? negate(test) : test);
    retire(copy);
    cursor.replace(1);
    return true;
  },
};

// A pattern tests a `bool?` in two steps, where `== true` takes only the second.
//
//   t = a?.B; t.HasValue && t.GetValueOrDefault()    =>    a?.B is true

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

function withoutNot(node: Node): Node {
  return node.op === Op.Not ? node.kids[Unary.Operand] : node;
}

/** The constant that the two tests of the variable compare it with, or null. With `||` they are the opposite of that pattern. */
function comparedTruth(both: Node, local: Local): boolean | null {
  if (both.op !== Op.AndAlso && both.op !== Op.OrElse) return null;
  const isNegated = both.op === Op.OrElse;
  const [presence, truth] = [both.kids[Binary.Left], both.kids[Binary.Right]];
  if ((presence.op === Op.Not) !== isNegated || !isAddressOf(hasValueOf(withoutNot(presence)), local)) return null;
  return isAddressOf(valueOrDefaultOf(withoutNot(truth)), local) ? (truth.op === Op.Not) === isNegated : null;
}

export const truthTest: StatementRule<Op.Assign> = {
  name: 'truth test',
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
    if (copy.uses !== 2 || value.type !== copy.type || copy.type.withoutNullable.known !== Known.Boolean) return false;
    if (value.op === Op.Local && isTestedInPlace(value.operand, cursor.body)) return false;
    const use = cursor.use();
    const level = use?.up(3).op === Op.Not ? 4 : 3;
    const both = use?.up(level) ?? NOP;
    const truth = comparedTruth(both, copy);
    if (use === null || truth === null) return false;
    const test = new Node(Op.Is, both.type, null, [value, constantPattern(truth, cursor.bool)]).at(both);
    use.replace(level, both.op === Op.OrElse ? negate(test) : test);
    retire(copy);
    cursor.replace(1);
    return true;
  },
};

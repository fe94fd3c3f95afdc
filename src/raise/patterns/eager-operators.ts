// The compiler makes `a & b` of `a && b` where `b` is a variable. If `a` declares it, only `&&` compiles.
//
//   x is bool b & b    =>    x is bool b && b

import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { logical, negate } from '../../ir/build.ts';
import { isInteger } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { designationOf } from '../../ir/patterns.ts';
import { contains } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { conditional } from '../flow/conditions.ts';
import type { ExpressionRule } from '../pass.ts';

export const declaredOperand: ExpressionRule<Op.Binary | Op.Compare> = {
  name: 'declared operand',
  needs: Feature.JumpTable,
  construct: 'patterns',
  on: [Op.Binary, Op.Compare],
  apply(node) {
    const [left, right] = node.kids;
    if (node.op === Op.Compare) {
      const isTruth = node.has(Flag.Implied) && (left.op === Op.AndAlso || left.op === Op.OrElse);
      return isTruth ? (node.operand === Operator.Equal ? negate(left) : left) : null;
    }
    if ((node.operand !== Operator.And && node.operand !== Operator.Or) || right.op !== Op.Local || right.type.known !== Known.Boolean)
      return null;
    if (!contains(left, (inner) => inner.op === Op.Pattern && designationOf(inner) === right.operand)) return null;
    return logical(
      node.operand === Operator.And ? Op.AndAlso : Op.OrElse,
      asCondition(left, right.type),
      right.with(Flag.Implied),
      right.type,
    );
  },
};

/** Reads `?:` with constant arms as a condition again: `c ? b : false` as `c && b`, and `c ? false : true` as `!c`. */
function asCondition(node: Node, bool: Type): Node {
  if (node.op !== Op.Conditional) return node;
  const [test, whenTrue, whenFalse] = node.kids;
  if (isInteger(whenTrue, 0) && isInteger(whenFalse, 1)) return negate(test);
  return conditional(test, asCondition(whenTrue, bool), asCondition(whenFalse, bool), bool);
}

// A comparison of nullable values gives a `bool?` in Visual Basic, which a condition takes for false where it is null.
//
//   (a.HasValue ? (bool?)(a.GetValueOrDefault() > 3) : null).GetValueOrDefault()    =>    a > 3
//   (c ? (bool?)x : null).GetValueOrDefault()                                       =>    c && x

import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { logical } from '../../ir/build.ts';
import { countAsRead, release } from '../../ir/counts.ts';
import { isAddressOf, isInteger, isNullTest, localOf } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Binary } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import { hasValueOf, isEmptyNullable, lifted, unwrap, valueOrDefaultOf, wrappedValue } from '../operators/nullables.ts';
import type { ExpressionRule } from '../pass.ts';

export const nullableCondition: ExpressionRule<Op.Call> = {
  name: 'nullable condition',
  needs: Feature.Nullable,
  isFor: (context) => context.compiler.comparesToNullable,
  on: [Op.Call],
  apply(node) {
    const address = node.type.known === Known.Boolean ? valueOrDefaultOf(node) : NOP;
    const choice = address.op === Op.AddressOf && address.has(Flag.Temporary) ? address.kids[AddressOf.Place] : NOP;
    if (choice.op !== Op.Conditional) return null;
    const [isPresent, whenPresent, whenAbsent] = choice.kids;
    const test = wrappedValue(whenPresent);
    if (test.type.known !== Known.Boolean || !isEmptyNullable(whenAbsent)) return null;
    return liftedComparison(isPresent, test) ?? logical(Op.AndAlso, isPresent, test, node.type);
  },
};

/**
 * After `?.`, the compiler has already made the null false.
 *
 *   a != null ? a.Size > 3 : false    =>    a != null && a.Size > 3
 */
export const accessCondition: ExpressionRule<Op.Conditional> = {
  name: 'access condition',
  needs: Feature.Branch,
  isFor: (context) => context.compiler.comparesToNullable,
  on: [Op.Conditional],
  apply({ kids: [isPresent, test, otherwise], type, flags }) {
    const isCondition = type.known === Known.Boolean && test.type === type && isInteger(otherwise, 0) && !(flags & Flag.FromReturns);
    return isCondition && isNullTest(isPresent) ? logical(Op.AndAlso, isPresent, test, type) : null;
  },
};

/** C#'s comparisons with a plain value are false for null too, apart from `!=`. */
function liftedComparison(isPresent: Node, test: Node): Node | null {
  const variable = localOf(hasValueOf(isPresent));
  if (variable === null || test.op !== Op.Compare || test.operand === Operator.NotEqual || test.has(Flag.Unsigned)) return null;
  const [left, right] = test.kids;
  const address = valueOrDefaultOf(left);
  if (!isAddressOf(address, variable) || (right.op !== Op.Const && right.op !== Op.Local) || right.type !== left.type) return null;
  release(isPresent);
  countAsRead(address);
  test.kids[Binary.Left] = unwrap(address.kids[AddressOf.Place]);
  return lifted(test, test.type);
}

// An operator tests an array's length against zero as it is, and a pattern converts it to `int` first. Such a test joins the one
// against null before it.
//
//   a != null && (int)a.Length > 0         =>    a is { Length: > 0 }
//   x is T[] a && (int)a.Length == 0       =>    x is T[] { Length: 0 } a

import { LanguageVersion } from '../../csharp/language.ts';
import { Operator, oppositeComparison } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { negate } from '../../ir/build.ts';
import { dropLoad } from '../../ir/counts.ts';
import { comparedWithNull, isLengthPattern, isLoad } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { Binary, Is, Unary } from '../../ir/parts.ts';
import { constantPattern, designationOf, isKind, PatternKind, pattern } from '../../ir/patterns.ts';
import type { ExpressionRule } from '../pass.ts';

export const lengthPattern: ExpressionRule<Op.AndAlso | Op.OrElse> = {
  name: 'length pattern',
  needs: Feature.Branch,
  construct: 'patterns',
  isFor: ({ settings, compiler }) => settings.version >= LanguageVersion.CSharp9 && !compiler.computesConditions,
  on: [Op.AndAlso, Op.OrElse],
  apply(node) {
    const [left, test] = node.kids;
    if (test.op !== Op.Compare || !isLengthPattern(test)) return null;
    const [length] = test.kids;
    const [array] = length.kids;
    const isNegated = node.op === Op.OrElse;
    const operator = isNegated ? oppositeComparison(test.operand) : test.operand;
    if (array.op !== Op.Local || (operator !== Operator.Equal && operator !== Operator.Greater)) return null;
    const member = pattern(PatternKind.Member, [constantPattern(0n, length.type, operator === Operator.Equal ? null : operator)]);
    const isChain = left.op === node.op;
    const guard = isChain ? left.kids[Binary.Right] : left;
    const declaring = isNegated ? (guard.op === Op.Not ? guard.kids[Unary.Operand] : NOP) : guard;
    const declared = declaring.op === Op.Is ? declaring.kids[Is.Pattern] : NOP;
    if (isKind(declared, PatternKind.Object) && declared.kids.length === 1 && designationOf(declared) === array.operand)
      declared.kids = [member, ...declared.kids];
    else if (isLoad(comparedWithNull(guard, isNegated ? Operator.Equal : Operator.NotEqual), array.operand)) {
      const joined = new Node(Op.Is, node.type, null, [array, pattern(PatternKind.Object, [member])]).at(guard);
      guard.become(isNegated ? negate(joined) : joined);
    } else return null;
    dropLoad(array.operand);
    return left;
  },
};

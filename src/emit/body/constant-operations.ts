// The compiler evaluates an operation on constants, and refuses one that overflows or divides by zero. IL may hold such operations, so
// they are made unchecked, or kept from being constant.
//
//   ldc.i4.5; not; conv.u1    =>    unchecked((byte)~5)
//   ldc.i4.1; ldc.i4.0; div   =>    new[] { 1 }[0] / 0

import { OPERATORS, Operator } from '../../csharp/operators.ts';
import { type BoundOperator, FoldError } from '../../csharp/results.ts';
import { binary, Kind, keywordCall, literal, NONE, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';

/** The same value in a form that is not a constant: `new[] { value }[0]`. */
export function atRunTime({ syntax: written, type }: Expr): Expr {
  return new Expr(throughArray(written, NONE), type);
}

/** `new T[] { value }[0]` */
export function throughArray(value: Syntax, element: Syntax): Syntax {
  const array = syntax(Kind.NewArray, [element, syntax(Kind.Arguments, [NONE]), syntax(Kind.Initializer, [value])], 'new');
  return syntax(Kind.Index, [array, literal('0')], '[');
}

export function binaryOf(em: BodyEmitter, operator: Operator, left: Expr, right: Expr, type: Type): Expr {
  if (left.constant === undefined || right.constant === undefined) return new Expr(binary(operator, left.syntax, right.syntax), type);
  const bound = em.binder.withNativeIntegers.binaryOperator(operator, left, right);
  return folded(em, operator, bound, [left, right], type, (first) => binary(operator, first.syntax, right.syntax));
}

export function unaryOf(em: BodyEmitter, operator: Operator, operand: Expr, type: Type): Expr {
  const write = (value: Expr): Syntax => prefix(OPERATORS[operator].token, value.syntax);
  if (operand.constant === undefined) return new Expr(write(operand), type);
  return folded(em, operator, em.binder.withNativeIntegers.unaryOperator(operator, operand), [operand], type, write);
}

function folded(
  em: BodyEmitter,
  operator: Operator,
  bound: BoundOperator | null,
  operands: readonly Expr[],
  type: Type,
  write: (first: Expr) => Syntax,
): Expr {
  const [first] = operands;
  const result = bound && em.binder.foldOperator(operator, bound, operands);
  if (!result) return new Expr(write(first), type);
  // Only a sum, difference, product or negation of integers wraps around. Anything else throws, and so must wait until it runs.
  const wraps = result.error === FoldError.Overflow && !em.isChecked && type.known !== Known.Decimal && operator !== Operator.Divide;
  if (result.error !== null && !wraps) return new Expr(write(atRunTime(first)), type);
  const expr = new Expr(wraps ? keywordCall('unchecked', write(first)) : write(first), type);
  expr.constant = result.value;
  return expr;
}

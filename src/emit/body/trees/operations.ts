// The operators, casts and constants of an expression tree. Each is written with exactly its type, and offers as `inner`
// only a spelling that the compiler converts into the very same nodes.

import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import type { Operand } from '../../../csharp/operand.ts';
import { isBitwise, isComparison, OPERATORS, Operator } from '../../../csharp/operators.ts';
import type { BoundOperator } from '../../../csharp/results.ts';
import { binary, cast, invoke, Kind, member, NONE, name, prefix, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { constant } from '../../../ir/build.ts';
import { methodOf } from '../../../ir/expect.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { Binary, Conditional, Instance, Unary } from '../../../ir/parts.ts';
import { Checking, constantOf, type Operation, operationOf } from '../../../ir/trees.ts';
import type { ConstantValue } from '../../../metadata/signatures.ts';
import { isFloatCode, Known } from '../../../symbols/known.ts';
import { sameTypes, type Type } from '../../../symbols/type.ts';
import { bindOperator } from '../../../trees/operators.ts';
import { Hint } from '../../constants.ts';
import { castTo } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { defaultValue, integerLiteral, nullLiteral } from '../literals.ts';

export function treeOperation(em: BodyEmitter, node: Node, wanted: Type | null): Expr {
  const operation = node.operand as Operation;
  const { type, kids } = node;
  switch (operation.form) {
    case 'constant':
      return literal(em, operation.value, type, Hint.None);
    case 'null':
      return nullLiteral();
    case 'cast':
      return conversion(em, node, operation.asCast, operation.implicitly);
    case 'operator':
      return under(em, operation.checking, () => applied(em, node, operation.operator, operation.bound));
    case 'is':
    case 'as':
      return new Expr(
        syntax(operation.form === 'is' ? Kind.Is : Kind.As, [
          em.expression(kids[Unary.Operand]).syntax,
          em.scope.testedType(operation.tested),
        ]),
        type,
      );
    case 'new':
      return created(
        em,
        type,
        kids.map((kid) => em.value(kid, kid.type)),
      );
    case 'function': {
      // A cast would add a node, and `new` does not.
      const bare = em.expression(kids[Unary.Operand], isUnspeakable(type) ? wanted : type);
      return isUnspeakable(type) || bare.type !== null ? bare : created(em, type, [bare.syntax]).shortenedTo(bare);
    }
    case 'invoke': {
      const called = em.expression(kids[Unary.Operand]);
      const [target, ...args] = called.syntax.kids;
      return kids[Unary.Operand].kids[Instance.Receiver].op === Op.Delegate
        ? called
        : called.spelled(invoke(member(target, name('Invoke', methodOf(kids[Unary.Operand]).definition)), args));
    }
    case 'conditional': {
      const test = em.condition(kids[Conditional.Condition]);
      const [a, b] = shortest(
        kids.slice(1).map((arm) => em.expression(arm, type)),
        ([x, y]) => em.binder.conditionalType(x, y) === type,
      );
      return new Expr(syntax(Kind.Conditional, [test, a.syntax, b.syntax]), type).annotated(a.annotation ?? b.annotation);
    }
    case 'coalesce': {
      const left = em.expression(kids[Binary.Left]);
      const exact = em.expression(kids[Binary.Right], type);
      const [right] = shortest([exact], ([value]) => exact.type === type && em.binder.coalesceType(left, value) === type);
      return new Expr(binary(Operator.Coalesce, left.syntax, right.syntax), type);
    }
  }
}

function created(em: BodyEmitter, type: Type, args: readonly Syntax[]): Expr {
  return new Expr(syntax(Kind.New, [em.scope.type(type), syntax(Kind.Arguments, args), NONE]), type);
}

function allows(em: BodyEmitter, checking: Checking): boolean {
  return (checking & (em.isChecked ? Checking.On : Checking.Off)) !== 0;
}

function under(em: BodyEmitter, checking: Checking, build: () => Expr): Expr {
  return allows(em, checking) ? build() : em.checking(!em.isChecked, build);
}

function literal(em: BodyEmitter, value: ConstantValue | undefined, type: Type, hint: Hint): Expr {
  if (value === null) return isUnspeakable(type) ? nullLiteral() : castTo(em, nullLiteral(), type).shortenedTo(nullLiteral());
  if (value === undefined) return defaultValue(em, type);
  if (type.known === Known.Decimal || isFloatCode(type.known)) return em.expression(constant(value, type));
  return integerLiteral(em, typeof value === 'bigint' ? value : Number(value), type, hint);
}

function conversion(em: BodyEmitter, { type, kids: [value] }: Node, asCast: Checking, implicitly: Checking): Expr {
  const isImplicit = allows(em, implicitly);
  const operand = isImplicit || allows(em, asCast) ? em.expression(value) : null;
  if (operand && isImplicit && isUnspeakable(type)) return operand;
  const isReused = operand !== null && allows(em, asCast);
  const written = under(em, asCast, () => {
    const exact = isReused ? operand : em.expression(value);
    const isOwnType = value.type === type && operationOf(value)?.form === 'function';
    return new Expr(cast(em.scope.type(type), ((isOwnType && exact.inner) || exact).syntax), type);
  });
  // The implicit spelling keeps the operand's own cast. Without it, the compiler would convert in different steps.
  return written.shortenedTo(isImplicit && operand ? operand.spelled(operand.syntax) : null);
}

/** The operands with as many of their shorter spellings as `keeps` accepts. */
function shortest(exact: readonly Expr[], keeps: (operands: readonly Expr[]) => boolean): readonly Expr[] {
  const short = exact.map((expr) => expr.shortest);
  const mixed = [
    [exact[0], short[1]],
    [short[0], exact[1]],
  ];
  // A suffix is shorter than a cast.
  if (exact[1]?.constant) mixed.reverse();
  const choices = exact.length > 1 ? [short, ...mixed] : [short];
  return choices.find((choice) => choice.some((expr, i) => expr !== exact[i]) && keeps(choice)) ?? exact;
}

function applied(em: BodyEmitter, { type, kids }: Node, operator: Operator, bound: BoundOperator | null): Expr {
  const hint = isBitwise(operator) ? Hint.Bitwise : Hint.None;
  const exact = kids.map((kid, i) => {
    const value = constantOf(kid);
    const isNumber = typeof value === 'number' || typeof value === 'bigint';
    const expr = isNumber ? em.noteSpellings(literal(em, value, kid.type, hint), kid) : em.expression(kid);
    return expr.type === bound?.operandTypes[i] ? expr : expr.spelled(expr.syntax);
  });
  if (kids.length > 1) offerCharacters(em, operator, exact);
  const keeps = (operands: readonly Operand[]): boolean => {
    const other = bindOperator(em.binder, operator, operands, em.isChecked);
    return other !== null && other.method === bound?.method && sameTypes(other.operandTypes, bound.operandTypes);
  };
  const [a, b] = shortest(exact, keeps);
  return new Expr(b ? binary(operator, a.syntax, b.syntax) : prefix(OPERATORS[operator].token, a.syntax), type);
}

/** In a tree, the constant in `c == 'a'` has become an `int`. This offers the `char` literal as its shorter spelling. */
function offerCharacters(em: BodyEmitter, operator: Operator, operands: readonly Expr[]): void {
  for (const [i, operand] of operands.entries()) {
    const character = operands[1 - i].inner?.type;
    const code = operand.constant;
    if (character?.known !== Known.Char || operand.type?.known !== Known.Int32 || typeof code !== 'number' || code >>> 16 !== 0) continue;
    if (isComparison(operator) || (operator === Operator.Subtract && '0Aa'.includes(String.fromCharCode(code))))
      operand.inner = integerLiteral(em, code, character);
  }
}

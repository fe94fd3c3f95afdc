// A lifted operation is written like the plain one, with each nullable operand treated as its underlying type. Its casts are then made
// nullable: `(long)a + b` becomes `(long?)a + b`.

import { Operand } from '../../../csharp/operand.ts';
import { Operator } from '../../../csharp/operators.ts';
import { binary, cast, Kind, keyword, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { isLiftable, isNullable } from '../../../csharp/type-facts.ts';
import { isNull } from '../../../ir/match.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { Binary, Unary } from '../../../ir/parts.ts';
import { stackKind } from '../../../ir/typing.ts';
import { isPrimitiveCode, Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { castTo, exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

const unwrapped = new WeakSet<Syntax>();

export function unwrapping(em: BodyEmitter, node: Node): Expr {
  const [value] = node.kids;
  if (!isNullable(value.type)) {
    const literal = em.typed(value, stackKind(value.type) === stackKind(node.type) ? node.type : value.type);
    // A literal of a narrower type widens only where the other operand has the type of the operation.
    return literal.type === node.type
      ? new Expr(literal.syntax, node.type)
      : new Expr(castTo(em, literal, node.type).syntax, node.type).shortenedTo(literal);
  }
  const exact = exactly(em, em.typed(value, value.type), value.type).unshared();
  unwrapped.add(exact.syntax);
  const { inner } = exact;
  const isWidened = inner?.type && isNullable(inner.type) && isPrimitiveCode(node.type.known);
  if (isWidened) unwrapped.add(inner.syntax);
  return new Expr(exact.syntax, node.type)
    .annotated(exact.annotation?.kids[0] ?? null)
    .shortenedTo(isWidened ? new Expr(inner.syntax, inner.type?.withoutNullable ?? null) : null);
}

/** The operand with the type that the compiler will see: `T?` if it was only being treated as a `T`. */
export function asWritten(em: BodyEmitter, expr: Expr): Operand {
  const { type } = expr;
  const isLifted = type !== null && isLiftable(type) && withNullableCasts(expr.syntax) !== null;
  return isLifted ? new Operand(em.system.generic(Known.Nullable, type)) : expr;
}

/** The syntax with `(T?)` for each `(T)` around a nullable operand. Null if it has no such operand. */
function withNullableCasts(node: Syntax): Syntax | null {
  if (unwrapped.has(node)) return node;
  if (node.kind === Kind.Cast) {
    const inner = withNullableCasts(node.kids[1]);
    return inner && cast(syntax(Kind.SuffixedType, [node.kids[0]], '?'), inner);
  }
  if (node.kind !== Kind.Binary && node.kind !== Kind.Prefix && node.kind !== Kind.KeywordCall) return null;
  const kids = node.kids.map(withNullableCasts);
  if (kids.every((kid) => kid === null)) return null;
  const copy = syntax(
    node.kind,
    kids.map((kid, i) => kid ?? node.kids[i]),
    node.text,
  );
  copy.operator = node.operator;
  return copy;
}

export function liftedOperand(expr: Expr): Syntax {
  return withNullableCasts(expr.syntax) ?? expr.syntax;
}

/** A `char?` is compared as an `int?`, but with a `char` literal. */
function withoutPromotion(operand: Node): Node {
  const inner =
    operand.op === Op.Unwrap && operand.kids[Unary.Operand].op === Op.Lifted ? operand.kids[Unary.Operand].kids[Unary.Operand] : operand;
  return inner.op === Op.Unwrap && inner.type.known === Known.Char && operand.type.known === Known.Int32 ? inner : operand;
}

export function liftedOperation(em: BodyEmitter, node: Node, wanted: Type | null): Expr {
  const [operation] = node.kids;
  const { type } = node;
  if (operation.op === Op.Compare && isNull(operation.kids[Binary.Right]))
    return new Expr(binary(operation.operand, em.expression(operation.kids[Binary.Left]).syntax, keyword('null')), type);
  if (type.isReferenceType) return em.expression(operation, wanted);
  if (operation.op === Op.Not && !isNullable(type)) {
    const [a, b] = liftedOperand(em.expression(operation.kids[Unary.Operand])).kids;
    return new Expr(binary(Operator.NotEqual, a, b), type);
  }
  if (!isNullable(type)) {
    if (operation.op === Op.Compare) operation.kids = operation.kids.map(withoutPromotion);
    return new Expr(liftedOperand(em.expression(operation, wanted)), type);
  }
  const plain = type.withoutNullable;
  if (plain.known === Known.Boolean && operation.op === Op.Binary) {
    const [a, b] = operation.kids.map((kid) => em.value(kid, plain));
    return new Expr(binary(operation.operand, a, b), type);
  }
  const exact = exactly(em, em.typed(operation, plain), plain);
  const { inner } = exact;
  const short = inner?.type ? new Expr(liftedOperand(inner), em.system.generic(Known.Nullable, inner.type)) : null;
  return new Expr(liftedOperand(exact), type).shortenedTo(short);
}

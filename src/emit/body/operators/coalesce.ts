import { Operator } from '../../../csharp/operators.ts';
import { binary } from '../../../csharp/syntax.ts';
import { isNullable } from '../../../csharp/type-facts.ts';
import { type Node, Op } from '../../../ir/node.ts';
import type { Type } from '../../../symbols/type.ts';
import { armLike, exactly, statically } from '../casts.ts';
import { choiceType } from '../choices.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

export function coalescing(em: BodyEmitter, node: Node, wanted: Type | null): Expr {
  const [left, right] = node.kids;
  const isUnwrapped = isNullable(left.type);
  const boxedAs = right.op === Op.Box && left.type.isReferenceType && em.binder.implicitTypeConversion(right.operand, left.type).exists;
  const type = boxedAs ? left.type : node.type.isValueType ? node.type : choiceType(em, node, node.kids, wanted);
  const a = statically(em, isUnwrapped || !left.type.isReferenceType ? em.expression(left) : em.typed(left, type));
  const b = statically(em, em.typed(right, type));
  const join = (x: Expr, y: Expr, natural: Type | null): Expr =>
    new Expr(binary(Operator.Coalesce, armLike(em, x, right), armLike(em, y, left)), natural ?? type).annotated(
      (natural === x.type ? x.annotation : isUnwrapped ? x.annotation?.kids[0] : null) ?? y.annotation,
    );
  if (right.op === Op.Throw) {
    const tested = a.type === null ? exactly(em, a, isUnwrapped ? left.type : type) : a;
    return join(tested, b, tested.type?.withoutNullable ?? null);
  }
  const shortB = b.shortest;
  if (a.type !== null && em.binder.coalesceType(a, shortB) === type) return join(a, shortB, type);
  if (isUnwrapped) return join(a, exactly(em, b, type), type);
  const natural = a.type === null ? null : em.binder.coalesceType(a, b);
  const needsNoConversion = natural?.isReferenceType === true && (natural === a.type || natural === b.type) && isRelated(em, a, b);
  return needsNoConversion
    ? join(a, b, natural)
    : a.type !== null && b.type !== null && !a.type.isReferenceType
      ? join(a, exactly(em, b, type), type)
      : join(exactly(em, a, type), b, type);
}

/** Whether one converts to the other without a user-defined operator. */
function isRelated({ binder }: BodyEmitter, { type: a }: Expr, { type: b }: Expr): boolean {
  return (
    a === null ||
    b === null ||
    [binder.implicitTypeConversion(a, b), binder.implicitTypeConversion(b, a)].some(({ exists, method }) => exists && method === null)
  );
}

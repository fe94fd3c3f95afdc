import { Kind, NONE, prefix, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { Unary } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import { castTo, exactly, statically } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { reference } from '../references.ts';

export function fromEnd(em: BodyEmitter, node: Node): Expr {
  return new Expr(prefix('^', em.value(node.kids[Unary.Operand], em.known(Known.Int32))), em.known(Known.Index));
}

export function range(em: BodyEmitter, node: Node): Expr {
  const bounds = node.kids.map((bound) => (bound.op === Op.Nop ? NONE : indexOrOffset(em, bound)));
  return new Expr(syntax(Kind.Range, bounds), em.known(Known.Range));
}

function indexOrOffset(em: BodyEmitter, node: Node): Syntax {
  const isIndex = node.op === Op.FromEnd || node.type.known === Known.Index;
  return isIndex ? em.value(node, em.known(Known.Index)) : em.operand(node, em.known(Known.Int32));
}

export function implicitIndex(em: BodyEmitter, node: Node): Expr {
  const [source, index] = node.kids;
  const target = source.type.isByRef ? reference(em, source, source.type.element) : statically(em, em.expression(source));
  if (index.op === Op.Nop) return castTo(em, target, node.type).shortenedTo(target);
  const { known } = index.type;
  const written =
    known === Known.Index || known === Known.Range ? exactly(em, em.expression(index), index.type).syntax : indexOrOffset(em, index);
  const { annotation } = target;
  const access = new Expr(syntax(Kind.Index, [target.syntax, written], '['), node.type.withoutRef);
  if (annotation === null || access.type === target.type) return access.annotated(annotation);
  return access.annotated(access.type === (target.type?.args[0] ?? target.type?.element) ? annotation.element : null);
}

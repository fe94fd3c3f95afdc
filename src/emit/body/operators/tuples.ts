import { Form } from '../../../csharp/operand.ts';
import { binary, Kind, syntax } from '../../../csharp/syntax.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { CONVERTS, elementsOf, tupleOf } from '../../../raise/operators/tuples.ts';
import { Annotation } from '../../annotations.ts';
import { castTo, exactly } from '../conversions.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';

function literalOf(em: BodyEmitter, parts: readonly Expr[]): Expr {
  const types = parts.flatMap(({ type }) => type ?? []);
  const expr = new Expr(
    syntax(
      Kind.Tuple,
      parts.map((part) => part.syntax),
    ),
    types.length === parts.length ? tupleOf(em.system, types) : null,
    Form.Tuple,
  );
  expr.parts = parts;
  return expr.annotated(
    Annotation.tuple(
      null,
      parts.map(({ annotation }) => annotation),
    ),
  );
}

export function tupleLiteral(em: BodyEmitter, node: Node): Expr {
  if (node.has(CONVERTS)) {
    const source = exactly(em, em.expression(node.kids[0]), node.kids[0].type);
    return castTo(em, source, node.type).shortenedTo(source);
  }
  const types = elementsOf(node.type) ?? [];
  const exact = node.kids.map((kid, i) => exactly(em, em.typed(kid, types[i]), types[i]));
  return literalOf(em, exact).shortenedTo(
    exact.some(({ inner }) => inner !== null)
      ? literalOf(
          em,
          exact.map((part) => part.inner ?? part),
        )
      : null,
  );
}

export function tupleComparison(em: BodyEmitter, node: Node): Expr {
  const [left, right] = node.kids.map((kid) => em.expression(kid));
  const isPlain = node.kids[1].op === Op.Tuple && node.kids[1].kids.every(({ op }) => op === Op.Const);
  return new Expr(binary(node.operator, left.syntax, (isPlain ? (right.inner ?? right) : right).syntax), node.type);
}

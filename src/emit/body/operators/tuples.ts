import { Annotation, Mark } from '../../../csharp/annotations.ts';
import { LanguageVersion } from '../../../csharp/language.ts';
import { Form } from '../../../csharp/operand.ts';
import { binary, Kind, NONE, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { elementsOf, tupleOf } from '../../../csharp/type-facts.ts';
import { Flag, type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { TupleFlag } from '../../../ir/op-flags.ts';
import { Binary } from '../../../ir/parts.ts';
import { castTo, exactly } from '../casts.ts';
import { isTupleMember } from '../declared-types.ts';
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
  if (node.op === Op.Tuple && node.has(TupleFlag.Converts)) {
    const source = exactly(em, em.expression(node.kids[0]), node.kids[0].type);
    return castTo(em, source, node.type).shortenedTo(source);
  }
  const types = elementsOf(node.type) ?? [];
  const exact = node.kids.map((kid, i) => exactly(em, em.typed(kid, types[i]), types[i]));
  if (node.has(Flag.InPlace) && elementsOf(node.type)?.length === node.type.args.length) return selfNamed(em, exact);
  return literalOf(em, exact).shortenedTo(
    exact.some(({ inner }) => inner !== null)
      ? literalOf(
          em,
          exact.map((part) => part.shortest),
        )
      : null,
  );
}

/** The element names that C# infers for a tuple literal: `a` and `B` for `(a, x.B)`. */
function inferredNames(em: BodyEmitter, literal: Syntax): (string | null)[] {
  const nameOf = (element: Syntax): string | null => {
    const last = element.kind === Kind.ConditionalAccess ? element.kids[0] : element;
    const simple = last.kind === Kind.Member ? last.kids[1] : last;
    const text = simple.kind === Kind.Name && simple.kids.length === 0 ? simple.text.replace('@', '') : null;
    return text === null || isTupleMember(text) || em.version < LanguageVersion.CSharp7_1 ? null : text;
  };
  const names = literal.kids.map(nameOf);
  return names.map((text) => (names.indexOf(text) === names.lastIndexOf(text) ? text : null));
}

/**
 * A tuple literal with its inferred names. The compiler builds a literal directly in a variable only if their names agree, so a new
 * variable must take these.
 */
function selfNamed(em: BodyEmitter, parts: readonly Expr[]): Expr {
  const literal = literalOf(em, parts);
  literal.form = Form.Value;
  literal.parts = null;
  return literal.annotated(
    Annotation.tuple(
      inferredNames(em, literal.syntax),
      parts.map(({ annotation }) => annotation),
    ),
  );
}

/** The same literal with these names for its elements. Null where C# would infer a name for one that is to have none. */
export function withElementNames(em: BodyEmitter, literal: Expr, names: readonly (string | null)[]): Expr | null {
  const { syntax: written, annotation } = literal;
  const inferred = inferredNames(em, written);
  if (inferred.some((text, i) => text !== null && !names[i])) return null;
  const named = literal.spelled(namedElements(em, written, inferred, names));
  return named.annotated(Annotation.of(Mark.None, names, annotation?.kids ?? []));
}

function namedElements(em: BodyEmitter, literal: Syntax, inferred: readonly (string | null)[], names: readonly (string | null)[]): Syntax {
  const named = (kid: Syntax, i: number): Syntax =>
    !names[i] || names[i] === inferred[i] ? kid : syntax(Kind.Argument, [kid], em.scope.identifier(names[i]));
  return syntax(Kind.Tuple, literal.kids.map(named));
}

/** A tuple literal that is built directly in a variable whose element names are already fixed. */
export function tupleInPlace(em: BodyEmitter, node: Node, variable: Expr): Syntax {
  const types = elementsOf(node.type) ?? [];
  const literal = syntax(
    Kind.Tuple,
    node.kids.map((kid, i) => em.value(kid, types[i])),
  );
  const inferred = inferredNames(em, literal);
  const names = inferred.map((_, i) => variable.annotation?.names?.[i] ?? null);
  const isTooNamed = inferred.some((text, i) => text !== null && names[i] === null);
  if (isTooNamed && em.version >= LanguageVersion.CSharp9 && types.length <= 7)
    return syntax(Kind.New, [NONE, syntax(Kind.Arguments, literal.kids), NONE]);
  return namedElements(em, literal, inferred, names);
}

export function tupleComparison(em: BodyEmitter, node: NodeOf<Op.TupleCompare>): Expr {
  const [left, right] = node.kids.map((kid) => em.expression(kid));
  const isPlain = node.kids[Binary.Right].op === Op.Tuple && node.kids[Binary.Right].kids.every(({ op }) => op === Op.Const);
  return new Expr(binary(node.operand, left.syntax, (isPlain ? right.shortest : right).syntax), node.type);
}

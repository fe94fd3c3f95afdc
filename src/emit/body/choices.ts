import { LanguageVersion } from '../../csharp/language.ts';
import { Form } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import { binary, Kind, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { clone, negate } from '../../ir/build.ts';
import { isNegatedOperator } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Binary, Throw, Unary } from '../../ir/parts.ts';
import { isBareVariable } from '../../ir/temporaries.ts';
import { fitsUntyped, isUntyped, StackKind, stackKind } from '../../ir/typing.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { armLike, exactly, statically } from './casts.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { thrownValue } from './object-model.ts';

export const choiceEmitters: Emitters = {
  expressions: {
    [Op.AndAlso]: shortCircuit,
    [Op.OrElse]: shortCircuit,
    [Op.Conditional]: conditional,
    [Op.Throw]: (em, node) => new Expr(prefix('throw', thrownValue(em, node.kids[Throw.Exception])), null, Form.Throw),
  },
};

function shortCircuit(em: BodyEmitter, node: Node): Expr {
  const bool = em.known(Known.Boolean);
  // The compiler turns `a && local` into `a & local`. If the IL branches on the variable, the condition needs another form to keep
  // that branch.
  const wouldFuse = (kid: Node): boolean =>
    isBareVariable(kid) && !kid.has(Flag.Implied) && !em.context.compiler.isDebugBuild && !em.isInTree;
  if (wouldFuse(node.kids[Binary.Right])) return new Expr(prefix('!', oppositeChain(em, node)), bool);
  const links: Node[] = [];
  let first = node;
  for (; first.op === node.op; first = first.kids[Binary.Left]) links.push(first.kids[Binary.Right]);
  const operator = node.op === Op.AndAlso ? Operator.AndAlso : Operator.OrElse;
  const side = (kid: Node): Syntax => exactly(em, em.typed(kid, bool), bool).syntax;
  // `!(a == b && c)` reads better than `!(a == b) || !c`.
  if (first.op === Op.Not && readsBetterNegated(em, [first, ...links])) {
    const opposite = operator === Operator.AndAlso ? Operator.OrElse : Operator.AndAlso;
    const terms = [first, ...links.toReversed()].map((link) => side(link.kids[Unary.Operand]));
    const whole = terms.reduce((left, right) => binary(opposite, left, right));
    return new Expr(prefix('!', whole), bool);
  }
  let chain = side(first);
  for (let i = links.length - 1; i >= 0; i--) {
    if (!wouldFuse(links[i])) chain = binary(operator, chain, side(links[i]));
    else if (i > 0 && !wouldFuse(links[i - 1])) chain = binary(operator, chain, binary(operator, side(links[i]), side(links[--i])));
    else chain = binary(operator, chain, side(links[i]));
  }
  return new Expr(chain, bool);
}

function readsBetterNegated(em: BodyEmitter, operands: readonly Node[]): boolean {
  const isNegation = ({ op, kids }: Node): boolean => op === Op.Not && !isBareVariable(kids[Unary.Operand]);
  return !em.isInTree && operands.every(isNegation) && operands.some(isNegatedOperator);
}

function oppositeChain(em: BodyEmitter, node: Node): Syntax {
  const [left, right] = node.kids.map((kid) => em.value(negate(clone(kid)), em.known(Known.Boolean)));
  return binary(node.op === Op.AndAlso ? Operator.OrElse : Operator.AndAlso, left, right);
}

/**
 * The type to give the arms of a `?:` or switch expression. The IL stack does not show it where they are constants, or references of
 * different types.
 */
export function choiceType(em: BodyEmitter, node: Node, arms: readonly Node[], wanted: Type | null): Type {
  const { type } = node;
  if (wanted === null || wanted.isByRef !== type.isByRef || wanted === type)
    return type.kind === TypeKind.Null ? em.known(Known.Object) : type;
  const values = arms.filter((arm) => arm.op !== Op.Throw);
  if (stackKind(type) !== StackKind.Object) {
    const fits = (arm: Node): boolean =>
      arm.type === wanted ||
      (arm.type.code === wanted.code && wanted.code !== Known.None) ||
      (isUntyped(arm) && arm.op !== Op.Convert && fitsUntyped(arm, wanted)) ||
      (arm.op === Op.Convert && stackKind(arm.type) === stackKind(wanted) && stackKind(wanted) !== StackKind.Int32);
    return values.every(fits) || (wanted.known === Known.Char && type.known === Known.UInt16) ? wanted : type;
  }
  const isLost =
    type.kind === TypeKind.Null || (!type.isValueType && !wanted.isValueType && !em.binder.implicitTypeConversion(type, wanted).exists);
  return isLost || values.some((arm) => arm.op === Op.Box) ? wanted : type;
}

function conditional(em: BodyEmitter, node: Node, wanted: Type | null): Expr {
  const [test, whenTrue, whenFalse] = node.kids;
  const condition = em.condition(test);
  const type = choiceType(em, node, [whenTrue, whenFalse], wanted);
  if (type.isByRef)
    return new Expr(syntax(Kind.Conditional, [condition, em.value(whenTrue, type), em.value(whenFalse, type)]), type.element);
  const a = statically(em, em.typed(whenTrue, type));
  const b = statically(em, em.typed(whenFalse, type));
  const shortA = a.shortest;
  const shortB = b.shortest;
  const choose = (x: Expr, y: Expr, natural: Type | null): Expr => {
    const written = syntax(Kind.Conditional, [condition, armLike(em, x, whenFalse), armLike(em, y, whenTrue)]);
    const expr = new Expr(written, natural, natural ? Form.Value : Form.Choice);
    expr.parts = [x, y];
    return expr.annotated(x.annotation ?? y.annotation);
  };
  const natural = shortA.type === type && shortB.type === type ? type : em.binder.conditionalType(shortA, shortB);
  const keepsArms =
    natural !== null &&
    shortA === a &&
    shortB === b &&
    natural.isReferenceType &&
    (a.type === natural || a.type === null) &&
    (b.type === natural || b.type === null);
  if (natural === type || keepsArms) return choose(shortA, shortB, natural);
  const exactA = exactly(em, a, type);
  const exactB = exactly(em, b, type);
  const pairs = [
    [shortA, exactB],
    [exactA, shortB],
  ].filter(([x, y]) => em.binder.conditionalType(x, y) === type);
  const [x, y] = pairs.find((pair) => (pair.includes(shortA) ? exactB === shortB : exactA === shortA)) ?? pairs.at(-1) ?? [exactA, exactB];
  // If the arms have no common type, C# 9 converts each to the target type, which is what the casts would do.
  const isTargetTyped =
    natural === null &&
    em.version >= LanguageVersion.CSharp9 &&
    !em.isInTree &&
    !shortA.type?.isPartlyUnknown &&
    !shortB.type?.isPartlyUnknown;
  return choose(x, y, type).shortenedTo(isTargetTyped ? choose(shortA, shortB, natural) : null);
}

// Instructions on objects and arrays whose nearest C# operator means something else.

import { Operator } from '../../csharp/operators.ts';
import { binary, cast, invoke, Kind, keyword, keywordCall, literal, NONE, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { isPure } from '../../ir/evaluation-order.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument, Unary } from '../../ir/parts.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { exactly, hasUnknownBase } from './casts.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { freshName } from './operators/fresh-names.ts';

function choice(condition: Syntax, whenTrue: Syntax, whenFalse: Syntax): Syntax {
  return syntax(Kind.Conditional, [condition, whenTrue, whenFalse]);
}

function named(value: Syntax, variable: Syntax): Syntax {
  return syntax(Kind.Is, [value, syntax(Kind.Declaration, [keyword('var'), variable])]);
}

function created(em: BodyEmitter, type: Type, ...args: Syntax[]): Syntax {
  return syntax(Kind.New, [em.scope.type(type), syntax(Kind.Arguments, args), NONE]);
}

/** Tests an object that is needed again afterwards, evaluating it only once. Returns the condition, and the syntax for later uses. */
function tested(em: BodyEmitter, node: Node, test: (value: Syntax) => Syntax): [Syntax, Syntax] {
  const object = em.known(Known.Object);
  const value = exactly(em, em.typed(node, object), object).syntax;
  if ((node.op === Op.Box ? node.kids[Unary.Operand] : node).op === Op.Local) return [test(value), value];
  const variable = freshName(em, 'value');
  return [binary(Operator.AndAlso, named(value, variable), test(variable)), variable];
}

function isOfType(em: BodyEmitter, value: Syntax, type: Type): Syntax {
  return syntax(Kind.Is, [value, em.scope.typeAsPattern(type.withoutNullable)]);
}

function isNullOr(em: BodyEmitter, value: Syntax, type: Type): Syntax {
  return binary(Operator.OrElse, binary(Operator.Equal, value, keyword('null')), isOfType(em, value, type));
}

/** `isinst` of what may be a value type gives the same box, where `as` would copy it. */
export function testedBox(em: BodyEmitter, node: Node, type: Type): Expr {
  const [condition, box] = tested(em, node, (value) => isOfType(em, value, type));
  return new Expr(choice(condition, box, keyword('null')), em.known(Known.Object));
}

/** `castclass` to what may be a value type also gives the same box, where a C# cast would copy it. */
export function castBox(em: BodyEmitter, node: NodeOf<Op.Intrinsic>): Expr {
  const [condition, box] = tested(em, node.kids[Argument.First], (value) => isNullOr(em, value, node.operand.type ?? node.type));
  const failure = em.system.findType('System', 'InvalidCastException')?.type ?? em.known(Known.Exception);
  return new Expr(choice(condition, box, prefix('throw', created(em, failure))), node.type);
}

/** Whether C# can throw and catch it. */
export function isExceptionType(em: BodyEmitter, type: Type): boolean {
  if (type.parameter) return type.parameter.constraints.some((constraint) => isExceptionType(em, constraint));
  return type.kind === TypeKind.Null || type.baseInstance(em.system.def(Known.Exception)) !== null || hasUnknownBase(type);
}

/**
 * The operand of `throw`. IL may throw any object, and C# only exceptions, so another object is put in the `RuntimeWrappedException`
 * that the runtime uses for it.
 */
export function thrownValue(em: BodyEmitter, node: Node): Syntax {
  const exception = em.known(Known.Exception);
  const type = node.op === Op.Box ? node.operand : node.type;
  if (isExceptionType(em, type) || em.context.settings.isLoweredView) return em.value(node, exception);
  const wrapper = em.system.findType('System.Runtime.CompilerServices', 'RuntimeWrappedException');
  if (!wrapper?.methodsNamed('.ctor').some(({ access }) => access === Access.Public)) {
    em.mismatch('the IL may throw an object that is no exception');
    return em.value(node, exception);
  }
  const [condition, thrown] = tested(em, node, (value) => isNullOr(em, value, exception));
  return choice(condition, cast(em.scope.type(exception), thrown), created(em, wrapper.type, thrown));
}

function integers(em: BodyEmitter, items: readonly Syntax[]): Syntax {
  const type = em.scope.type(em.known(Known.Int32));
  return syntax(Kind.NewArray, [type, syntax(Kind.Arguments, [NONE]), syntax(Kind.Initializer, items)], 'new');
}

/** An array's constructor that takes a lower bound and a length for each dimension, or the lengths of nested arrays. */
export function shapedArray(em: BodyEmitter, { type, kids }: Node): Expr {
  const int = em.known(Known.Int32);
  const args = kids.map((kid) => em.value(kid, int));
  if (type.rank < 2) {
    em.mismatch(type.rank === 0 ? 'the IL also makes the inner arrays' : 'the IL gives the array a lower bound');
    return new Expr(syntax(Kind.NewArray, [em.scope.type(type.element), syntax(Kind.Arguments, [args[type.rank]]), NONE], 'new'), type);
  }
  // The lengths are written before the bounds, so operands with effects are evaluated first.
  const saved = kids.every(isPure) ? null : freshName(em, 'shape');
  const values = saved ? args.map((_, i) => syntax(Kind.Index, [saved, literal(`${i}`)], '[')) : args;
  // In the IL a negative length throws `OverflowException`, and these casts do the same.
  const natural = (length: Syntax): Syntax =>
    keywordCall('checked', cast(em.scope.type(int), cast(em.scope.type(em.known(Known.UInt32)), length)));
  const lengths = values.flatMap((value, i) => (i % 2 === 0 ? [] : kids[i].op === Op.Const ? value : natural(value)));
  const bounds = values.filter((_, i) => i % 2 === 0);
  const shape = [keywordCall('typeof', em.scope.type(type.element)), integers(em, lengths), integers(em, bounds)];
  const made = cast(em.scope.type(type), invoke(em.staticMember('System', 'Array', 'CreateInstance'), shape));
  return new Expr(saved ? choice(named(integers(em, args), saved), made, keyword('null')) : made, type);
}

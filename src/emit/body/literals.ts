import { isUnspeakable } from '../../compiler/unspeakable.ts';
import { Annotation } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { isNativeCode, wrapInteger, wrapSmallInteger } from '../../csharp/numeric.ts';
import { Form } from '../../csharp/operand.ts';
import { cast, Kind, keyword, keywordCall, literal, NONE, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { isRefStruct } from '../../ir/ref-safety.ts';
import { fitsUntyped, isUntyped } from '../../ir/typing.ts';
import { isIntegerCode, Known, sizeOfCode } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { constant, Hint } from '../constants.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { byConstantName } from './type-constants.ts';
import { hasUnsafe, unsafeCall } from './unsafe-calls.ts';

const INT_MIN = -0x80000000;
const INT_MAX = 0x7fffffff;
const UINT_MAX = 0xffffffff;

export function nullLiteral(): Expr {
  const expr = new Expr(keyword('null'), null, Form.Null);
  expr.constant = null;
  return expr;
}

/** A Const node, read as `wanted` if its bits allow. */
export function constantValue(em: BodyEmitter, node: NodeOf<Op.Const>, wanted: Type | null, hint = Hint.None): Expr {
  const literal = literalOf(em, node, wanted, hint);
  const named = em.namedLiterals?.get(node);
  return named?.type === literal.type && Object.is(named.constant, literal.constant)
    ? named.spelled(named.syntax)
    : byConstantName(em, literal);
}

function literalOf(em: BodyEmitter, node: NodeOf<Op.Const>, wanted: Type | null, hint: Hint): Expr {
  const value = node.operand;
  if (value === null) return nullLiteral();
  if (!isUntyped(node)) {
    const expr = new Expr(constant(em.scope, value, node.type), node.type);
    expr.constant = value;
    return expr;
  }
  // An integer is given to a type from a missing assembly, so that type is an enum, even if no signature showed it to be a value type.
  const isUnknownEnum = wanted?.def?.isMissing === true;
  return integerLiteral(
    em,
    value as number | bigint,
    wanted !== null && (isUnknownEnum || fitsUntyped(node, wanted)) ? wanted : node.type,
    hint,
  );
}

/**
 * An integer constant of exactly this type, which may be an enum, `char` or `bool`. Where a plain `int` literal converts to the type,
 * that is its `inner`.
 */
export function integerLiteral(em: BodyEmitter, bits: number | bigint, type: Type, hint = Hint.None): Expr {
  const { code, known } = type;
  if (known === Known.Boolean) return withConstant(new Expr(keyword(bits ? 'true' : 'false'), type), Boolean(bits));
  if (known === Known.Int32) return withConstant(new Expr(constant(em.scope, bits, type, hint), type), Number(bits));
  const size = sizeOfCode(code);
  const isSmall = size > 0 && size < 8 && typeof bits === 'number';
  const value = isSmall ? wrapSmallInteger(bits, code) : code === Known.None ? BigInt(bits) : wrapInteger(BigInt(bits), code);
  const written = constant(em.scope, value, type, hint);
  const isInteger = isIntegerCode(known);
  const isBare = isInteger && size > 0 && size < 4 && written.kind === Kind.Literal;
  const exact = withConstant(new Expr(isBare ? cast(em.scope.type(type), written) : written, type), size === 8 ? value : Number(value));
  // An enum that no reference supplies may be unsigned.
  if (value < 0 && type.def?.isMissing) exact.syntax = keywordCall('unchecked', exact.syntax);
  if (isNativeCode(code) || type.isPointer) exact.annotation = Annotation.NATIVE;
  const isPlain = isInteger
    ? written.kind !== Kind.Member && value >= INT_MIN && value <= INT_MAX
    : written.kind === Kind.Cast && type.isEnum && Number(value) === 0;
  if (isPlain && (exact.annotation === null || em.binder.isIntPtrNumeric)) {
    const int = em.known(Known.Int32);
    exact.inner = isBare ? withConstant(new Expr(written, int), Number(value)) : integerLiteral(em, Number(value), int, hint);
  }
  if (!isPlain && sizeOfCode(known) === 8 && value > INT_MAX && value <= UINT_MAX)
    exact.inner = integerLiteral(em, value, em.known(Known.UInt32), hint);
  return exact;
}

function withConstant(expr: Expr, value: number | bigint | boolean): Expr {
  expr.constant = value;
  return expr;
}

/** A pointer or a `ref struct` cannot be a type argument, but can be pointed to. */
function nullReference(em: BodyEmitter, type: Type): Syntax {
  if (!type.isPointer && !isRefStruct(type)) return unsafeCall(em, 'NullRef', [type], []);
  em.scope.usedUnsafe = true;
  return prefix('*', cast(em.scope.type(type.pointerTo()), keyword('null')));
}

/** The first value of a `ref` variable that is set again before its use. Without `Unsafe`, any element will do. */
export function unusedReference(em: BodyEmitter, type: Type): Expr | null {
  if (type.isPointer || isRefStruct(type) || hasUnsafe(em, 'NullRef')) return null;
  const array = syntax(Kind.NewArray, [em.scope.type(type), syntax(Kind.Arguments, [literal('1')]), NONE], 'new');
  return new Expr(syntax(Kind.Index, [array, literal('0')], '['), type);
}

export function defaultValue(em: BodyEmitter, type: Type): Expr {
  if (type.isByRef) return new Expr(nullReference(em, type.element), type.element);
  const isNullable = type.known === Known.Nullable || (type.isReferenceType && type.parameter === null);
  const short = isNullable
    ? nullLiteral()
    : em.version >= LanguageVersion.CSharp7_1
      ? new Expr(keyword('default'), null, Form.Default)
      : null;
  if (short && isUnspeakable(type)) return short;
  return new Expr(keywordCall('default', em.scope.type(type)), type).shortenedTo(short);
}

/** The integer that a constant holds, looking through a conversion to a native integer. */
export function integerOf(node: Node): bigint | null {
  if (node.op === Op.Convert && isUntyped(node) && node.kids[Unary.Operand].type.known === Known.Int32) {
    const small = node.kids[Unary.Operand].operand as number;
    if (small < 0 && node.has(Flag.Checked)) return null;
    return BigInt(node.type.known === Known.UIntPtr ? small >>> 0 : small);
  }
  return node.op === Op.Const && isUntyped(node) && node.operand !== null ? BigInt(node.operand as number | bigint) : null;
}

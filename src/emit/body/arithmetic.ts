import { Annotation } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { isNativeCode, promote, promoteBoth } from '../../csharp/numeric.ts';
import { isBitwise, isShift, Operator } from '../../csharp/operators.ts';
import { OperatorKind } from '../../csharp/results.ts';
import { isInteger } from '../../ir/match.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Binary } from '../../ir/parts.ts';
import { integerCode, isUntyped, StackKind, signMatters, stackKind } from '../../ir/typing.ts';
import { isFloatCode, isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Hint } from '../constants.ts';
import { castTo, exactly, reinterpret } from './casts.ts';
import { canOverflow } from './checked.ts';
import { binaryOf, unaryOf } from './constant-operations.ts';
import { coerce } from './conversions.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Emitters, Expr } from './expr.ts';
import { constantValue, integerLiteral } from './literals.ts';
import { pointerArithmetic } from './pointers.ts';

export const arithmeticEmitters: Emitters = { expressions: { [Op.Binary]: binaryOperation, [Op.Unary]: unaryOperation } };

function binaryOperation(em: BodyEmitter, node: NodeOf<Op.Binary>, wanted: Type | null): Expr {
  const isChecked = node.has(Flag.Checked);
  if (isChecked !== em.isChecked && canOverflow(node)) return em.checking(isChecked, () => binaryOperation(em, node, wanted));
  const operator = node.operand;
  const [left, right] = node.kids;
  const addressed = stackKind(node.type) === StackKind.Int32 ? null : pointerArithmetic(em, node);
  if (addressed) return addressed;
  const type = operationType(em, node, wanted);
  if (isShift(operator)) return shift(em, node, type, wanted);
  if (isChecked && operator === Operator.Subtract && isInteger(left, 0) && !node.has(Flag.Unsigned))
    return unaryOf(em, Operator.Negate, operand(em, right, type), type);
  if (type.known === Known.Boolean || type.isEnum) {
    // The compiler turns `a && local` into `a & local`, so `&&` gives the same IL and is the more natural.
    const isShortCircuit = type.known === Known.Boolean && operator !== Operator.Xor && right.op === Op.Local && !em.isInTree;
    const written = isShortCircuit ? (operator === Operator.And ? Operator.AndAlso : Operator.OrElse) : operator;
    return binaryOf(em, written, operand(em, left, type), operand(em, right, type), type);
  }
  const stepped = left.type === wanted && operator <= Operator.Subtract ? enumStep(em, node, wanted) : null;
  if (stepped) return stepped;
  const hint = isBitwise(operator) ? Hint.Bitwise : Hint.None;
  const b = isCharOffset(left, right, operator) ? integerLiteral(em, right.operand as number, left.type) : null;
  const [x, y] = shortestOperands(em, operator, operand(em, left, type, hint), b ?? operand(em, right, type, hint), type);
  return binaryOf(em, operator, x, y, type).annotated(isNativeCode(type.known) ? Annotation.NATIVE : null);
}

function operationType(em: BodyEmitter, node: NodeOf<Op.Binary>, wanted: Type | null): Type {
  const { type } = node;
  const kind = stackKind(type);
  if (wanted === null || wanted === type || stackKind(wanted) !== kind || kind > StackKind.Native)
    return type.isPointer ? em.known(Known.UIntPtr) : type;
  if (
    wanted.isEnum &&
    isBitwise(node.operand) &&
    node.kids.some(isUntyped) &&
    node.kids.every((kid) => isUntyped(kid) || kid.type === wanted)
  )
    return wanted;
  if (!node.has(Flag.EitherSign) || wanted.isPointer || (kind === StackKind.Int32 && sizeOfCode(wanted.code) < 4))
    return type.isPointer ? em.known(Known.UIntPtr) : type;
  return em.known(integerCode(kind, isUnsignedCode(wanted.code)));
}

/** An operand, written with exactly the type in which the operation is done. */
export function operand(em: BodyEmitter, node: Node, type: Type, hint = Hint.None): Expr {
  const expr = coerce(em, node, node.op === Op.Const ? constantValue(em, node, type, hint) : em.expression(node, type), type);
  const needsSpelling = isNativeCode(type.known) && !em.binder.isIntPtrNumeric && !expr.annotation?.isNative;
  return needsSpelling ? castTo(em, expr, type) : exactly(em, expr, type);
}

/** Drops the casts that numeric promotion would put back. */
export function shortestOperands(em: BodyEmitter, operator: Operator, left: Expr, right: Expr, type: Type): [Expr, Expr] {
  const a = left.inner;
  const b = right.inner;
  if (a && b && promotesTo(em, operator, a, b, type)) return [a, b];
  if (a && right.constant !== undefined && promotesTo(em, operator, a, right, type)) return [a, right];
  if (b && promotesTo(em, operator, left, b, type)) return [left, b];
  return a && promotesTo(em, operator, a, right, type) ? [a, right] : [left, right];
}

function promotesTo(em: BodyEmitter, operator: Operator, left: Expr, right: Expr, type: Type): boolean {
  if (left.type === null || right.type === null) return false;
  if (type.known === Known.Int32 || (left.constant === undefined && right.constant === undefined))
    return promoteBoth(left.type.known, right.type.known) === type.known;
  const bound = em.binder.withNativeIntegers.binaryOperator(operator, left, right);
  return bound?.kind === OperatorKind.Primitive && bound.operandTypes[0] === type;
}

/** `c - '0'` reads better than `c - 48`. */
function isCharOffset(left: Node, right: Node, operator: Operator): boolean {
  return (
    left.type.known === Known.Char &&
    operator === Operator.Subtract &&
    (isInteger(right, 48) || isInteger(right, 65) || isInteger(right, 97))
  );
}

/** `e + 1` on an enum, which needs no conversion back if it is at least as wide as an `int`. */
function enumStep(em: BodyEmitter, node: NodeOf<Op.Binary>, type: Type): Expr | null {
  const [left, right] = node.kids;
  if (!type.isEnum || sizeOfCode(type.code) < 4 || right.type.isEnum || isInteger(right, 0)) return null;
  if (signMatters(node.operand, node.flags) && node.has(Flag.Unsigned) !== isUnsignedCode(type.code)) return null;
  return binaryOf(em, node.operand, em.typed(left, type), em.typed(right, em.known(type.code)).asOperand, type);
}

/** The shift count without the mask that C# applies by itself: `n` for `n & 31`. */
export function shiftCount(count: Node, kind: StackKind): Node {
  if (count.op !== Op.Binary || count.operand !== Operator.And) return count;
  const [value, mask] = count.kids;
  if (kind !== StackKind.Native) return isInteger(mask, kind === StackKind.Int64 ? 63 : 31) ? value : count;
  return maskedType(count) ? value : count;
}

/** The `T` in `n & (sizeof(T) * 8 - 1)`. It is the type that the author shifted, which `shl` does not show. */
function maskedType({ operand: operator, kids: [, mask] }: NodeOf<Op.Binary>): Type | null {
  const bits =
    mask.op === Op.Binary && mask.operand === Operator.Subtract && isInteger(mask.kids[Binary.Right], 1) ? mask.kids[Binary.Left] : mask;
  if (operator !== Operator.And || bits.op !== Op.Binary || !isInteger(bits.kids[Binary.Right], 8)) return null;
  const [size] = bits.kids;
  return size.op === Op.SizeOf ? size.operand : null;
}

function shift(em: BodyEmitter, node: NodeOf<Op.Binary>, natural: Type, wanted: Type | null): Expr {
  const [left, count] = node.kids;
  const kind = stackKind(natural);
  const staysSigned =
    !isUnsignedCode(left.type.code) &&
    !left.has(Flag.EitherSign) &&
    !isUntyped(left) &&
    !left.type.isPointer &&
    wanted !== null &&
    wanted.code === integerCode(kind, false);
  const isLogical =
    node.operand === Operator.ShiftRight && node.has(Flag.Unsigned) && staysSigned && em.version >= LanguageVersion.CSharp11;
  const masked = kind === StackKind.Native && node.operand === Operator.ShiftLeft && count.op === Op.Binary ? maskedType(count) : null;
  const type = isLogical ? em.known(integerCode(kind, false)) : masked && isNativeCode(masked.code) && !masked.isEnum ? masked : natural;
  const value = operand(em, left, type);
  const shifted = value.inner?.type && promote(value.inner.type.known) === type.known ? value.inner : value;
  const by = em.typed(shiftCount(count, kind), em.known(Known.Int32)).asOperand;
  return binaryOf(em, isLogical ? Operator.UnsignedShiftRight : node.operand, shifted, by, type).annotated(value.annotation);
}

function unaryOperation(em: BodyEmitter, node: NodeOf<Op.Unary>, wanted: Type | null): Expr {
  if (em.isChecked && canOverflow(node)) return em.checking(false, () => unaryOperation(em, node, wanted));
  const [value] = node.kids;
  // `~` on a narrow enum converts its result back, which would be one instruction more.
  const isNarrowEnum = node.type.isEnum && sizeOfCode(node.type.code) < 4;
  const type = isNarrowEnum ? em.known(Known.Int32) : node.type;
  const exact = operand(em, value, type);
  const short = exact.inner?.type && !isFloatCode(type.known) && promote(exact.inner.type.known) === type.known ? exact.inner : exact;
  const result = unaryOf(em, node.operand, short, type).annotated(exact.annotation);
  return isNarrowEnum && wanted?.isEnum ? reinterpret(em, result, wanted) : result;
}

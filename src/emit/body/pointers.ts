// IL adds bytes to a pointer, where C# adds elements.
//
//   p + (nint)i * sizeof(T)    =>    p + i

import { Operator } from '../../csharp/operators.ts';
import { binary, Kind, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { constant } from '../../ir/build.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { integerCode, StackKind, stackKind } from '../../ir/typing.ts';
import { isReadOnlyReference } from '../../raise/temporaries/read-only.ts';
import { isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { castTo, reinterpret, withSign } from './conversions.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { unsafeCall } from './intrinsics.ts';
import { integerOf } from './literals.ts';

/** Whether the garbage collector never moves it, so that `&` may be applied. */
function isFixedVariable(address: Node): boolean {
  if (address.op !== Op.AddressOf) return address.type.isPointer;
  const [place] = address.kids;
  if (place.op === Op.Local) return !place.local.isCaptured;
  return (
    (place.op === Op.Deref || (place.op === Op.Field && place.field.owner.isValueType)) &&
    place.kids.length > 0 &&
    isFixedVariable(place.kids[0])
  );
}

/** A managed reference as a pointer. `variable` is what it refers to. */
export function addressAsPointer(em: BodyEmitter, address: Node, variable: Expr): Expr {
  em.scope.usedUnsafe = true;
  const element = variable.type ?? address.type.element;
  if (isFixedVariable(address)) return new Expr(prefix('&', variable.syntax), element.pointerTo());
  const writable = isReadOnlyReference(address, em.body) ? unsafeCall(em, 'AsRef', [], [prefix('in', variable.syntax)]) : variable.syntax;
  return new Expr(unsafeCall(em, 'AsPointer', [], [prefix('ref', writable)]), em.known(Known.Void).pointerTo());
}

function isSizeOf(node: Node, element: Type): boolean {
  const inner = node.op === Op.Convert && node.kids[0].op === Op.SizeOf ? node.kids[0] : node;
  if (inner.op === Op.SizeOf) return inner.operand === element;
  const size = element.known === Known.Decimal ? 16 : sizeOfCode(element.code);
  return size > 0 && integerOf(inner) === BigInt(size);
}

/** An index without the conversion that C# applies by itself, to an array or to a pointer. */
export function indexValue(em: BodyEmitter, index: Node): Expr {
  const isWidened =
    index.op === Op.Convert && stackKind(index.type) === StackKind.Native && stackKind(index.kids[0].type) <= StackKind.Native;
  const value = isWidened ? index.kids[0] : index;
  const kind = stackKind(value.type);
  if (!isWidened && kind === StackKind.Int32) return shortest(em.typed(value, em.known(Known.Int32)));
  const isUnsigned = isWidened ? index.has(Flag.Unsigned) : isUnsignedCode(value.type.code);
  const wide = em.known(integerCode(kind, isUnsigned));
  const expr = em.expression(value, wide);
  return expr.type?.isEnum || expr.type?.isPointer ? reinterpret(em, expr, wide) : withSign(em, expr, kind, isUnsigned);
}

function shortest(expr: Expr): Expr {
  return expr.inner ?? expr;
}

/** The number of elements that an offset in bytes stands for, or null. */
export function elementCount(em: BodyEmitter, bytes: Node, element: Type): Expr | null {
  const size = sizeOfCode(element.code);
  if (size === 1) return indexValue(em, bytes);
  if (isSizeOf(bytes, element)) return em.expression(constant(1, em.known(Known.Int32)));
  const product = bytes.op === Op.Convert && stackKind(bytes.kids[0].type) === StackKind.Int64 ? bytes.kids[0] : bytes;
  if (product.op === Op.Binary && product.operator === Operator.Multiply && isSizeOf(product.kids[1], element)) {
    const [count] = product.kids;
    const isWidened =
      product !== bytes && count.op === Op.Convert && count.has(Flag.Unsigned) && stackKind(count.kids[0].type) === StackKind.Int32;
    return isWidened ? withSign(em, em.expression(count.kids[0]), StackKind.Int32, true) : indexValue(em, count);
  }
  const fixed = integerOf(bytes);
  return fixed !== null && size > 0 && fixed % BigInt(size) === 0n
    ? em.expression(constant(Number(fixed) / size, em.known(Known.Int32)))
    : null;
}

/** Null unless the Binary moves or subtracts addresses. */
export function pointerArithmetic(em: BodyEmitter, node: Node): Expr | null {
  const { operator, type } = node;
  const [left, right] = node.kids;
  if (operator === Operator.Divide && isDifference(left) && left.kids[0].type === left.kids[1].type) {
    const pointer = left.kids[0].type;
    if (isSizeOf(right, pointer.element))
      return new Expr(binary(Operator.Subtract, em.value(left.kids[0], pointer), em.value(left.kids[1], pointer)), em.known(Known.Int64));
  }
  if (operator === Operator.Divide && isDifference(left) && integerOf(right) === 1n) return byteDistance(em, left);
  if (isDifference(node)) return castTo(em, byteDistance(em, node), type);
  if (operator === Operator.Subtract && left.type.isByRef && right.type.isByRef) {
    return new Expr(unsafeCall(em, 'ByteOffset', [], [em.value(right, left.type), em.value(left, left.type)]), em.known(Known.IntPtr));
  }
  if (type.kind !== TypeKind.Pointer && !type.isByRef) return null;
  const isBaseFirst = left.type === type;
  const [base, bytes] = isBaseFirst ? [left, right] : [right, left];
  const count = elementCount(em, bytes, type.element);
  if (type.isByRef) {
    const method = (operator === Operator.Add ? 'Add' : 'Subtract') + (count ? '' : 'ByteOffset');
    return new Expr(
      unsafeCall(em, method, [], [em.value(base, type), count?.syntax ?? em.value(bytes, em.known(Known.IntPtr))]),
      type.element,
    );
  }
  const moved = count ? type : em.known(Known.Byte).pointerTo();
  const operands = [em.typed(base, moved).syntax, (count ?? indexValue(em, bytes)).syntax];
  return new Expr(isBaseFirst ? binary(operator, operands[0], operands[1]) : binary(operator, operands[1], operands[0]), moved);
}

function isDifference(node: Node): boolean {
  return (
    node.op === Op.Binary &&
    node.operator === Operator.Subtract &&
    node.kids[0].type.kind === TypeKind.Pointer &&
    node.kids[1].type.kind === TypeKind.Pointer
  );
}

function byteDistance(em: BodyEmitter, { kids }: Node): Expr {
  const bytes = em.known(Known.Byte).pointerTo();
  return new Expr(binary(Operator.Subtract, em.value(kids[0], bytes), em.value(kids[1], bytes)), em.known(Known.Int64));
}

/** `*p`, or `p[i]` for `*(p + i)`. */
export function pointedTo(em: BodyEmitter, address: Node, element: Type): Syntax {
  em.scope.usedUnsafe = true;
  const pointer = element.pointerTo();
  const isSum =
    address.op === Op.Binary && address.operator === Operator.Add && address.kids[0].type === pointer && !address.has(Flag.Checked);
  const count = isSum ? elementCount(em, address.kids[1], element) : null;
  if (count) return syntax(Kind.Index, [em.typed(address.kids[0], pointer).syntax, count.syntax], '[');
  return prefix('*', em.typed(address, pointer).syntax);
}

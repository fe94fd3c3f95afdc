// IL adds bytes to a pointer, where C# adds elements.
//
//   p + (nint)i * sizeof(T)    =>    p + i

import { widens } from '../../csharp/numeric.ts';
import { Operator } from '../../csharp/operators.ts';
import { binary, Kind, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { constant } from '../../ir/build.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { integerCode, StackKind, stackKind } from '../../ir/typing.ts';
import { isBuffer, isFixedVariable } from '../../raise/statements/fixed-buffers.ts';
import { isPointerDifference } from '../../raise/statements/pointer-operations.ts';
import { isSizeOf } from '../../raise/statements/pointer-types.ts';
import { isReadOnlyReference } from '../../raise/temporaries/read-only.ts';
import { isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { castTo, exactly, reinterpret, withSign } from './conversions.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { unsafeCall } from './intrinsics.ts';
import { integerOf } from './literals.ts';

export { isFixedVariable };

/** A managed reference as a pointer. `variable` is what it refers to. */
export function addressAsPointer(em: BodyEmitter, address: Node, variable: Expr): Expr {
  em.scope.usedUnsafe = true;
  const element = variable.type ?? address.type.element;
  if (isFixedVariable(address) && isBuffer(address)) return new Expr(em.expression(address.kids[0]).syntax, element.pointerTo());
  if (isFixedVariable(address)) return new Expr(prefix('&', variable.syntax), element.pointerTo());
  const writable = isReadOnlyReference(address, em.body) ? unsafeCall(em, 'AsRef', [], [prefix('in', variable.syntax)]) : variable.syntax;
  return new Expr(unsafeCall(em, 'AsPointer', [], [prefix('ref', writable)]), em.known(Known.Void).pointerTo());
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
  if (!isUnsigned && expr.type !== null && widens(expr.type.known, Known.Int32)) return expr;
  return expr.type?.isEnum || expr.type?.isPointer ? reinterpret(em, expr, wide) : withSign(em, expr, kind, isUnsigned);
}

/** Pointers have no operators for native integers, which C# therefore widens by itself. */
function pointerIndex(em: BodyEmitter, index: Node): Expr {
  const expr = indexValue(em, index);
  const from = expr.inner?.type;
  return from && stackKind(from) === StackKind.Native && !from.isPointer ? shortest(expr) : expr;
}

function shortest(expr: Expr): Expr {
  return expr.inner ?? expr;
}

/** The number of elements that an offset in bytes stands for, or null. */
export function elementCount(em: BodyEmitter, bytes: Node, element: Type): Expr | null {
  const size = sizeOfCode(element.code);
  if (size === 1) return pointerIndex(em, bytes);
  if (isSizeOf(bytes, element)) return em.expression(constant(1, em.known(Known.Int32)));
  const product = bytes.op === Op.Convert && stackKind(bytes.kids[0].type) === StackKind.Int64 ? bytes.kids[0] : bytes;
  if (product.op === Op.Binary && product.operator === Operator.Multiply && isSizeOf(product.kids[1], element)) {
    const [count] = product.kids;
    const isWidened =
      product !== bytes && count.op === Op.Convert && count.has(Flag.Unsigned) && stackKind(count.kids[0].type) === StackKind.Int32;
    return isWidened ? withSign(em, em.expression(count.kids[0]), StackKind.Int32, true) : pointerIndex(em, count);
  }
  return null;
}

/** Null unless the Binary moves or subtracts addresses. */
export function pointerArithmetic(em: BodyEmitter, node: Node): Expr | null {
  const { operator, type } = node;
  const [left, right] = node.kids;
  if (operator === Operator.Divide && isPointerDifference(left) && left.kids[0].type === left.kids[1].type) {
    const pointer = left.kids[0].type;
    if (isSizeOf(right, pointer.element))
      return new Expr(binary(Operator.Subtract, em.value(left.kids[0], pointer), em.value(left.kids[1], pointer)), em.known(Known.Int64));
  }
  if (operator === Operator.Divide && isPointerDifference(left) && integerOf(right) === 1n) return byteDistance(em, left);
  if (isPointerDifference(node)) return castTo(em, byteDistance(em, node), type);
  if (operator === Operator.Subtract && left.type.isByRef && right.type.isByRef) {
    return new Expr(unsafeCall(em, 'ByteOffset', [], [em.value(right, left.type), em.value(left, left.type)]), em.known(Known.IntPtr));
  }
  if (type.kind !== TypeKind.Pointer && !type.isByRef) return null;
  const isBaseFirst = left.type === type;
  const [base, bytes] = isBaseFirst ? [left, right] : [right, left];
  const count = elementCount(em, bytes, type.element);
  if (count && isBuffer(base) && operator === Operator.Add) return new Expr(bufferElement(em, base, count.syntax), type.element);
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

export function bufferElement(em: BodyEmitter, buffer: Node, index: Syntax): Syntax {
  em.scope.usedUnsafe = true;
  return syntax(Kind.Index, [em.expression(buffer.kids[0]).syntax, index], '[');
}

function byteDistance(em: BodyEmitter, { kids }: Node): Expr {
  const bytes = em.known(Known.Byte).pointerTo();
  return new Expr(binary(Operator.Subtract, em.value(kids[0], bytes), em.value(kids[1], bytes)), em.known(Known.Int64));
}

/** `*p`, or `p[i]` for `*(p + i)`. */
export function pointedTo(em: BodyEmitter, address: Node, element: Type): Syntax {
  em.scope.usedUnsafe = true;
  const pointer = element.pointerTo();
  const base = address.op === Op.Binary && address.operator === Operator.Add && !address.has(Flag.Checked) ? address.kids[0].type : null;
  // An offset that is scaled for this element shows a cast before the index.
  const isSum =
    base === pointer || (base?.kind === TypeKind.Pointer && sizeOfCode(element.code) !== 1 && !isSizeOf(address.kids[1], element));
  const count = isSum && address.kids[0].op !== Op.Binary ? elementCount(em, address.kids[1], element) : null;
  if (count) return syntax(Kind.Index, [exactly(em, em.typed(address.kids[0], pointer), pointer).syntax, count.syntax], '[');
  return prefix('*', em.typed(address, pointer).syntax);
}

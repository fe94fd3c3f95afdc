// IL adds bytes to a pointer, where C# adds elements.
//
//   p + (nint)i * sizeof(T)    =>    p + i

import { Annotation } from '../../csharp/annotations.ts';
import { widens } from '../../csharp/numeric.ts';
import { Operator } from '../../csharp/operators.ts';
import { binary, Kind, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import { constant } from '../../ir/build.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument, Binary, Unary } from '../../ir/parts.ts';
import { constantSize, isBuffer, isFixedVariable, isPointerDistance, isSizeOf } from '../../ir/pointers.ts';
import { isReadOnlyReference } from '../../ir/read-only.ts';
import { integerCode, StackKind, stackKind } from '../../ir/typing.ts';
import { isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { exactly, reinterpret, withSign } from './casts.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { integerOf } from './literals.ts';
import { unsafeCall } from './unsafe-calls.ts';

/** A managed reference as a pointer. `variable` is what it refers to. */
export function addressAsPointer(em: BodyEmitter, address: Node, variable: Expr): Expr {
  em.scope.usedUnsafe = true;
  const element = variable.type ?? address.type.element;
  if (isFixedVariable(address) && isBuffer(address))
    return new Expr(em.expression(address.kids[Argument.First]).syntax, element.pointerTo());
  if (isFixedVariable(address)) return new Expr(prefix('&', variable.syntax), element.pointerTo());
  if (element.isPointer) throw new Error('C# cannot take the address of a movable pointer without pinning it');
  const writable = isReadOnlyReference(address, em.body) ? unsafeCall(em, 'AsRef', [], [prefix('in', variable.syntax)]) : variable.syntax;
  return new Expr(unsafeCall(em, 'AsPointer', [], [prefix('ref', writable)]), em.known(Known.Void).pointerTo());
}

/** An index without the conversion that C# applies by itself, to an array or to a pointer. */
export function indexValue(em: BodyEmitter, index: Node): Expr {
  const isWidened =
    index.op === Op.Convert && stackKind(index.type) === StackKind.Native && stackKind(index.kids[Unary.Operand].type) <= StackKind.Native;
  const value = isWidened ? index.kids[Unary.Operand] : index;
  const kind = stackKind(value.type);
  if (!isWidened && kind === StackKind.Int32) return em.typed(value, em.known(Known.Int32)).shortest;
  const isUnsigned = isWidened ? index.has(Flag.Unsigned) : isUnsignedCode(value.type.code);
  const wide = em.known(integerCode(kind, isUnsigned));
  const expr = em.expression(value, wide);
  if (!isUnsigned && expr.type !== null && widens(expr.type.known, Known.Int32)) return expr;
  return expr.type?.isEnum || expr.type?.isPointer ? reinterpret(em, expr, wide) : withSign(em, expr, kind, isUnsigned);
}

/**
 * An array's index. C# checks that a `ulong` or `nuint` index fits in a `nint`, so one that the IL does not check is written as a
 * `nint`.
 */
export function arrayIndex(em: BodyEmitter, index: Node): Expr {
  const expr = indexValue(em, index);
  const code = expr.type?.code;
  const isChecked = em.isInTree || (index.op === Op.Convert && index.has(Flag.Checked));
  return (code === Known.UInt64 || code === Known.UIntPtr) && !isChecked ? reinterpret(em, expr, em.known(Known.IntPtr)) : expr;
}

/** The count that is added to a pointer. C# widens a native integer to 64 bits there by itself, so that cast is left out. */
function pointerIndex(em: BodyEmitter, index: Node): Expr {
  const expr = indexValue(em, index);
  const from = expr.inner?.type;
  return from && stackKind(from) === StackKind.Native && !from.isPointer ? expr.shortest : expr;
}

/** The number of elements that an offset in bytes stands for, or null. */
function elementCount(em: BodyEmitter, bytes: Node, element: Type): Expr | null {
  const size = sizeOfCode(element.code);
  if (size === 1) return pointerIndex(em, bytes);
  if (isSizeOf(bytes, element)) return em.expression(constant(1, em.known(Known.Int32)));
  const product =
    bytes.op === Op.Convert && stackKind(bytes.kids[Unary.Operand].type) === StackKind.Int64 ? bytes.kids[Unary.Operand] : bytes;
  if (product.op === Op.Binary && product.operand === Operator.Multiply && isSizeOf(product.kids[Binary.Right], element)) {
    const [count] = product.kids;
    const isWidened =
      product !== bytes &&
      count.op === Op.Convert &&
      count.has(Flag.Unsigned) &&
      stackKind(count.kids[Unary.Operand].type) === StackKind.Int32;
    return isWidened ? withSign(em, em.expression(count.kids[Unary.Operand]), StackKind.Int32, true) : pointerIndex(em, count);
  }
  return null;
}

const SIZED = [Known.Byte, Known.Char, Known.Int32, Known.Int64, Known.Decimal];

/** An element of this size: the first of `preferred` that fits, or else any. */
function elementOfSize(em: BodyEmitter, size: Node, preferred: readonly Type[]): Type | null {
  if (size.op === Op.SizeOf) return size.operand;
  return [...preferred, ...SIZED.map((known) => em.known(known))].find((element) => isSizeOf(size, element)) ?? null;
}

/**
 * The element size in an offset of `count * size`. It shows as an `int` operand of a native multiplication, where the author's own
 * operand would have been widened.
 */
function scaleOf(bytes: Node): Node | null {
  if (bytes.op === Op.SizeOf) return bytes;
  if (bytes.op !== Op.Binary || bytes.operand !== Operator.Multiply || stackKind(bytes.type) !== StackKind.Native) return null;
  return stackKind(bytes.kids[Binary.Right].type) === StackKind.Int32 ? bytes.kids[Binary.Right] : null;
}

/** The element type that a pointer must have for C# to add exactly this offset in bytes. Null if the sum is plain integer arithmetic. */
function steppedElement(em: BodyEmitter, base: Type, bytes: Node, accessed: Type | null): Type | null {
  if (stackKind(bytes.type) === StackKind.Native && bytes.op !== Op.Convert && scaleOf(bytes) === null) return null;
  const own = base.kind === TypeKind.Pointer && base.element.known !== Known.Void ? [base.element] : [];
  const preferred = accessed ? [accessed, ...own] : own;
  const scale = scaleOf(bytes);
  const scaled = scale && elementOfSize(em, scale, preferred);
  if (scaled) return scaled;
  const fitting = own.find((element) => elementScales(bytes, element));
  if (fitting) return fitting;
  if (accessed && elementScales(bytes, accessed) && (base.isPointer || stackKind(bytes.type) === StackKind.Int32)) return accessed;
  return base.isPointer || stackKind(bytes.type) === StackKind.Int32 ? em.known(Known.Byte) : null;
}

function elementScales(bytes: Node, element: Type): boolean {
  const product =
    bytes.op === Op.Convert && stackKind(bytes.kids[Unary.Operand].type) === StackKind.Int64 ? bytes.kids[Unary.Operand] : bytes;
  const isScaled = product.op === Op.Binary && product.operand === Operator.Multiply && isSizeOf(product.kids[Binary.Right], element);
  return isScaled || sizeOfCode(element.code) === 1 || (bytes.op !== Op.Convert && isSizeOf(bytes, element));
}

function pointerAs(em: BodyEmitter, node: Node, element: Type): Syntax {
  const pointer = element.pointerTo();
  return exactly(em, em.typed(node, pointer), pointer).syntax;
}

function distance(em: BodyEmitter, { kids: [difference, size] }: Node): Expr | null {
  const pointed = difference.kids.flatMap(({ type }) => (type.kind === TypeKind.Pointer ? [type.element] : []));
  const element = elementOfSize(em, size, pointed);
  if (element === null) return null;
  const [left, right] = difference.kids.map((kid) => pointerAs(em, kid, element));
  return new Expr(binary(Operator.Subtract, left, right), em.known(Known.Int64));
}

function asIntegers(em: BodyEmitter, node: NodeOf<Op.Binary>): Expr {
  const type = em.known(node.has(Flag.Unsigned) ? Known.UIntPtr : Known.IntPtr);
  const [left, right] = node.kids.map((kid) => em.typed(kid, type).syntax);
  return new Expr(binary(node.operand, left, right), type).annotated(Annotation.NATIVE);
}

function referenceArithmetic(em: BodyEmitter, { operand: operator, type }: Node, base: Node, bytes: Node): Expr {
  const count = elementCount(em, bytes, type.element);
  if (count && isBuffer(base) && operator === Operator.Add) return new Expr(bufferElement(em, base, count.syntax), type.element);
  const method = (operator === Operator.Add ? 'Add' : 'Subtract') + (count ? '' : 'ByteOffset');
  return new Expr(
    unsafeCall(em, method, [], [em.value(base, type), count?.syntax ?? em.value(bytes, em.known(Known.IntPtr))]),
    type.element,
  );
}

/** Null unless the Binary moves or subtracts addresses. */
export function pointerArithmetic(em: BodyEmitter, node: NodeOf<Op.Binary>, accessed: Type | null = null): Expr | null {
  const { operand: operator, type } = node;
  const [left, right] = node.kids;
  if (operator !== Operator.Add && operator !== Operator.Subtract) return isPointerDistance(node) ? distance(em, node) : null;
  if (operator === Operator.Subtract && left.type.isByRef && right.type.isByRef)
    return new Expr(unsafeCall(em, 'ByteOffset', [], [em.value(right, left.type), em.value(left, left.type)]), em.known(Known.IntPtr));
  if (stackKind(type) < StackKind.Native || stackKind(type) === StackKind.Float) return null;
  const isBaseFirst = left.type === type || !(type.isPointer || type.isByRef);
  const [base, bytes] = isBaseFirst ? [left, right] : [right, left];
  if (type.isByRef) return referenceArithmetic(em, node, base, bytes);
  // C# checks `p + i` as unsigned, and `i + p` as signed.
  const checksAlike = !node.has(Flag.Checked) || node.has(Flag.Unsigned) === isBaseFirst;
  const element =
    checksAlike && stackKind(base.type) === StackKind.Native && !bytes.type.isPointer
      ? steppedElement(em, base.type, bytes, accessed)
      : null;
  const count = element && elementCount(em, bytes, element);
  if (!element || !count) return type.isPointer ? asIntegers(em, node) : null;
  const operands = [pointerAs(em, base, element), count.syntax];
  return new Expr(binary(operator, operands[isBaseFirst ? 0 : 1], operands[isBaseFirst ? 1 : 0]), element.pointerTo());
}

export function bufferElement(em: BodyEmitter, buffer: Node, index: Syntax): Syntax {
  em.scope.usedUnsafe = true;
  return syntax(Kind.Index, [em.expression(buffer.kids[Argument.First]).syntax, index], '[');
}

/** The index in a constant offset. Older compilers multiply a constant index by the element's size at compile time. */
function foldedCount(em: BodyEmitter, bytes: Node, element: Type): Expr | null {
  const count = Number(integerOf(bytes)) / constantSize(element);
  return Number.isInteger(count) && count === (count | 0) ? em.expression(constant(count, em.known(Known.Int32))) : null;
}

/** `*p`, or `p[i]` for `*(p + i)`. */
export function pointedTo(em: BodyEmitter, address: Node, element: Type): Syntax {
  em.scope.usedUnsafe = true;
  const [base, bytes] = address.kids;
  const isSum = address.op === Op.Binary && address.operand === Operator.Add && !address.has(Flag.Checked) && base.op !== Op.Binary;
  const isIndexed = isSum && stackKind(base.type) === StackKind.Native && steppedElement(em, base.type, bytes, element) === element;
  const count =
    isSum && base.type === element.pointerTo() && integerOf(bytes) !== null
      ? foldedCount(em, bytes, element)
      : isIndexed && !bytes.type.isPointer
        ? elementCount(em, bytes, element)
        : null;
  if (count) return syntax(Kind.Index, [pointerAs(em, base, element), count.syntax], '[');
  const moved = address.op === Op.Binary && !address.has(Flag.Checked) && !em.isChecked ? pointerArithmetic(em, address, element) : null;
  return prefix('*', (moved ? reinterpret(em, moved, element.pointerTo()) : em.typed(address, element.pointerTo())).syntax);
}

// Questions about addresses and pointer arithmetic.

import { Operator } from '../csharp/operators.ts';
import { Known, sizeOfCode } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import { isIntrinsic } from './intrinsics.ts';
import { int32Of, isInteger } from './match.ts';
import { Flag, type Node, Op } from './node.ts';
import { Binary, Instance, Unary } from './parts.ts';
import { StackKind, stackKind } from './typing.ts';

export function isBuffer(node: Node): boolean {
  return isIntrinsic(node, 'buffer');
}

/** Whether the garbage collector never moves what an address leads to, so that `&` may be applied. */
export function isFixedVariable(address: Node): boolean {
  if (address.op === Op.Binary && isBuffer(address.kids[Binary.Left])) return isFixedVariable(address.kids[Binary.Left]);
  if (address.op !== Op.AddressOf && !isBuffer(address)) return stackKind(address.type) === StackKind.Native;
  const [place] = address.kids;
  if (place.op === Op.Local) return !place.operand.isCaptured;
  const isInside = place.op === Op.Deref || (place.op === Op.Field && place.operand.owner.isValueType);
  return isInside && place.kids.length > 0 && isFixedVariable(place.kids[Instance.Receiver]);
}

/** A difference divided by a size that was left as an `int`, which C# does only for pointers. */
export function isPointerDistance({ op, operand, kids, flags }: Node): boolean {
  if (op !== Op.Binary || operand !== Operator.Divide || flags & Flag.Unsigned) return false;
  const [difference, size] = kids;
  if (difference.op !== Op.Binary || difference.operand !== Operator.Subtract) return false;
  const isSize = size.op === Op.SizeOf || int32Of(size) !== null;
  return isSize && difference.kids.every(({ type }) => stackKind(type) === StackKind.Native);
}

/** The size that the compiler writes as a number, or 0 where it uses `sizeof`. */
export function constantSize(type: Type): number {
  return type.known === Known.Decimal ? 16 : sizeOfCode(type.code);
}

/** Whether it is what the compiler multiplies a count of these elements by. */
export function isSizeOf(node: Node, element: Type): boolean {
  const inner = node.op === Op.Convert ? node.kids[Unary.Operand] : node;
  if (inner.op === Op.SizeOf) return inner.operand === element;
  return constantSize(element) > 0 && isInteger(inner, constantSize(element));
}

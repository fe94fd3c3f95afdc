// The elements of a `stackalloc` are stored one by one, or copied from the assembly's data where enough are constants.

import { isBracketed } from '../../compiler/names/members.ts';
import { Operator } from '../../csharp/operators.ts';
import type { Local } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import { isIntrinsic } from '../../ir/intrinsics.ts';
import { int32Of, isCall, isInteger, isLoad } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Argument, Assign, Binary, Unary } from '../../ir/parts.ts';
import { isSizeOf } from '../../ir/pointers.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { mentions } from '../../ir/walk.ts';
import { BlobReader } from '../../metadata/blob.ts';
import { readConstant } from '../../metadata/signatures.ts';
import { Known, sizeOfCode } from '../../symbols/known.ts';
import { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import type { Cursor } from '../cursor.ts';

export interface Initializer {
  readonly elements: readonly Node[];
  /** How many statements after the allocation store them. */
  readonly statements: number;
}

/** With at least this many constants, the compiler copies a block and does not store them one by one. */
const FEWEST_COPIED = 3;
const MOST_ELEMENTS = 1 << 16;

/** The field behind `&data` or `RuntimeHelpers.CreateSpan<T>(data)[0]`. */
function dataField(source: Node): Field | null {
  let inner = source;
  while (inner.op === Op.AddressOf || inner.op === Op.Property || isCall(inner, Known.RuntimeHelpers, 'CreateSpan'))
    inner = inner.kids[0] ?? NOP;
  return inner.operand instanceof Field && isBracketed(inner.operand.declaring.name) ? inner.operand : null;
}

function blockData(node: Node, pointer: Local, size: number): BlobReader | null {
  if (
    node.op !== Op.Intrinsic ||
    node.kids.length !== 3 ||
    !isLoad(node.kids[Argument.First], pointer) ||
    !isInteger(node.kids[Argument.Third], size)
  )
    return null;
  if (isIntrinsic(node, 'cpblk')) return dataField(node.kids[Argument.Second])?.data ?? null;
  const filler = int32Of(node.kids[Argument.Second]);
  return filler === null ? null : new BlobReader(new Uint8Array(size).fill(filler));
}

function readElement(data: BlobReader, element: Type, system: TypeSystem): Node {
  const value = readConstant(data, element.code as number);
  const kind = stackKind(element);
  if (kind === StackKind.Float) return constant(value, element);
  if (kind === StackKind.Int64) return constant(BigInt.asIntN(64, value as bigint), system.type(Known.Int64));
  return constant(Number(value) | 0, system.type(Known.Int32));
}

/** The index of the element that a statement stores, or -1. */
function storedIndex(node: Node, pointer: Local, element: Type): number {
  const place = node.op === Op.Assign ? node.kids[Assign.Place] : NOP;
  if (place.op !== Op.Deref || mentions(node.kids[Assign.Value], pointer) > 0) return -1;
  const size = sizeOfCode(element.code);
  if (place.type !== element && (stackKind(place.type) !== stackKind(element) || sizeOfCode(place.type.code) !== size)) return -1;
  const [address] = place.kids;
  if (isLoad(address, pointer)) return 0;
  if (address.op !== Op.Binary || address.operand !== Operator.Add || !isLoad(address.kids[Binary.Left], pointer)) return -1;
  const offset = address.kids[Binary.Right];
  if (size === 1) return int32Of(offset) ?? -1;
  if (isSizeOf(offset, element)) return 1;
  const isScaled = offset.op === Op.Binary && offset.operand === Operator.Multiply && isSizeOf(offset.kids[Binary.Right], element);
  return isScaled && offset.kids[Binary.Left].op === Op.Convert ? (int32Of(offset.kids[Binary.Left].kids[Unary.Operand]) ?? -1) : -1;
}

/** The elements that the statements after the cursor give to a new allocation, if they give all. */
export function readInitializer(cursor: Cursor, pointer: Local, element: Type, count: Node): Initializer | null {
  const length = int32Of(count) ?? 0;
  if (length <= 0 || length > MOST_ELEMENTS) return null;
  const size = sizeOfCode(element.code);
  const data = size > 0 ? blockData(cursor.next, pointer, length * size) : null;
  const elements = data ? Array.from({ length }, () => readElement(data, element, cursor.context.system)) : [];
  let next = data ? 2 : 1;
  for (let previous = -1; ; next++) {
    const index = storedIndex(cursor.at(next), pointer, element);
    if (index <= previous || index >= length) break;
    const value = cursor.at(next).kids[Assign.Value];
    if (data ? value.op === Op.Const || Number(elements[index].operand) !== 0 : index !== previous + 1) break;
    elements[index] = value;
    previous = index;
  }
  const isCopied = size > 0 && elements.filter((value) => value.op === Op.Const).length >= FEWEST_COPIED;
  // The compiler would have copied this many constants as a block. So separate stores are the author's, unless the pointer only goes
  // into a span.
  const isWhole = data !== null || (elements.length === length && (!isCopied || pointer.uses === length + 1));
  return isWhole && pointer.uses >= next ? { elements, statements: next - 1 } : null;
}

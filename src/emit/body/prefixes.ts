// The prefixes that C# does not write by itself.
//
//   volatile. ldfld x    =>    Volatile.Read(ref x)
//   unaligned. stind     =>    Unsafe.WriteUnaligned(p, value)

import { assign, comment, invoke, prefix } from '../../csharp/syntax.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Deref } from '../../ir/parts.ts';
import { isPrimitiveCode, Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { exactly, reinterpret } from './casts.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { writableReference } from './read-only.ts';
import { hasHelper, hasUnsafe, unsafeCall } from './unsafe-calls.ts';

export function noteTailCall(em: BodyEmitter): void {
  em.scope.remarks.push(comment('A tail call in the IL: this C# may use more stack.'));
}

function plainAccess(em: BodyEmitter, { kids: [address, value] }: Node, type: Type, word: string): Expr {
  em.mismatch(`the IL's access is ${word}`);
  if (value === undefined) return em.typed(address, type.byRef());
  return new Expr(assign(writableReference(em, address, type).syntax, em.value(value, type)), type);
}

/** The type with the same bits that `Volatile` has methods for. */
function volatileCarrier(em: BodyEmitter, type: Type): Type | null {
  if (type.isReferenceType) return type;
  if (type.isPointer) return em.known(Known.IntPtr);
  return isPrimitiveCode(type.code) ? em.known(type.code === Known.Char ? Known.UInt16 : type.code) : null;
}

export function volatileAccess(em: BodyEmitter, node: NodeOf<Op.Intrinsic>): Expr {
  const [address, value] = node.kids;
  const type = node.operand.type ?? node.type;
  const carrier = volatileCarrier(em, type);
  if (carrier === null || !hasHelper(em, 'System.Threading', 'Volatile', 'Read')) return plainAccess(em, node, type, 'volatile');
  const target = prefix('ref', writableReference(em, address, carrier).syntax);
  const helper = em.staticMember('System.Threading', 'Volatile', value ? 'Write' : 'Read');
  if (value) return new Expr(invoke(helper, [target, em.typed(value, carrier).syntax]), node.type);
  return reinterpret(em, new Expr(invoke(helper, [target]), carrier), type);
}

export function unalignedAccess(em: BodyEmitter, node: NodeOf<Op.Intrinsic>): Expr {
  const [address, value] = node.kids;
  const type = node.operand.type ?? node.type;
  if (!hasUnsafe(em, 'ReadUnaligned')) return plainAccess(em, node, type, 'unaligned');
  const carrier = type.isPointer ? em.known(Known.IntPtr) : type;
  const source =
    address.op === Op.AddressOf && address.kids[AddressOf.Place].op === Op.Deref
      ? address.kids[AddressOf.Place].kids[Deref.Address]
      : address;
  const target = source.type.isByRef
    ? prefix('ref', writableReference(em, source, em.known(Known.Byte)).syntax)
    : em.value(source, em.known(Known.Void).pointerTo());
  em.scope.usedUnsafe ||= !source.type.isByRef;
  if (value)
    return new Expr(unsafeCall(em, 'WriteUnaligned', [], [target, exactly(em, em.typed(value, carrier), carrier).syntax]), node.type);
  return reinterpret(em, new Expr(unsafeCall(em, 'ReadUnaligned', [carrier], [target]), carrier), type);
}

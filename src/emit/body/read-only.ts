// IL may write to what C# regards as read-only. C# would refuse that, or would silently call the method on a copy.
//
//   ldflda counter; call Step    =>    Unsafe.AsRef(in counter).Step()

import { Kind, prefix } from '../../csharp/syntax.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { isReadOnlyReference } from '../../ir/read-only.ts';
import { mayWrite } from '../../ir/struct-writes.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Expr } from './expr.ts';

import { reference } from './references.ts';
import { hasUnsafe, unsafeCall } from './unsafe-calls.ts';

export function madeWritable(em: BodyEmitter, variable: Expr): Expr {
  if (hasUnsafe(em, 'AsRef') && !variable.type?.isPointer)
    return variable.spelled(unsafeCall(em, 'AsRef', [], [prefix('in', variable.syntax)]));
  em.mismatch('the IL writes to a read-only variable');
  return variable;
}

/** Whether it lies in a copy that was made for the occasion, or in an element, which `readonly.` does not protect. */
export function isUnguarded(node: Node): boolean {
  if (node.op === Op.Element || (node.op === Op.AddressOf && node.has(Flag.Temporary))) return true;
  const isPart = node.op === Op.AddressOf || (node.op === Op.Field && node.kids.length > 0 && node.operand.owner.isValueType);
  return isPart && isUnguarded(node.kids[0]);
}

/** As `reference`, for code that may write through it. */
export function writableReference(em: BodyEmitter, address: Node, type: Type): Expr {
  const variable = reference(em, address, type);
  const isRecast = variable.syntax.kind === Kind.Invoke && address.type.element !== type;
  return !isRecast && isReadOnlyReference(address, em.body) && !isUnguarded(address) ? madeWritable(em, variable) : variable;
}

/** What follows `return ref`. */
export function returnedReference(em: BodyEmitter, address: Node, type: Type): Expr {
  const isReadOnly = em.body.method.returnParameter.refKind === RefKind.RefReadOnly;
  return isReadOnly ? reference(em, address, type) : writableReference(em, address, type);
}

/** The struct that a method is called on. */
export function calledReference(em: BodyEmitter, address: Node, type: Type, method: Method): Expr {
  const needsOriginal = isReadOnlyReference(address, em.body) && mayWrite(type, method);
  return needsOriginal ? writableReference(em, address, type) : reference(em, address, type);
}

// IL may write to what C# regards as read-only. C# would refuse that, or would silently call the method on a copy.
//
//   ldflda counter; call Step    =>    Unsafe.AsRef(in counter).Step()

import { Kind, prefix } from '../../csharp/syntax.ts';
import { importBody } from '../../ir/import/index.ts';
import { isThis } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Instance } from '../../ir/parts.ts';
import { isReadOnlyReference } from '../../ir/read-only.ts';
import { isPrimitiveCode, Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';
import type { Expr } from './expr.ts';
import { overriderOf } from './overrides.ts';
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

function mayWrite(type: Type, method: Method): boolean {
  if (type.isReferenceType || type.isEnum || type.def?.isReadOnly || type.def?.isMissing) return false;
  if (method.owner === type) return mayWriteThis(method);
  if (method.owner.isInterface) return true;
  // A method that a struct inherits runs on a boxed copy, so only its own override can change it.
  const own = overriderOf(type, method);
  return own?.owner.isValueType === true && mayWriteThis(own);
}

const writers = new WeakMap<Method, boolean>();

/** Whether a struct's method may write to `this`, so that calling it on a copy would give another result. */
export function mayWriteThis({ definition: method }: Method): boolean {
  const { known } = method.owner;
  if (method.isMissing || method.isReadOnly || known === Known.Nullable || isPrimitiveCode(known)) return false;
  let answer = writers.get(method);
  if (answer === undefined) {
    writers.set(method, true);
    answer = !method.hasBody || !onlyReads(method);
    writers.set(method, answer);
  }
  return answer;
}

function onlyReads(method: Method): boolean {
  try {
    const { root } = importBody(method);
    // A reference assembly has `throw null` for every body.
    return root.kids[0]?.op !== Op.Throw && !letsThisOut(root);
  } catch {
    return false;
  }
}

/** Whether it is the address of `this` or of a part of it. */
function isWithinThis(node: Node): boolean {
  return isThis(node) || (node.op === Op.AddressOf && isPartOfThis(node.kids[AddressOf.Place]));
}

function isPartOfThis({ op, kids }: Node): boolean {
  return (op === Op.Field || op === Op.Deref) && kids.length > 0 && isWithinThis(kids[0]);
}

function letsThisOut(node: Node): boolean {
  const { op, kids } = node;
  if (isWithinThis(node) || (op === Op.Assign && isPartOfThis(kids[Assign.Place]))) return true;
  if (isPartOfThis(node)) return false;
  const isOnThis = (op === Op.Call || op === Op.Property) && !node.operand.isStatic && isWithinThis(kids[Instance.Receiver]);
  if (isOnThis && mayWrite(node.constrained ?? node.operand.owner, node.operand)) return true;
  return kids.slice(isOnThis ? 1 : 0).some(letsThisOut);
}

// Whether a call may change the struct that it is made on.

import { isPrimitiveCode, Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import { overriderOf } from '../symbols/overrides.ts';
import type { Type } from '../symbols/type.ts';
import { importBody } from './import/index.ts';
import { isThis } from './match.ts';
import { type Node, Op } from './node.ts';
import { AddressOf, Assign, Instance } from './parts.ts';

export function mayWrite(type: Type, method: Method): boolean {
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

// From an address to the variable that it leads to, for `ref x` and for `x` itself.

import { member, name, prefix } from '../../csharp/syntax.ts';
import { type Node, Op } from '../../ir/node.ts';
import { UnboxFlag } from '../../ir/op-flags.ts';
import { Instance, Unary } from '../../ir/parts.ts';
import { isFixedVariable } from '../../ir/pointers.ts';
import { isReadOnlyReference } from '../../ir/read-only.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { COMPILER_SERVICES } from '../declarations/pseudo-attributes.ts';
import type { BodyEmitter } from './emitter.ts';
import { Expr } from './expr.ts';
import { pointedTo } from './pointers.ts';
import { unsafeCall } from './unsafe-calls.ts';

/** A place as a variable, which may be written or referred to. */
export function variableAt(em: BodyEmitter, place: Node): Expr {
  if (place.op === Op.Field && place.kids[Instance.Receiver]?.op === Op.Unbox) place.kids[Instance.Receiver].with(UnboxFlag.Written);
  return em.expression(place);
}

/** The variable that a reference or pointer leads to, as a place of this type. */
export function reference(em: BodyEmitter, address: Node, type: Type): Expr {
  const managed =
    address.op === Op.Convert && address.kids[Unary.Operand].type.isByRef && !isFixedVariable(address.kids[Unary.Operand])
      ? address.kids[0]
      : address;
  if (managed.type.isReferenceType && managed.op !== Op.Const && managed.op !== Op.Throw) return objectStart(em, managed, type);
  if (!managed.type.isByRef && managed.op !== Op.Throw) return new Expr(pointedTo(em, address, type), type);
  const target = em.expression(managed, type.byRef());
  if (target.type === type || target.type === null) return target;
  const writable = isReadOnlyReference(managed, em.body) ? unsafeCall(em, 'AsRef', [], [prefix('in', target.syntax)]) : target.syntax;
  if (!target.type.isPointer && !type.isPointer)
    return new Expr(unsafeCall(em, 'As', [target.type, type], [prefix('ref', writable)]), type);
  // A pointer cannot be a type argument.
  return new Expr(pointedTo(em, address, type), type);
}

/** IL may take an object for a reference to its first byte. That lies one pointer before the first field of any class. */
function objectStart(em: BodyEmitter, object: Node, type: Type): Expr {
  const byte = em.known(Known.Byte);
  const box =
    em.system.findType(COMPILER_SERVICES, 'StrongBox`1') ??
    em.system.frameworkType(COMPILER_SERVICES, 'StrongBox`1') ??
    em.system.missingType(COMPILER_SERVICES, 'StrongBox`1', null);
  const field = member(unsafeCall(em, 'As', [box.instantiate([byte])], [em.value(object, em.known(Known.Object))]), name('Value'));
  const start = unsafeCall(em, 'Subtract', [], [prefix('ref', field), em.staticMember('System', 'IntPtr', 'Size')]);
  return new Expr(type === byte ? start : unsafeCall(em, 'As', [byte, type], [prefix('ref', start)]), type);
}

/** A pointer anywhere in a method's signature makes its use unsafe, even if none is written. */
export function notePointers({ scope }: BodyEmitter, { returnType, parameterTypes }: Method): void {
  if (returnType.hasPointer) scope.usedUnsafe = true;
  for (let i = 0; i < parameterTypes.length; i++) if (parameterTypes[i].hasPointer) scope.usedUnsafe = true;
}

// The `finally` blocks that `using` and `foreach` are lowered to.
//
//   r.Dispose();                                              a struct
//   if (r != null) r.Dispose();                               a class or type parameter
//   if (r.HasValue) r.GetValueOrDefault().Dispose();          a nullable struct
//   d = r as IDisposable; if (d != null) d.Dispose();         an enumerator that may be disposable

import { Operand } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import type { Local } from '../../ir/body.ts';
import { methodOf } from '../../ir/expect.ts';
import { comparedWithNull, isCall, isLoad, localOf, storedLocal, withoutBox } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Finally, If, Instance, Is, Try, Unary } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { siteOf } from '../creation/countable.ts';
import type { Cursor } from '../cursor.ts';

export enum Disposal {
  None,
  /** As C# disposes of a variable of its type. */
  Static,
  /** After a test for `IDisposable` at run time. */
  Tested,
  /** By an awaited `DisposeAsync`. */
  Async,
}

export function isTryFinally(node: Node): boolean {
  return node.op === Op.Try && node.kids.length === 2 && node.kids[Try.FirstHandler].op === Op.Finally;
}

export function finallyStatements(node: Node): Node[] {
  return node.kids[Try.FirstHandler].kids[Finally.Body].kids;
}

export function implementsKnown(type: Type, face: Known): boolean {
  return type.known === face || type.allInterfaces.some((other) => other.known === face);
}

/** The `x` in `(object)x`, `(I)x` and `&x`. */
export function receiverVariable(node: Node): Local | null {
  let inner = node;
  while (
    inner.op === Op.Box ||
    (inner.op === Op.Convert && inner.type.isReferenceType) ||
    (inner.op === Op.Cast && inner.type.known === Known.IDisposable)
  )
    inner = inner.kids[Unary.Operand];
  return localOf(inner);
}

/** Whether every argument after the receiver is what the compiler passes for one that is left out. */
export function hasOnlyDefaults(call: Node): boolean {
  const { parameters, isStatic } = methodOf(call);
  for (let i = 1; i < call.kids.length; i++) {
    const argument = call.kids[i];
    const parameter = parameters[isStatic ? i : i - 1];
    if (!parameter?.isOptional) return false;
    const given = argument.op === Op.Const ? argument.operand : argument.op === Op.Default ? null : undefined;
    const declared = parameter.constant ?? null;
    if (given !== (typeof declared === 'boolean' ? Number(declared) : declared)) return false;
  }
  return true;
}

/** C# takes the `DisposeAsync` that the type offers, and only without one that of the interface. Older compilers preferred the interface. */
function disposesAsync(call: Node, type: Type, { body, context: { binder } }: Cursor): boolean {
  if (call.op !== Op.Call || call.operand.name !== 'DisposeAsync' || call.operand.isStatic || !hasOnlyDefaults(call)) return false;
  const called = call.operand;
  const isOfInterface = called.owner.known === Known.IAsyncDisposable;
  const offered = binder.resolveCall(siteOf(body), new Operand(type), called.name, []).best?.method;
  if (!offered || offered.isStatic) return isOfInterface || !called.owner.isInterface || type.isInterface;
  if (binder.originalOf(offered) === binder.originalOf(called)) return true;
  // The heir of a class may implement the interface anew, but a struct has none.
  const isExplicit = ({ explicitOverrides }: Method): boolean => explicitOverrides.includes(called);
  return isOfInterface && type.isValueType && offered.isVirtual && !offered.declaring.methods.some(isExplicit);
}

function disposes(call: Node, type: Type): boolean {
  if (call.op !== Op.Call || call.operand.name !== 'Dispose' || call.operand.isStatic) return false;
  if (call.operand.owner.known === Known.IDisposable) {
    return implementsKnown(type, Known.IDisposable) || type.isPartlyUnknown;
  }
  return call.operand.owner === type && type.def?.isByRefLike === true && hasOnlyDefaults(call);
}

function callDisposal(node: Node, type: Type, isReceiver: (receiver: Node) => boolean, cursor: Cursor): Disposal {
  const isAsync = node.op === Op.Await;
  const call = isAsync ? node.kids[Unary.Operand] : node;
  if (!(isAsync ? disposesAsync(call, type, cursor) : disposes(call, type)) || !isReceiver(call.kids[Instance.Receiver]))
    return Disposal.None;
  return isAsync ? Disposal.Async : Disposal.Static;
}

/** The only statement of an `if` without `else`, or `NOP`. */
export function guardedStatement(node: Node): Node {
  return node.op === Op.If && node.kids[If.Else].op === Op.Nop && node.kids[If.Then].kids.length === 1 ? node.kids[If.Then].kids[0] : NOP;
}

function isValueOf(receiver: Node, local: Local): boolean {
  const value = receiver.op === Op.AddressOf && receiver.has(Flag.Temporary) ? receiver.kids[AddressOf.Place] : withoutBox(receiver);
  return isCall(value, Known.Nullable, 'GetValueOrDefault')
    ? localOf(value.kids[Instance.Receiver]) === local
    : receiverVariable(value) === local;
}

function staticDisposal(node: Node, local: Local, cursor: Cursor): Disposal {
  const { type } = local;
  // A lambda could tell whether the struct itself was disposed of, or a boxed copy.
  const mayBeCopied = !local.isCaptured || type.isReferenceType || isNullable(type);
  const isOnVariable = (receiver: Node): boolean => receiverVariable(receiver) === local && (mayBeCopied || receiver.op === Op.AddressOf);
  if (node.op !== Op.If)
    return type.isValueType && type.known !== Known.Nullable ? callDisposal(node, type, isOnVariable, cursor) : Disposal.None;
  const [condition] = node.kids;
  if (isCall(condition, Known.Nullable, 'get_HasValue') && localOf(condition.kids[Instance.Receiver]) === local)
    return callDisposal(guardedStatement(node), type.withoutNullable, (receiver) => isValueOf(receiver, local), cursor);
  const isGuarded = isLoad(withoutBox(comparedWithNull(condition, Operator.NotEqual)), local);
  return isGuarded ? callDisposal(guardedStatement(node), type.withoutNullable, isOnVariable, cursor) : Disposal.None;
}

function isAsDisposable(node: Node, local: Local): boolean {
  return node.op === Op.As && node.operand.known === Known.IDisposable && isLoad(withoutBox(node.kids[Unary.Operand]), local);
}

function isTestedDisposal(statements: readonly Node[], local: Local): boolean {
  const test = statements[statements.length - 1];
  const call = guardedStatement(test);
  if (!isCall(call, Known.IDisposable, 'Dispose')) return false;
  const tested = comparedWithNull(test.kids[If.Condition], Operator.NotEqual);
  const [receiver] = call.kids;
  const [condition] = test.kids;
  const isPattern =
    condition.op === Op.Is &&
    condition.kids[Is.Pattern].type.known === Known.IDisposable &&
    isLoad(withoutBox(condition.kids[Is.Value]), local);
  const parts = isPattern ? condition.kids[Is.Pattern].kids : [];
  if (statements.length === 1 && parts.length === 1)
    return parts[0].op === Op.Local && isLoad(receiver, parts[0].operand) && receiver.operand.uses === 1;
  // Visual Basic writes `x as IDisposable` twice: for the test, and for the call.
  if (statements.length === 1 && ((isPattern && parts.length === 0) || isAsDisposable(tested, local)))
    return isAsDisposable(receiver, local);
  let source = statements.length === 1 ? tested : statements[0];
  if (source.op !== Op.Assign || receiver.op !== Op.Local) return false;
  const holder = storedLocal(source);
  source = source.kids[Assign.Value];
  if (holder === null || !isAsDisposable(source, local)) return false;
  if (statements.length === 1) return receiver.operand === holder && holder.uses === 1;
  if (!isLoad(tested, holder) || holder.uses !== 2) return false;
  // Mono's compiler duplicates the value for the test.
  if (statements.length === 2) return receiver.operand === holder;
  return storedLocal(statements[1]) === receiver.operand && isLoad(statements[1].kids[Assign.Value], holder) && receiver.operand.uses === 1;
}

/** How the statements of a `finally` dispose of a variable, if that is all they do. */
export function disposalOf(statements: readonly Node[], local: Local, cursor: Cursor): Disposal {
  if (statements.length === 0 || statements.length > 3) return Disposal.None;
  const found = statements.length === 1 ? staticDisposal(statements[0], local, cursor) : Disposal.None;
  return found === Disposal.None && isTestedDisposal(statements, local) ? Disposal.Tested : found;
}

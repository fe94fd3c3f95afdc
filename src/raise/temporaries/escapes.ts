// How far the address of a variable travels. While something holds the address, the variable may be read or written through it, so it
// cannot be split there.

import { Inlining, type Local } from '../../ir/body.ts';
import { type Calling, parameterAt } from '../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { isRefStruct } from '../../ir/ref-safety.ts';
import { RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';

export enum Fate {
  /** The node is the last to use the address. */
  Ends,
  /** The node's own value may hold it. */
  PassesOn,
  /** The node stores it in a variable whose reads can be followed. */
  Waits,
  /** It may be used at any later time. */
  Escapes,
}

const UNSCOPED_REF = 'System.Diagnostics.CodeAnalysis.UnscopedRefAttribute';

export function mayHoldAddress(type: Type): boolean {
  return type.isByRef || type.isPointer || isRefStruct(type);
}

/** Whether an address in this variable can only be used by reading the variable, so that all its uses can be found. */
export function isFollowed({ inlining, type, isPinned }: Local): boolean {
  return inlining === Inlining.Free || (inlining === Inlining.ByRule && type.isByRef && !isPinned);
}

/** What `user` does with an address that its kid at `index` is or holds. */
export function fateOfAddress(user: Node, index: number): Fate {
  switch (user.op) {
    case Op.Assign: {
      const [place] = user.kids;
      return index === 0 ? Fate.Ends : place.op === Op.Local && isFollowed(place.operand) ? Fate.Waits : Fate.Escapes;
    }
    case Op.AddressOf:
    case Op.Field:
    case Op.Deref:
      return Fate.PassesOn;
    case Op.Call:
    case Op.New:
    case Op.Property:
      return fateInCall(user, index);
    default:
      return Fate.Escapes;
  }
}

/** Whether the node's value is read from a place, and so no longer holds the address by which the place was reached. */
export function isReadFromPlace(node: Node, user: Node): boolean {
  return (node.op === Op.Field || node.op === Op.Deref) && user.op !== Op.AddressOf;
}

function isUnscoped(call: NodeOf<Calling>, index: number): boolean {
  const method = call.operand;
  return (parameterAt(call, index) ?? method).hasAttribute(UNSCOPED_REF) || method.property?.hasAttribute(UNSCOPED_REF) === true;
}

/** Whether the call gets a ref struct by reference, besides this argument. */
function hasHolder({ kids }: Node, argument: Node): boolean {
  for (let i = 0; i < kids.length; i++) if (kids[i] !== argument && kids[i].type.isByRef && isRefStruct(kids[i].type.element)) return true;
  return false;
}

function fateInCall(call: NodeOf<Calling>, index: number): Fate {
  const argument = call.kids[index];
  if (argument.type.isPointer) return Fate.Escapes;
  // The callee can store a span in any ref struct that it gets by reference. It can store a reference there only if the parameter is
  // unscoped.
  if (hasHolder(call, argument) && (!argument.type.isByRef || isUnscoped(call, index))) return Fate.Escapes;
  if (!mayHoldAddress(call.type)) return Fate.Ends;
  const parameter = parameterAt(call, index);
  const isScoped = argument.type.isByRef && (parameter === undefined || (parameter.refKind === RefKind.Out && call.op === Op.New));
  return isScoped && !isUnscoped(call, index) ? Fate.Ends : Fate.PassesOn;
}

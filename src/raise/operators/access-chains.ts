// The part of an expression that can follow `?.`: a chain of member accesses, calls and indexes, each on the one before.

import { LanguageVersion } from '../../csharp/language.ts';
import type { Body } from '../../ir/body.ts';
import { type Local, LocalKind } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { setCounts } from '../../ir/counts.ts';
import { isDynamicAccess } from '../../ir/dynamic.ts';
import { isLoad } from '../../ir/match.ts';
import { Flag, Node, type NodeOf, Op } from '../../ir/node.ts';
import { CompoundFlag } from '../../ir/op-flags.ts';
import { Assign, Deref, Instance } from '../../ir/parts.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Context } from '../context.ts';
import { isReceiver, valueOrDefaultOf } from './nullables.ts';

/** What a `?.` tests: a variable of the compiler's or the author's that holds the receiver or its address. */
export interface Subject {
  readonly local: Local;
  readonly isNullable: boolean;
}

function isReceiverFirst(method: Method, context: Context): boolean {
  if (!method.isStatic) return !method.isConstructor;
  const isExtensionProperty = method.declaring.isStatic && method.name.startsWith('get_') && context.settings.raises('extension-blocks');
  return isExtensionProperty || (method.isExtension && context.settings.raises('extensions'));
}

function isLink(node: Node, context: Context): boolean {
  switch (node.op) {
    case Op.Call:
      return node.kids.length > 0 && isReceiverFirst(node.operand, context);
    case Op.Field:
    case Op.Property:
      return node.kids.length > 0;
    case Op.Deref:
      return node.kids[Deref.Address].type.isByRef && isLink(node.kids[Deref.Address], context);
    case Op.Dynamic:
      return isDynamicAccess(node);
    case Op.Element:
    case Op.Length:
    case Op.ConditionalAccess:
    case Op.ImplicitIndex:
    case Op.Reordered:
      return true;
    default:
      return false;
  }
}

/** Between links, what takes no syntax. */
function isGlue(node: Node, user: Node): boolean {
  if (node.op === Op.Call)
    return user.op === Op.Call && user.operand.isStatic && node.operand.name === 'op_Implicit' && node.type.def?.isByRefLike === true;
  if (node.op === Op.Deref) return node.kids[Deref.Address].op === Op.Local && node.kids[Deref.Address].type.isByRef;
  return node.op === Op.AddressOf || node.op === Op.Box || (node.op === Op.Convert && node.has(Flag.Implied));
}

function isConditionalStore(node: Node, { settings }: Context): boolean {
  const assigns =
    node.op === Op.Assign || node.op === Op.CoalesceAssign || (node.op === Op.CompoundAssign && !node.has(CompoundFlag.Steps));
  return assigns && settings.version >= LanguageVersion.CSharp14 && !node.type.isByRef;
}

/** The nodes from the top of a chain down to the one that holds the subject, or null if `top` is no chain on it. */
export function chainOn(top: Node, { local, isNullable }: Subject, context: Context): Node[] | null {
  const path: Node[] = isConditionalStore(top, context) ? [top] : [];
  let node = path.length > 0 ? top.kids[Assign.Place] : top;
  if (!isLink(node, context)) return null;
  const isEventAccess = node.op === Op.Call && node.operand.isSpecialName && node.operand.event !== null;
  if (isEventAccess && context.settings.version < LanguageVersion.CSharp14) return null;
  for (;;) {
    path.push(node);
    const [next] = node.kids;
    if (isNullable ? isReceiver(valueOrDefaultOf(next), local) : isLoad(next, local)) return path;
    // `(a?.b).c` is not `a?.b.c`.
    if (next.op === Op.ConditionalAccess || !(isLink(next, context) || isGlue(next, node))) return null;
    node = next;
  }
}

/** The call or property access that is made on the subject itself. */
function firstAccess(path: readonly Node[]): NodeOf<Op.Call | Op.Property> | undefined {
  const node = path.findLast(({ op }) => op !== Op.AddressOf && op !== Op.Box);
  return node?.op === Op.Call || node?.op === Op.Property ? node : undefined;
}

function skipsNullCheck({ operand: method, constrained }: NodeOf<Op.Property | Op.Call>): boolean {
  return !method.isStatic && constrained === null && !method.owner.isValueType && (!method.isVirtual || method.isFinal);
}

/** After `?.` a method that needs no dispatch gets `call`; anywhere else it gets `callvirt`, for the null check. */
export function isSurelyConditional(path: readonly Node[]): boolean {
  const access = firstAccess(path);
  return access !== undefined && skipsNullCheck(access) && !access.has(Flag.Virtual);
}

export function isSurelyUnconditional(path: readonly Node[]): boolean {
  const access = firstAccess(path);
  if (access === undefined) return false;
  // The receiver would need a cast, and so be copied.
  const receiver = access.kids[Instance.Receiver].type.withoutRef;
  if (access.operand.owner.isInterface && receiver.def !== null && !receiver.isInterface) return true;
  return access.operand.isStatic
    ? !access.operand.isExtension
    : skipsNullCheck(access) && access.has(Flag.Virtual) && !access.operand.isMissing;
}

/** `receiver?.chain`. The subject's use in the chain is the caller's to count off. */
export function conditionalAccess(body: Body, receiver: Node, path: readonly Node[], type: Type): Node {
  const holder = path[path.length - 1];
  const placeholder = body.addLocal(LocalKind.Placeholder, holder.kids[Instance.Receiver].type);
  setCounts(placeholder, { loads: 1 });
  holder.kids[Instance.Receiver] = load(placeholder);
  return new Node(Op.ConditionalAccess, type, placeholder, [receiver, path[0]]).at(receiver);
}

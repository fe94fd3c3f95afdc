// The part of an expression that can follow `?.`: a chain of member accesses, calls and indexes, such as `.A.M()[0]` in `x?.A.M()[0]`.

import { LanguageVersion } from '../../csharp/language.ts';
import { isUsableExtension } from '../../csharp/static-classes.ts';
import type { Body } from '../../ir/body.ts';
import { type Local, LocalKind } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { setCounts } from '../../ir/counts.ts';
import { isDynamicAccess } from '../../ir/dynamic.ts';
import { isLoad } from '../../ir/match.ts';
import { Flag, Node, type NodeOf, Op } from '../../ir/node.ts';
import { CompoundFlag } from '../../ir/op-flags.ts';
import { Assign, Deref, Instance } from '../../ir/parts.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { isReceiver, valueOrDefaultOf } from './nullables.ts';

/** What a `?.` tests: a variable of the compiler's or the author's that holds the receiver or its address. */
export interface Subject {
  readonly local: Local;
  readonly isNullable: boolean;
}

function isReceiverFirst(method: Method, context: Context): boolean {
  if (!method.isStatic) return !method.isConstructor;
  const isExtensionProperty = method.declaring.isStatic && method.name.startsWith('get_') && context.settings.raises('extension-blocks');
  return isExtensionProperty || (isUsableExtension(method) && context.settings.raises('extensions'));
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

/** Whether a node between two links of a chain is invisible in C#, such as taking a struct's address or boxing it. */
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

/** The nodes from the top of a chain down to the one whose receiver is the subject. Null if `top` is not a chain on the subject. */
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

/**
 * Whether the IL shows that `?.` was written. After `?.` a non-virtual method gets `call`; anywhere else it gets `callvirt`, for the
 * null check.
 */
export function isSurelyConditional(path: readonly Node[]): boolean {
  const access = firstAccess(path);
  return access !== undefined && skipsNullCheck(access) && !access.has(Flag.Virtual);
}

export function isSurelyUnconditional(path: readonly Node[], { compiler }: Context): boolean {
  const access = firstAccess(path);
  if (access === undefined) return false;
  // Calling an interface's method on a class needs a cast, and `((I)x)?.M()` would have tested a copy of `x`.
  const receiver = access.kids[Instance.Receiver].type.withoutRef;
  if (access.operand.owner.isInterface && receiver.def !== null && !receiver.isInterface) return true;
  return access.operand.isStatic
    ? !isUsableExtension(access.operand)
    : !compiler.flowMayChange && skipsNullCheck(access) && access.has(Flag.Virtual) && !access.operand.isMissing;
}

/** Builds `receiver?.chain`. The chain's load of the subject is dropped, and the caller must update its count. */
export function conditionalAccess(body: Body, receiver: Node, path: readonly Node[], type: Type): Node {
  const holder = path[path.length - 1];
  const placeholder = body.addLocal(LocalKind.Placeholder, holder.kids[Instance.Receiver].type);
  setCounts(placeholder, { loads: 1 });
  holder.kids[Instance.Receiver] = load(placeholder);
  return new Node(Op.ConditionalAccess, type, placeholder, [receiver, path[0]]).at(receiver);
}

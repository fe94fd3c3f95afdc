// Checks that a variable can be declared in the header of a `foreach`, `using` or `fixed`, or be hidden by such a statement.

import { type Body, Feature, type Local, LocalKind } from '../../ir/body.ts';
import { closureOfVariable } from '../../ir/closures.ts';
import { setCounts } from '../../ir/counts.ts';
import { isAssignment, isLoad, parameterIndex } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Foreach, Instance } from '../../ir/parts.ts';
import { mayWrite } from '../../ir/struct-writes.ts';
import { mentions } from '../../ir/walk.ts';
import { RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';

/** Whether it is named nowhere but in `node` and in `others` more places. */
export function isConfinedTo(node: Node, local: Local, others: number): boolean {
  return !local.isParameter && local.kind !== LocalKind.Placeholder && mentions(node, local) + others >= local.stores + local.uses;
}

/** A variable of the author's that the compiler kept on the stack, to be stored and read once. No rule inlines it. */
export function addVariable(body: Body, type: Type): Local {
  const local = body.addLocal(LocalKind.Slot, type);
  setCounts(local, { stores: 1, loads: 1 });
  local.isAuthors = true;
  body.features |= Feature.Locals;
  return local;
}

/** Whether it is the variable, or a field of a struct that is. */
export function liesIn(place: Node, local: Local): boolean {
  let inner = place;
  while (inner.op === Op.Field && inner.kids[Instance.Receiver]?.op === Op.AddressOf)
    inner = inner.kids[Instance.Receiver].kids[AddressOf.Place];
  return isLoad(inner, local);
}

function writes(place: Node, local: Local): boolean {
  if (place.op === Op.Tuple) return place.kids.some((element) => writes(element, local));
  const isMember = place.op === Op.Property || place.op === Op.ImplicitIndex;
  if (!isMember || place.kids.length === 0) return liesIn(place, local);
  return (
    local.type.isValueType &&
    liesIn(
      place.kids[Instance.Receiver].op === Op.AddressOf
        ? place.kids[Instance.Receiver].kids[AddressOf.Place]
        : place.kids[Instance.Receiver],
      local,
    )
  );
}

/**
 * Whether C# allows a read-only variable's address as this kid. It does for an `in` argument, and for a receiver, even of a
 * method that changes the struct. But such a method would get only a copy of one of its fields.
 */
function takesReadOnly(user: Node, index: number): boolean {
  if (user.op !== Op.Call && user.op !== Op.Property && user.op !== Op.New)
    return user.op !== Op.Assign && user.op !== Op.Convert && user.op !== Op.Return;
  const parameter = parameterIndex(user, index);
  if (parameter < 0) {
    const address = user.kids[index];
    const place = address.kids[AddressOf.Place];
    return place.op !== Op.Field || address.has(Flag.Temporary) || !mayWrite(place.type, user.operand);
  }
  const refKind = user.operand.parameters[parameter]?.refKind;
  return refKind === RefKind.In || refKind === RefKind.RefReadOnly;
}

/** Whether a `foreach`, `^` or `..` on a field of the variable calls a method that may change that field. */
function mayChangeField({ op, kids }: Node, local: Local): boolean {
  if (op !== Op.Foreach && op !== Op.ImplicitIndex) return false;
  const source = kids[op === Op.Foreach ? Foreach.Collection : Instance.Receiver];
  const place = source.op === Op.AddressOf && !source.has(Flag.Temporary) ? source.kids[AddressOf.Place] : source;
  const { type } = place;
  if (place.op !== Op.Field || !type.isValueType || !liesIn(place, local)) return false;
  const called = op === Op.Foreach ? /Get(?:Async)?Enumerator$/ : /^(?:get_Length|get_Count|get_Item|Slice)$/;
  return type.def?.methods.some((method) => called.test(method.name) && mayWrite(type, type.member(method))) ?? true;
}

/** Whether `node` does anything to the variable that C# forbids for that of a `foreach`, `using` or `fixed`. */
export function modifies(node: Node, local: Local): boolean {
  const { kids } = node;
  if ((isAssignment(node) && writes(kids[Assign.Place], local)) || mayChangeField(node, local)) return true;
  for (let i = 0; i < kids.length; i++) {
    const kid = kids[i];
    if (kid.op === Op.AddressOf && liesIn(kid.kids[AddressOf.Place], local) && !takesReadOnly(node, i)) return true;
    if (kid.kids.length > 0 && modifies(kid, local)) return true;
  }
  return false;
}

/** Whether a variable that is stored once, before `content`, could be read-only there. */
export function staysUnchanged(content: Node, local: Local): boolean {
  if (local.stores !== 1) return false;
  if (!local.isCaptured) return (local.addresses === 0 && !local.type.isValueType) || !modifies(content, local);
  return !modifies(content, local) && !localFunctionsUsing(local).some((body) => modifies(body.root, local));
}

/** The local functions that use the variable. Their bodies are added to the tree last, so walking it does not find them yet. */
function localFunctionsUsing(local: Local): Body[] {
  const routines = new Set(closureOfVariable.get(local)?.owner?.callees);
  for (const routine of routines) for (const callee of routine.callees) routines.add(callee);
  return [...routines].filter((routine) => routine.symbol !== null && routine.captured.has(local)).map((routine) => routine.body);
}

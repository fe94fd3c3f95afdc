import { isInitAccessor } from '../compiler/init-accessors.ts';
import { RefKind } from '../symbols/members.ts';
import type { Body } from './body.ts';
import { isThis } from './match.ts';
import { Flag, type Node, type NodeOf, Op } from './node.ts';
import { AddressOf, Assign, Conditional, Deref, Instance } from './parts.ts';

const IS_READ_ONLY = 'System.Runtime.CompilerServices.IsReadOnlyAttribute';

/** Whether C# forbids writing to this place from `body`, and so copies it before a call that might. */
export function isReadOnlyPlace(place: Node, body: Body): boolean {
  if (place.op === Op.Deref) return isReadOnlyReference(place.kids[Deref.Address], body);
  if (place.op !== Op.Field) return place.has(Flag.ReadOnly);
  const field = place.operand;
  const [receiver] = place.kids;
  if (field.isReadOnly && !isInitializing(place, body)) return true;
  if (receiver === undefined || !field.owner.isValueType) return false;
  return receiver.type.isByRef ? isReadOnlyReference(receiver, body) : isReadOnlyPlace(receiver, body);
}

function isInitializing({ operand: field, kids }: NodeOf<Op.Field>, { method, parent }: Body): boolean {
  if (field.declaring !== method.declaring || parent !== null) return false;
  if (field.isStatic) return method.isStaticConstructor;
  return isThis(kids[Instance.Receiver]) && (method.isConstructor || isInitAccessor(method));
}

/** Whether a reference is one that C# treats as `ref readonly`. */
export function isReadOnlyReference(reference: Node, body: Body): boolean {
  switch (reference.op) {
    case Op.AddressOf:
      return reference.has(Flag.Temporary) || isReadOnlyPlace(reference.kids[AddressOf.Place], body);
    case Op.Call:
    case Op.Property:
      return reference.operand.returnParameter.refKind === RefKind.RefReadOnly;
    case Op.Field:
      return reference.operand.definition.hasAttribute(IS_READ_ONLY);
    case Op.ImplicitIndex:
      return reference.has(Flag.ReadOnly);
    case Op.Reordered:
      return isReadOnlyReference(reference.kids[0], body);
    case Op.Conditional:
      return (
        isReadOnlyReference(reference.kids[Conditional.WhenTrue], body) || isReadOnlyReference(reference.kids[Conditional.WhenFalse], body)
      );
    case Op.Assign:
      return isReadOnlyReference(reference.kids[Assign.Place], body);
    case Op.Local: {
      const local = reference.operand;
      if (isThis(reference)) return body.method.isReadOnly && !body.method.isConstructor && !isInitAccessor(body.method);
      const refKind = body.parameters[local.index] === local ? body.method.parameters[local.index]?.refKind : RefKind.None;
      return local.isReadOnlyRef || refKind === RefKind.In || refKind === RefKind.RefReadOnly;
    }
    default:
      return false;
  }
}

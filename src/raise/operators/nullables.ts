// The members of `Nullable<T>` that lowered code calls.

import { Operator, operatorByMethodName } from '../../csharp/operators.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import type { Local } from '../../ir/body.ts';
import { Inlining } from '../../ir/body.ts';
import { comparedWithNull, int32Of, isAddressOf, isCall, isLoad, withoutBox } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Instance, Unary } from '../../ir/parts.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { TypeKind } from '../../symbols/type.ts';

/** The address in `x.HasValue`, or `NOP`. */
export function hasValueOf(node: Node): Node {
  return node.op === Op.Property && isCall(node, Known.Nullable, 'get_HasValue') ? node.kids[Instance.Receiver] : NOP;
}

/** The address in `x.GetValueOrDefault()`, or `NOP`. */
export function valueOrDefaultOf(node: Node): Node {
  return node.op === Op.Call && node.kids.length === 1 && isCall(node, Known.Nullable, 'GetValueOrDefault')
    ? node.kids[Instance.Receiver]
    : NOP;
}

/** The `x` in `new T?(x)`, or `NOP`. */
export function wrappedValue(node: Node): Node {
  return node.op === Op.New && node.kids.length === 1 && isNullable(node.type) ? node.kids[Argument.First] : NOP;
}

export function isEmptyNullable(node: Node): boolean {
  return node.op === Op.Default && isNullable(node.type);
}

/** Whether a receiver is the variable, or for a reference what it refers to. */
export function isReceiver(address: Node, local: Local): boolean {
  return isLoad(address.op === Op.AddressOf ? address.kids[AddressOf.Place] : address, local);
}

/** The value that a call is made on, given its address. */
export function receiverValue(address: Node): Node {
  return address.op === Op.AddressOf
    ? address.kids[AddressOf.Place]
    : new Node(Op.Deref, address.type.element, null, [address]).at(address);
}

export function unwrap(value: Node): Node {
  return new Node(Op.Unwrap, value.type.withoutNullable, null, [value]).at(value);
}

export function lifted(operation: Node, type: Type): Node {
  return new Node(Op.Lifted, type, null, [operation]).at(operation);
}

/** Whether the node is a widening, boxing or wrapping of its one kid, as an implicit conversion may be. */
export function isConversion(node: Node): boolean {
  if (node.op === Op.Call) return node.operand.name === 'op_Implicit' && node.operand.isSpecialName;
  return (node.op === Op.Convert && !node.has(Flag.Checked)) || node.op === Op.Box || wrappedValue(node) !== NOP;
}

/** Wraps a literal so that it counts as this type but is printed without a cast. `x + 1` and `x + 1L` on a `long?` give different IL. */
export function writtenAs(literal: Node, type: Type): Node {
  return new Node(Op.Unwrap, type, null, [literal]);
}

/** An `int` literal that a lifted operator converts at run time. Written with a cast it would be a constant of the wider type. */
export function asPlainLiteral(node: Node): Node {
  const isConverted =
    node.op === Op.Convert && isFloatCode(node.type.known) && int32Of(node.kids[Unary.Operand]) !== null && node.flags === 0;
  return isConverted ? writtenAs(node.kids[Unary.Operand], node.type) : node;
}

/** The operator that a node applies, built in or user-defined. */
export function operatorOf(node: Node): Operator | null {
  if (node.op === Op.Compare || node.op === Op.Binary || node.op === Op.Unary) return node.operand;
  if (node.op === Op.Not) return Operator.Not;
  const isOperator = node.op === Op.Call && node.operand.isSpecialName && node.operand.isStatic;
  return (isOperator ? operatorByMethodName(node.operand.name)?.operator : null) ?? null;
}

/** Whether the condition is the compiler's test that `copy`, the left operand of `??`, is not null. */
export function testsPresence(condition: Node, copy: Local): boolean {
  if (isNullable(copy.type)) return isAddressOf(hasValueOf(condition), copy);
  const isOnStack = copy.inlining === Inlining.Free;
  const isKeptSo = isOnStack || (copy.type.kind === TypeKind.Parameter && !copy.type.isReferenceType);
  return isKeptSo && condition.has(Flag.Implied) && isLoad(withoutBox(comparedWithNull(condition, Operator.NotEqual)), copy);
}

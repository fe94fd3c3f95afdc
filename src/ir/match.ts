import type { CompilerProfile } from '../compiler/profile.ts';
import { Operator } from '../csharp/operators.ts';
import { Known } from '../symbols/known.ts';
import type { Parameter } from '../symbols/members.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import { Inlining, type Local, LocalKind } from './body.ts';
import { methodOf } from './expect.ts';
import { Flag, type Matched, NOP, type Node, Op } from './node.ts';
import { Ending, factByOp } from './op-facts.ts';
import { AddressOf, Assign, Binary, Case, Conditional, Element, Instance, Unary } from './parts.ts';

export function isLoad(node: Node, local: Local): node is Matched<Op.Local> {
  return node.op === Op.Local && node.operand === local;
}

export function isAddressOf(node: Node, local: Local): boolean {
  return node.op === Op.AddressOf && isLoad(node.kids[AddressOf.Place], local);
}

/** The variable in `x` or `&x`, as receivers have it. */
export function localOf(node: Node): Local | null {
  const inner = node.op === Op.AddressOf ? node.kids[AddressOf.Place] : node;
  return inner.op === Op.Local ? inner.operand : null;
}

/** The variable in `x = …`. */
export function storedLocal(node: Node): Local | null {
  if (node.op !== Op.Assign) return null;
  const place = node.kids[Assign.Place];
  return place.op === Op.Local ? place.operand : null;
}

/** The value in `local = value`, or `NOP`. */
export function storedValue(node: Node, local: Local): Node {
  return node.op === Op.Assign && isLoad(node.kids[Assign.Place], local) ? node.kids[Assign.Value] : NOP;
}

export function isThis(node: Node): node is Matched<Op.Local> {
  return node.op === Op.Local && node.operand.kind === LocalKind.This;
}

export function isStackLoad(node: Node): node is Matched<Op.Local> {
  return node.op === Op.Local && node.operand.inlining === Inlining.Free;
}

/** Whether it may be the compiler's: stored once, and out of reach of other code. */
export function isSingleStore(local: Local): boolean {
  return local.stores === 1 && !local.isCaptured && !local.isPinned && !local.isParameter;
}

export function isNull(node: Node): boolean {
  return node.op === Op.Const && node.operand === null;
}

/** Whether it is this integer constant, of any width. */
export function isInteger(node: Node, value: number): boolean {
  if (node.op !== Op.Const || node.type.known === Known.Single || node.type.known === Known.Double) return false;
  return node.operand === value || (typeof node.operand === 'bigint' && node.operand === BigInt(value));
}

/** The value of a 32-bit constant. */
export function int32Of(node: Node): number | null {
  return node.op === Op.Const && node.type.known === Known.Int32 ? (node.operand as number) : null;
}

/** The ops that pass arguments to a method. */
export type Calling = Op.Call | Op.Property | Op.New;

/** A call of, a construction by, or a property access through this method of a well-known type. */
export function isCall(node: Node, owner: Known, name: string): node is Matched<Calling> {
  const { op, operand: method } = node;
  return (op === Op.Call || op === Op.Property || op === Op.New) && method.owner.known === owner && method.name === name;
}

/** The parameter that a kid of a call, property access or construction is passed to; -1 for its receiver. */
export function parameterIndex(call: Node, kid: number): number {
  return call.op === Op.New || methodOf(call).isStatic ? kid : kid - 1;
}

/** The same as a parameter; nothing for the receiver, or for an argument beyond those that are declared. */
export function parameterAt(call: Node, kid: number): Parameter | undefined {
  const index = parameterIndex(call, kid);
  return index < 0 ? undefined : methodOf(call).parameters[index];
}

export function isAssignment({ op }: Node): boolean {
  return op === Op.Assign || op === Op.CompoundAssign || op === Op.CoalesceAssign || op === Op.Deconstruct;
}

export function isLoop({ op }: Node): boolean {
  return op >= Op.While && op <= Op.Foreach;
}

/** Whether it is a label that more than one jump names. */
export function isSharedLabel(node: Node): boolean {
  return node.op === Op.Label && node.operand.uses > 1;
}

export function isDefaultCase({ op, kids }: Node): boolean {
  return op === Op.Case && kids[Case.Pattern].op === Op.Nop;
}

export function withoutBox(node: Node): Node {
  return node.op === Op.Box ? node.kids[Unary.Operand] : node;
}

/** The `x` in `x == null` or, for `Operator.NotEqual`, in `x != null`; otherwise `NOP`. Boxing is left on. */
export function comparedWithNull(node: Node, operator: Operator): Node {
  return node.op === Op.Compare && node.operand === operator && isNull(node.kids[Binary.Right]) ? node.kids[Binary.Left] : NOP;
}

export function isNullTest(node: Node): node is Matched<Op.Compare> {
  return (
    node.op === Op.Compare && isNull(node.kids[Binary.Right]) && (node.operand === Operator.Equal || node.operand === Operator.NotEqual)
  );
}

/** Whether it asks if an array is empty as a pattern does. An operator would not have converted the length to `int`. */
export function isLengthPattern({ op, operand, kids, flags }: Node): boolean {
  if (op !== Op.Compare || operand === Operator.Less || operand === Operator.GreaterOrEqual || flags & Flag.Unsigned) return false;
  return kids[Binary.Left].op === Op.Length && kids[Binary.Left].type.known === Known.Int32 && isInteger(kids[Binary.Right], 0);
}

/** Whether its value is a `bool`, or is built from constants that can be read as one. */
export function isBoolean(node: Node): boolean {
  if (node.type.known === Known.Boolean) return true;
  if (node.op === Op.Const) return node.type.known === Known.Int32 && (node.operand === 0 || node.operand === 1);
  return node.op === Op.Conditional && isBoolean(node.kids[Conditional.WhenTrue]) && isBoolean(node.kids[Conditional.WhenFalse]);
}

/** Whether it names storage, so that a call on it could change it. */
export function isVariable(node: Node): boolean {
  if (node.op !== Op.Field) return node.op === Op.Local || node.op === Op.Element || node.op === Op.Deref;
  const [receiver] = node.kids;
  if (receiver === undefined || !node.operand.owner.isValueType) return true;
  return receiver.op === Op.AddressOf
    ? !receiver.has(Flag.Temporary)
    : receiver.type.isByRef || receiver.type.kind === TypeKind.Pointer || isVariable(receiver);
}

function sameOperand(a: Node, b: Node): boolean {
  if (a.op === Op.Intrinsic && b.op === Op.Intrinsic) return a.operand.name === b.operand.name && a.operand.type === b.operand.type;
  if (a.op === Op.Hole && b.op === Op.Hole) return a.operand.format === b.operand.format;
  return Object.is(a.operand, b.operand);
}

/** Structural equality. It says nothing about whether evaluating twice is safe. */
export function sameTree(a: Node, b: Node): boolean {
  if (a.op !== b.op || a.type !== b.type || a.kids.length !== b.kids.length) return false;
  if (
    a.op === Op.Property && b.op === Op.Property
      ? a.operand.property !== b.operand.property || a.operand.owner !== b.operand.owner
      : !sameOperand(a, b)
  )
    return false;
  if ((a.flags ^ b.flags) & (Flag.Checked | Flag.Unsigned | Flag.Virtual)) return false;
  for (let i = 0; i < a.kids.length; i++) if (!sameTree(a.kids[i], b.kids[i])) return false;
  return true;
}

const ENDS_FLAT_FLOW = factByOp(({ ending }) => ending === Ending.Jumps || ending === Ending.Guarded);

/** Whether control never passes from this statement to the next. In flat code a `Try` only leaves by jumps. */
export function endsFlatFlow(node: Node): boolean {
  return ENDS_FLAT_FLOW[node.op];
}

/** A plain `ret`, which the compiler also puts in place of a jump to one. A state machine has none. */
export function isBareReturn(node: Node): boolean {
  return node.op === Op.Return && node.kids.length === 0 && !node.has(Flag.Leave);
}

/** Whether it is a condition that the compiler would branch on directly, rather than compute first. */
export function isComputedCondition({ op }: Node): boolean {
  return op === Op.Compare || op === Op.Not || op === Op.AndAlso || op === Op.OrElse;
}

/**
 * Whether a store through this address faults before its value is computed, where an assignment to the same place faults after.
 * Some compilers store every struct element so, and there the assignment is what the author wrote.
 */
export function isCheckedEarly(address: Node, stored: Type, compiler: CompilerProfile): boolean {
  if (address.op !== Op.AddressOf) return false;
  const [place] = address.kids;
  return place.op === Op.Element
    ? !compiler.storesStructsByAddress || !stored.isValueType || (stored.code !== Known.None && stored.code < Known.Decimal)
    : place.op === Op.Field && place.kids.length > 0 && place.operand.name !== 'FixedElementField';
}

/** Whether taking this address checks for null or for an array's bounds. */
export function mayFault(address: Node): boolean {
  if (address.op !== Op.AddressOf) return false;
  const [place] = address.kids;
  if (place.op !== Op.Field || place.kids.length === 0) return place.op === Op.Element;
  return place.operand.owner.isValueType ? mayFault(place.kids[0]) : !isThis(place.kids[Instance.Receiver]);
}

/** Whether it is an element of an array that may be of a narrower type. */
export function mayBeCovariant({ op, type }: Node): boolean {
  return op === Op.Element && !type.isValueType && !type.isPointer && type.def?.isSealed !== true;
}

/** Whether it is an `ldelema` that faults on an array of a narrower type, as reading or writing the element would not. */
export function isTypeChecked({ op, kids }: Node): boolean {
  if (op !== Op.AddressOf || kids[AddressOf.Place].op !== Op.Element || kids[AddressOf.Place].has(Flag.ReadOnly)) return false;
  const [element] = kids;
  const isRetyped = element.type.isReferenceType && element.type !== element.kids[Element.Array].type.element;
  return (isRetyped || mayBeCovariant(element)) && !element.type.def?.isMissing;
}

/** Whether it reads as `!(a == b)`: a negated call of an operator, or a comparison of floats that has no plain opposite. */
export function isNegatedOperator({ op, kids }: Node): boolean {
  if (op !== Op.Not) return false;
  const operand = kids[Unary.Operand];
  return operand.op === Op.Compare || (operand.op === Op.Call && operand.kids.length === 2 && operand.operand.name.startsWith('op_'));
}

export function isChainCall(node: Node): node is Matched<Op.Call> {
  return node.op === Op.Call && node.operand.isConstructor && isThis(node.kids[Instance.Receiver]);
}

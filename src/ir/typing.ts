// The C# types that IL's untyped arithmetic most naturally has.

import { isBitwise, isShift, Operator } from '../csharp/operators.ts';
import { isArrayInterface, isVector } from '../csharp/type-facts.ts';
import { isFloatCode, isPrimitiveCode, isUnsignedCode, Known, sizeOfCode } from '../symbols/known.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import type { TypeSystem } from '../symbols/type-system.ts';
import { isBoolean } from './match.ts';
import { Flag, type Node, Op } from './node.ts';
import { Conditional, Unary } from './parts.ts';

/** What the evaluation stack holds for a type. */
export enum StackKind {
  Int32,
  Int64,
  Native,
  Float,
  Reference,
  Object,
}

export function stackKind(type: Type): StackKind {
  const { code } = type;
  return code >= Known.Boolean && code <= Known.UInt32 ? StackKind.Int32 : otherStackKind(type, code);
}

function otherStackKind(type: Type, code: Known): StackKind {
  if (code === Known.Int64 || code === Known.UInt64) return StackKind.Int64;
  if (isFloatCode(code)) return StackKind.Float;
  if (code === Known.IntPtr || code === Known.UIntPtr || type.isPointer) return StackKind.Native;
  return type.isByRef ? StackKind.Reference : StackKind.Object;
}

export function integerCode(kind: StackKind, isUnsigned: boolean): Known {
  if (kind === StackKind.Int64) return isUnsigned ? Known.UInt64 : Known.Int64;
  if (kind === StackKind.Int32 || kind === StackKind.Object) return isUnsigned ? Known.UInt32 : Known.Int32;
  return isUnsigned ? Known.UIntPtr : Known.IntPtr;
}

/** `uint`, `ulong` or `nuint`: smaller unsigned types are promoted to `int`. */
export function isWideUnsigned(code: Known): boolean {
  return code === Known.UInt32 || code === Known.UInt64 || code === Known.UIntPtr;
}

/** Whether its type is only a default, which gives way to that of what it meets. */
export function isUntyped(node: Node): boolean {
  const { op, type } = node;
  if (op === Op.Const) return type.known === Known.Int32 || type.known === Known.Int64 || node.operand === null;
  if (op === Op.Conditional) return isUntyped(node.kids[Conditional.WhenTrue]) && isUntyped(node.kids[Conditional.WhenFalse]);
  return op === Op.Convert && node.kids[Unary.Operand].op === Op.Const && stackKind(type) === StackKind.Native;
}

function takesEitherSign(node: Node): boolean {
  return node.has(Flag.EitherSign) || isUntyped(node);
}

/** Whether an operation that ignores signs reads best as unsigned. */
export function prefersUnsigned(left: Node, right: Node): boolean {
  const insists = (node: Node): boolean => !takesEitherSign(node) && isWideUnsigned(node.type.code) && node.op !== Op.Length;
  const fits = (node: Node): boolean => takesEitherSign(node) || isUnsignedCode(node.type.code);
  return (insists(left) && fits(right)) || (insists(right) && fits(left));
}

/** `Flag.EitherSign` if an operation on these could as well be written signed as unsigned. */
export function eitherSign(operator: Operator, flags: number, left: Node, right: Node): number {
  return !signMatters(operator, flags) && takesEitherSign(left) && (isShift(operator) || takesEitherSign(right)) ? Flag.EitherSign : 0;
}

export function signMatters(operator: Operator, flags: number): boolean {
  return (
    (flags & Flag.Checked) !== 0 || operator === Operator.Divide || operator === Operator.Remainder || operator === Operator.ShiftRight
  );
}

export function binaryType(system: TypeSystem, operator: Operator, flags: number, left: Node, right: Node): Type {
  const a = left.type;
  const b = right.type;
  if (isFloatCode(a.known)) return a.known === Known.Double || !isFloatCode(b.known) ? a : b;
  if (isBitwise(operator)) {
    if ((a.known === Known.Boolean || b.known === Known.Boolean) && isBoolean(left) && isBoolean(right)) return system.type(Known.Boolean);
    if (a.isEnum && (a === b || isUntyped(right))) return a;
    if (b.isEnum && isUntyped(left)) return b;
  } else if (operator === Operator.Add || operator === Operator.Subtract) {
    const isAddress = (type: Type): boolean => type.kind === TypeKind.Pointer || type.isByRef;
    if (isAddress(a) !== isAddress(b) && (isAddress(a) || operator === Operator.Add)) return isAddress(a) ? a : b;
  }
  const kind = isShift(operator) ? stackKind(a) : Math.max(stackKind(a), stackKind(b));
  if (signMatters(operator, flags)) return system.type(integerCode(kind, (flags & Flag.Unsigned) !== 0));
  return system.type(
    integerCode(kind, isShift(operator) ? isWideUnsigned(a.code) && !takesEitherSign(left) : prefersUnsigned(left, right)),
  );
}

export function unaryType(system: TypeSystem, operator: Operator, operand: Type): Type {
  if (isFloatCode(operand.known) || (operator === Operator.Complement && operand.isEnum)) return operand;
  return system.type(integerCode(stackKind(operand), operator === Operator.Complement && isWideUnsigned(operand.code)));
}

/** The type of a place that an instruction reads or writes as `accessed`: the declared type, if that comes to the same. */
export function accessType(declared: Type, accessed: Type, isStore: boolean): Type {
  if (declared === accessed) return declared;
  const wanted = accessed.code;
  if (wanted === Known.Object) return declared.isValueType || declared.isPointer ? accessed : declared;
  if (!isPrimitiveCode(wanted) || stackKind(declared) !== stackKind(accessed) || sizeOfCode(declared.code) !== sizeOfCode(wanted))
    return accessed;
  const extendsAlike =
    isStore || sizeOfCode(wanted) >= 4 || sizeOfCode(wanted) === 0 || isUnsignedCode(declared.code) === isUnsignedCode(wanted);
  return extendsAlike || declared.known === Known.Boolean ? declared : accessed;
}

/** The type of a stack slot that holds either of two values. */
export function mergeTypes(system: TypeSystem, a: Type, b: Type): Type {
  if (a === b || b.kind === TypeKind.Null) return a;
  if (a.kind === TypeKind.Null) return b;
  const kind = Math.max(stackKind(a), stackKind(b));
  if (kind === StackKind.Float) return system.type(Known.Double);
  if (kind === StackKind.Reference) return a.isByRef ? a : b;
  if (kind !== StackKind.Object) {
    if (a.isPointer !== b.isPointer) return a.isPointer ? a : b;
    return system.type(
      integerCode(kind, isUnsignedCode(a.code) && isUnsignedCode(b.code) && (isWideUnsigned(a.code) || isWideUnsigned(b.code))),
    );
  }
  if (a.isInterface || b.isInterface) {
    if (hasInterface(system, a, b)) return b;
    if (hasInterface(system, b, a)) return a;
  }
  if (
    a.kind === TypeKind.Array &&
    b.kind === TypeKind.Array &&
    a.rank === b.rank &&
    a.element.isReferenceType &&
    b.element.isReferenceType
  ) {
    return mergeTypes(system, a.element, b.element).arrayOf(a.rank);
  }
  for (let base: Type | null = a; base?.def; base = base.baseType) if (b.baseInstance(base.def) === base) return base;
  return system.type(Known.Object);
}

function hasInterface(system: TypeSystem, type: Type, face: Type): boolean {
  if (type.kind !== TypeKind.Array) return type.allInterfaces.includes(face);
  if (!isArrayInterface(face)) return system.type(Known.Array).allInterfaces.includes(face);
  const { element } = type;
  const [item] = face.args;
  const isCovariant = element.isReferenceType && item.isReferenceType && mergeTypes(system, element, item) === item;
  return isVector(type) && (element === item || isCovariant);
}

/** Whether a constant or other untyped value can be read as this type without changing its bits. */
export function fitsUntyped(node: Node, type: Type): boolean {
  if (node.op === Op.Conditional)
    return fitsUntyped(node.kids[Conditional.WhenTrue], type) && fitsUntyped(node.kids[Conditional.WhenFalse], type);
  if (node.operand === null && node.op === Op.Const) return !type.isValueType;
  if (stackKind(node.type) !== stackKind(type)) return false;
  const size = sizeOfCode(type.code);
  if (size >= 4 || size === 0) return true;
  const value = node.operand as number;
  if (type.code === Known.Boolean) return value === 0 || value === 1;
  return isUnsignedCode(type.code) ? value >>> (size * 8) === 0 : value === (value << (32 - size * 8)) >> (32 - size * 8);
}

import { isEquality, Operator, oppositeComparison } from '../../csharp/operators.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import { TypeKind } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { constant, negate } from '../build.ts';
import { int32Of, isInteger } from '../match.ts';
import { Flag, Node, Op } from '../node.ts';
import { CompareFlag, ConvertFlag, PropertyFlag } from '../op-flags.ts';
import { Unary } from '../parts.ts';
import { StackKind, stackKind } from '../typing.ts';

const CHECKED_UNSIGNED = Flag.Checked | Flag.Unsigned;

type ByOpcode<T> = Readonly<Partial<Record<number, T>>>;

export const BINARY: ByOpcode<readonly [Operator, number]> = {
  [Opcode.Add]: [Operator.Add, 0],
  [Opcode.Sub]: [Operator.Subtract, 0],
  [Opcode.Mul]: [Operator.Multiply, 0],
  [Opcode.Div]: [Operator.Divide, 0],
  [Opcode.DivUn]: [Operator.Divide, Flag.Unsigned],
  [Opcode.Rem]: [Operator.Remainder, 0],
  [Opcode.RemUn]: [Operator.Remainder, Flag.Unsigned],
  [Opcode.And]: [Operator.And, 0],
  [Opcode.Or]: [Operator.Or, 0],
  [Opcode.Xor]: [Operator.Xor, 0],
  [Opcode.Shl]: [Operator.ShiftLeft, 0],
  [Opcode.Shr]: [Operator.ShiftRight, 0],
  [Opcode.ShrUn]: [Operator.ShiftRight, Flag.Unsigned],
  [Opcode.AddOvf]: [Operator.Add, Flag.Checked],
  [Opcode.AddOvfUn]: [Operator.Add, CHECKED_UNSIGNED],
  [Opcode.SubOvf]: [Operator.Subtract, Flag.Checked],
  [Opcode.SubOvfUn]: [Operator.Subtract, CHECKED_UNSIGNED],
  [Opcode.MulOvf]: [Operator.Multiply, Flag.Checked],
  [Opcode.MulOvfUn]: [Operator.Multiply, CHECKED_UNSIGNED],
};

const ORDERINGS = [Operator.GreaterOrEqual, Operator.Greater, Operator.LessOrEqual, Operator.Less];

/** The comparisons of `beq` to `blt.un`, in opcode order; the last five are unsigned or unordered. */
export const BRANCH_COMPARISONS: readonly Operator[] = [Operator.Equal, ...ORDERINGS, Operator.NotEqual, ...ORDERINGS];

export enum Family {
  Conv,
  Ldind,
  Stind,
  Ldelem,
  Stelem,
}

export interface TypedOpcode {
  readonly family: Family;
  readonly type: Known;
  readonly flags: number;
}

/** The opcodes that spell a type in their mnemonic, such as `ldind.u2` and `conv.ovf.i4.un`. */
export const TYPED = new Array<TypedOpcode | undefined>(0x120);

/** Lists a run of consecutive opcodes. */
function listTyped(first: Opcode, family: Family, flags: number, ...types: Known[]): void {
  for (let i = 0; i < types.length; i++) TYPED[first + i] = { family, type: types[i], flags };
}

const SIGNED = [Known.SByte, Known.Int16, Known.Int32, Known.Int64];
const UNSIGNED = [Known.Byte, Known.UInt16, Known.UInt32, Known.UInt64];
const BOTH_SIGNS = [Known.SByte, Known.Byte, Known.Int16, Known.UInt16, Known.Int32, Known.UInt32, Known.Int64];
const FLOATS = [Known.Single, Known.Double];
listTyped(Opcode.LdindI1, Family.Ldind, 0, ...BOTH_SIGNS, Known.IntPtr, ...FLOATS, Known.Object);
listTyped(Opcode.StindRef, Family.Stind, 0, Known.Object, ...SIGNED, ...FLOATS);
listTyped(Opcode.StindI, Family.Stind, 0, Known.IntPtr);
listTyped(Opcode.LdelemI1, Family.Ldelem, 0, ...BOTH_SIGNS, Known.IntPtr, ...FLOATS, Known.Object);
listTyped(Opcode.StelemI, Family.Stelem, 0, Known.IntPtr, ...SIGNED, ...FLOATS, Known.Object);
listTyped(Opcode.ConvI1, Family.Conv, 0, ...SIGNED, ...FLOATS, Known.UInt32, Known.UInt64);
listTyped(Opcode.ConvU2, Family.Conv, 0, Known.UInt16, Known.Byte, Known.IntPtr);
listTyped(Opcode.ConvU, Family.Conv, 0, Known.UIntPtr);
listTyped(Opcode.ConvRUn, Family.Conv, Flag.Unsigned, Known.Double);
listTyped(Opcode.ConvOvfI1, Family.Conv, Flag.Checked, ...BOTH_SIGNS, Known.UInt64);
listTyped(Opcode.ConvOvfI, Family.Conv, Flag.Checked, Known.IntPtr, Known.UIntPtr);
listTyped(Opcode.ConvOvfI1Un, Family.Conv, CHECKED_UNSIGNED, ...SIGNED, ...UNSIGNED, Known.IntPtr, Known.UIntPtr);

export function convert(system: TypeSystem, value: Node, target: Known, flags: number): Node {
  const type = system.type(target);
  if (value.op === Op.Const && value.type.known === Known.Int32 && flags === 0 && stackKind(type) === StackKind.Int64) {
    const small = value.operand as number;
    return constant(BigInt(target === Known.UInt64 ? small >>> 0 : small), system.type(Known.Int64));
  }
  const isFused =
    value.op === Op.Length
      ? value.type.known === Known.UIntPtr && target === Known.Int32 && flags === 0
      : value.op === Op.Convert && value.has(ConvertFlag.Unsized) && isFloatCode(target);
  if (isFused) {
    value.type = type;
    value.flags &= ~ConvertFlag.Unsized;
    return value;
  }
  if (value.op === Op.Unary && value.type.isEnum && value.type.code === target && flags === 0)
    return new Node(Op.Convert, value.type, null, [value]);
  const source = stackKind(value.type);
  if (source === StackKind.Reference && stackKind(type) === StackKind.Native)
    return new Node(Op.Convert, value.type.element.pointerTo(), null, [value]).with(Flag.Unsigned);
  // Widening without a check extends by the sign of the target.
  const extendsWithZero =
    (flags & Flag.Checked) === 0 && source !== StackKind.Float && (target === Known.UInt64 || target === Known.UIntPtr);
  const eitherSign = extendsWithZero && source === StackKind.Int32 && target === Known.UInt64 ? Flag.EitherSign : 0;
  return new Node(Op.Convert, type, null, [value])
    .with(eitherSign)
    .with(flags | (extendsWithZero ? Flag.Unsigned : 0) | (isFloatCode(target) && flags !== 0 ? ConvertFlag.Unsized : 0));
}

export function compare(system: TypeSystem, operator: Operator, isUnsigned: boolean, left: Node, right: Node): Node {
  const bool = system.type(Known.Boolean);
  if (isEquality(operator)) {
    if (left.op === Op.Compare && left.operand === Operator.Equal && isInteger(right, 0)) left.with(CompareFlag.NegatedEquality);
    else if (left.op === Op.Not && left.kids[Unary.Operand].op === Op.Property && operator === Operator.Equal && isInteger(right, 0))
      left.kids[Unary.Operand].with(PropertyFlag.NegatedTwice);
    if (left.type === bool && isInteger(right, 0)) return operator === Operator.Equal ? negate(left) : left;
    return new Node(Op.Compare, bool, operator, [left, right]);
  }
  const kind = stackKind(left.type);
  if (kind === StackKind.Float && isUnsigned) return negate(new Node(Op.Compare, bool, oppositeComparison(operator), [left, right]));
  if (isUnsigned && (left.type.kind === TypeKind.Null || right.type.kind === TypeKind.Null))
    return orderWithNull(system, operator, left, right);
  return new Node(Op.Compare, bool, operator, [left, right]).with(isUnsigned ? Flag.Unsigned : 0);
}

/** Null is below every object. */
function orderWithNull(system: TypeSystem, operator: Operator, left: Node, right: Node): Node {
  const bool = system.type(Known.Boolean);
  const isStrict = operator === Operator.Greater || operator === Operator.Less;
  const test = new Node(Op.Compare, bool, isStrict ? Operator.NotEqual : Operator.Equal, [left, right]);
  const asksIfLeftIsAbove = operator === Operator.Greater || operator === Operator.LessOrEqual;
  if ((asksIfLeftIsAbove ? right : left).type.kind === TypeKind.Null) return test;
  // The answer is known, but the operands must still be evaluated.
  return new Node(Op.Binary, bool, isStrict ? Operator.And : Operator.Or, [test, constant(isStrict ? 0 : 1, system.type(Known.Int32))]);
}

/** Where an `int32` meets a native integer it is sign-extended, but by some unsigned instructions zero-extended. */
export function zeroExtended(system: TypeSystem, value: Node, other: Node): Node {
  const meetsWider = stackKind(value.type) === StackKind.Int32 && [StackKind.Native, StackKind.Reference].includes(stackKind(other.type));
  if (!meetsWider || value.op === Op.SizeOf || value.op === Op.Length || (int32Of(value) ?? -1) >= 0) return value;
  return convert(system, value, Known.UIntPtr, 0).at(value);
}

/** The condition under which `brtrue` jumps. */
export function truth(system: TypeSystem, value: Node): Node {
  if (value.type.known === Known.Boolean) return value;
  const kind = stackKind(value.type);
  const isObject = kind === StackKind.Object && !(value.type.def?.isMissing && value.type.isValueType);
  const zero = isObject
    ? constant(null, system.nullType)
    : kind === StackKind.Int64
      ? constant(0n, system.type(Known.Int64))
      : constant(0, system.type(Known.Int32));
  return new Node(Op.Compare, system.type(Known.Boolean), Operator.NotEqual, [value, zero]).with(Flag.Implied).at(value);
}

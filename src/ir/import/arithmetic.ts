import { isEquality, Operator, oppositeComparison } from '../../csharp/operators.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';
import { constant, negate } from '../build.ts';
import { isInteger, isNull } from '../match.ts';
import { Flag, Node, Op } from '../node.ts';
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

/** The comparisons of `beq` to `blt.un`, in opcode order; the last five are unsigned or unordered. */
export const BRANCH_COMPARISONS: readonly Operator[] = [Operator.Equal, Operator.NotEqual].flatMap((first) => [
  first,
  Operator.GreaterOrEqual,
  Operator.Greater,
  Operator.LessOrEqual,
  Operator.Less,
]);

const SUFFIX_TYPES: Readonly<Record<string, Known>> = {
  I1: Known.SByte,
  U1: Known.Byte,
  I2: Known.Int16,
  U2: Known.UInt16,
  I4: Known.Int32,
  U4: Known.UInt32,
  I8: Known.Int64,
  U8: Known.UInt64,
  I: Known.IntPtr,
  U: Known.UIntPtr,
  R4: Known.Single,
  R8: Known.Double,
  R: Known.Double,
  Ref: Known.Object,
};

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
export const TYPED: Partial<Record<number, TypedOpcode>> = {};
for (const [name, opcode] of Object.entries(Opcode)) {
  const parts = /^(Conv|Ldind|Stind|Ldelem|Stelem)(Ovf)?(Ref|[IUR]\d?)(Un)?$/.exec(name);
  if (!parts) continue;
  const flags = (parts[2] ? Flag.Checked : 0) | (parts[4] ? Flag.Unsigned : 0);
  TYPED[opcode as Opcode] = { family: Family[parts[1] as keyof typeof Family], type: SUFFIX_TYPES[parts[3]], flags };
}

/** Marks `conv.r.un`, whose precision the next conversion decides. */
const UNSIZED = Flag.Private;

export function convert(system: TypeSystem, value: Node, target: Known, flags: number): Node {
  const type = system.type(target);
  if (value.op === Op.Const && value.type.known === Known.Int32 && flags === 0 && stackKind(type) === StackKind.Int64) {
    const small = value.operand as number;
    return constant(BigInt(target === Known.UInt64 ? small >>> 0 : small), system.type(Known.Int64));
  }
  const isFused =
    value.op === Op.Length
      ? value.type.known === Known.UIntPtr && target === Known.Int32 && flags === 0
      : value.op === Op.Convert && value.has(UNSIZED) && isFloatCode(target);
  if (isFused) {
    value.type = type;
    value.flags &= ~UNSIZED;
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
    .with(flags | (extendsWithZero ? Flag.Unsigned : 0) | (isFloatCode(target) && flags !== 0 ? UNSIZED : 0));
}

/** Marks a Compare that was `ceq` and then a negation, which is `is not null` where `!= null` is `cgt.un`. */
export const NEGATED_EQUALITY = Flag.Private;

/** Marks a Compare that a branch instruction made by itself. */
export const BRANCH_COMPARISON = Flag.Private << 1;

export function compare(system: TypeSystem, operator: Operator, isUnsigned: boolean, left: Node, right: Node): Node {
  const bool = system.type(Known.Boolean);
  if (isEquality(operator)) {
    if (left.op === Op.Compare && left.operator === Operator.Equal && isInteger(right, 0)) left.with(NEGATED_EQUALITY);
    if (left.type === bool && isInteger(right, 0)) return operator === Operator.Equal ? negate(left) : left;
    return new Node(Op.Compare, bool, operator, [left, right]);
  }
  const kind = stackKind(left.type);
  if (kind === StackKind.Float && isUnsigned) return negate(new Node(Op.Compare, bool, oppositeComparison(operator), [left, right]));
  if (isUnsigned && (isNull(left) || isNull(right))) {
    return new Node(Op.Compare, bool, operator === Operator.Greater || operator === Operator.Less ? Operator.NotEqual : Operator.Equal, [
      left,
      right,
    ]);
  }
  return new Node(Op.Compare, bool, operator, [left, right]).with(isUnsigned ? Flag.Unsigned : 0);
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

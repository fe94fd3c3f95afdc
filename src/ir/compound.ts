// Decides whether `x = value` can be written with `op=`, `++` or `--`: the value must be one operator applied to `x`.

import { LanguageVersion } from '../csharp/language.ts';
import { widens } from '../csharp/numeric.ts';
import { isBitwise, isShift, Operator, operatorByMethodName, operatorMethodName } from '../csharp/operators.ts';
import { isFloatCode, isPrimitiveCode, isUnsignedCode, Known, sizeOfCode } from '../symbols/known.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import { dereference } from './build.ts';
import type { Context } from './context.ts';
import { isBoolean, isCall, isInteger, isLoad } from './match.ts';
import { Flag, NO_KIDS, NOP, Node, type NodeOf, Op } from './node.ts';
import { Argument, Binary, Unary } from './parts.ts';
import { isSimpleTarget } from './places.ts';
import { fitsUntyped, isUntyped, isWideUnsigned, StackKind, signMatters, stackKind } from './typing.ts';

function isNarrow(type: Type): boolean {
  return stackKind(type) === StackKind.Int32 && sizeOfCode(type.code) < 4;
}

/** The operation without the conversions that a compound assignment adds by itself: `b + 1` in `(byte)(b + 1)`. */
export function coreOf(value: Node): Node {
  const inner = value.op === Op.Lifted ? value.kids[Unary.Operand] : value;
  return inner.op === Op.Convert || inner.op === Op.Cast ? inner.kids[Unary.Operand] : inner;
}

/** The left operand, which is the target's value in a compound assignment; `NOP` if the value is no operation. */
export function leftOperand(value: Node): Node {
  const core = coreOf(value);
  const isOperation =
    core.op === Op.Binary || core.op === Op.Concat || (core.op === Op.Call && core.operand.isStatic && core.kids.length > 0);
  if (!isOperation) return NOP;
  const [left] = core.kids;
  if (left.op === Op.Unwrap) return left.kids[Unary.Operand];
  if (core.op !== Op.Call) return left;
  if (left.op === Op.Call && isCall(core, Known.String, 'Concat') && isCall(left, Known.String, 'op_Implicit'))
    return left.kids[Argument.First];
  return left.type.isByRef ? dereference(left) : left;
}

/** A copy of the operation with `Current` as its left operand. */
export function onCurrent(value: Node, type: Type): Node {
  const copy = (node: Node, first: Node): Node => {
    const made = new Node(node.op, node.type, node.operand, [first, ...node.kids.slice(1)]).with(node.flags).at(node);
    made.constrained = node.constrained;
    return made;
  };
  const core = coreOf(value);
  const [left] = core.kids;
  const current = new Node(Op.Current, type, null, NO_KIDS);
  const operand = left.type.isByRef
    ? new Node(Op.AddressOf, left.type, null, [current])
    : left === leftOperand(value)
      ? current
      : copy(left, current);
  const rebuild = (node: Node): Node => copy(node, node === core ? operand : rebuild(node.kids[Unary.Operand]));
  return rebuild(value);
}

/** `Operator.Increment` or `Decrement` if the operation is what one of them does to this type. */
export function stepOf(value: Node, target: Type): Operator | null {
  const type = target.withoutNullable;
  const core = coreOf(value);
  if ((value.op === Op.Lifted) === (type === target) && core.op !== Op.Call) return null;
  if (core.op === Op.Call) {
    const operator = core.operand.isSpecialName ? operatorByMethodName(core.operand.name)?.operator : null;
    return operator === Operator.Increment || operator === Operator.Decrement ? operator : null;
  }
  if (
    core.op !== Op.Binary ||
    core.operand > Operator.Subtract ||
    type.known === Known.Boolean ||
    !isOneStep(core.kids[Binary.Right], type)
  )
    return null;
  if ((!type.isPointer && !convertsBack(value, core, type)) || !checksAlike(core, type)) return null;
  return core.operand === Operator.Add ? Operator.Increment : Operator.Decrement;
}

/**
 * Whether the overflow check is signed or unsigned just as C# would make it for this type. For a narrow unsigned type, both checks
 * throw on the same values.
 */
function checksAlike(core: Node, type: Type): boolean {
  const isNonNegative = isNarrow(type) && isUnsignedCode(type.code);
  return !core.has(Flag.Checked) || isNonNegative || core.has(Flag.Unsigned) === (type.isPointer || isWideUnsigned(type.code));
}

function isOneStep(amount: Node, type: Type): boolean {
  const isWidened =
    amount.op === Op.Convert && (stackKind(amount.type) === StackKind.Native || amount.kids[Unary.Operand].op === Op.SizeOf);
  const inner = isWidened ? amount.kids[Unary.Operand] : amount;
  if (type.kind !== TypeKind.Pointer) return isFloatCode(type.code) ? inner.op === Op.Const && inner.operand === 1 : isInteger(inner, 1);
  const size = type.element.known === Known.Decimal ? 16 : sizeOfCode(type.element.code);
  return inner.op === Op.SizeOf ? inner.operand === type.element : size > 0 && isInteger(inner, size);
}

/** Whether an offset in bytes is a count of what the pointer points to. */
function isWholeElements(bytes: Node, pointer: Type): boolean {
  const size = sizeOfCode(pointer.element.code);
  if (size === 1) return stackKind(bytes.type) <= StackKind.Native && !bytes.type.isPointer;
  const inner =
    bytes.op === Op.Convert && (bytes.kids[Unary.Operand].op === Op.Const || stackKind(bytes.kids[Unary.Operand].type) === StackKind.Int64)
      ? bytes.kids[Unary.Operand]
      : bytes;
  if (inner.op === Op.Const) return size > 0 && Number(inner.operand) % size === 0;
  return inner.op === Op.Binary && inner.operand === Operator.Multiply && isOneStep(inner.kids[Binary.Right], pointer);
}

function convertsBack(value: Node, core: NodeOf<Op.Binary>, type: Type): boolean {
  const outer = value.op === Op.Lifted ? value.kids[Unary.Operand] : value;
  if (!isPrimitiveCode(type.code) || stackKind(core.type) !== stackKind(type)) return false;
  if (outer === core) return !isNarrow(type) || ((type.isEnum || type.known === Known.Boolean) && isBitwise(core.operand));
  if (outer.has(Flag.Checked) && outer.has(Flag.Unsigned) && !isUnsignedCode(type.code)) return false;
  const isSameCheck = outer.has(Flag.Checked) === core.has(Flag.Checked) || core.operand > Operator.Multiply;
  return outer.op === Op.Convert && isNarrow(type) && isSameCheck && outer.type.code === unsignedIfChar(type.code);
}

/** Whether `place op= right`, or a step, gives just this operation. */
export function isCompoundable(place: Node, value: Node, context: Context): boolean {
  const core = coreOf(value);
  const { type } = place;
  if (core.op === Op.Call) return isCompoundCall(place, value, core, context);
  if (core.op === Op.Concat) return value === core && (type.known === Known.String || type.known === Known.Object);
  if (stepOf(value, type) !== null) return true;
  if (type.kind === TypeKind.Pointer)
    return (
      value === core &&
      core.op === Op.Binary &&
      core.operand <= Operator.Subtract &&
      core.type === type &&
      checksAlike(core, type) &&
      isWholeElements(core.kids[Binary.Right], type)
    );
  if (core.op !== Op.Binary) return false;
  const plain = type.withoutNullable;
  return (value.op === Op.Lifted) !== (plain === type) && convertsBack(value, core, plain) && takesOperand(plain, core, context);
}

function takesOperand(type: Type, core: NodeOf<Op.Binary>, { settings, binder }: Context): boolean {
  const operator = core.operand;
  const right = core.kids[Binary.Right];
  if (type.known === Known.Boolean) return isBitwise(operator) && isBoolean(right);
  if (isFloatCode(type.code)) return right.type === type;
  if (stackKind(type) === StackKind.Native && !binder.isIntPtrNumeric) return false;
  if (type.isEnum && !isBitwise(operator) && (operator > Operator.Subtract || right.type.isEnum)) return false;
  if (signMatters(operator, core.flags) && core.has(Flag.Unsigned) !== isWideUnsigned(type.code))
    return operator === Operator.ShiftRight && core.has(Flag.Unsigned) && settings.version >= LanguageVersion.CSharp11;
  if (isShift(operator)) return true;
  if (!isNarrow(type)) return stackKind(right.type) === stackKind(type);
  if (isUntyped(right)) return right.op === Op.Const && fitsUntyped(right, type);
  const [from, to] = [unsignedIfChar(right.type.code), unsignedIfChar(type.code)];
  return from === to || widens(from, to);
}

/** IL has one conversion for `char` and `ushort`, and a cast between the two adds no instruction. */
function unsignedIfChar(code: Known): Known {
  return code === Known.Char ? Known.UInt16 : code;
}

function isCompoundCall(place: Node, value: Node, call: NodeOf<Op.Call>, { settings }: Context): boolean {
  const method = call.operand;
  const { type } = place;
  if (method.owner.known === Known.Delegate) {
    // Inside its class, `+=` on an event calls the accessor.
    const isEvent = place.op === Op.Field && place.operand.declaring.events.some(({ name }) => name === place.operand.name);
    const isPair =
      call.kids.length === 2 && (method.name === 'Combine' || method.name === 'Remove') && call.kids[Argument.Second].type === type;
    return isPair && value.op === Op.Cast && value.type === type && type.isDelegate && !isEvent;
  }
  if (call !== (value.op === Op.Lifted ? value.kids[Unary.Operand] : value)) return false;
  if (method.is(Known.String, 'Concat')) return type.known === Known.String && call.kids.length > 1 && settings.raises('concat');
  const named = method.isSpecialName && settings.raises('operators') ? operatorByMethodName(method.name) : null;
  if (named === null || !(named.operator <= Operator.UnsignedShiftRight || stepOf(value, type) !== null)) return false;
  const own = value.op === Op.Lifted ? type.withoutNullable : type;
  const isOwn = (other: Type): boolean => other === own || (other.isReferenceType && own.isReferenceType);
  if (!isOwn(method.returnType) || !isOwn(method.parameterTypes[0].withoutRef) || call.kids.length !== method.parameterTypes.length)
    return false;
  return place.op === Op.Property || settings.version < LanguageVersion.CSharp14 || !hasInPlaceOperator(type, named.operator);
}

/** `a += b` on a variable prefers an instance operator, which changes the object that `a = a + b` would replace. */
function hasInPlaceOperator(type: Type, operator: Operator): boolean {
  const name = operatorMethodName(operator, false, true);
  const declares = (owner: Type | null): boolean =>
    owner !== null && ((owner.def?.methodsNamed(name).length ?? 0) > 0 || declares(owner.baseType));
  return (
    declares(type) ||
    type.parameter?.constraints.some(declares) === true ||
    ((type.parameter !== null || type.isInterface) && type.allInterfaces.some(declares))
  );
}

export function compound(place: Node, value: Node, flags: number): Node {
  return new Node(Op.CompoundAssign, place.type, null, [place, onCurrent(value, place.type)]).with(flags).at(value);
}

/** The compound assignment that gives the same instructions as this plain one. The assignment is left as it is. */
export function asCompound(assignment: Node, context: Context): Node | null {
  const [place, value] = assignment.kids;
  const read = leftOperand(value);
  const isSame =
    read !== NOP && isSimpleTarget(place, read) && (place.op !== Op.Local || (isLoad(read, place.operand) && !place.has(Flag.Declares)));
  return isSame && isCompoundable(place, value, context) ? compound(place, value, 0) : null;
}

// Computes arithmetic on constants as the runtime does. What would throw, or may differ between machines, has no value.

import { wrapInteger } from '../../csharp/numeric.ts';
import { isShift, Operator } from '../../csharp/operators.ts';
import { type Local, LocalKind } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import { isPureNode } from '../../ir/evaluation-order.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { ConvertFlag } from '../../ir/op-flags.ts';
import { Binary, Unary } from '../../ir/parts.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { contains } from '../../ir/walk.ts';
import { isPrimitiveCode, Known, sizeOfCode } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { TypeSystem } from '../../symbols/type-system.ts';

/** An integer as the stack holds it, which is signed and has 32 or 64 bits, or a floating-point number. */
export type Value = bigint | number;

export type Values = ReadonlyMap<Local, Value>;

/** Native integers are left out, since their width is not known. */
export function isNumber(type: Type): boolean {
  const kind = stackKind(type);
  return kind === StackKind.Int32 || kind === StackKind.Int64 || kind === StackKind.Float;
}

export function isOperation({ op }: Node): boolean {
  return op === Op.Binary || op === Op.Unary || op === Op.Compare || op === Op.Not || op === Op.Convert;
}

/** Whether it only computes from constants, and from variables that pass the test. */
export function isArithmetic(root: Node, isAllowed: (local: Local) => boolean): boolean {
  return !contains(root, (node) => (node.op === Op.Local ? !isAllowed(node.operand) : node.op !== Op.Const && !isOperation(node)));
}

function widthOf(type: Type): number {
  return stackKind(type) === StackKind.Int64 ? 64 : 32;
}

export function zeroOf(type: Type): Value {
  return stackKind(type) === StackKind.Float ? 0 : 0n;
}

function rounded(value: number, type: Type): number {
  return type.code === Known.Single ? Math.fround(value) : value;
}

function truncated(value: bigint, { code }: Type): bigint {
  return code === Known.Boolean ? BigInt.asUintN(8, value) : wrapInteger(value, code);
}

/** What a variable gives back after `source`, which has this value, is stored in it. */
export function asStored(value: Value, source: Node, { type, kind }: Local): Value | undefined {
  if (stackKind(source.type) !== stackKind(type)) return undefined;
  // A `float` that shares its place on the stack with a `double` may keep either precision.
  if (typeof value === 'number') return kind === LocalKind.Stack && type !== source.type ? undefined : rounded(value, type);
  return kind === LocalKind.Stack ? value : BigInt.asIntN(widthOf(type), truncated(value, type));
}

/** The constant as the importer would give it for a value of this type. */
export function literalOf(value: Value, type: Type, system: TypeSystem): Node {
  if (typeof value === 'number') return constant(value, system.type(type.code));
  return widthOf(type) === 64 ? constant(value, system.type(Known.Int64)) : constant(Number(value), system.type(Known.Int32));
}

/** The constant that an operation comes to, or null. A NaN stays an operation, since its bits depend on the machine. */
export function folded(node: Node, values: Values, system: TypeSystem): Node | null {
  // An implied conversion gives an argument of an `__arglist` its type.
  const value = isOperation(node) && !(node.op === Op.Convert && node.has(Flag.Implied)) ? evaluate(node, values) : undefined;
  return value === undefined || Number.isNaN(value) ? null : literalOf(value, node.type, system).at(node);
}

export function evaluate(node: Node, values: Values): Value | undefined {
  const { type } = node;
  if (!isNumber(type)) return undefined;
  switch (node.op) {
    case Op.Const:
      return stackKind(type) === StackKind.Float ? Number(node.operand) : BigInt(node.operand ?? 0);
    case Op.Default:
      return zeroOf(type);
    case Op.Local:
      return values.get(node.operand);
    case Op.SizeOf:
      return isPrimitiveCode(node.operand.known) && isNumber(node.operand) ? BigInt(sizeOfCode(node.operand.known)) : undefined;
    case Op.Not:
    case Op.Unary:
    case Op.Convert: {
      const value = evaluate(node.kids[Unary.Operand], values);
      if (value === undefined) return undefined;
      if (node.op === Op.Convert) return converted(node, value);
      if (node.op === Op.Not) return value === 0n ? 1n : 0n;
      if (typeof value === 'number') return node.operand === Operator.Negate ? -value : undefined;
      return BigInt.asIntN(widthOf(type), node.operand === Operator.Negate ? -value : ~value);
    }
    case Op.Binary:
    case Op.Compare:
      return combined(node, values);
    default:
      return undefined;
  }
}

function converted(node: NodeOf<Op.Convert>, value: Value): Value | undefined {
  const { type, kids } = node;
  const isFloat = stackKind(type) === StackKind.Float;
  if (typeof value === 'number') {
    if (isFloat) return node.has(Flag.Unsigned) ? undefined : rounded(value, type);
    // Runtimes differ on a number that does not fit.
    const whole = Number.isFinite(value) ? BigInt(Math.trunc(value)) : null;
    return whole !== null && truncated(whole, type) === whole ? BigInt.asIntN(widthOf(type), whole) : undefined;
  }
  const source = node.has(Flag.Unsigned) ? BigInt.asUintN(widthOf(kids[Unary.Operand].type), value) : value;
  if (isFloat) return Number.isSafeInteger(Number(source)) && !node.has(ConvertFlag.Unsized) ? rounded(Number(source), type) : undefined;
  const result = truncated(source, type);
  return node.has(Flag.Checked) && result !== source ? undefined : BigInt.asIntN(widthOf(type), result);
}

function combined(node: NodeOf<Op.Binary | Op.Compare>, values: Values): Value | undefined {
  const { operand: operator, kids } = node;
  const [left, right] = kids;
  if (node.op === Op.Compare && right.op === Op.Const && right.operand === null && left.op === Op.Const && !isNumber(left.type))
    return compared(operator, left.operand === null ? 0 : 1, 0);
  // Chains lean left, so this order gives up sooner.
  const b = evaluate(kids[Binary.Right], values);
  const a = b === undefined ? undefined : evaluate(kids[Binary.Left], values);
  if (typeof a === 'number' && typeof b === 'number') {
    if (node.op === Op.Compare) return compared(operator, a, b);
    const result = [a + b, a - b, a * b, a / b, a % b][operator - Operator.Add];
    return result === undefined || node.has(Flag.Checked | Flag.Unsigned) ? undefined : rounded(result, node.type);
  }
  const width = widthOf(left.type);
  if (typeof a !== 'bigint' || typeof b !== 'bigint' || widthOf(right.type) !== (isShift(operator) ? 32 : width)) return undefined;
  const read = node.has(Flag.Unsigned) ? BigInt.asUintN : BigInt.asIntN;
  if (node.op === Op.Compare) return compared(operator, read(width, a), read(width, b));
  const exact = computed(operator, read(width, a), isShift(operator) ? b & BigInt(width - 1) : read(width, b));
  const isDivision = operator === Operator.Divide || operator === Operator.Remainder;
  // The least integer divided by -1 overflows, and so does its remainder on some machines.
  const tested = exact !== undefined && isDivision ? read(width, a) / read(width, b) : exact;
  if (exact === undefined || tested === undefined || ((isDivision || node.has(Flag.Checked)) && read(width, tested) !== tested))
    return undefined;
  return BigInt.asIntN(width, exact);
}

function compared(operator: Operator, a: Value, b: Value): bigint {
  return [a === b, a !== b, a < b, a <= b, a > b, a >= b][operator - Operator.Equal] ? 1n : 0n;
}

function computed(operator: Operator, a: bigint, b: bigint): bigint | undefined {
  switch (operator) {
    case Operator.Add:
      return a + b;
    case Operator.Subtract:
      return a - b;
    case Operator.Multiply:
      return a * b;
    case Operator.Divide:
      return b === 0n ? undefined : a / b;
    case Operator.Remainder:
      return b === 0n ? undefined : a % b;
    case Operator.And:
      return a & b;
    case Operator.Or:
      return a | b;
    case Operator.Xor:
      return a ^ b;
    case Operator.ShiftLeft:
      return a << b;
    case Operator.ShiftRight:
      return a >> b;
    default:
      return undefined;
  }
}

/** Whether a value can be computed earlier, later or not at all. */
export function isHarmless(root: Node): boolean {
  return !contains(root, (node) => {
    if (node.op !== Op.Binary) return !isPureNode(node);
    const divides = node.operand === Operator.Divide || node.operand === Operator.Remainder;
    return (
      node.has(Flag.Checked) || !isNumber(node.type) || (divides && !(node.lastKid.op === Op.Const && Number(node.lastKid.operand) > 0))
    );
  });
}

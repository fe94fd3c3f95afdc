// Where a construct names no conversion or operator, C# chooses one by the types. It must choose the one that the IL has.

import type { Binder } from '../../csharp/binder.ts';
import { type Conversion, ConversionKind } from '../../csharp/conversion.ts';
import { Operand } from '../../csharp/operand.ts';
import { Operator, operatorByMethodName } from '../../csharp/operators.ts';
import { isLiftable, isNullable } from '../../csharp/type-facts.ts';
import type { Context } from '../../ir/context.ts';
import { Flag, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { isUnsignedCode, Known, sizeOfCode } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { wrappedValue } from './nullables.ts';

/** The `x` for which `value` is just the implicit conversion of `x` between these types, or `NOP`. So `(long)(byte)n` is none of `n`. */
export function beforeConversion(binder: Binder, value: Node, from: Type, to: Type): Node {
  return from === to ? withoutImplied(value) : undo(value, binder.implicitTypeConversion(from, to), from, to);
}

function withoutImplied(node: Node): Node {
  return node.op === Op.Convert && node.has(Flag.Implied) ? withoutImplied(node.kids[Unary.Operand]) : node;
}

function undo(value: Node, { kind, parts, method, steps }: Conversion, from: Type, to: Type): Node {
  const node = withoutImplied(value);
  const operand = withoutImplied(node.kids[Unary.Operand] ?? NOP);
  switch (kind) {
    case ConversionKind.Identity:
    case ConversionKind.Pointer:
      return node;
    case ConversionKind.Reference:
    case ConversionKind.Boxing:
      return node.op === Op.Box && node.operand === from ? operand : from.isReferenceType ? node : NOP;
    case ConversionKind.Numeric:
      return beforeWidening(node, from, to);
    case ConversionKind.Nullable:
      return isNullable(from) ? NOP : undo(wrappedValue(node), parts[0], from, to.withoutNullable);
    case ConversionKind.Span:
      return node.op === Op.Call && node.operand.name === 'op_Implicit' && node.type === to ? operand : NOP;
    case ConversionKind.Union:
      return node.operand === method ? operand : NOP;
    case ConversionKind.UserDefined: {
      if (steps === null || steps.isLifted) return NOP;
      const call = undo(node, steps.after, steps.to, to);
      return call.op === Op.Call && call.operand === method ? undo(call.kids[Unary.Operand], steps.before, from, steps.from) : NOP;
    }
    default:
      return NOP;
  }
}

function beforeWidening(node: Node, from: Type, to: Type): Node {
  const operand = withoutImplied(node.kids[Unary.Operand] ?? NOP);
  if (to.known === Known.Decimal) {
    const isCalled = node.op === Op.Call && node.operand.owner === to && node.operand.name === 'op_Implicit';
    if (!isCalled) return NOP;
    const [parameter] = node.operand.parameterTypes;
    return parameter === from ? operand : beforeWidening(operand, from, parameter);
  }
  const kind = stackKind(to);
  if (node.op !== Op.Convert) return kind === StackKind.Int32 && stackKind(from) === kind ? node : NOP;
  const reachesTarget = node.type === to || (kind !== StackKind.Int32 && kind !== StackKind.Float && stackKind(node.type) === kind);
  // A `byte`, `ushort` or `char` is the same number with either sign.
  const hasEitherSign = isUnsignedCode(from.code) && stackKind(from) === StackKind.Int32 && sizeOfCode(from.code) < 4;
  return reachesTarget && (hasEitherSign || node.has(Flag.Unsigned) === isUnsignedCode(from.code)) ? operand : NOP;
}

/** Whether the operator that this call stands for would call another user-defined method on operands of these types. */
export function bindsToRival(binder: Binder, { operand: method }: NodeOf<Op.Call>, types: readonly Type[]): boolean {
  const named = operatorByMethodName(method.name);
  if (named === null || method.owner.known === Known.Decimal || method.owner.known === Known.String) return false;
  const { operator, isChecked } = named;
  const [first, second] = types.map((type) => new Operand(type.withoutRef));
  const bound =
    operator >= Operator.Implicit
      ? binder.explicitConversion(first, method.returnType, isChecked)
      : second
        ? binder.binaryOperator(operator, first, second, isChecked)
        : binder.unaryOperator(operator, first, isChecked);
  return (bound?.method ?? method).definition !== method.definition;
}

/** Whether lifting the operator over the operands that pass `isLifted` would call an overload that takes nullable values itself. */
export function liftsToRival({ binder, system }: Context, call: NodeOf<Op.Call>, isLifted: (index: number) => boolean): boolean {
  const types = call.operand.parameterTypes.map(({ withoutRef: type }, i) =>
    isLifted(i) && isLiftable(type) ? system.generic(Known.Nullable, type) : type,
  );
  return bindsToRival(binder, call, types);
}

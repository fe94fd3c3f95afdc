import { isNativeCode } from '../../../csharp/numeric.ts';
import { isBitwise, isShift, OPERATORS, Operator } from '../../../csharp/operators.ts';
import { assign, binary, Kind, keyword, prefix, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { isNullable } from '../../../csharp/type-facts.ts';
import { asCompound, coreOf, stepOf } from '../../../ir/compound.ts';
import { isImplicitConversion } from '../../../ir/dynamic.ts';
import { isPureNode } from '../../../ir/evaluation-order.ts';
import { Flag, type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { CompoundFlag } from '../../../ir/op-flags.ts';
import { Argument, Assign, Binary } from '../../../ir/parts.ts';
import { wasField } from '../../../ir/temporaries.ts';
import { isWideUnsigned, stackKind } from '../../../ir/typing.ts';
import { contains } from '../../../ir/walk.ts';
import { Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { Hint } from '../../constants.ts';
import { operand, shiftCount } from '../arithmetic.ts';
import { exactly } from '../casts.ts';
import { checkingOf } from '../checked.ts';
import { lateInit } from '../creation/without-initializer.ts';
import { directCall } from '../dispatch.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { assignedPlace, assignment } from '../places.ts';
import { asAssignedTo } from '../target-typed.ts';
import { liftedOperand } from './lifted.ts';
import { tupleInPlace } from './tuples.ts';

/** `wanted` is `void` where the value is not used. */
export function plainAssignment(em: BodyEmitter, node: Node, wanted: Type | null): Expr {
  const place = node.kids[Assign.Place];
  const value = node.kids[Assign.Value];
  if (value.op === Op.Tuple && value.has(Flag.InPlace)) {
    const target = assignedPlace(em, place);
    return target.spelled(assign(target.syntax, tupleInPlace(em, value, target)));
  }
  if (place.op === Op.Property) {
    const isUsed = wanted?.known !== Known.Void;
    const indirect =
      (isUsed || !place.operand.isVirtual ? null : directCall(em, place, [...place.kids, value])) ?? lateInit(em, place, value, isUsed);
    if (indirect) return indirect;
  }
  const compound = value.kids.length > 0 ? asCompound(node, em.context) : null;
  return compound ? compoundAssignment(em, compound, wanted) : assignment(em, node);
}

export function compoundAssignment(em: BodyEmitter, node: Node, wanted: Type | null): Expr {
  const [place, operation] = node.kids;
  const checking = checkingOf(operation);
  if (checking !== null && checking !== em.isChecked) return em.checking(checking, () => compoundAssignment(em, node, null));
  const target = assignedPlace(em, place);
  const isUnused = wanted?.known === Known.Void;
  const isStep = node.op === Op.CompoundAssign && node.has(CompoundFlag.Steps);
  // Before .NET 7 only a variable that is declared as `nint` has these operators.
  const lacksOperators =
    place.op === Op.Local &&
    isNativeCode(place.type.known) &&
    operation.op === Op.Binary &&
    !em.binder.isIntPtrNumeric &&
    !target.annotation?.isNative;
  const step = lacksOperators && (isUnused || !node.has(Flag.Postfix)) ? null : stepOf(operation, place.type);
  if (step !== null && (isStep || coreOf(operation).op === Op.Call || stepsAlike(em, node, isUnused))) {
    const { token } = OPERATORS[step];
    const isPostfix = isStep ? node.has(Flag.Postfix) : isUnused;
    return target.spelled(isPostfix ? syntax(Kind.Postfix, [target.syntax], token) : prefix(token, target.syntax));
  }
  const parts = lacksOperators ? null : operatorAndOperand(em, operation, place.type);
  if (parts !== null) return target.spelled(assign(target.syntax, parts[1], `${OPERATORS[parts[0]].token}=`));
  if (place.kids.some((kid) => contains(kid, (inner) => !isPureNode(inner) && inner.op !== Op.Field && inner.op !== Op.Deref)))
    throw new Error('C# cannot write this operation without evaluating its target twice');
  return target.spelled(
    assign(
      target.syntax,
      withCurrent(em, target, () => em.value(operation, place.type)),
    ),
  );
}

/** Whether `++` gives the same instructions here as `+= 1`. That does not matter where the IL cannot be the same. */
function stepsAlike({ body, context }: BodyEmitter, { kids: [place, operation] }: Node, isUnused: boolean): boolean {
  if (context.compiler.flowMayChange) return true;
  // For a native integer, `+= 1` converts the 1 and `++` does not.
  if (isNativeCode(place.type.code) && coreOf(operation).kids[Binary.Right].op === Op.Convert) return false;
  if (place.op === Op.Local) return !wasField(place.operand, body);
  return place.kids.length === 0 || (isUnused && place.op !== Op.Property);
}

function operatorAndOperand(em: BodyEmitter, operation: Node, target: Type): [Operator, Syntax] | null {
  const core = coreOf(operation);
  const type = target.withoutNullable;
  if (core.op === Op.Binary && !type.isPointer) {
    const write = (): Expr => builtInOperand(em, core, type);
    const isLogical = core.operand === Operator.ShiftRight && core.has(Flag.Unsigned) && !isWideUnsigned(type.code);
    return [isLogical ? Operator.UnsignedShiftRight : core.operand, operation.op === Op.Lifted ? liftedOperand(write()) : write().syntax];
  }
  if (core.op === Op.Call && core.operand.owner.known === Known.Delegate)
    return [core.operand.name === 'Combine' ? Operator.Add : Operator.Subtract, em.operand(core.kids[Argument.Second], type)];
  if (core.op === Op.Call && core.operand.is(Known.String, 'Concat')) return [Operator.Add, concatenated(em, core.kids.slice(1))];
  const current = new Expr(keyword(''), target);
  const written = withCurrent(em, current, () => em.expression(operation, target).syntax);
  const right = withoutLeftOperand(written, current.syntax);
  return right === null || written.operator === null ? null : [written.operator, right];
}

function withCurrent(em: BodyEmitter, current: Expr, write: () => Syntax): Syntax {
  const outer = em.current;
  em.current = current;
  const written = write();
  em.current = outer;
  return written;
}

function builtInOperand(em: BodyEmitter, { operand: operator, kids: [, right] }: NodeOf<Op.Binary>, type: Type): Expr {
  const isAmount = type.isEnum && !isBitwise(operator);
  const exact = isShift(operator)
    ? em.typed(shiftCount(right, stackKind(type)), em.known(Known.Int32))
    : operand(em, right, isAmount ? em.known(type.code) : type, isBitwise(operator) ? Hint.Bitwise : Hint.None);
  return exact.asOperand;
}

/** The right side of `+=`: the other arguments of a `string.Concat` that was not recognised as `+`. */
function concatenated(em: BodyEmitter, parts: readonly Node[]): Syntax {
  const written = parts.map((part) => em.expression(part).syntax);
  const isText = parts.length === 1 && parts[0].type.known === Known.String;
  return isText ? written[0] : syntax(Kind.Invoke, [em.staticMember('System', 'String', 'Concat'), ...written]);
}

/** `b + c` for `left + b + c`. */
function withoutLeftOperand(node: Syntax, left: Syntax): Syntax | null {
  if (node.kind !== Kind.Binary || node.operator === null) return null;
  if (node.kids[0] === left) return node.kids[1];
  const rest = node.operator === Operator.Add ? withoutLeftOperand(node.kids[0], left) : null;
  return rest && binary(node.operator, rest, node.kids[1]);
}

export function coalescingAssignment(em: BodyEmitter, node: Node): Expr {
  const [place, value] = node.kids;
  const target = assignedPlace(em, place);
  const { type } = node;
  // On a `T?`, a right side of type `T` would make the result a `T`, which is other code. So it gets exactly the target's type.
  const right =
    isNullable(type) && !isImplicitConversion(value)
      ? exactly(em, em.typed(value, type), type).syntax
      : asAssignedTo(em, em.value(value, type), value, target);
  return new Expr(assign(target.syntax, right, '??='), type).annotated(type === place.type ? target.annotation : null);
}

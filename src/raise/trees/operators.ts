// Finds the operator that the compiler would turn into a node, together with the conversions that it adds for an enum.
//
//   Equal(Convert(e, int), Constant(1))    =>    e == E.One

import type { Binder } from '../../csharp/binder.ts';
import { Form, Operand } from '../../csharp/operand.ts';
import { isComparison, isEquality, isShift, Operator, operatorByMethodName } from '../../csharp/operators.ts';
import type { BoundOperator } from '../../csharp/results.ts';
import { isUncertain } from '../../csharp/type-facts.ts';
import type { Node } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { Checking, constantOf, inTree, operandOf, operationOf, passesAs, refuse } from '../../ir/trees.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { type ConvertStep, sameSteps } from '../../trees/conversions.ts';
import { operatorOfKind, type TreeKind } from '../../trees/kinds.ts';
import { bindOperator, isNullTest, operatorShape } from '../../trees/operators.ts';
import { type Converted, typeOfConverted, withCasts } from './casts.ts';
import { integerValue } from './constants.ts';

/** An operator's node as the factory was given it, with the `Convert` nodes around it. */
export interface OperatorCall {
  readonly kind: TreeKind;
  readonly method: Method | null;
  readonly operands: readonly Converted[];
  readonly steps: readonly ConvertStep[];
}

export function readOperator(binder: Binder, call: OperatorCall): Converted {
  const { kind, method, operands } = call;
  let operator = operatorOfKind(kind) ?? refuse();
  if (
    operator === Operator.Not &&
    (method ? method.name !== 'op_LogicalNot' : typeOfConverted(operands[0]).withoutNullable.known !== Known.Boolean)
  )
    operator = Operator.Complement;
  const enums = method === null && !isShift(operator) ? enumOperands(binder, operator, call) : null;
  const onEnums = enums && bind(binder, operator, call, enums, typeOfConverted(operands[0]));
  if (onEnums) return onEnums;
  const nodes = operands.map((operand) => withCasts(binder, operand));
  const tested = isEquality(operator) && method === null ? nodes.map(asNullLiteral) : nodes;
  return bind(binder, operator, call, tested, null) ?? bind(binder, operator, call, nodes, null) ?? unbound(binder, operator, call, nodes);
}

function asNullLiteral(node: Node, index: number, all: readonly Node[]): Node {
  const isNull = (operand: Node): boolean => operationOf(operand)?.form === 'constant' && operand.type.known === Known.Nullable;
  return isNull(node) && !isNull(all[1 - index]) && node.type === all[1 - index].type ? inTree({ form: 'null' }, node.type).at(node) : node;
}

function bind(binder: Binder, operator: Operator, call: OperatorCall, nodes: Node[], promotedType: Type | null): Converted | null {
  const operands = nodes.map((node) => (operationOf(node)?.form === 'null' ? new Operand(null, Form.Null) : operandOf(node)));
  let checking = Checking.Never;
  let found: BoundOperator | null = null;
  let used = 0;
  for (const isChecked of [false, true]) {
    const bound = bindOperator(binder, operator, operands, isChecked);
    const shape = bound && operatorShape(binder, operator, bound, operands, isChecked);
    if (!bound || shape?.kind !== call.kind || shape.promotedType !== promotedType) continue;
    if (shape.method !== call.method && !(shape.isMethodImplied && call.method === null)) continue;
    const fits = ({ type }: Node, i: number): boolean =>
      passesAs(binder, type, bound.operandTypes[i]) || (promotedType !== null && type === bound.operandTypes[i].withoutNullable);
    if (!isNullTest(operator, bound, operands) && !nodes.every(fits)) continue;
    const result = [{ type: bound.type, method: null, isChecked: shape.isChecked }];
    if (shape.convertsResult && !sameSteps(call.steps.slice(0, 1), result)) continue;
    checking |= isChecked ? Checking.On : Checking.Off;
    found = bound;
    used = Number(shape.convertsResult);
  }
  return (
    found && { value: inTree({ form: 'operator', operator, bound: found, checking }, found.type, nodes), steps: call.steps.slice(used) }
  );
}

/** Reads an operator whose operand types come from a missing assembly. The binder cannot check it, so the tree is taken at its word. */
function unbound(binder: Binder, operator: Operator, { kind, method, steps }: OperatorCall, nodes: Node[]): Converted {
  if (!nodes.some(({ type }) => isUncertain(type.withoutRef)) || (method?.isMissing && !operatorByMethodName(method.name))) refuse();
  const { system } = binder;
  const plain = isComparison(operator) ? system.type(Known.Boolean) : (method?.returnType ?? nodes[0].type);
  const isLifted = !isComparison(operator) && nodes[0].type.known === Known.Nullable && plain.isValueType && plain.known !== Known.Nullable;
  const checking = kind.endsWith('Checked') ? Checking.On : Checking.Off;
  const type = isLifted ? system.generic(Known.Nullable, plain) : plain;
  return { value: inTree({ form: 'operator', operator, bound: null, checking }, type, nodes), steps };
}

/** The operands as they were before an enum's operator promoted them. */
function enumOperands(binder: Binder, operator: Operator, { kind, operands }: OperatorCall): Node[] | null {
  const promotion = [{ type: typeOfConverted(operands[0]), method: null, isChecked: kind.endsWith('Checked') }];
  const sources = operands.map(({ value, steps }) => (sameSteps(steps.slice(-1), promotion) ? { value, steps: steps.slice(0, -1) } : null));
  const type = sources.map((source) => source && typeOfConverted(source).withoutNullable).find((candidate) => candidate?.isEnum);
  if (!type) return null;
  const isOffset = operator === Operator.Add || operator === Operator.Subtract;
  const nodes: Node[] = [];
  for (const [i, source] of sources.entries()) {
    const node = withCasts(binder, source ?? operands[i]);
    const number = constantOf(node);
    if (source !== null) {
      // The compiler would not have made these nodes: it skips the wrapping of an enum, and converts a constant at compile time.
      const isWrapped = operationOf(node)?.form === 'cast' && node.type !== type && node.kids[Unary.Operand].type === type;
      if (isWrapped || (number !== undefined && promotion[0].type.known !== Known.Nullable)) return null;
      nodes.push(node);
    } else if (typeof number === 'number' || typeof number === 'bigint') {
      const own = isOffset ? binder.system.type(type.code) : type;
      if (integerValue(BigInt(number), own) !== number) return null;
      nodes.push(inTree({ form: 'constant', value: number }, own).at(node));
    } else if (isOffset && node.type.code === type.code) nodes.push(node);
    else return null;
  }
  return nodes;
}

// Visual Basic calls methods where C# has operators. Its comparison of strings takes null for "", which C# can say only of a literal.
//
//   Operators.CompareString(s, "a", false) == 0    =>    s == "a"
//   Operators.CompareString(s, "", false) == 0     =>    string.IsNullOrEmpty(s)
//   decimal.Compare(decimal.Add(a, b), c) > 0      =>    a + b > c

import { isStringComparison } from '../../compiler/shapes/basic-runtime.ts';
import { isEquality, Operator, operatorMethodName } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { constant, negate } from '../../ir/build.ts';
import { isInteger } from '../../ir/match.ts';
import { Flag, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Unary } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import { sameTypes, type Type } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';

const DECIMAL_OPERATORS = new Map([
  ['Add', Operator.Add],
  ['Subtract', Operator.Subtract],
  ['Multiply', Operator.Multiply],
  ['Divide', Operator.Divide],
  ['Remainder', Operator.Remainder],
  ['Negate', Operator.Negate],
]);

/** It comes early, so that `+=` and `switch` are made of what it leaves. */
export const operatorCalls: Pass = {
  name: 'operator calls',
  precedes: { 'value switches': 'It reads the comparisons of a `Select Case` as those of a `switch`.' },
  needs: Feature.None,
  construct: 'operators',
  isFor: (context) => context.compiler.callsForOperators,
  run: (body) =>
    walk(body.root, (node) => {
      if (node.op === Op.Compare) node.become(stringComparison(node) ?? node);
      else if (node.op === Op.Call && node.operand.owner.known === Known.Decimal)
        node.operand = operatorLike(node.operand, DECIMAL_OPERATORS.get(node.operand.name)) ?? node.operand;
      else if (node.op === Op.New && node.type.known === Known.Decimal) narrowConstant(node);
      return node.op !== Op.Lambda;
    }),
};

/** It comes once conditions have their final sense, since the opposite of an operator's call is only `!(a < b)`. */
export const comparisonCalls: Pass = {
  name: 'comparison calls',
  needs: Feature.None,
  construct: 'operators',
  isFor: (context) => context.compiler.callsForOperators,
  run: (body) =>
    walk(body.root, (node) => {
      if (node.op === Op.Compare) node.become(valueComparison(node) ?? node);
      else if (node.op === Op.Not) node.become(inequality(node.kids[Unary.Operand]) ?? node);
      return node.op !== Op.Lambda;
    }),
};

/** A whole decimal constant is made from a `long`, where C# takes an `int`. */
function narrowConstant(node: NodeOf<Op.New>): void {
  const { parameterTypes, module } = node.operand;
  const [value] = node.kids;
  if (parameterTypes.length !== 1 || parameterTypes[0].known !== Known.Int64 || value.op !== Op.Const || module === module.system.main)
    return;
  const whole = Number(value.operand);
  // C# has fields for -1, 0 and 1.
  if (whole === (whole | 0) && Math.abs(whole) > 1) node.become(constant(String(whole), node.type));
}

/** The operator of the same type that takes what this static method does. */
function operatorLike({ declaring, isStatic, module, parameterTypes }: Method, operator: Operator | undefined): Method | undefined {
  if (operator === undefined || !isStatic || module === module.system.main) return undefined;
  return declaring.methodsNamed(operatorMethodName(operator, false)).find((method) => sameTypes(method.parameterTypes, parameterTypes));
}

function operatorCall(call: NodeOf<Op.Call>, operator: Operator, bool: Type): Node | null {
  const method = operatorLike(call.operand, operator);
  return method ? new Node(Op.Call, bool, method, call.kids).at(call) : null;
}

function valueComparison(node: NodeOf<Op.Compare>): Node | null {
  const [call, zero] = node.kids;
  if (call.op !== Op.Call || call.operand.name !== 'Compare' || !isInteger(zero, 0)) return null;
  if (node.has(Flag.Unsigned) && !isEquality(node.operand)) return null;
  const { owner } = call.operand;
  return owner.known === Known.Decimal || owner.def?.fullName === 'System.DateTime' ? operatorCall(call, node.operand, node.type) : null;
}

function inequality(node: Node): Node | null {
  return node.op === Op.Call && node.operand.is(Known.String, 'op_Equality') ? operatorCall(node, Operator.NotEqual, node.type) : null;
}

function stringComparison(node: NodeOf<Op.Compare>): Node | null {
  const [call, zero] = node.kids;
  if (call.op !== Op.Call || !isInteger(zero, 0) || !isEquality(node.operand) || !isStringComparison(call.operand)) return null;
  const test = stringEquality(call, node);
  return test && node.operand === Operator.NotEqual ? negate(test) : test;
}

function stringEquality(call: NodeOf<Op.Call>, { type }: Node): Node | null {
  const [left, right, ignoresCase] = call.kids;
  const [text, literal] = right.op === Op.Const ? [left, right] : [right, left];
  if (literal.op !== Op.Const || !isInteger(ignoresCase, 0)) return null;
  const isEmpty = literal.operand === null || literal.operand === '';
  const [method] = call.operand.module.system.def(Known.String).methodsNamed(isEmpty ? 'IsNullOrEmpty' : 'op_Equality');
  if (method === undefined) return null;
  // The flag tells a `switch` that this is one of its cases.
  return new Node(Op.Call, type, method, isEmpty ? [text] : [left, right]).with(isEmpty ? Flag.Implied : 0).at(call);
}

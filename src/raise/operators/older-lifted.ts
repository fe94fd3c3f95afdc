// Older compilers test and read nullable operands with `&&` and `||`. Mono's also reads variables without copying them.
//
//   t = a; t.GetValueOrDefault() > 1 && t.HasValue    =>    a > 1
//   !a.HasValue ? b : a.Value                         =>    a ?? b

import { isComparison, Operator } from '../../csharp/operators.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { clone, load, negate } from '../../ir/build.ts';
import { release, retain } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isCall, isInteger, isLoad, localOf } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { LiftedFlag } from '../../ir/op-flags.ts';
import { Binary, Conditional, Instance, Unary } from '../../ir/parts.ts';
import { allowInlining } from '../../ir/temporaries.ts';
import { isUntyped } from '../../ir/typing.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { coalesce } from './coalesce.ts';
import { hasValueOf, isEmptyNullable, lifted, operatorOf, unwrap, valueOrDefaultOf, wrappedValue } from './nullables.ts';

function variableAt(address: Node): Local | null {
  return address.op === Op.AddressOf ? localOf(address) : null;
}

function testedVariables(tests: readonly Node[]): Local[] | null {
  const variables = tests.map((test) => variableAt(hasValueOf(test)));
  return variables.every((variable) => variable !== null) ? variables : null;
}

/** The nullable variables that a condition tests to all have values: `a.HasValue & b.HasValue`. */
function present(test: Node): Local[] | null {
  return testedVariables(test.op === Op.Binary && test.operand === Operator.And ? test.kids : [test]);
}

/** The two variables in `a.HasValue == b.HasValue`, or in `!(a.HasValue ^ b.HasValue)`. */
function alike(test: Node): Local[] | null {
  const inner = test.op === Op.Not ? test.kids[Unary.Operand] : test;
  return operatorOf(inner) === (inner === test ? Operator.Equal : Operator.Xor) ? testedVariables(inner.kids) : null;
}

function readVariable(node: Node): Local | null {
  return variableAt(isCall(node, Known.Nullable, 'get_Value') ? node.kids[Instance.Receiver] : valueOrDefaultOf(node));
}

/**
 * Rebuilds one operator or conversion with these variables as its operands. Each must be read once and in order, and any other operand
 * must be a constant or a plain variable.
 */
function restore(operation: Node, variables: readonly Local[]): Node | null {
  let next = 0;
  const copy = (node: Node, isTop: boolean): Node | null => {
    const variable = readVariable(node);
    if (variable !== null) return variable === variables[next++] ? unwrap(load(variable)) : null;
    if (!isTop && (node.op === Op.Const || isUntyped(node) || (node.op === Op.Local && node.type.isValueType && !isNullable(node.type))))
      return node;
    const operator = operatorOf(node);
    const isLogical = node.op === Op.Binary && node.type.known === Known.Boolean && operator !== Operator.Xor;
    if (isLogical || operator === Operator.True || operator === Operator.False) return null;
    if (
      node.op !== Op.Convert &&
      (operator === null || !(isTop || (node.op === Op.Binary && operator !== Operator.Divide && operator !== Operator.Remainder)))
    )
      return null;
    const kids = node.kids.map((kid) => copy(kid, false));
    return kids.every((kid) => kid !== null) ? new Node(node.op, node.type, node.operand, kids).with(node.flags) : null;
  };
  const restored = copy(operation, true);
  return next === variables.length ? restored : null;
}

function comparison(first: Node, second: Node): Node | null {
  const isGuardFirst = present(first) !== null;
  const [guard, test] = isGuardFirst ? [first, second] : [second, first];
  const operator = operatorOf(test);
  if (operator === null || !isComparison(operator) || operator === Operator.NotEqual) return null;
  // A user-defined operator is never called on null operands, so the test for null must come first.
  if (test.op === Op.Call && !isGuardFirst && test.operand.owner.known !== Known.Decimal) return null;
  const isEquation = operator === Operator.Equal;
  const variables = (isEquation ? alike(guard) : null) ?? present(guard);
  if (variables === null || (isEquation && variables.length === 2 && alike(guard) === null)) return null;
  const restored = restore(test, variables);
  return restored && lifted(restored, test.type).with(isEquation && test.op === Op.Compare ? LiftedFlag.Negatable : 0);
}

function choice({ kids, type }: Node): Node | null {
  const isSwapped = kids[Conditional.Condition].op === Op.Not;
  const [test, whenTrue, whenFalse] = isSwapped
    ? [kids[Conditional.Condition].kids[Unary.Operand], kids[Conditional.WhenFalse], kids[Conditional.WhenTrue]]
    : kids;
  const variables = present(test);
  if (variables === null) {
    if (isInteger(whenFalse, 0)) return comparison(test, whenTrue);
    const opposite = isInteger(whenFalse, 1) ? comparison(test, negate(clone(whenTrue))) : null;
    return opposite && negate(opposite);
  }
  const [first] = variables;
  if (
    variables.length === 1 &&
    (readVariable(whenTrue) === first || isLoad(whenTrue, first)) &&
    (whenFalse.type === whenTrue.type || whenFalse.op === Op.Const)
  )
    return whenTrue.type === type ? coalesce(load(first), whenFalse, type) : null;
  const operation = isEmptyNullable(whenFalse) ? wrappedValue(whenTrue) : NOP;
  const restored = operation === NOP || isComparison(operatorOf(operation) ?? Operator.Add) ? null : restore(operation, variables);
  return restored && lifted(restored, type);
}

function olderForm(node: Node): Node | null {
  if (node.op === Op.Conditional) return choice(node);
  if (node.op === Op.AndAlso) return comparison(node.kids[Binary.Left], node.kids[Binary.Right]);
  const opposite = node.op === Op.OrElse ? comparison(negate(clone(node.kids[Binary.Left])), negate(clone(node.kids[Binary.Right]))) : null;
  return opposite && negate(opposite);
}

export const olderLiftedCopy: StatementRule<Op.Assign> = {
  name: 'older lifted operator',
  needs: Feature.Nullable,
  construct: 'lifted',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot | Clue.UsedLittle,
  apply(cursor) {
    const first = assignedVariable(cursor.current);
    if (!isNullable(first.type) || first.uses !== 2) return false;
    const second = cursor.temporaryAt(1);
    const copies = second?.inlining === Inlining.ByRule && findFirstUse(cursor.next, first) === null ? [first, second] : [first];
    // An operand that is not nullable was saved too, if it comes first.
    const earlier = cursor.temporaryAt(-1);
    const isEarlier = (node: Node): boolean => earlier?.uses === 1 && isLoad(node, earlier);
    for (const node of findFirstUse(cursor.at(copies.length), first, isEarlier)?.path ?? []) {
      const made = olderForm(node);
      if (made === null) continue;
      // The author's `x.HasValue && x.Value > 1` has just this shape.
      const [test] = node.kids;
      const isAuthors = present(test.op === Op.Not ? test.kids[Unary.Operand] : test) !== null;
      if (
        (isAuthors && !cursor.context.compiler.liftsInPlace) ||
        copies.some((copy) => mentions(node, copy) !== copy.uses || mentions(made, copy) !== 1)
      )
        return false;
      retain(made);
      release(node);
      node.become(made);
      for (const copy of copies) allowInlining(copy);
      if (earlier?.uses === 1 && mentions(made, earlier) === 1) allowInlining(earlier);
      cursor.replaceAndRevisit(copies.length, cursor.slice(0, copies.length));
      return true;
    }
    return false;
  },
};

export const monoLifted: ExpressionRule<Op.Conditional | Op.AndAlso | Op.OrElse> = {
  name: 'lifted operator on variables',
  needs: Feature.Nullable,
  construct: 'lifted',
  isFor: (context) => context.compiler.liftsInPlace,
  on: [Op.Conditional, Op.AndAlso, Op.OrElse],
  apply(node) {
    const [left, right] = node.kids;
    const isInChain = node.op !== Op.Conditional && left.op === node.op;
    const made = olderForm(isInChain ? new Node(node.op, node.type, null, [left.kids[Binary.Right], right]) : node);
    if (made === null) return null;
    retain(made);
    return isInChain ? new Node(node.op, node.type, null, [left.kids[Binary.Left], made]) : made;
  },
};

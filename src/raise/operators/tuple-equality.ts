// Both sides are evaluated in full, and their elements are then compared in turn.
//
//   t = a; u = b; t.Item1 == u.Item1 && t.Item2 == u.Item2    =>    a == b
//   t = a; u = b; v = c; t == v && u == 0                     =>    (a, b) == (c, 0)

import { LanguageVersion } from '../../csharp/language.ts';
import { Operator } from '../../csharp/operators.ts';
import { elementsOf, tupleOf } from '../../csharp/type-facts.ts';
import { Feature, type Local } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { retire } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isLoad } from '../../ir/match.ts';
import { Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Binary, Unary } from '../../ir/parts.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { bindsToRival } from './binding.ts';
import { operatorOf } from './nullables.ts';
import { tupleRead } from './tuples.ts';

const MAX_COPIES = 16;

interface Leaf {
  readonly type: Type;
  readonly path: readonly number[];
}

function leavesOf(type: Type, path: readonly number[]): Leaf[] {
  return elementsOf(type)?.flatMap((element, i) => leavesOf(element, [...path, i])) ?? [{ type, path }];
}

function isAvailable({ settings }: Context): boolean {
  return settings.version >= LanguageVersion.CSharp7_3;
}

export const tupleEquality: StatementRule<Op.Assign> = {
  name: 'tuple equality',
  needs: Feature.Tuple,
  construct: 'tuples',
  isFor: isAvailable,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedAgain,
  apply: (cursor) => elementsOf(assignedVariable(cursor.current).type) !== null && foldCopies(cursor, true),
};

/** The case in which the left side is a tuple literal: `(a, b) == …`. */
export const literalEquality: StatementRule<Op.Assign> = {
  name: 'equality of a tuple literal',
  needs: Feature.Branch,
  construct: 'tuples',
  isFor: isAvailable,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedOnce | Clue.BeforeAssign,
  apply: (cursor) => cursor.temporaryAt(1) !== null && foldCopies(cursor, false),
};

function foldCopies(cursor: Cursor, isWhole: boolean): boolean {
  const copies = [assignedVariable(cursor.current)];
  for (let next = cursor.temporaryAt(1); !fold(cursor, copies, isWhole); next = cursor.temporaryAt(copies.length)) {
    if (next === null || copies.length === MAX_COPIES || (!isWhole && next.uses !== 1)) return false;
    copies.push(next);
  }
  return true;
}

function fold(cursor: Cursor, copies: readonly Local[], isWhole: boolean): boolean {
  const path = findFirstUse(cursor.at(copies.length), copies[0])?.path ?? [];
  const start = path.findIndex(({ op }) => op === Op.AndAlso || op === Op.OrElse);
  if (start < 0) return false;
  const tests = [path[start].kids[Binary.Left]];
  for (let i = start; path[i]?.op === path[start].op && tests.length < MAX_COPIES; i++) {
    tests.push(path[i].kids[Binary.Right]);
    const made = comparisonOf(cursor, copies, isWhole, tests, path[i].op === Op.OrElse);
    if (made === null) continue;
    path[i].become(made);
    for (const copy of copies) retire(copy);
    cursor.replace(copies.length);
    return true;
  }
  return false;
}

/** Both sides get one tuple type, so the operator must take two of a kind, and be the one that C# picks for the elements. */
function comparesAlike({ context }: Cursor, call: NodeOf<Op.Call>): boolean {
  const [left, right] = call.operand.parameterTypes;
  const types = call.kids.map(({ type }) => type);
  return left === right && !bindsToRival(context.binder, call, types);
}

function comparisonOf(cursor: Cursor, copies: readonly Local[], isWhole: boolean, tests: readonly Node[], isUnequal: boolean): Node | null {
  // `!(a == b)` calls the elements' `==` where `a != b` calls their `!=`.
  const isNegated = tests.some(({ op }) => op === Op.Not);
  const operator = isUnequal === isNegated ? Operator.Equal : Operator.NotEqual;
  const comparisons = tests.map((test) => (test.op === Op.Not ? test.kids[Unary.Operand] : test));
  const isAsBound = (comparison: Node, i: number): boolean => {
    if (comparison.op === Op.Call && !comparesAlike(cursor, comparison)) return false;
    if (comparison.op !== Op.Compare) return operatorOf(comparison) === operator && isNegated === (tests[i] !== comparison);
    const [{ type }, other] = comparison.kids;
    const hasNoOperator = stackKind(type) !== StackKind.Object || type.known === Known.Object || type.isInterface;
    const isExpected = tests[i] === comparison && comparison.operand === (isUnequal ? Operator.NotEqual : Operator.Equal);
    return hasNoOperator && isExpected && (other.type === type || other.op === Op.Const);
  };
  if (!comparisons.every(isAsBound)) return null;
  const [lefts, rights] = [0, 1].map((side) => comparisons.map(({ kids }) => kids[side]));
  const split = isWhole ? 1 : tests.length;
  const type = isWhole
    ? copies[0].type
    : tupleOf(
        cursor.context.system,
        lefts.map((left) => left.type),
      );
  const left = sideOf(cursor, copies.slice(0, split), 0, type, lefts);
  const right = left && sideOf(cursor, copies.slice(split), split, type, rights);
  if (!left || !right) return null;
  // The author's own variables would give the same code. Take them for the compiler's only if there are many, or one just copies
  // another variable.
  if (!isWhole && copies.length < 2 * split && !left.kids.some(({ op }) => op === Op.Local)) return null;
  const made = new Node(Op.TupleCompare, cursor.bool, operator, [left, right]);
  return isNegated ? new Node(Op.Not, made.type, null, [made]) : made;
}

/**
 * Rebuilds one side of the comparison from its copies, which are stored from `distance` on. It is one copied tuple, or a literal of
 * constants and copies.
 */
function sideOf(cursor: Cursor, copies: readonly Local[], distance: number, type: Type, operands: readonly Node[]): Node | null {
  const leaves = leavesOf(type, []);
  const [whole] = copies;
  if (leaves.length !== operands.length) return null;
  if (copies.length === 1 && whole.type === type) {
    const readsAll =
      whole.uses === leaves.length && operands.every((operand, i) => isLoad(leaves[i].path.reduceRight(tupleRead, operand), whole));
    return readsAll ? cursor.at(distance).kids[Assign.Value] : null;
  }
  const copied = operands.filter(({ op }) => op !== Op.Const);
  const isLiteral = copied.length === copies.length && copies.every((copy, i) => copy.uses === 1 && isLoad(copied[i], copy));
  if (!isLiteral || leaves.some(({ path }) => path.length > 1)) return null;
  return new Node(
    Op.Tuple,
    type,
    null,
    operands.map((operand) => (operand.op === Op.Const ? operand : cursor.at(distance + copied.indexOf(operand)).kids[Assign.Value])),
  );
}

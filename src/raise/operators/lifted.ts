// A lifted operator copies its operands, tests that the nullable ones are there, and works on their values.
//
//   t = a; u = b; t.HasValue & u.HasValue ? (int?)(t.GetValueOrDefault() + u.GetValueOrDefault()) : null    =>    a + b
//   t = a; u = 3; t.GetValueOrDefault() < u & t.HasValue                                                    =>    a < 3

import { isComparison, isEquality, Operator } from '../../csharp/operators.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { constant, heldAs, load, negate } from '../../ir/build.ts';
import { retire } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isAddressOf, isInteger, isLoad, isNull, isStackLoad, localOf } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { LiftedFlag } from '../../ir/op-flags.ts';
import { Argument, Assign, Binary, Conditional, Unary } from '../../ir/parts.ts';
import { isUntyped } from '../../ir/typing.ts';
import { walk } from '../../ir/walk.ts';
import { isFloatCode, Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { liftsToRival } from './binding.ts';
import {
  asPlainLiteral,
  hasValueOf,
  isConversion,
  isEmptyNullable,
  lifted,
  operatorOf,
  unwrap,
  valueOrDefaultOf,
  wrappedValue,
  writtenAs,
} from './nullables.ts';

/** The copies of an operator's operands, in the order in which they are made. */
class Operands {
  private readonly cursor: Cursor;
  readonly copies: readonly Local[];
  readonly nullables: readonly Local[];
  private next = 0;

  constructor(cursor: Cursor, copies: readonly Local[]) {
    this.cursor = cursor;
    this.copies = copies;
    this.nullables = copies.filter(({ type }) => isNullable(type));
  }

  /** Whether the condition tests that every nullable operand has a value. */
  arePresent(condition: Node): boolean {
    const [first, second] = this.nullables;
    return second ? this.joins(condition, Op.Binary, Operator.And) : isAddressOf(hasValueOf(condition), first);
  }

  /** Whether it is this operator between `a.HasValue` and `b.HasValue`. */
  joins(node: Node, op: Op, operator: Operator): boolean {
    const { nullables } = this;
    return (
      nullables.length === 2 &&
      node.op === op &&
      node.operand === operator &&
      node.kids.every((kid, i) => isAddressOf(hasValueOf(kid), nullables[i]))
    );
  }

  /**
   * Whether nothing else uses the copies: the first nullable one is used `first` times, any other `second` times, and a plain one
   * once.
   */
  areUsed(first: number, second = first): boolean {
    return this.copies.every((copy) => copy.uses === (copy === this.nullables[0] ? first : isNullable(copy.type) ? second : 1));
  }

  valueOf(copy: Local): Node {
    return this.cursor.at(this.copies.indexOf(copy)).kids[Assign.Value];
  }

  /** The operation with the original operands in place of their copies. Null unless it uses each copy once and in order. */
  restore(operation: Node): Node | null {
    this.next = 0;
    const restored = this.operation(operation, true);
    return this.next === this.copies.length ? restored : null;
  }

  private operation(node: Node, isTop: boolean): Node | null {
    const copy = this.copies[this.next];
    if (copy !== undefined && isNullable(copy.type) && isAddressOf(valueOrDefaultOf(node), copy)) {
      this.next++;
      return unwrap(heldAs(this.valueOf(copy), copy.type));
    }
    const operator = node.op === Op.Convert ? Operator.Explicit : operatorOf(node);
    const isLogical = node.op === Op.Binary && node.type.known === Known.Boolean && operator !== Operator.Xor;
    if (operator === null || isLogical || operator === Operator.True || operator === Operator.False || (!isTop && isComparison(operator)))
      return null;
    const kids = node.kids.map((kid, i) => {
      const { next } = this;
      const inner = this.operation(kid, false);
      if (inner !== null || node.kids.length !== 2) return inner;
      this.next = next;
      return this.plainOperand(kid, node, i);
    });
    if (!kids.every((kid) => kid !== null) || !kids.some(hasNullable)) return null;
    // If each side is itself an operation, the source would run one even when the other is null. That matters if it can throw or is a
    // call.
    if (kids.length === 2 && kids.every(hasNullable) && kids.some(mayBeNoticed)) return null;
    if (node.op === Op.Call && liftsToRival(this.cursor.context, node, (i) => hasNullable(kids[i]))) return null;
    const made = new Node(node.op, node.type, node.operand, kids).with(node.flags).at(node);
    made.constrained = node.constrained;
    return made;
  }

  private plainOperand(node: Node, user: Node, index: number): Node | null {
    const copy = this.copies[this.next];
    if (copy === undefined || !isLoad(node, copy) || isNullable(copy.type)) {
      if (
        node.op === Op.Binary &&
        index === 1 &&
        node.operand === Operator.And &&
        node.kids[Binary.Right].op === Op.Const &&
        user.op === Op.Binary
      ) {
        const count = this.plainOperand(node.kids[Binary.Left], user, index);
        return count && new Node(node.op, node.type, node.operand, [count, node.kids[Binary.Right]]);
      }
      if (isStackLoad(node)) return index === 0 && this.next === 0 ? node : null;
      return node.op === Op.Const || isUntyped(node) ? (isWide(node) ? writtenAs(node, node.type) : node) : null;
    }
    this.next++;
    const value = asPlainLiteral(this.valueOf(copy));
    const isCopiedAnyway = user.op === Op.Compare && (!isEquality(user.operand) || value.operand === 0 || value.operand === 0n);
    const literal = isCopiedAnyway ? null : this.convertedLiteral(value);
    return literal === null ? (value.op === Op.Const ? value : heldAs(value, copy.type)) : writtenAs(literal, copy.type);
  }

  /**
   * The `1` in `x + 1` where `x` is a `long?` or `decimal?`. Once converted, the literal is no constant to the compiler, which copies
   * it like any operand.
   */
  private convertedLiteral(value: Node): Node | null {
    const int = this.cursor.context.system.type(Known.Int32);
    if (value.type.known === Known.Decimal) {
      if (value.op === Op.Default) return constant(0, int);
      const isConverted = value.op === Op.Call && operatorOf(value) === Operator.Implicit && value.operand.parameterTypes[0] === int;
      return isConverted && value.kids[Argument.First].op === Op.Const ? value.kids[Argument.First] : null;
    }
    const number = value.op === Op.Const && value.type.known === Known.Int64 ? Number(value.operand) : Number.NaN;
    return Object.is(number, number | 0) ? constant(number, int) : null;
  }
}

function isWide({ type }: Node): boolean {
  return type.known === Known.Int64 || isFloatCode(type.known);
}

/** Whether a restored operation can throw or call a method, apart from its operands. */
function mayBeNoticed(node: Node): boolean {
  if (!hasNullable(node) || node.op === Op.Unwrap) return false;
  const operator = operatorOf(node);
  return (
    node.op === Op.Call ||
    node.has(Flag.Checked) ||
    operator === Operator.Divide ||
    operator === Operator.Remainder ||
    node.kids.some(mayBeNoticed)
  );
}

/** Whether it is a value, or one that is converted in a way that cannot fail. */
function isOnlyConverted(node: Node): boolean {
  const isBuiltIn = isConversion(node) && (node.op !== Op.Call || node.operand.owner.known === Known.Decimal);
  return isBuiltIn ? isOnlyConverted(node.kids[Unary.Operand]) : node.op === Op.Unwrap || !hasNullable(node);
}

function hasNullable(node: Node): boolean {
  return node.op === Op.Unwrap
    ? isNullable(node.kids[Unary.Operand].type)
    : (node.op === Op.Convert || operatorOf(node) !== null) && node.kids.some(hasNullable);
}

/** Reads a lifted operator that is lowered to `?:`: arithmetic, a conversion, or a user-defined comparison. */
function liftedChoice({ kids: [test, whenTrue, whenFalse], type }: Node, operands: Operands): Node | null {
  if (operands.joins(test, Op.Compare, Operator.Equal)) {
    const [first, operation, whenNull] = whenTrue.op === Op.Conditional ? whenTrue.kids : [NOP];
    const isEquation = isAddressOf(hasValueOf(first), operands.nullables[0]) && operands.areUsed(3, 2);
    const differs = isEquation ? nullResultOf(operation) : null;
    const isSame =
      differs !== null &&
      isEquality(operatorOf(operation) ?? Operator.Add) &&
      isInteger(whenFalse, differs) &&
      isInteger(whenNull, 1 - differs);
    const restored = isSame ? operands.restore(operation) : null;
    return restored && lifted(restored, operation.type);
  }
  if (!operands.arePresent(test) || !operands.areUsed(2)) return null;
  const whenNull = nullResultOf(whenTrue);
  const isCompared =
    whenNull !== null &&
    isInteger(whenFalse, whenNull) &&
    (operands.nullables.length === 1 || !isEquality(operatorOf(whenTrue) ?? Operator.Add));
  const isConverted = isNull(whenFalse) && whenTrue.op === Op.Call && (operatorOf(whenTrue) ?? Operator.Add) >= Operator.Implicit;
  const operation = isCompared || isConverted ? whenTrue : isEmptyNullable(whenFalse) ? wrappedValue(whenTrue) : NOP;
  if (!isCompared && isComparison(operatorOf(operation) ?? Operator.Add)) return null;
  const restored = operands.restore(operation);
  return restored && lifted(restored, isCompared ? whenTrue.type : type);
}

/** What a user-defined comparison gives when just one side is null. */
function nullResultOf(call: Node): number | null {
  const operator = call.op === Op.Call && call.type.known === Known.Boolean ? operatorOf(call) : null;
  return operator !== null && isComparison(operator) ? Number(operator === Operator.NotEqual) : null;
}

/** Reads a lifted built-in comparison, which compares first and then checks for null: `t.GetValueOrDefault() < u & t.HasValue`. */
function liftedComparison(node: Node, operands: Operands): Node | null {
  const [comparison, presence] = node.kids;
  const isBuiltIn = comparison.op === Op.Compare || (comparison.op === Op.Call && comparison.operand.owner.known === Known.Decimal);
  const operator = isBuiltIn && node.operand === Operator.And ? operatorOf(comparison) : null;
  if (operator === null || !isComparison(operator) || operator === Operator.NotEqual || !operands.areUsed(2)) return null;
  const isEquation = operator === Operator.Equal;
  const isGuarded =
    isEquation && operands.nullables.length === 2 ? operands.joins(presence, Op.Compare, Operator.Equal) : operands.arePresent(presence);
  const restored = isGuarded ? operands.restore(comparison) : null;
  // The code computes its operands even where they are null, which a lifted operator would not.
  if (!restored?.kids.every(isOnlyConverted)) return null;
  return lifted(restored, node.type).with(isEquation ? LiftedFlag.Negatable : 0);
}

/** `a & b` on `bool?` is `a.GetValueOrDefault() || !b.GetValueOrDefault() && !a.HasValue ? b : a`; `|` swaps the arms. */
function liftedLogic({ kids: [test, whenTrue, whenFalse], type }: Node, operands: Operands): Node | null {
  const [a, b] = operands.nullables;
  if (b === undefined || test.op !== Op.OrElse || test.kids[Binary.Right].op !== Op.AndAlso || !operands.areUsed(3, 2)) return null;
  const [notB, noA] = test.kids[Binary.Right].kids;
  if (notB.op !== Op.Not || noA.op !== Op.Not || localOf(valueOrDefaultOf(test.kids[Binary.Left])) !== a) return null;
  if (localOf(valueOrDefaultOf(notB.kids[Unary.Operand])) !== b || localOf(hasValueOf(noA.kids[Unary.Operand])) !== a) return null;
  const isAnd = isLoad(whenTrue, b) && isLoad(whenFalse, a);
  if (!isAnd && !(isLoad(whenTrue, a) && isLoad(whenFalse, b))) return null;
  const kids = [a, b].map((copy) => unwrap(operands.valueOf(copy)));
  return lifted(new Node(Op.Binary, test.type, isAnd ? Operator.And : Operator.Or, kids), type);
}

/** With a plain `bool` on one side, `&` is `plain ? t : false` and `|` is `plain ? true : t`. */
function foldMixedLogic(cursor: Cursor, copy: Local): boolean {
  const statement = cursor.next;
  const isAnd = ({ kids }: Node): boolean =>
    isLoad(kids[Conditional.WhenTrue], copy) && isInteger(wrappedValue(kids[Conditional.WhenFalse]), 0);
  let choice = NOP;
  walk(statement, (node) => {
    if (
      node.op === Op.Conditional &&
      (isAnd(node) || (isLoad(node.kids[Conditional.WhenFalse], copy) && isInteger(wrappedValue(node.kids[Conditional.WhenTrue]), 1)))
    )
      choice = node;
  });
  if (choice === NOP) return false;
  const [test] = choice.kids;
  choice.kids[Conditional.Condition] = load(copy);
  const comesFirst = findFirstUse(statement, copy) !== null;
  choice.kids[Conditional.Condition] = test;
  if (!comesFirst) return false;
  const plain = test.op === Op.Compare && test.has(Flag.Implied) && test.kids[Binary.Left].op === Op.Const ? test.kids[Binary.Left] : test;
  const nullable = unwrap(cursor.current.kids[Assign.Value]);
  const kids = isStackLoad(plain) ? [plain, nullable] : [nullable, plain];
  choice.become(lifted(new Node(Op.Binary, cursor.bool, isAnd(choice) ? Operator.And : Operator.Or, kids), copy.type));
  retire(copy);
  cursor.replace(1);
  return true;
}

function fold(cursor: Cursor, copies: readonly Local[]): boolean {
  const operands = new Operands(cursor, copies);
  const user = cursor.at(copies.length);
  const use = findFirstUse(
    user,
    operands.nullables[0],
    (node) => node.op === Op.Const || (node.op === Op.Local && copies.includes(node.operand)),
  );
  for (let level = 2; use !== null && level < use.path.length; level++) {
    const node = use.up(level);
    const made =
      node.op === Op.Conditional
        ? (liftedChoice(node, operands) ?? liftedLogic(node, operands))
        : node.op === Op.Binary && node.type.known === Known.Boolean
          ? liftedComparison(node, operands)
          : null;
    if (made === null) continue;
    const isNegated = made.op === Op.Lifted && made.has(LiftedFlag.Negatable) && use.up(level + 1).op === Op.Not;
    if (isNegated) made.kids[Unary.Operand] = negate(made.kids[Unary.Operand]);
    use.up(isNegated ? level + 1 : level).become(made);
    for (const copy of copies) retire(copy);
    cursor.replace(copies.length);
    return true;
  }
  return false;
}

export const liftedOperator: StatementRule<Op.Assign> = {
  name: 'lifted operator',
  precedes: {
    coalesce: 'A lifted conversion of `m` would become `m ?? (string)null`.',
  },
  needs: Feature.Nullable,
  construct: 'lifted',
  on: [Op.Assign],
  given: Clue.Temporary,
  apply(cursor) {
    const first = assignedVariable(cursor.current);
    if (first.uses > 3) return false;
    if (first.loads === 1 && first.uses === 1 && isNullable(first.type) && first.type.args[0] === cursor.bool)
      return first.inlining === Inlining.ByRule && foldMixedLogic(cursor, first);
    const second = cursor.temporaryAt(1);
    if (isNullable(first.type) && fold(cursor, [first])) return true;
    return second !== null && (isNullable(first.type) || isNullable(second.type)) && fold(cursor, [first, second]);
  },
};

//   if (a) goto X; if (b) goto X;                      =>    if (a || b) goto X;
//   if (a) goto N; if (b) goto X; N:                   =>    if (!a && b) goto X;
//   if (c) goto A; s = b; goto E; A: s = a; E:         =>    s = c ? a : b;
//   if (!c) return b; return a;                        =>    return c ? a : b;

import { Feature, Inlining } from '../../ir/body.ts';
import { branch, jumpTo, logical, negate, statement, store } from '../../ir/build.ts';
import { dropJump, dropStore } from '../../ir/counts.ts';
import { isImplicitConversion } from '../../ir/dynamic.ts';
import { assignedVariable, expectOp, labelOf } from '../../ir/expect.ts';
import { isBareReturn, isBoolean, isInteger, isLoad, isStackLoad, storedLocal } from '../../ir/match.ts';
import { Flag, Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Conditional, Return } from '../../ir/parts.ts';
import { isBareVariable } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { needsStatements } from '../spills/around-statements.ts';
import { hasAwait, spillsCondition } from '../state-machines/awaits.ts';

export const shortCircuit: StatementRule<Op.Branch> = {
  name: 'short circuit',
  needs: Feature.Branch,
  on: [Op.Branch],
  given: Clue.BeforeBranch,
  apply(cursor, first) {
    const second = expectOp(cursor.next, Op.Branch);
    const isEither = first.operand === second.operand;
    if (!isEither && !leadsTo(cursor, 2, first)) return false;
    if ((cursor.body.isAsync && spillsCondition(second)) || (cursor.body.has(Feature.JumpTable) && needsStatements(second))) return false;
    const left = isEither ? first.kids[Branch.Condition] : negate(first.kids[Branch.Condition]);
    if (isEither || !isBareReturn(cursor.at(2))) dropJump(first.operand);
    else cursor.splice(2, 1, [jumpTo(first.operand).with(Flag.Implied).at(cursor.at(2))]);
    cursor.replace(
      2,
      branch(logical(isEither ? Op.OrElse : Op.AndAlso, left, second.kids[Branch.Condition], cursor.bool), second.operand).at(first),
    );
    cursor.dropUnusedLabel(1);
    return true;
  },
};

/** Whether reaching the statement `distance` ahead is the same as taking `jump`. */
function leadsTo(cursor: Cursor, distance: number, jump: Node): boolean {
  const next = cursor.at(distance);
  if (next.op === Op.Label || next.op === Op.Goto) return next.operand === jump.operand && !next.has(Flag.Leave);
  // A jump out of a loop may go straight to the method's last `ret`, while the jump that it skipped has become a copy of that `ret`.
  const isLoopEnd = labelOf(cursor.at(distance - 1)).offset <= jump.offset;
  return (
    isLoopEnd &&
    isBareReturn(next) &&
    isBareReturn(cursor.at(cursor.remaining - 1)) &&
    cursor.at(cursor.remaining - 2).operand === jump.operand
  );
}

/** `c ? a : b`, or the `&&` or `||` that compiles to the same. */
export function conditional(condition: Node, whenTrue: Node, whenFalse: Node, type: Type): Node {
  const isLogical =
    type.known === Known.Boolean && whenTrue.op === Op.Const && whenFalse.op !== Op.Const && isBoolean(whenTrue) && isBoolean(whenFalse);
  if (!isLogical || isBareVariable(whenFalse)) return new Node(Op.Conditional, type, null, [condition, whenTrue, whenFalse]).at(condition);
  // Used as a value, `a && (b && c)` loads `false` in two places, and `a && b && c` in one. So the grouping is kept.
  const isOr = isInteger(whenTrue, 1);
  return new Node(isOr ? Op.OrElse : Op.AndAlso, type, null, [isOr ? condition : negate(condition), whenFalse]).at(condition);
}

export const conditionalValue: StatementRule<Op.Branch> = {
  name: 'conditional value',
  needs: Feature.Branch,
  on: [Op.Branch],
  given: Clue.BeforeArm,
  apply(cursor, test) {
    const whenFalse = cursor.next;
    const result = storedLocal(whenFalse);
    const exit = cursor.at(2);
    if (result?.inlining !== Inlining.Free || cursor.at(3).op !== Op.Label) return false;
    const whenTrue = cursor.at(4);
    if (cursor.at(3).operand !== test.operand || test.operand.uses !== 1 || storedLocal(whenTrue) !== result || !leadsTo(cursor, 5, exit))
      return false;
    dropJump(test.operand);
    dropJump(labelOf(exit));
    dropStore(result);
    cursor.replace(
      5,
      store(result, conditional(test.kids[Branch.Condition], whenTrue.kids[Assign.Value], whenFalse.kids[Assign.Value], result.type)),
    );
    cursor.dropUnusedLabel(1);
    return true;
  },
};

/**
 * Folds a value that stays on the stack when a jump is taken. It is imported as `s = t; if (c) goto E; s = b; E:`, and becomes
 * `s = c ? t : b`.
 */
export const keptValue: StatementRule<Op.Assign> = {
  name: 'kept value',
  needs: Feature.Branch,
  on: [Op.Assign],
  given: Clue.OnStack | Clue.OfVariable | Clue.BeforeBranch,
  apply(cursor) {
    const test = expectOp(cursor.next, Op.Branch);
    const result = assignedVariable(cursor.current);
    const kept = cursor.current.kids[Assign.Value];
    const other = cursor.at(2);
    if (!isStackLoad(kept) || storedLocal(other) !== result || isLoad(kept, result)) return false;
    if (!leadsTo(cursor, 3, test) || mentions(test, result) + mentions(other.kids[Assign.Value], result) > 0) return false;
    dropJump(test.operand);
    dropStore(result);
    cursor.replace(
      3,
      store(result, new Node(Op.Conditional, result.type, null, [test.kids[Branch.Condition], kept, other.kids[Assign.Value]]).at(test)),
    );
    cursor.dropUnusedLabel(1);
    return true;
  },
};

const MAX_JOINED_DEPTH = 4;

function joinedDepth(node: Node): number {
  return node.op === Op.Conditional && node.has(Flag.FromReturns)
    ? 1 + Math.max(joinedDepth(node.kids[Conditional.WhenTrue]), joinedDepth(node.kids[Conditional.WhenFalse]))
    : 0;
}

/**
 * Joins `if (c) return a; return b;` into one `?:` wherever it can, so that the rules for `?.` and the like see only one form.
 * `tidy.ts` later splits those that read badly.
 */
export const conditionalReturn: StatementRule<Op.If> = {
  name: 'conditional return',
  needs: Feature.Branch,
  on: [Op.If],
  given: Clue.BeforeReturn,
  apply(cursor) {
    const [condition, then, otherwise] = cursor.current.kids;
    const last = cursor.next;
    if (last.kids.length === 0 || otherwise.op !== Op.Nop || then.kids.length !== 1 || then.kids[0].op !== Op.Return) return false;
    const whenFalse = then.kids[0].kids[Return.Value];
    if (cursor.body.has(Feature.JumpTable) && (needsStatements(last) || needsStatements(whenFalse))) return false;
    if (cursor.body.isAsync && (hasAwait(last) || hasAwait(whenFalse))) return false;
    if (isImplicitConversion(last.kids[Return.Value]) || isImplicitConversion(whenFalse)) return false;
    // Inside a try block each `return` stores its own value, which no `?:` does.
    if (last.has(Flag.Leave) || Math.max(joinedDepth(last.kids[Return.Value]), joinedDepth(whenFalse)) >= MAX_JOINED_DEPTH) return false;
    const value = conditional(negate(condition), last.kids[Return.Value], whenFalse, cursor.body.resultType).with(Flag.FromReturns);
    cursor.replace(2, statement(Op.Return, [value]).at(cursor.current));
    return true;
  },
};

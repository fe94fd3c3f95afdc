// The stack must be empty at an `await`, and at an expression that is lowered to statements, such as a switch expression.
// So the compiler "spills" the expression around it: operands that were already evaluated go into temporaries, and an
// enclosing `&&`, `||`, `??` or `?:` becomes jumps that set a temporary. This file reverses those jumps, for either cause.
//
//   t = a; if (!t) goto E; t = await b; E: F(t);                  =>    F(a && await b);
//   t = a; if (t != null) goto E; t = await b; E: F(t);           =>    F(a ?? await b);
//   if (!c) goto A; t = x is 1 or 2; goto E; A: t = b; E: F(t);   =>    F(c ? x is 1 or 2 : b);

import { Operator } from '../../csharp/operators.ts';
import type { Local } from '../../ir/body.ts';
import { negate } from '../../ir/build.ts';
import { dropJump, dropLoad, dropStore } from '../../ir/counts.ts';
import { expectOp, labelOf } from '../../ir/expect.ts';
import { comparedWithNull, isLoad, storedLocal, storedValue } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { LogicalFlag } from '../../ir/op-flags.ts';
import { Assign, Branch, Unary } from '../../ir/parts.ts';
import { allowInlining } from '../../ir/temporaries.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import { isOwnLabel } from '../operators/temporaries.ts';
import type { StatementRule } from '../pass.ts';

/** A reason to spill. The compiler treats the two a little differently; `Site` is what one needs to know of the result's use. */
export interface Cause<Site> {
  readonly name: string;
  readonly requires: Pick<StatementRule, 'needs' | 'construct'>;
  isIn(value: Node): boolean;
  /** Where `user` reads `result`, if the compiler would spill it again from there. Changes nothing. */
  findSite(user: Node, result: Local): Site | null;
  /** Whether `left ?? …` would get a temporary of this type. */
  coalescesInto(left: Node, result: Local): boolean;
  /** Whether this variable, stored just before, is a copy that the compiler made of the left operand of `&&`, `||` or `??`. */
  isCopyOfLeft(local: Local, cursor: Cursor): boolean;
  /** Replaces `count` statements, which computed `result`, now that `value` does so with one store. */
  replace(cursor: Cursor, count: number, result: Local, value: Node, site: Site): void;
}

/** The operator that skips its right operand when `condition`, a test of `result`, holds. */
function operatorOf(condition: Node, result: Local): Op.Coalesce | Op.OrElse | Op.AndAlso | null {
  if (isLoad(comparedWithNull(condition, Operator.NotEqual), result)) return Op.Coalesce;
  if (result.type.known !== Known.Boolean) return null;
  if (isLoad(condition, result)) return Op.OrElse;
  return condition.op === Op.Not && isLoad(condition.kids[Unary.Operand], result) ? Op.AndAlso : null;
}

/** The rule for `&&`, `||` and `??`. */
export function spilledLogic<Site>(cause: Cause<Site>): StatementRule<Op.Assign> {
  return {
    name: `logic around ${cause.name}`,
    ...cause.requires,
    on: [Op.Assign],
    given: Clue.UsedLittle | Clue.BeforeBranch,
    apply(cursor) {
      const test = expectOp(cursor.next, Op.Branch);
      const result = cursor.stored;
      if (result?.stores !== 2 || result.uses !== 2 || !isOwnLabel(cursor, 3, test)) return false;
      const left = cursor.current.kids[Assign.Value];
      const right = storedValue(cursor.at(2), result);
      const op = operatorOf(test.kids[Branch.Condition], result);
      if (op === null || !cause.isIn(right) || (op === Op.Coalesce && !cause.coalescesInto(left, result))) return false;
      const site = cause.findSite(cursor.at(4), result);
      if (site === null) return false;

      const copy = storedLocal(cursor.previous);
      if (copy?.uses === 1 && isLoad(left, copy) && cause.isCopyOfLeft(copy, cursor)) allowInlining(copy);
      dropJump(test.operand);
      dropLoad(result);
      dropStore(result);
      const value = new Node(op, result.type, null, [left, right]).at(left);
      cause.replace(cursor, 4, result, value.with(op === Op.Coalesce ? 0 : LogicalFlag.Spilled), site);
      return true;
    },
  };
}

/** The rule for `?:`. */
export function spilledConditional<Site>(cause: Cause<Site>, precedes: StatementRule['precedes'] = {}): StatementRule<Op.Branch> {
  return {
    name: `conditional around ${cause.name}`,
    precedes: {
      ...precedes,
      'conditional value': 'It looks for the branches of `a ?? await b`, which would be joined into a `?:` with its temporaries left.',
    },
    ...cause.requires,
    on: [Op.Branch],
    given: Clue.BeforeArm,
    apply(cursor, test) {
      const result = storedLocal(cursor.next);
      const exit = cursor.at(2);
      if (result?.stores !== 2 || result.uses !== 1 || !isOwnLabel(cursor, 3, test) || !isOwnLabel(cursor, 5, exit)) return false;
      const whenTrue = cursor.next.kids[Assign.Value];
      const whenFalse = storedValue(cursor.at(4), result);
      if (whenFalse === NOP || !(cause.isIn(whenTrue) || cause.isIn(whenFalse))) return false;
      const site = cause.findSite(cursor.at(6), result);
      if (site === null) return false;

      dropJump(test.operand);
      dropJump(labelOf(exit));
      dropStore(result);
      const value = new Node(Op.Conditional, result.type, null, [negate(test.kids[Branch.Condition]), whenTrue, whenFalse]);
      cause.replace(cursor, 6, result, value.at(test), site);
      return true;
    },
  };
}

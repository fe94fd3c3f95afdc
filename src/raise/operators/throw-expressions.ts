// A `throw` in a `?:` gives other IL than a `throw` statement only if a value is on the stack at the time, or would be. Only then is it
// made an expression.
//
//   if (c) goto A; s = b; goto E; A: throw e; E:          =>    s = c ? throw e : b;
//   s = this; if (c) goto A; throw e; A: s.x = a;         =>    x = c ? a : throw e;

import { LanguageVersion } from '../../csharp/language.ts';
import { Feature, Inlining, LocalKind } from '../../ir/body.ts';
import { dropJump } from '../../ir/counts.ts';
import { findFirstUse, isPureNode } from '../../ir/evaluation-order.ts';
import { assignedVariable, expectOp, labelOf } from '../../ir/expect.ts';
import { isStackLoad, storedLocal } from '../../ir/match.ts';
import { Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Branch, Is, Return } from '../../ir/parts.ts';
import { designationOf } from '../../ir/patterns.ts';
import { contains } from '../../ir/walk.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { needsStatements } from '../spills/around-statements.ts';
import { isOwnLabel, landsAt } from './temporaries.ts';

export function isThrowExpression({ context }: Cursor, node: Node): boolean {
  return node.op === Op.Throw && node.kids.length === 1 && context.settings.version >= LanguageVersion.CSharp7;
}

function choice(test: NodeOf<Op.Branch>, whenTrue: Node, whenFalse: Node): Node {
  dropJump(test.operand);
  return new Node(Op.Conditional, (whenTrue.op === Op.Throw ? whenFalse : whenTrue).type, null, [
    test.kids[Branch.Condition],
    whenTrue,
    whenFalse,
  ]).at(test);
}

export const throwingFirst: StatementRule<Op.Branch> = {
  name: 'throwing first arm',
  needs: Feature.Locals,
  on: [Op.Branch],
  given: Clue.BeforeThrow,
  apply(cursor, test) {
    const arm = cursor.at(3);
    const result = storedLocal(arm);
    if (result?.inlining !== Inlining.Free || result.stores < 2 || isStackLoad(arm.kids[Assign.Value])) return false;
    if (!isThrowExpression(cursor, cursor.next) || !isOwnLabel(cursor, 2, test)) return false;
    if (cursor.at(4).op !== Op.Goto && cursor.at(4).op !== Op.Label) return false;
    arm.kids[Assign.Value] = choice(test, arm.kids[Assign.Value], cursor.next);
    cursor.replace(3);
    return true;
  },
};

export const throwingSecond: StatementRule<Op.Branch> = {
  name: 'throwing second arm',
  needs: Feature.Locals,
  on: [Op.Branch],
  given: Clue.BeforeArm,
  apply(cursor, test) {
    const arm = cursor.next;
    const exit = cursor.at(2);
    if (storedLocal(arm)?.inlining !== Inlining.Free || !isOwnLabel(cursor, 3, test)) return false;
    if (!isThrowExpression(cursor, cursor.at(4)) || !landsAt(cursor, 5, exit)) return false;
    arm.kids[Assign.Value] = choice(test, cursor.at(4), arm.kids[Assign.Value]);
    dropJump(labelOf(exit));
    cursor.replace(5, arm);
    cursor.dropUnusedLabel(1);
    return true;
  },
};

export const throwAmongOperands: StatementRule<Op.Assign> = {
  name: 'throw among operands',
  needs: Feature.Branch,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.OnStack | Clue.BeforeBranch,
  apply(cursor) {
    const test = expectOp(cursor.next, Op.Branch);
    if (!isThrowExpression(cursor, cursor.at(2)) || !isOwnLabel(cursor, 3, test)) return false;
    const waiting = assignedVariable(cursor.current);
    if (waiting.loads !== 1) return false;
    // The author's variable would wait on the stack in the same way. That reads better, unless the value is too plain to need a name.
    const value = cursor.current.kids[Assign.Value];
    const isWorthNoName =
      value.op === Op.Local || value.op === Op.Const || value.op === Op.AddressOf || cursor.context.compiler.isDebugBuild;
    const use = isWorthNoName || isInConstructorCall(cursor) ? findFirstUse(cursor.at(4), waiting) : null;
    for (let level = 1; use !== null && level < use.path.length; level++) {
      const { kids, op } = use.up(level);
      const index = kids.indexOf(use.up(level - 1)) + 1;
      if (index === kids.length) {
        // This node would then run before the test, unless it is only assigned to.
        const user = use.up(level + 1);
        if (isPureNode(use.up(level)) || (user.op === Op.Assign && user.kids[Assign.Place] === use.up(level))) continue;
        return false;
      }
      const isPlain = op === Op.Assign || op === Op.Call || op === Op.New || op === Op.Binary || op === Op.Compare || op === Op.Element;
      if (
        !isPlain ||
        kids[index].type.isByRef ||
        contains(kids[index], isStackLoad) ||
        (op === Op.Assign) !== (index === 1 && op === Op.Assign)
      )
        return false;
      kids[index] = choice(test, kids[index], cursor.at(2));
      cursor.splice(1, 3, []);
      return true;
    }
    return false;
  },
};

/**
 * A pattern's variable that is only read at the start of the next statement stays on the stack, unless a `?:` holds both.
 *
 *   if (x is T t) goto A; throw e; A: return t.M();    =>    return x is T t ? t.M() : throw e;
 */
export const matchedOrThrown: StatementRule<Op.Branch> = {
  name: 'matched or thrown',
  needs: Feature.Patterns,
  on: [Op.Branch],
  given: Clue.BeforeThrow,
  apply(cursor, test) {
    const condition = test.kids[Branch.Condition];
    const exit = cursor.at(3);
    const local = condition.op === Op.Is ? designationOf(condition.kids[Is.Pattern]) : null;
    if (local?.kind !== LocalKind.Slot || local.loads !== 1 || local.addresses > 0 || !local.type.isReferenceType) return false;
    if (exit.op !== Op.Return || !isThrowExpression(cursor, cursor.next) || !isOwnLabel(cursor, 2, test)) return false;
    const { body, context } = cursor;
    if (body.isAsync || body.resultType.isByRef || context.compiler.computesConditions || context.compiler.keepsVariables) return false;
    if (findFirstUse(exit, local) === null || needsStatements(exit)) return false;
    exit.kids[Return.Value] = choice(test, exit.kids[Return.Value], cursor.next);
    cursor.replace(3);
    return true;
  },
};

function isInConstructorCall(cursor: Cursor): boolean {
  const user = cursor.at(4);
  return user.op === Op.Call && user.operand.isConstructor;
}

//   s = a; s != null ? s : b                          =>    a ?? b
//   t = a; t.HasValue ? t.GetValueOrDefault() : b     =>    a ?? b
//   t = a; if (t != null) goto L; throw e; L: Use(t)  =>    Use(a ?? throw e)

import { LanguageVersion } from '../../csharp/language.ts';
import { isNullable } from '../../csharp/type-facts.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { heldAs, jumpTo } from '../../ir/build.ts';
import { dropJump, dropLoad, retire } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable, expectOp, labelOf } from '../../ir/expect.ts';
import { isAddressOf, isLoad, isStackLoad } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Conditional, Unary } from '../../ir/parts.ts';
import { fitsUntyped, isUntyped } from '../../ir/typing.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { beforeConversion } from './binding.ts';
import { foldCoalesceAssignment } from './coalesce-assignment.ts';
import { isConversion, testsPresence, valueOrDefaultOf } from './nullables.ts';
import { absorbJump, isOwnLabel, landsAt } from './temporaries.ts';
import { isThrowExpression } from './throw-expressions.ts';

function isValueOf(node: Node, copy: Local): boolean {
  return isLoad(node, copy) || isAddressOf(valueOrDefaultOf(node), copy);
}

export function coalesce(left: Node, right: Node, type: Type): Node {
  return new Node(Op.Coalesce, type, null, [left, right]).at(left);
}

function canBeLeft({ context }: Cursor, { type }: Local): boolean {
  return type.kind !== TypeKind.Parameter || type.isReferenceType || context.settings.version >= LanguageVersion.CSharp8;
}

export const coalescingThrow: StatementRule<Op.Assign> = {
  name: 'coalesce with a throw',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedAgain | Clue.BeforeBranch,
  apply: (cursor) => cursor.at(2).op === Op.Throw && foldThrow(cursor, assignedVariable(cursor.current)),
};

export const coalescing: StatementRule<Op.Assign> = {
  name: 'coalesce',
  precedes: {
    'intermediate value': 'The copy of `a` in `a ?? b` would become the variable of `a is var x`.',
  },
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedLittle,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    const use = copy.uses === 2 && canBeLeft(cursor, copy) ? cursor.use() : null;
    const choice = use?.path.find((node) => node.op === Op.Conditional);
    if (!choice || !testsPresence(choice.kids[Conditional.Condition], copy)) return false;
    const [, whenTrue, right] = choice.kids;
    let value = whenTrue;
    while (isConversion(value)) value = value.kids[Unary.Operand];
    if (
      right.op === Op.Default ||
      !isValueOf(value, copy) ||
      (value !== whenTrue && beforeConversion(cursor.context.binder, whenTrue, value.type, whenTrue.type) !== value)
    )
      return false;
    // C# keeps a reference in a slot before it converts it to a struct, so this is another compiler's choice.
    if (copy.inlining === Inlining.Free && copy.type.isReferenceType && choice.type.isValueType) return false;
    const left = cursor.current.kids[Assign.Value];
    const type =
      value === whenTrue && isUntyped(right) && right.operand !== null && fitsUntyped(right, value.type) ? value.type : choice.type;
    // A cast between an enum and its number takes no instruction, but `??` would not make it.
    if (value === whenTrue && value.type.isEnum !== type.isEnum && isNullable(copy.type)) return false;
    choice.become(coalesce(copy.type.isReferenceType ? left : heldAs(left, copy.type), right, type));
    retire(copy);
    cursor.replace(1);
    foldCoalesceAssignment(cursor, choice);
    return true;
  },
};

/** Folds `v ?? b` where `v` is a variable of the author's that the compiler kept on the stack and gave no slot. */
export const erasedCoalesce: ExpressionRule<Op.Conditional> = {
  name: 'coalesce on an erased variable',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Conditional],
  apply({ kids, type }) {
    const [test, left, right] = kids;
    return isStackLoad(left) && left.operand.isPopped && left.type.isReferenceType && testsPresence(test, left.operand)
      ? coalesce(left, right, type)
      : null;
  },
};

/**
 * Folds `a ?? throw e` as an arm of a larger expression, where the jump goes straight to that one's end:
 * `r = s; if (s != null) goto E; throw e;`.
 */
export const keptOrThrown: StatementRule<Op.Assign> = {
  name: 'kept or thrown',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Assign],
  given: Clue.OnStack | Clue.OfVariable | Clue.BeforeBranch,
  apply(cursor, keeping) {
    const test = expectOp(cursor.next, Op.Branch);
    const thrown = cursor.at(2);
    const kept = keeping.kids[Assign.Value];
    if (!isThrowExpression(cursor, thrown) || !isStackLoad(kept)) return false;
    if (!kept.operand.isPopped || !testsPresence(test.kids[Branch.Condition], kept.operand)) return false;
    keeping.kids[Assign.Value] = new Node(Op.Conditional, kept.type, null, [test.kids[Branch.Condition], kept, thrown]).at(test);
    const landsNext = landsAt(cursor, 3, test);
    cursor.splice(1, 2, landsNext ? [] : [jumpTo(test.operand).at(test)]);
    if (landsNext) absorbJump(cursor, test);
    return true;
  },
};

/** Folds `(Base)a ?? b`. The compiler passes the left operand through a slot, so that the IL verifier sees the result's type. */
export const castOperand: StatementRule<Op.Assign> = {
  name: 'cast operand of coalesce',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot | Clue.UsedOnce,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    const use = value.type !== copy.type && copy.type.isReferenceType ? cursor.use() : null;
    if (use?.up(1).op !== Op.Coalesce) return false;
    use.replace(0, heldAs(value, copy.type));
    retire(copy);
    cursor.replace(1);
    return true;
  },
};

function foldThrow(cursor: Cursor, copy: Local): boolean {
  const test = cursor.next;
  const thrown = cursor.at(2);
  if (
    !isOwnLabel(cursor, 3, test) ||
    !testsPresence(test.kids[Branch.Condition], copy) ||
    !isThrowExpression(cursor, thrown) ||
    !canBeLeft(cursor, copy)
  )
    return false;
  const saving = cursor.current;
  const left = saving.kids[Assign.Value];
  if (copy.inlining === Inlining.Free) {
    // The value is popped on the way to the `throw` if the compiler made the copy, but not if it is the author's variable.
    if (!copy.isPopped) return false;
    dropLoad(copy);
    saving.kids[Assign.Value] = coalesce(left, thrown, copy.type);
    cursor.splice(1, 3, []);
  } else {
    const use = copy.uses === 2 ? findFirstUse(cursor.at(4), copy) : null;
    const level = isNullable(copy.type) ? 2 : 0;
    const value = use?.up(level) ?? NOP;
    if (use === null || !isValueOf(value, copy) || (use.up(level + 1).op === Op.AddressOf && !use.up(level + 1).has(Flag.Temporary)))
      return false;
    use.replace(level, coalesce(heldAs(left, copy.type), thrown, value.type));
    retire(copy);
    cursor.replace(4);
  }
  dropJump(labelOf(test));
  return true;
}

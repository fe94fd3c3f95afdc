// Recovers `op=`, `++` and `--` where the compiler evaluates the target's operands once and saves them. Where it saves nothing,
// `x += 1` gives the same IL as `x = x + 1`, and the emitter shortens that.
//
//   s = &a[i]; *s = *s + y;               =>    a[i] += y;
//   t = s.P; s.P = t + 1; Use(t);         =>    Use(s.P++);
//   t = s.P + 1; s.P = t; Use(t);         =>    Use(++s.P);

import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { compound, isCompoundable, leftOperand, stepOf } from '../../ir/compound.ts';
import { dropLoad, retire } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isLoad, isStackLoad, isThis } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { CompoundFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Instance } from '../../ir/parts.ts';
import { isPlace } from '../../ir/places.ts';
import { wasField } from '../../ir/temporaries.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { supply } from './assignments.ts';
import { Target } from './targets.ts';

function isSettled(node: Node): boolean {
  return node.op === Op.Const || (node.op === Op.Local && (isThis(node) || node.operand.stores === 1));
}

export const compoundAssignment: StatementRule<Op.Assign> = {
  name: 'compound assignment',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedLittle,
  apply(cursor, saving) {
    const saved = assignedVariable(saving);
    if (saved.loads !== 2 || saved.addresses > 0) return false;
    const use = saved.inlining === Inlining.Free ? cursor.use() : findFirstUse(cursor.next, saved, isSettled);
    if (use === null || use.up(2).op !== Op.Assign || use.up(2).kids[Assign.Place] !== use.up(1)) return false;
    const assignment = use.up(2);
    const [place, value] = assignment.kids;
    const target = Target.match(cursor, place, leftOperand(value), 0);
    if (target === null || !savesAsCompiled(cursor, target, saved) || !isCompoundable(place, value, cursor.context)) return false;
    if (target.savedCount > 0) cursor.replaceAndRevisit(2, [saving, cursor.next]);
    assignment.become(compound(target.take(cursor), value, 0));
    return true;
  },
};

/**
 * Whether the target's operands are saved as the compiler would save them. It keeps a receiver on the stack where it can, so one in a
 * slot is the author's variable, as is a `ref` to a field of a class.
 */
function savesAsCompiled(cursor: Cursor, { place, savedCount }: Target, saved: Local): boolean {
  const [receiver] = place.kids;
  // Mono's compiler saves every receiver in a slot.
  if (place.op === Op.Property && cursor.context.compiler.isForeign) return true;
  if (place.op !== Op.Deref)
    return isStackLoad(receiver) || isThis(receiver) || savedCount > 1 || (receiver.type.isByRef && place.constrained !== null);
  const value = cursor.current.kids[Assign.Value];
  const referred = value.op === Op.AddressOf ? value.kids[AddressOf.Place] : NOP;
  return (
    saved.inlining === Inlining.Free &&
    referred.op !== Op.Local &&
    (referred.op !== Op.Field ||
      cursor.context.compiler.copiesSubjects ||
      (referred.operand.owner.isValueType && !referred.operand.isStatic))
  );
}

export const increment: StatementRule<Op.Assign> = {
  name: 'increment',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.BeforeAssign,
  apply(cursor) {
    const kept = assignedVariable(cursor.current);
    const first = cursor.current.kids[Assign.Value];
    if (kept.uses > 2 || kept.loads === 0) return false;
    const [place, second] = cursor.next.kids;
    const isPostfix = isPlace(first);
    const operation = isPostfix ? second : first;
    if (!isLoad(isPostfix ? leftOperand(second) : second, kept) || kept.type !== place.type || stepOf(operation, place.type) === null)
      return false;
    const target = Target.match(cursor, place, isPostfix ? first : leftOperand(first), -1);
    if (target === null || !keepsAsCompiled(cursor, kept, target, isPostfix) || !isCompoundable(place, operation, cursor.context))
      return false;
    const step = compound(place, operation, CompoundFlag.Steps | (isPostfix ? Flag.Postfix : 0));
    const isUsed = kept.uses === 2;
    const staysOnStack = isUsed && kept.inlining === Inlining.Free;
    if (isUsed && !staysOnStack && !supply(cursor, 2, kept, step)) return false;
    step.kids[Assign.Place] = target.take(cursor);

    if (staysOnStack) {
      dropLoad(kept);
      cursor.current.kids[Assign.Value] = step;
      cursor.splice(1, 1, []);
      return true;
    }
    retire(kept);
    cursor.replace(2, ...(isUsed ? [] : [step]));
    return true;
  },
};

/** Whether the compiler would keep the old or new value of this target in such a variable. */
function keepsAsCompiled(cursor: Cursor, kept: Local, { place, isWaiting }: Target, isPostfix: boolean): boolean {
  const { body } = cursor;
  const isLikeField = place.op === Op.Local ? wasField(place.operand, body) : place.kids.length > 0;
  if (kept.inlining === Inlining.Free) return isPostfix && kept.uses === 2 && !isLikeField;
  if (place.op === Op.Field || place.op === Op.Deref)
    return (
      kept.uses === 2 &&
      (isWaiting ||
        (isLikeField && isStackLoad(place.kids[Instance.Receiver])) ||
        (place.op === Op.Deref && cursor.context.compiler.updatesThroughAddresses))
    );
  return isLikeField;
}

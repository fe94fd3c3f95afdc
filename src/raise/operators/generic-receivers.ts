// A call on a value of a type parameter goes through the receiver's address, and reads the reference only after the arguments have
// run. They might change it, so if `T` is a class at run time, the compiler first copies the receiver. A `?.` then tests that copy.
//
//   t = default(T); r = s; if ((object)t == null) { u = *s; r = &u; }    =>    r = s;

import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { dereference, load } from '../../ir/build.ts';
import { addLoad, countAsAddressed, dropJump, dropLoad, dropStore, retire } from '../../ir/counts.ts';
import { assignedVariable, labelOf, variableOf } from '../../ir/expect.ts';
import { comparedWithNull, isAddressOf, isLoad, storedLocal, storedValue, withoutBox } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Branch, Deref, Instance, Unary } from '../../ir/parts.ts';
import { TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { isOwnLabel, landsAt } from './temporaries.ts';

function testedByBranch(test: Node): Node {
  const boxed = test.op === Op.Branch ? comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual) : NOP;
  return boxed.op === Op.Box && boxed.operand.kind === TypeKind.Parameter ? boxed.kids[Unary.Operand] : NOP;
}

/** The `u` in `u = *source; receiver = &u`. */
function copyAt(cursor: Cursor, distance: number, source: Node, receiver: Local): Local | null {
  const copy = cursor.temporaryAt(distance);
  const value = copy ? cursor.at(distance).kids[Assign.Value] : NOP;
  const isCopy = copy !== null && value.op === Op.Deref && source.op === Op.Local && isLoad(value.kids[Deref.Address], source.operand);
  return isCopy && receiver.inlining === Inlining.Free && isAddressOf(storedValue(cursor.at(distance + 1), receiver), copy) ? copy : null;
}

export const copiedReceiver: StatementRule<Op.Assign> = {
  name: 'copied receiver',
  needs: Feature.Branch,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedOnce | Clue.OfDefault | Clue.BeforeAssign,
  apply(cursor) {
    const probe = assignedVariable(cursor.current);
    const keeping = cursor.next;
    const receiver = storedLocal(keeping);
    const test = cursor.at(2);
    if (receiver === null || !isLoad(testedByBranch(test), probe)) return false;
    const copy = copyAt(cursor, 3, keeping.kids[Assign.Value], receiver);
    if (copy === null) return false;
    const nullTest = cursor.at(5);
    const tested =
      nullTest.op === Op.Branch && nullTest.kids[Branch.Condition].op === Op.Compare
        ? nullTest.kids[Branch.Condition].kids[Binary.Left]
        : NOP;
    const isConditional = copy.loads === 1 && isLoad(withoutBox(tested), copy);
    // If `T` is a value type at run time, the null test of `?.` is skipped too.
    const skipsTest =
      isConditional &&
      (nullTest.kids[Branch.Condition].operand === Operator.NotEqual ? nullTest.operand === test.operand : landsAt(cursor, 6, test));
    if (isConditional ? !skipsTest : copy.uses !== 1 || !landsAt(cursor, 5, test)) return false;
    if (isConditional) {
      tested.kids[Unary.Operand] = dereference(load(receiver));
      addLoad(receiver);
    }
    dropLoad(variableOf(keeping.kids[Assign.Value]));
    dropStore(receiver);
    dropJump(labelOf(test));
    retire(probe);
    retire(copy);
    cursor.replace(5, keeping);
    cursor.dropUnusedLabel(isConditional ? 2 : 1);
    if (isConditional) cursor.replaceAndRevisit(2, [keeping, nullTest]);
    return true;
  },
};

/**
 * The same choice for the receiver of a compound assignment, where it is an `if` with an `else`: the copy's address, or the
 * original's.
 */
export const chosenReceiver: StatementRule<Op.Branch> = {
  name: 'chosen receiver',
  needs: Feature.Branch,
  on: [Op.Branch],
  given: Clue.TestsNull | Clue.BeforeAssign,
  apply(cursor, test) {
    if (testedByBranch(test).op !== Op.Default) return false;
    const exit = cursor.at(3);
    const keeping = cursor.at(5);
    const receiver = storedLocal(keeping);
    const copy = receiver && copyAt(cursor, 1, keeping.kids[Assign.Value], receiver);
    if (!receiver || copy?.uses !== 1 || exit.op !== Op.Goto || !isOwnLabel(cursor, 4, test) || !landsAt(cursor, 6, exit)) return false;
    dropLoad(variableOf(keeping.kids[Assign.Value]));
    dropStore(receiver);
    dropJump(test.operand);
    dropJump(exit.operand);
    retire(copy);
    const source = cursor.temporaryAt(-1);
    if (source?.uses === 1 && isLoad(keeping.kids[Assign.Value], source)) {
      keeping.kids[Assign.Value] = cursor.takePrevious().kids[Assign.Value];
      retire(source);
    }
    cursor.replace(6, keeping);
    cursor.dropUnusedLabel(1);
    return true;
  },
};

/** Where `T` is known to be a class the copy is always made: `t = x; (&t).P++`. */
export const copiedClassReceiver: StatementRule<Op.Assign> = {
  name: 'copied class receiver',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedOnce | Clue.Addressed,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    const use = copy.type.kind === TypeKind.Parameter && copy.type.isReferenceType ? cursor.use() : null;
    if (!use || use.up(2).constrained !== copy.type || use.up(2).kids[Instance.Receiver] !== use.up(1)) return false;
    use.replace(0, cursor.current.kids[Assign.Value]);
    countAsAddressed(cursor.current.kids[Assign.Value]);
    retire(copy);
    cursor.replace(1);
    return true;
  },
};

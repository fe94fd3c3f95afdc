// Mono's compiler saves the operands and the old value of a target as it first evaluates them. Roslyn's order is the same.
//
//   (t = a)[u = i] = (v = t[u]) + 1;    =>    t = a; u = i; v = t[u]; t[u] = v + 1;

import { Feature } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { coreOf, leftOperand, stepOf } from '../../ir/compound.ts';
import { addLoad } from '../../ir/counts.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isLoad, isStackLoad, sameTree, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary } from '../../ir/parts.ts';
import { isTemporary, wasField } from '../../ir/temporaries.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';

export const savedWhileRead: StatementRule<Op.Assign> = {
  name: 'operands saved in passing',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.Updates,
  apply(cursor, statement) {
    const [place, value] = statement.kids;
    const isHoisted = place.op === Op.Local && wasField(place.operand, cursor.body);
    const left = place.kids.length > 0 || isHoisted ? leftOperand(value) : NOP;
    if (left === NOP) return false;
    const old = storedLocal(left);
    const read = old ? left.kids[Assign.Value] : left;
    if (read.op !== place.op || read.kids.length !== place.kids.length) return false;
    const saves = (operand: Node, i: number): boolean => {
      const saved = storedLocal(operand);
      return saved?.uses === 1 && isLoad(read.kids[i], saved) && isTemporary(saved);
    };
    const isStable = (operand: Node, i: number): boolean =>
      (isStackLoad(operand) || operand.op === Op.Const || (operand.op === Op.Local && operand.type.isByRef)) &&
      sameTree(operand, read.kids[i]);
    if (!place.kids.every((operand, i) => saves(operand, i) || isStable(operand, i))) return false;
    const keepsOld = old?.uses === 1 && isTemporary(old) && coreOf(value).kids[Binary.Left] === left && stepOf(value, place.type) !== null;
    const earlier = place.kids.filter(saves);
    if (old ? !keepsOld : earlier.length === 0) return false;
    const hoist = (assignment: Node): Node => {
      addLoad(assignedVariable(assignment));
      return load(assignedVariable(assignment));
    };
    place.kids = place.kids.map((operand) => (earlier.includes(operand) ? hoist(operand) : operand));
    if (old) coreOf(value).kids[Binary.Left] = hoist(left);
    cursor.replaceAndRevisit(1, [...earlier, ...(old ? [left] : []), statement]);
    return true;
  },
};

/** The same for a variable that a closure or state machine holds: `n = (v = n) + 1`. */
export const hoistedWhileRead: StatementRule<Op.Assign> = {
  ...savedWhileRead,
  name: 'old value saved in passing',
  isFor: ({ compiler }) => compiler.isForeign,
  given: Clue.Variable,
};

// An instance operator returns nothing, so where its result is used it is called on a copy of the target.
//
//   s = h; s.op_AdditionAssignment(1); Use(s);              =>    Use(h += 1);
//   t = v; t.op_IncrementAssignment(); v = t; Use(t);       =>    Use(++v);

import { LanguageVersion } from '../../csharp/language.ts';
import { operatorByMethodName } from '../../csharp/operators.ts';
import { Feature, Inlining, LocalKind } from '../../ir/body.ts';
import { addressOf } from '../../ir/build.ts';
import { addAddress } from '../../ir/counts.ts';
import { assignedVariable, expectOp } from '../../ir/expect.ts';
import { isLoad, isVariable, localOf, sameTree } from '../../ir/match.ts';
import { Node, Op } from '../../ir/node.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import { isSimpleTarget } from '../../ir/places.ts';
import { isReadOnlyPlace } from '../../ir/read-only.ts';
import { contains } from '../../ir/walk.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';
import { supply } from './assignments.ts';

export const inPlaceValue: StatementRule<Op.Assign> = {
  name: 'instance operator as a value',
  needs: Feature.Locals,
  construct: 'operators',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedLittle | Clue.BeforeCall,
  apply(cursor) {
    const call = expectOp(cursor.next, Op.Call);
    if (!call.operand.isSpecialName || !operatorByMethodName(call.operand.name)?.isInstance || call.operand.isStatic) return false;
    if (cursor.context.settings.version < LanguageVersion.CSharp14) return false;
    const copy = assignedVariable(cursor.current);
    const target = cursor.current.kids[Assign.Value];
    if (localOf(call.kids[Instance.Receiver]) !== copy || !isVariable(target) || isReadOnlyPlace(target, cursor.body)) return false;
    const isStruct = copy.type.isValueType;
    const back = cursor.at(2);
    const isStoredBack =
      back.op === Op.Assign &&
      isLoad(back.kids[Assign.Value], copy) &&
      isSimpleTarget(back.kids[Assign.Place], target) &&
      sameTree(back.kids[Assign.Place], target);
    const isCopy = isStruct
      ? copy.uses === 3 && isStoredBack && !contains(target, (node) => node.op === Op.Local && node.operand.inlining === Inlining.Free)
      : copy.uses === 2 && copy.inlining === Inlining.Free;
    if (!isCopy || (target.op === Op.Local && target.operand.kind === LocalKind.This)) return false;
    const made = new Node(Op.Call, copy.type, call.operand, [isStruct ? addressOf(target) : target, ...call.kids.slice(1)])
      .with(call.flags)
      .at(call);
    const length = isStruct ? 3 : 2;
    if (!supply(cursor, length, copy, made)) return false;
    if (isStruct && target.op === Op.Local) addAddress(target.operand);
    cursor.replace(length);
    return true;
  },
};

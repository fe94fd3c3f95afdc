// A filter is one expression in C#. Statements that no rule joined become one here, since a filter cannot move to its handler.
//
//   x = a; if (c) { r = b; } else { r = false; } endfilter r    =>    (x = a) is var _ && (c ? b : false)

import { Operator } from '../../csharp/operators.ts';
import { block, constant, logical } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { variableOf } from '../../ir/expect.ts';
import { intrinsic } from '../../ir/intrinsics.ts';
import { comparedWithNull, isLoad, storedLocal } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { Assign, Branch, If, Unary } from '../../ir/parts.ts';
import { declarationPattern } from '../../ir/patterns.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { conditional } from '../flow/conditions.ts';

/** The condition that a filter's statements compute, or their Block where C# cannot say it. */
export function filterCondition(statements: Node[], context: Context): Node {
  const end = statements.at(-1) ?? NOP;
  const bool = context.system.type(Known.Boolean);
  if (end.op !== Op.EndFilter) return block(statements);
  const before = statements.slice(0, -1);
  if (before.every(isStraight)) return valueAfter(before, end.kids[Branch.Condition], bool);
  return logical(Op.AndAlso, intrinsic('effect', bool, [block(before)]), end.kids[Branch.Condition], bool);
}

function isStraight(node: Node): boolean {
  return node.op === Op.If ? node.kids[If.Then].kids.every(isStraight) && node.kids[If.Else].kids.every(isStraight) : node.op < Op.Block;
}

/** One expression that runs the statements and then gives `result`. */
function valueAfter(statements: readonly Node[], result: Node, bool: Type): Node {
  let value = result;
  for (let i = statements.length - 1; i >= 0; i--) {
    const node = statements[i];
    const isOnlyRead = value.op === Op.Local && value.operand.uses === 1 && isUnnamed(value.operand);
    if (isOnlyRead && storedLocal(node) === value.operand) value = node.kids[Assign.Value];
    else if (node.op === Op.If) {
      const isChosen = isOnlyRead && [node.kids[If.Then], node.kids[If.Else]].every((arm) => decides(arm, value));
      const [whenTrue, whenFalse] = [node.kids[If.Then], node.kids[If.Else]].map((arm) =>
        valueAfter(arm.kids, isChosen ? value : constant(1, bool), bool),
      );
      const choice = conditional(node.kids[If.Condition], whenTrue, whenFalse, bool);
      value = isChosen ? choice : logical(Op.AndAlso, choice, value, bool);
    } else if (!isInlined(node, value)) value = logical(Op.AndAlso, intrinsic('effect', bool, [node]), value, bool);
  }
  return value;
}

/** Moves an assignment to where the condition first reads its variable, as a pattern if that is a test of `x as T`. */
function isInlined(node: Node, condition: Node): boolean {
  const local = storedLocal(node);
  const use = local && condition.op !== Op.Local && !local.type.isByRef ? findFirstUse(condition, local) : null;
  if (!local || !use || use.up(1).op === Op.AddressOf) return false;
  const value = node.kids[Assign.Value];
  const isTested = comparedWithNull(use.up(1), Operator.NotEqual) === use.up(0) && use.path.slice(2).every(({ op }) => op === Op.AndAlso);
  if (isTested && value.op === Op.As && value.operand === local.type && local.stores === 1 && local.whole.parts === 1)
    use.replace(1, new Node(Op.Is, use.up(1).type, null, [value.kids[Unary.Operand], declarationPattern(local.type, local)]));
  else use.replace(0, node);
  return true;
}

/** Whether every way through the block ends by storing the variable. */
function decides({ kids }: Node, variable: Node): boolean {
  const last = kids.at(-1) ?? NOP;
  if (last.op === Op.If) return decides(last.kids[If.Then], variable) && decides(last.kids[If.Else], variable);
  return last.op === Op.Assign && isLoad(last.kids[Assign.Place], variableOf(variable));
}

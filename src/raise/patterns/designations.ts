// `t = x as T` always sets `t`, but `x is T t` only where it holds.

import { Operator } from '../../csharp/operators.ts';
import { type Label, type Local, LocalKind } from '../../ir/body.ts';
import { endsFlatFlow, isLoad, storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { forEachJump, mentions } from '../../ir/walk.ts';
import type { Cursor } from '../cursor.ts';
import type { Use } from '../evaluation-order.ts';

/** Whether the variable that the current statement sets is only read where its test against null, `level` above `use`, has passed. */
export function isSetWhereUsed(cursor: Cursor, use: Use, level: number, local: Local): boolean {
  // What each enclosing expression gives when the variable is null, for as long as that is known.
  let whenNull: boolean | null = use.up(level).operand === Operator.Equal;
  let stored: boolean | null = null;
  for (let i = level + 1; i < use.path.length; i++) {
    const { op, kids } = use.path[i];
    if (op === Op.Branch) break;
    if (op === Op.Assign && i === use.path.length - 1) stored = whenNull;
    let evaluated: readonly Node[] = kids.slice(kids.indexOf(use.path[i - 1]) + 1);
    if (whenNull !== null && op === Op.Not) whenNull = !whenNull;
    else if (whenNull !== null && op === (whenNull ? Op.OrElse : Op.AndAlso)) evaluated = [];
    else {
      if (whenNull !== null && op === Op.Conditional) evaluated = [kids[whenNull ? 1 : 2]];
      whenNull = null;
    }
    if (evaluated.some((kid) => mentions(kid, local) > 0)) return false;
  }
  const user = cursor.at(1);
  let last = 1;
  for (let left = local.uses + local.stores - 1 - mentions(user, local); left > 0; left -= mentions(cursor.at(last), local))
    if (++last >= cursor.remaining) return false;
  if (last === 1) return true;

  const unset = new Set<Label>();
  const note = (label: Label): undefined => void unset.add(label);
  const test = user.op === Op.Assign && stored !== null ? branchOn(cursor, stored) : null;
  const jump = cursor.at(test?.distance ?? 1);
  if (test) whenNull = test.jumps;
  const isBranch = jump.op === Op.Branch;
  if (!isBranch || whenNull !== false) forEachJump(jump, note);
  for (let size = -1; size !== unset.size; ) {
    size = unset.size;
    const fallsUnset = !endsFlatFlow(jump) && !(isBranch && whenNull === true);
    let isUnset = false;
    let hasLabels = false;
    for (let i = 2; i <= last || (hasLabels && i < cursor.remaining); i++) {
      const node = cursor.at(i);
      if (i === (test?.distance ?? 1) + 1) isUnset ||= fallsUnset;
      if (node.op === Op.Label) {
        hasLabels = true;
        isUnset ||= unset.has(node.label);
      } else if (isUnset) {
        if (i <= last && mentions(node, local) > 0) return false;
        forEachJump(node, note);
        isUnset = !endsFlatFlow(node);
      }
    }
  }
  return true;
}

/** A Debug build computes a whole condition before it branches. Finds the branch on what the next statement stores, and its way for `value`. */
function branchOn(cursor: Cursor, value: boolean): { readonly distance: number; readonly jumps: boolean } | null {
  let holder = storedLocal(cursor.at(1));
  let target: unknown = null;
  for (let distance = 2; holder?.kind === LocalKind.Stack && distance < cursor.remaining; distance++) {
    const node = cursor.at(distance);
    if (node.op === Op.Label && node.operand === target) target = null;
    if (target !== null || node.op === Op.Label) continue;
    if (node.op === Op.Goto) target = node.operand;
    else if (node.op === Op.Branch) {
      const isNegated = node.kids[0].op === Op.Not;
      return isLoad(isNegated ? node.kids[0].kids[0] : node.kids[0], holder) ? { distance, jumps: value !== isNegated } : null;
    } else holder = node.op === Op.Assign && isLoad(node.kids[1], holder) ? storedLocal(node) : null;
  }
  return null;
}

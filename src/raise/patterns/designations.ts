// `t = x as T` always sets `t`, but `x is T t` only where it holds.

import { Operator } from '../../csharp/operators.ts';
import type { Label, Local } from '../../ir/body.ts';
import { endsFlatFlow } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { forEachJump, mentions } from '../../ir/walk.ts';
import type { Cursor } from '../cursor.ts';
import type { Use } from '../evaluation-order.ts';

/** Whether the variable that the current statement sets is only read where its test against null, `level` above `use`, has passed. */
export function isSetWhereUsed(cursor: Cursor, use: Use, level: number, local: Local): boolean {
  // What each enclosing expression gives when the variable is null, for as long as that is known.
  let whenNull: boolean | null = use.up(level).operand === Operator.Equal;
  for (let i = level + 1; i < use.path.length; i++) {
    const { op, kids } = use.path[i];
    if (op === Op.Branch) break;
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
  const isBranch = user.op === Op.Branch;
  if (!isBranch || whenNull !== false) forEachJump(user, note);
  for (let size = -1; size !== unset.size; ) {
    size = unset.size;
    let isUnset = !endsFlatFlow(user) && !(isBranch && whenNull === true);
    let hasLabels = false;
    for (let i = 2; i <= last || (hasLabels && i < cursor.remaining); i++) {
      const node = cursor.at(i);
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

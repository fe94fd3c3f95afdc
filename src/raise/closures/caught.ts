// A captured exception variable is set through a temporary. Storing a field needs the closure below the value on the stack, but a
// handler starts with only the exception there.
//
//   catch { t = caught; error = t; … }    =>    catch { error = caught; … }

import { type Body, Inlining } from '../../ir/body.ts';
import { closureOfVariable, routineOf } from '../../ir/closures.ts';
import { retire } from '../../ir/counts.ts';
import { isLoad, isSingleStore, isStackLoad, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Catch } from '../../ir/parts.ts';
import { holdsBlocks, walk } from '../../ir/walk.ts';

export function storeCaughtDirectly(body: Body): void {
  if (!routineOf(body)?.owned.length) return;
  walk(body.root, (node) => {
    if (node.op === Op.Catch) skipTemporary(node.kids[node.kids[Catch.Filter].op === Op.Block ? 1 : 2].kids);
    return holdsBlocks(node);
  });
}

function skipTemporary(list: Node[]): void {
  const index = list.findIndex((node) => node.op === Op.Assign && storedLocal(node)?.inlining !== Inlining.Free);
  const temporary = index < 0 ? null : storedLocal(list[index]);
  if (temporary === null || !isSingleStore(temporary) || temporary.uses !== 1) return;
  const caught = list[index].kids[Assign.Value];
  const fill = list[index + 1] ?? NOP;
  const variable = storedLocal(fill);
  const closure = variable && closureOfVariable.get(variable);
  if (!closure || closure.isOutermost || !isLoad(fill.kids[Assign.Value], temporary) || (caught.op !== Op.Caught && !isStackLoad(caught)))
    return;
  const start = list[0].kids[Assign.Value]?.offset ?? -1;
  const isOwnScope = closure.offset < 0 || (closure.offset >= start && closure.offset < list[index].offset);
  if (!isOwnScope) return;
  fill.kids[Assign.Value] = caught;
  retire(temporary);
  list.splice(index, 1);
}

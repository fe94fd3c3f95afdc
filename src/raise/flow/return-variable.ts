// Visual Basic gives a function one variable for its result, and one `ret`. The author can name that variable too, so each store is
// judged by itself, and those that stay keep the `return` at the end.
//
//   r = value; goto End; … End: return r;    =>    return value; … End: return r;

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { dropStore } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Return } from '../../ir/parts.ts';
import { flatBlocks, mentions } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';
import { Destinations } from './flat-list.ts';
import { tidyJumps } from './jumps.ts';

export const returnVariable: Pass = {
  name: 'return variable',
  needs: Feature.Locals,
  isFor: (context) => context.compiler.returnsThroughVariable,
  run: returnAtStores,
};

/** What may see the variable between a store and the `return`. */
enum Risk {
  None,
  /** There is a `catch` around the store, which matters once there is a `finally` inside that. */
  InCatching,
  /** A `finally` may throw to a handler that goes on to use the variable. */
  Caught,
  /** A `finally` may read or change the variable. */
  Finally,
}

function returnAtStores(body: Body): void {
  const list = body.root.kids;
  const end = list.findLastIndex(({ op }) => op === Op.Return);
  const returned = list[end]?.kids[Return.Value] ?? NOP;
  if (returned.op !== Op.Local) return;
  const result = returned.operand;
  if (result.isParameter || result.isCaptured || result.type !== body.resultType || result.type.isByRef) return;
  const destinations = new Destinations();
  for (const { kids } of flatBlocks(body)) destinations.note(kids);

  const exits = new Map<Node, Risk>();
  let entries = 0;
  const visit = ({ kids }: Node, risk: Risk): void => {
    for (const [i, node] of kids.entries()) {
      if (node.op === Op.Try) for (const part of node.kids) visit(part.op === Op.Block ? part : part.lastKid, riskIn(node, risk, result));
      if (storedLocal(node) !== result) continue;
      const next = kids[i + 1] ?? NOP;
      if (next !== list[end] && ((next.op !== Op.Goto && next.op !== Op.Label) || destinations.of(next.operand).landing !== list[end]))
        continue;
      exits.set(node, risk);
      if (next.operand === list[end - 1].operand) entries++;
    }
  };
  visit(body.root, Risk.None);
  if (exits.size === 0) return;

  // If every way to the `return` stores first, and nothing else reads the variable, no handler can see an earlier value.
  const ways = list[end - 1].op === Op.Label ? labelOf(list[end - 1]).uses + (endsFlatFlow(list[end - 2] ?? NOP) ? 0 : 1) : -1;
  const highest = result.uses === 1 && entries === ways ? Risk.Caught : Risk.InCatching;
  for (const [store, risk] of exits) {
    if (risk > highest) continue;
    dropStore(result);
    store.become(statement(Op.Return, [store.kids[Assign.Value]]));
  }
  tidyJumps(body);
}

function riskIn({ kids }: Node, outer: Risk, result: Local): Risk {
  const handler = kids[kids.length - 1];
  if (handler.op !== Op.Finally) return Math.max(outer, Risk.InCatching);
  if (result.addresses > 0 || mentions(handler, result) > 0) return Risk.Finally;
  return outer === Risk.InCatching ? Risk.Caught : outer;
}

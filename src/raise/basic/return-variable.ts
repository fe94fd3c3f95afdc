// Visual Basic gives a function one variable for its result, and one `ret`. The author can name that variable too, so each store is
// judged by itself, and those that stay keep the `return` at the end.
//
//   r = value; goto End; … End: return r;    =>    return value; … End: return r;

import { type Body, Feature, type Local, LocalKind } from '../../ir/body.ts';
import { statement } from '../../ir/build.ts';
import { dropStore } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Return, Try } from '../../ir/parts.ts';
import { flatBlocks, mentions } from '../../ir/walk.ts';
import { Destinations } from '../flow/flat-list.ts';
import { tidyJumps } from '../flow/jumps.ts';
import type { Pass } from '../pass.ts';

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
  /** A `finally` or a call may throw to a handler that goes on to use the variable. */
  Caught,
  /** A `finally` may read or change the variable. */
  Finally,
}

interface Exit {
  readonly store: Node;
  /** What comes between the store of a constant and the jump, as `ClearProjectError()` does at the end of a `Catch`. */
  readonly call: Node | null;
  readonly risk: Risk;
}

function isPlainCall({ op, kids }: Node): boolean {
  return op === Op.Call && kids.length === 0;
}

function returnAtStores(body: Body): void {
  const list = body.root.kids;
  const end = list.findLastIndex(({ op }) => op === Op.Return);
  const returned = list[end]?.kids[Return.Value] ?? NOP;
  if (returned.op !== Op.Local) return;
  const result = returned.operand;
  // A value on the stack is that of a `?:` or `??`, which is folded as a whole.
  if (result.kind === LocalKind.Stack) return;
  if (result.isParameter || result.isCaptured || result.type !== body.resultType || result.type.isByRef) return;
  const destinations = new Destinations();
  for (const { kids } of flatBlocks(body)) destinations.note(kids);

  const exits: Exit[] = [];
  let entries = 0;
  const visit = ({ kids }: Node, risk: Risk): void => {
    for (const [i, node] of kids.entries()) {
      if (node.op === Op.Try) {
        visit(node.kids[Try.Body], riskIn(node, risk, result));
        for (const handler of node.kids.slice(Try.FirstHandler)) visit(handler.lastKid, risk);
      }
      if (storedLocal(node) !== result) continue;
      const isDelayed = node.kids[Assign.Value].op === Op.Const && isPlainCall(kids[i + 1] ?? NOP) && result.addresses === 0;
      const next = kids[i + (isDelayed ? 2 : 1)] ?? NOP;
      if (next !== list[end] && ((next.op !== Op.Goto && next.op !== Op.Label) || destinations.of(next.operand).landing !== list[end]))
        continue;
      exits.push({ store: node, call: isDelayed ? kids[i + 1] : null, risk: isDelayed && risk === Risk.InCatching ? Risk.Caught : risk });
      if (next.operand === list[end - 1].operand) entries++;
    }
  };
  visit(body.root, Risk.None);
  if (exits.length === 0) return;

  // If every way to the `return` stores first, and nothing else reads the variable, no handler can see an earlier value.
  const ways = list[end - 1].op === Op.Label ? labelOf(list[end - 1]).uses + (endsFlatFlow(list[end - 2] ?? NOP) ? 0 : 1) : -1;
  const highest = result.uses === 1 && entries === ways ? Risk.Caught : Risk.InCatching;
  for (const { store, call, risk } of exits) {
    if (risk > highest) continue;
    dropStore(result);
    const early = statement(Op.Return, [store.kids[Assign.Value]]).at(store);
    if (call) store.become(call);
    (call ?? store).become(early);
  }
  tidyJumps(body);
}

function riskIn({ kids }: Node, outer: Risk, result: Local): Risk {
  const handler = kids[kids.length - 1];
  if (handler.op !== Op.Finally) return Math.max(outer, Risk.InCatching);
  if (result.addresses > 0 || mentions(handler, result) > 0) return Risk.Finally;
  return outer === Risk.InCatching ? Risk.Caught : outer;
}

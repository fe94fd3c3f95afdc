// C# has no fault handler. A `catch` that rethrows would run it before the filters further out, so it becomes a `finally`.
//
//   try { …; leave L; } fault { F(); }    =>    faulted = true; try { …; faulted = false; goto L; } finally { if (faulted) F(); }

import { type Body, Feature, type Label, LocalKind } from '../../ir/body.ts';
import { branch, constant, jumpTo, labelAt, load, negate, store } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { recount } from '../../ir/counts.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Finally } from '../../ir/parts.ts';
import { blocksIn, expand, forEachJump, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { tidyJumps } from '../flow/jumps.ts';
import type { Pass } from '../pass.ts';

export const faultHandlers: Pass = {
  name: 'fault handlers',
  needs: Feature.Finally,
  run(body, context) {
    let isChanged = false;
    for (const block of blocksIn(body.root)) {
      if (!block.kids.some(hasFault)) continue;
      block.kids = expand(block.kids, (node) => (hasFault(node) ? asFinally(node, body, context) : node));
      isChanged = true;
    }
    if (!isChanged) return;
    body.features |= Feature.Locals | Feature.Branch;
    recount(body);
    tidyJumps(body);
  },
};

function hasFault(node: Node): boolean {
  return node.op === Op.Try && node.lastKid.op === Op.Fault;
}

function asFinally(node: Node, body: Body, { system }: Context): Node[] {
  const [guarded, handler] = node.kids;
  const faulted = body.addLocal(LocalKind.Slot, system.type(Known.Boolean));
  faulted.name = 'faulted';
  const set = (value: number): Node => store(faulted, constant(value, system.type(Known.Int32)));

  // Every jump out goes through the end of the try block and clears the flag there. Clearing it at the jump would be too early, since
  // an inner `finally` may still throw.
  const inside = new Set<Label>();
  walk(guarded, (inner) => inner.op !== Op.Label || inside.add(inner.operand));
  const exits = new Map<Label, Label>();
  forEachJump(guarded, (label, jump) => {
    if (inside.has(label)) return undefined;
    if (guarded.kids.includes(jump)) jump.flags &= ~Flag.Leave;
    const exit = exits.get(label) ?? body.addLabel();
    exits.set(label, exit);
    return exit;
  });
  for (const [label, exit] of exits) guarded.kids.push(labelAt(exit), set(0), jumpTo(label).with(Flag.Leave));

  const end = body.addLabel();
  handler.op = Op.Finally;
  handler.kids[Finally.Body].kids = [branch(negate(load(faulted)), end), ...handler.kids[Finally.Body].kids, labelAt(end)];
  return [set(1), node];
}

// F# may call another constructor in each arm of a `match`. C# calls it once, so the arms only choose the arguments.
//
//   if (c) { this(a, null); return; } this(a, F()); return;    =>    s = c ? null : F(); this(a, s);

import { type Body, Feature, LocalKind } from '../../ir/body.ts';
import { clone, jumpTo, labelAt, load, statement, store } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { isBareReturn, isChainCall, sameTree } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { expand } from '../../ir/walk.ts';
import { tidyJumps } from '../flow/jumps.ts';
import type { Pass } from '../pass.ts';

export const singleConstructorCall: Pass = {
  name: 'single constructor call',
  needs: Feature.Branch,
  isFor: (context) => context.compiler.flowMayChange,
  run(body) {
    if (!body.method.isConstructor) return;
    const list = body.root.kids;
    const calls = list.filter(isChainCall);
    if (calls.length < 2 || calls.some(({ operand }) => operand !== calls[0].operand || operand.isVarArg)) return;
    const isLast = (node: Node, i: number): boolean => !isChainCall(node) || isBareReturn(list[i + 1] ?? NOP);
    if (list.every(isLast) && !calls[0].operand.parameterTypes.some((type) => type.isByRef)) join(body, calls);
  },
};

/** Whether the argument has the same value wherever it is evaluated. */
function isFixed(node: Node): boolean {
  return node.op === Op.Const || (node.op === Op.Local && node.operand.isParameter && node.operand.stores + node.operand.addresses === 0);
}

function join(body: Body, calls: readonly (Node & { op: Op.Call })[]): void {
  const [first] = calls;
  const chosen = first.kids.map((argument, i) =>
    i === 0 || (isFixed(argument) && calls.every(({ kids }) => sameTree(kids[i], argument)))
      ? null
      : body.addLocal(LocalKind.Stack, first.operand.parameterTypes[i - 1]),
  );
  const single = clone(first);
  single.kids = chosen.map((local, i) => (local ? load(local) : single.kids[i]));
  const label = body.addLabel(calls[calls.length - 1].offset);
  const arms = expand(body.root.kids, (node) =>
    isChainCall(node) ? [...chosen.flatMap((local, i) => (local ? store(local, node.kids[i]) : [])), jumpTo(label).at(node)] : node,
  );
  body.root.kids = [...arms, labelAt(label), single, statement(Op.Return)];
  body.features |= Feature.Locals;
  recount(body);
  tidyJumps(body);
}

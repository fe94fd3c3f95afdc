// Moves out of a loop's header what the author must have written before it. Two things show that. A lambda anywhere in a loop, header
// included, is cached if its closure is from outside the loop, so an uncached one was not in the header. And a closure is allocated
// where its scope starts.
//
//   foreach (T x in items.Where(uncached)) …        =>    var found = items.Where(uncached); foreach (T x in found) …
//   <allocation> A(); for (i = 0; …) Use(() => i);    =>    A(); int i = 0; for (; …) Use(() => i);

import { isRoslynClosureName } from '../../compiler/names/closures.ts';
import { type Body, type Local, LocalKind } from '../../ir/body.ts';
import { block, constant, load, negate, statement, store } from '../../ir/build.ts';
import { type Closure, closureOfVariable, routineOf } from '../../ir/closures.ts';
import type { Context } from '../../ir/context.ts';
import { retain } from '../../ir/counts.ts';
import { isLoop, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { For, Foreach, Unary } from '../../ir/parts.ts';
import { contains, expand, holdsBlocks, mentions, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { jumpsBy } from '../flow/completion.ts';
import { isMadeEachTurn } from './instances.ts';

/**
 * The test of a `do` loop cannot see the variables of its block. If it needs one that is captured anew in each iteration, it moves
 * into the block, as `if (!test) break;`.
 */
export function keepTestsInScope(body: Body, { system }: Context): void {
  walk(body.root, (node) => {
    if (node.op !== Op.DoWhile) return holdsBlocks(node);
    const [content, test] = node.kids;
    const isShared = ({ op, operand: local }: Node): boolean =>
      op === Op.Local && isMadeEachTurn(local, content) && mentions(content, local) > 0;
    if (contains(test, isShared) && !jumpsBy(Op.Continue, content)) {
      content.kids.push(statement(Op.If, [negate(test), block([statement(Op.Break)]), NOP]).at(test));
      node.become(statement(Op.While, [constant(1, system.type(Known.Boolean)), content]));
    }
    return true;
  });
}

/** `for` loops are made after scopes are marked, so this runs later. */
export function settleLoopHeaders(body: Body): void {
  if (routineOf(body)?.callees.size) visit(body.root, body, null);
}

/** `loopBlock` is the block of the innermost loop around the node. */
function visit(node: Node, body: Body, loopBlock: Node | null): void {
  if (node.op === Op.Block && node.kids.some(isLoop))
    node.kids = expand(node.kids, (kid, i) => settle(kid, node.kids[i - 1] ?? NOP, body, loopBlock));
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) {
    if (!holdsBlocks(kids[i])) continue;
    visit(kids[i], body, isLoop(node) ? kids[i] : loopBlock);
    if (node.op === Op.Block && kids[i].op === Op.Block && kids[i].kids.length === 2 && isCounterScope(kids[i].kids[0], kids[i].kids[1]))
      kids[i] = kids[i].kids[1];
  }
}

function counterOf(loop: Node): Local | null {
  return loop.op === Op.For ? storedLocal(loop.kids[For.Initializers].kids[0] ?? NOP) : null;
}

/** Whether the marker's closure holds only the counter of the loop that follows it. */
function isCounterScope(marker: Node, loop: Node): boolean {
  const counter = counterOf(loop);
  const closure = counter && closureOfVariable.get(counter);
  if (!closure || closure.marker !== marker || closure.variables.size > 1 || closure.hosted.length > 0) return false;
  return !loop.kids.some((part) => hasLambda(part, true, (on) => on === closure));
}

function settle(node: Node, previous: Node, body: Body, loopBlock: Node | null): Node[] {
  if (node.op !== Op.For && node.op !== Op.Foreach) return [node];
  const [start] = node.kids;
  const counter = counterOf(node);
  const own = counter && closureOfVariable.get(counter);
  // A struct closure is never allocated, so the place of its marker tells nothing.
  const marker = own?.marker && own.offset < 0 ? own.marker : previous;
  const isEarlier = own?.marker && (own.marker.operand as Local[]).includes(counter as Local) && !isCounterScope(marker, node);
  const isMadeWithin = ({ repeatedBy }: Closure): boolean => loopBlock === null || repeatedBy.includes(loopBlock);
  const wouldBeCached = hasLambda(
    start,
    false,
    (on) => on !== own && on.owner?.body === body && isRoslynClosureName(on.def.name) && isMadeWithin(on),
  );
  if (!isEarlier && !wouldBeCached) return [node];
  if (node.op === Op.For) {
    if (counter) counter.isCounter = false;
    return [...start.kids.splice(0), node];
  }
  const collection = start.op === Op.Convert && start.type.isReferenceType ? start.kids[Unary.Operand] : start;
  if (collection.type.isByRef) return [node];
  const variable = body.addLocal(LocalKind.Stack, collection.type);
  const value = load(variable);
  if (collection === start) node.kids[Foreach.Collection] = value;
  else start.kids[Unary.Operand] = value;
  retain(store(variable, value));
  return [store(variable, collection), node];
}

/** Whether the node has a lambda, cached or not as asked, whose closure passes `isOn`. It does not look inside lambdas or loops. */
function hasLambda(node: Node, isCached: boolean, isOn: (closure: Closure) => boolean): boolean {
  if (node.op !== Op.Lambda) return !isLoop(node) && node.kids.some((kid) => hasLambda(kid, isCached, isOn));
  const closure = routineOf(node.operand)?.receiver;
  return closure != null && node.has(Flag.Cached) === isCached && isOn(closure);
}

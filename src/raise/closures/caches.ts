// Removes the cache of a delegate that is made only once. The cache is a field or, with older compilers, a variable.
//
//   s = cache; if (s != null) goto E; s = cache = new D(M); E:      =>    s = M;
//   if (cache != null) goto E; cache = new D(M); E: Use(cache);     =>    Use(M);

import { isClosureType, isDelegateCache, isGeneratedName, isLambda } from '../../compiler/names/closures.ts';
import { hasBracket } from '../../compiler/names/members.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { Operator } from '../../csharp/operators.ts';
import { type Body, Inlining, type Local } from '../../ir/body.ts';
import { assign, jumpTo } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { comparedWithNull, endsFlatFlow, isLoad, isNull, isStackLoad, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Branch, Return } from '../../ir/parts.ts';
import { blocksIn, walk } from '../../ir/walk.ts';
import { tidyJumps } from '../flow/jumps.ts';

export function removeDelegateCaches(body: Body): void {
  const filled = new Map<unknown, Node>();
  let isChanged = false;
  for (const block of blocksIn(body.root)) {
    const list = block.kids;
    let isFound = false;
    for (let i = 0; i < list.length; i++) {
      if (list[i].op !== Op.Branch) continue;
      if (removeInArms(list, i)) isFound = true;
      const tested = list[i] === NOP ? NOP : comparedWithNull(list[i].kids[Branch.Condition], Operator.NotEqual);
      if (tested === NOP || !tested.type.isDelegate) continue;
      if (isStackLoad(tested) ? removeOnStack(list, i, tested.operand) : removeReloaded(list, i, tested, filled)) isFound = true;
    }
    if (isFound) block.kids = list.filter((node) => node !== NOP);
    isChanged ||= isFound;
  }
  if (!isChanged) return;
  if (filled.size > 0) replaceReads(body, filled);
  recount(body);
  tidyJumps(body);
}

function isCacheField(node: Node): boolean {
  if (node.op !== Op.Field || !isDelegateCache(node.operand)) return false;
  const { declaring } = node.operand;
  return !isGeneratedName(declaring.name) || isAsCompiled(declaring);
}

function isStackCopy(node: Node): boolean {
  return storedLocal(node)?.inlining === Inlining.Free && isStackLoad(node.kids[Assign.Value]);
}

function removeOnStack(list: Node[], test: number, cached: Local): boolean {
  let start = test - 1;
  while (start >= 0 && isStackCopy(list[start])) start--;
  if (start < 0 || storedLocal(list[start]) !== cached || !isCacheField(list[start].kids[Assign.Value])) return false;
  let at = test + 1;
  while (isClosureType(storedLocal(list[at] ?? NOP)?.type ?? cached.type)) at++;
  const made = storedLocal(list[at] ?? NOP);
  if (made?.inlining !== Inlining.Free || list[at].kids[Assign.Value].op !== Op.Delegate) return false;
  // An instance field's store leaves no value on the stack, so a temporary carries it.
  const carrier = storedLocal(list[at + 1] ?? NOP);
  const end = carrier === null ? at + 1 : at + 2;
  if (end + 1 >= list.length || list[end].op !== Op.Assign) return false;
  const [place, value] = list[end].kids;
  if (place.op !== Op.Field || place.operand !== list[start].kids[Assign.Value].operand || !isLoad(value, made)) return false;
  if (carrier !== null && !forward(list[at + 1], list[end + 1], value)) return false;
  // Where the field's type differs from the delegate's, if only in nullability, the result passes through another temporary.
  const isRetyped = forward(list[end + 1], list[end + 2] ?? NOP, value);
  const next = isRetyped ? end + 2 : end + 1;
  const joined = list.slice(start + 1, test).find((copy) => isLoad(copy.kids[Assign.Value], cached));
  const label = labelOf(list[test]);
  list[at].kids[Assign.Value].with(Flag.Cached);
  // Copies of what lies under the delegate on the stack stay, since the code after the test may read them.
  for (let i = start; i <= test; i++) if (i === start || i === test || isLoad(list[i].kids[Assign.Value], cached)) list[i] = NOP;
  list.fill(NOP, at + 1, next);
  // The test jumps to the last `ret`, so this is an arm of a returned `?:`, and not one of two `return` statements. Keep that jump.
  if (joined && list[next].op === Op.Return && isLoad(list[next].kids[Return.Value] ?? NOP, made)) {
    list[next - 1] = assign(joined.kids[Assign.Place], value);
    list[next] = jumpTo(label);
  }
  return true;
}

/** Turns `t = value; use(t)` into `use(value)`, leaving the first statement for the caller to drop. */
function forward(copy: Node, user: Node, value: NodeOf<Op.Local>): boolean {
  const temporary = storedLocal(copy);
  if (temporary?.inlining !== Inlining.ByRule || !isLoad(copy.kids[Assign.Value], value.operand)) return false;
  if ((user.op !== Op.Return && storedLocal(user)?.inlining !== Inlining.Free) || !isLoad(user.kids.at(-1) ?? NOP, temporary)) return false;
  user.kids[user.kids.length - 1] = value;
  return true;
}

/** Visual Basic's `cache != null ? cache : cache = new D(M)`. */
function removeInArms(list: Node[], test: number): boolean {
  const cache = comparedWithNull(list[test].kids[Branch.Condition], Operator.Equal);
  if (!isCacheField(cache) || test + 5 >= list.length) return false;
  const reuse = list[test + 1];
  const start = reuse.op === Op.Return ? test + 2 : test + 3;
  // The store to a closure's own field has that closure on the stack before it, and a temporary carries the delegate past it.
  const isInClosure = cache.kids.length > 0;
  const [label, ...filling] = list.slice(start, start + 6);
  const [holder, make = NOP, carry = NOP, fill = NOP, user = NOP] = isInClosure ? filling : [NOP, filling[0], NOP, filling[1]];
  if (isInClosure && !isClosureType(storedLocal(holder ?? NOP)?.type ?? cache.type)) return false;
  const made = storedLocal(make);
  if (reuse.kids.at(-1)?.operand !== cache.operand || !endsFlatFlow(list[start - 1]) || label.operand !== list[test].operand) return false;
  if (
    made === null ||
    make.kids[Assign.Value].op !== Op.Delegate ||
    fill.op !== Op.Assign ||
    fill.kids[Assign.Place].operand !== cache.operand
  )
    return false;
  const value = fill.kids[Assign.Value];
  if (!isLoad(value, made) || (isInClosure && !forward(carry, user, value))) return false;
  make.kids[Assign.Value].with(Flag.Cached);
  list.fill(NOP, test, start);
  for (let i = start + 1; i < start + 5; i++) if (list[i] === holder || list[i] === carry || list[i] === fill) list[i] = NOP;
  return true;
}

function removeReloaded(list: Node[], test: number, cache: Node, filled: Map<unknown, Node>): boolean {
  const fill = list[test + 1] ?? NOP;
  const join = list[test + 2] ?? NOP;
  if (fill.op !== Op.Assign || fill.kids[Assign.Place].operand !== cache.operand || fill.kids[Assign.Value].op !== Op.Delegate)
    return false;
  if (join.op !== Op.Label || join.operand !== list[test].operand) return false;
  if (!isCacheField(cache)) {
    if (cache.op !== Op.Local || cache.operand.isParameter || !isLambda(fill.kids[Assign.Value].operand)) return false;
    const { loads, stores, addresses, name } = cache.operand;
    if (loads !== 2 || stores !== 2 || addresses > 0 || (name !== '' && !hasBracket(name)) || isRoslynLambda(fill.kids[Assign.Value]))
      return false;
  }
  if (filled.has(cache.operand) && cache.op === Op.Local) return false;
  filled.set(cache.operand, fill.kids[Assign.Value].with(Flag.Cached));
  list.fill(NOP, test, test + 2);
  return true;
}

/** Whether Roslyn named the lambda. Roslyn never caches a delegate in a variable, so such a cache is then the author's own. */
function isRoslynLambda({ operand: method }: NodeOf<Op.Delegate>): boolean {
  return /\d_\d+$/.test(method.name) || /\d_\d+$/.test(method.declaring.name);
}

function replaceReads(body: Body, filled: ReadonlyMap<unknown, Node>): void {
  const isClearing = (node: Node): boolean =>
    node.op === Op.Assign && filled.has(node.kids[Assign.Place].operand) && isNull(node.kids[Assign.Value]);
  for (const block of blocksIn(body.root)) {
    block.kids = block.kids.filter((node) => !isClearing(node));
  }
  walk(body.root, (node) => {
    const delegate = node.op === Op.Local || node.op === Op.Field ? filled.get(node.operand) : undefined;
    if (delegate) node.become(delegate);
  });
}

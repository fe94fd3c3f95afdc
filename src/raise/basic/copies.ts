// Visual Basic copies into a slot whatever it needs twice: the target of `+=`, an exception, and the subject of `With`, `Select Case`
// or `For`.

import { isNullable } from '../../csharp/type-facts.ts';
import { type Body, Feature, Inlining, type Local } from '../../ir/body.ts';
import { dropLoad, dropStore, moveCounts, release, retain, retire } from '../../ir/counts.ts';
import { isOutArgument } from '../../ir/declaring.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { isLoad, isNull, isSingleStore, isStackLoad, localOf, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Argument, Assign } from '../../ir/parts.ts';
import { isUnnamed, isUnnamedSlot } from '../../ir/temporaries.ts';
import { blocksIn, contains, flatBlocks, forEachLocal, mentions, walk } from '../../ir/walk.ts';
import { tidyJumps } from '../flow/jumps.ts';
import type { Pass } from '../pass.ts';

/**
 *   s = &a[i]; t = s; *s = *t + 1;                =>    s = &a[i]; *s = *s + 1;
 *   s = <caught>; SetProjectError(s); e = s;      =>    e = <caught>; SetProjectError(e);
 */
export const duplicatedValues: Pass = {
  name: 'duplicated values',
  needs: Feature.Locals,
  isFor: (context) => context.compiler.copiesSubjects,
  run(body) {
    const replacements = new Map<Local, Local>();
    const passed = passedOut(body);
    for (const block of flatBlocks(body))
      block.kids = block.kids.filter((node, i, list) => {
        const merged = mayGo(node, passed) ? mergedBy(list, i) : null;
        if (merged) replacements.set(...merged);
        return merged === null;
      });
    if (replacements.size === 0) return;
    rename([body.root], replacements);
    for (const [from, to] of replacements) merge(from, to);
  },
};

/** The slots that are `out` arguments. Visual Basic need not set one, so a store that looks unread may be read after the call. */
function passedOut({ root }: Body): Set<Local> {
  const slots = new Set<Local>();
  walk(root, (node) => {
    for (const [i, kid] of node.kids.entries()) {
      const local = isOutArgument(node, i) ? localOf(kid) : null;
      if (local) slots.add(local.whole);
    }
  });
  return slots;
}

function mayGo(node: Node, passed: ReadonlySet<Local>): boolean {
  const local = storedLocal(node);
  return local !== null && !passed.has(local.whole);
}

/** If the statement is such a copy, the variable that goes and the one that stays. */
function mergedBy(list: readonly Node[], index: number): [from: Local, to: Local] | null {
  const copy = storedLocal(list[index]);
  const value = list[index].kids[Assign.Value];
  if (copy === null || copy.inlining === Inlining.Free || !isSingleStore(copy) || !isStackLoad(value)) return null;
  const source = value.operand;
  if (source.stores !== 1 || source.addresses > 0 || source.type !== copy.type) return null;
  const before = list[index - 1] ?? NOP;
  if (storedLocal(before) === source)
    return isUnnamedSlot(copy) && copy.loads === 1 && copy.uses === 1 && source.loads === 2 ? [copy, source] : null;
  const isNoted = before.op === Op.Call && before.operand.name === 'SetProjectError' && isLoad(before.kids[Argument.First] ?? NOP, source);
  return isNoted && source.loads === 2 && storedLocal(list[index - 2] ?? NOP) === source ? [source, copy] : null;
}

function rename(statements: readonly Node[], replacements: ReadonlyMap<Local, Local>): void {
  for (const node of statements)
    forEachLocal(node, (mention) => {
      mention.operand = replacements.get(mention.operand) ?? mention.operand;
    });
}

/** Corrects the counts once `a = b` is gone and both go by one name. */
function merge(from: Local, to: Local): void {
  moveCounts(from, to);
  dropStore(to);
  dropLoad(to);
}

/** How many statements may lie between a copy and its last use. It keeps the pass linear. */
const MAX_REACH = 100;

/**
 * It follows the rules for `foreach`, `using` and `lock`, which match their own copies.
 *
 *   t = x; if (t < 0) …; if (t > 9) …;    =>    if (x < 0) …; if (x > 9) …;
 */
export const unchangedCopies: Pass = {
  name: 'unchanged copies',
  needs: Feature.Locals,
  isFor: (context) => context.compiler.flowMayChange,
  run(body) {
    const passed = passedOut(body);
    for (const block of blocksIn(body.root))
      block.kids = block.kids.filter(
        (node, i, list) => !mayGo(node, passed) || !(dropsCopy(list, i) || dropsOperand(node, list[i + 1] ?? NOP)),
      );
  },
};

/** `End With` clears its subject, which nothing reads afterwards. */
export const clearedSubjects: Pass = {
  name: 'cleared subjects',
  precedes: { 'value switches': 'A store that is about to go would keep the sections of a `switch` apart.' },
  needs: Feature.Locals,
  isFor: (context) => context.compiler.copiesSubjects,
  run(body) {
    const passed = passedOut(body);
    let isChanged = false;
    for (const block of flatBlocks(body)) {
      const count = block.kids.length;
      block.kids = block.kids.filter((node) => !(mayGo(node, passed) && dropsClearing(node)));
      isChanged ||= block.kids.length < count;
    }
    if (isChanged) tidyJumps(body);
  },
};

function dropsClearing(node: Node): boolean {
  const local = storedLocal(node);
  if (local === null || !isUnnamedSlot(local) || local.uses > 0 || local.whole.parts === 1 || !isNull(node.kids[Assign.Value]))
    return false;
  dropStore(local);
  return true;
}

/** A nullable operand is copied before it is taken apart, which a lifted operator does by itself. */
function dropsOperand(node: Node, next: Node): boolean {
  const copy = storedLocal(node);
  const value = node.kids[Assign.Value];
  if (copy === null || !isUnnamedSlot(copy) || copy.stores !== 1 || copy.uses !== 1 || copy.type !== value.type) return false;
  const use = isNullable(copy.type) ? findFirstUse(next, copy) : null;
  if (use?.up(1).op !== Op.Unwrap) return false;
  use.replace(0, value);
  retire(copy);
  return true;
}

function dropsCopy(list: readonly Node[], index: number): boolean {
  const copy = storedLocal(list[index]);
  const value = list[index].kids[Assign.Value];
  if (
    copy === null ||
    !isUnnamed(copy) ||
    copy.inlining === Inlining.Never ||
    copy.stores !== 1 ||
    copy.addresses > 0 ||
    value.op !== Op.Local
  )
    return false;
  const source = value.operand;
  if (source === copy || source.type !== copy.type || source.addresses > 0 || source.isCaptured || source.isPinned) return false;
  let end = index + 1;
  for (let left = copy.loads; left > 0; end++) {
    if (end === list.length || end > index + MAX_REACH || list[end].op === Op.Label) return false;
    left -= mentions(list[end], copy);
  }
  const users = list.slice(index + 1, end);
  if (users.length === 0 || users.some((node) => changes(node, source))) return false;
  rename(users, new Map([[copy, source]]));
  merge(copy, source);
  return true;
}

/** Whether the statement stores the variable, or uses another part of its slot, with which it will be joined again. */
function changes(node: Node, local: Local): boolean {
  const { stores } = local;
  release(node);
  const isStored = local.stores < stores;
  retain(node);
  return isStored || contains(node, ({ op, operand }) => op === Op.Local && operand !== local && operand.whole === local.whole);
}

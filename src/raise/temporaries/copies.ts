// F# shares slots between unrelated variables, and saves the stack in them around each branch. No C# gives the same IL,
// so each use of a slot is a variable of its own, and what is only a copy is dropped.
//
//   a = F(); if (c) { b = a; } else { t = a; b = t; } Use(b);    =>    a = F(); if (c) { } else { } Use(a);

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { recount, release } from '../../ir/counts.ts';
import { assignedVariable, variableOf } from '../../ir/expect.ts';
import { storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { allowInlining, isUnnamed } from '../../ir/temporaries.ts';
import { blocksIn, walk } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const removeCopies: Pass = {
  name: 'remove copies',
  needs: Feature.Locals,
  isFor: (context) => context.compiler.copiesAroundBranches,
  run: remove,
};

function remove(body: Body): void {
  for (const local of body.locals) {
    local.whole = local;
    local.parts = 1;
  }
  const values = new Map<Local, Node[]>();
  for (const { kids } of blocksIn(body.root)) {
    for (const node of kids) {
      const local = storedLocal(node);
      if (local === null || !isUnnamed(local) || !isPlain(local)) continue;
      if (!values.get(local)?.push(node.kids[Assign.Value])) values.set(local, [node.kids[Assign.Value]]);
    }
  }
  const originals = new Map<Local, Local>();
  for (const local of values.keys()) {
    const original = originalOf(local, values, originals);
    if (original) originals.set(local, original);
  }
  for (const block of blocksIn(body.root)) {
    block.kids = block.kids.filter((node) => storedLocal(node) === null || !originals.has(assignedVariable(node)));
  }
  walk(body.root, (node) => {
    if (node.op === Op.Local) node.operand = originals.get(node.operand) ?? node.operand;
  });
  recount(body);
  for (const block of blocksIn(body.root)) block.kids = block.kids.toReversed().filter(keepsIfRead).reverse();
  for (const [local, [value]] of values) {
    // The result of a call that `ignore` takes is stored too.
    const isUsedOnce = local.loads === 1 || (local.loads === 0 && value.op === Op.Call);
    if (local.stores === 1 && isUsedOnce && value.type === local.type) allowInlining(local);
  }
}

/** F# sets the variables of a pattern whether or not they are read. Drops such a store, and tells whether the statement stays. */
function keepsIfRead(node: Node): boolean {
  const local = storedLocal(node);
  if (local === null || local.isParameter || local.uses > 0 || !isPlain(local) || node.kids[Assign.Value].op !== Op.Local) return true;
  release(node);
  return false;
}

function isPlain(local: Local): boolean {
  return local.addresses === 0 && !local.isCaptured && !local.isPinned;
}

/** If every value of `copy` comes, through any number of copies, from one variable that never changes, that variable. */
function originalOf(copy: Local, values: ReadonlyMap<Local, readonly Node[]>, known: ReadonlyMap<Local, Local>): Local | null {
  let original: Local | null = null;
  const reached = new Set([copy]);
  for (const local of reached) {
    const stored = known.has(local) ? [] : (values.get(local) ?? []);
    if (stored.length === local.stores && stored.length > 0 && stored.every((value) => isCopyable(value, copy, values))) {
      for (const value of stored) reached.add(variableOf(value));
      continue;
    }
    const source = known.get(local) ?? local;
    if (source === copy || !isSettled(source) || (original !== null && original !== source)) return null;
    original = source;
  }
  return original;
}

function isSettled(local: Local): boolean {
  return isPlain(local) && local.stores === (local.isParameter ? 0 : 1);
}

function isCopyable(value: Node, copy: Local, values: ReadonlyMap<Local, readonly Node[]>): boolean {
  if (value.op !== Op.Local || value.type !== copy.type) return false;
  return isSettled(value.operand) || values.get(value.operand)?.every(({ op }) => op === Op.Local) === true;
}

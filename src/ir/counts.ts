// Use counts of variables and labels. A count that is too high only loses a match; one that is too low loses code.

import type { Body, Label, Local } from './body.ts';
import { load, store } from './build.ts';
import { expectOp, labelOf } from './expect.ts';
import { type Node, Op } from './node.ts';
import { factByOp, Naming } from './op-facts.ts';
import { AddressOf, Assign, Foreach } from './parts.ts';

/** The counts of a variable and of a label, which are read-only outside this file. */
interface Counts {
  loads: number;
  stores: number;
  addresses: number;
}

interface Jumps {
  uses: number;
}

/** Counts afresh. Variables of an enclosing body are captured, so nothing relies on their counts meanwhile. */
export function recount(body: Body): void {
  reset(body);
  adjust(body.root, 1, true);
}

/** Call on a tree that is being dropped. */
export function release(node: Node): void {
  adjust(node, -1, false);
}

/** Call on a tree that is being added. */
export function retain(node: Node): void {
  adjust(node, 1, false);
}

/** Call on a variable that nothing names any more. */
export function retire(local: Local): void {
  (local as Counts).stores = (local as Counts).loads = (local as Counts).addresses = 0;
}

/** A new load, counted. Importing counts each use as it makes it, and takes back those that it drops. */
export function read(local: Local): Node {
  (local as Counts).loads++;
  return load(local);
}

/** A new store, counted. */
export function write(local: Local, value: Node): Node {
  (local as Counts).stores++;
  return store(local, value);
}

// For a rewrite that adds or drops single mentions, and moves the rest of the tree elsewhere.

export function addLoad(local: Local, count = 1): void {
  (local as Counts).loads += count;
}

export function dropLoad(local: Local, count = 1): void {
  (local as Counts).loads -= count;
}

export function addStore(local: Local, count = 1): void {
  (local as Counts).stores += count;
}

export function dropStore(local: Local): void {
  (local as Counts).stores--;
}

export function addAddress(local: Local, count = 1): void {
  (local as Counts).addresses += count;
}

export function dropAddress(local: Local): void {
  (local as Counts).addresses--;
}

/** Call where a place is read instead of this address being taken: `(&x)->ToString()` becomes `"" + x`. */
export function countAsRead(address: Node): void {
  if (address.op !== Op.AddressOf || address.kids[AddressOf.Place].op !== Op.Local) return;
  const counts: Counts = address.kids[AddressOf.Place].operand;
  counts.addresses--;
  counts.loads++;
}

/** The reverse: call where the address is taken of a value that was read. */
export function countAsAddressed(value: Node): void {
  if (value.op !== Op.Local) return;
  const counts: Counts = value.operand;
  counts.loads--;
  counts.addresses++;
}

export function addJump(label: Label): void {
  (label as Jumps).uses++;
}

export function dropJump(label: Label, count = 1): void {
  (label as Jumps).uses -= count;
}

export function dropAllJumps(label: Label): void {
  (label as Jumps).uses = 0;
}

/** For a variable that is new, or whose every mention the caller has seen. */
export function setCounts(
  local: Local,
  { loads = local.loads, stores = local.stores, addresses = local.addresses }: Partial<Counts>,
): void {
  const counts: Counts = local;
  counts.loads = loads;
  counts.stores = stores;
  counts.addresses = addresses;
}

/** Call where every mention of one variable comes to name another. */
export function moveCounts(from: Local, to: Local): void {
  setCounts(to, { loads: to.loads + from.loads, stores: to.stores + from.stores, addresses: to.addresses + from.addresses });
  retire(from);
}

function reset(body: Body): void {
  if (body.thisLocal) retire(body.thisLocal);
  for (let i = 0, parameters = body.parameters; i < parameters.length; i++) retire(parameters[i]);
  for (let i = 0, locals = body.locals; i < locals.length; i++) retire(locals[i]);
  for (let i = 0, labels = body.labels; i < labels.length; i++) (labels[i] as Jumps).uses = 0;
}

const NAMING = factByOp(({ naming }) => naming);

function adjust(root: Node, by: number, isFresh: boolean): void {
  // Chains lean left, so the first kid is followed by the loop.
  for (let node = root; ; ) {
    const { kids } = node;
    const naming = NAMING[node.op];
    switch (naming) {
      case Naming.None:
      case Naming.Store:
        break;
      case Naming.Load:
        (node.operand as Counts).loads += by;
        return;
      case Naming.Address:
        if (kids[AddressOf.Place].op !== Op.Local) break;
        (kids[AddressOf.Place].operand as Counts).addresses += by;
        return;
      case Naming.Update:
        if (kids[Assign.Place].op === Op.Local) (kids[Assign.Place].operand as Counts).stores += by;
        break;
      case Naming.Iteration:
        adjust(kids[Foreach.Collection], by, isFresh);
        adjustPlace(kids[Foreach.Variable], by, isFresh);
        node = kids[Foreach.Body];
        continue;
      case Naming.Designation:
        for (const kid of kids) adjustPlace(kid, by, isFresh);
        return;
      case Naming.Jump:
        if (node.operand !== null) (labelOf(node) as Jumps).uses += by;
        break;
      case Naming.Table:
        for (const label of expectOp(node, Op.JumpTable).operand) (label as Jumps).uses += by;
        break;
      case Naming.Function:
        if (isFresh && (node.op === Op.Lambda || node.op === Op.LocalFunction)) reset(node.operand);
    }
    const count = kids.length;
    if (count === 0) return;
    for (let i = 1; i < count; i++) {
      const kid = kids[i];
      const { op } = kid;
      if (op === Op.Local) (kid.operand as Counts).loads += by;
      else if (op !== Op.Const && op !== Op.Label) adjust(kid, by, isFresh);
    }
    node = kids[0];
    const { op } = node;
    if (op === Op.Local) {
      if (naming === Naming.Store) (node.operand as Counts).stores += by;
      else (node.operand as Counts).loads += by;
      return;
    }
    if (op === Op.Tuple && naming === Naming.Store) {
      adjustPlace(node, by, isFresh);
      return;
    }
  }
}

function adjustPlace(place: Node, by: number, isFresh: boolean): void {
  if (place.op === Op.Local) (place.operand as Counts).stores += by;
  else if (place.op === Op.Tuple) for (const element of place.kids) adjustPlace(element, by, isFresh);
  else adjust(place, by, isFresh);
}

// Use counts of variables and labels. A count that is too high only loses a match; one that is too low loses code.

import type { Body, Local } from './body.ts';
import { expectOp, labelOf } from './expect.ts';
import { type Node, type NodeOf, Op, tableByOp } from './node.ts';
import { AddressOf, Assign, Foreach } from './parts.ts';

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
  local.stores = local.loads = local.addresses = 0;
}

function reset(body: Body): void {
  if (body.thisLocal) retire(body.thisLocal);
  for (const parameter of body.parameters) retire(parameter);
  for (const local of body.locals) retire(local);
  for (const label of body.labels) label.uses = 0;
}

/** How a node names variables and labels, other than by reading its kids. */
enum Naming {
  None,
  Load,
  Address,
  Store,
  /** Reads its first kid and stores it. */
  Update,
  Iteration,
  /** A variable directly under a pattern is its designation. */
  Designation,
  Jump,
  Table,
  Function,
}

const NAMING = tableByOp(Naming.None, [
  [Naming.Load, Op.Local],
  [Naming.Address, Op.AddressOf],
  [Naming.Store, Op.Assign, Op.Deconstruct, Op.Catch],
  [Naming.Update, Op.CompoundAssign, Op.CoalesceAssign],
  [Naming.Iteration, Op.Foreach],
  [Naming.Designation, Op.Pattern],
  [Naming.Jump, Op.Goto, Op.Branch, Op.Case],
  [Naming.Table, Op.JumpTable],
  [Naming.Function, Op.Lambda, Op.LocalFunction],
]);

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
        (node as NodeOf<Op.Local>).operand.loads += by;
        return;
      case Naming.Address:
        if (kids[AddressOf.Place].op !== Op.Local) break;
        kids[AddressOf.Place].operand.addresses += by;
        return;
      case Naming.Update:
        if (kids[Assign.Place].op === Op.Local) kids[Assign.Place].operand.stores += by;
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
        if (node.operand !== null) labelOf(node).uses += by;
        break;
      case Naming.Table:
        for (const label of expectOp(node, Op.JumpTable).operand) label.uses += by;
        break;
      case Naming.Function:
        if (isFresh && (node.op === Op.Lambda || node.op === Op.LocalFunction)) reset(node.operand);
    }
    const count = kids.length;
    if (count === 0) return;
    for (let i = 1; i < count; i++) {
      const kid = kids[i];
      const { op } = kid;
      if (op === Op.Local) kid.operand.loads += by;
      else if (op !== Op.Const && op !== Op.Label) adjust(kid, by, isFresh);
    }
    node = kids[0];
    const { op } = node;
    if (op === Op.Local) {
      if (naming === Naming.Store) node.operand.stores += by;
      else node.operand.loads += by;
      return;
    }
    if (op === Op.Tuple && naming === Naming.Store) {
      adjustPlace(node, by, isFresh);
      return;
    }
  }
}

function adjustPlace(place: Node, by: number, isFresh: boolean): void {
  if (place.op === Op.Local) place.operand.stores += by;
  else if (place.op === Op.Tuple) for (const element of place.kids) adjustPlace(element, by, isFresh);
  else adjust(place, by, isFresh);
}

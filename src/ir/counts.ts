// Use counts of variables and labels. A count that is too high only loses a match; one that is too low loses code.

import type { Body, Local } from './body.ts';
import { type Node, Op } from './node.ts';

/** Counts afresh. Variables of an enclosing body are captured, so nothing relies on their counts meanwhile. */
export function recount(body: Body): void {
  reset(body);
  for (const label of body.labels) label.uses = 0;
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
  for (let i = 0; i < body.parameters.length; i++) retire(body.parameters[i]);
  for (let i = 0; i < body.locals.length; i++) retire(body.locals[i]);
}

function adjust(root: Node, by: number, isFresh: boolean): void {
  // Chains lean left, so the first kid is followed by the loop.
  for (let node = root; ; ) {
    const { kids } = node;
    let place = -1;
    switch (node.op) {
      case Op.Local:
        node.local.loads += by;
        return;
      case Op.AddressOf:
        if (kids[0].op !== Op.Local) break;
        kids[0].local.addresses += by;
        return;
      case Op.CompoundAssign:
      case Op.CoalesceAssign:
        if (kids[0].op === Op.Local) kids[0].local.stores += by;
        break;
      case Op.Assign:
      case Op.Deconstruct:
      case Op.Catch:
        place = 0;
        break;
      case Op.Foreach:
        place = 1;
        break;
      case Op.Pattern:
        // A variable directly under a pattern is its designation.
        for (const kid of kids) adjustPlace(kid, by, isFresh);
        return;
      case Op.Goto:
      case Op.Branch:
      case Op.Case:
        if (node.operand !== null) node.label.uses += by;
        break;
      case Op.JumpTable:
        for (const label of node.labels) label.uses += by;
        break;
      case Op.Lambda:
      case Op.LocalFunction:
        if (!isFresh) break;
        reset(node.body);
        for (const label of node.body.labels) label.uses = 0;
        break;
    }
    if (kids.length === 0) return;
    for (let i = 1; i < kids.length; i++) {
      if (i === place) adjustPlace(kids[i], by, isFresh);
      else adjust(kids[i], by, isFresh);
    }
    if (place === 0) {
      adjustPlace(kids[0], by, isFresh);
      return;
    }
    node = kids[0];
  }
}

function adjustPlace(place: Node, by: number, isFresh: boolean): void {
  if (place.op === Op.Local) place.local.stores += by;
  else if (place.op === Op.Tuple) for (const element of place.kids) adjustPlace(element, by, isFresh);
  else adjust(place, by, isFresh);
}

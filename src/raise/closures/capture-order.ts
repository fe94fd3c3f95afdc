// The compiler copies parameters and `this` into a closure in the order in which the source first captures them. To keep that order, a
// local function goes at the end of its block if it can, and otherwise before the first statement that would capture something too
// early.

import type { Local } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';

/** Merges `functions` into `statements`, so that the variables of `order` are first captured in that order if they can be. */
export function inCaptureOrder(statements: readonly Node[], functions: readonly Node[], order: readonly Local[]): Node[] {
  const merged: Node[] = [];
  const waiting = [...functions];
  let pending = order;
  const capturesOf = (node: Node): Local[] => [...collect(node, false, pending, new Set())];
  const isInTurn = (captures: readonly Local[]): boolean => captures.every((local, i) => local === pending[i]);
  const add = (node: Node): void => {
    const captures = pending.length > 1 ? capturesOf(node) : [];
    pending = pending.filter((local) => !captures.includes(local));
    merged.push(node);
  };
  const makeWayFor = (node: Node): void => {
    while (pending.length > 1 && !isInTurn(capturesOf(node))) {
      const index = waiting.findIndex((other) => capturesOf(other).length > 0 && isInTurn(capturesOf(other)));
      if (index < 0) return;
      add(waiting.splice(index, 1)[0]);
    }
  };
  for (const node of statements) {
    makeWayFor(node);
    add(node);
  }
  for (let next = waiting.shift(); next !== undefined; next = waiting.shift()) {
    makeWayFor(next);
    add(next);
  }
  return merged;
}

/** The parts of a `for` in the order in which the compiler looks for captures. It has lowered the loop by then, so the test is last. */
const FOR_ORDER = [0, 2, 3, 1];

function collect(node: Node, isNested: boolean, wanted: readonly Local[], found: Set<Local>): Set<Local> {
  const { op, kids } = node;
  if (op === Op.Local && isNested && wanted.includes(node.operand)) found.add(node.operand);
  for (let i = 0; i < kids.length; i++) {
    const kid = kids[op === Op.For ? FOR_ORDER[i] : op === Op.While ? 1 - i : i];
    collect(kid, isNested || op === Op.Lambda || op === Op.LocalFunction, wanted, found);
  }
  return found;
}

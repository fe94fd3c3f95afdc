// Checked reads, for where the caller knows a node's op and the type checker does not.
// A wrong belief costs the method, which is then reported, and never gives wrong code.

import type { Method } from '../symbols/members.ts';
import type { Label, Local } from './body.ts';
import { type Node, type NodeOf, Op } from './node.ts';
import { Assign } from './parts.ts';

function unexpected(node: Node, wanted: string): never {
  throw new Error(`found ${Op[node.op]} where ${wanted} was expected`);
}

export function expectOp<O extends Op>(node: Node, op: O): NodeOf<O> {
  return node.op === op ? (node as NodeOf<O>) : unexpected(node, Op[op]);
}

export function variableOf(node: Node): Local {
  return node.op === Op.Local ? node.operand : unexpected(node, 'a variable');
}

/** The `x` in `x = …`. */
export function assignedVariable(assignment: Node): Local {
  const place = assignment.kids[Assign.Place];
  return place.op === Op.Local ? place.operand : unexpected(place, 'a variable');
}

/** The label that a statement places, or that it jumps to. */
export function labelOf(node: Node): Label {
  const { op, operand } = node;
  if (op === Op.Label || op === Op.Goto || op === Op.Branch) return operand;
  return op === Op.Case && operand !== null ? operand : unexpected(node, 'a label');
}

/** The method of a call, construction or property access. */
export function methodOf(node: Node): Method {
  const { op, operand } = node;
  return op === Op.Call || op === Op.New || op === Op.Property ? operand : unexpected(node, 'a call');
}

// Visual Basic starts a loop's closure as a copy of the last turn's, so a variable that is not assigned keeps its value. A variable
// of C# starts afresh, which is the same only if it is assigned before anything can read it.
//
//   d = new Closure(d); d.x = F(); Use(d.Lambda);

import { isClosureType } from '../../compiler/names/closures.ts';
import type { Body } from '../../ir/body.ts';
import { buildFlowGraph, type FlowBlock } from '../../ir/flow-graph.ts';
import { isStackLoad } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import type { Field } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

/** The fields that may hold the value of an earlier turn, and the closures that have been made and so may be copied. */
export type Carried = ReadonlySet<Field | TypeDef>;

/** For each statement of flat code, what may be carried over while it runs. Null if the body copies no closure. */
export function findCarried({ root }: Body): Map<Node, Carried> | null {
  const copies = new Map<Node, Node[]>();
  const statements = new Map<FlowBlock, Node[]>();
  buildFlowGraph(root, (statement, block) => {
    if (!statements.get(block)?.push(statement)) statements.set(block, [statement]);
    walk(statement, (node) => {
      if (node.op === Op.New && node.kids.length > 0 && isClosureType(node.type))
        copies.set(statement, [...(copies.get(statement) ?? []), node]);
    });
  });
  if (copies.size === 0) return null;
  // Blocks without a statement pass on what they are given.
  for (const block of statements.keys()) for (const before of block.predecessors) if (!statements.has(before)) statements.set(before, []);

  const during = new Map<Node, Carried>();
  const after = new Map<FlowBlock, Carried>();
  for (let hasGrown = true; hasGrown; ) {
    hasGrown = false;
    for (const [block, list] of statements) {
      let carried: Carried = new Set(block.predecessors.flatMap((before) => [...(after.get(before) ?? [])]));
      for (const statement of list) {
        for (const copy of copies.get(statement) ?? []) carried = afterCopy(copy, carried);
        during.set(statement, carried);
        carried = afterStore(statement, carried);
      }
      hasGrown ||= carried.size > (after.get(block)?.size ?? 0);
      after.set(block, carried);
    }
  }
  return during;
}

/** The first instance is a copy of null, unless the one before comes from somewhere else than a variable of the method's. */
function afterCopy({ type: { def }, kids: [previous] }: Node, carried: Carried): Carried {
  if (def === null) return carried;
  const isFirst = !carried.has(def) && previous.op === Op.Local && !previous.operand.isParameter && !isStackLoad(previous);
  return new Set([...carried, def, ...(isFirst ? [] : def.fields)]);
}

function afterStore({ op, kids }: Node, carried: Carried): Carried {
  const place = op === Op.Assign ? kids[Assign.Place] : null;
  if (place?.op !== Op.Field || !carried.has(place.operand.definition)) return carried;
  const left = new Set(carried);
  left.delete(place.operand.definition);
  return left;
}

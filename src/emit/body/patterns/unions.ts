// On a union, a pattern that names a type or a constant tests the value that it holds.
//
//   { Value: Cat }              =>    Cat
//   null or { Value: null }     =>    null
//   null                        =>    not { }, since only the union itself is meant

import { unionOf } from '../../../csharp/unions.ts';
import { NO_TYPE, type Node, Op } from '../../../ir/node.ts';
import { PatternFlag } from '../../../ir/op-flags.ts';
import { isKind, PatternKind, pattern, shapeOf } from '../../../ir/patterns.ts';

function isNullPattern(node: Node): boolean {
  return isKind(node, PatternKind.Constant) && shapeOf(node).value === null;
}

function isNullUnion(node: Node): boolean {
  return isNullPattern(node) && unionOf(node.type) !== null;
}

/** The `p` of `{ Value: p }` on a union. */
function ofValue(node: Node): Node | null {
  return node.op === Op.Pattern && node.has(PatternFlag.OfUnion) ? node.kids[0].kids[0] : null;
}

/** Whether it means the same for the union as for its value. */
function reachesValue(node: Node): boolean {
  if (isKind(node, PatternKind.Or) || isKind(node, PatternKind.And)) return node.kids.every(reachesValue);
  if (isKind(node, PatternKind.Object)) return node.type !== NO_TYPE;
  return isKind(node, PatternKind.Relational) || (isKind(node, PatternKind.Constant) && !isNullPattern(node));
}

/** What to write in place of a pattern whose input is a union, or null to write it as it is. */
export function unionPattern(node: Node, isNarrowed: boolean): Node | null {
  if (isNullUnion(node)) return pattern(PatternKind.Not, [pattern(PatternKind.Object)]);
  if (isKind(node, PatternKind.Not) && isNullUnion(node.kids[0])) return pattern(PatternKind.Object);
  if (isNarrowed) return null;
  if (isKind(node, PatternKind.Or) && node.kids.length === 2 && isNullUnion(node.kids[0])) {
    const second = ofValue(node.kids[1]);
    return second !== null && isNullPattern(second) ? second : null;
  }
  const inner = ofValue(node);
  const isOfStruct = inner !== null && node.op === Op.Pattern && node.has(PatternFlag.OfStruct);
  return inner !== null && (reachesValue(inner) || (isOfStruct && isNullPattern(inner))) ? inner : null;
}

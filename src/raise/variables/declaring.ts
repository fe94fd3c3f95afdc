// The places where C# lets a variable be declared in passing.

import { parameterIndex } from '../../ir/match.ts';
import { NO_KIDS, type Node, Op } from '../../ir/node.ts';
import { expand } from '../../ir/walk.ts';
import { RefKind } from '../../symbols/members.ts';

export function isOutArgument(call: Node, index: number): boolean {
  if (call.kids[index].op !== Op.AddressOf) return false;
  if (call.op !== Op.Call && call.op !== Op.New) return false;
  return call.method.parameters[parameterIndex(call, index)]?.refKind === RefKind.Out;
}

/** The variables in a place, which may be a tuple of places. */
export function variablesIn(place: Node): Node[] {
  return place.op === Op.Local ? [place] : place.op === Op.Tuple ? expand(place.kids, variablesIn) : NO_KIDS;
}

/** The Local nodes that a statement's header or a pattern has no way but to declare. */
export function headerVariables(node: Node): Node[] {
  switch (node.op) {
    case Op.Foreach:
      return variablesIn(node.kids[1]);
    case Op.Catch:
      return variablesIn(node.kids[0]);
    case Op.Pattern:
      return node.kids.filter((kid) => kid.op === Op.Local);
    case Op.Using:
    case Op.Fixed:
      return expand(node.kids, (kid) => (kid.op === Op.Assign ? variablesIn(kid.kids[0]) : NO_KIDS));
    default:
      return NO_KIDS;
  }
}

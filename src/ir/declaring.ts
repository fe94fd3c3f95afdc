// The places where C# lets a variable be declared in passing.

import { RefKind } from '../symbols/members.ts';
import { parameterAt } from './match.ts';
import { type Node, type NodeOf, Op } from './node.ts';
import { AddressFlag } from './op-flags.ts';
import { Assign, Catch, Foreach } from './parts.ts';

const NO_VARIABLES: readonly NodeOf<Op.Local>[] = [];

export function isOutArgument(call: Node, index: number): boolean {
  const argument = call.kids[index];
  if (argument.op !== Op.AddressOf) return false;
  if (argument.has(AddressFlag.Out)) return true;
  if (call.op !== Op.Call && call.op !== Op.New) return false;
  return parameterAt(call, index)?.refKind === RefKind.Out;
}

/** The variables in a place, which may be a tuple of places. */
export function variablesIn(place: Node): readonly NodeOf<Op.Local>[] {
  return place.op === Op.Local ? [place] : place.op === Op.Tuple ? place.kids.flatMap(variablesIn) : NO_VARIABLES;
}

/** The Local nodes that a statement's header or a pattern has no way but to declare. */
export function headerVariables(node: Node): readonly NodeOf<Op.Local>[] {
  switch (node.op) {
    case Op.Foreach:
      return variablesIn(node.kids[Foreach.Variable]);
    case Op.Catch:
      return variablesIn(node.kids[Catch.Variable]);
    case Op.Pattern:
      return node.kids.filter((kid) => kid.op === Op.Local);
    case Op.Using:
    case Op.Fixed:
      return node.kids.flatMap((kid) => (kid.op === Op.Assign ? variablesIn(kid.kids[Assign.Place]) : NO_VARIABLES));
    default:
      return NO_VARIABLES;
  }
}

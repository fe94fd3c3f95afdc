// A reference to a missing method does not tell `out` from `ref`. But C# passes a variable without a value only as `out`, and what one
// call shows holds for the other calls of that method.
//
//   M(ref x); … M(ref y)    =>    M(out x); … M(out y)      where nothing has assigned x

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { addressOf, dereference } from '../../ir/build.ts';
import { isOutArgument } from '../../ir/declaring.ts';
import { unassignedArguments } from '../../ir/definite-assignment.ts';
import { parameterIndex } from '../../ir/match.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressFlag } from '../../ir/op-flags.ts';
import { AddressOf } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import { type Parameter, RefKind } from '../../symbols/members.ts';
import type { Pass } from '../pass.ts';

/** Each variable costs a walk of the body, so in a giant method the later ones keep `ref`. */
const MAX_FOLLOWED = 64;

interface Passing {
  readonly call: NodeOf<Op.Call | Op.New>;
  readonly index: number;
  readonly parameter: Parameter;
  /** Whether a label comes before it. Rearranged jumps may then hide a store from the analysis. */
  readonly followsLabel: boolean;
}

export const outArguments: Pass = {
  name: 'out arguments',
  needs: Feature.MissingReferenceParameter,
  run(body, { compiler }) {
    if (compiler.mayLeaveOutUnset) return;
    const passings = new Map<Node, Passing>();
    let hasLabels = false;
    walk(body.root, (call) => {
      hasLabels ||= call.op === Op.Label;
      if ((call.op !== Op.Call && call.op !== Op.New) || !call.operand.isMissing) return;
      call.kids.forEach((argument, index) => {
        const parameter = call.operand.definition.parameters[parameterIndex(call, index)];
        if (parameter?.refKind === RefKind.Ref && argument.type.isByRef && !argument.has(Flag.Temporary) && !isOutArgument(call, index))
          passings.set(argument, { call, index, parameter, followsLabel: hasLabels });
      });
    });
    const proven = new Set<Parameter>();
    const followed = new Set<Local>();
    for (const [argument, { parameter, followsLabel }] of passings) {
      const local = variablePassed(argument, body);
      if (local === null || followed.has(local)) continue;
      if (!local.isParameter && local.stores === 0 && local.addresses === 1) proven.add(parameter);
      else if (followed.size < MAX_FOLLOWED && !followsLabel) {
        followed.add(local);
        for (const unassigned of unassignedArguments(local, body.root.kids)) {
          const passing = passings.get(unassigned);
          if (passing && !passing.followsLabel) proven.add(passing.parameter);
        }
      }
    }
    for (const [argument, { call, index, parameter }] of passings) {
      if (!proven.has(parameter)) continue;
      const address = argument.op === Op.AddressOf ? argument : addressOf(dereference(argument));
      if (address.op === Op.AddressOf) call.kids[index] = address.with(AddressFlag.Out);
    }
  },
};

/** The local variable or `out` parameter that an argument refers to. */
function variablePassed(argument: Node, { method, parameters }: Body): Local | null {
  const place = argument.op === Op.AddressOf ? argument.kids[AddressOf.Place] : argument;
  if (place.op !== Op.Local || place.operand.isCaptured) return null;
  const local = place.operand;
  if (place !== argument) return local.isParameter ? null : local;
  return parameters[local.index] === local && method.parameters[local.index].refKind === RefKind.Out ? local : null;
}

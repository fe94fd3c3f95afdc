// Joins split variables again. Each of the author's variables has one slot, so the parts of a slot that no construct absorbed are one
// variable.

import { LanguageVersion } from '../../csharp/language.ts';
import { type Body, Feature, type Local } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { recount } from '../../ir/counts.ts';
import { headerVariables, isOutArgument } from '../../ir/declaring.ts';
import { storedLocal } from '../../ir/match.ts';
import { NO_KIDS, Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf } from '../../ir/parts.ts';
import { mayBeTemporary } from '../../ir/temporaries.ts';
import { contains, mentions } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const joinVariables: Pass = { name: 'join variables', needs: Feature.Locals, run: join };

function isUnread(local: Local): boolean {
  return local.addresses === 1 && local.loads + local.stores === 0 && !local.isCaptured;
}

function hasWork({ locals }: Body): boolean {
  for (let i = 0; i < locals.length; i++) {
    const local = locals[i];
    if ((local.whole.parts > 1 && local.stores + local.uses > 0) || isUnread(local)) return true;
  }
  return false;
}

function join(body: Body, { settings }: Context): void {
  recount(body);
  if (!hasWork(body)) return;
  const survivors = new Map<Local, Local>();
  const declared = new Set<Local>();
  const reaches = new Map<Local, boolean>();
  const hasDiscards = settings.version >= LanguageVersion.CSharp7;
  const variableSlots = new Set<Local>();
  for (const local of body.locals) if (local.stores + local.uses > 0 && !isUnread(local)) variableSlots.add(local.whole);
  let isChanged = false;
  const rejoin = (mention: NodeOf<Op.Local>): void => {
    const local = mention.operand;
    if (declared.has(local) || local.type !== local.whole.type) return;
    const survivor = survivors.get(local.whole);
    if (survivor === undefined) survivors.set(local.whole, local);
    else if ((!local.type.isByRef || startsBefore(body, survivor, local, reaches)) && survivor !== local) {
      mention.operand = survivor;
      isChanged = true;
    }
  };
  const visit = (node: Node): void => {
    const { kids } = node;
    if (node.op >= Op.Pattern) for (const variable of headerVariables(node)) declared.add(variable.operand);
    for (let i = 0, count = kids.length; i < count; i++) {
      const kid = kids[i];
      const { op } = kid;
      if (op === Op.Local) {
        if (kid.operand.whole.parts !== 1) rejoin(kid);
      } else if (op === Op.AddressOf && hasDiscards && isDiscarded(node, i, variableSlots)) {
        kid.kids[AddressOf.Place] = new Node(Op.Discard, kid.kids[AddressOf.Place].type, null, NO_KIDS);
        isChanged = true;
      } else if (op !== Op.Const) visit(kid);
    }
  };
  visit(body.root);
  if (isChanged) recount(body);
}

/**
 * A slot that holds a variable elsewhere is that variable here too. Native code, Visual Basic and F# may read an `out` argument, so
 * `size = 256; Fill(out size);` is not `Fill(out _);`.
 */
function isDiscarded(call: Node, index: number, variableSlots: ReadonlySet<Local>): boolean {
  const [place] = call.kids[index].kids;
  if (place.op !== Op.Local || variableSlots.has(place.operand.whole)) return false;
  return isUnread(place.operand) && mayBeTemporary(place.operand) && isOutArgument(call, index);
}

/** Whether `first` gets its value in a block that holds all of `later`. A `ref` variable cannot be declared without one. */
function startsBefore(body: Body, first: Local, later: Local, known: Map<Local, boolean>): boolean {
  let holds = known.get(later);
  if (holds === undefined) {
    holds = contains(
      body.root,
      (node) =>
        node.op === Op.Block && node.kids.some((kid) => storedLocal(kid) === first) && mentions(node, later) >= later.stores + later.uses,
    );
    known.set(later, holds);
  }
  return holds;
}

// The author's variables each have one slot, so the parts of a slot that no construct absorbed are one variable again.

import { LanguageVersion } from '../../csharp/language.ts';
import { type Body, Feature, type Local } from '../../ir/body.ts';
import { recount } from '../../ir/counts.ts';
import { storedLocal } from '../../ir/match.ts';
import { NO_KIDS, Node, Op } from '../../ir/node.ts';
import { contains, mentions, walk } from '../../ir/walk.ts';
import type { Context } from '../context.ts';
import type { Pass } from '../pass.ts';
import { mayBeTemporary } from '../temporaries/slots.ts';
import { headerVariables, isOutArgument } from './declaring.ts';

export const joinVariables: Pass = { name: 'join variables', needs: Feature.Locals, run: join };

function join(body: Body, { settings }: Context): void {
  recount(body);
  const isUnread = (local: Local): boolean => local.addresses === 1 && local.loads + local.stores === 0 && !local.isCaptured;
  if (!body.locals.some((local) => (local.whole.parts > 1 && local.stores + local.uses > 0) || isUnread(local))) return;
  const survivors = new Map<Local, Local>();
  const declared = new Set<Local>();
  const reaches = new Map<Local, boolean>();
  walk(body.root, (node) => {
    if (node.op === Op.Local) {
      const { local } = node;
      if (local.whole.parts === 1 || declared.has(local) || local.type !== local.whole.type) return;
      const survivor = survivors.get(local.whole);
      if (survivor && local.type.isByRef && !startsBefore(body, survivor, local, reaches)) return;
      if (survivor) node.operand = survivor;
      else survivors.set(local.whole, local);
    } else if (node.op === Op.Call || node.op === Op.New) {
      if (settings.version < LanguageVersion.CSharp7) return;
      for (let i = 0; i < node.kids.length; i++) {
        const [place] = node.kids[i].kids;
        if (!isOutArgument(node, i) || place.op !== Op.Local || !isUnread(place.local) || !mayBeTemporary(place.local)) continue;
        node.kids[i].kids[0] = new Node(Op.Discard, place.type, null, NO_KIDS);
      }
    } else for (const variable of headerVariables(node)) declared.add(variable.local);
  });
  recount(body);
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

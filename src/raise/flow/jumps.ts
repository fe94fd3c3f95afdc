// Brings jumps into the form that an optimising compiler leaves, so that Debug builds read as Release ones.
//
//   if (c) goto A; goto B; A:    =>    if (!c) goto B;
//   goto A; … A: goto B;         =>    goto B;

import { type Body, Feature, type Label } from '../../ir/body.ts';
import { branch, negate, statement } from '../../ir/build.ts';
import { release } from '../../ir/counts.ts';
import { endsFlatFlow, isBareReturn } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { forEachBlock, forEachJump } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const simplifyJumps: Pass = { name: 'jumps', needs: Feature.Branch, run: tidyJumps };

/** Afterwards no two labels are adjacent, none is unused, and no statement follows a jump without a label between. */
export function tidyJumps(body: Body): void {
  const { root } = body;
  const landings = new Map<Label, Node>();
  const aliases = new Map<Label, Label>();
  forEachBlock(root, ({ kids }) => {
    for (let i = 0; i + 1 < kids.length; i++) {
      if (kids[i].op !== Op.Label) continue;
      const next = kids[i + 1];
      if (next.op === Op.Label || (next.op === Op.Goto && !next.has(Flag.Leave))) aliases.set(kids[i].label, next.label);
      else if (next.op === Op.Goto || isBareReturn(next)) landings.set(kids[i].label, next);
    }
  });
  if (aliases.size > 0) forEachJump(root, (label) => follow(label, aliases));
  forEachBlock(root, (block) => {
    for (let size = -1; size !== block.kids.length; ) {
      size = block.kids.length;
      tidyBlock(block.kids, landings, block === root);
    }
  });
}

function follow(start: Label, aliases: Map<Label, Label>): Label {
  let label = start;
  for (let hops = aliases.size; hops > 0; hops--) {
    const next = aliases.get(label);
    if (next === undefined) break;
    label = next;
  }
  if (label !== start) aliases.set(start, label);
  return label;
}

function tidyBlock(list: Node[], landings: ReadonlyMap<Label, Node>, isOutermost: boolean): void {
  let kept = 0;
  for (let i = 0; i < list.length; i++) {
    let node = list[i];
    const previous = kept > 0 ? list[kept - 1] : null;
    if (node.op === Op.Label) {
      if (node.label.uses > 0) kept = absorbJumpsTo(node.label, list, kept);
      if (node.label.uses === 0) continue;
    } else if (previous !== null && endsFlatFlow(previous)) {
      release(node);
      continue;
    }
    const landing = node.op === Op.Goto && !node.has(Flag.Leave | Flag.Implied) ? landings.get(node.label) : undefined;
    if (landing !== undefined && (isOutermost || landing.op === Op.Goto) && !fallsTo(list, i)) {
      node.label.uses--;
      node = statement(landing.op, landing.kids, landing.operand).with(landing.flags).at(node);
      if (node.op === Op.Goto) node.label.uses++;
    }
    list[kept++] = node;
  }
  list.length = kept;
}

/** Whether the label of the jump at `index` comes right after it. */
function fallsTo(list: readonly Node[], index: number): boolean {
  for (let i = index + 1; i < list.length && list[i].op === Op.Label; i++) if (list[i].operand === list[index].operand) return true;
  return false;
}

/** Simplifies the jumps at the end of `list[0..kept)`, which `label` is about to follow. Returns the new length. */
function absorbJumpsTo(label: Label, list: Node[], length: number): number {
  let kept = length;
  while (kept > 0) {
    const last = list[kept - 1];
    if (last.op !== Op.Goto || last.has(Flag.Leave)) break;
    const before = kept > 1 ? list[kept - 2] : last;
    if (last.operand !== label) {
      if (before.op !== Op.Branch || before.operand !== label) break;
      list[kept - 2] = branch(negate(before.kids[0]), last.label).at(before);
    }
    label.uses--;
    kept--;
  }
  return kept;
}

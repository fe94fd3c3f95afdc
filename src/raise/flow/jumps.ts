// Brings jumps into the form that an optimising compiler leaves, so that Debug builds read as Release ones.
//
//   if (c) goto A; goto B; A:    =>    if (!c) goto B;
//   goto A; … A: goto B;         =>    goto B;

import { type Body, Feature, type Label } from '../../ir/body.ts';
import { branch, negate, statement } from '../../ir/build.ts';
import { addJump, dropJump, release } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { endsFlatFlow, isBareReturn } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { GotoFlag } from '../../ir/op-flags.ts';
import { Branch } from '../../ir/parts.ts';
import { flatBlocks, forEachJump } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const simplifyJumps: Pass = { name: 'jumps', needs: Feature.Branch, run: tidyJumps };

/** Afterwards no two labels are adjacent, none is unused, and no statement follows a jump without a label between. */
export function tidyJumps(body: Body): void {
  const { root } = body;
  const blocks = flatBlocks(body);
  const aliases: Label[] = [];
  let mayChange = false;
  for (let i = 0; i < blocks.length; i++) {
    const { kids } = blocks[i];
    mayChange = noteLandings(kids, aliases) || mayChange;
  }
  if (aliases.length > 0) resolveAliases(root, aliases);
  else if (!mayChange) return;
  for (const block of blocks) while (tidyBlock(block.kids, block === root));
}

/** Only sends each jump to a `goto` straight on. A `leave` or `ret` that several jumps share stays one statement. */
export function threadJumps(body: Body): void {
  const aliases: Label[] = [];
  for (const { kids } of flatBlocks(body)) noteLandings(kids, aliases);
  if (aliases.length > 0) resolveAliases(body.root, aliases);
}

/** Adds to `aliases` the labels that only lead to another. Returns false if the list has no Goto and nothing to drop. */
function noteLandings(list: readonly Node[], aliases: Label[]): boolean {
  let mayChange = false;
  for (let i = 0, count = list.length; i < count; i++) {
    const node = list[i];
    const { op } = node;
    if (op < Op.Block || op === Op.Branch) continue;
    const next = list[i + 1] ?? NOP;
    if (op === Op.Label) {
      node.operand.landing = next;
      if (isPassage(next)) aliases.push(node.operand);
      mayChange ||= node.operand.uses === 0;
    } else mayChange ||= op === Op.Goto || (next !== NOP && next.op !== Op.Label);
  }
  return mayChange;
}

function isPassage(node: Node): boolean {
  return node.op === Op.Label || (node.op === Op.Goto && !node.has(Flag.Leave));
}

function resolveAliases(root: Node, labels: readonly Label[]): void {
  const aliases = new Map<Label, Label>();
  for (const label of labels) {
    aliases.set(label, labelOf(label.landing));
    label.landing = NOP;
  }
  forEachJump(root, (label) => (aliases.has(label) ? follow(label, aliases) : undefined));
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

/** Returns whether the list has become shorter. */
function tidyBlock(list: Node[], isOutermost: boolean): boolean {
  const count = list.length;
  let kept = 0;
  let isReached = true;
  for (let i = 0; i < count; i++) {
    let node = list[i];
    const { op, operand: label } = node;
    if (op === Op.Label) {
      if (!isReached && label.uses > 0) kept = absorbJumpsTo(label, list, kept);
      isReached = label.uses > 0 || kept === 0 || !endsFlatFlow(list[kept - 1]);
      if (label.uses === 0) continue;
    } else if (!isReached) {
      release(node);
      continue;
    } else if (endsFlatFlow(node)) {
      isReached = false;
      if (op === Op.Goto && isCopied(node, isOutermost) && !fallsTo(list, i)) {
        const { landing } = label;
        dropJump(label);
        node = statement(landing.op, landing.kids, landing.operand).with(landing.flags).at(node);
        if (node.op === Op.Goto) addJump(node.with(GotoFlag.ByWayOfLeave).operand);
      }
    }
    list[kept++] = node;
  }
  if (kept < count) list.length = kept;
  return kept < count;
}

/** Whether an optimising compiler would replace this jump by a copy of the `leave` or `ret` that it lands on. */
function isCopied(jump: Node, isOutermost: boolean): boolean {
  const { landing } = labelOf(jump);
  return !jump.has(Flag.Leave | Flag.Implied) && (landing.op === Op.Goto || (isOutermost && isBareReturn(landing)));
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
      list[kept - 2] = branch(negate(before.kids[Branch.Condition]), last.operand).at(before);
    }
    dropJump(label);
    kept--;
  }
  return kept;
}

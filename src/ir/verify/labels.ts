// Each jump must have one place to land, in its own function and within its reach.

import type { Body, Label } from '../body.ts';
import { labelName } from '../dump.ts';
import { labelOf } from '../expect.ts';
import { isLoop } from '../match.ts';
import { type Node, Op } from '../node.ts';

const NO_LABELS: readonly Label[] = [];

/** The labels that a node itself jumps to. */
export function targetsOf(node: Node): readonly Label[] {
  if (node.op === Op.JumpTable) return node.operand;
  return (node.op === Op.Goto || node.op === Op.Branch || node.op === Op.Case) && node.operand !== null ? [node.operand] : NO_LABELS;
}

/** A label can be reached from anywhere in its block. The sections of a switch share their labels. */
function labelsOffered(node: Node): readonly Label[] {
  if (node.op === Op.Switch) return node.kids.flatMap((kid) => (kid.op === Op.Section ? labelsOffered(kid.lastKid) : []));
  return node.op === Op.Block ? node.kids.filter((kid) => kid.op === Op.Label).map(labelOf) : NO_LABELS;
}

export function checkLabels(body: Body, root: Node, report: (fault: string) => void): void {
  const listed = new Set(body.labels);
  const placed = new Set<Label>();
  const inReach = new Set<Label>();
  /** The blocks, loops and switches that hold the node. */
  const around: Node[] = [];
  const visit = (node: Node): void => {
    const { op } = node;
    if (op === Op.Lambda || op === Op.LocalFunction) {
      checkLabels(node.operand, node.lastKid, report);
      return;
    }
    if (op === Op.Label) {
      if (placed.has(node.operand)) report(`${labelName(node.operand)} is placed twice`);
      if (!listed.has(node.operand)) report(`${labelName(node.operand)} is not among its body's labels`);
      placed.add(node.operand);
    }
    for (const label of targetsOf(node)) if (!inReach.has(label)) report(`${Op[op]} cannot reach ${labelName(label)}`);
    if (op === Op.Continue && !around.some(isLoop)) report('Continue is in no loop');
    if (op === Op.Break && !around.some((outer) => isLoop(outer) || outer.op === Op.Switch)) report('Break is in no loop or switch');
    if (op === Op.GotoCase && !around.findLast((outer) => outer.op === Op.Switch)?.kids.some(({ kids }) => kids.includes(node.operand)))
      report('GotoCase names no case of the nearest switch');
    if (op !== Op.Block && op !== Op.Switch && !isLoop(node)) {
      for (const kid of node.kids) visit(kid);
      return;
    }
    const offered = labelsOffered(node).filter((label) => !inReach.has(label));
    for (const label of offered) inReach.add(label);
    around.push(node);
    for (const kid of node.kids) visit(kid);
    around.pop();
    for (const label of offered) inReach.delete(label);
  };
  visit(root);
}

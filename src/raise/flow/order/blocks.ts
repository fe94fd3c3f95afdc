// One list of flat code as basic blocks, which can be put back in any order. A protected region is one statement of its list.

import { Operator } from '../../../csharp/operators.ts';
import { type Body, Feature, type Label } from '../../../ir/body.ts';
import { branch, jumpTo, labelAt, negate } from '../../../ir/build.ts';
import { endsFlatFlow } from '../../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../../ir/node.ts';
import { Branch } from '../../../ir/parts.ts';
import { forEachJump } from '../../../ir/walk.ts';

export class Block {
  /** Its place in the list that it came from. */
  readonly position: number;
  label: Label | null = null;
  /** None of them jumps. */
  statements: Node[] = [];
  /** The statement that ends it, unless that is a plain `goto` within the list. Otherwise `NOP`. */
  exit: Node = NOP;
  /** Where control goes on if `exit` does not jump. Null where it cannot, and at the end of the list. */
  next: Block | null = null;
  /** The `goto` that led to `next`, if one did. */
  jump: Node | null = null;
  /** The blocks of the same list that `exit` jumps to. */
  targets: Block[] = [];

  constructor(position: number) {
    this.position = position;
  }

  get successors(): Block[] {
    return [...new Set(this.next === null ? this.targets : [this.next, ...this.targets])];
  }

  /** Whether it must stay last: the end of a `finally` block or of a filter. */
  get endsList(): boolean {
    return this.exit.op === Op.EndFilter || (this.next === null && !endsFlatFlow(this.exit));
  }
}

/** The first block has no label, so nothing jumps to it. */
export function splitIntoBlocks(list: readonly Node[]): Block[] {
  const blocks = [new Block(0)];
  const labelled = new Map<Label, Block>();
  for (const node of list) {
    if (node.op === Op.Nop) continue;
    let current = blocks[blocks.length - 1];
    if (node.op === Op.Label || current.exit !== NOP) current = follow(current, blocks);
    if (node.op === Op.Label) {
      current.label = node.operand;
      labelled.set(node.operand, current);
    } else if (node.op === Op.Branch || node.op === Op.JumpTable || endsFlatFlow(node)) current.exit = node;
    else current.statements.push(node);
  }
  const last = blocks[blocks.length - 1];
  if (last.exit !== NOP && !endsFlatFlow(last.exit)) follow(last, blocks);
  for (const block of blocks) {
    const { exit } = block;
    forEachJump(exit, (label): undefined => {
      const target = labelled.get(label);
      if (target) block.targets.push(target);
    });
    if (exit.op !== Op.Goto || exit.has(Flag.Leave) || block.targets.length === 0) continue;
    block.next = block.targets[0];
    block.targets = [];
    block.jump = exit;
    block.exit = NOP;
  }
  // An empty block, such as the `goto` after a test, is only the way to the next.
  for (const block of blocks.toReversed()) {
    const { next } = block;
    if (next === null || next.next === null || next.exit !== NOP || next.statements.length > 0) continue;
    block.next = next.next;
    block.jump ??= next.jump;
  }
  return blocks;
}

function follow(previous: Block, blocks: Block[]): Block {
  const block = new Block(blocks.length);
  if (!endsFlatFlow(previous.exit)) previous.next = block;
  blocks.push(block);
  return block;
}

export function labelOfBlock(body: Body, block: Block): Label {
  block.label ??= body.addLabel();
  return block.label;
}

/** The statements of the blocks in this order, with the jumps and labels that it needs and the labels in `kept`. Counts are not kept. */
export function joinBlocks(body: Body, order: readonly Block[], kept: ReadonlySet<Label> | null = null): Node[] {
  const used = new Set<Label>(kept);
  const endings = order.map((block, i) => ending(body, block, order[i + 1] ?? null));
  for (const node of endings.flat()) forEachJump(node, (label): undefined => void used.add(label));
  const list: Node[] = [];
  const placed = new Set<Label>();
  for (const [i, { label, statements }] of order.entries()) {
    if (label !== null && used.has(label)) {
      list.push(labelAt(label));
      placed.add(label);
    }
    for (const node of statements) list.push(node);
    for (const node of endings[i]) {
      list.push(node);
      forEachJump(node, (target): undefined => {
        body.features |= placed.has(target) ? Feature.Branch | Feature.BackwardBranch : Feature.Branch;
      });
    }
  }
  return list;
}

function ending(body: Body, { exit, next, jump }: Block, following: Block | null): Node[] {
  const nodes = exit === NOP ? [] : [exit];
  return next === null || next === following ? nodes : [...nodes, jumpTo(labelOfBlock(body, next)).at(jump ?? NOP)];
}

/**
 * Turns round each branch that would only skip a `goto`. Where both ways must jump, the test is that of a `case`, which jumps on a
 * match. This waits for the final order, since the sense of a branch tells which arm came first.
 */
export function turnBranches(body: Body, order: readonly Block[]): void {
  for (const [i, block] of order.entries()) {
    const { exit, next, targets } = block;
    if (exit.op !== Op.Branch || next === null || next === order[i + 1] || targets.length === 0) continue;
    const condition = exit.kids[Branch.Condition];
    const isMismatch = condition.op === Op.Compare && condition.operand === Operator.NotEqual && condition.lastKid.op === Op.Const;
    if (targets[0] !== order[i + 1] && !isMismatch) continue;
    block.exit = branch(negate(condition), labelOfBlock(body, next)).at(exit);
    [block.next, block.targets] = [targets[0], [next]];
  }
}

// Where labels are in flat code. Every pass that follows jumps by position uses this index.

import type { Label } from './body.ts';
import { type Node, Op } from './node.ts';
import { blocksIn } from './walk.ts';

/** A place in a list of statements. */
export interface Position {
  readonly list: readonly Node[];
  readonly position: number;
}

/**
 * The answers are noted on the labels themselves, which is much faster than a map. So a label belongs to the last index
 * that was given its list, and an earlier index no longer finds it.
 */
export class LabelIndex {
  /** How many labels it has. A chain of more jumps than this is a cycle. */
  size = 0;

  static ofList(list: readonly Node[]): LabelIndex {
    return new LabelIndex().add(list);
  }

  /** Indexes every block in a tree. */
  static ofTree(root: Node): LabelIndex {
    const index = new LabelIndex();
    for (const { kids } of blocksIn(root)) index.add(kids);
    return index;
  }

  add(list: readonly Node[]): this {
    for (let i = 0, count = list.length; i < count; i++) {
      const { op, operand: label } = list[i];
      if (op !== Op.Label) continue;
      label.indexer = this;
      label.list = list;
      label.position = i;
      label.firstJump = count;
      label.lastJump = -1;
      this.size++;
    }
    return this;
  }

  /** The label itself if it is in this index, in which case its `list` and `position` are valid. */
  site(label: Label): Label | undefined {
    return label.indexer === this ? label : undefined;
  }

  /** -1 for a label that is not in this index. */
  positionOf(label: Label): number {
    return label.indexer === this ? label.position : -1;
  }
}

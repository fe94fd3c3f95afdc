// The shape of control flow in one list: reverse post-order, dominators and loops.

import type { Block } from './blocks.ts';

/** Blocks that stay together: one with those that only it leads to, or the tests of a switch. */
export class Unit {
  readonly blocks: Block[];
  /** In the order in which they should be written. */
  successors: Unit[] = [];
  /** Those that come earlier. The others are its `latches`, which make it the head of a loop. */
  readonly predecessors: Unit[] = [];
  readonly latches: Unit[] = [];
  /** Its place in reverse post-order. */
  rank = -1;
  /** The last unit that every way to it passes. */
  dominator: Unit = this;
  /** The first unit that it leads to and does not dominate. */
  join: Unit | null = null;
  /** The head of the innermost loop that it is in, which may be itself. */
  loop: Unit | null = null;
  /** For the head of a loop, that of the loop around it. */
  outerLoop: Unit | null = null;

  constructor(blocks: Block[]) {
    this.blocks = blocks;
  }

  get last(): Block {
    return this.blocks[this.blocks.length - 1];
  }

  isInLoop(head: Unit): boolean {
    let { loop } = this;
    while (loop !== null && loop !== head) loop = loop.outerLoop;
    return loop !== null;
  }
}

/** What can be reached from `entry`, each before what it leads to except round a loop. Earlier successors come first. */
export function reversePostOrder<T>(entry: T, successorsOf: (item: T) => readonly T[]): T[] {
  const order: T[] = [];
  const seen = new Set([entry]);
  const path = [{ item: entry, pending: [...successorsOf(entry)] }];
  while (path.length > 0) {
    const { item, pending } = path[path.length - 1];
    const next = pending.pop();
    if (next === undefined) {
      order.push(item);
      path.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      path.push({ item: next, pending: [...successorsOf(next)] });
    }
  }
  return order.reverse();
}

/** The nearest common ancestor, in a tree whose parents have lower ranks than their children. `items` are in rising order. */
export function commonAncestor<T extends { readonly rank: number }>(items: readonly T[], parentOf: (item: T) => T): T {
  return items.reduceRight((common, item) => {
    let [a, b] = [common, item];
    while (a !== b) {
      if (a.rank > b.rank) a = parentOf(a);
      else b = parentOf(b);
    }
    return a;
  });
}

/** Fills in all that follows from the units' successors, and returns them by rank. */
export function analyse(entry: Unit): Unit[] {
  const units = reversePostOrder(entry, ({ successors }) => successors);
  for (const [rank, unit] of units.entries()) unit.rank = rank;
  for (const unit of units) for (const next of unit.successors) (next.rank > unit.rank ? next.predecessors : next.latches).push(unit);
  for (const unit of units.slice(1)) {
    unit.dominator = commonAncestor(unit.predecessors, ({ dominator }) => dominator);
    for (let above of unit.predecessors) {
      while (above.rank > unit.dominator.rank) {
        const next = (above.join ?? above).dominator;
        above.join ??= unit;
        above = next;
      }
    }
  }
  for (const unit of units.toReversed()) if (unit.latches.length > 0) markLoop(unit);
  return units;
}

/** Inner loops have been marked, and are passed over by their heads. */
function markLoop(head: Unit): void {
  head.loop = head;
  const pending = [...head.latches];
  for (let unit = pending.pop(); unit !== undefined; unit = pending.pop()) {
    let outermost = unit.loop ?? unit;
    while (outermost.outerLoop !== null) outermost = outermost.outerLoop;
    if (outermost.rank <= head.rank) continue;
    if (outermost.loop === null) outermost.loop = head;
    else outermost.outerLoop = head;
    for (const predecessor of outermost.predecessors) pending.push(predecessor);
  }
}

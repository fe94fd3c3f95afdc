// Puts the blocks of flat code in the order in which a C# compiler writes them, so that the structurer needs few `goto`s. The IL is
// then no longer the same.
//
//   goto B; A: a; goto C; B: b; goto A; C:    =>    b; a;

import type { Body, Label } from '../../../ir/body.ts';
import type { Context } from '../../../ir/context.ts';
import { recount } from '../../../ir/counts.ts';
import { NOP, type Node, Op } from '../../../ir/node.ts';
import { blocksIn } from '../../../ir/walk.ts';
import { threadJumps, tidyJumps } from '../jumps.ts';
import { type Block, joinBlocks, splitIntoBlocks, turnBranches } from './blocks.ts';
import { analyse, type Unit } from './graph.ts';
import { layOut } from './layout.ts';
import { isEnumeration } from './loops.ts';
import { renumberOffsets, STRIDE } from './offsets.ts';
import { groupIntoUnits } from './units.ts';

/**
 * Orders a flat body if no C# compiler would have written it so, or if `isForced`, and returns whether it did. Code that cannot be
 * reached is then dropped.
 */
export function orderBlocks(body: Body, context: Context, isForced = false): boolean {
  threadJumps(body);
  if (!arrange(body, context, isForced, () => undefined)) return false;
  recount(body);
  tidyJumps(body);
  return true;
}

/** The same for a state machine, where control goes on at the label that `resumesAt` gives for a statement. Counts are not kept. */
export function arrange(body: Body, context: Context, isForced: boolean, resumesAt: (statement: Node) => Label | undefined): boolean {
  if ((body.sources ?? [body]).some(({ method }) => method.readBody().code.length >= STRIDE / 2)) return false;
  const graphs = blocksIn(body.root)
    .filter(({ kids }) => kids.some(({ op }) => op === Op.Label))
    .map((list) => {
      const blocks = splitIntoBlocks(list.kids);
      const resumed = addResumptions(blocks, resumesAt);
      return { list, resumed, units: analyse(groupIntoUnits(blocks[0])) };
    });
  if (!isForced && !graphs.some(({ units }) => units.some(isOutOfPlace) || isScattered(units))) return false;
  for (const { list, resumed, units } of graphs) {
    const order = layOut(units);
    turnBranches(body, order);
    list.kids = joinBlocks(body, order, resumed);
  }
  renumberOffsets(body.root);
  body.hasMovedBlocks = context.hasMovedBlocks = true;
  return true;
}

function addResumptions(blocks: readonly Block[], resumesAt: (statement: Node) => Label | undefined): Set<Label> {
  const labelled = new Map(blocks.map((block) => [block.label, block]));
  const resumed = new Set<Label>();
  for (const block of blocks) {
    if (block.exit.op !== Op.Goto && block.exit.op !== Op.Return) continue;
    const label = block.statements.map(resumesAt).findLast((one) => one !== undefined);
    const target = label && labelled.get(label);
    if (!target) continue;
    block.targets.unshift(target);
    resumed.add(label);
  }
  return resumed;
}

/** Whether a `foreach` has its test at the top, or a jump leads back although it neither repeats a loop nor enters the body of one. */
function isOutOfPlace(unit: Unit): boolean {
  const { last } = unit;
  if (unit.loop === unit && isEnumeration(unit) && unit.latches.every((latch) => latch.last.position > last.position)) return true;
  const mayEnterLoop = (next: Block): boolean => unit.loop !== null && last.exit.op === Op.Branch && next !== last.next;
  return unit.successors.some(({ rank, blocks: [next] }) => rank > unit.rank && next.position < last.position && !mayEnterLoop(next));
}

/** Whether straight code is cut by a `goto` that leads back or crosses another. One may also skip an `else` that always returns. */
function isScattered(units: readonly Unit[]): boolean {
  const cuts = units
    .flatMap(({ blocks }) => blocks.filter(({ exit, statements }, i) => exit === NOP && statements.length > 0 && i + 1 < blocks.length))
    .map(({ position, next }) => ({ from: position, to: next?.position ?? position }))
    .sort((a, b) => a.from - b.from);
  let furthest = 0;
  return cuts.some(({ from, to }) => {
    const crosses = from < furthest && to > furthest;
    furthest = Math.max(furthest, to);
    return crosses || to < from;
  });
}

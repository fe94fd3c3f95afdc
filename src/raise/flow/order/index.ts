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
  if (!isForced && !graphs.some(({ units }) => units.some(isOutOfPlace))) return false;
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

/**
 * Whether a `foreach` has its test at the top, straight code is cut by a `goto`, or a jump leads back although it neither repeats a loop
 * nor enters the body of one.
 */
function isOutOfPlace(unit: Unit): boolean {
  const { blocks, last } = unit;
  if (unit.loop === unit && isEnumeration(unit) && unit.latches.every((latch) => latch.last.position > last.position)) return true;
  if (blocks.some((block, i) => block.statements.length > 0 && isCut(block, blocks[i + 1]))) return true;
  return unit.successors.some(
    (next) =>
      next.rank > unit.rank &&
      next.blocks[0].position < last.position &&
      (unit.loop === null || last.exit.op !== Op.Branch || next.blocks[0] === last.next),
  );
}

function isCut({ exit, next, jump, position }: Block, following: Block | undefined): boolean {
  return exit === NOP && jump !== null && next === following && next.position !== position + 1;
}

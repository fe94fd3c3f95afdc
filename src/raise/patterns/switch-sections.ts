import { block, constant, statement } from '../../ir/build.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Known } from '../../symbols/known.ts';
import type { Range, Structurer } from '../flow/structurer.ts';

/** Structures the JumpTable at `position` as a switch whose sections are jumps, and returns where it ends. */
export function structureSwitch(structurer: Structurer, range: Range, position: number, out: Node[]): number {
  const table = range.list.statements[position];
  const int = structurer.context.system.type(Known.Int32);
  const sections = structurer.within(null, structurer.loop, () =>
    table.labels.map((label, i) =>
      statement(Op.Section, [statement(Op.Case, [constant(i, int), NOP]), block([structurer.jump(label, table)])]),
    ),
  );
  out.push(statement(Op.Switch, [table.kids[0], ...sections]).at(table));
  return position + 1;
}

import type { Label } from './body.ts';
import { endsFlatFlow } from './match.ts';
import { Flag, type Node, Op } from './node.ts';
import { forEachJump } from './walk.ts';

export class FlowBlock {
  readonly statements: Node[] = [];
  /** A handler's include every block that it protects, and the one before them. */
  readonly predecessors: FlowBlock[] = [];
  isInFinally = false;
  /** A `finally` may run on the way here. */
  isLeaveTarget = false;
  mark = 0;
}

/** The control-flow graph of flat code, in IL order. Within a protected region every assignment ends a block. */
export function buildFlowGraph(root: Node): FlowBlock[] {
  const blocks: FlowBlock[] = [];
  const byLabel = new Map<Label, FlowBlock>();
  const blockOf = (label: Label): FlowBlock => {
    const block = byLabel.get(label) ?? new FlowBlock();
    byLabel.set(label, block);
    return block;
  };

  const addList = (statements: readonly Node[], entries: readonly FlowBlock[], isProtected: boolean, isInFinally: boolean): void => {
    let current = new FlowBlock();
    const start = (block: FlowBlock, fallsIn: boolean): void => {
      if (fallsIn) block.predecessors.push(current);
      block.isInFinally = isInFinally;
      blocks.push(block);
      current = block;
    };
    const link = (label: Label, jump: Node): undefined => {
      const target = blockOf(label);
      target.predecessors.push(current);
      target.isLeaveTarget ||= jump.has(Flag.Leave);
    };
    for (const entry of entries) current.predecessors.push(entry);
    start(current, false);
    for (const statement of statements) {
      if (statement.op === Op.Label) start(blockOf(statement.label), true);
      else if (statement.op === Op.Try) {
        const first = blocks.length - 1;
        addList(statement.kids[0].kids, [current], true, isInFinally);
        const guarded = blocks.slice(first);
        for (const handler of statement.kids.slice(1)) {
          const filter = handler.kids[1];
          const filterStart = blocks.length;
          if (filter?.op === Op.Block) addList(filter.kids, guarded, true, isInFinally);
          for (const block of blocks.slice(filterStart)) guarded.push(block);
          addList(handler.lastKid.kids, guarded, isProtected, isInFinally || handler.op === Op.Finally);
        }
        start(new FlowBlock(), false);
      } else {
        current.statements.push(statement);
        if (statement.op < Op.Block && !(isProtected && statement.op === Op.Assign)) continue;
        forEachJump(statement, link);
        start(new FlowBlock(), !endsFlatFlow(statement));
      }
    }
  };
  addList(root.kids, [], false, false);
  return blocks;
}

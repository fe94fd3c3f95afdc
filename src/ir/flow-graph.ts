import type { Label } from './body.ts';
import { endsFlatFlow } from './match.ts';
import { Flag, NOP, type Node, Op } from './node.ts';
import { Catch, Try } from './parts.ts';
import { forEachJump } from './walk.ts';

export class FlowBlock {
  /** Counts from 0 within its graph. */
  readonly number: number;
  /** A handler's include every block that it protects, and the one before them. */
  readonly predecessors: FlowBlock[] = [];
  /** How many labels come before its first statement, in IL order. */
  labelsBefore = 0;
  isInFinally = false;
  /** A `finally` may run on the way here. */
  isLeaveTarget = false;

  constructor(number: number) {
    this.number = number;
  }
}

/**
 * Builds the control-flow graph of flat code, and visits each statement with its block, in IL order.
 * Within a protected region every statement ends a block. Returns how many blocks there are.
 */
export function buildFlowGraph(root: Node, visit: (statement: Node, block: FlowBlock) => void): number {
  const graph = new Builder(visit);
  graph.addList(root.kids, [], false, false);
  return graph.blocks.length;
}

class Builder {
  /** By number; the position of a label is that of its block. */
  readonly blocks: FlowBlock[] = [];
  private readonly inOrder: FlowBlock[] = [];
  private labelsPassed = 0;
  private readonly visit: (statement: Node, block: FlowBlock) => void;

  constructor(visit: Builder['visit']) {
    this.visit = visit;
  }

  addList(statements: readonly Node[], entries: readonly FlowBlock[], isProtected: boolean, isInFinally: boolean): void {
    const { visit } = this;
    let current = this.start(this.addBlock(), null, isInFinally);
    for (const entry of entries) current.predecessors.push(entry);
    const link = (label: Label, jump: Node): undefined => {
      const target = this.blockOf(label);
      target.predecessors.push(current);
      target.isLeaveTarget ||= jump.has(Flag.Leave);
    };
    let previous = NOP;
    let isEnded = false;
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      const { op } = statement;
      if (op === Op.Label) this.labelsPassed++;
      if (isEnded || op === Op.Label) {
        const block = op === Op.Label ? this.blockOf(statement.operand) : this.addBlock();
        current = this.start(block, endsFlatFlow(previous) ? null : current, isInFinally);
      }
      previous = statement;
      isEnded = op >= Op.Block ? op !== Op.Label : isProtected;
      if (op === Op.Try) this.addTry(statement, current, isProtected, isInFinally);
      else if (op !== Op.Label) {
        visit(statement, current);
        if (isEnded) forEachJump(statement, link);
      }
    }
  }

  private addTry({ kids }: Node, before: FlowBlock, isProtected: boolean, isInFinally: boolean): void {
    const { inOrder } = this;
    const first = inOrder.length - 1;
    this.addList(kids[Try.Body].kids, [before], true, isInFinally);
    const guarded = inOrder.slice(first);
    for (const handler of kids.slice(1)) {
      const filter = handler.kids[Catch.Filter];
      const filterStart = inOrder.length;
      if (filter?.op === Op.Block) this.addList(filter.kids, guarded, true, isInFinally);
      for (const block of inOrder.slice(filterStart)) guarded.push(block);
      this.addList(handler.lastKid.kids, guarded, isProtected, isInFinally || handler.op === Op.Finally);
    }
  }

  private start(block: FlowBlock, fallsFrom: FlowBlock | null, isInFinally: boolean): FlowBlock {
    if (fallsFrom !== null) block.predecessors.push(fallsFrom);
    block.labelsBefore = this.labelsPassed;
    block.isInFinally = isInFinally;
    this.inOrder.push(block);
    return block;
  }

  private addBlock(): FlowBlock {
    const block = new FlowBlock(this.blocks.length);
    this.blocks.push(block);
    return block;
  }

  private blockOf(label: Label): FlowBlock {
    if (label.indexer !== this) {
      label.indexer = this;
      label.position = this.addBlock().number;
    }
    return this.blocks[label.position];
  }
}

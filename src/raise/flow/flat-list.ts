import type { Label } from '../../ir/body.ts';
import { LabelIndex } from '../../ir/labels.ts';
import { isBareReturn } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { forEachJump, mayJump } from '../../ir/walk.ts';

/**
 * Where each label of a body finally leads. The compiler sends a jump to a jump straight to the final target, so jumps must be
 * compared by that target and not by their labels.
 */
export class Destinations {
  /** The number of statements. A chain of more jumps than this is a cycle. */
  private size = 0;

  note(statements: readonly Node[]): void {
    let previous = NOP;
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      if (previous.op === Op.Label) previous.operand.landing = statement;
      previous = statement;
    }
    if (previous.op === Op.Label) previous.operand.landing = NOP;
    this.size += statements.length;
  }

  /** The label that a chain of `leave`s from this one ends at. */
  of(label: Label): Label {
    return label.landing.op === Op.Goto ? this.follow(label) : label;
  }

  isReturn(label: Label): boolean {
    return isBareReturn(this.of(label).landing);
  }

  private follow(start: Label): Label {
    let label = start;
    for (let hops = this.size; hops > 0; hops--) {
      const { landing } = label;
      if (landing.op !== Op.Goto || landing.operand.offset < label.offset) break;
      label = landing.operand;
    }
    return label;
  }
}

/** One block of flat code, indexed so that a range can be checked for jumps into it. */
export class FlatList extends LabelIndex {
  readonly statements: readonly Node[];

  constructor(statements: readonly Node[]) {
    super();
    this.statements = statements;
    if (this.add(statements).size === 0) return;
    const count = statements.length;
    let source = 0;
    const note = (label: Label): undefined => {
      if (label.indexer !== this) return;
      if (label.lastJump < 0) label.firstJump = source;
      label.lastJump = source;
    };
    for (; source < count; source++) if (mayJump(statements[source])) forEachJump(statements[source], note);
  }

  at(position: number): Node {
    return position < 0 ? NOP : (this.statements[position] ?? NOP);
  }

  /** The first position in `[start, end)` with a label that is jumped to from outside `[from, to)`, or -1. */
  firstEntry(start: number, end: number, from = start, to = end): number {
    const { statements } = this;
    for (let i = start; i < end; i++) {
      const { op, operand: label } = statements[i];
      if (op === Op.Label && label.indexer === this && (label.firstJump < from || label.lastJump >= to)) return i;
    }
    return -1;
  }

  /** Whether `[start, end)` is only entered by falling into it, and so can become a block. */
  isSealed(start: number, end: number): boolean {
    return this.firstEntry(start, end) < 0;
  }

  /** The labels outside `[start, end)` that it jumps to. */
  exits(start: number, end: number): Label[] {
    const { statements } = this;
    const exits = new Set<Label>();
    const note = (label: Label): undefined => {
      const position = this.positionOf(label);
      if (position < start || position >= end) exits.add(label);
    };
    for (let i = start; i < end; i++) if (mayJump(statements[i])) forEachJump(statements[i], note);
    return [...exits];
  }
}

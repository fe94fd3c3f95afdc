import type { Body, Label } from '../../ir/body.ts';
import { labelAt } from '../../ir/build.ts';
import { release, retain } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { LabelIndex } from '../../ir/labels.ts';
import { endsFlatFlow, isBareReturn, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { forEachJump } from '../../ir/walk.ts';

export function startsWithGuard(copy: Node, jump: Node, test: Node): boolean {
  return (
    jump.op === Op.Goto && !jump.has(Flag.Leave) && (test.op === Op.Branch || test.op === Op.Dispatch) && storedLocal(copy)?.stores === 1
  );
}

/**
 * One block of flat code, read by position and edited in a batch. A jump's target is the position
 * of the first statement after its label.
 */
export class FlatCode {
  readonly body: Body;
  readonly statements: readonly Node[];
  /** Made at the first jump that is followed. */
  private labels: LabelIndex | null = null;
  /** The statements that will replace the one at each position. */
  private replacements: (readonly Node[] | undefined)[] | null = null;
  private addedLabels: Map<number, Label> | null = null;

  constructor(body: Body, statements: readonly Node[]) {
    this.body = body;
    this.statements = statements;
  }

  at(position: number): Node {
    return position < 0 ? NOP : (this.statements[position] ?? NOP);
  }

  /** -1 for a label of another block. */
  target(label: Label): number {
    this.labels ??= LabelIndex.ofList(this.statements);
    const position = this.labels.positionOf(label);
    return position < 0 ? -1 : this.pastLabels(position + 1);
  }

  pastLabels(start: number): number {
    let position = start;
    while (this.at(position).op === Op.Label) position++;
    return position;
  }

  /** Whether it is a jump, or the `ret` or `leave` that the compiler put in place of a jump to one. */
  isExit(position: number): boolean {
    const node = this.at(position);
    return node.op === Op.Goto || (node.op === Op.Return && isBareReturn(node));
  }

  /** Where control goes from just before `position`. A `ret` or `leave` is its own target. */
  onward(position: number): number {
    const node = this.at(position);
    return node.op === Op.Goto && !node.has(Flag.Leave) ? this.target(node.operand) : this.pastLabels(position);
  }

  /** Whether two positions are the same place, or copies of the same `ret` or `leave`. */
  isSameTarget(a: number, b: number): boolean {
    return a === b || (this.isExit(a) && this.at(a).op === this.at(b).op && this.isExit(b) && this.at(a).operand === this.at(b).operand);
  }

  isLabelled(position: number): boolean {
    return this.at(position - 1).op === Op.Label;
  }

  /** Whether only jumps reach it, as with a switch section. */
  isJumpedTo(position: number): boolean {
    return this.isLabelled(position) && endsFlatFlow(this.at(position - 2));
  }

  /**
   * Whether this conditional jump and the next lead to sections in the same order, as a switch's do:
   * `if (a) goto A; if (b) goto B; … A: … B: …`. With nested `if`s, `B` would come first.
   */
  crossesNext(position: number): boolean {
    const first = this.at(position);
    const second = this.at(position + 1);
    if (first.op !== Op.Branch || second.op !== Op.Branch || second.operand.uses !== 1) return false;
    const nearer = this.target(first.operand);
    const farther = this.target(second.operand);
    return nearer > position + 3 && farther > nearer && this.isJumpedTo(farther) && !this.isExit(farther);
  }

  /**
   * Whether it may be the jump that starts a switch whose first arm has only a guard, as in `_ when c`. The tests for the other arms
   * follow that jump.
   */
  startsWithGuard(position: number): boolean {
    return startsWithGuard(this.at(position - 1), this.at(position), this.at(position + 2)) && this.onward(position) > position;
  }

  /** Whether every jump to a label strictly inside `[start, end)` comes from that range or from `others`. */
  isClosed(start: number, end: number, others: readonly Node[] = []): boolean {
    let outstanding = 0;
    for (let i = start + 1; i < end; i++) {
      const { op, operand: label } = this.at(i);
      if (op === Op.Label) outstanding += label.uses;
    }
    const after = this.pastLabels(end);
    const count = (label: Label): undefined => {
      const target = this.target(label);
      if (target > start && target <= end && target !== after) outstanding--;
    };
    for (let i = start; i < end; i++) forEachJump(this.statements[i], count);
    for (const other of others) forEachJump(other, count);
    return outstanding === 0;
  }

  labelFor(position: number): Label {
    if (this.isLabelled(position)) return labelOf(this.at(position - 1));
    this.addedLabels ??= new Map();
    const label = this.addedLabels.get(position) ?? this.body.addLabel(this.at(position).offset);
    this.addedLabels.set(position, label);
    return label;
  }

  /** Replaces the statement at `position`, and updates the use counts. */
  replace(position: number, ...statements: Node[]): void {
    this.replacements ??= new Array<Node[] | undefined>(this.statements.length);
    for (const statement of statements) retain(statement);
    for (const old of this.replacements[position] ?? [this.statements[position]]) release(old);
    this.replacements[position] = statements;
  }

  /** Puts `dispatch` in place of `[start, end)`. A `ret` or `leave` in that range is kept if one of the cases jumps to it. */
  replaceRange(start: number, end: number, dispatch: Node): void {
    this.replace(start, dispatch);
    for (let i = start + 1; i < end; i++) {
      const label = this.isLabelled(i) ? this.at(i - 1).operand : this.addedLabels?.get(i);
      const isKept = label !== undefined && this.isExit(i) && dispatch.kids.some((one) => one.operand === label);
      if (this.at(i).op !== Op.Label && !isKept) this.replace(i);
    }
  }

  /** The statements with the edits made. */
  edited(): Node[] {
    const { statements, replacements, addedLabels } = this;
    if (replacements === null) return statements as Node[];
    const out: Node[] = [];
    for (let i = 0, count = statements.length; i <= count; i++) {
      const added = addedLabels?.get(i);
      if (added !== undefined) out.push(labelAt(added));
      if (i === count) break;
      const replacement = replacements[i];
      if (replacement === undefined) addIfUsed(statements[i], out);
      else for (const node of replacement) addIfUsed(node, out);
    }
    return out;
  }
}

function addIfUsed(node: Node, out: Node[]): void {
  if (node.op !== Op.Label || node.operand.uses > 0) out.push(node);
}

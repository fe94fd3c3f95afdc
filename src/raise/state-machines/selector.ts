// Interprets code that only chooses where to go by the value of a variable: the jump to where a machine left off, or to the branch
// that was pending while a handler awaited. Running it avoids matching every form of tests and tables that compilers use.

import { Operator } from '../../csharp/operators.ts';
import type { Label, Local } from '../../ir/body.ts';
import { jumpTo } from '../../ir/build.ts';
import { assignedVariable } from '../../ir/expect.ts';
import type { LabelIndex, Position } from '../../ir/labels.ts';
import { int32Of, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Try } from '../../ir/parts.ts';
import { contains } from '../../ir/walk.ts';
import { erase } from './flat-code.ts';

/** Where a selection ends. */
export interface Landing {
  /** The last label that was jumped to. */
  readonly label: Label | null;
  /** A test that did not jump lies between that label and the statement. */
  readonly isPastTest: boolean;
  /** The first statement that does something else; `NOP` if that is not in the code at hand. */
  readonly statement: Node;
  readonly index: number;
  /** The tests, copies and entered `Try`s on the way. */
  readonly path: readonly Node[];
}

export class Selector {
  private readonly values = new Map<Local, number>();

  constructor(local: Local, value: number) {
    this.values.set(local, value);
  }

  assume(local: Local, value: number): this {
    this.values.set(local, value);
    return this;
  }

  forget(local: Local): void {
    this.values.delete(local);
  }

  run(labels: LabelIndex, start: Position, entersTry: boolean): Landing {
    const path: Node[] = [];
    let { list, position: index } = start;
    let label: Label | null = null;
    let isPastTest = false;
    for (let jumps = 0; jumps <= labels.size; ) {
      const statement = list[index] ?? NOP;
      let target: Label | null | undefined = null;
      if (statement.op === Op.Try && entersTry) {
        path.push(statement);
        list = statement.kids[Try.Body].kids;
        index = -1;
      } else if (statement.op === Op.Goto && !statement.has(Flag.Leave)) target = statement.operand;
      else if (statement === NOP) target = undefined;
      else if (statement.op !== Op.Label && statement.op !== Op.Nop) {
        target = this.step(statement);
        if (target !== undefined) path.push(statement);
      }
      if (target === undefined) return { label, isPastTest, statement, index, path };
      index++;
      isPastTest = target === null && (isPastTest || statement.op === Op.Branch || statement.op === Op.JumpTable);
      if (target === null) continue;
      label = target;
      const site = labels.site(target);
      if (site === undefined) break;
      ({ list, position: index } = site);
      jumps++;
    }
    return { label, isPastTest, statement: NOP, index: -1, path };
  }

  /** Replaces a test by the jump that it makes, or by a gap. A copy becomes the store of a constant, and is added to `copies`. */
  fold(statement: Node, copies: Set<Node>): boolean {
    const target = this.step(statement);
    if (target === undefined) return false;
    if (target !== null) statement.become(jumpTo(target));
    else if (statement.op !== Op.Assign) erase(statement);
    else {
      const copy = statement.kids[Assign.Value];
      copy.operand = this.values.get(assignedVariable(statement)) ?? null;
      copy.op = Op.Const;
      copy.kids = [];
      copies.add(statement);
    }
    return true;
  }

  /** Where the statement jumps; null if it goes on to the next; undefined if it is no part of a selection. */
  private step(statement: Node): Label | null | undefined {
    const isTest = statement.op === Op.Branch || statement.op === Op.JumpTable;
    const copy = storedLocal(statement);
    const operand = isTest ? statement.kids[0] : copy ? statement.kids[Assign.Value] : statement;
    const value = this.evaluate(operand);
    if (value === null || (operand !== statement && !contains(operand, (node) => node.op === Op.Local))) return undefined;
    if (copy?.isParameter) return undefined;
    if (copy) this.values.set(copy, value);
    if (statement.op === Op.JumpTable) return statement.operand[value] ?? null;
    return isTest && value !== 0 ? statement.operand : null;
  }

  private evaluate(node: Node): number | null {
    if (node.op === Op.Const) return int32Of(node);
    if (node.op === Op.Local) return this.values.get(node.operand) ?? null;
    if (node.op !== Op.Not && node.op !== Op.Binary && node.op !== Op.Compare) return null;
    const right = this.evaluate(node.lastKid);
    if (right === null || node.op === Op.Not) return right === null ? null : Number(right === 0);
    const left = this.evaluate(node.kids[Binary.Left]);
    if (left === null) return null;
    return node.has(Flag.Unsigned) ? apply(node.operand, left >>> 0, right >>> 0) : apply(node.operand, left, right);
  }
}

function apply(operator: Operator, left: number, right: number): number | null {
  switch (operator) {
    case Operator.Add:
      return (left + right) | 0;
    case Operator.Subtract:
      return (left - right) | 0;
    case Operator.Equal:
      return Number(left === right);
    case Operator.NotEqual:
      return Number(left !== right);
    case Operator.Less:
      return Number(left < right);
    case Operator.LessOrEqual:
      return Number(left <= right);
    case Operator.Greater:
      return Number(left > right);
    case Operator.GreaterOrEqual:
      return Number(left >= right);
    default:
      return null;
  }
}

// A `For` with constant bounds is entered without its first test. That test is put back where it is known to pass.
//
//   i = 1; Top: body; i += 1; if (i <= 5) goto Top;    =>    i = 1; goto Test; Top: body; i += 1; Test: if (i <= 5) goto Top;

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, type Label, type Local } from '../../ir/body.ts';
import { constant, jumpTo, labelAt } from '../../ir/build.ts';
import { leftOperand } from '../../ir/compound.ts';
import { addJump } from '../../ir/counts.ts';
import { LabelIndex } from '../../ir/labels.ts';
import { int32Of, isLoad, storedLocal, storedValue } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Branch } from '../../ir/parts.ts';
import { expand, flatBlocks } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Pass } from '../pass.ts';

export const countedLoops: Pass = {
  name: 'counted loops',
  needs: Feature.BackwardBranch,
  isFor: (context) => context.compiler.skipsFirstTests,
  run(body) {
    for (const block of flatBlocks(body)) block.kids = withFirstTests(block.kids, body);
  },
};

function withFirstTests(list: Node[], body: Body): Node[] {
  const labels = LabelIndex.ofList(list);
  /** By the position of a loop's top, and by that of its test. */
  const tests = new Map<number, Label>();
  for (const [end, back] of list.entries()) {
    const top = back.op === Op.Branch ? labels.positionOf(back.operand) : -1;
    const counter = top > 0 && top < end ? storedLocal(list[end - 1]) : null;
    if (back.op !== Op.Branch || counter === null || !isLoad(leftOperand(list[end - 1].kids[Assign.Value]), counter)) continue;
    countDown(list[end - 1].kids[Assign.Value]);
    if (back.operand.uses > 1 || !passes(back.kids[Branch.Condition], counter, storedValue(list[top - 1] ?? NOP, counter))) continue;
    const test = body.addLabel(back.offset);
    addJump(test);
    tests.set(top, test).set(end, test);
  }
  if (tests.size === 0) return list;
  return expand(list, (node, i) => {
    const test = tests.get(i);
    return test === undefined ? node : [node.op === Op.Label ? jumpTo(test).at(list[i - 1]) : labelAt(test), node];
  });
}

/** Whether the condition holds for the counter's first value. */
function passes(condition: Node, counter: Local, first: Node): boolean {
  if (condition.op !== Op.Compare || !isLoad(condition.kids[Binary.Left], counter)) return false;
  const [start, limit] = [integerIn(first), integerIn(condition.kids[Binary.Right])];
  // Within these bounds neither the counter's width nor the sign of the comparison matters.
  const isWide = (counter.type.known === Known.Int32 || counter.type.known === Known.Int64) && !condition.has(Flag.Unsigned);
  if (start === null || limit === null || !(isWide || (start >= 0n && start < 0x80n && limit >= 0n))) return false;
  return condition.operand === Operator.LessOrEqual ? start <= limit : condition.operand === Operator.GreaterOrEqual && start >= limit;
}

function integerIn(node: Node): bigint | null {
  if (node.op === Op.Const && typeof node.operand === 'bigint') return node.operand;
  const value = int32Of(node);
  return value === null ? null : BigInt(value);
}

const LOWEST = -0x80000000n;

/** `Step -1` adds a negative constant, where C# subtracts. */
function countDown(step: Node): void {
  if (step.op !== Op.Binary || step.operand !== Operator.Add || step.has(Flag.Unsigned)) return;
  const amount = step.kids[Binary.Right];
  const value = step.type.known === Known.Int32 || step.type.known === Known.Int64 ? (integerIn(amount) ?? 0n) : 0n;
  if (value >= 0n || value <= LOWEST) return;
  step.operand = Operator.Subtract;
  step.kids[Binary.Right] = constant(typeof amount.operand === 'bigint' ? -value : Number(-value), amount.type).at(amount);
}

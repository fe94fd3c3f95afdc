//   current = x; state = 1; return true; Resume1:    =>    yield return x;
//   return false;                                    =>    yield break;

import type { Label } from '../../ir/body.ts';
import { jumpTo, statement } from '../../ir/build.ts';
import { LabelIndex } from '../../ir/labels.ts';
import { isInteger, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Try } from '../../ir/parts.ts';
import { blocksIn, contains } from '../../ir/walk.ts';
import { storedState } from './dispatch.ts';
import { erase } from './flat-code.ts';
import type { Frame } from './frame.ts';
import { expect, type Machine } from './machine.ts';

export function raiseYields(machine: Machine, frame: Frame, resumptions: ReadonlyMap<number, Label>): void {
  const { root } = machine.body;
  const labels = LabelIndex.ofTree(root);
  const resumes = new Map<Node, Label>();
  for (const list of machine.lists()) {
    for (const [index, node] of list.entries()) {
      if (storedLocal(node) !== machine.current) continue;
      const state = suspendedState(machine, frame, labels, list, index + 1);
      const resume = state === null ? undefined : resumptions.get(state);
      if (resume) resumes.set(node, resume);
      // An async iterator clears its current element before it awaits. That store is no `yield`.
      else if (machine.kickoff.isAsync && (node.kids[Assign.Value].op === Op.Const || node.kids[Assign.Value].op === Op.Default))
        erase(node);
    }
  }
  for (const block of blocksIn(root)) {
    const out: Node[] = [];
    for (const node of block.kids) {
      const resume = resumes.get(node);
      if (resume) out.push(statement(Op.YieldReturn, [node.kids[Assign.Value]]).at(node), jumpTo(resume).at(node));
      else out.push(isBreak(machine, frame, node) ? statement(Op.YieldBreak).at(node) : node);
    }
    block.kids = out;
  }
}

/** The value that `MoveNext` returns here, or stores here to return later. */
function returned({ result }: Frame, node: Node): Node {
  return node.op === Op.Return || (result !== null && storedLocal(node) === result) ? (node.lastKid ?? NOP) : NOP;
}

function isBreak(machine: Machine, frame: Frame, node: Node): boolean {
  if (machine.kickoff.isAsync) return storedLocal(node) === machine.disposing && isInteger(node.kids[Assign.Value], 1);
  return isInteger(returned(frame, node), 0) || machine.ownCall(node)?.name.endsWith('Dispose') === true;
}

/** If the code from `start` on only sets the state and hands over an element, that state. */
function suspendedState(machine: Machine, frame: Frame, labels: LabelIndex, statements: readonly Node[], start: number): number | null {
  let state: number | null = null;
  let list = statements;
  for (let index = start, jumps = 0; index < list.length && jumps <= labels.size; index++) {
    const node = list[index];
    if (node.op === Op.Goto) {
      const site = labels.site(node.operand);
      if (site === undefined) return node.operand === frame.produce ? state : null;
      ({ list, position: index } = site);
      jumps++;
    } else if (storedLocal(node) === machine.state) state = storedState(machine, node);
    else if (node.op !== Op.Label && node.op !== Op.Nop) return isInteger(returned(frame, node), 1) ? state : null;
  }
  return null;
}

/** Refuses a machine that yields where C# cannot, such as in a `try` with a `catch`. Visual Basic allows that. */
export function checkYields(machine: Machine): void {
  const { root } = machine.body;
  const yieldsElement = (node: Node): boolean => contains(node, (inner) => inner.op === Op.YieldReturn);
  const isIllegal = (node: Node): boolean => node.op === Op.Try && node.kids[Try.FirstHandler].op === Op.Catch && yieldsElement(node);
  expect(!contains(root, isIllegal), 'C# cannot yield where exceptions are caught');
}

// The code around the author's in `MoveNext`.
//
//   try { … result = x; goto Exit; } catch (Exception e) { builder.SetException(e); return; } Exit: builder.SetResult(result);
//   try { … } fault { Dispose(); }

import type { Label, Local } from '../../ir/body.ts';
import { labelAt, load, statement } from '../../ir/build.ts';
import { assignedVariable, variableOf } from '../../ir/expect.ts';
import { isInteger, isNull, localOf, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Instance, Return, Try } from '../../ir/parts.ts';
import { contains } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { nextAction } from './flat-code.ts';
import { expect, type Machine } from './machine.ts';

export interface Frame {
  /** The first statement that may be the author's. */
  readonly userCode: Node;
  /** Where an async method goes when it ends. */
  readonly exit: Label | null;
  /** Where an async iterator goes when it has an element. */
  readonly produce: Label | null;
  /** The variable for what is returned. */
  readonly result: Local | null;
  /** Whether the iterator's `finally` blocks were moved to methods, so that only its states show where the try blocks were. */
  readonly hasFinallyMethods: boolean;
}

export function removeAsyncFrame(machine: Machine): Frame {
  const { root } = machine.body;
  const index = root.kids.findIndex((node) => node.op === Op.Try);
  const [block, handler, extra] = root.kids[index]?.kids ?? [];
  expect(handler?.op === Op.Catch && extra === undefined, 'no handler for the task');
  const epilogue = root.kids.slice(index + 1);
  expect(
    handler.lastKid.kids.some((node) => isCallOf(node, 'SetException')) &&
      handler.lastKid.kids.concat(epilogue).every((node) => isCompletion(machine, node)),
    'more than completing the task',
  );
  if (!machine.kickoff.isIterator) {
    for (const node of handler.lastKid.kids)
      if (storedLocal(node) && node.kids[Assign.Value].op !== Op.Caught) machine.outermost.add(assignedVariable(node));
  }

  let exit: Label | null = null;
  let produce: Label | null = null;
  let result: Local | null = null;
  for (const [at, node] of epilogue.entries()) {
    if (!isCallOf(node, 'SetResult')) continue;
    const isElement = machine.kickoff.isIterator && isInteger(node.lastKid, 1);
    const head = epilogue[isElement ? at - 1 : 0];
    expect(head?.op === Op.Label, 'nothing leads to the result');
    if (isElement) produce = head.operand;
    else exit = head.operand;
    if (machine.kickoff.isIterator || node.kids.length < 2) continue;
    expect(node.lastKid.op === Op.Local, 'the result is not a variable');
    result = node.lastKid.operand;
  }
  expect(result === null || !epilogue.some((node) => storedLocal(node) === result), 'the result is replaced');
  if (!machine.kickoff.isIterator) checkCompletion(handler, epilogue);
  root.kids = root.kids.slice(0, index).concat(block.kids);
  if (exit) root.kids.push(labelAt(exit));
  return { userCode: block.kids[0], exit, produce, result, hasFinallyMethods: false };
}

/** The handler must hand every exception to the task, and the normal way out must get as far as the result. */
function checkCompletion(handler: Node, epilogue: readonly Node[]): void {
  const firstStep = (list: readonly Node[]): Node =>
    list.find(({ op, operand }) => op === Op.Goto || op === Op.Return || (op === Op.Call && !operand.isStatic)) ?? NOP;
  const statements = handler.lastKid.kids;
  const report = firstStep(statements);
  const stores = statements.filter((node) => storedLocal(node) !== null && storedLocal(node) === localOf(report.lastKid ?? NOP));
  expect(isCallOf(report, 'SetException') && stores.every((node) => !isNull(node.kids[Assign.Value])), 'an exception is not reported');
  const catchesAll = handler.op === Op.Catch && (handler.operand.known === Known.Exception || handler.operand.known === Known.Object);
  expect(catchesAll, 'only some exceptions are reported');
  const isCompleted = isCallOf(firstStep(epilogue), 'SetResult') || !epilogue.some((node) => isCallOf(node, 'SetResult'));
  expect(isCompleted, 'the result is skipped');
}

function isCallOf(node: Node, name: string): boolean {
  return node.op === Op.Call && node.operand.name === name;
}

function runsCode({ op }: Node): boolean {
  return op === Op.Call || op === Op.Property || op === Op.New || op === Op.Field;
}

function isCompletion(machine: Machine, node: Node): boolean {
  if (node.kids.some((kid) => contains(kid, runsCode))) return false;
  if (node.op === Op.Assign) return node.kids[Assign.Place].op === Op.Local && node.kids[Assign.Value].kids.length === 0;
  if (node.op === Op.Branch) return contains(node, (inner) => inner.operand === machine.plumbing);
  if (node.op !== Op.Call) return node.op === Op.Label || node.op === Op.Goto || node.op === Op.Return;
  if (node.operand.isStatic) return node.operand.declaring.fullName === 'Microsoft.VisualBasic.CompilerServices.ProjectData';
  const receiver = localOf(node.kids[Instance.Receiver]);
  return receiver === machine.builder || receiver === machine.plumbing;
}

export function removeIteratorFrame(machine: Machine): Frame {
  const { root } = machine.body;
  const [first] = root.kids;
  const handler = first.op === Op.Try ? first.kids[Try.FirstHandler] : NOP;
  if (handler.op === Op.Fault) {
    expect(handler.lastKid.kids.length === 1 && machine.ownCall(handler.lastKid.kids[0]) === machine.method('Dispose'), 'an unknown fault');
    root.kids = [...first.kids[Try.Body].kids, ...root.kids.slice(1)];
  }
  const returned = root.kids.find((node) => node.op === Op.Return && node.kids[Return.Value].op === Op.Local);
  return {
    userCode: NOP,
    exit: null,
    produce: null,
    result: returned ? variableOf(returned.kids[Return.Value]) : null,
    hasFinallyMethods: handler.op === Op.Fault,
  };
}

/** Turns the jumps to an async method's exit into `return`s. An async iterator has only the one at its end. */
export function raiseReturns(machine: Machine, { exit, result }: Frame): void {
  const list = machine.body.root.kids;
  if (exit === null || list.at(-1)?.operand !== exit || machine.kickoff.isIterator) return;
  const isExit = (node: Node): boolean => node.op === Op.Goto && node.operand === exit;
  for (const statements of machine.lists()) {
    for (const [index, node] of statements.entries()) {
      // Mark it as a `leave`, like a `return` in a try block, so that it is not taken for a jump to a shared `ret`.
      if (result === null ? isExit(node) : storedLocal(node) === result && result.uses === 1 && isExit(nextAction(statements, index + 1)))
        node.become(statement(Op.Return, node.kids.slice(1)).with(Flag.Leave));
    }
  }
  if (result) list.push(statement(Op.Return, [load(result)]));
}

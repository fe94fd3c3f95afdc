// F# writes a loop as a function that calls itself last. Mostly its compiler makes that a jump, after it has set every parameter
// at once; otherwise it marks the call, so that the stack does not grow.
//
//   return tail F(a + 1, b);                   =>    s = a + 1; t = b; b = t; a = s; goto Start;
//   s = a + 1; t = b; b = t; a = s;            =>    a = a + 1;

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { jumpTo, labelAt } from '../../ir/build.ts';
import { addJump, read, release, retain, write } from '../../ir/counts.ts';
import { isPureNode } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { buildFlowGraph, type FlowBlock } from '../../ir/flow-graph.ts';
import { isAssignment, isBareReturn, isLoad, isSingleStore, isThis, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Instance, Return } from '../../ir/parts.ts';
import { contains, expand, mentions, walk } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const selfTailCalls: Pass = {
  name: 'self tail calls',
  needs: Feature.TailCall,
  run(body) {
    const list = body.root.kids;
    const calls = list.map((node, i) => selfCallIn(node, list[i + 1] ?? NOP, body));
    if (calls.every((call) => call === NOP) || !body.parameters.every(isReusable) || !startsAfresh(body)) return;
    const first = list[0];
    const start = first.op === Op.Label ? first.operand : body.addLabel(0);
    body.root.kids = expand(list, (node, i) => {
      if (calls[i] === NOP) return i > 0 && calls[i - 1] === list[i - 1] ? [] : node;
      addJump(start);
      return [...setParameters(calls[i], body), jumpTo(start).at(calls[i])];
    });
    if (first.op !== Op.Label) body.root.kids.unshift(labelAt(start));
    body.features |= Feature.Branch | Feature.BackwardBranch | Feature.Locals;
  },
};

/** The call, if the statement returns the result of a tail call that is sure to reach this very method. Otherwise `NOP`. */
function selfCallIn(node: Node, next: Node, { method }: Body): Node {
  const call = node.op === Op.Return ? (node.kids[Return.Value] ?? NOP) : isBareReturn(next) ? node : NOP;
  if (call.op !== Op.Call || !call.has(Flag.Tail) || call.constrained !== null || method.isVarArg) return NOP;
  const callee = call.operand;
  if (callee.definition !== method.definition || callee.owner !== method.owner) return NOP;
  if (!callee.typeArguments.every(({ parameter }, i) => parameter?.ofMethod && parameter.index === i)) return NOP;
  const mayBeOverridden = call.has(Flag.Virtual) && method.isVirtual && !method.isFinal && !method.declaring.isSealed;
  return method.isStatic || (isThis(call.kids[Instance.Receiver]) && !mayBeOverridden) ? call : NOP;
}

/** C# cannot point a `ref` parameter at just anything, and an address of a parameter might be passed on. */
function isReusable({ type, addresses }: Local): boolean {
  return !type.isByRef && addresses === 0;
}

/** Whether nothing can carry over from one round to the next, where a new call would find every slot cleared. */
function startsAfresh(body: Body): boolean {
  if (body.has(Feature.LocalAlloc | Feature.Pinned | Feature.Generated)) return false;
  const stored = new Map<FlowBlock, Set<Local>>();
  const exposed = new Map<Local, Set<FlowBlock>>();
  buildFlowGraph(body.root, (statement, block) => {
    const own = stored.get(block) ?? new Set();
    const target = storedLocal(statement);
    walk(target ? statement.kids[Assign.Value] : statement, ({ op, operand: local }) => {
      if (op !== Op.Local || local.kind !== LocalKind.Slot || local.stores + local.addresses === 0 || own.has(local)) return;
      exposed.set(local, (exposed.get(local) ?? new Set<FlowBlock>()).add(block));
    });
    stored.set(block, target ? own.add(target) : own);
  });
  for (const [local, blocks] of exposed) {
    for (const { number, predecessors } of blocks) {
      if (number === 0) return false;
      for (const predecessor of predecessors) if (!stored.get(predecessor)?.has(local)) blocks.add(predecessor);
    }
  }
  return true;
}

function setParameters(call: Node, body: Body): Node[] {
  const values = call.kids.slice(call.kids.length - body.parameters.length);
  if (!body.method.isStatic) release(call.kids[Instance.Receiver]);
  const waiting = body.parameters.map(({ type }) => body.addLocal(LocalKind.Stack, type));
  return [
    ...waiting.map((local, i) => write(local, values[i])),
    ...waiting.map((local, i) => write(body.parameters[i], read(local)).at(call)).reverse(),
  ];
}

export const parameterUpdates: Pass = {
  name: 'parameter updates',
  needs: Feature.BackwardBranch,
  isFor: (context) => context.compiler.flowMayChange,
  run({ root }) {
    // No handler can see the parameters half set, since the outermost block is in no `try`.
    const list = root.kids;
    let hasChanged = false;
    for (let i = 1; i < list.length; i++)
      if (list[i].op === Op.Goto || list[i].op === Op.Label) hasChanged = shorten(list, i) || hasChanged;
    if (hasChanged) root.kids = list.filter((node) => node !== NOP);
  },
};

const MAX_UPDATE_LENGTH = 200;

/** Shortens the run of assignments before `end`, and leaves `NOP` for those that go. */
function shorten(list: Node[], end: number): boolean {
  let start = end;
  while (start > 0 && end - start < MAX_UPDATE_LENGTH && storedLocal(list[start - 1]) !== null) start--;
  let hasChanged = false;
  for (let i = start; i < end; i++) {
    const local = storedLocal(list[i]);
    if (local?.kind !== LocalKind.Parameter || !isLoad(list[i].kids[Assign.Value], local)) continue;
    release(list[i]);
    list[i] = NOP;
    hasChanged = true;
  }
  // A parameter that keeps its value goes first, since it would seem to be in the way of the others.
  for (const join of [dropUnchanged, assignEarly, assignLate]) {
    for (let from = start; from < end; from++) {
      const to = takerOf(list, from, end);
      hasChanged = (to >= 0 && join(list, from, to)) || hasChanged;
    }
  }
  return hasChanged;
}

/** For `s = value`, the position of the `parameter = s` that is the only use of `s`; otherwise -1. */
function takerOf(list: readonly Node[], from: number, end: number): number {
  const waiting = storedLocal(list[from]);
  if (waiting?.inlining !== Inlining.Free || waiting.uses !== 1 || !isSingleStore(waiting)) return -1;
  for (let to = from + 1; to < end; to++) {
    const parameter = storedLocal(list[to]);
    if (parameter?.kind === LocalKind.Parameter && isLoad(list[to].kids[Assign.Value], waiting)) return isPrivate(parameter) ? to : -1;
  }
  return -1;
}

function isPrivate(local: Local): boolean {
  return !local.isCaptured && local.addresses === 0;
}

function isSetBetween(list: readonly Node[], from: number, to: number, local: Local): boolean {
  const sets = (node: Node): boolean => isAssignment(node) && mentions(node.kids[Assign.Place], local) > 0;
  return list.slice(from + 1, to).some((node) => contains(node, sets));
}

function dropUnchanged(list: Node[], from: number, to: number): boolean {
  const parameter = assignedVariable(list[to]);
  if (!isLoad(list[from].kids[Assign.Value], parameter) || isSetBetween(list, from, to, parameter)) return false;
  release(list[from]);
  release(list[to]);
  list[from] = list[to] = NOP;
  return true;
}

/** Sets the parameter where its value is computed, if nothing in between looks at it. */
function assignEarly(list: Node[], from: number, to: number): boolean {
  const parameter = assignedVariable(list[to]);
  return list.slice(from + 1, to).every((node) => mentions(node, parameter) === 0) && joinAt(list, from, to, from);
}

/** Computes the value where the parameter is set, if it has no effect and nothing in between changes what it reads. */
function assignLate(list: Node[], from: number, to: number): boolean {
  const mayChange = (node: Node): boolean =>
    node.op === Op.Local ? !isPrivate(node.operand) || isSetBetween(list, from, to, node.operand) : !isHarmless(node);
  return !contains(list[from].kids[Assign.Value], mayChange) && joinAt(list, from, to, to);
}

function isHarmless(node: Node): boolean {
  return (
    isPureNode(node) ||
    (node.op === Op.Binary && !node.has(Flag.Checked) && (node.operand === Operator.Add || node.operand === Operator.Subtract))
  );
}

function joinAt(list: Node[], from: number, to: number, position: number): true {
  const [saving, taking] = [list[from], list[to]];
  release(saving);
  release(taking);
  taking.kids[Assign.Value] = saving.kids[Assign.Value];
  retain(taking);
  list[from] = list[to] = NOP;
  list[position] = taking;
  return true;
}

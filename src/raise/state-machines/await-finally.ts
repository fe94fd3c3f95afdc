//   pending = null; branch = 0;
//   try { A; … value = x; branch = 1; goto F; } catch (object e) { pending = e; }
//   F: B; if (pending != null) rethrow(pending); if (branch == 1) return value;    =>    try { A; … return x; } finally { B }

import { Operator } from '../../csharp/operators.ts';
import { Feature, type Label, type Local } from '../../ir/body.ts';
import { block, clone, jumpTo, statement } from '../../ir/build.ts';
import { assignedVariable, labelOf } from '../../ir/expect.ts';
import { comparedWithNull, int32Of, isInteger, isLoad, isNull, storedLocal, storedValue } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Catch, Return, Throw, Try } from '../../ir/parts.ts';
import { blocksIn, mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { erase, moveOut, nextAction, storedInSlot } from './flat-code.ts';
import type { Surroundings } from './handlers.ts';
import { expect } from './machine.ts';
import { rethrowLength } from './rethrow.ts';
import { Selector } from './selector.ts';

export function raiseAwaitInFinally(around: Surroundings, index: number): boolean {
  const { code, list } = around;
  const node = list[index];
  const entry = labelOf(list[index + 1]);
  const pending = node.kids.length === 2 ? pendingException(node.kids[Try.FirstHandler], entry) : null;
  if (pending === null) return false;
  let end = index + 2;
  while (end < list.length && mentions(list[end], pending) === 0) end++;
  const after = end < list.length ? rethrowEnd(list, end, pending) : -1;
  if (after < 0) return false;

  const next = labelOf(list[storedLocal(list[end]) ? end + 1 : end]);
  const handler = block(moveOut(list, index + 2, end));
  for (let i = end; i < after; i++) erase(list[i]);
  const isAdjacent = list[after]?.operand === next;
  if (!isAdjacent) list[after - 1] = jumpTo(next).at(list[end]);
  node.kids[Try.FirstHandler] = statement(Op.Finally, [handler]);
  code.body.features |= Feature.Finally;

  let before = index - 1;
  const selector = isInteger(list[before]?.lastKid ?? NOP, 0) ? storedLocal(list[before]) : null;
  const hasSelector = selector !== null && isNull(storedInSlot(list[before - 1], pending));
  if (hasSelector) code.bookkeeping.add(list[before--]);
  if (isNull(storedInSlot(list[before], pending))) code.bookkeeping.add(list[before]);
  const start = isAdjacent ? after : around.labels.positionOf(next);
  if (hasSelector && start >= 0) raisePendingBranches(around, node, entry, partStoredIn(node, selector), start);
  return true;
}

/** If every way out of the try block sets the selector, its first value is never read, and so belongs to another part of the slot. */
function partStoredIn(node: Node, selector: Local): Local {
  const note = node.kids[Try.Body].kids.find((kid) => storedInSlot(kid, selector) !== NOP);
  return note ? assignedVariable(note) : selector;
}

/** The variable in `catch (object e) { pending = e; }`, which C# cannot write. */
function pendingException(handler: Node, entry: Label): Local | null {
  if (handler.op !== Op.Catch || handler.operand.known !== Known.Object || handler.kids[Catch.Filter].op !== Op.Nop) return null;
  const statements = handler.lastKid.kids;
  const [first, second] = statements;
  const caught = storedLocal(first);
  if (caught === null || first.kids[Assign.Value].op !== Op.Caught || statements.length > 3 || statements.at(-1)?.operand !== entry)
    return null;
  if (statements.length === 2) return caught;
  return storedLocal(second) !== null && isLoad(second.kids[Assign.Value], caught) ? assignedVariable(second) : null;
}

/** Finds the end of `if (pending != null) rethrow(pending);`, which starts at `start`. It is -1 if other code is there. */
function rethrowEnd(list: readonly Node[], start: number, pending: Local): number {
  const copy = storedLocal(list[start]);
  if (copy && !isLoad(list[start].kids[Assign.Value], pending)) return -1;
  const exception = copy ?? pending;
  const index = copy ? start + 1 : start;
  const test = list[index];
  if (
    index + 1 >= list.length ||
    test.op !== Op.Branch ||
    !isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.Equal), exception)
  )
    return -1;
  const next = list[index + 1];
  const length =
    next.op === Op.Throw && isLoad(next.kids[Throw.Exception] ?? NOP, exception) ? 1 : rethrowLength(list, index + 1, exception);
  return length > 0 ? index + 1 + length : -1;
}

function raisePendingBranches(around: Surroundings, node: Node, entry: Label, selector: Local, start: number): void {
  const { code, list, labels, proxies } = around;
  const statements = node.kids[Try.Body].kids;
  const select = (value: number) => new Selector(selector, value).run(labels, { list, position: start }, false);
  for (let i = 0; i + 1 < statements.length; i++) {
    const value = int32Of(storedValue(statements[i], selector));
    if (value === null) continue;
    expect(statements[i + 1].operand === entry, 'a pending branch is not taken');
    const { label, statement: action } = select(value);
    const proxy = statements[i - 1]?.op === Op.Label ? labelOf(statements[i - 1]) : null;
    const returned = action.op === Op.Return && action.kids[Return.Value]?.op === Op.Local ? action.kids[Return.Value].operand : null;
    if (returned) returnDirectly(node, returned, statements[i], proxy);
    const isCopyable = action.op === Op.Goto || (action.op === Op.Return && (returned !== null || action.kids.length === 0));
    const exit = isCopyable ? clone(action).with(Flag.Leave) : label && jumpTo(label);
    expect(exit, 'a pending branch leads nowhere');
    statements[i].become(exit);
    if (proxy) proxies.set(proxy, exit);
  }
  const normal = new Selector(selector, 0);
  for (const step of select(0).path) normal.fold(step, code.bookkeeping);
}

/** Turns `value = x; goto Proxy;` back into `return x;`, if nothing else uses the variable. */
function returnDirectly(node: Node, value: Local, proxyStart: Node, proxy: Label | null): void {
  const stores: Node[] = [];
  for (const { kids } of blocksIn(node.kids[Try.Body])) {
    for (const [index, candidate] of kids.entries()) {
      if (storedLocal(candidate) !== value) continue;
      const next = nextAction(kids, index + 1);
      if (next === proxyStart || (next.op === Op.Goto && next.operand === proxy)) stores.push(candidate);
    }
  }
  if (mentions(node, value) !== stores.length) return;
  for (const store of stores) store.become(statement(Op.Return, [store.kids[Assign.Value]]).with(Flag.Leave));
}

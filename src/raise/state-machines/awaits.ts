//   a = x.GetAwaiter(); if (a.IsCompleted) goto Done;
//   state = 0; saved = a; builder.AwaitUnsafeOnCompleted(ref a, ref this); return;
//   Resume0: a = saved; saved = default; state = -1;
//   Done: a.GetResult()                                                                =>    await x
//
// An Await's operand is the `GetAwaiter` that it calls, or null if that is bound late. `runtime-async.ts` has a third kind.

import { type Body, type Label, type Local, LocalKind } from '../../ir/body.ts';
import { dereference, load, store } from '../../ir/build.ts';
import { siteOf } from '../../ir/dynamic.ts';
import { methodOf } from '../../ir/expect.ts';
import { isStackLoad, isVariable, localOf, storedLocal, storedValue } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { AwaitFlag } from '../../ir/op-flags.ts';
import { Argument, Assign, Branch, Instance, Unary } from '../../ir/parts.ts';
import { isReadOnlyPlace } from '../../ir/read-only.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { contains, forEachLocal, walk } from '../../ir/walk.ts';
import { RUNNING, storedState } from './dispatch.ts';
import { erase } from './flat-code.ts';
import { type AsyncCode, expect, type Machine } from './machine.ts';

export function hasAwait(node: Node): boolean {
  if (node.op === Op.Await) return true;
  if (node.op === Op.Lambda || node.op === Op.LocalFunction) return false;
  for (let i = 0; i < node.kids.length; i++) if (hasAwait(node.kids[i])) return true;
  return false;
}

/**
 * Whether the condition has an `await` that the compiler spills. As the right side of `&&` or `||` it would go through a variable, so
 * plain jumps around it are the author's nested `if`s.
 */
export function spillsCondition(condition: Node): boolean {
  return hasAwait(condition) && !contains(condition, (node) => node.op === Op.Await && node.has(AwaitFlag.Unspilled));
}

export function raiseAwaits(machine: Machine, resumptions: ReadonlyMap<number, Label>): void {
  const saved = new Set<Local>();
  for (const list of machine.lists()) {
    for (let i = 0; i < list.length; i++) {
      const node = list[i];
      if (node.op === Op.Call && node.kids.length === 3) takeWaitingAddresses(machine, list, i);
      if (isSuspension(machine, node)) raiseAwait(machine, list, joinDynamicSuspensions(machine, list, i), resumptions, saved);
    }
  }
  // The stores on the way out and back in are gone, which is only right if nothing else reads what they stored.
  if (saved.size > 0) forEachLocal(machine.body.root, ({ operand: local }) => expect(!saved.has(local), 'suspending changes a variable'));
}

/**
 * Checks that the statements which suspend and resume do no more than that, and adds the variables that they use for it to `saved`.
 * Compilers before Roslyn also save the stack there, and restore it to variables that are read later.
 */
function checkSaving(machine: Machine, statements: readonly Node[], awaiter: Local, saved: Set<Local>): void {
  let isResumed = false;
  for (const node of statements) {
    isResumed ||= node.op === Op.Label;
    const target = storedLocal(node);
    if (target === null) continue;
    expect(!target.isParameter, 'suspending changes a parameter');
    if (!machine.isFromRoslyn) continue;
    const value = node.kids[Assign.Value];
    const source = value.op === Op.Cast || value.op === Op.As || value.op === Op.Box ? value.kids[Unary.Operand] : value;
    expect(source.op === Op.Local || source.op === Op.Const || source.op === Op.Default, 'suspending computes a value');
    if (target === machine.state) expect(!isResumed || storedState(machine, node) === RUNNING, 'resuming sets another state');
    else if (target === awaiter) expect(source.op === Op.Local && saved.has(source.operand), 'an await resumes with another awaiter');
    else if (target.kind !== LocalKind.Placeholder) saved.add(target);
  }
}

/**
 * A Debug build of Visual Basic copies `this` in the middle of the call, so the addresses before that are left on the stack.
 *
 *   s = &builder; t = &a; s.AwaitUnsafeOnCompleted(t, ref this);
 */
function takeWaitingAddresses(machine: Machine, list: readonly Node[], index: number): void {
  const { kids } = list[index];
  const stores = list.slice(Math.max(index - 2, 0), index);
  const addresses = stores.map((node, i) => {
    const waiting = kids[i];
    return isStackLoad(waiting) && waiting.operand.uses === 1 ? storedValue(node, waiting.operand) : NOP;
  });
  if (addresses.length < 2 || addresses.some((node) => node.op !== Op.AddressOf || localOf(node) === null)) return;
  if (localOf(addresses[0]) !== machine.builder) return;
  kids.splice(0, 2, ...addresses);
  stores.forEach(erase);
}

function isSuspension(machine: Machine, node: Node): boolean {
  return node.op === Op.Call && node.kids.length === 3 && localOf(node.kids[Instance.Receiver]) === machine.builder;
}

/**
 * A dynamic awaiter is handed to the builder as whichever interface it has. This leaves one plain call, and returns its place.
 *
 *   c = a as ICritical; if (c != null) goto U; n = (INotify)a; Await(ref n); n = null; goto E; U: AwaitUnsafe(ref c); E:
 */
function joinDynamicSuspensions(machine: Machine, list: Node[], index: number): number {
  const cast = storedLocal(list[index - 1] ?? NOP) ? list[index - 1].kids[Assign.Value] : NOP;
  if (cast.op !== Op.Cast || list[index - 2]?.op !== Op.Branch || !isSuspension(machine, list[index + 4] ?? NOP)) return index;
  list[index].kids[Instance.FirstArgument] = cast.kids[Unary.Operand];
  for (let i = index - 2; i <= index + 5; i++) if (i !== index) erase(list[i]);
  return index;
}

/** The name of the method or property that is called, early or late bound. */
function memberName(node: Node): string {
  if (node.op === Op.Call || node.op === Op.Property) return node.operand.name.replace('get_', '');
  return siteOf(node)?.name ?? '';
}

function isMemberOf(node: Node, awaiter: Local, name: string): boolean {
  return localOf(node.kids[Instance.Receiver] ?? NOP) === awaiter && memberName(node) === name;
}

/** Whether the statement only moves values between variables and fields, perhaps packed in a tuple. */
function isSaving(node: Node): boolean {
  return node.op === Op.Nop || (storedLocal(node) !== null && !contains(node.kids[Assign.Value], runsCode));
}

function runsCode({ op, operand: method }: Node): boolean {
  return op === Op.Dynamic || ((op === Op.Call || op === Op.New || op === Op.Property) && method.declaring.name !== 'Tuple');
}

function raiseAwait(machine: Machine, list: Node[], suspend: number, resumptions: ReadonlyMap<number, Label>, saved: Set<Local>): void {
  const awaiter = localOf(list[suspend].kids[Instance.FirstArgument]);
  let test = suspend - 1;
  let resume: Label | undefined;
  for (; test > 0 && isSaving(list[test]); test--) resume ??= resumptions.get(storedState(machine, list[test]) ?? Number.NaN);
  expect(awaiter && testsAwaiter(list[test] ?? NOP, awaiter), 'no test of the awaiter');

  let done = suspend + 1;
  while (done < list.length && isSaving(list[done])) done++;
  expect(list[done]?.op === Op.Goto && list[++done]?.op === Op.Label && list[done].operand === resume, 'an await resumes elsewhere');
  if (resume !== list[test].operand) for (done++; done < list.length && isSaving(list[done]); ) done++;
  expect(list[done]?.op === Op.Label && list[done].operand === list[test].operand, 'an await goes on elsewhere');
  checkSaving(machine, list.slice(test + 1, done), awaiter, saved);
  foldAwaiter(machine, list, awaiter, test, done);
}

/** Whether the statement jumps if the awaiter has completed. */
export function testsAwaiter(statement: Node, awaiter: Local): boolean {
  const condition = statement.op === Op.Branch ? statement.kids[Branch.Condition] : NOP;
  return isMemberOf(condition.op === Op.Dynamic ? condition.kids[Argument.First] : condition, awaiter, 'IsCompleted');
}

/** Makes an `await` of the statements that suspend, from `test` to the label at `done`, and the calls on the awaiter around them. */
export function foldAwaiter(code: AsyncCode, list: Node[], awaiter: Local, test: number, done: number): void {
  let start = test - 1;
  while (start > 0 && storedLocal(list[start]) !== awaiter && isSaving(list[start])) start--;
  let getAwaiter = storedValue(list[start] ?? NOP, awaiter);
  // Where the operand has an `await` of its own, Mono's compiler passes the awaiter through a slot and a field.
  while (!code.isFromRoslyn && getAwaiter.op === Op.Local && isUnnamed(getAwaiter.operand)) {
    const copied = storedValue(list[start - 1] ?? NOP, getAwaiter.operand);
    if (copied === NOP) break;
    erase(list[start--]);
    getAwaiter = copied;
  }
  expect(memberName(getAwaiter) === 'GetAwaiter' && getAwaiter.kids.length === 1, 'no awaiter is asked for');

  let end = done + 1;
  let getResult = NOP;
  for (; getResult === NOP; end++) {
    expect(end < list.length, 'no result is asked for');
    walk(list[end], (node) => {
      if (isMemberOf(node, awaiter, 'GetResult')) getResult = node;
      return node.op !== Op.Try;
    });
    expect(getResult !== NOP || isSaving(list[end]), 'code runs before the result is taken');
  }
  const user = list[end - 1];
  if (storedValue(list[end] ?? NOP, awaiter).op === Op.Default) erase(list[end]);

  const awaited = new Node(Op.Await, getResult.type, getAwaiter.op === Op.Dynamic ? null : methodOf(getAwaiter), [
    awaitable(code, getAwaiter, list, start),
  ]).at(getAwaiter);
  awaited.constrained = getAwaiter.constrained;
  if (!code.isFromRoslyn) awaited.with(AwaitFlag.Unspilled);
  erase(list[start]);
  for (let i = test; i <= done; i++) erase(list[i]);
  const isWhole = user === getResult || (storedLocal(user) !== null && user.kids[Assign.Value] === getResult);
  if (isWhole && (end === done + 2 || user === getResult)) getResult.become(awaited);
  else {
    const value = code.body.addLocal(LocalKind.Stack, awaited.type);
    list[done] = store(value, awaited);
    getResult.become(load(value));
  }
}

/** The value that is awaited. If a struct was put in a temporary to call `GetAwaiter` on it, that temporary is removed. */
function awaitable(code: AsyncCode, getAwaiter: Node, list: readonly Node[], index: number): Node {
  const [receiver] = getAwaiter.kids;
  if (!receiver.type.isByRef) return receiver;
  const temporary = receiver.op === Op.AddressOf ? localOf(receiver) : null;
  const value = temporary && code.isReceiverCopy(temporary) ? storedValue(list[index - 1] ?? NOP, temporary) : NOP;
  if (value === NOP || !isCopied(value, code.body)) return dereference(receiver);
  erase(list[index - 1]);
  return value;
}

function isCopied(value: Node, body: Body): boolean {
  return !isVariable(value) || isReadOnlyPlace(value, body);
}

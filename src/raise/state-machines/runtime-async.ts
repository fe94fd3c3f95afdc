// A method with the `Async` flag is suspended by the runtime, and needs no state machine.
//
//   AsyncHelpers.Await(task)                                                                             =>    await task
//   a = x.GetAwaiter(); if (a.IsCompleted) goto Done; AsyncHelpers.AwaitAwaiter(a); Done: a.GetResult()    =>    await x
//
// Its handlers and operands are lowered as a state machine's are, with slots in place of fields.

import { isAsyncHelper, returnsTask, statesAsyncFlag } from '../../compiler/runtime-async.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, type Label, type Local } from '../../ir/body.ts';
import { dereference, jumpTo, load } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { recount } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { comparedWithNull, isBareReturn, isLoad, localOf, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { AwaitFlag } from '../../ir/op-flags.ts';
import { AddressOf, Argument, Assign, Branch, Deref, Instance, Unary } from '../../ir/parts.ts';
import { mayBeTemporary } from '../../ir/temporaries.ts';
import { contains, flatBlocks, walk } from '../../ir/walk.ts';
import { MethodImplFlags } from '../../metadata/flags.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { foldCallSites } from '../dynamic/call-sites.ts';
import { tidyJumps } from '../flow/jumps.ts';
import { returnTemporary } from '../flow/returns.ts';
import { importFlat } from '../import.ts';
import type { Pass } from '../pass.ts';
import { splitVariables } from '../temporaries/split.ts';
import { foldAwaiter, testsAwaiter } from './awaits.ts';
import { legalizeJumps, removeDeadCode } from './flat-code.ts';
import { raiseHandlers } from './handlers.ts';
import { dropBookkeeping } from './hoisted.ts';
import { type AsyncCode, expect, UnknownShape } from './machine.ts';

export const raiseRuntimeAsync: Pass = {
  name: 'runtime async',
  precedes: {
    closures: 'A variable that is declared in a handler is only captured once the handler is whole again.',
    'call sites': 'It folds those of a dynamic `await` itself, and starts again from the IL if it fails.',
  },
  needs: Feature.RuntimeAsync,
  run(body, context) {
    const { method } = body;
    if (!(method.implFlags & MethodImplFlags.Async) || statesAsyncFlag(method) || seen.has(body)) return;
    seen.add(body);
    const { settings } = context;
    if (settings.raises('async') && returnsTask(method)) tryToRaise(body, context);
    const isAskedFor = settings.isLoweredView && !settings.raises('async');
    if (!body.isAsync && !isAskedFor) body.addMismatch('the runtime runs this IL as an async method');
  },
};

/** The pass comes to a lambda twice: before its captures become variables, and in its own turn. */
const seen = new WeakSet<Body>();

function tryToRaise(body: Body, context: Context): void {
  try {
    raise(body, context);
    body.isAsync = true;
    body.features |= Feature.Async | Feature.Locals;
  } catch (error) {
    if (!(error instanceof UnknownShape)) throw error;
    context.afterGivingUp?.(`runtime async left lowered (${error.message})`, body);
    const { root, thisLocal, parameters, locals, labels } = importFlat(body.method, context);
    Object.assign(body, { root, thisLocal, parameters, locals, labels });
    tidyJumps(body);
  }
}

function raise(body: Body, context: Context): void {
  const { root, thisLocal } = body;
  if (body.has(Feature.Dynamic) && context.settings.raises('dynamic')) foldCallSites(body);
  if (thisLocal?.type.isByRef && thisLocal.uses > 0) removeCopyOfThis(body, thisLocal);
  splitVariables.run(body, context);
  returnTemporary.run(body, context);
  const code: AsyncCode = {
    body,
    hoisted: new Set(),
    bookkeeping: new Set(),
    isFromRoslyn: true,
    isReceiverCopy: (local) => mayBeTemporary(local) && local.stores === 1 && local.uses === 1,
  };
  const awaiters = flatBlocks(body).flatMap(({ kids }) => raiseAwaiters(code, kids));
  walk(root, raiseTaskAwait);
  expect(!contains(root, isSuspension), 'an awaiter is used in another way');
  removeDeadCode(root);

  const proxies = new Map<Label, Node>();
  if (body.has(Feature.Catch) && raiseHandlers(code, root.kids, proxies)) {
    expect(context.settings.version >= LanguageVersion.CSharp6, 'a handler awaits');
    legalizeJumps(body, proxies);
    removeDeadCode(root);
    recount(body);
    tidyJumps(body);
    leaveLastHandlers(root.kids);
  }
  recount(body);
  for (const awaiter of awaiters) expect(awaiter.stores + awaiter.uses === 0, 'an awaiter is used again');
  dropBookkeeping(code);
  removeDeadCode(root);
  recount(body);
  tidyJumps(body);
}

/** Outside its clause, a handler that ends the method had copies of the last `ret`. Back inside, they are `leave`s like any handler's. */
function leaveLastHandlers(list: readonly Node[]): void {
  for (const [index, statement] of list.entries()) {
    const end = list[index + 1] ?? NOP;
    if (statement.op !== Op.Try || end.op !== Op.Label || !isBareReturn(list[index + 2] ?? NOP)) continue;
    walk(statement, (node) => {
      if (isBareReturn(node)) node.become(jumpTo(end.operand).with(Flag.Leave).at(node));
    });
  }
}

/** An async method of a struct works on a copy of it, which the compiler makes first. In C# that copy is `this`. */
function removeCopyOfThis(body: Body, self: Local): void {
  const { root } = body;
  const [first, second] = body.method.readBody().code;
  expect(self.uses === 1 && first === Opcode.Ldarg0 && second === Opcode.Ldobj, 'a struct is not copied');
  const copy = storedLocal(root.kids[0]);
  const value = copy ? root.kids[0].kids[Assign.Value] : NOP;
  if (copy === null || !mayBeTemporary(copy) || value.op !== Op.Deref || !isLoad(value.kids[Deref.Address], self)) return;
  root.kids.shift();
  walk(root, (node) => {
    if (node.op === Op.AddressOf && isLoad(node.kids[AddressOf.Place], copy)) node.become(load(self));
    else if (node.op === Op.Field && isLoad(node.kids[Instance.Receiver] ?? NOP, copy)) node.kids[Instance.Receiver].become(load(self));
    else if (isLoad(node, copy)) node.become(dereference(load(self)));
  });
  recount(body);
}

function raiseTaskAwait(node: Node): void {
  if (node.op !== Op.Call || node.kids.length !== 1 || !isAsyncHelper(node.operand, 'Await')) return;
  node.become(new Node(Op.Await, node.type, node.operand, node.kids).with(AwaitFlag.ByRuntime).at(node));
}

function isSuspension({ op, operand: method, kids }: Node): boolean {
  return op === Op.Call && kids.length === 1 && (isAsyncHelper(method, 'UnsafeAwaitAwaiter') || isAsyncHelper(method, 'AwaitAwaiter'));
}

/** Raises each `await` in the list that goes through an awaiter, and returns the awaiters. */
function raiseAwaiters(code: AsyncCode, list: Node[]): Local[] {
  const awaiters: Local[] = [];
  for (let index = 0; index < list.length; index++) {
    if (!isSuspension(list[index])) continue;
    const { awaiter, test, done } = dynamicSuspension(list, index) ?? {
      awaiter: localOf(list[index].kids[Argument.First]),
      test: index - 1,
      done: index + 1,
    };
    expect(awaiter && testsAwaiter(list[test] ?? NOP, awaiter), 'no test of the awaiter');
    expect(list[done]?.op === Op.Label && list[done].operand === list[test].operand, 'an await goes on elsewhere');
    expect(
      storedLocal(list[test - 1] ?? NOP) === awaiter && findFirstUse(list[done + 1] ?? NOP, awaiter),
      'other code runs within an await',
    );
    foldAwaiter(code, list, awaiter, test, done);
    awaiters.push(awaiter);
  }
  return awaiters;
}

/** Where the test of an awaiter is, and the label before its result is taken. */
interface Suspension {
  readonly awaiter: Local | null;
  readonly test: number;
  readonly done: number;
}

/**
 * A dynamic awaiter is handed to the runtime as whichever interface it has.
 *
 *   c = a as ICritical; if (c == null) goto N; UnsafeAwaitAwaiter(c); goto Done; N: AwaitAwaiter((INotify)a); Done:
 */
function dynamicSuspension(list: readonly Node[], index: number): Suspension | null {
  if (index < 3) return null;
  const [cast, test, critical, skip, label, plain, done] = list.slice(index - 2, index + 5);
  const typed = storedLocal(cast);
  if (typed === null || typed.uses !== 2 || cast.kids[Assign.Value].op !== Op.As || done === undefined) return null;
  const awaiter = localOf(cast.kids[Assign.Value].kids[Unary.Operand]);
  const other = isSuspension(plain) ? plain.kids[Argument.First] : NOP;
  const isChoice =
    test.op === Op.Branch &&
    isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.Equal), typed) &&
    isLoad(critical.kids[Argument.First], typed) &&
    skip.op === Op.Goto &&
    skip.operand === done.operand &&
    label.operand === test.operand &&
    other.op === Op.Cast &&
    localOf(other.kids[Unary.Operand]) === awaiter;
  return isChoice ? { awaiter, test: index - 3, done: index + 4 } : null;
}

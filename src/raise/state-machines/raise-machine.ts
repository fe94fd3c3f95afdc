import { LanguageVersion } from '../../csharp/language.ts';
import { type Body, Feature, type Label, LocalKind } from '../../ir/body.ts';
import { assign, clone } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { recount } from '../../ir/counts.ts';
import { expectOp } from '../../ir/expect.ts';
import { storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { contains, forEachLocal, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { tidyJumps } from '../flow/jumps.ts';
import { arrange, orderBlocks } from '../flow/order/index.ts';
import type { Pass } from '../pass.ts';
import { raiseAwaits } from './awaits.ts';
import { removeDispatch, storedState } from './dispatch.ts';
import { jumpAfterTests, legalizeJumps, removeDeadCode, threadGotos } from './flat-code.ts';
import { raiseReturns, removeAsyncFrame, removeIteratorFrame } from './frame.ts';
import { raiseHandlers } from './handlers.ts';
import { recoverVariables } from './hoisted.ts';
import { inlineFinallyMethods, raiseIteratorFinally } from './iterator-finally.ts';
import { type Kickoff, readKickoff } from './kickoff.ts';
import { expect, Machine, UnknownShape } from './machine.ts';
import { openEnd } from './method-end.ts';
import { scopeHints } from './scopes.ts';
import { checkYields, raiseYields } from './yields.ts';

/** Gives a method that only starts a state machine the code of that machine, as flat code with `await` and `yield`. */
export const raiseStateMachine: Pass = {
  name: 'state machine',
  precedes: {
    closures: 'Closures are kept in fields of the machine, which must be variables first.',
    'call sites': 'The call sites are in `MoveNext`, which is not part of the body before.',
  },
  needs: Feature.MachinePart | Feature.Generated,
  run(body, context) {
    const kickoff = body.isAsync || body.isIterator ? null : readKickoff(body);
    if (kickoff === null || !isWanted(kickoff, context)) return;
    const machine = new Machine(kickoff, body, context);
    try {
      raise(machine, context);
    } catch (error) {
      if (!(error instanceof UnknownShape)) throw error;
      context.afterGivingUp?.(`state machine left lowered (${error.message})`, machine.body);
      recount(body);
      return;
    }
    body.root = machine.body.root;
    body.locals = machine.body.locals.filter((local) => local.stores + local.uses > 0 || local.parts > 1);
    body.labels = machine.body.labels;
    body.sources = machine.body.sources;
    body.mismatches = machine.body.mismatches;
    body.features |= machine.body.features | Feature.Locals | Feature.StateMachine | (kickoff.isAsync ? Feature.Async : Feature.None);
    scopeHints.set(body, machine.scopeHints);
    body.isAsync = kickoff.isAsync;
    body.isIterator = kickoff.isIterator;
    body.resultType = resultTypeOf(body);
  },
};

function isWanted({ isAsync, isIterator }: Kickoff, { settings }: Context): boolean {
  if (isAsync && isIterator && settings.version < LanguageVersion.CSharp8) return false;
  return (!isAsync || settings.raises('async')) && (!isIterator || settings.raises('iterators'));
}

function resultTypeOf({ method, isIterator }: Body): Type {
  const { def, args } = method.returnType;
  return def?.arity === 1 ? args[args.length - 1] : method.module.system.type(isIterator ? Known.Object : Known.Void);
}

function raise(machine: Machine, context: Context): void {
  const { body, kickoff } = machine;
  const { root } = body;
  const moveNext = machine.method('MoveNext');
  body.addSource(moveNext);
  root.kids = machine.import(moveNext);
  const frame = kickoff.isAsync ? removeAsyncFrame(machine) : removeIteratorFrame(machine);
  if (body.hasMovedBlocks) jumpAfterTests(body);
  const resumptions = removeDispatch(machine, frame.userCode);
  // Only now is it known where each suspension goes on, which the order of the blocks depends on.
  if (body.hasMovedBlocks) arrange(body, context, true, (node) => resumptions.get(storedState(machine, node) ?? Number.NaN));
  if (kickoff.isAsync) raiseAwaits(machine, resumptions);
  if (kickoff.isIterator) raiseYields(machine, frame, resumptions);
  if (frame.result && kickoff.isAsync) threadGotos(root);
  removeDeadCode(root);

  let proxies = new Map<Label, Node>();
  if (kickoff.isAsync) {
    dropStateStores(machine);
    raiseReturns(machine, frame);
    const awaitsInHandler = raiseHandlers(machine, root.kids, proxies);
    expect(!awaitsInHandler || context.settings.version >= LanguageVersion.CSharp6, 'a handler awaits');
  } else {
    if (frame.hasFinallyMethods) proxies = raiseIteratorFinally(machine, resumptions);
    else inlineFinallyMethods(machine);
    dropStateStores(machine);
  }
  legalizeJumps(body, proxies);
  removeDeadCode(root);
  forEachLocal(root, ({ operand: local }) => expect(local.kind !== LocalKind.Placeholder, 'the machine is used in other ways'));
  expect(!kickoff.isIterator || !contains(root, ({ op }) => op === Op.Return), 'an iterator returns a value');

  for (const {
    kids: [place, link],
  } of kickoff.links)
    root.kids.unshift(assign(machine.place(expectOp(place, Op.Field).operand), withoutOffsets(clone(link))));
  machine.scopeHints = recoverVariables(machine, context);
  threadGotos(root);
  legalizeJumps(body, new Map());
  removeDeadCode(root);
  if (kickoff.isIterator) checkYields(machine);
  if (body.hasMovedBlocks) {
    recount(body);
    orderBlocks(body, context, true);
  }
  if (!(kickoff.isAsync && kickoff.isIterator)) openEnd(body);
  recount(body);
  tidyJumps(body);
}

/** For code of the method that starts the machine, where offsets mean something else. */
function withoutOffsets(root: Node): Node {
  walk(root, (node) => {
    node.offset = -1;
  });
  return root;
}

function dropStateStores(machine: Machine): void {
  for (const list of machine.lists()) {
    let kept = 0;
    for (const node of list) if (storedLocal(node) !== machine.state || node.kids[Assign.Value].op !== Op.Const) list[kept++] = node;
    if (kept < list.length) list.length = kept;
  }
}

//   catch E { e = <caught>; … }                                   =>    catch (E e) { … }
//   filter { s = <caught> as E; s != null ? (e = s, c) : false }    =>    catch (E e) when (c)

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { isFromOutside } from '../../ir/closures.ts';
import type { Context } from '../../ir/context.ts';
import { addStore, dropJump, dropLoad, dropStore, read, retire } from '../../ir/counts.ts';
import { variableOf } from '../../ir/expect.ts';
import { comparedWithNull, isInteger, isLoad, isNull, storedLocal, storedValue } from '../../ir/match.ts';
import { NO_KIDS, NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Branch, Catch, Unary } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { blocksIn, contains, holdsBlocks, walk } from '../../ir/walk.ts';
import { TypeKind } from '../../symbols/type.ts';
import type { Pass } from '../pass.ts';
import { filterCondition } from './filter-conditions.ts';
import { isConfinedTo } from './own-variables.ts';

function forEachCatch(node: Node, visit: (handler: NodeOf<Op.Catch>) => void): void {
  const { kids } = node;
  for (let i = 0; i < kids.length; i++) if (holdsBlocks(kids[i])) forEachCatch(kids[i], visit);
  if (node.op === Op.Catch) visit(node);
}

/** Moves a filter's type test to its clause, so that what is left starts as a handler does. */
export const filterTypes: Pass = {
  name: 'filter types',
  precedes: { 'duplicated values': 'A filter starts as a handler does only once its type test is gone.' },
  needs: Feature.Filter,
  run: (body) => forEachCatch(body.root, takeTypeTest),
};

function takeTypeTest(handler: Node): void {
  const list = handler.kids[Catch.Filter].kids;
  if (handler.kids[Catch.Filter].op !== Op.Block || list.length < 6) return;
  // Mono's compiler stores the exception only where it has a name.
  const exception = storedLocal(list[0]);
  const first = exception ? 1 : 0;
  const [test, refusal, exit, accepted] = list.slice(first);
  const [decision, end] = list.slice(-2);
  const result = storedLocal(refusal);
  if (result === null || test.op !== Op.Branch || exit.op !== Op.Goto || end.op !== Op.EndFilter) return;
  const tested = comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual);
  const cast = exception ? list[0].kids[Assign.Value] : tested;
  if (cast.op !== Op.As || cast.kids[Unary.Operand].op !== Op.Caught) return;
  if (exception && !(isLoad(tested, exception) && isConfinedTo(handler, exception, 0))) return;
  if (accepted.op !== Op.Label || accepted.operand !== test.operand || test.operand.uses !== 1) return;
  if (
    decision.op !== Op.Label ||
    decision.operand !== exit.operand ||
    !isInteger(refusal.kids[Assign.Value], 0) ||
    !isLoad(end.kids[Branch.Condition], result)
  )
    return;
  handler.operand = cast.operand;
  if (exception) {
    list[0].kids[Assign.Value] = new Node(Op.Caught, cast.type, null, NO_KIDS).at(cast);
    dropLoad(exception);
  }
  dropStore(result);
  dropJump(test.operand);
  dropJump(exit.operand);
  if (exit.operand.uses === 0) list.splice(-2, 1);
  list.splice(first, 4);
}

export const catchClauses: Pass = {
  name: 'catch clauses',
  needs: Feature.Catch,
  run(body, context) {
    if (body.wasStateMachine && body.has(Feature.Filter)) for (const block of blocksIn(body.root)) dropCleanUps(block);
    forEachCatch(body.root, (handler) => {
      const filter = handler.kids[Catch.Filter];
      if (filter.op === Op.Block) takeVariable(handler, filter, body, context);
      takeVariable(handler, handler.lastKid, body, context);
      if (filter.op !== Op.Block) return;
      handler.kids[Catch.Filter] = filterCondition(filter.kids, context);
      if (contains(handler.kids[Catch.Filter], ({ op }) => op === Op.Is)) body.features |= Feature.Patterns;
    });
  },
};

/** Removes the store that clears a filter's variable after the `try`. That variable is in a field if the handler awaits. */
function dropCleanUps({ kids }: Node): void {
  for (let i = 1; i < kids.length; i++) {
    const local = kids[i - 1].op === Op.Try ? storedLocal(kids[i]) : null;
    if (
      local?.kind !== LocalKind.Hoisted ||
      local.inlining !== Inlining.Never ||
      local.stores !== 2 ||
      local.isCaptured ||
      !isNull(kids[i].kids[Assign.Value])
    )
      continue;
    const isOwner = (handler: Node): boolean =>
      handler.op === Op.Catch && storedValue(handler.kids[1].kids[0] ?? NOP, local).op === Op.Caught && isConfinedTo(handler, local, 1);
    if (!kids[i - 1].kids.some(isOwner)) continue;
    dropStore(local);
    kids.splice(i--, 1);
  }
}

/** A handler for a type parameter starts by unboxing the exception. */
function withoutUnboxing(node: Node, handler: Node): Node {
  return node.op === Op.Cast && node.type === handler.operand && node.type.kind === TypeKind.Parameter ? node.kids[Unary.Operand] : node;
}

/** Takes the stores that start a filter or handler, and gives the clause a variable if the exception is read. */
function takeVariable(handler: NodeOf<Op.Catch>, content: Node, body: Body, { compiler }: Context): void {
  const list = content.kids;
  const isFirst = handler.kids[Catch.Variable].op === Op.Nop;
  let variable: Local | null = null;
  while (list.length > 0) {
    const local = storedLocal(list[0]);
    const value = withoutUnboxing(local ? list[0].kids[Assign.Value] : list[0], handler);
    const isCopy: boolean = variable ? isLoad(value, variable) && variable.uses === 1 && isUnnamed(variable) : value.op === Op.Caught;
    if (!isCopy || (local !== null && !(isFirst && local.type === handler.operand && isConfinedTo(handler, local, 0)))) break;
    if (local !== null && isFromOutside(local, body)) break;
    if (variable) retire(variable);
    variable = local;
    list.shift();
    if (local === null) break;
  }
  // Where every variable is kept in a slot, one that is never read still takes a store.
  const isKept = variable?.kind === LocalKind.Slot && variable.uses === 0 && compiler.keepsVariables;
  if (variable && (variable.uses > 0 || variable.stores > 1 || variable.isCaptured || isKept))
    handler.kids[Catch.Variable] = load(variable);
  walk(content, (node) => {
    // An async method's filter reads the exception back from a field of type `object`.
    if (variable && node.op === Op.Cast && node.type === variable.type && isLoad(node.kids[Unary.Operand], variable))
      node.become(node.kids[Unary.Operand]);
    if (withoutUnboxing(node, handler).op !== Op.Caught) return node.op !== Op.Catch;
    if (handler.kids[Catch.Variable].op === Op.Nop) {
      const added = body.addLocal(LocalKind.Stack, handler.operand);
      handler.kids[Catch.Variable] = load(added);
      addStore(added);
    }
    node.become(read(variableOf(handler.kids[Catch.Variable])));
    return false;
  });
}

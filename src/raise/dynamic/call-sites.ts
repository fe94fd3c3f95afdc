// An operation on `dynamic` is a call through a site that is made on first use.
//
//   if (site == null) site = CallSite<D>.Create(Binder.GetMember(0, "X", …)); site.Target(site, d)    =>    d.X

import { hasBracket } from '../../compiler/names/members.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { Operator } from '../../csharp/operators.ts';
import type { Body, Local } from '../../ir/body.ts';
import { jumpTo } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { ArgumentFlag, BINDERS, type CallSite, operatorOfCode, siteOf } from '../../ir/dynamic.ts';
import { expectOp } from '../../ir/expect.ts';
import { comparedWithNull, int32Of, isCall, isLoad, isNull, storedLocal } from '../../ir/match.ts';
import { NO_KIDS, NOP, Node, Op } from '../../ir/node.ts';
import { Argument, Assign, Branch, Element, Instance, Unary } from '../../ir/parts.ts';
import { blocksIn, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import { tidyJumps } from '../flow/jumps.ts';

export function foldCallSites(body: Body): void {
  const sites = new Map<Field, CallSite>();
  for (const block of blocksIn(body.root)) removeCreations(block, sites);
  if (sites.size === 0) return;
  // The site and its target may wait on the stack, or across an `await` in a field, while the arguments are computed.
  const waiting = new Map<unknown, CallSite>();
  const siteIn = (node: Node): CallSite | undefined => {
    if (node.op !== Op.Local && node.op !== Op.Field) return undefined;
    return (
      waiting.get(node.operand) ??
      (node.op === Op.Field ? sites.get(node.operand) : undefined) ??
      (node.kids.length > 0 ? siteIn(node.kids[Instance.Receiver]) : undefined)
    );
  };
  const isWaiting = ({ op, kids: [place, value] }: Node): boolean => {
    if (op !== Op.Assign) return false;
    const site = siteIn(value);
    if (site) waiting.set(place.operand, site);
    return site !== undefined || (waiting.delete(place.operand) && isNull(value));
  };
  // So may the type on which a static member is called. C# has no value for that, so it is put back into the call.
  const lastStores = new Map<unknown, Node>();
  const takeType = (node: Node): Node => {
    const store = node.op === Op.TypeOf ? undefined : lastStores.get(node.operand);
    if (store === undefined) return new Node(Op.Nop, node.type, expectOp(node, Op.TypeOf).operand, NO_KIDS);
    const [, value] = store.kids;
    store.become(NOP);
    return takeType(value);
  };
  const visit = (node: Node): boolean => {
    if (node.op === Op.Block) {
      node.kids = node.kids.filter((statement) => {
        if (isWaiting(statement)) return false;
        walk(statement, visit);
        return true;
      });
      return false;
    }
    if (siteIn(node)) throw new Error('a call site is used for more than its call');
    const site =
      node.op === Op.Call && node.kids.length > 2 && node.operand.name === 'Invoke' ? siteIn(node.kids[Instance.FirstArgument]) : undefined;
    if (site) node.become(new Node(Op.Dynamic, node.type, site, node.kids.slice(2)));
    if (site && site.args[0].flags & ArgumentFlag.TypeName) {
      if (node.kids[Argument.First].op !== Op.TypeOf) waiting.set(node.kids[Argument.First].operand, site);
      node.kids[Argument.First] = takeType(node.kids[Argument.First]);
    }
    if (node.op === Op.Assign) lastStores.set(node.kids[Assign.Place].operand, node);
    return node.op !== Op.Lambda;
  };
  visit(body.root);
  for (const block of blocksIn(body.root)) assumeNoEvents(block);
  recount(body);
  tidyJumps(body);
  recount(body);
}

function removeCreations(block: Node, sites: Map<Field, CallSite>): void {
  const list = block.kids;
  for (let i = 0; i < list.length; i++) {
    const cache = list[i].op === Op.Branch ? comparedWithNull(list[i].kids[Branch.Condition], Operator.NotEqual) : NOP;
    if (cache.op !== Op.Field || cache.type.known !== Known.CallSiteOfT || !hasBracket(cache.operand.declaring.name)) continue;
    if (!isAsCompiled(cache.operand.declaring)) continue;
    let end = i + 1;
    while (list[end]?.op === Op.Assign) end++;
    const [place, creation] = list[end - 1].kids;
    if (list[end]?.operand !== list[i].operand || place.operand !== cache.operand || !isCall(creation, Known.CallSiteOfT, 'Create'))
      continue;
    const site = readSite(cache.operand, creation.kids[Argument.First], list.slice(i + 1, end - 1));
    if (site === null) continue;
    sites.set(cache.operand, site);
    list.fill(NOP, i, end);
  }
  block.kids = list.filter((statement) => statement !== NOP);
}

function readSite(cache: Field, binder: Node, statements: readonly Node[]): CallSite | null {
  const resolve = (node: Node): Node =>
    (node.op === Op.Local && statements.find((one) => storedLocal(one) === node.operand)?.kids[Assign.Value]) || node;
  const elementsOf = (array: Node): Node[] =>
    statements.flatMap(({ kids: [place, value] }) =>
      place.op === Op.Element && array.op === Op.Local && isLoad(place.kids[Element.Array], array.operand) ? [resolve(value)] : [],
    );
  if (binder.op !== Op.Call || binder.operand.declaring.fullName !== 'Microsoft.CSharp.RuntimeBinder.Binder') return null;
  const operation = BINDERS.find((name) => name === binder.operand.name);
  const types = cache.type.args[0].invokeMethod?.parameterTypes.slice(1);
  if (!operation || !types) return null;
  const [flags, second] = binder.kids.map(resolve);
  const operator = operation.endsWith('Operation') ? operatorOfCode(int32Of(second) ?? -1) : { operator: null, assigns: false };
  const isBare = operation === 'Convert' || operation === 'IsEvent';
  const infos = isBare ? null : elementsOf(binder.lastKid).map(({ kids }) => kids.map(resolve));
  const typeArguments =
    operation === 'InvokeMember' && !isNull(resolve(binder.kids[Argument.Third])) ? elementsOf(binder.kids[Argument.Third]) : [];
  if (!operator || (infos && infos.length !== types.length) || typeArguments.some(({ op }) => op !== Op.TypeOf)) return null;
  return {
    operation,
    flags: int32Of(flags) ?? 0,
    name: typeof second.operand === 'string' ? second.operand : '',
    ...operator,
    typeArguments: typeArguments.map((node) => expectOp(node, Op.TypeOf).operand),
    args: types.map((type, i) => ({
      type,
      flags: infos ? (int32Of(infos[i][0]) ?? 0) : 0,
      name: infos ? (infos[i][1].operand as string | null) : null,
    })),
  };
}

/**
 * `d.X += v` first asks whether `X` is an event. This keeps only the branch for one that is not, which has everything that the source
 * said.
 */
function assumeNoEvents(block: Node): void {
  const list = block.kids;
  const answers = new Set<Local>();
  const isAnswer = (node: Node): boolean => siteOf(node)?.operation === 'IsEvent' || (node.op === Op.Local && answers.has(node.operand));
  list.forEach((statement, i) => {
    const local = storedLocal(statement);
    if (local !== null && isAnswer(statement.kids[Assign.Value])) {
      answers.add(local);
      list[i] = NOP;
    } else if (local !== null) answers.delete(local);
    else if (statement.op === Op.Branch) {
      const [test] = statement.kids;
      if (isAnswer(test)) list[i] = NOP;
      else if (test.op === Op.Not && isAnswer(test.kids[Unary.Operand])) list[i] = jumpTo(statement.operand);
    }
  });
  block.kids = list.filter(({ op }) => op !== Op.Nop);
}

/** A variable that is only an `object` in IL is declared `dynamic` if it is used as one. */
export function markDynamicVariables(body: Body): void {
  walk(body.root, (node) => {
    const site = siteOf(node);
    if (site === null) return;
    node.kids.forEach((kid, i) => {
      const isDynamic = (site.args[i].flags & ArgumentFlag.StaticallyTyped) === 0;
      if (isDynamic && kid.op === Op.Local && kid.type.known === Known.Object && !kid.operand.isParameter) kid.operand.isDynamic = true;
    });
  });
}

// Code outside a class cannot call its base's methods non-virtually, so lambdas and state machines go through a wrapper.
//
//   this.<>n__0(a)    =>    base.M(a)

import { isBaseCallWrapper } from '../../compiler/names/closures.ts';
import type { Body } from '../../ir/body.ts';
import { importBody } from '../../ir/import/index.ts';
import { call } from '../../ir/import/members.ts';
import { isBareReturn, isLoad } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign, Return } from '../../ir/parts.ts';
import { walk } from '../../ir/walk.ts';
import type { Method } from '../../symbols/members.ts';

export function unwrapBaseCalls(body: Body): void {
  walk(body.root, (node) => {
    const isUse = node.op === Op.Call || node.op === Op.Delegate;
    const wrapped = isUse && isBaseCallWrapper(node.operand) && node.operand.hasBody ? wrappedBy(node.operand) : null;
    if (wrapped === null) return;
    if (node.op === Op.Call) node.become(call(wrapped, node.kids, 0, null));
    else node.operand = wrapped;
  });
}

function wrappedBy(wrapper: Method): Method | null {
  const { root, thisLocal, parameters } = importBody(wrapper);
  const [first] = root.kids;
  let inner: Node | undefined = first.op === Op.Return ? first.kids[Return.Value] : first;
  const isSetter = inner?.op === Op.Assign && inner.kids[Assign.Place].op === Op.Property;
  const args = isSetter ? [...inner.kids[Assign.Place].kids, inner.kids[Assign.Value]] : (inner?.kids ?? []);
  if (isSetter) inner = inner.kids[Assign.Place];
  if (!root.kids.slice(1).every(isBareReturn) || thisLocal === null || (inner?.op !== Op.Call && inner?.op !== Op.Property)) return null;
  const expected = [thisLocal, ...parameters];
  return args.length === expected.length && args.every((argument, i) => isLoad(argument, expected[i])) ? inner.operand : null;
}

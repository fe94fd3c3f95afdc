// In `return a ?? (c ? x : y)` the test of `a` jumps to the last `ret`, while each plain jump there has become a `ret` of its own.
// Those are made jumps again, so that the expression folds as it would anywhere else.
//
//   r = s; if (s != null) goto E; … return x; … E: return r;    =>    … r = x; goto E; …

import { type Body, Feature, Inlining, type Local } from '../../ir/body.ts';
import { jumpTo, statement, store } from '../../ir/build.ts';
import { addJump, addStore, dropJump, dropStore } from '../../ir/counts.ts';
import { expectOp } from '../../ir/expect.ts';
import { isStackLoad, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Return } from '../../ir/parts.ts';
import { isUntyped } from '../../ir/typing.ts';
import { expand } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

function isJoined({ stores, loads, inlining }: Local): boolean {
  return stores > 1 && loads <= 1 && inlining === Inlining.Free;
}

/**
 * Finds each stack variable that is stored on several paths and then returned. Calls `rewrite` on the statements from its first store
 * to the label of that `return`.
 */
function forEachSharedReturn(body: Body, rewrite: (statements: Node[], end: NodeOf<Op.Label>, result: Local) => Node[]): void {
  if (!body.locals.some(isJoined)) return;
  const { kids } = body.root;
  for (let end = kids.length - 2; end > 0; end--) {
    if (kids[end + 1].op !== Op.Return || kids[end].op !== Op.Label) continue;
    const returned = kids[end + 1].kids[Return.Value] ?? NOP;
    if (returned.op !== Op.Local || !isJoined(returned.operand)) continue;
    let start = end;
    for (let left = returned.operand.stores; left > 0 && start > 0; ) if (storedLocal(kids[--start]) === returned.operand) left--;
    const statements = kids.slice(start, end);
    if (storedLocal(statements[0]) === returned.operand)
      kids.splice(start, statements.length, ...rewrite(statements, expectOp(kids[end], Op.Label), returned.operand));
    end = start;
  }
}

export const shareReturns: Pass = {
  name: 'share returns',
  needs: Feature.Branch,
  construct: 'coalesce',
  run: (body) =>
    forEachSharedReturn(body, (statements, { operand: label }, result) => {
      const [keeping, test] = statements;
      if (!isStackLoad(keeping.kids[Assign.Value]) || test.op !== Op.Branch || test.operand !== label) return statements;
      return expand(statements, (node) => {
        if (node.op !== Op.Return) return node;
        addStore(result);
        addJump(label);
        if (!isUntyped(node.kids[Return.Value]) && node.kids[Return.Value].type !== result.type) result.type = body.resultType;
        return [store(result, node.kids[Return.Value]), jumpTo(label).at(node)];
      });
    }),
};

/**
 * Undoes the sharing where the arms did not fold into one value, so that each has its own `return` again. A `??` among them is
 * flagged, because it shares a `ret` only as an arm of `?:`.
 */
export const partReturns: Pass = {
  name: 'part returns',
  needs: Feature.Branch,
  construct: 'coalesce',
  run: (body) =>
    forEachSharedReturn(body, (statements, { operand: label }, result) => {
      const isLeft = (i: number): boolean =>
        storedLocal(statements[i] ?? NOP) === result && statements[i + 1]?.op === Op.Goto && statements[i + 1].operand === label;
      return expand(statements, (node, i) => {
        if (isLeft(i - 1)) return [];
        if (!isLeft(i)) return node;
        const [, value] = node.kids;
        dropStore(result);
        dropJump(label);
        return statement(Op.Return, [value.op === Op.Coalesce || value.op === Op.CoalesceAssign ? value.with(Flag.Implied) : value]).at(
          node,
        );
      });
    }),
};

// Puts back an `else` that the IL does not show, where the author's names do. Otherwise the second variable would need another name.
//
//   if (c) { var x = a; return x; }       =>    if (c) { var x = a; return x; }
//   var x2 = b; Use(x2);                        else { var x = b; Use(x); }

import { block } from '../../ir/build.ts';
import { type Node, Op } from '../../ir/node.ts';
import { If } from '../../ir/parts.ts';
import { canComplete } from '../flow/completion.ts';
import type { Scope, Variable } from './scopes.ts';

/** Which of the statements of `outer` holds `inner`, or -1. */
function statementWith(inner: Scope, outer: Scope): number {
  let scope = inner;
  while (scope.parent !== null && scope.depth > outer.depth + 1) scope = scope.parent;
  return scope.parent === outer ? scope.index : -1;
}

function canTakeRest({ kids }: Node, index: number): boolean {
  const test = kids[index];
  if (test.op !== Op.If || test.kids[If.Else].op !== Op.Nop || canComplete(test.kids[If.Then])) return false;
  return !kids.some((node) => node.op === Op.Label || node.op === Op.LocalFunction);
}

/** Takes the variables in the order of their first mentions. Returns whether it changed the code, and with it their scopes. */
export function restoreElse(variables: readonly Variable[]): boolean {
  let latest: Map<string, Variable> | null = null;
  let splits: Map<Node, Set<number>> | null = null;
  for (const variable of variables) {
    const { local, scope } = variable;
    if (local.whole.declared === null) continue;
    latest ??= new Map();
    const earlier = latest.get(local.name);
    latest.set(local.name, variable);
    // A state machine clears its variables where their scope ends.
    if (earlier === undefined || earlier.local.whole === local.whole || earlier.scope.body !== scope.body || scope.body.wasStateMachine)
      continue;
    const index = scope.node.op === Op.Block ? statementWith(earlier.scope, scope) : -1;
    if (index < 0 || index >= variable.first) continue;
    splits ??= new Map();
    splits.set(scope.node, (splits.get(scope.node) ?? new Set<number>()).add(index));
  }
  let isChanged = false;
  for (const [owner, indexes] of splits ?? []) {
    for (const index of [...indexes].sort((a, b) => b - a)) {
      if (!canTakeRest(owner, index)) continue;
      owner.kids[index].kids[If.Else] = block(owner.kids.splice(index + 1));
      isChanged = true;
    }
  }
  return isChanged;
}

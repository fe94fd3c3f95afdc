// Mono's compiler sets the variable of `x is T v` behind a test of its own, and then tests the result of `isinst` again.
// These become the forms that Roslyn writes, which the rules for patterns know.
//
//   s = x as T; r = s; if (s == null) goto L; v = s; r = v; L: if (r == null) goto No;      =>    v = x as T; if (v == null) goto No;
//   s = x as T; if (s == null) goto L; v = (T)x; L: if (s == null) goto No;                 =>    if (x as T == null) goto No; v = (T)x;

import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { branch, jumpTo, load, store } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { comparedWithNull, isLoad, isNullTest, storedLocal, storedValue } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Branch } from '../../ir/parts.ts';
import { flatBlocks, mentions } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';

export const monoTypePatterns: Pass = {
  name: 'mono type patterns',
  needs: Feature.Branch,
  isFor: (context) => context.compiler.testsPatternsTwice,
  run(body) {
    let hasChanged = false;
    for (const { kids } of flatBlocks(body)) {
      for (let i = kids.length - 1; i >= 0; i--) {
        const result = storedLocal(kids[i]);
        if (result?.inlining !== Inlining.Free || result.stores !== 1 || kids[i].kids[Assign.Value].op !== Op.As) continue;
        hasChanged = ofReference(kids, i, result, body.has(Feature.BackwardBranch)) || ofValue(kids, i, result) || hasChanged;
      }
    }
    if (hasChanged) recount(body);
  },
};

/** Whether `skip` is `if (result == null) goto landing`, and nothing else jumps there. */
function skipsTo(skip: Node, landing: Node, result: Local): boolean {
  if (skip.op !== Op.Branch || landing.op !== Op.Label || skip.operand !== landing.operand || skip.operand.uses !== 1) return false;
  return isLoad(comparedWithNull(skip.kids[Branch.Condition], Operator.Equal), result);
}

function ofReference(list: Node[], start: number, result: Local, isInLoop: boolean): boolean {
  const [test, copy = NOP, skip = NOP, set = NOP, again = NOP, landing = NOP, user = NOP] = list.slice(start, start + 7);
  const [kept, variable] = [storedLocal(copy), storedLocal(set)];
  if (kept?.inlining !== Inlining.Free || kept.stores !== 2 || result.uses !== 3 || !skipsTo(skip, landing, result)) return false;
  if (variable?.inlining !== Inlining.ByRule || variable.stores !== 1 || variable.addresses > 0 || variable.isCaptured) return false;
  if (!isLoad(copy.kids[Assign.Value], result) || !isLoad(set.kids[Assign.Value], result) || !isLoad(storedValue(again, kept), variable))
    return false;
  // A failed test now clears the variable. That shows only if a loop comes back here, and it is read where the test has failed.
  if (isInLoop && !isReadOnlyOnMatch(list, start + 6, kept, variable)) return false;
  const condition = user.op === Op.Branch ? user.kids[Branch.Condition] : NOP;
  const isTested = kept.uses === 1 && isNullTest(condition) && isLoad(condition.kids[Binary.Left], kept);
  if (isTested) condition.kids[Binary.Left] = load(variable);
  list.splice(start, 6, store(variable, test.kids[Assign.Value]), ...(isTested ? [] : [store(kept, load(variable))]));
  return true;
}

/** Whether the statement at `position` jumps away if `kept` is null, and all reads of the variable are in the straight code after it. */
function isReadOnlyOnMatch(list: readonly Node[], position: number, kept: Local, variable: Local): boolean {
  const test = list[position] ?? NOP;
  if (test.op !== Op.Branch || !isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.Equal), kept)) return false;
  // One read was that of the copy.
  let left = variable.uses - 1;
  for (let i = position + 1; left > 0 && i < list.length && list[i].op !== Op.Label; i++) left -= mentions(list[i], variable);
  return left === 0;
}

function ofValue(list: Node[], start: number, result: Local): boolean {
  const [test, skip = NOP, set = NOP, landing = NOP, again = NOP] = list.slice(start, start + 5);
  const typed = test.kids[Assign.Value];
  const cast = storedLocal(set) ? set.kids[Assign.Value] : NOP;
  if (result.uses !== 2 || !skipsTo(skip, landing, result) || cast.op !== Op.Cast || again.op !== Op.Branch) return false;
  const condition = again.kids[Branch.Condition];
  if (!isNullTest(condition) || !isLoad(condition.kids[Binary.Left], result)) return false;
  skip.kids[Branch.Condition].kids[Binary.Left] = typed;
  if (condition.operand === Operator.Equal) list.splice(start, 5, branch(skip.kids[Branch.Condition], again.operand), set);
  else list.splice(start, 5, skip, set, jumpTo(again.operand).at(again), landing);
  return true;
}

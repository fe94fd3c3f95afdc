// Hints in what is done with a variable: it counts, sums, bounds, walks a chain, or remembers that something happened.

import { Operator } from '../../../csharp/operators.ts';
import type { Local } from '../../../ir/body.ts';
import { isInteger, isLoad, isLoop, sameTree } from '../../../ir/match.ts';
import { NOP, type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Assign, Binary, If, Try } from '../../../ir/parts.ts';
import { isIntegerCode, Known } from '../../../symbols/known.ts';
import type { Scope, Use, Variable } from '../scopes.ts';
import { type Candidates, Hint } from './candidates.ts';
import { nameOfCondition } from './conditions.ts';
import { core, nounOf } from './nouns.ts';
import { joined } from './words.ts';

/** Whether a loop lies between a mention and the variable's own scope. */
function isInLoop(inner: Scope, outer: Scope): boolean {
  for (let scope: Scope | null = inner; scope !== null && scope !== outer; scope = scope.parent) if (isLoop(scope.node)) return true;
  return isLoop(outer.node);
}

/** The `if` or `try` statement of which a block is a part, or `NOP`. */
function ownerOf({ parent, index }: Scope, op: Op.If | Op.Try): Node {
  const node = parent?.node.op === Op.Block ? parent.node.kids[index] : NOP;
  return node.op === op ? node : NOP;
}

/** A later assignment to the variable. `first` is the value that it started with, or `NOP`. */
export function addUpdate(out: Candidates, variable: Variable, { user, scope }: Use, first: Node): void {
  const { local } = variable;
  const value = user.kids[Assign.Value];
  if (local.type.known === Known.Boolean) {
    addFlag(out, variable, value, scope, first);
    return;
  }
  const node = core(value);
  const subject = node.kids.length > 0 ? core(node.kids[0]) : NOP;
  const isOwn = isLoad(subject, local) || subject.op === Op.Current;
  if (node.op === Op.Binary && isOwn) addStep(out, node, first, local.stores === 2);
  else if (node.op === Op.Call && (node.operand.name === 'Max' || node.operand.name === 'Min') && isOwn) {
    if (isInLoop(scope, variable.scope)) out.add(node.operand.name.toLowerCase(), Hint.Role);
  } else if (!isInLoop(scope, variable.scope)) return;
  else if ((node.op === Op.Field || node.op === Op.Property) && isOwn) out.add('current', Hint.Count);
  else if (node.op === Op.Local && scope.node.lastKid === user && isLoop(scope.parent?.node ?? NOP) && isBlank(first))
    out.add('previous', Hint.Role);
  else out.add(extremeName(local, value, scope), Hint.Role);
}

function isBlank({ op }: Node): boolean {
  return op === Op.Const || op === Op.Default;
}

/** `max` or `min`, for `if (value > x) x = value`. */
function extremeName(local: Local, value: Node, scope: Scope): string {
  const [test = NOP, then] = ownerOf(scope, Op.If).kids;
  if (test.op !== Op.Compare || then !== scope.node || test.operand === Operator.Equal || test.operand === Operator.NotEqual) return '';
  const [left, right] = test.kids;
  const isLeft = isLoad(left, local);
  if (!isLoad(isLeft ? left : right, local) || !sameTree(isLeft ? right : left, value)) return '';
  return isLeft === (test.operand === Operator.Less || test.operand === Operator.LessOrEqual) ? 'max' : 'min';
}

function addStep(out: Candidates, { operand: operator, kids, type }: NodeOf<Op.Binary>, first: Node, isOnlyStep: boolean): void {
  const step = kids[Binary.Right];
  if (type.isPointer || type.isEnum) return;
  if (operator === Operator.Add && isInteger(first, 0)) {
    if (isInteger(step, 1)) out.add('count', Hint.Count);
    else out.add(step.op === Op.Const ? 'offset' : 'total', Hint.Total);
  } else if (operator === Operator.Subtract && isOnlyStep && !isInteger(first, 0) && (step.op !== Op.Const || first.op !== Op.Binary))
    out.add('remaining', step.op === Op.Const ? Hint.Measure : Hint.Total);
  else if (operator === Operator.Or) out.add('bits', Hint.Operator);
}

function addFlag(out: Candidates, variable: Variable, value: Node, scope: Scope, first: Node): void {
  const isRaised = isInteger(first, 0) && isInteger(value, 1);
  const isLowered = isInteger(first, 1) && isInteger(value, 0);
  if (!isRaised && !isLowered) return;
  const guard = ownerOf(scope, Op.If);
  const test = guard.kids[If.Condition] ?? NOP;
  const isLooped = isInLoop(scope, variable.scope);
  const isEachTime = isLoop(scope.parent?.node ?? NOP);
  if (isLowered) {
    const isOwnTest = isLoad(test.op === Op.Not ? test.kids[0] : test, variable.local);
    if (isLooped && (isOwnTest || (isEachTime && variable.uses.some((use) => use.user.op !== Op.Assign && use.scope === scope))))
      out.add('first', Hint.Role);
    else if (isLooped && scope.node.lastKid.op === Op.Break) out.add('allMatch', Hint.Flag);
  } else if (scope.parent?.node.op === Op.Catch) out.add('failed', Hint.Flag);
  else if (ownerOf(scope, Op.Try).kids[Try.Body] === scope.node) out.add('success', Hint.Flag);
  else if (isLooped) out.add(variable.uses.some(isTestOfLoop) ? 'done' : isEachTime ? 'seenAny' : 'found', Hint.Flag);
  else if (guard.kids[If.Then] === scope.node && variable.local.stores === 2) out.add(nameOfCondition(test), Hint.Flag);
}

function isTestOfLoop({ user, scope }: Use): boolean {
  return user.op === Op.Not && isLoop(scope.node);
}

function isStep({ user }: Use): boolean {
  return (
    user.op === Op.CompoundAssign || (user.op === Op.Binary && user.operand <= Operator.Subtract && isInteger(user.kids[Binary.Right], 1))
  );
}

/** The variable is an operand of a comparison. */
export function addComparison(out: Candidates, { local, uses }: Variable, { operand, scope }: Use, test: NodeOf<Op.Compare>): void {
  const [left, right] = test.kids;
  const other = core(operand === left ? right : left);
  if (test.operand === Operator.Equal || test.operand === Operator.NotEqual) {
    if (other.op === Op.Field || other.op === Op.Property) out.add(other.operand.isStatic ? '' : nounOf(other), Hint.Compared);
  } else if (isLoop(scope.node) && isIntegerCode(local.type.known)) {
    if (operand === right && local.stores === 1) out.add(test.operand === Operator.Less ? 'count' : 'limit', Hint.Bound);
    else if (operand === left && local.stores > 1 && uses.some(isStep)) out.add('i', Hint.Counter);
  }
}

/** The variable holds what a place had, and is later put back there. */
export function addRestore(out: Candidates, { kids }: Node, first: Node): boolean {
  const place = kids[Assign.Place];
  if (place.op === Op.Element && first.op === Op.Element && sameTree(place.kids[0], first.kids[0]) && !sameTree(place, first))
    out.add('temp', Hint.Role);
  else if (sameTree(place, first)) out.add(joined('old', nounOf(place)), Hint.Certain);
  else return false;
  return true;
}

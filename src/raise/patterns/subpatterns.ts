// Tests of a variable that nothing else uses become part of the pattern that declared it.
//
//   x is T t && t.A is { } a && a.B > 1    =>    x is T { A.B: > 1 }

import { type Body, Feature, type Local } from '../../ir/body.ts';
import { clone, heldAs, negate } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { recount, release, retain, retire } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { isLoad, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { Assign, Is, Unary } from '../../ir/parts.ts';
import { designationOf, isKind, PatternKind } from '../../ir/patterns.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { contains, mentions } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';
import { Arm, Decision } from './decisions.ts';
import { chainOf, operandsOf } from './graph-reader.ts';
import { inferPatterns, versionOf } from './infer.ts';
import { isInputCopy } from './inputs.ts';
import { Inputs } from './subject-reader.ts';
import { TestReader } from './test-reader.ts';

/** Variables that were declared in a pattern only so that the rest of the condition could use them, such as `a` above. */
const intermediates = new WeakSet<Local>();

export function noteIntermediate(local: Local): void {
  intermediates.add(local);
}

export const subpatterns: Pass = {
  name: 'subpatterns',
  precedes: { 'union tests': '`u.Value is A a && a.B` must first become one pattern.' },
  needs: Feature.Patterns,
  construct: 'patterns',
  run(body, context) {
    recount(body);
    visit(body.root, false, body, context);
  },
};

/** `isValue` says that the node gives a value, where otherwise it only chooses a branch. */
function visit(node: Node, isValue: boolean, body: Body, context: Context): void {
  if (node.op === Op.Lambda || node.op === Op.LocalFunction) return;
  if (node.op !== Op.AndAlso && node.op !== Op.OrElse) {
    for (let i = 0, kids = node.kids; i < kids.length; i++) {
      const kid = kids[i];
      if (kid.kids.length > 0) visit(kid, takesValues(node), body, context);
    }
    if (node.op === Op.Block) node.kids = node.kids.filter((kid, i, all) => !takesInput(all[i + 1] ?? NOP, kid, body));
    return;
  }
  const operands = operandsOf(node);
  const count = operands.length;
  // `x is not T { On: false }` computes its opposite and negates that, where `x is not T t || t.On` gives its last operand.
  const givesLast = isValue && node.op === Op.OrElse && !node.has(Flag.Flipped) && !context.compiler.computesConditions;
  const kept = givesLast ? operands.splice(-1) : [];
  for (let i = 0; i < operands.length; i++) {
    visit(operands[i], false, body, context);
    absorb(operands, i, node.op === Op.OrElse, body, context);
    if (i < operands.length) absorbParts(operands, i, node.op === Op.OrElse, body, context);
  }
  for (const operand of kept) visit(operand, true, body, context);
  if (operands.push(...kept) < count) node.become(chainOf(node, operands));
}

function takesValues({ op }: Node): boolean {
  return op === Op.Return || op === Op.Assign || op === Op.Call || op === Op.New;
}

/**
 * Whether the variable may be a pattern's temporary. Temporaries of one type take turns in a slot, so one with a slot to itself,
 * beside others of its type, is the author's.
 */
function mayBeUnnamed(local: Local, body: Body): boolean {
  if (!isUnnamed(local)) return false;
  return (
    intermediates.has(local) ||
    local.whole.parts > 1 ||
    !body.locals.some((other) => other.type === local.type && other.whole !== local.whole && other.index >= 0 && !intermediates.has(other))
  );
}

/**
 * Moves a value into the pattern that has taken in all the uses of its temporary.
 *
 *   t = value; if (t is { A.B: 1 }) …    =>    if (value is { A.B: 1 }) …
 */
function takesInput(statement: Node, before: Node, body: Body): boolean {
  const local = storedLocal(before);
  if (local === null || local.loads !== 1 || !isInputCopy(local, before.kids[Assign.Value], false, body)) return false;
  const use = statement.op === Op.If || statement.op === Op.Return || statement.op < Op.Block ? findFirstUse(statement, local) : null;
  if (use === null || use.up(1).op !== Op.Is || !joinedTests.has(use.up(1).kids[Is.Pattern]) || !mayBeUnnamed(local, body)) return false;
  use.replace(0, heldAs(before.kids[Assign.Value], local.type));
  retire(local);
  return true;
}

/** The patterns that were made here. */
const joinedTests = new WeakSet<Node>();

const MAX_OPERANDS = 16;

function absorb(operands: Node[], index: number, isNegated: boolean, body: Body, context: Context): void {
  const operand = operands[index];
  const test = isNegated && operand.op === Op.Not ? operand.kids[Unary.Operand] : operand;
  const local = test.op === Op.Is && (test !== operand) === isNegated ? designationOf(test.kids[Is.Pattern]) : null;
  if (local === null || local.uses === 0 || !mayBeUnnamed(local, body)) return;
  // The author's `&& flag` is compiled without a jump, and a pattern never is, so a bare use of the variable stays.
  if (operands.some((other) => isLoad(other, local))) return;
  let shortest = index + 1;
  for (let left = local.uses; left > 0; left -= mentions(operands[shortest++], local)) if (shortest === operands.length) return;
  for (let start = intermediates.has(local) ? Math.max(index - MAX_OPERANDS, 0) : index; start <= index; start++) {
    for (let end = Math.min(operands.length, shortest + MAX_OPERANDS); end >= shortest; end--) {
      const joined = asPattern(operands.slice(start, end), isNegated, local, body, context);
      if (joined === null) continue;
      replace(operands, start, end, isNegated ? negate(joined) : joined);
      return;
    }
  }
}

/** Moves the tests that follow `x is (var a, var b)` into it, as many as can go. A variable that is needed later keeps its own tests. */
function absorbParts(operands: Node[], index: number, isNegated: boolean, body: Body, context: Context): void {
  const operand = operands[index];
  const test = isNegated && operand.op === Op.Not ? operand.kids[Unary.Operand] : operand;
  if (test.op !== Op.Is || (test !== operand) !== isNegated || !isKind(test.kids[Is.Pattern].kids[0] ?? NOP, PatternKind.Positional))
    return;
  for (let end = Math.min(operands.length, index + MAX_OPERANDS); end > index + 1; end--) {
    const joined = asPattern(operands.slice(index, end), isNegated, null, body, context);
    if (joined === null || contains(joined, bindsAndTests)) continue;
    replace(operands, index, end, isNegated ? negate(joined) : joined);
    return;
  }
}

/** As in `var x and > 0`. */
function bindsAndTests(node: Node): boolean {
  return isKind(node, PatternKind.And) && node.kids.some((kid) => designationOf(kid) !== null);
}

function replace(operands: Node[], start: number, end: number, joined: Node): void {
  retain(joined);
  for (const old of operands.splice(start, end - start, joined)) release(old);
}

function asPattern(operands: readonly Node[], isNegated: boolean, dropped: Local | null, body: Body, context: Context): Node | null {
  const reader = new TestReader(Inputs.Operand, null);
  const entry = reader.tail;
  const arms = [new Arm(0), new Arm(1)];
  const failure = Object.assign(new Decision(), { arm: arms[1] });
  for (const operand of operands) {
    const next = new Decision();
    if (!(isNegated ? reader.condition(operand, failure, next) : reader.condition(operand, next, failure))) return null;
    reader.tail = next;
  }
  reader.tail.arm = arms[0];
  for (const [local, { subject }] of reader.defined) {
    const isUsedElsewhere = operands.reduce((sum, operand) => sum + mentions(operand, local), 0) < local.uses + local.stores;
    // A pattern that unboxes a part for one test keeps the value on the stack.
    const isAuthors = dropped === null && !intermediates.has(local) && local.type.isValueType && local.uses === 1;
    if (isUsedElsewhere || isAuthors || (local !== dropped && !mayBeUnnamed(local, body))) arms[0].bindings.push({ subject, local });
  }
  const [test] = inferPatterns(reader, entry, arms, body, context) ?? [];
  if (!test || Math.max(versionOf(test), reader.version) > context.settings.version) return null;
  // Plain alternatives are the author's `||`. But only a pattern computes their opposite and then negates it, as newer compilers do.
  if (hasAlternatives(test) && !operands.some((operand) => operand.has(Flag.Flipped))) return null;
  joinedTests.add(test);
  return new Node(Op.Is, operands[0].type, null, [clone(reader.inputs[0].node), test]).at(operands[0]);
}

function hasAlternatives(test: Node): boolean {
  return contains(test, (node) => isKind(node, PatternKind.Or));
}

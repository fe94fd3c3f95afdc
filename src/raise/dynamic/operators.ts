// The operators on `dynamic` that take several call sites.
//
//   t = d; t.X = AddAssign(t.X, v)                       =>    d.X += v
//   t = d; old = t.X; t.X = Increment(old); Use(old)     =>    Use(d.X++)
//   IsFalse(d) ? d : And(d, e)                           =>    d && e

import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining } from '../../ir/body.ts';
import { assign } from '../../ir/build.ts';
import { dropLoad, release } from '../../ir/counts.ts';
import { type CallSite, SiteFlag, siteOf } from '../../ir/dynamic.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { expectOp, methodOf, variableOf } from '../../ir/expect.ts';
import { endsFlatFlow, isLoad, isNullTest, isSingleStore, storedLocal, withoutBox } from '../../ir/match.ts';
import { Flag, NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument, Assign, Binary, Branch, Unary } from '../../ir/parts.ts';
import { allowInlining, isUnnamed } from '../../ir/temporaries.ts';
import { contains, walk } from '../../ir/walk.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import { operatorOf } from '../operators/nullables.ts';
import type { StatementRule } from '../pass.ts';

const RULE = { needs: Feature.Dynamic, construct: 'dynamic' } as const;

/** The length of the arm of `?.` that gives null: a store and a jump. */
const LONGEST_NULL_ARM = 2;

/** Lets the general rule inline a slot that is the compiler's. */
function markTemporary(node: Node): void {
  if (node.op === Op.Local && node.operand.inlining === Inlining.ByRule && isUnnamed(node.operand) && isSingleStore(node.operand))
    allowInlining(node.operand);
}

/** What a dynamic or plain assignment stores to, as it would be read; null for any other node. */
function placeOf(node: Node): Node | null {
  if (node.op === Op.Assign) return node.kids[Assign.Place];
  const site = siteOf(node);
  if (site?.operation !== 'SetMember' && site?.operation !== 'SetIndex') return null;
  return new Node(
    Op.Dynamic,
    node.type,
    { ...site, operation: site.operation === 'SetMember' ? 'GetMember' : 'GetIndex' },
    node.kids.slice(0, -1),
  );
}

function isReadOf(read: Node, place: Node): boolean {
  if (read.op !== place.op) return false;
  if (place.op === Op.Dynamic) return siteOf(read)?.operation === siteOf(place)?.operation && siteOf(read)?.name === siteOf(place)?.name;
  if (place.op === Op.Local) return variableOf(read).whole === place.operand.whole;
  return place.op === Op.Property ? methodOf(read).property === place.operand.property : read.operand === place.operand;
}

function dropRead(read: Node, isCompound: boolean): void {
  if (read.op === Op.Dynamic || isCompound) read.kids.forEach(markTemporary);
  if (read.op !== Op.Local) release(read);
}

/** The operation under the conversion back to a statically typed place. */
function operationIn(value: Node): Node {
  return siteOf(value)?.operation === 'Convert' ? value.kids[Argument.First] : value;
}

/**
 * Folds `op=`, `++` and `--` on `dynamic`. Pass `withVariables` once split variables are joined again, since before that a variable's
 * read and its store are different parts.
 */
export function foldCompounds(root: Node, withVariables: boolean): boolean {
  let isChanged = false;
  walk(root, (node) => {
    const place = placeOf(node);
    const operator = place ? operationIn(node.lastKid) : NOP;
    const site = siteOf(operator);
    const isCompound = site?.operation === 'BinaryOperation' && site.assigns;
    if (place === null || !(isCompound || isStep(operator))) return node.op !== Op.Lambda;
    if (isCompound) place.kids.forEach(markTemporary);
    if (place.op === Op.Dynamic && isCompound) {
      // Where the member may be an event, both operands are computed beforehand.
      if (operator.kids[Argument.First].op === Op.Local) operator.kids.forEach(markTemporary);
    }
    if ((place.op === Op.Local && !withVariables) || !isReadOf(operator.kids[Argument.First], place)) return true;
    dropRead(operator.kids[Argument.First], isCompound);
    node.become(
      new Node(Op.Dynamic, place.type, { ...expectOp(operator, Op.Dynamic).operand, operation: isCompound ? 'Compound' : 'Prefix' }, [
        place,
        ...operator.kids.slice(1),
      ]),
    );
    isChanged = true;
    return true;
  });
  return isChanged;
}

export const compoundAssignment: StatementRule = {
  ...RULE,
  name: 'dynamic compound assignment',
  on: [Op.Assign, Op.Dynamic, Op.Call, Op.Return, Op.Branch, Op.YieldReturn],
  apply: (cursor) => foldCompounds(cursor.current, false),
};

function isStep(node: Node): boolean {
  const site = siteOf(node);
  return site?.operation === 'UnaryOperation' && (site.operator === Operator.Increment || site.operator === Operator.Decrement);
}

export const step: StatementRule<Op.Assign> = {
  ...RULE,
  name: 'dynamic increment',
  on: [Op.Assign],
  given: Clue.Variable,
  apply(cursor) {
    const temporary = cursor.stored;
    const place = temporary && placeOf(cursor.next);
    if (!temporary || !place) return false;
    const [result, first] = cursor.current.kids;
    const second = cursor.next.lastKid;
    const isPrefix = isStep(first) && isLoad(second, temporary);
    if (!isPrefix && !(isStep(second) && isLoad(second.kids[Argument.First], temporary))) return false;
    const read = isPrefix ? first.kids[Argument.First] : first;
    if (!isReadOf(read, place)) return false;
    dropRead(read, false);
    dropLoad(temporary);
    const site: CallSite = { ...expectOp(isPrefix ? first : second, Op.Dynamic).operand, operation: isPrefix ? 'Prefix' : 'Postfix' };
    // The node holds both the store and the read of the variable, so that each of its two parts keeps its use.
    const stepped = new Node(Op.Dynamic, place.type, site, place.op === Op.Local ? [assign(place, read)] : [place]).at(first);
    markTemporary(result);
    cursor.replace(2, temporary.uses > 0 ? assign(result, stepped) : stepped);
    return true;
  },
};

/** The receiver of `d?.X` waits in a slot, where that of any other type waits on the stack. */
export const testedReceiver: StatementRule<Op.Branch> = {
  ...RULE,
  name: 'dynamic receiver of ?.',
  precedes: {
    'conditional value': 'It looks for the branches of `d?.M`, which would be joined into a `?:`.',
  },
  on: [Op.Branch],
  apply(cursor) {
    const [test] = cursor.current.kids;
    const local = storedLocal(cursor.previous);
    if (local?.loads !== 2 || !isNullTest(test) || !test.has(Flag.Implied) || !isLoad(test.kids[Binary.Left], local)) return false;
    const isAccess = (node: Node): boolean => node.op === Op.Dynamic && isLoad(node.kids[Argument.First], local);
    for (let i = 1; i <= LONGEST_NULL_ARM + 2; i++) if (contains(cursor.at(i), isAccess)) markTemporary(test.kids[Binary.Left]);
    return false;
  },
};

export const shortCircuit: StatementRule<Op.Branch> = {
  ...RULE,
  name: 'dynamic short circuit',
  precedes: {
    'short circuit': 'The branches within a dynamic `a || b` would be joined to those around it.',
    'conditional value': 'A dynamic `a || b` would become `a ? a : a | b`.',
  },
  on: [Op.Branch],
  apply(cursor, branch) {
    const test =
      branch.kids[Branch.Condition].op === Op.Not ? branch.kids[Branch.Condition].kids[Unary.Operand] : branch.kids[Branch.Condition];
    // A left operand that is not `dynamic` is tested by its own operator or conversion.
    const operator = test.op === Op.Call ? operatorOf(test) : siteOf(test)?.operator;
    // Mono's compiler puts first the arm that gives the left operand.
    const isSkipFirst =
      storedLocal(cursor.next) !== null &&
      cursor.at(2).op === Op.Goto &&
      cursor.at(3).operand === branch.operand &&
      branch.operand.uses === 1 &&
      cursor.next.kids[Assign.Value].op !== Op.Dynamic;
    const tested =
      operator === Operator.True || operator === Operator.False || operator === Operator.Implicit ? test.kids[Argument.First] : test;
    const left = isSkipFirst ? withoutBox(cursor.next.kids[Assign.Value]) : tested;
    const length = isSkipFirst ? 4 : 1;
    const use = left.op === Op.Local ? findFirstUse(cursor.at(length), left.operand) : null;
    const site = use && siteOf(use.up(1));
    if (!use || site?.operation !== 'BinaryOperation' || site.flags & SiteFlag.Guarded || !(site.flags & SiteFlag.Logical)) return false;
    use.up(1).operand = { ...site, flags: site.flags | SiteFlag.Guarded };
    for (let i = 0; i < length; i++) release(cursor.at(i));
    cursor.replace(length);
    if (isSkipFirst) cursor.dropUnusedLabel(1);
    else dropSkippedArm(cursor, branch);
    markTemporary(left);
    return true;
  },
};

/** Removes the arm that gave the left operand as the result. */
function dropSkippedArm(cursor: Cursor, { operand: label }: NodeOf<Op.Branch>): void {
  const at = cursor.next.op === Op.Goto ? 2 : 1;
  if (label.uses > 0 || cursor.at(at).operand !== label) return;
  const isDead = endsFlatFlow(cursor.at(at - 1));
  cursor.splice(at, 1, []);
  while (isDead && cursor.at(at) !== NOP && cursor.at(at).op !== Op.Label) {
    release(cursor.at(at));
    cursor.splice(at, 1, []);
  }
  if (at === 1 || cursor.next.operand !== cursor.at(2).operand) return;
  release(cursor.next);
  cursor.splice(1, 1, []);
  cursor.dropUnusedLabel(1);
}

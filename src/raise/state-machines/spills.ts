// Nothing stays on the stack across an await, so the operands before it, its result and any choice around it use variables.
//
//   s = a; t = await b; M(s, 1, t);                          =>    M(a, 1, await b);
//   t = a; if (!t) goto E; t = await b; E:                   =>    a && await b
//   t = a; if (t != null) goto E; t = await b; E:            =>    a ?? await b
//   if (!c) goto A; t = await a; goto E; A: t = b; E:        =>    c ? await a : b

import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { addressOf, dereference, load, logical, negate, store } from '../../ir/build.ts';
import { dropAllJumps, dropLoad, release, retire, setCounts } from '../../ir/counts.ts';
import { assignedVariable, expectOp, labelOf } from '../../ir/expect.ts';
import { comparedWithNull, isLoad, isSingleStore, isStackLoad, isThis, sameTree, storedLocal, storedValue } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Branch, Instance, Unary } from '../../ir/parts.ts';
import { allowInlining, mayBeTemporary } from '../../ir/temporaries.ts';
import { contains, mentions, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import { findFirstUse, type Use } from '../evaluation-order.ts';
import { isCompoundable, leftOperand } from '../operators/operations.ts';
import type { StatementRule } from '../pass.ts';
import { hasAwait, spillsCondition } from './awaits.ts';

/** Whether the compiler evaluates this operand after a later await, as it sees no need to save it. */
function staysInPlace(node: Node, isPlace: boolean): boolean {
  switch (node.op) {
    case Op.Nop:
    case Op.Const:
      return true;
    case Op.Local:
      return isPlace || isStackLoad(node) || isThis(node);
    case Op.AddressOf:
      return staysInPlace(node.kids[AddressOf.Place], true);
    case Op.Field:
      if (node.kids.length === 0) return isPlace || node.operand.isReadOnly;
      return isPlace && staysInPlace(node.kids[Instance.Receiver], false);
    case Op.Element:
    case Op.Property:
    case Op.Deref:
      return isPlace && node.kids.every((kid) => staysInPlace(kid, false));
    default:
      return false;
  }
}

/** Where the statement uses `local`, if it would be spilled again from there. */
function spilledUse(statement: Node, local: Local): Use | null {
  const use = findFirstUse(statement, local, () => true);
  if (use === null) return null;
  for (let level = 1; level < use.path.length; level++) {
    const { kids, op } = use.up(level);
    if (op === Op.Interpolated || op === Op.StackAlloc) return null;
    const startsWithPlace = op === Op.Assign || op === Op.CompoundAssign;
    for (let i = 0; kids[i] !== use.up(level - 1); i++) if (!staysInPlace(kids[i], startsWithPlace && i === 0)) return null;
  }
  return use;
}

export const spilledOperand: StatementRule<Op.Assign> = {
  name: 'spilled operand',
  needs: Feature.Async,
  construct: 'async',
  on: [Op.Assign],
  given: Clue.StoredOnce | Clue.UsedOnce,
  apply(cursor) {
    const local = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    if (local.inlining !== Inlining.Free && (value.op !== Op.Await || value.type !== local.type)) return false;
    const use = spilledUse(cursor.next, local);
    if (use === null || !mayBeTemporary(local) || !(hasAwait(value) || hasAwait(cursor.next))) return false;
    if (local.inlining === Inlining.ByRule && local.addresses === 0 && spillsCondition(value) && !waitsOnStack(use) && !isPassedOn(use))
      return false;
    if (local.addresses === 0) use.replace(0, value);
    else if (isReceiver(use)) use.replace(1, addressOf(value).with(Flag.Temporary));
    else return false;
    retire(local);
    cursor.replace(1);
    return true;
  },
};

/** What compiles to code that has a field, array or call site on the stack before its first operand. */
const PUSH_FIRST = [Op.YieldReturn, Op.Await, Op.ArrayLiteral, Op.Collection, Op.Hole, Op.Concat, Op.Dynamic];

/** Whether something is pushed before the use. An awaited result gets a slot only then, so otherwise the slot is the author's. */
function waitsOnStack(use: Use): boolean {
  for (let level = 1; level < use.path.length; level++) {
    const { kids, op } = use.up(level);
    if (op === Op.Initializer) return false;
    if (PUSH_FIRST.includes(op)) return true;
    const [first] = kids;
    if (first === use.up(level - 1)) continue;
    if (
      op !== Op.Assign ||
      (first.op === Op.Local ? first.operand.isParameter || first.operand.isCaptured || first.operand.index < 0 : first.kids.length > 0)
    )
      return true;
  }
  return false;
}

/** `-debug+` gives every awaited result a slot. Without it, the author's variable would not have had one here. */
function isPassedOn(use: Use): boolean {
  const user = use.up(use.up(1).op === Op.Not ? 2 : 1);
  return user.op === Op.Return || user.op === Op.Assign || (use.up(0).type.known === Known.Boolean && use.path.at(-1)?.op === Op.Branch);
}

/** A reference is saved as its operands, after one evaluation to make it fail in time: `a[i]; a[i] = a[i] + await b;` */
export const spilledReference: StatementRule<Op.Element | Op.Field | Op.AddressOf> = {
  name: 'spilled reference',
  needs: Feature.Async,
  construct: 'async',
  on: [Op.Element, Op.Field, Op.AddressOf],
  apply(cursor) {
    const place = cursor.current.op === Op.AddressOf ? cursor.current.kids[AddressOf.Place] : cursor.current;
    const next = cursor.next;
    if (!contains(place, isStackLoad) || !staysInPlace(place, true) || !hasAwait(next)) return false;
    const uses: Node[] = [];
    walk(next, (node) => void (sameTree(node, place) && uses.push(node)));
    if (uses.length === 2 && !contains(next, (node) => isCompound(cursor, node, uses))) return false;
    if (uses.length === 0 || uses.length > 2) return false;
    release(place);
    if (uses.length === 1) {
      cursor.replace(1);
      return true;
    }
    release(place);
    const reference = cursor.body.addLocal(LocalKind.Stack, place.type.byRef());
    setCounts(reference, { stores: 1, loads: 2 });
    walk(next, (node) => {
      if (node.op === Op.AddressOf && uses.includes(node.kids[AddressOf.Place])) node.become(load(reference));
      else if (uses.includes(node)) node.become(dereference(load(reference)));
    });
    cursor.replace(1, store(reference, addressOf(place)));
    return true;
  },
};

/** A receiver that would wait on the stack for `+=` or `?.` is put in a slot, from which it is spilled. */
export const spilledReceiver: StatementRule<Op.Assign> = {
  name: 'spilled receiver',
  needs: Feature.Async,
  construct: 'async',
  on: [Op.Assign],
  given: Clue.StoredOnce | Clue.InSlot,
  apply(cursor) {
    const local = assignedVariable(cursor.current);
    if (local.addresses > 0 || local.loads > 2) return false;
    const next = cursor.next;
    if (!mayBeTemporary(local) || !(next.op === Op.Branch ? isAccessed(cursor, local) : isUpdated(cursor, local))) return false;
    allowInlining(local);
    return true;
  },
};

function isAccessed(cursor: Cursor, local: Local): boolean {
  const test = cursor.next;
  if (
    local.loads !== 2 ||
    !isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.Equal), local) ||
    cursor.at(3).operand !== test.operand
  )
    return false;
  let receiver = cursor.at(2);
  while (receiver.op === Op.Call || receiver.op === Op.Property || receiver.op === Op.Field)
    receiver = receiver.kids[Instance.Receiver] ?? NOP;
  return isLoad(receiver, local) && hasAwait(cursor.at(2));
}

function isUpdated(cursor: Cursor, local: Local): boolean {
  const update = cursor.next;
  if (update.op !== (local.loads === 2 ? Op.Assign : Op.CompoundAssign) || mentions(update.kids[Assign.Place], local) !== 1) return false;
  const [place, value] = update.kids;
  if (place.op === Op.Local || !hasAwait(value) || (place.op === Op.Property && place.kids.length > 1)) return false;
  return local.loads === 1 || (mentions(leftOperand(value), local) === 1 && isCompoundable(place, value, cursor.context));
}

function isCompound(cursor: Cursor, node: Node, [written, read]: readonly Node[]): boolean {
  if (node.op !== Op.Assign) return false;
  const [place, value] = node.kids;
  const isWithin = (tree: Node, part: Node): boolean => contains(tree, (inner) => inner === part);
  return isWithin(place, written) && isWithin(leftOperand(value), read) && isCompoundable(place, value, cursor.context);
}

function isReceiver(use: Use): boolean {
  const user = use.up(2);
  const isMember = user.op === Op.Field || ((user.op === Op.Call || user.op === Op.Property) && !user.operand.isStatic);
  return isMember && user.kids[Instance.Receiver] === use.up(1) && !(use.up(3).op === Op.Assign && use.up(3).kids[Assign.Place] === user);
}

/** Whether the statement after the label `distance` ahead is all that reads the result of a choice. */
function isConsumed(cursor: Cursor, distance: number, result: Local): boolean {
  return mayBeTemporary(result) && spilledUse(cursor.at(distance + 1), result) !== null;
}

function replaceChoice(cursor: Cursor, count: number, result: Local, value: Node): true {
  dropAllJumps(labelOf(cursor.at(count - 1)));
  setCounts(result, { stores: 1 });
  if (result.addresses === 0) {
    if (result.whole !== result) result.whole.parts--;
    allowInlining(result);
  }
  cursor.replace(count, store(result, value));
  return true;
}

export const spilledLogic: StatementRule<Op.Assign> = {
  name: 'spilled logic',
  needs: Feature.Async,
  construct: 'async',
  on: [Op.Assign],
  given: Clue.UsedLittle | Clue.BeforeBranch,
  apply(cursor) {
    const test = expectOp(cursor.next, Op.Branch);
    const result = cursor.stored;
    if (result?.stores !== 2 || result.uses !== 2 || cursor.at(3).op !== Op.Label || cursor.at(3).operand !== test.operand) return false;
    const left = cursor.current.kids[Assign.Value];
    const right = storedValue(cursor.at(2), result);
    if (test.operand.uses !== 1 || !hasAwait(right) || !isConsumed(cursor, 3, result)) return false;
    const [condition] = test.kids;
    let value = NOP;
    if (isLoad(comparedWithNull(condition, Operator.NotEqual), result)) value = new Node(Op.Coalesce, result.type, null, [left, right]);
    else if (result.type.known !== Known.Boolean) return false;
    else if (isLoad(condition, result)) value = logical(Op.OrElse, left, right, cursor.bool);
    else if (condition.op === Op.Not && isLoad(condition.kids[Unary.Operand], result))
      value = logical(Op.AndAlso, left, right, cursor.bool);
    else return false;
    dropLoad(result);
    // So does it the left operand.
    if (left.op === Op.Local && storedLocal(cursor.previous) === left.operand && left.operand.inlining === Inlining.ByRule) {
      if (isSingleStore(left.operand) && left.operand.uses === 1 && mayBeTemporary(left.operand) && left.type.known === Known.Boolean)
        allowInlining(left.operand);
    }
    return replaceChoice(cursor, 4, result, value.at(left));
  },
};

export const spilledConditional: StatementRule<Op.Branch> = {
  name: 'spilled conditional',
  needs: Feature.Async,
  construct: 'async',
  on: [Op.Branch],
  given: Clue.BeforeArm,
  apply(cursor, test) {
    const result = storedLocal(cursor.next);
    if (result?.stores !== 2 || result.uses !== 1) return false;
    const exit = cursor.at(2);
    const whenTrue = cursor.next.kids[Assign.Value];
    const whenFalse = storedValue(cursor.at(4), result);
    if (cursor.at(3).operand !== test.operand || whenFalse === NOP || cursor.at(5).operand !== exit.operand) return false;
    if (cursor.at(3).op !== Op.Label || cursor.at(5).op !== Op.Label || test.operand.uses !== 1 || labelOf(exit).uses !== 1) return false;
    if (!(hasAwait(whenTrue) || hasAwait(whenFalse)) || !isConsumed(cursor, 5, result)) return false;
    dropAllJumps(test.operand);
    return replaceChoice(
      cursor,
      6,
      result,
      new Node(Op.Conditional, result.type, null, [negate(test.kids[Branch.Condition]), whenTrue, whenFalse]).at(test),
    );
  },
};

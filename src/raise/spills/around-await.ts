// Nothing stays on the stack across an `await`, so the operands before it are saved in fields, and its result in a slot.
//
//   s = a; t = await b; M(s, 1, t);    =>    M(a, 1, await b);

import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { addressOf, dereference, load, store } from '../../ir/build.ts';
import { isCompoundable, leftOperand } from '../../ir/compound.ts';
import { release, retire, setCounts } from '../../ir/counts.ts';
import { findEagerUse, staysInPlace, type Use } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { comparedWithNull, isLoad, isStackLoad, mayFault, sameTree, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Branch, Instance } from '../../ir/parts.ts';
import { allowInlining, isTemporary, mayBeTemporary } from '../../ir/temporaries.ts';
import { contains, mentions, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { hasAwait, spillsCondition } from '../state-machines/awaits.ts';
import type { Cause } from './choices.ts';

/** Where the statement uses `local`, if a value with an `await` that stood there would be spilled to it again. */
function spilledUse(statement: Node, local: Local): Use | null {
  const use = findEagerUse(statement, local);
  if (use === null || use.path.some(({ op }) => op === Op.Interpolated || op === Op.StackAlloc)) return null;
  return use.everyOperandBefore(0, (operand, isPlace) => staysInPlace(operand, isPlace) && !faultsLate(operand)) ? use : null;
}

/** Whether it takes an address that can fault, from operands that were not saved. The compiler would check that before the `await`. */
function faultsLate(operand: Node): boolean {
  return contains(operand, mayFault) && !contains(operand, isStackLoad);
}

export const AWAIT: Cause<Use> = {
  name: 'await',
  requires: { needs: Feature.Async, construct: 'async' },
  isIn: hasAwait,
  findSite: (user, result) => (mayBeTemporary(result) ? spilledUse(user, result) : null),
  coalescesInto: () => true,
  isCopyOfLeft: (local) => local.type.known === Known.Boolean && isTemporary(local),
  // The store that is left goes to `spilledOperand`, like that of any other operand.
  replace(cursor, count, result, value) {
    if (result.addresses === 0) {
      if (result.whole !== result) result.whole.parts--;
      allowInlining(result);
    }
    cursor.replace(count, store(result, value));
  },
};

export const spilledOperand: StatementRule<Op.Assign> = {
  name: 'spilled operand',
  precedes: {
    inline: 'Inlining would take only part of what was saved around an `await`, and leave the rest in a variable.',
    'named arguments': 'The operands saved around `F(ref a.b, await c)` would pass for arguments written in another order.',
  },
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
    if (local.inlining === Inlining.ByRule && local.addresses === 0 && spillsCondition(value) && !isResultSlot(cursor, local, use))
      return false;
    const copy = use.path.length === 2 && local.inlining === Inlining.ByRule ? storedLocal(use.up(1)) : null;
    if (copy) copiesOfResults.add(copy);
    if (local.addresses === 0) use.replace(0, value);
    else if (isReceiver(use)) use.replace(1, addressOf(value).with(Flag.Temporary));
    else return false;
    retire(local);
    cursor.replace(1);
    return true;
  },
};

/** The variables that took an awaited result from the compiler's slot. */
const copiesOfResults = new WeakSet<Local>();

/** Whether the slot that takes an awaited result is the compiler's. With `-debug+` the first one always is. */
function isResultSlot({ context, body }: Cursor, local: Local, use: Use): boolean {
  return waitsOnStack(use) || isPassedOn(use) || (!copiesOfResults.has(local) && !body.isRuntimeAsync && context.compiler.keepsVariables);
}

/** The ops whose IL pushes a field's owner, an array or a call site before their first operand. */
const PUSH_FIRST = [Op.YieldReturn, Op.Await, Op.ArrayLiteral, Op.Collection, Op.Hole, Op.Concat, Op.Dynamic];

/**
 * Whether another value is on the stack when the use is reached, as `a` is in `F(a, t)`. Only then does the compiler give
 * an awaited result a slot. In `t = await b; F(t);` the slot is therefore the author's variable.
 */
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

/**
 * Whether the result is only returned, assigned or branched on. An optimised build keeps the author's variable on the stack
 * there, so the slot is a temporary: `-debug+` gives every awaited result one.
 */
function isPassedOn(use: Use): boolean {
  const user = use.up(use.up(1).op === Op.Not ? 2 : 1);
  return user.op === Op.Return || user.op === Op.Assign || (use.up(0).type.known === Known.Boolean && use.path.at(-1)?.op === Op.Branch);
}

/**
 * A field cannot hold a reference, so the compiler saves the place's operands. It also evaluates the place once before the
 * `await`, so that a bad index throws in time.
 *
 *   a[i]; a[i] = a[i] + await b;    =>    a[i] += await b;
 */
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

/**
 * The receiver of `+=` or `?.` is normally duplicated on the stack. Before an `await` it gets a slot instead.
 *
 *   t = F(); t.X = t.X + await b;    =>    F().X += await b;
 */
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

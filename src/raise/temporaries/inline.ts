// Replaces a temporary by its value, where the next statement uses it. A stack value is always put back. A slot is put back only where
// the compiler itself would have needed one, such as to take a value's address. Any other slot is the author's variable, and must stay
// for the IL to be the same.
//
//   s = a; t = F(); M(s, (&t).N());    =>    M(a, F().N());

import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { addressOf, heldAs, negate, store } from '../../ir/build.ts';
import { dropAddress, dropLoad, release, retire, setCounts } from '../../ir/counts.ts';
import type { Use } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import {
  type Calling,
  isAddressOf,
  isAssignment,
  isCheckedEarly,
  isComputedCondition,
  isLoad,
  isThis,
  isTypeChecked,
  isVariable,
  localOf,
  mayFault,
  parameterIndex,
  storedLocal,
} from '../../ir/match.ts';
import { Flag, Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Conditional, Deref } from '../../ir/parts.ts';
import { isReadOnlyPlace } from '../../ir/read-only.ts';
import { isUnnamed, isUnnamedSlot, mayBeTemporary } from '../../ir/temporaries.ts';
import { contains } from '../../ir/walk.ts';
import { TypeFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { RefKind } from '../../symbols/members.ts';
import { TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import { inlineArrayHelper } from '../creation/inline-array.ts';
import type { Cursor } from '../cursor.ts';
import { faultsBeforeDeconstruction } from '../operators/targets.ts';
import type { StatementRule } from '../pass.ts';
import { mayHoldAddress } from './escapes.ts';

export const inlineTemporary: StatementRule<Op.Assign> = {
  name: 'inline',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.StoredOnce,
  apply(cursor) {
    const local = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    if (local.uses > 1) return false;
    if (local.uses === 0) return local.inlining === Inlining.Free && discard(cursor, local, value);
    const use = cursor.use();
    if (use === null || isStoredThrough(use, value, cursor)) return false;
    if (local.addresses === 1) {
      if (!isTemporaryAddress(cursor, use, local, value)) return false;
      use.replace(1, addressOf(heldAs(value, local.type)).with(Flag.Temporary));
    } else if (local.inlining === Inlining.Free) inlineStackValue(use, value, cursor);
    else if (isTemporaryValue(cursor, use, local, value)) use.replace(0, heldAs(value, local.type));
    else if (isReturnedArm(cursor, use, local))
      use.replace(0, new Node(Op.Convert, local.type, null, [value]).with(Flag.Implied).at(value));
    else return false;
    retire(local);
    cursor.replace(1);
    return true;
  },
};

/**
 * Whether the use stores through an address that must stay in its own variable. `ref var r = ref a[i]; r = F();` checks the index
 * before it calls `F`, but `a[i] = F();` may check it afterwards.
 */
function isStoredThrough(use: Use, address: Node, { context }: Cursor): boolean {
  if (use.up(1).op !== Op.Deref) return false;
  if (isTypeChecked(address)) return true;
  const store = use.up(2);
  if (store.op === Op.Tuple) return faultsBeforeDeconstruction(address);
  if (store.op !== Op.Assign || store.kids[Assign.Place] !== use.up(1)) return false;
  const value = store.kids[Assign.Value];
  return value.has(Flag.InPlace) ? value.op !== Op.Default && mayFault(address) : isCheckedEarly(address, store.type, context.compiler);
}

function inlineStackValue(use: Use, value: Node, { context }: Cursor): void {
  let level = use.up(1).op === Op.Not ? 2 : 1;
  const isNegated = level === 2;
  while (use.up(level).op === Op.AndAlso || use.up(level).op === Op.OrElse) level++;
  // `bool b = x < y; if (b)` computes a value where `if (x < y)` only branches, so a computed condition is marked and later gets its
  // variable back. Debug builds and Mono's compiler compute conditions anyway, so there it means nothing.
  if (context.compiler.computesConditions || !isComputedCondition(value)) use.replace(0, value);
  else {
    const user = use.up(level);
    const isCondition = user.op === Op.Branch || (user.op === Op.Conditional && user.kids[Conditional.Condition] === use.up(level - 1));
    if (isCondition || (isNegated && value.op !== Op.Compare && value.op !== Op.Not)) value.with(Flag.Materialized);
    use.replace(isNegated ? 1 : 0, isNegated ? negate(value) : value);
  }
}

/**
 * A default value whose address is needed is made in place.
 *
 *   s = &t; *s = default; s.M();    =>    default(T).M();
 */
export const defaultReceiver: StatementRule<Op.Assign> = {
  name: 'default receiver',
  needs: Feature.Locals,
  on: [Op.Assign],
  given: Clue.OnStack | Clue.OfAddress | Clue.BeforeAssign,
  apply(cursor) {
    const target = assignedVariable(cursor.current);
    const address = cursor.current.kids[Assign.Value];
    if (target.loads !== 2 || address.kids[AddressOf.Place].op !== Op.Local) return false;
    const temporary = address.kids[AddressOf.Place].operand;
    const [place, value] = cursor.next.kids;
    if (place.op !== Op.Deref || !isLoad(place.kids[Deref.Address], target) || value.op !== Op.Default) return false;
    if (temporary.inlining !== Inlining.ByRule) return false;
    if (temporary.whole.parts === 1 && temporary.stores + temporary.uses > 1 && !isOnlyCleared(cursor, temporary)) return false;
    dropAddress(temporary);
    dropLoad(target);
    cursor.replace(2, store(target, addressOf(value).with(Flag.Temporary)));
    return true;
  },
};

/**
 * Whether the slot's other uses all come shortly before, and each clears it before it passes its address on, as a run of calls like
 * `F(x, default)` does for an `in` parameter. Nothing may be able to keep such an address.
 */
function isOnlyCleared(cursor: Cursor, temporary: Local): boolean {
  if (temporary.stores + temporary.loads > 0 || !mayBeTemporary(temporary)) return false;
  let left = temporary.addresses - 1;
  for (let distance = -2; left > 0 && distance >= -MAX_REACH; distance--) {
    const statement = cursor.at(distance);
    const target = storedLocal(statement);
    if (target?.inlining !== Inlining.Free || target.loads !== 2 || !isAddressOf(statement.kids[Assign.Value], temporary)) continue;
    const { op, kids } = cursor.at(distance + 1);
    const [place, value] = kids;
    if (op === Op.Assign && place.op === Op.Deref && isLoad(place.kids[Deref.Address], target) && value.op === Op.Default) left--;
  }
  return left === 0 && !cursor.body.locals.some(({ inlining, type }) => inlining !== Inlining.Free && mayHoldAddress(type));
}

const MAX_REACH = 200;

function discard(cursor: Cursor, local: Local, value: Node): boolean {
  setCounts(local, { stores: 0 });
  const hasNoEffect = localOf(value) !== null || value.op === Op.Const || value.op === Op.Caught;
  if (hasNoEffect) release(value);
  cursor.replace(1, ...(hasNoEffect ? [] : [value]));
  return true;
}

function isTemporaryValue(cursor: Cursor, use: Use, local: Local, value: Node): boolean {
  if (local.inlining !== Inlining.ByRule) return false;
  if (value.op === Op.Default && value.has(Flag.InPlace)) return mayBeTemporary(local);
  // Where the arms of a `?:` meet, the compiler passes a reference through a slot so that the IL verifier sees the right type, as in
  // `c ? (IList)array : list`. It does the same for an array that is converted to another array type.
  const isReturned = use.up(1).op === Op.Return && !cursor.context.compiler.isDebugBuild && local.type === cursor.body.resultType;
  const isJoined =
    isReturned || (use.path.length === 2 && storedLocal(use.up(1))?.inlining === Inlining.Free && assignedVariable(use.up(1)).stores > 1);
  const isCovariant =
    value.type.kind === TypeKind.Array && local.type.kind === TypeKind.Array && use.up(1).op !== Op.Element && use.up(1).op !== Op.Length;
  const needsType = value.type !== local.type || (isJoined && !isReturned && (local.type.isInterface || local.type.isDelegate));
  if ((isJoined || isCovariant) && needsType && local.type.isReferenceType) return true;
  if (!cursor.context.compiler.isDebugBuild || cursor.isStructured || !isUnnamed(local)) return false;
  // A Debug build stores the value of a `switch` or a condition in a slot before it branches on it.
  const user = use.up(1).op === Op.Not ? use.up(2) : use.up(1);
  return user.op === Op.JumpTable || (user.op === Op.Branch && local.type.known === Known.Boolean && value.type !== local.type);
}

/**
 * Whether an interface is passed through a slot on its way to a `return`, although it has that type already. The compiler does that in
 * an arm of `?:` where the types differ in nullability or tuple names. The author's variable would have stayed on the stack.
 */
function isReturnedArm({ body, context: { compiler } }: Cursor, use: Use, local: Local): boolean {
  if (use.up(1).op !== Op.Return || local.type !== body.resultType || !local.type.isInterface || !isUnnamedSlot(local)) return false;
  return body.has(Feature.Branch) && !compiler.computesConditions && !compiler.keepsVariables;
}

/**
 * Whether the method has an overload that takes this argument by value. Given `M(in S)` and `M(S)`, the call `M(F())` binds to the
 * second, so only `var t = F(); M(in t);` reaches the first.
 */
function hasValueOverload({ operand: method }: NodeOf<Calling>, index: number): boolean {
  const type = method.parameterTypes[index].withoutRef;
  return method.declaring.methodsNamed(method.name).some((overload) => {
    const rival = method.owner.member(overload).parameterTypes[index];
    return rival === type || (rival?.isOpen === true && !rival.isByRef && overload.signature.genericArity > 0);
  });
}

/**
 * Whether a struct that cannot change was copied for a method that only reads it, in the middle of an expression or to a slot that
 * other values share. The compiler does that where its references do not mark the method `readonly`, as those of .NET Standard do not,
 * and for a query's variables.
 */
function isDefensiveCopy({ previous, body }: Cursor, copy: Local, value: Node, user: Node): boolean {
  // Field initializers have no variables of the author's.
  const isInitializer = body.method.isStaticConstructor && (body.method.declaring.flags & TypeFlags.BeforeFieldInit) !== 0;
  const isCompilers = isInitializer || storedLocal(previous)?.inlining === Inlining.Free || (value.op === Op.Field && copy.whole.parts > 1);
  if (!isCompilers || user.op === Op.Field || user.op === Op.New) return false;
  if (value.op === Op.Local) {
    const { isParameter, isCaptured, stores, addresses } = value.operand;
    return body.parent !== null && isParameter && !isCaptured && stores + addresses === 0;
  }
  return value.op === Op.Field && (value.operand.isStatic || !value.operand.owner.isValueType) && isReadOnlyPlace(value, body);
}

/**
 * Whether the compiler would itself copy `value` to a temporary to pass its address here, as it does for the struct in `F().M()` and
 * for an `in` argument that is no variable.
 */
function isTemporaryAddress(cursor: Cursor, use: Use, local: Local, value: Node): boolean {
  if (local.inlining !== Inlining.ByRule) return false;
  if (cursor.body.has(Feature.LocalAlloc) && contains(value, ({ op }) => op === Op.LocalAlloc || op === Op.StackAlloc)) return false;
  let level = 1;
  while (use.up(level + 1).op === Op.Field && use.up(level + 2).op === Op.AddressOf) level += 2;
  const user = use.up(level + 1);
  const index = user.kids.indexOf(use.up(level));
  const isWritten = use.up(level + 2).kids[Assign.Place] === user && isAssignment(use.up(level + 2));
  let onlyReads = true;
  if (user.op === Op.Call || user.op === Op.Property || user.op === Op.New) {
    const method = user.operand;
    const parameter = parameterIndex(user, index);
    if (parameter >= 0 && method.parameters[parameter]?.refKind !== RefKind.In) return false;
    // An element of an inline array is read at once, so its reference does not outlive the temporary.
    const isElementRead = use.up(level + 2).op === Op.Deref && use.up(level + 3).op !== Op.AddressOf && inlineArrayHelper(user) !== null;
    if (parameter >= 0 && !isElementRead && (user.type.isByRef || user.type.def?.isByRefLike)) return false;
    if (parameter >= 0 && hasValueOverload(user, parameter)) return false;
    if (parameter < 0)
      onlyReads =
        method.isReadOnly ||
        (user.constrained !== null && user.constrained.kind !== TypeKind.Parameter && user.constrained.def?.isReadOnly === true);
  } else if (user.op !== Op.Field) return false;
  if (isWritten || contains(user, (node) => node.op === Op.Local && node.operand !== local && node.operand.whole === local.whole))
    return false;
  // `(&t)..ctor(…)` builds the struct in its slot, which the compiler does only for the author's variable. For `new S().M()` it uses
  // `newobj`, and for `default(S).M()` it takes the address only once.
  if (value.has(Flag.InPlace) && (value.op === Op.New || (index === 0 && !cursor.context.compiler.isForeign))) return false;
  const isCopied =
    !isVariable(value) ||
    value.type !== local.type ||
    (onlyReads ? index === 0 && isDefensiveCopy(cursor, local, value, user) : isReadOnlyPlace(value, cursor.body));
  return isCopied && !isThis(value) && mayBeTemporary(local);
}

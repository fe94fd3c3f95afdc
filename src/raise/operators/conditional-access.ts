// A receiver is copied to be tested, unless it is a variable.
//
//   s = a; if (s != null) s.M();       =>    a?.M();
//   s = a; s != null ? s.b : null      =>    a?.b

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, Inlining, type Local } from '../../ir/body.ts';
import { constant, heldAs, load, negate } from '../../ir/build.ts';
import { asCompound } from '../../ir/compound.ts';
import type { Context } from '../../ir/context.ts';
import { addLoad, countAsRead, dropAddress, dropJump, dropLoad, dropStore, release, retire } from '../../ir/counts.ts';
import { assignedVariable, labelOf, variableOf } from '../../ir/expect.ts';
import { comparedWithNull, isBareReturn, isInteger, isSingleStore, isStackLoad, isThis, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { CompareFlag, LiftedFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Binary, Branch, Conditional, Deref, Unary } from '../../ir/parts.ts';
import { wasField } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { chainOn, conditionalAccess, isSurelyConditional, isSurelyUnconditional, type Subject } from './access-chains.ts';
import { canBeNull, nullableOf, type Spelling, spellingOf } from './fused-access.ts';
import { liftedEquality } from './nullable-members.ts';
import { hasValueOf, receiverValue, valueOrDefaultOf } from './nullables.ts';
import { absorbJump, isOwnLabel, isSameExit, landsAt } from './temporaries.ts';

/** A value of a type parameter is boxed to be tested; any other boxing is the author's. */
function withoutGenericBox(node: Node): Node {
  return node.op === Op.Box && node.operand.parameter !== null && !node.operand.isValueType ? node.kids[Unary.Operand] : node;
}

/** The variable that a condition tests to be not null (for `Operator.NotEqual`) or to be null (for `Equal`). */
function subjectOf(condition: Node, operator: Operator): Subject | null {
  const isNegated = condition.op === Op.Not;
  const address = isNegated === (operator === Operator.Equal) ? hasValueOf(isNegated ? condition.kids[Unary.Operand] : condition) : NOP;
  let tested = address === NOP && condition.has(Flag.Implied) ? withoutGenericBox(comparedWithNull(condition, operator)) : address;
  if (tested.op === Op.AddressOf || (tested.op === Op.Deref && isStackLoad(tested.kids[Deref.Address])))
    tested = tested.kids[Deref.Address];
  return tested.op === Op.Local ? { local: tested.operand, isNullable: address !== NOP } : null;
}

/** The receiver that a copy of it, or of its address, was made from. */
function receiverFrom(copied: Node): Node {
  countAsRead(copied);
  return copied.type.isByRef ? receiverValue(copied) : withoutGenericBox(copied);
}

export const copiedConditionalAccess: StatementRule<Op.Assign> = {
  name: 'conditional access',
  needs: Feature.Branch,
  construct: 'conditional-access',
  on: [Op.Assign],
  given: Clue.OnStack | Clue.UsedLittle,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    if (copy.stores !== 1) return false;
    if (copy.loads !== 2) return copy.loads === 3 && cursor.next.op === Op.Branch && foldCopied(cursor, copy);
    const use = cursor.use();
    if (use === null) return false;
    const choice = use.path.find(({ op }) => op === Op.Conditional || op === Op.AndAlso || op === Op.OrElse);
    if (choice === undefined) return cursor.next.op === Op.Branch && (foldCopied(cursor, copy) || foldNeverNull(cursor));
    const isNullFirst = choice.op === Op.OrElse;
    const subject = subjectOf(choice.kids[Conditional.Condition], isNullFirst ? Operator.Equal : Operator.NotEqual);
    const whenFalse = choice.kids[Conditional.WhenFalse] ?? constant(Number(isNullFirst), cursor.context.system.type(Known.Int32));
    const spelling = subject?.local === copy ? spellingOf(subject, choice.kids[Conditional.WhenTrue], whenFalse, cursor.context) : null;
    if (spelling === null) return false;
    const receiver = takeReceiver(cursor, spelling.path);
    choice.become(spelling.build((type) => conditionalAccess(cursor.body, receiver, spelling.path, type)));
    cursor.replace(1);
    return true;
  },
};

/** Takes the receiver out of the statements that store it. A struct value with no address of its own was first put in a slot. */
function takeReceiver(cursor: Cursor, path: readonly Node[]): Node {
  const local = assignedVariable(cursor.current);
  const copied = cursor.current.kids[Assign.Value];
  retire(local);
  // The compiler does not copy a plain variable, so a copy means that it was cast: `((I)x)?.M()`.
  const access = path[path.length - 1];
  const isPlain =
    copied.op === Op.Local && copied.operand.inlining !== Inlining.Free && !isThis(copied) && !wasField(copied.operand, cursor.body);
  const owner = (access.op === Op.Call || access.op === Op.Property) && !access.operand.isStatic ? access.operand.owner : null;
  if (isPlain && copied.type.isReferenceType && owner?.isInterface && !cursor.context.compiler.isDebugBuild) return heldAs(copied, owner);
  if (copied.op === Op.Box && copied.operand.known === Known.Nullable && owner?.isInterface) return heldAs(copied, owner);
  const slot = cursor.temporaryAt(-1);
  const isInSlot = slot !== null && slot.uses === 1 && copied.op === Op.AddressOf && copied.kids[AddressOf.Place].operand === slot;
  if (!isInSlot) return receiverFrom(copied);
  retire(slot);
  return cursor.takePrevious().kids[Assign.Value];
}

/** `if (s != null) s.M();` in flat code. */
interface GuardedStatement {
  readonly subject: Subject;
  readonly statement: Node;
  /** How many statements it takes, from its test on. */
  readonly length: number;
}

function guardedAt(cursor: Cursor, distance: number): GuardedStatement | null {
  const test = cursor.at(distance);
  const skipped = subjectOf(test.kids[Branch.Condition], Operator.Equal);
  if (skipped !== null)
    return landsAt(cursor, distance + 2, test) ? { subject: skipped, statement: cursor.at(distance + 1), length: 2 } : null;
  // A jump to the end becomes a copy of the `ret` or `leave` that it would have reached.
  const early = cursor.at(distance + 1);
  const next = cursor.at(distance + 4);
  const endsAlike =
    isSameExit(early, next.op === Op.Label ? cursor.at(distance + 5) : next) ||
    (early.op === Op.Goto && landsAt(cursor, distance + 4, early));
  const subject = endsAlike && isOwnLabel(cursor, distance + 2, test) ? subjectOf(test.kids[Branch.Condition], Operator.NotEqual) : null;
  return subject && { subject, statement: cursor.at(distance + 3), length: 4 };
}

function replaceGuarded(cursor: Cursor, distance: number, { length }: GuardedStatement, receiver: Node, path: readonly Node[]): true {
  const test = cursor.at(distance);
  if (length > 2) release(cursor.at(distance + 1));
  cursor.replace(distance + length, conditionalAccess(cursor.body, receiver, path, cursor.context.system.type(Known.Void)));
  absorbJump(cursor, test);
  return true;
}

function foldCopied(cursor: Cursor, copy: Local): boolean {
  const guarded = guardedAt(cursor, 1);
  if (guarded?.subject.local !== copy) return false;
  const { statement } = guarded;
  const access = copy.loads === 2 ? statement : statement.op === Op.Assign ? asCompound(statement, cursor.context) : null;
  const path = access && chainOn(access, guarded.subject, cursor.context);
  return path !== null && replaceGuarded(cursor, 1, guarded, takeReceiver(cursor, path), path);
}

/**
 * Folds `v?.M();` on a variable, where the test differs from an `if`'s: the variable is duplicated on the stack or, in a Debug build,
 * branched on without storing the condition.
 */
export const erasedConditionalAccess: StatementRule<Op.Branch> = {
  name: 'conditional call on an erased variable',
  needs: Feature.Branch,
  construct: 'conditional-access',
  on: [Op.Branch],
  given: Clue.TestsNull | Clue.OfVariable,
  apply(cursor) {
    const tested = cursor.current.kids[Branch.Condition].kids[Binary.Left];
    if (!tested.type.isReferenceType) return false;
    const local = variableOf(tested);
    const isErased = local.isPopped && (local.loads > 2 || storedLocal(cursor.previous) !== local);
    const isDirect = cursor.context.compiler.isDebugBuild && local.inlining !== Inlining.Free && isBareReturn(cursor.next);
    const guarded = isErased || isDirect ? guardedAt(cursor, 0) : null;
    const path =
      guarded && (isDirect || mentions(guarded.statement, local) === 1)
        ? chainOn(guarded.statement, guarded.subject, cursor.context)
        : null;
    if (!guarded || !path || isSurelyUnconditional(path, cursor.context)) return false;
    dropLoad(local);
    return replaceGuarded(cursor, 0, guarded, tested, path);
  },
};

/** Folds `a?.b == null` where `b` cannot be null. The result then depends only on `a`, but `b` is still evaluated. */
function foldNeverNull(cursor: Cursor): boolean {
  const test = cursor.next;
  const result = storedLocal(cursor.at(2));
  const exit = cursor.at(3);
  const access = cursor.at(5);
  if (result?.inlining !== Inlining.Free || exit.op !== Op.Goto || !isOwnLabel(cursor, 4, test) || storedLocal(cursor.at(6)) !== result)
    return false;
  const isNullTest = isInteger(cursor.at(2).kids[Assign.Value], 1);
  if (
    !isInteger(cursor.at(isNullTest ? 6 : 2).kids[Assign.Value], 0) ||
    !isInteger(cursor.at(isNullTest ? 2 : 6).kids[Assign.Value], 1) ||
    !landsAt(cursor, 7, exit)
  )
    return false;
  const subject = subjectOf(test.kids[Branch.Condition], Operator.NotEqual);
  const { context } = cursor;
  const path =
    subject?.local === cursor.stored && access.type.isValueType && !canBeNull(access.type) ? chainOn(access, subject, context) : null;
  if (path === null || access.type.known === Known.Void) return false;
  const tested = conditionalAccess(cursor.body, takeReceiver(cursor, path), path, nullableOf(context, access));
  const arm = cursor.at(2);
  arm.kids[Assign.Value] = liftedEquality(
    context,
    tested,
    isNullTest ? Operator.Equal : Operator.NotEqual,
    constant(null, context.system.nullType),
  );
  dropStore(result);
  dropJump(labelOf(test));
  dropJump(exit.operand);
  cursor.replace(7, arm);
  cursor.dropUnusedLabel(1);
  return true;
}

/** The variable that the condition tests, if `?.` on it would need no copy. Such code is often the author's own `if (v != null)`. */
function variableSubject(condition: Node, operator: Operator, body: Body): Subject | null {
  const subject = subjectOf(condition, operator);
  if (subject === null) return null;
  const { local } = subject;
  return (local.inlining === Inlining.Free && !local.isPopped) || local.type.isByRef || wasField(local, body) ? null : subject;
}

/** A variable that only a `?.` reads is kept on the stack, so one that has a slot was tested by the author. */
function wouldLoseSlot({ local, isNullable }: Subject, { compiler }: Context): boolean {
  const isOnlyUse =
    !isNullable && local.inlining === Inlining.ByRule && isSingleStore(local) && local.uses === 2 && local.whole.parts === 1;
  return isOnlyUse && !compiler.isDebugBuild && !compiler.keepsVariables;
}

function onVariable(body: Body, { local, isNullable }: Subject, spelling: Spelling): Node {
  const holder = spelling.path[spelling.path.length - 1];
  release(holder.op === Op.AddressOf && !isNullable ? holder : holder.kids[0]);
  if (isNullable) {
    dropAddress(local);
    addLoad(local);
  }
  return spelling.build((type) => conditionalAccess(body, load(local), spelling.path, type));
}

/** `v != null ? v.b : null`. */
function foldVariableChoice(node: Node, body: Body, context: Context): Node | null {
  const subject = variableSubject(node.kids[Conditional.Condition], Operator.NotEqual, body);
  const spelling = subject && spellingOf(subject, node.kids[Conditional.WhenTrue], node.kids[Conditional.WhenFalse], context);
  if (!subject || !spelling || isSurelyUnconditional(spelling.path, context)) return null;
  const readsWell =
    spelling.isPlain ||
    subject.local.isPopped ||
    subject.isNullable ||
    (node.kids[Conditional.WhenFalse].op === Op.Const && !node.has(Flag.FromReturns));
  return (readsWell && !wouldLoseSlot(subject, context)) || isSurelyConditional(spelling.path) ? onVariable(body, subject, spelling) : null;
}

export const variableChoice: ExpressionRule<Op.Conditional> = {
  name: 'conditional access on a variable',
  needs: Feature.Branch,
  construct: 'conditional-access',
  on: [Op.Conditional],
  apply: foldVariableChoice,
};

/** In a condition, `v?.b == c` is compiled as `v != null && v.b == c`. */
export const variableCondition: ExpressionRule<Op.AndAlso | Op.OrElse> = {
  name: 'conditional access in a condition',
  needs: Feature.Branch,
  construct: 'conditional-access',
  on: [Op.AndAlso, Op.OrElse],
  apply(node, body, context) {
    const [left, right] = node.kids;
    const isInChain = left.op === node.op;
    const isNegated = node.op === Op.OrElse;
    const subject = variableSubject(isInChain ? left.kids[Binary.Right] : left, isNegated ? Operator.Equal : Operator.NotEqual, body);
    if (subject === null || subject.isNullable || !startsWithSureAccess(right, subject, context)) return null;
    const whenTrue = isNegated ? negate(right) : right;
    const spelling =
      presenceOf(subject, whenTrue, context) ?? spellingOf(subject, whenTrue, constant(0, context.system.type(Known.Int32)), context);
    if (spelling === null) {
      node.kids[1] = isNegated ? negate(whenTrue) : right;
      return null;
    }
    const made = onVariable(body, subject, spelling);
    const condition = isNegated ? negate(made) : made;
    return isInChain ? new Node(node.op, node.type, null, [left.kids[Binary.Left], condition]) : condition;
  },
};

/** `v?.b != null`, where `b` is a reference. */
function presenceOf(subject: Subject, condition: Node, context: Context): Spelling | null {
  const value = comparedWithNull(condition, Operator.NotEqual);
  const path = value.type.isReferenceType ? chainOn(value, subject, context) : null;
  const build = (access: (type: Type) => Node): Node => {
    condition.kids[Binary.Left] = access(value.type);
    return condition.with(CompareFlag.Stepwise);
  };
  return path && { path, isPlain: false, build };
}

function startsWithSureAccess(condition: Node, subject: Subject, context: Context): boolean {
  // The compiler moves a lifted operator into the `?.` that it applies to. If one is still outside an inner `?.`, that `?.` is the
  // tail of a longer chain, as `?.c` is in `v?.b?.c > 0`.
  let isTail = false;
  let isLifted = false;
  for (let node = condition; node.kids.length > 0; node = node.kids[0]) {
    isLifted ||= (node.op === Op.Lifted && !node.has(LiftedFlag.Fused)) || valueOrDefaultOf(node) !== NOP;
    isTail ||= isLifted && node.op === Op.ConditionalAccess;
    const path = node.kids[0].operand === subject.local ? chainOn(node, subject, context) : null;
    if (path !== null) return isSurelyConditional(path) || (isTail && !isSurelyUnconditional(path, context));
    if (node.op === Op.AndAlso || node.op === Op.OrElse) break;
  }
  return false;
}

export const variableStatement: ExpressionRule<Op.If> = {
  name: 'conditional call on a variable',
  needs: Feature.Branch,
  construct: 'conditional-access',
  on: [Op.If],
  apply(node, body, context) {
    const [condition, then, otherwise] = node.kids;
    if (then.kids.length !== 1 || otherwise.op !== Op.Nop) return null;
    const isInChain = condition.op === Op.AndAlso;
    const subject = variableSubject(isInChain ? condition.kids[Binary.Right] : condition, Operator.NotEqual, body);
    const [access] = then.kids;
    const path = subject && chainOn(access, subject, context);
    if (!subject || !path || isSurelyUnconditional(path, context)) return null;
    const { local } = subject;
    // Keep `var h = Changed; if (h != null) h();`, the older way to raise an event, and an assignment, which reads as well under an
    // `if`.
    const isRaising = local.type.isDelegate && !local.isParameter;
    const readsWell =
      !isRaising && access.op !== Op.Assign && access.op !== Op.CompoundAssign && mentions(access, local) === 1 && !isInChain;
    if ((!readsWell || wouldLoseSlot(subject, context)) && !isSurelyConditional(path)) return null;
    const made = onVariable(body, subject, { path, isPlain: true, build: (make) => make(context.system.type(Known.Void)) });
    if (!isInChain) return made;
    then.kids[0] = made;
    return new Node(Op.If, otherwise.type, null, [condition.kids[Binary.Left], then, otherwise]);
  },
};

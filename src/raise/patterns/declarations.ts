// A pattern with no alternatives is lowered to plain conditions, with assignments between them.
//
//   t = x as T; if (t == null) goto No;                   =>    if (!(x is T t)) goto No;
//   if (!(x is int)) goto No; n = (int)x;                 =>    if (!(x is int n)) goto No;
//   if (!a) goto No; t = x.P; if (t == null) goto No;     =>    if (!(a && x.P is { } t)) goto No;

import { LanguageVersion } from '../../csharp/language.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { branch, load, logical, negate, store } from '../../ir/build.ts';
import { isFromOutside } from '../../ir/closures.ts';
import { addJump, addLoad, dropAddress, dropJump, dropLoad, dropStore, release, setCounts } from '../../ir/counts.ts';
import { eagerKids, type Use } from '../../ir/evaluation-order.ts';
import { assignedVariable, expectOp, labelOf, variableOf } from '../../ir/expect.ts';
import {
  comparedWithNull,
  isCall,
  isInteger,
  isLoad,
  isNullTest,
  isStackLoad,
  localOf,
  sameTree,
  storedLocal,
  storedValue,
  withoutBox,
} from '../../ir/match.ts';
import { Flag, NO_TYPE, NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Binary, Branch, Instance, Is, Return, Unary } from '../../ir/parts.ts';
import { declarationPattern, designationOf, isKind, PatternKind, pattern } from '../../ir/patterns.ts';
import { isStored, isUnnamed } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { isSetWhereUsed } from './designations.ts';
import { operandsOf } from './graph-reader.ts';
import { noteInputs } from './inputs.ts';
import { comparedText } from './string-tests.ts';
import { isExtensionProperty } from './subject-reader.ts';
import { noteIntermediate } from './subpatterns.ts';

function isVariable(local: Local | null, mayChange = false): local is Local {
  if (local === null || !isStored(local)) return false;
  return (local.stores === 1 || mayChange) && !local.isPinned && !local.type.isByRef && !local.type.isPointer;
}

export function is(cursor: Cursor, value: Node, test: Node): Node {
  cursor.body.features |= Feature.JumpTable | Feature.Patterns;
  return new Node(Op.Is, cursor.bool, null, [value, test]).at(value);
}

/**
 * How many levels above the use its test against null is. It is 0 if there is no such test, or if the variable may be read where the
 * test has failed.
 */
function nullTestLevel(cursor: Cursor, use: Use | null, local: Local): number {
  const level = use?.up(1).op === Op.Box ? 2 : 1;
  return use !== null && !local.isCaptured && isNullTest(use.up(level)) && isSetWhereUsed(cursor, use, level, local) ? level : 0;
}

function replaceNullTest(cursor: Cursor, use: Use, level: number, test: Node): true {
  dropLoad(variableOf(use.up(0)));
  const matches = use.up(level).operand === Operator.NotEqual;
  use.replace(level, matches ? test : negate(test));
  cursor.replace(1);
  return true;
}

export const referenceDeclaration: StatementRule<Op.Assign> = {
  name: 'reference declaration',
  precedes: {
    'filter declaration': '`x is T y` would become `(x as T) is { } y`.',
    'intermediate value': '`x is T y` would become `(x as T) is { } y`.',
    'operand declaration': '`x is T y` would become `(x as T) is { } y`.',
  },
  needs: Feature.Locals,
  construct: 'patterns',
  on: [Op.Assign],
  given: Clue.Flat | Clue.UsedAgain | Clue.OfAs,
  apply(cursor) {
    const [, value] = cursor.current.kids;
    const local = cursor.stored;
    if (!isVariable(local, cursor.previous.op === Op.Branch) || local.type !== value.operand || !local.type.isReferenceType) return false;
    const use = cursor.use();
    // A variable that lives across an `await` is a field. The input cannot wait on the stack under its `this`, so it gets a temporary.
    if (local.kind === LocalKind.Hoisted) noteInputs(value.kids[Unary.Operand], false, cursor.context);
    // A variable that a pattern declares has a slot to itself. If this one shares a slot, it is a temporary, and only the condition
    // may use it.
    const inCondition =
      local.whole.parts > 1
        ? mentions(cursor.next, local) + (cursor.at(2).op === Op.Return ? mentions(cursor.at(2), local) : 0)
        : local.uses;
    if (inCondition < local.uses && cursor.previous.op !== Op.Branch) return false;
    if (use !== null && joinsPattern(cursor, use, local)) return true;
    const level = nullTestLevel(cursor, use, local);
    return (
      use !== null &&
      level > 0 &&
      replaceNullTest(cursor, use, level, is(cursor, value.kids[Unary.Operand], declarationPattern(local.type, local)))
    );
  },
};

/** Joins an `as` with the pattern that tests its result: `t = x as T; … t is { … }` becomes `x is T { … } t`. */
function joinsPattern(cursor: Cursor, use: Use, local: Local): boolean {
  const user = use.up(1);
  const [, test] = user.kids;
  if (user.op !== Op.Is || !isKind(test, PatternKind.Object) || test.type !== NO_TYPE || designationOf(test) !== null) return false;
  if (local.isCaptured || !isSetWhereUsed(cursor, use, 1, local)) return false;
  [user.kids[Is.Value]] = cursor.current.kids[Assign.Value].kids;
  test.type = local.type;
  test.kids = [...test.kids, load(local)];
  dropLoad(local);
  cursor.replace(1);
  return true;
}

export const valueDeclaration: StatementRule<Op.Branch> = {
  name: 'value declaration',
  precedes: {
    'short circuit': 'The type test of `x is T y` would be joined to the next condition, and leave `y` as a cast.',
  },
  needs: Feature.Branch,
  construct: 'patterns',
  on: [Op.Branch],
  given: Clue.TestsNull | Clue.OfAs,
  apply: (cursor) => cursor.current.kids[Branch.Condition].operand === Operator.Equal && declareValue(cursor, false),
};

export const nullableDeclaration: StatementRule<Op.Branch> = {
  name: 'nullable declaration',
  needs: Feature.Nullable,
  construct: 'patterns',
  on: [Op.Branch],
  given: Clue.BeforeAssign,
  apply(cursor) {
    const [test] = cursor.current.kids;
    return test.op === Op.Not && isCall(test.kids[Unary.Operand], Known.Nullable, 'get_HasValue') && declareValue(cursor, true);
  },
};

function declareValue(cursor: Cursor, isNullable: boolean): boolean {
  const { current: jump, next } = cursor;
  const [test] = jump.kids;
  const [tested] = test.kids;
  const [source] = tested.kids;
  const input = isNullable ? (source.op === Op.AddressOf ? source.kids[AddressOf.Place] : NOP) : source;
  const type = isNullable ? input.type.withoutNullable : expectOp(tested, Op.As).operand;
  if (withoutBox(input).op !== Op.Local || type.known === Known.Nullable) return false;
  const isRead = (node: Node): boolean =>
    isNullable
      ? isCall(node, Known.Nullable, 'GetValueOrDefault') && node.kids.length === 1 && sameTree(node.kids[Instance.Receiver], source)
      : node.op === Op.Cast &&
        node.type === type &&
        !(type.isReferenceType && type.parameter === null) &&
        (sameTree(node.kids[Unary.Operand], source) || sameTree(node.kids[Unary.Operand], tested));
  let local = storedLocal(next);
  if (local !== null && isFromOutside(local, cursor.body)) return false;
  if (isVariable(local) && local.type === type && isRead(next.kids[Assign.Value])) {
    release(next.kids[Assign.Value]);
    cursor.splice(1, 1, []);
  } else {
    local = isNullable ? null : restoreVariable(cursor, next, type, isRead);
    if (local === null) return false;
  }
  jump.kids[Branch.Condition] = negate(is(cursor, input, declarationPattern(type, local)));
  const variable = variableOf(withoutBox(input));
  if (isNullable) {
    dropAddress(variable);
    addLoad(variable);
  }
  noteInputs(input, false, cursor.context);
  joinSuccess(cursor);
  return true;
}

/** Tidies what follows the current jump, whose test has just taken in the assignments that came after it. */
export function joinSuccess(cursor: Cursor): void {
  const { current: jump, next: exit } = cursor;
  // The jump that is taken on success came after the assignment. With that gone, `if (!c) goto No; goto Yes; No:` is one jump.
  if (exit.op === Op.Goto && !exit.has(Flag.Leave) && cursor.at(2).operand === jump.operand) {
    dropJump(labelOf(jump));
    cursor.replace(2, branch(negate(jump.kids[Branch.Condition]), exit.operand).at(jump));
    cursor.dropUnusedLabel(1);
  } else takeAsValue(cursor);
}

/**
 * Folds a declaration pattern that is used as a value. Its assignment comes after its test, so the compiler needs jumps to make the
 * `bool`.
 *
 *   if (!c) goto No; s = 1; goto E; No: s = 0; E:    =>    s = c;
 */
function takeAsValue(cursor: Cursor): void {
  const [jump, yes, exit, label, no] = cursor.slice(0, 5);
  const result = storedLocal(yes);
  if (result?.inlining !== Inlining.Free || !isInteger(yes.kids[Assign.Value], 1) || !isInteger(storedValue(no, result), 0)) return;
  if (exit.op !== Op.Goto || label.operand !== labelOf(jump) || labelOf(jump).uses !== 1 || cursor.at(5).operand !== exit.operand) return;
  const merged = storedLocal(cursor.at(6));
  if (merged?.inlining === Inlining.Free && isLoad(cursor.at(6).kids[Assign.Value], result) && merged.stores === 2)
    merged.type = cursor.bool;
  dropStore(result);
  if (result.stores === 1) result.type = cursor.bool;
  dropJump(labelOf(jump));
  dropJump(exit.operand);
  cursor.replace(5, store(result, negate(jump.kids[Branch.Condition])));
  cursor.dropUnusedLabel(1);
}

/**
 * Gives a pattern its variable back. In `x is T t && t.Equals(y)` with a type parameter `T`, `t` is only used as a receiver, so it looked like the compiler's
 * temporary and has been inlined.
 */
function restoreVariable(cursor: Cursor, user: Node, type: Type, isRead: (node: Node) => boolean): Local | null {
  for (let parent = user; eagerKids(parent) > 0; ) {
    const node = parent.kids[parent.op === Op.Assign && parent.kids[Assign.Place].op === Op.Local ? 1 : 0];
    if (parent.op !== Op.AddressOf || !isRead(node) || !(node.kids[Unary.Operand].op === Op.As || type.isOpen)) {
      parent = node;
      continue;
    }
    const local = cursor.body.addLocal(LocalKind.Slot, type);
    release(node);
    node.become(load(local));
    parent.flags &= ~Flag.Temporary;
    setCounts(local, { stores: 1, addresses: 1 });
    return local;
  }
  return null;
}

/**
 * Finds a variable that a property pattern binds. Had a statement declared `v`, it would have stayed on the stack and had no slot.
 *
 *   if (t == null) goto No; v = t.P; F(v);    =>    if (t is not { P: var v }) goto No; F(v);
 */
export const boundMember: StatementRule<Op.Assign> = {
  name: 'bound member',
  needs: Feature.Locals,
  construct: 'patterns',
  on: [Op.Assign],
  given: Clue.Flat | Clue.InSlot | Clue.OfMember,
  apply(cursor) {
    const local = cursor.stored;
    const [, value] = cursor.current.kids;
    const base = baseOf(value);
    if (base === null || !isVariable(local) || value.type !== local.type || cursor.context.compiler.isDebugBuild) return false;
    let back = -1;
    while (storedLocal(cursor.at(back)) !== null && baseOf(cursor.at(back).kids[Assign.Value]) === base && back > -MAX_BOUND) back--;
    const test = cursor.at(back);
    const failsOnNull = test.op === Op.Branch && isLoad(comparedWithNull(test.kids[Branch.Condition], Operator.Equal), base);
    if (!failsOnNull || cursor.context.settings.version < LanguageVersion.CSharp8) return false;
    const next = cursor.next;
    const isBeforeAnother = next.op === Op.Branch && next.operand === test.operand && isBinding(operandsOf(next.kids[Branch.Condition])[0]);
    if (!isBeforeAnother && (local.loads !== 1 || local.addresses > 0 || cursor.use() === null || local.whole.parts > 1)) return false;
    noteIntermediate(base);
    addJump(test.operand);
    cursor.replace(1, branch(negate(is(cursor, value, pattern(PatternKind.Any, [load(local)]))), test.operand));
    return true;
  },
};

const MAX_BOUND = 8;

function isBinding({ op, kids: [test] }: Node): boolean {
  return op === Op.Not && test.op === Op.Is && isKind(test.kids[Is.Pattern], PatternKind.Any);
}

/**
 * An assignment that is made while an operand waits on the stack cannot be a statement, so it is a pattern's variable.
 *
 *   s = a; t = value; F(s, t != null ? … : …);    =>    F(a, value is { } t ? … : …);
 */
export const operandDeclaration: StatementRule<Op.Assign> = {
  name: 'operand declaration',
  needs: Feature.Branch,
  construct: 'patterns',
  on: [Op.Assign],
  given: Clue.Flat | Clue.UsedAgain | Clue.AfterOperand,
  apply(cursor) {
    const waiting = assignedVariable(cursor.previous);
    return waiting.uses === 1 && isVariable(cursor.stored) && mentions(cursor.next, waiting) > 0 && declareInPassing(cursor);
  },
};

/** An exception filter cannot hold a statement either, so an assignment there is also a pattern's variable. */
export const filterDeclaration: StatementRule<Op.Assign> = {
  name: 'filter declaration',
  precedes: { 'intermediate value': 'Both give the value a variable, but only in a filter is no other reading possible.' },
  needs: Feature.Filter,
  construct: 'patterns',
  on: [Op.Assign],
  given: Clue.Flat | Clue.UsedAgain,
  apply: (cursor) => cursor.at(cursor.remaining - 1).op === Op.EndFilter && (declareInPassing(cursor) || declareTypeTested(cursor)),
};

/** `x.A is T { B: 1 }` needs no `T` where `B` is inherited, and so tests a temporary of the type of `A`. */
function declareTypeTested(cursor: Cursor): boolean {
  const local = cursor.stored;
  const value = cursor.current.kids[Assign.Value];
  if (!isVariable(local) || !isUnnamed(local) || value.type !== local.type) return false;
  const use = cursor.context.settings.version >= LanguageVersion.CSharp8 ? cursor.use() : null;
  if (use === null || use.up(1).op !== Op.As || !isNullTest(use.up(2))) return false;
  const binding = is(cursor, value, pattern(PatternKind.Any, [load(local)]));
  const fails = use.up(2).operand === Operator.Equal;
  const joint = fails ? Op.OrElse : Op.AndAlso;
  let top = 2;
  while (use.up(top + 1).op === joint) top++;
  if (top === 2) return false;
  noteIntermediate(local);
  use.replace(top, logical(joint, fails ? negate(binding) : binding, use.up(top), cursor.bool));
  cursor.replace(1);
  return true;
}

function declareInPassing(cursor: Cursor): boolean {
  const local = cursor.stored;
  if (!isVariable(local) || cursor.context.settings.version < LanguageVersion.CSharp8) return false;
  const [, value] = cursor.current.kids;
  const use = value.type === local.type ? cursor.use() : null;
  const level = nullTestLevel(cursor, use, local);
  if (use === null) return false;
  if (level > 0) return replaceNullTest(cursor, use, level, is(cursor, value, declarationPattern(NO_TYPE, local)));
  // Some compilers lower `is A or B` to plain comparisons of a temporary.
  let top = 1;
  while (use.up(top + 1).op === Op.OrElse) top++;
  const isAlternative = (node: Node): boolean =>
    isLoad(node.kids[0] ?? NOP, local) &&
    (comparedText(node) !== null || (node.operand === Operator.Equal && node.kids[Binary.Right].op === Op.Const));
  const alternatives = operandsOf(use.up(top));
  if (alternatives.length !== local.uses || !alternatives.every(isAlternative)) return false;
  use.replace(top, logical(Op.AndAlso, is(cursor, value, pattern(PatternKind.Any, [load(local)])), use.up(top), cursor.bool));
  cursor.replace(1);
  return true;
}

/** Whether it is the cast in `if (!(x is int)) goto No; n = (int)x;`, which is left to the rule for `x is int n`. */
function unboxesTested(value: Node, jump: Node): boolean {
  const tested = comparedWithNull(jump.kids[Branch.Condition], Operator.Equal);
  if (value.op !== Op.Cast || tested.op !== Op.As || tested.operand !== value.type || !value.type.isValueType) return false;
  return value.kids[Unary.Operand].op === Op.Local && sameTree(value.kids[Unary.Operand], tested.kids[Unary.Operand]);
}

export const intermediateValue: StatementRule<Op.Assign> = {
  name: 'intermediate value',
  needs: Feature.Branch,
  construct: 'patterns',
  on: [Op.Assign],
  given: Clue.UsedAgain | Clue.AfterBranch,
  apply(cursor) {
    const { previous, stored: local } = cursor;
    if (!isVariable(local) || cursor.context.settings.version < LanguageVersion.CSharp9) return false;
    const [, value] = cursor.current.kids;
    const next = cursor.next;
    const condition = next.op === Op.Branch || next.op === Op.Return || next.op === Op.Assign ? (next.kids.at(-1) ?? NOP) : NOP;
    if (condition.type !== cursor.bool || value.type !== local.type || !sharesJump(cursor, previous, next)) return false;
    if (unboxesTested(value, previous)) return false;
    const use = cursor.use();
    const isMember = isMemberOfTested(value, previous);
    const isConsumed = use !== null && testUses(cursor, local, isMember) === local.uses;
    const skips = next.op === Op.Branch && cursor.at(2).operand === previous.operand && skipsExit(cursor, next);
    const isForced = skips || next.op === Op.Assign || (next.op === Op.Branch && hasElse(cursor, next));
    if (!isConsumed && !isForced) return false;
    const level = nullTestLevel(cursor, use, local);
    if (!isConsumed && level === 0 && !isMember && !skips && next.op !== Op.Assign) return false;
    noteIntermediate(local);
    if (use !== null && level > 0) return replaceNullTest(cursor, use, level, is(cursor, value, declarationPattern(NO_TYPE, local)));
    const binding = is(cursor, value, pattern(PatternKind.Any, [load(local)]));
    const isEither =
      condition.op === Op.OrElse || (condition.op !== Op.AndAlso && next.op === Op.Branch && next.operand === previous.operand);
    next.kids[next.kids.length - 1] = logical(
      isEither ? Op.OrElse : Op.AndAlso,
      isEither ? negate(binding) : binding,
      condition,
      cursor.bool,
    );
    cursor.replace(1);
    return true;
  },
};

/** Whether the jump before the current assignment and the statement after it would be one `&&` or `||` if the assignment were gone. */
function sharesJump(cursor: Cursor, previous: Node, next: Node): boolean {
  if (next.op === Op.Branch)
    return next.operand === previous.operand || (cursor.at(2).op !== Op.Branch && cursor.at(2).operand === previous.operand);
  if (next.op === Op.Return)
    return cursor.at(2).operand === previous.operand && cursor.at(3).op === Op.Return && cursor.at(3).kids[Return.Value].op === Op.Const;
  const result = storedLocal(next);
  return result?.inlining === Inlining.Free && cursor.at(3).operand === previous.operand && storedLocal(cursor.at(4)) === result;
}

/** Whether the jump goes to an `else`, or is a loop's test. Two nested `if`s could not both jump there, so it is part of one condition. */
function hasElse(cursor: Cursor, jump: NodeOf<Op.Branch>): boolean {
  for (let i = 2; i < cursor.remaining; i++) {
    if (cursor.at(i).op !== Op.Label || cursor.at(i).operand !== jump.operand) continue;
    const before = cursor.at(i - 1);
    return before.op === Op.Goto && before.operand.offset > jump.operand.offset && !before.has(Flag.Leave);
  }
  return cursor.at(2).operand === cursor.previous.operand;
}

/** Whether this is the only jump past the `return`, `throw` or value that the earlier conditions lead to when they fail. */
function skipsExit(cursor: Cursor, jump: NodeOf<Op.Branch>): boolean {
  for (let i = 3; i < MAX_BOUND && jump.operand.uses === 1; i++)
    if (
      cursor.at(i).op === Op.Return ||
      cursor.at(i).op === Op.Throw ||
      (cursor.at(i).op === Op.Goto && isStackLoad(cursor.at(i - 1).kids[Assign.Place] ?? NOP))
    )
      return cursor.at(i + 1).operand === jump.operand;
  return false;
}

function baseOf(value: Node): Local | null {
  let node = value;
  while (
    (node.op === Op.Property || node.op === Op.Field || node.op === Op.Length || node.op === Op.Element || isExtensionProperty(node)) &&
    node.kids.length > 0
  )
    [node] = node.kids;
  return localOf(node);
}

function isMemberOfTested(value: Node, { kids: [test] }: Node): boolean {
  const base = value.op === Op.Local ? null : baseOf(value);
  return base !== null && mentions(test, base) > 0;
}

/** How many uses of the variable in the following conditions are tests that a pattern could make, such as `t > 0` or `t.P == 1`. */
function testUses(cursor: Cursor, local: Local, allowsMembers: boolean): number {
  const next = cursor.next;
  const conditions = [next.lastKid];
  const returnsCondition = cursor.at(2).op === Op.Return && cursor.body.resultType === cursor.bool;
  if (next.op === Op.Branch && returnsCondition && cursor.at(2).kids.length > 0 && cursor.at(3).operand === next.operand)
    conditions.push(cursor.at(2).kids[Return.Value]);
  let count = 0;
  for (const condition of conditions) {
    // A pattern with `or` would have been lowered to statements that set a temporary, so plain alternatives are the author's `||`.
    if (
      condition.op ===
      (next.op === Op.Branch && condition === next.lastKid && next.operand === cursor.previous.operand ? Op.AndAlso : Op.OrElse)
    )
      return -1;
    for (const operand of operandsOf(condition)) {
      let test = operand.op === Op.Not ? operand.kids[Unary.Operand] : operand;
      if (test.op === Op.Is || (test.op === Op.Compare && test.kids[Binary.Right].op === Op.Const) || comparedText(test) !== null)
        [test] = test.kids;
      if (test.op === Op.As) [test] = test.kids;
      if (test.op === Op.Local ? test.operand === local : allowsMembers && baseOf(test) !== null) count += mentions(test, local);
    }
  }
  return count;
}

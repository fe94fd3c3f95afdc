//   t = F(); t.x ?? (t.x = y)                    =>    F().x ??= y
//   t = F(); if (t.x == null) t.x = y;           =>    F().x ??= y;
//   v = x.GetValueOrDefault(); if (!x.HasValue) { v = y; x = v; }    =>    x ??= y;

import { LanguageVersion } from '../../csharp/language.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { statement, store } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { dropJump, dropStore, release, retain, retire } from '../../ir/counts.ts';
import { assignedVariable, expectOp, labelOf } from '../../ir/expect.ts';
import { comparedWithNull, isAddressOf, isLoad, isStackLoad, sameTree, storedLocal, withoutBox } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Return } from '../../ir/parts.ts';
import { isSimpleTarget } from '../../ir/places.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { hasValueOf, receiverValue, testsPresence, valueOrDefaultOf, wrappedValue } from './nullables.ts';
import { assignedValue, Target } from './targets.ts';
import { absorbJump, isOwnLabel, landsAt } from './temporaries.ts';

function isAvailable({ settings }: Context): boolean {
  return settings.version >= LanguageVersion.CSharp8;
}

function fill(place: Node, value: Node, type: Type): Node {
  return new Node(Op.CoalesceAssign, type, null, [place, value]).at(place);
}

/**
 * The target of `??=`, if its operands were saved as the compiler saves them: in slots, since it keeps none on the stack across the
 * test.
 */
function savedTarget(cursor: Cursor, place: Node, read: Node, uses = 2): Target | null {
  return isAvailable(cursor.context) && !place.kids.some(isStackLoad) ? Target.match(cursor, place, read, -1, uses) : null;
}

/** Turns `x ?? (x = y)`, which has just been made in the current statement, into `x ??= y`. */
export function foldCoalesceAssignment(cursor: Cursor, node: Node): void {
  const [read, assignment] = node.kids;
  if (assignment.op !== Op.Assign) return;
  const target = savedTarget(cursor, assignment.kids[Assign.Place], read);
  if (target === null || node.type !== read.type) return;
  node.become(fill(target.take(cursor), assignment.kids[Assign.Value], read.type));
}

/** `x ??= y;` as a statement, where `x` is a reference: `if (x != null) goto E; x = y; E:`. */
export const referenceFill: StatementRule<Op.Branch> = {
  name: 'coalescing assignment',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Branch],
  given: Clue.TestsNull | Clue.BeforeAssign,
  apply(cursor, test) {
    const assignment = cursor.next;
    if (!test.kids[Branch.Condition].has(Flag.Implied) || !landsAt(cursor, 2, test)) return false;
    const [place] = assignment.kids;
    const value = storedBy(assignment);
    const read = withoutBox(comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual));
    const target = value !== NOP && read.type.isReferenceType ? savedTarget(cursor, place, read) : null;
    // With no temporaries, this is also what a plain `if` gives, and it may be part of a larger construct. `fillingIf` gets it later.
    if (target === null || (target.savedCount === 0 && value === assignment.kids[Assign.Value])) return false;
    return finish(cursor, 2, test, fill(target.take(cursor), value, place.type));
  },
};

/**
 * The value that is assigned. For an instance property, the compiler also stores it in a temporary that nothing reads: `a.P = (t = y)`.
 */
function storedBy(assignment: Node): Node {
  const [place, value] = assignment.kids;
  return place.op === Op.Property && place.kids.length > 0 ? assignedValue(assignment) : value;
}

function finish(cursor: Cursor, count: number, jump: Node, result: Node): true {
  cursor.replace(count, result);
  absorbJump(cursor, jump);
  return true;
}

/** `x ??= y;` as a statement, where `x` is a nullable value or of a type parameter, and so is copied to be tested. */
export const copiedFill: StatementRule<Op.Assign> = {
  name: 'coalescing assignment of a copy',
  precedes: {
    inline: 'It looks for the temporary of `a ??= b`, which would be moved into the assignment.',
    'nullable test': 'The test of `a.B ??= c` would become `a.B is null`.',
  },
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot | Clue.BeforeBranch,
  apply(cursor) {
    const test = expectOp(cursor.next, Op.Branch);
    const copy = assignedVariable(cursor.current);
    const read = cursor.current.kids[Assign.Value];
    if (valueOrDefaultOf(read) !== NOP) return foldUnwrapped(cursor, copy, valueOrDefaultOf(read));
    const assignment = cursor.at(2);
    if (copy.uses !== 1 || assignment.op !== Op.Assign || !testsPresence(test.kids[Branch.Condition], copy) || !landsAt(cursor, 3, test))
      return false;
    const value = storedBy(assignment);
    const target = value === NOP ? null : savedTarget(cursor, assignment.kids[Assign.Place], read);
    if (target === null) return false;
    retire(copy);
    return finish(cursor, 3, test, fill(target.take(cursor), value, read.type));
  },
};

/** Folds `x ??= y` where `x` is a `T?` and `y` is a `T`. The result is then a `T`. */
function foldUnwrapped(cursor: Cursor, old: Local, address: Node): boolean {
  const test = cursor.next;
  const fresh = cursor.temporaryAt(2);
  const assignment = cursor.at(3);
  if (fresh === null || assignment.op !== Op.Assign || !sameTree(hasValueOf(test.kids[Branch.Condition]), address)) return false;
  const wrapped = storedBy(assignment);
  const result = old.uses === 1 ? storedLocal(cursor.at(4)) : null;
  // Where the value is returned, each of the two paths has its own `ret`.
  const isReturned = old.uses === 1 && returns(cursor.at(4), fresh) && isOwnLabel(cursor, 5, test) && returns(cursor.at(6), old);
  const exit = result ? cursor.at(5) : test;
  if (!isLoad(wrappedValue(wrapped), fresh) || fresh.uses !== old.uses + 1 || old.uses !== (result || isReturned ? 1 : 0)) return false;
  if (result) {
    const hasArms =
      isLoad(cursor.at(4).kids[Assign.Value], fresh) &&
      storedLocal(cursor.at(7)) === result &&
      isLoad(cursor.at(7).kids[Assign.Value], old);
    if (!hasArms || result.inlining !== Inlining.Free || exit.op !== Op.Goto || !isOwnLabel(cursor, 6, test)) return false;
  }
  const count = result ? 8 : 4;
  if (!isReturned && !landsAt(cursor, count, exit)) return false;
  const [place] = assignment.kids;
  const copy = place.op === Op.Property ? cursor.temporaryAt(-1) : null;
  const isCopied = copy !== null && copy.uses === 2 && isAddressOf(address, copy);
  const read = isCopied ? cursor.previous.kids[Assign.Value] : receiverValue(address);
  const target =
    isAvailable(cursor.context) && !place.kids.some(isStackLoad) && Target.match(cursor, place, read, isCopied ? -2 : -1, isCopied ? 2 : 3);
  if (!target) return false;
  if (isCopied) retire(assignedVariable(cursor.takePrevious()));
  else release(test.kids[Branch.Condition]);
  if (place.op === Op.Local) {
    release(address);
    retain(read);
  }
  const made = fill(target.take(cursor), cursor.at(2).kids[Assign.Value], old.type);
  retire(old);
  retire(fresh);
  if (isReturned) {
    dropJump(labelOf(test));
    cursor.replace(7, statement(Op.Return, [made]).at(cursor.at(6)));
    return true;
  }
  if (result === null) return finish(cursor, count, test, made);
  dropJump(labelOf(test));
  dropStore(result);
  return finish(cursor, count, exit, store(result, made));
}

function returns(node: Node, local: Local): boolean {
  return node.op === Op.Return && !node.has(Flag.Leave) && isLoad(node.kids[Return.Value] ?? NOP, local);
}

/** `if (x == null) x = y;` */
export const fillingIf: ExpressionRule<Op.If> = {
  name: 'if as coalescing assignment',
  needs: Feature.Branch,
  construct: 'coalesce',
  on: [Op.If],
  apply(node, _, context) {
    const [condition, then, otherwise] = node.kids;
    const [assignment] = then.kids;
    if (then.kids.length !== 1 || assignment.op !== Op.Assign || otherwise.op !== Op.Nop || !isAvailable(context)) return null;
    const [place, value] = assignment.kids;
    const read = withoutBox(comparedWithNull(condition, Operator.Equal));
    if (!condition.has(Flag.Implied) || !read.type.isReferenceType || !isSimpleTarget(place, read) || place.kids.some(isStackLoad))
      return null;
    if ((place.op === Op.Property && place.kids.length > 0) || (place.op === Op.Local && !isLoad(read, place.operand))) return null;
    return new Node(Op.CoalesceAssign, place.type, null, [place, value]);
  },
};

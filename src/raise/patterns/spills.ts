// A switch expression, or an `is` with alternatives, is lowered to statements. Whatever the expression around it
// had evaluated by then is first put in temporaries, and its own `&&`, `||`, `??` and `?:` become statements too.
//
//   t = a; r = x switch { … }; F(this, t, r);          =>    F(this, a, x switch { … });
//   t = a; if (!t) goto E; t = x is 1 or 2; E: F(t);   =>    F(a && x is 1 or 2);

import { Operator } from '../../csharp/operators.ts';
import { type Body, Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { clone, load, negate } from '../../ir/build.ts';
import { dropAllJumps, retire } from '../../ir/counts.ts';
import { labelOf } from '../../ir/expect.ts';
import { comparedWithNull, isLoad, isSingleStore, isThis, storedLocal } from '../../ir/match.ts';
import { Flag, Node, Op } from '../../ir/node.ts';
import { IsFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Branch, Unary } from '../../ir/parts.ts';
import { allowInlining, isUnnamedSlot } from '../../ir/temporaries.ts';
import { contains, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import { inlineArrayHelper } from '../creation/inline-array.ts';
import type { Cursor } from '../cursor.ts';
import { findFirstUse, type Use } from '../evaluation-order.ts';
import type { Pass, StatementRule } from '../pass.ts';

/** Whether it is lowered to statements, and so was never joined to an earlier condition by plain jumps. */
export function spills(value: Node): boolean {
  return contains(value, (node) => node.op === Op.SwitchExpression || (node.op === Op.Is && node.has(IsFlag.Spills)));
}

/** What the compiler leaves in place, as nothing can change it. */
function staysPut(node: Node): boolean {
  if (inlineArrayHelper(node) === 'ElementRef') return node.kids.every(staysPut);
  if (node.op === Op.Const || isThis(node) || (node.op === Op.Local && node.type.isByRef && node.operand.isParameter)) return true;
  if (node.op === Op.Field) return node.operand.isStatic && node.operand.isReadOnly;
  if (node.op !== Op.AddressOf || node.has(Flag.Temporary)) return false;
  const [place] = node.kids;
  return place.op === Op.Local || (place.op === Op.Field && place.kids.every(staysPut));
}

/** Where a statement reads the result of a spilling expression. */
export class Slot {
  readonly use: Use;
  readonly temporaries: Local[] = [];
  private readonly unspilled: Node[] = [];

  private constructor(use: Use) {
    this.use = use;
  }

  /** Null unless all that `user` evaluates before `result` is as the compiler would leave it. */
  static find(user: Node, result: Local): Slot | null {
    const use = findFirstUse(user, result, () => true);
    if (use === null || !isUnnamedSlot(result) || result.addresses > (use.up(1).op === Op.AddressOf ? 1 : 0)) return null;
    const slot = new Slot(use);
    for (let level = 1; level < use.path.length; level++) {
      const { kids, op } = use.path[level];
      for (let i = 0; kids[i] !== use.path[level - 1]; i++) {
        const isPlace = i === 0 && (op === Op.Assign || op === Op.Deconstruct);
        if (
          isPlace
            ? !kids[Assign.Place].kids.every((kid) => kids[Assign.Place].op === Op.Tuple || slot.accepts(kid))
            : !slot.accepts(kids[i])
        )
          return null;
      }
    }
    return slot;
  }

  private accepts(node: Node): boolean {
    if (staysPut(node)) return this.unspilled.push(node) > 0;
    if (node.op === Op.Local && node.operand.inlining === Inlining.Free) return true;
    if (node.op === Op.AddressOf && node.kids[AddressOf.Place].op === Op.Field)
      return node.kids[AddressOf.Place].kids.every((kid) => this.accepts(kid));
    const isTemporary = node.op === Op.Local && isUnnamedSlot(node.operand) && isSingleStore(node.operand) && node.operand.addresses === 0;
    return isTemporary && node.operand.loads <= 2 && this.temporaries.push(node.operand) > 0;
  }

  /** Puts the value in, and leaves the temporaries for the general rules to fold as if they had stayed on the stack. */
  fill(value: Node, body: Body): void {
    if (this.use.up(1).op === Op.AddressOf) this.use.up(1).with(Flag.Temporary);
    this.use.replace(0, value);
    body.features |= Feature.JumpTable;
    for (const local of this.temporaries) allowInlining(local);
    for (const node of this.unspilled) {
      const standIn = body.addLocal(LocalKind.Stack, node.type);
      standIns.set(standIn, clone(node));
      node.become(load(standIn));
    }
  }
}

/** Values only fold past stack variables, so while they do, one stands in for each operand that was not spilled. */
const standIns = new WeakMap<Local, Node>();

export const restoreUnspilled: Pass = {
  name: 'restore unspilled',
  needs: Feature.JumpTable,
  run(body) {
    if (!body.locals.some((local) => standIns.has(local))) return;
    walk(body.root, (node) => {
      const original = node.op === Op.Local ? standIns.get(node.operand) : undefined;
      if (original) node.become(clone(original));
    });
  },
};

/** Replaces `count` statements and the label after them by the value, which the statement after that reads. */
function fold(cursor: Cursor, count: number, result: Local, build: () => Node): boolean {
  const end = cursor.at(count);
  const slot = end.op === Op.Label && end.operand.uses === 1 && result.stores === 2 ? Slot.find(cursor.at(count + 1), result) : null;
  if (slot === null) return false;
  slot.fill(build(), cursor.body);
  dropAllJumps(labelOf(end));
  retire(result);
  cursor.replace(count + 1);
  return true;
}

export const spilledLogical: StatementRule<Op.Assign> = {
  name: 'spilled logical',
  needs: Feature.JumpTable,
  on: [Op.Assign],
  given: Clue.UsedLittle | Clue.BeforeBranch,
  apply(cursor) {
    const test = cursor.next;
    const result = cursor.stored;
    if (result?.uses !== 2 || storedLocal(cursor.at(2)) !== result || cursor.at(3).operand !== test.operand) return false;
    const [, left] = cursor.current.kids;
    const [, right] = cursor.at(2).kids;
    const [condition] = test.kids;
    if (!spills(right)) return false;
    // A Debug build spills the left side once more.
    if (
      cursor.context.isDebugBuild &&
      left.op === Op.Local &&
      storedLocal(cursor.previous) === left.operand &&
      left.operand.uses === 1 &&
      isUnnamedSlot(left.operand)
    )
      allowInlining(left.operand);
    if (isLoad(comparedWithNull(condition, Operator.NotEqual), result) && left.type === result.type)
      return fold(cursor, 3, result, () => new Node(Op.Coalesce, result.type, null, [left, right]).at(left));
    const isAnd = condition.op === Op.Not;
    if (result.type.known !== Known.Boolean || !isLoad(isAnd ? condition.kids[Unary.Operand] : condition, result)) return false;
    return fold(cursor, 3, result, () => new Node(isAnd ? Op.AndAlso : Op.OrElse, result.type, null, [left, right]).at(left));
  },
};

export const spilledConditional: StatementRule<Op.Branch> = {
  name: 'spilled conditional',
  needs: Feature.JumpTable,
  on: [Op.Branch],
  given: Clue.BeforeArm,
  apply(cursor, test) {
    const result = storedLocal(cursor.next);
    if (result?.uses !== 1 || cursor.at(3).operand !== test.operand || test.operand.uses !== 1) return false;
    if (storedLocal(cursor.at(4)) !== result || cursor.at(5).operand !== cursor.at(2).operand) return false;
    const arms = [cursor.next.kids[Assign.Value], cursor.at(4).kids[Assign.Value]];
    return (
      arms.some(spills) &&
      fold(cursor, 5, result, () => {
        dropAllJumps(test.operand);
        return new Node(Op.Conditional, result.type, null, [negate(test.kids[Branch.Condition]), ...arms]).at(test);
      })
    );
  },
};

// `t = x as T` always assigns `t`, but `x is T t` assigns it only on success. So the pattern may be used only if `t` is never read
// where the test has failed. This file checks that.

import { Operator } from '../../csharp/operators.ts';
import { Inlining, type Label, type Local } from '../../ir/body.ts';
import type { Use } from '../../ir/evaluation-order.ts';
import { endsFlatFlow, int32Of, isLoad, storedLocal } from '../../ir/match.ts';
import { Flag, type Node, Op } from '../../ir/node.ts';
import { Assign, Branch, Unary } from '../../ir/parts.ts';
import { isUnnamedSlot } from '../../ir/temporaries.ts';
import { forEachJump, mentions } from '../../ir/walk.ts';
import type { Cursor } from '../cursor.ts';
import { needsStatements } from '../spills/around-statements.ts';

/** Whether the variable that the current statement sets is only read where its test against null, `level` above `use`, has passed. */
export function isSetWhereUsed(cursor: Cursor, use: Use, level: number, local: Local): boolean {
  // Go outwards from the test, tracking what each enclosing expression gives when the variable is null. `whenNull` is null once that
  // is not known.
  let whenNull: boolean | null = use.up(level).operand === Operator.Equal;
  for (let i = level + 1; i < use.path.length; i++) {
    const { op, kids } = use.path[i];
    // A condition that was computed as a value will get its variable back. After `bool b = x is T t; if (b)`, C# does not know that
    // `t` is assigned.
    if (use.path[i - 1].has(Flag.Materialized) && !cursor.context.compiler.isDebugBuild) whenNull = null;
    if (i === use.path.length - 1 && (op === Op.Branch || op === Op.Assign || op === Op.EndFilter)) break;
    let evaluated: readonly Node[] = kids.slice(kids.indexOf(use.path[i - 1]) + 1);
    if (whenNull !== null && op === Op.Not) whenNull = !whenNull;
    else if (whenNull !== null && op === (whenNull ? Op.OrElse : Op.AndAlso)) evaluated = [];
    else {
      if (whenNull !== null && op === Op.Conditional) evaluated = [kids[whenNull ? 1 : 2]];
      whenNull = null;
    }
    if (evaluated.some((kid) => mentions(kid, local) > 0)) return false;
  }
  let last = 1;
  let left = local.uses + local.stores - 1 - mentions(cursor.next, local);
  for (; left > 0 && last + 1 < cursor.remaining; last++) left -= mentions(cursor.at(last + 1), local);
  if (left > 0 && cursor.at(last).op !== Op.EndFilter) return false;
  return (last === 1 && left <= 0) || new UnsetFlow(cursor, local, last).avoidsUses(whenNull);
}

/** Follows the paths on which the test has failed. */
class UnsetFlow {
  private readonly cursor: Cursor;
  private readonly local: Local;
  /** The distance to the last statement that uses the variable. */
  private readonly last: number;
  /** What those paths reach: labels, and the distances of statements that control falls into. */
  private readonly reached = new Set<Label | number>();
  /** On one of those paths a filter may pass, and its handler may then use the variable. */
  private reachesHandler = false;

  constructor(cursor: Cursor, local: Local, last: number) {
    this.cursor = cursor;
    this.local = local;
    this.last = last;
  }

  /** Whether no such path reaches a use. `value` is what the condition in the next statement then gives, or null if that is not known. */
  avoidsUses(value: boolean | null): boolean {
    const { cursor, reached, last } = this;
    this.leave(1, value);
    for (let size = -1; size !== reached.size; ) {
      size = reached.size;
      let hasLabels = false;
      for (let i = 2; i <= last || (hasLabels && i < cursor.remaining); i++) {
        const node = cursor.at(i);
        hasLabels ||= node.op === Op.Label;
        if (!reached.has(i) && !(node.op === Op.Label && reached.has(node.operand))) continue;
        if (i <= last && mentions(node, this.local) > 0) return false;
        const stored = node.op === Op.Assign ? int32Of(node.kids[Assign.Value]) : null;
        this.leave(i, stored === null ? null : stored !== 0);
      }
    }
    return !this.reachesHandler;
  }

  private leave(distance: number, value: boolean | null): void {
    const node = this.cursor.at(distance);
    if (node.op === Op.EndFilter) this.reachesHandler ||= value !== false;
    else if (value !== null && node.op === Op.Branch) this.reached.add(value ? node.operand : distance + 1);
    else if (value === null || !this.followResult(distance, value)) {
      forEachJump(node, (label): undefined => void this.reached.add(label));
      if (!endsFlatFlow(node)) this.reached.add(distance + 1);
    }
  }

  /** Follows a condition that is stored before it is tested, `t = c; if (t) …`, as in a Debug build, a filter or a spilled `&&`. */
  private followResult(start: number, value: boolean): boolean {
    const { cursor } = this;
    let holder = storedLocal(cursor.at(start));
    let target: Label | null = null;

    const isSpilled = needsStatements(cursor.at(start));
    const isFolded = cursor.context.compiler.isDebugBuild || cursor.at(cursor.remaining - 1).op === Op.EndFilter;
    const holdsCondition = (local: Local | null): local is Local =>
      local !== null && (isSpilled ? isUnnamedSlot(local) : isFolded && local.inlining === Inlining.Free);
    for (let distance = start + 1; holdsCondition(holder) && distance < cursor.remaining; distance++) {
      const node = cursor.at(distance);
      if (node.op === Op.Label && node.operand === target) target = null;
      if (target !== null || node.op === Op.Label) continue;
      const isNegated: boolean = node.op === Op.Branch && node.kids[Branch.Condition].op === Op.Not;
      const isTested =
        (node.op === Op.Branch || node.op === Op.EndFilter) &&
        isLoad(isNegated ? node.kids[Branch.Condition].kids[Unary.Operand] : node.kids[Branch.Condition], holder);
      if (node.op === Op.Goto || (isTested && node.op === Op.Branch && value !== isNegated)) target = node.operand;
      else if (node.op === Op.Assign && isLoad(node.kids[Assign.Value], holder)) holder = storedLocal(node);
      else {
        if (isTested) this.leave(distance, value !== isNegated);
        else this.reached.add(distance);
        return true;
      }
    }
    if (target !== null) this.reached.add(target);
    return target !== null;
  }
}

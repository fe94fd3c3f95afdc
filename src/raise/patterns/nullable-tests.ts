// `x is null` and `x is not null` on a nullable value ask for `HasValue`, as `==` and `!=` do. But a pattern copies a field or an
// element first, and keeps its input in a slot of its own.
//
//   t = this.x; if (!t.HasValue) …                  =>    if (x is null) …
//   … u = default; s = u; … t = s; t.HasValue       =>    a?.B is not null

import { LanguageVersion } from '../../csharp/language.ts';
import { unionOf } from '../../csharp/unions.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { retire } from '../../ir/counts.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isStackLoad, isVariable, storedLocal } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { PropertyFlag } from '../../ir/op-flags.ts';
import { Assign } from '../../ir/parts.ts';
import { constantPattern, PatternKind, pattern } from '../../ir/patterns.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import { hasValueOf } from '../operators/nullables.ts';
import type { StatementRule } from '../pass.ts';
import { isTestedInPlace } from './inputs.ts';

/** How many statements before its result the first arm of a `?.` can be. */
const MAX_ACCESS_LENGTH = 24;
const TESTING_OPS = [Op.Not, Op.Branch, Op.AndAlso, Op.OrElse];

export const nullableTest: StatementRule<Op.Assign> = {
  name: 'nullable test',
  precedes: { inline: 'The input of `F() is not null` would become the receiver of `F().HasValue`.' },
  needs: Feature.Nullable,
  construct: 'patterns',
  isFor: ({ settings, compiler }) => settings.version >= LanguageVersion.CSharp9 && !compiler.computesConditions,
  on: [Op.Assign],
  given: Clue.Flat | Clue.Temporary | Clue.InSlot | Clue.UsedOnce | Clue.Addressed,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    const use = cursor.use();
    const test = use?.up(2) ?? NOP;
    if (use === null || test.op !== Op.Property || hasValueOf(test) === NOP) return false;
    if (value.type !== copy.type || unionOf(copy.type.withoutNullable) !== null) return false;
    // As a value, `is not null` negates twice.
    const isValue = !TESTING_OPS.includes(use.up(3).op) || use.up(3).kids[0] !== test;
    if (isValue ? !test.has(PropertyFlag.NegatedTwice) : !isCopiedByPattern(cursor, copy, value)) return false;
    if (value.op === Op.Local && isTestedInPlace(value.operand, cursor.body)) return false;
    use.replace(2, new Node(Op.Is, test.type, null, [value, pattern(PatternKind.Not, [constantPattern(null, value.type)])]).at(value));
    retire(copy);
    cursor.replace(1);
    return true;
  },
};

/** Whether `==` would have done without this copy, or would have made it in the slot that a `?.` has just used for its null. */
function isCopiedByPattern(cursor: Cursor, copy: Local, value: Node): boolean {
  if (!isStackLoad(value)) return isVariable(value);
  for (let distance = -1; distance >= -MAX_ACCESS_LENGTH; distance--) {
    const slot = storedLocal(cursor.at(distance));
    if (slot?.inlining === Inlining.ByRule && slot.type === copy.type)
      return cursor.at(distance).kids[Assign.Value].op === Op.Default && slot.whole !== copy.whole;
  }
  return false;
}

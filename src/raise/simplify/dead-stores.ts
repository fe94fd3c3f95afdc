// Drops the stores that no construct has absorbed and that nothing reads. Variables are still split, so the counts are those of one
// value, and they include what a handler reads.
//
//   x = a + b; y = F();    =>    F();

import { type Body, Feature, type Local, LocalKind } from '../../ir/body.ts';
import { dropStore, release } from '../../ir/counts.ts';
import { storedLocal } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { blocksIn, contains } from '../../ir/walk.ts';
import type { Pass } from '../pass.ts';
import { isHarmless } from './evaluate.ts';

export const deadStores: Pass = {
  name: 'dead stores',
  needs: Feature.Locals,
  isFor: (context) => context.settings.simplifies,
  run(body) {
    const lists = blocksIn(body.root).reverse();
    // Splitting trusts an `out` argument to be stored. A method may still read it, or leave it as it was.
    const lent = new Set([...body.locals, ...body.parameters].filter(({ addresses }) => addresses > 0).map(({ whole }) => whole));
    const isDead = (statement: Node): boolean => isUnread(statement, body, lent);
    for (let hasChanged = true; hasChanged; ) {
      hasChanged = false;
      for (const list of lists) {
        if (!list.kids.some(isDead)) continue;
        list.kids = list.kids
          .toReversed()
          .flatMap((statement) => (isDead(statement) ? effectsOf(statement) : [statement]))
          .reverse();
        hasChanged = true;
      }
    }
  },
};

/** The values that C# allows as statements. */
const STATEMENTS: readonly Op[] = [Op.Call, Op.New, Op.Await, Op.Assign, Op.CompoundAssign];

function isUnread(statement: Node, body: Body, lent: ReadonlySet<Local>): boolean {
  const local = storedLocal(statement);
  if (local === null || local.uses > 0 || lent.has(local.whole) || local.isCaptured || local.isPinned || local.type.isByRef) return false;
  if (local.kind === LocalKind.This || local.kind === LocalKind.Placeholder) return false;
  // A filter runs before the `finally` blocks inside its `try`, and splitting does not follow that way.
  if (local.whole.parts > 1 && body.has(Feature.Filter)) return false;
  const value = statement.kids[Assign.Value];
  return STATEMENTS.includes(value.op) || (isHarmless(value) && !contains(value, ({ op }) => op === Op.Lambda || op === Op.Caught));
}

function effectsOf(statement: Node): Node[] {
  const [place, value] = statement.kids;
  if (STATEMENTS.includes(value.op) && place.op === Op.Local) {
    dropStore(place.operand);
    return [value];
  }
  release(statement);
  return [];
}

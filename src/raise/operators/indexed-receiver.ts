// `a?[^1]` duplicates its receiver once for the null test, and again to read the length. Importing gives both copies one variable, so
// this restores the second, which the rule for `^` looks for.
//
//   if (s != null) … s[s.Count - 1]    =>    if (s != null) … r = s; r[r.Count - 1]

import { Operator } from '../../csharp/operators.ts';
import { Feature, LocalKind } from '../../ir/body.ts';
import { load, store } from '../../ir/build.ts';
import { setCounts } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { comparedWithNull, isLoad, isStackLoad } from '../../ir/match.ts';
import { NOP, Op } from '../../ir/node.ts';
import { Binary, Branch, Element, Instance } from '../../ir/parts.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';
import { isOwnLabel } from './temporaries.ts';

export const indexedReceiver: StatementRule<Op.Branch> = {
  name: 'receiver indexed from its end',
  precedes: {
    'conditional value': 'It looks for the branches of `a?.b?[^1]`, which would be joined into a `?:`.',
  },
  needs: Feature.Branch,
  construct: 'ranges',
  on: [Op.Branch],
  given: Clue.TestsNull | Clue.OfVariable,
  apply(cursor, test) {
    const tested = comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual);
    if (!isStackLoad(tested) || !tested.operand.isPopped || tested.operand.loads !== 3) return false;
    const local = tested.operand;
    const arm = isOwnLabel(cursor, 2, test) ? 3 : isOwnLabel(cursor, 3, test) ? 4 : -1;
    const access = (arm > 0 && findFirstUse(cursor.at(arm), local)?.up(1)) || NOP;
    const index = access.op === Op.Element || access.op === Op.Property ? (access.kids[Element.Index] ?? NOP) : NOP;
    const length =
      index.op === Op.Binary && index.operand === Operator.Subtract && index.kids[Binary.Right].op === Op.Const
        ? index.kids[Binary.Left]
        : NOP;
    if (length.kids.length !== 1 || !isLoad(length.kids[Instance.Receiver], local)) return false;
    const copy = cursor.body.addLocal(LocalKind.Stack, local.type);
    access.kids[Instance.Receiver] = load(copy);
    length.kids[Instance.Receiver] = load(copy);
    setCounts(copy, { stores: 1, loads: 2 });
    setCounts(local, { loads: 2 });
    const before = cursor.slice(0, arm);
    cursor.replaceAndRevisit(arm, [...before, store(copy, load(local))]);
    return true;
  },
};

//   t = a; u = F(); M(new { t.A, B = u, t.C });    =>    M(a with { B = F() });

import { ANONYMOUS_PREFIX } from '../../compiler/names/types.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Feature, type Local } from '../../ir/body.ts';
import { assign } from '../../ir/build.ts';
import { retire } from '../../ir/counts.ts';
import { findEagerUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { isLoad } from '../../ir/match.ts';
import { NO_KIDS, Node, Op } from '../../ir/node.ts';
import { InitializerFlag } from '../../ir/op-flags.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';
import { isConstant } from './array-initializer.ts';
import { comesFirst } from './temporaries.ts';

function isAnonymousCreation(node: Node): boolean {
  return node.op === Op.New && node.operand.declaring.name.startsWith(ANONYMOUS_PREFIX) && isAsCompiled(node.operand.declaring);
}

export const anonymousWith: StatementRule<Op.Assign> = {
  name: 'anonymous with',
  needs: Feature.Generated,
  construct: 'records',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot,
  apply(cursor) {
    const { type } = cursor.current;
    if (type.args.length < 2 || !type.def?.name.startsWith(ANONYMOUS_PREFIX) || cursor.context.settings.version < LanguageVersion.CSharp10)
      return false;
    const source = assignedVariable(cursor.current);
    const values: Local[] = [];
    for (let local = cursor.temporaryAt(1); local?.loads === 1 && local.uses === 1; local = cursor.temporaryAt(values.length + 1)) {
      if (findEagerUse(cursor.at(values.length + 1), source)) break;
      values.push(local);
    }
    const use = findEagerUse(cursor.at(values.length + 1), source);
    const creation = use?.up(2);
    if (!use || !creation || !isAnonymousCreation(creation) || creation.type !== type || !comesFirst(use, 2)) return false;
    const { kids } = creation;
    const getters = type.def.properties.flatMap(({ getter }) => (getter ? type.member(getter) : []));
    const changed = kids.flatMap((kid, i) =>
      kid.op === Op.Property && kid.operand === getters[i] && isLoad(kid.kids[Instance.Receiver], source) ? [] : i,
    );
    const stored = values.map((local) => kids.findIndex((kid) => isLoad(kid, local)));
    const others = changed.filter((i) => !stored.includes(i));
    // A changed value that has no temporary stayed on the stack, which only the first argument can do.
    if (getters.length !== kids.length || stored.includes(-1) || others.some((i) => i > 0 && !isConstant(kids[i]))) return false;
    if (source.uses !== kids.length - changed.length || changed.length === 0) return false;
    const item = (i: number, value: Node): Node =>
      assign(new Node(Op.Property, type.args[i], getters[i], [new Node(Op.Current, type, null, NO_KIDS)]), value);
    const items = [...stored.map((i, n) => item(i, cursor.at(n + 1).kids[Assign.Value])), ...others.map((i) => item(i, kids[i]))];
    creation.become(new Node(Op.Initializer, type, null, [cursor.current.kids[Assign.Value], ...items]).with(InitializerFlag.With));
    for (const local of [source, ...values]) retire(local);
    cursor.replace(values.length + 1);
    return true;
  },
};

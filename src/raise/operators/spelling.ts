// Writes constructors and members as the literals and operators that compile to them. This comes last, because other rules match the
// constructors and members.

import { type Body, Feature } from '../../ir/body.ts';
import { recount } from '../../ir/counts.ts';
import { type Node, Op, tableByOp } from '../../ir/node.ts';
import type { Pass } from '../pass.ts';
import { nullableSpeller } from './nullable-members.ts';
import { asTupleLiteral } from './tuples.ts';

/** `spell` is asked of the nodes whose op is in `ops`. */
function respell(node: Node, ops: readonly boolean[], spell: (node: Node) => Node | null): void {
  const { kids } = node;
  for (let i = 0, count = kids.length; i < count; i++) {
    const kid = kids[i];
    const { op } = kid;
    if (kid.kids.length === 0 || op === Op.Lambda || op === Op.LocalFunction) continue;
    const mayChange = ops[op] && (i > 0 || (node.op !== Op.Initializer && node.op !== Op.Reordered));
    const spelled = mayChange ? spell(kid) : null;
    if (spelled !== null) kids[i] = spelled.at(kid);
    respell(spelled ?? kid, ops, spell);
  }
}

const CREATIONS = tableByOp(false, [[true, Op.New]]);
const TESTS_AND_READS = tableByOp(false, [[true, Op.Compare, Op.Not, Op.Property, Op.Call]]);

export const tupleLiterals: Pass = {
  name: 'tuple literals',
  needs: Feature.Tuple,
  construct: 'tuples',
  run: (body: Body) => respell(body.root, CREATIONS, asTupleLiteral),
};

export const nullableOperators: Pass = {
  name: 'nullable operators',
  precedes: {
    subpatterns: 'Both respell the tests of a nullable value, and `x != null && x == a` would become the pattern `x is a`.',
  },
  needs: Feature.Nullable,
  construct: 'lifted',
  run(body, context) {
    const { root } = body;
    const spell = nullableSpeller(root, context);
    if (spell === null) return;
    respell(root, TESTS_AND_READS, spell);
    // An operator reads the value whose address its member took.
    recount(body);
  },
};

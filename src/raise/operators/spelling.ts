// Writes as literals and operators what other rules have to see as constructors and members.

import { type Body, Feature } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import type { Context } from '../context.ts';
import type { Pass } from '../pass.ts';
import { nullableSpeller } from './nullable-members.ts';
import { asTupleLiteral } from './tuples.ts';

function respell(node: Node, spell: (node: Node) => Node | null): void {
  const { kids, op } = node;
  for (let i = 0; i < kids.length; i++) {
    const kid = kids[i];
    if (kid.kids.length === 0 || kid.op === Op.Lambda || kid.op === Op.LocalFunction) continue;
    const mustStay = i === 0 && (op === Op.Initializer || op === Op.Reordered);
    const spelled = mustStay ? null : spell(kid);
    if (spelled !== null) kids[i] = spelled.at(kid);
    respell(kids[i], spell);
  }
}

export const tupleLiterals: Pass = {
  name: 'tuple literals',
  needs: Feature.Tuple,
  construct: 'tuples',
  run: (body: Body) => respell(body.root, asTupleLiteral),
};

export const nullableOperators: Pass = {
  name: 'nullable operators',
  needs: Feature.Nullable,
  construct: 'lifted',
  run: (body: Body, context: Context) => respell(body.root, nullableSpeller(body.root, context)),
};

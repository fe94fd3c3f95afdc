//   new Index(n, true)    =>    ^n          new Range(a, b)    =>    a..b          GetSubArray(a, r)    =>    a[r]

import { Feature } from '../../ir/body.ts';
import { isCall, isInteger } from '../../ir/match.ts';
import { NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { ExpressionRule } from '../pass.ts';

export const rangeValue: ExpressionRule<Op.New | Op.Call | Op.Property> = {
  name: 'range value',
  needs: Feature.Ranges,
  construct: 'ranges',
  on: [Op.New, Op.Call, Op.Property],
  apply(node) {
    const { kids, type } = node;
    if (isCall(node, Known.Index, '.ctor'))
      return kids.length === 2 && isInteger(kids[Argument.Second], 1) ? new Node(Op.FromEnd, type, null, [kids[Argument.First]]) : null;
    if (isCall(node, Known.RuntimeHelpers, 'GetSubArray'))
      return kids[Argument.First].type === type ? new Node(Op.ImplicitIndex, type, null, kids) : null;
    const bounds = node.operand.owner.known === Known.Range ? boundsOf(node) : null;
    return bounds && new Node(Op.Range, type, null, bounds);
  },
};

function boundsOf({ op, operand: method, kids }: NodeOf<Op.Call | Op.Property | Op.New>): Node[] | null {
  if (op === Op.New) return kids.length === 2 ? kids : null;
  if (method.name === 'StartAt') return [kids[Argument.First], NOP];
  if (method.name === 'EndAt') return [NOP, kids[Argument.First]];
  return method.name === 'get_All' ? [NOP, NOP] : null;
}

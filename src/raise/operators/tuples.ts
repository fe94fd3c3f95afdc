//   new ValueTuple<int, string>(a, b)                     =>    (a, b)
//   t = a; new ValueTuple<long, object>(t.Item1, t.Item2)    =>    ((long, object))a

import { elementsOf, tupleElements } from '../../csharp/type-facts.ts';
import { Feature } from '../../ir/body.ts';
import { retire } from '../../ir/counts.ts';
import { assignedVariable, expectOp } from '../../ir/expect.ts';
import { isLoad } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { TupleFlag } from '../../ir/op-flags.ts';
import { AddressOf, Assign, Instance } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';
import { beforeConversion } from './binding.ts';

/** The arguments that build a tuple, those of its `Rest` included. */
function argumentsOf(node: Node): Node[] | null {
  if (node.op !== Op.New || node.kids.length !== node.type.args.length || tupleElements(node.type) === null) return null;
  if (node.type.known !== Known.ValueTuple8) return node.kids;
  const rest = argumentsOf(node.kids[7]);
  return rest && [...node.kids.slice(0, 7), ...rest];
}

export function asTupleLiteral(node: Node): Node | null {
  const elements = argumentsOf(node);
  return elements !== null && elements.length > 1 ? new Node(Op.Tuple, node.type, null, elements).with(node.flags & Flag.InPlace) : null;
}

/** The tuple whose element at `index` the node reads, or `NOP`. */
export function tupleRead(node: Node, index: number): Node {
  let inner = node;
  for (let depth = 0; depth <= index / 7; depth++) {
    const isField = inner.op === Op.Field && inner.kids.length === 1 && tupleElements(inner.operand.owner) !== null;
    if (!isField || expectOp(inner, Op.Field).operand.name !== (depth === 0 ? `Item${(index % 7) + 1}` : 'Rest')) return NOP;
    inner =
      inner.kids[Instance.Receiver].op === Op.AddressOf
        ? inner.kids[Instance.Receiver].kids[AddressOf.Place]
        : inner.kids[Instance.Receiver];
  }
  return inner;
}

export const tupleConversion: StatementRule<Op.Assign> = {
  name: 'tuple conversion',
  needs: Feature.Tuple,
  construct: 'tuples',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedAgain,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    const use = copy.uses === elementsOf(copy.type)?.length ? cursor.use() : null;
    const made = use?.path.find((node) => node.op === Op.New && tupleElements(node.type) !== null);
    if (!made || made.type === copy.type || !cursor.context.binder.implicitTypeConversion(copy.type, made.type).exists) return false;
    const elements = argumentsOf(made);
    const [from, to] = [copy.type, made.type].map((type) => elementsOf(type) ?? []);
    const isConverted = (element: Node, i: number): boolean =>
      isLoad(tupleRead(beforeConversion(cursor.context.binder, element, from[i], to[i]), i), copy);
    if (elements?.length !== copy.uses || !elements.every(isConverted)) return false;
    made.become(new Node(Op.Tuple, made.type, null, [cursor.current.kids[Assign.Value]]).with(TupleFlag.Converts));
    retire(copy);
    cursor.replace(1);
    return true;
  },
};

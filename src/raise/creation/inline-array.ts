//   InlineArrayElementRef(ref a, 2)    =>    a[2]
//   InlineArrayAsSpan(ref a, 4)[i]     =>    a[i]
//   InlineArrayAsSpan(ref a, 2)        =>    a[..2]
//   InlineArrayAsSpan(ref a, 4)        =>    a, as an ImplicitIndex with no index

import { isCompilerHelper } from '../../compiler/shapes/helpers.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature } from '../../ir/body.ts';
import { constant } from '../../ir/build.ts';
import { int32Of } from '../../ir/match.ts';
import { Flag, NOP, Node, Op } from '../../ir/node.ts';
import { Binary, ImplicitIndex, Instance } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { ExpressionRule } from '../pass.ts';

const HELPER_PREFIX = 'InlineArray';

/** The rest of the name of the compiler's `InlineArray…` helper that a node calls. */
export function inlineArrayHelper(node: Node): string | null {
  const isHelper = node.op === Op.Call && node.operand.name.startsWith(HELPER_PREFIX) && isCompilerHelper(node.operand);
  return isHelper ? node.operand.name.slice(HELPER_PREFIX.length) : null;
}

function lengthOf(address: Node): number | null {
  const length = address.type.element.def?.attribute('System.Runtime.CompilerServices.InlineArrayAttribute')?.args[0]?.value;
  return typeof length === 'number' ? length : null;
}

export const inlineArrayAccess: ExpressionRule<Op.Call | Op.Property> = {
  name: 'inline array',
  needs: Feature.Generated,
  construct: 'collections',
  on: [Op.Call, Op.Property],
  apply(node, _, { system }) {
    if (node.op === Op.Property) return throughSpan(node);
    const helper = inlineArrayHelper(node);
    if (helper === null) return null;
    const [array, number = constant(0, system.type(Known.Int32))] = node.kids;
    const access = (index: Node): Node =>
      new Node(Op.ImplicitIndex, node.type, null, [array, index]).with(helper.includes('ReadOnly') ? Flag.ReadOnly : 0);
    if (!helper.startsWith('As')) return access(number);
    return access(int32Of(number) === lengthOf(array) ? NOP : new Node(Op.Range, system.type(Known.Range), null, [NOP, number]));
  },
};

/** An index that is no constant is checked by a span over the whole array. */
function throughSpan({ kids, type }: Node): Node | null {
  if (kids.length !== 2 || kids[Instance.Receiver].op !== Op.AddressOf || kids[Instance.FirstArgument].op === Op.Const) return null;
  const [span] = kids[Instance.Receiver].kids;
  if (span.op !== Op.ImplicitIndex || span.kids[ImplicitIndex.Index].op !== Op.Nop) return null;
  const [array] = span.kids;
  const [, offset] = kids;
  const isFromEnd =
    offset.op === Op.Binary && offset.operand === Operator.Subtract && int32Of(offset.kids[Binary.Left]) === lengthOf(array);
  const index = isFromEnd ? new Node(Op.FromEnd, offset.type, null, [offset.kids[Binary.Right]]) : offset;
  return new Node(Op.ImplicitIndex, type, null, [array, index]).with(span.flags);
}

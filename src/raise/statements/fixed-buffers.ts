// A fixed buffer is a struct of the compiler's, whose one field is the first element.
//
//   *(&header.Bytes.FixedElementField + i)    =>    header.Bytes[i]

import { Feature } from '../../ir/body.ts';
import { dereference } from '../../ir/build.ts';
import { intrinsic, isIntrinsic } from '../../ir/intrinsics.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Binary, Deref, Instance } from '../../ir/parts.ts';
import { StackKind, stackKind } from '../../ir/typing.ts';
import type { ExpressionRule } from '../pass.ts';

export function isBuffer(node: Node): boolean {
  return isIntrinsic(node, 'buffer');
}

export const fixedBuffer: ExpressionRule<Op.Field | Op.AddressOf> = {
  name: 'fixed buffer',
  needs: Feature.Generated,
  on: [Op.Field, Op.AddressOf],
  apply(node) {
    const [inner] = node.kids;
    if (node.op === Op.AddressOf) return inner.op === Op.Deref && isBuffer(inner.kids[Deref.Address]) ? inner.kids[Deref.Address] : null;
    if (inner?.op !== Op.AddressOf || node.operand.name !== 'FixedElementField') return null;
    const [buffer] = inner.kids;
    if (buffer.op !== Op.Field || !buffer.operand.definition.hasAttribute('System.Runtime.CompilerServices.FixedBufferAttribute'))
      return null;
    return dereference(intrinsic('buffer', node.type.byRef(), [buffer]));
  },
};

/** Whether the garbage collector never moves what an address leads to, so that `&` may be applied. */
export function isFixedVariable(address: Node): boolean {
  if (address.op === Op.Binary && isBuffer(address.kids[Binary.Left])) return isFixedVariable(address.kids[Binary.Left]);
  if (address.op !== Op.AddressOf && !isBuffer(address)) return stackKind(address.type) === StackKind.Native;
  const [place] = address.kids;
  if (place.op === Op.Local) return !place.operand.isCaptured;
  const isInside = place.op === Op.Deref || (place.op === Op.Field && place.operand.owner.isValueType);
  return isInside && place.kids.length > 0 && isFixedVariable(place.kids[Instance.Receiver]);
}

// A fixed buffer is a struct of the compiler's, whose one field is the first element.
//
//   *(&header.Bytes.FixedElementField + i)    =>    header.Bytes[i]

import { Feature } from '../../ir/body.ts';
import { dereference } from '../../ir/build.ts';
import { intrinsic } from '../../ir/intrinsics.ts';
import { Op } from '../../ir/node.ts';
import { Deref } from '../../ir/parts.ts';
import { isBuffer } from '../../ir/pointers.ts';
import type { ExpressionRule } from '../pass.ts';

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

// `volatile.` and `unaligned.` on a load or store, where no declaration makes C# write them.

import { isImplementationDetailsName } from '../../compiler/names/types.ts';
import { sizeOfCode } from '../../symbols/known.ts';
import type { IntrinsicName } from '../intrinsics.ts';
import { Flag, type Node, Op } from '../node.ts';

/** The intrinsic that an access to this place needs, if any. */
export function prefixOf(place: Node): IntrinsicName | null {
  if (place.op === Op.Field) {
    const [receiver] = place.kids;
    const isOfValue = receiver?.type.isValueType === true && receiver.type === place.operand.owner;
    // Older compilers guard the tables of their string switches so.
    if (isOfValue || isImplementationDetailsName(place.operand.declaring.name)) return null;
  }
  if (place.has(Flag.Volatile)) return place.op === Op.Field && place.operand.isVolatile ? null : 'volatile.';
  return place.has(Flag.Unaligned) && !place.type.isReferenceType && sizeOfCode(place.type.code) !== 1 ? 'unaligned.' : null;
}

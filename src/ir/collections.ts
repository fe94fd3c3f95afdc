// What the target type of a collection expression decides.

import { isArrayInterface } from '../csharp/type-facts.ts';
import { Known } from '../symbols/known.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import { type Node, Op } from './node.ts';

/** Whether the compiler would build these elements in the same way for the target type `wanted`. */
export function isBuiltAlike({ type, kids }: Node, wanted: Type): boolean {
  if (wanted === type) return true;
  // An interface takes a capacity, but none of a list's other arguments.
  if (kids[0]?.op === Op.CollectionArguments && kids[0].kids[0].kids[0]?.type.known !== Known.Int32) return false;
  if (!isArrayInterface(wanted) || wanted.args[0] !== (type.args[0] ?? type.element)) return false;
  if (wanted.known === Known.IList || wanted.known === Known.ICollection) return type.known === Known.List;
  return type.kind === TypeKind.Array ? kids.length === 0 : type.known === Known.IReadOnlyList;
}

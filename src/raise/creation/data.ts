// Reads the bytes of a mapped field as constant nodes.

import { dataSize, isConstantData, readValue } from '../../compiler/mapped-data.ts';
import { constant } from '../../ir/build.ts';
import type { Node } from '../../ir/node.ts';
import { Known, sizeOfCode } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';

/** The type of the elements by their size. The size is all that is known of an enum whose assembly is missing. */
const SIGNED_CODES = new Map([
  [1, Known.SByte],
  [2, Known.Int16],
  [4, Known.Int32],
  [8, Known.Int64],
]);

/** In a table longer than this, equal values share one node, which saves most of its memory. */
const SHARED_FROM = 0x10000;

/** The first `count` values in a mapped field, as IL would load them; null if it holds no such data. */
export function readConstants(field: Field, element: Type, count: number): Node[] | null {
  const code = element.def?.isMissing ? (SIGNED_CODES.get(dataSize(field) / count) ?? Known.None) : element.code;
  const size = sizeOfCode(code);
  const data = size > 0 && isConstantData(field) && count * size <= dataSize(field) ? field.data : null;
  if (data === null || !Number.isInteger(count) || count < 0 || count * size > data.remaining) return null;
  const loaded = code === Known.Single || code === Known.Double ? code : size === 8 ? Known.Int64 : Known.Int32;
  const type = field.module.system.type(loaded);
  const values: Node[] = [];
  const shared = new Map<number | bigint, Node>();
  for (let i = 0; i < count; i++) {
    const value = readValue(data, code);
    if (code === Known.Boolean && value > 1) return null;
    // A Map treats -0 and 0 as the same key, so -0 is never shared.
    const mayShare = count > SHARED_FROM && !Object.is(value, -0);
    const node = (mayShare ? shared.get(value) : undefined) ?? constant(value, type);
    if (mayShare && shared.size < SHARED_FROM) shared.set(value, node);
    values.push(node);
  }
  return values;
}

// Constants that the compiler keeps as bytes in a field of `<PrivateImplementationDetails>`.

import { constant } from '../../ir/build.ts';
import type { Node } from '../../ir/node.ts';
import type { BlobReader } from '../../metadata/blob.ts';
import { Known, sizeOfCode } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';

/** An enum that no reference supplies shows its width in the size of the data. */
const SIGNED_CODES = new Map([
  [1, Known.SByte],
  [2, Known.Int16],
  [4, Known.Int32],
  [8, Known.Int64],
]);

/** In a table longer than this, equal values share one node, which saves most of its memory. */
const SHARED_FROM = 0x10000;

export function isCompilerData(field: Field): boolean {
  return field.declaring.name.includes('PrivateImplementationDetails');
}

/** The first `count` values in the compiler's field, as IL would load them; null if it holds no such data. */
export function readConstants(field: Field, element: Type, count: number): Node[] | null {
  const code = element.def?.isMissing ? (SIGNED_CODES.get(dataSize(field) / count) ?? Known.None) : element.code;
  const size = sizeOfCode(code);
  const data = size > 0 && isCompilerData(field) ? field.data : null;
  if (data === null || !Number.isInteger(count) || count < 0 || count * size > data.remaining) return null;
  const loaded = code === Known.Single || code === Known.Double ? code : size === 8 ? Known.Int64 : Known.Int32;
  const type = field.module.system.type(loaded);
  const values: Node[] = [];
  const shared = new Map<number | bigint, Node>();
  for (let i = 0; i < count; i++) {
    const value = read(data, code);
    if (code === Known.Boolean && value > 1) return null;
    // A Map takes -0 for 0.
    const mayShare = count > SHARED_FROM && !Object.is(value, -0);
    const node = (mayShare ? shared.get(value) : undefined) ?? constant(value, type);
    if (mayShare && shared.size < SHARED_FROM) shared.set(value, node);
    values.push(node);
  }
  return values;
}

function read(data: BlobReader, code: Known): number | bigint {
  switch (code) {
    case Known.Boolean:
    case Known.Byte:
      return data.u8();
    case Known.SByte:
      return data.i8();
    case Known.Char:
    case Known.UInt16:
      return data.u16();
    case Known.Int16:
      return data.i16();
    case Known.Int32:
    case Known.UInt32:
      return data.i32();
    case Known.Single:
      return data.f32();
    case Known.Double:
      return data.f64();
    default:
      return data.i64();
  }
}

/** How many bytes the compiler's field holds, which the name of its type tells unless that is a primitive. */
export function dataSize({ type }: Field): number {
  return sizeOfCode(type.known) || Number(/^__StaticArrayInitTypeSize=(\d+)/.exec(type.def?.name ?? '')?.[1] ?? 0);
}

// Constants that the compiler keeps as bytes in a field of `<PrivateImplementationDetails>`.

import { constant } from '../../ir/build.ts';
import type { Node } from '../../ir/node.ts';
import type { BlobReader } from '../../metadata/blob.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Col, Table, tableOf } from '../../metadata/schema.ts';
import { Known, sizeOfCode } from '../../symbols/known.ts';
import type { Field } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import type { Type } from '../../symbols/type.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import { unlessDamaged } from '../generated/words.ts';

/** The type of the elements by their size. The size is all that is known of an enum whose assembly is missing. */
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

/**
 * Whether a field that is mapped to data in the image never changes. Its name does not settle that: an obfuscator may have renamed it,
 * and other compilers map fields of their own.
 */
export function isConstantData(field: Field): boolean {
  if (field.module !== field.module.system.main) return false;
  if ((field.isReadOnly || isCompilerData(field)) && field.declaring.methodsNamed('.cctor').length === 0) return true;
  return !exposedFields(field.module).has(field.token);
}

const exposed = new WeakMap<Module, Set<number>>();

/** The tokens of the static fields that some code stores to, or takes the address of. */
function exposedFields(module: Module): ReadonlySet<number> {
  const tokens = exposed.get(module) ?? new Set<number>();
  if (exposed.has(module)) return tokens;
  for (const method of module.allTypes.flatMap(({ methods }) => methods.filter(({ hasBody }) => hasBody))) {
    unlessDamaged(() => {
      for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
        if (il.opcode !== Opcode.Stsfld && il.opcode !== Opcode.Ldsflda) continue;
        tokens.add(tableOf(il.operand) === Table.Field ? il.operand : module.field(il.operand, NO_TYPES, NO_TYPES).token);
      }
      return true;
    });
  }
  exposed.set(module, tokens);
  return tokens;
}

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

export function readValue(data: BlobReader, code: Known): number | bigint {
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

/** How many bytes a mapped field holds, or 0 if its type does not say. */
export function dataSize({ type: { code, def } }: Field): number {
  const layout = def?.module.metadata.rowWhere(Col.ClassLayoutParent, def.token);
  return sizeOfCode(code) || (def && layout ? def.module.metadata.get(Col.ClassLayoutClassSize, layout) : 0);
}

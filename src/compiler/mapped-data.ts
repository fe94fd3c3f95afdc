// Constants that the compiler keeps as bytes in a field of `<PrivateImplementationDetails>`.

import type { BlobReader } from '../metadata/blob.ts';
import { InstructionReader } from '../metadata/method-body.ts';
import { Opcode } from '../metadata/opcodes.ts';
import { Col, Table, tableOf } from '../metadata/schema.ts';
import { Known, sizeOfCode } from '../symbols/known.ts';
import type { Field } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES } from '../symbols/type.ts';
import { unlessDamaged } from './shapes/words.ts';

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

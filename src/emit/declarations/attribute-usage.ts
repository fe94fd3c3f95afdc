// The runtime ignores `AttributeUsage`, and other compilers put attributes where C# may not.

import { Table, tableOf } from '../../metadata/schema.ts';
import type { Attribute } from '../../symbols/attributes.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Method, Parameter } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';

/** The values of `System.AttributeTargets`. */
enum Target {
  Assembly = 0x1,
  Module = 0x2,
  Class = 0x4,
  Struct = 0x8,
  Enum = 0x10,
  Constructor = 0x20,
  Method = 0x40,
  Property = 0x80,
  Field = 0x100,
  Event = 0x200,
  Interface = 0x400,
  Parameter = 0x800,
  Delegate = 0x1000,
  ReturnValue = 0x2000,
  GenericParameter = 0x4000,
  All = 0x7fff,
}

/** Indexed by `TypeCategory`. */
const TYPE_TARGETS = [Target.Class, Target.Struct, Target.Interface, Target.Enum, Target.Delegate];

const TABLE_TARGETS: Readonly<Partial<Record<Table, Target>>> = {
  [Table.Assembly]: Target.Assembly,
  [Table.Module]: Target.Module,
  [Table.Property]: Target.Property,
  [Table.Field]: Target.Field,
  [Table.Event]: Target.Event,
  [Table.GenericParam]: Target.GenericParameter,
};

interface Usage {
  readonly targets: number;
  readonly allowsMultiple: boolean;
}

const usages = new WeakMap<TypeDef, Usage>();

function targetOf(entity: Entity): Target {
  if (entity instanceof TypeDef) return TYPE_TARGETS[entity.category];
  if (entity instanceof Method) return entity.isConstructor || entity.isStaticConstructor ? Target.Constructor : Target.Method;
  if (entity instanceof Parameter) return entity.index < 0 ? Target.ReturnValue : Target.Parameter;
  return TABLE_TARGETS[tableOf(entity.token)] ?? Target.All;
}

function usageOf(def: TypeDef): Usage {
  let usage = usages.get(def);
  if (!usage) {
    const declared = def.attribute('System.AttributeUsageAttribute');
    const base = def.baseType?.def;
    if (declared) {
      const allowsMultiple = declared.named.some(({ name, value }) => name === 'AllowMultiple' && value === true);
      usage = { targets: Number(declared.args[0]?.value ?? Target.All), allowsMultiple };
    } else usage = base ? usageOf(base) : { targets: Target.All, allowsMultiple: true };
    usages.set(def, usage);
  }
  return usage;
}

/** C# lets a signed assembly have only signed friends. */
function isFriendWithoutKey(attribute: Attribute): boolean {
  if (attribute.typeName !== 'System.Runtime.CompilerServices.InternalsVisibleToAttribute') return false;
  return attribute.module.file.identity.publicKey.length > 0 && !/,\s*PublicKey\s*=/i.test(attribute.firstString ?? '');
}

/** Whether C# accepts one of an entity's attributes, after those that come before it. */
export function isAllowedOn(entity: Entity, index: number): boolean {
  const { attributes } = entity;
  const { ctor, typeName } = attributes[index];
  const { targets, allowsMultiple } = usageOf(ctor.declaring);
  if ((targets & targetOf(entity)) === 0 || isFriendWithoutKey(attributes[index])) return false;
  if (allowsMultiple || index === 0) return true;
  const first = attributes.findIndex((other) => other.typeName === typeName);
  return first === index || attributes[first].ctor.owner !== ctor.owner;
}

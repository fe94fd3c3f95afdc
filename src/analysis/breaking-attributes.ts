// Breaking changes that the runtime does not see: only the compiler reads these attributes and rules.

import type { AttributeValue } from '../symbols/attributes.ts';
import type { Entity } from '../symbols/entity.ts';
import { isPrimitiveCode } from '../symbols/known.ts';
import type { Type } from '../symbols/type.ts';
import type { TypeDef } from '../symbols/type-def.ts';

interface AttributeUsage {
  readonly targets: number;
  readonly allowsMany: boolean;
  readonly isInherited: boolean;
}

const TUPLE_NAMES = 'System.Runtime.CompilerServices.TupleElementNamesAttribute';
const DYNAMIC = 'System.Runtime.CompilerServices.DynamicAttribute';
const EXPERIMENTAL = 'System.Diagnostics.CodeAnalysis.ExperimentalAttribute';
const CONDITIONAL = 'System.Diagnostics.ConditionalAttribute';
const ATTRIBUTE_USAGE = 'System.AttributeUsageAttribute';
/** The members of `AttributeTargets`, by bit. */
const TARGETS =
  'Assembly Module Class Struct Enum Constructor Method Property Field Event Interface Parameter Delegate ReturnValue GenericParameter';
const MAX_STRUCT_DEPTH = 32;

/** The array that the attribute was given. `[Dynamic]` alone stands for one `true`. */
function itemsOf(entity: Entity, name: string): unknown[] {
  const attribute = entity.attribute(name);
  const items = attribute?.args[0]?.value;
  return Array.isArray(items) ? items.map(({ value }: AttributeValue) => value) : attribute ? [true] : [];
}

/** Of a field, property, event, parameter or result, which `subject` names. */
export function annotationChanges(old: Entity, fresh: Entity, subject: string): string[] {
  const [names, dynamics] = [itemsOf(fresh, TUPLE_NAMES), itemsOf(fresh, DYNAMIC)];
  const renamed = itemsOf(old, TUPLE_NAMES).flatMap((name, i) =>
    name === null || name === names[i] ? [] : `tuple element ${name} ${names[i] ? `was renamed to ${names[i]}` : 'lost its name'}`,
  );
  const isLessDynamic = itemsOf(old, DYNAMIC).some((flag, i) => flag === true && dynamics[i] !== true);
  return [...renamed, ...(isLessDynamic ? [`${subject} is no longer dynamic`] : [])];
}

/** The id of the error that using it gives. */
export function experimentOf(entity: Entity): string | null | undefined {
  return entity.attribute(EXPERIMENTAL)?.firstString;
}

/** Each use is an error until its diagnostic is suppressed, so another id breaks those who had done that. */
export function experimentChange(old: Entity, fresh: Entity): string | false {
  const [was, is] = [old, fresh].map(experimentOf);
  return is !== undefined && is !== was && `it became experimental, so using it is error ${is}`;
}

export function conditionChanges(old: Entity, fresh: Entity): string[] {
  const [was, is] = [old, fresh].map(({ attributes }) =>
    attributes.filter(({ typeName }) => typeName === CONDITIONAL).map(({ firstString }) => firstString),
  );
  const isNarrower = is.length > 0 && (was.length === 0 || was.some((symbol) => !is.includes(symbol)));
  return isNarrower ? [`calls of it are now left out unless ${is.join(' or ')} is defined`] : [];
}

/** Its own or a base class's. Null for what is no attribute class. */
function usageOf(def: TypeDef | null | undefined): AttributeUsage | null {
  if (!def) return null;
  const attribute = def.attribute(ATTRIBUTE_USAGE);
  if (attribute === null)
    return def.fullName === 'System.Attribute' ? { targets: -1, allowsMany: false, isInherited: true } : usageOf(def.baseType?.def);
  const setting = (wanted: string): unknown => attribute.named.find(({ name }) => name === wanted)?.value;
  return {
    targets: Number(attribute.args[0]?.value ?? -1),
    allowsMany: setting('AllowMultiple') === true,
    isInherited: setting('Inherited') !== false,
  };
}

export function usageChanges(old: TypeDef, fresh: TypeDef): (string | false)[] {
  const [was, is] = [usageOf(old), usageOf(fresh)];
  if (was === null || is === null) return [];
  const [lost, kept] = [was.targets & ~is.targets, is.targets].map((bits) => TARGETS.split(' ').filter((_, bit) => bits & (1 << bit)));
  return [
    lost.length > 0 &&
      (lost.length > kept.length ? `it is now valid only on ${kept.join(', ')}` : `it is no longer valid on ${lost.join(', ')}`),
    was.allowsMany && !is.allowsMany && 'it can no longer be given more than once',
    was.isInherited && !is.isInherited && 'it is no longer inherited',
  ];
}

/** Whether a struct holds no reference, given type arguments that hold none. */
export function canBeUnmanaged(type: Type, depth = 0): boolean {
  if (type.isPointer || type.parameter !== null || isPrimitiveCode(type.code)) return true;
  if (!type.def?.isValueType || depth > MAX_STRUCT_DEPTH) return false;
  return type.def.fields.every((field) => field.isStatic || canBeUnmanaged(type.member(field).type, depth + 1));
}

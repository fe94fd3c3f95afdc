// The renamed fields behind automatic properties and events, renamed anonymous types, and the compiler's data.

import { backingFieldName, FIXED_ELEMENT } from '../../compiler/names/members.ts';
import { RESTORED_NAMES } from '../../compiler/names/restored.ts';
import { ANONYMOUS_PREFIX } from '../../compiler/names/types.ts';
import { helperWithShapeOf } from '../../compiler/shapes/helpers.ts';
import { isAutomaticAccessor } from '../../emit/declarations/accessor-shapes.ts';
import { FIXED_BUFFER } from '../../emit/declarations/plan.ts';
import { Access, TypeFlags } from '../../metadata/flags.ts';
import { rowOf } from '../../metadata/schema.ts';
import { Event, Field, type Method, type Property } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { isUnreadable } from '../unreadable.ts';
import type { Code, Step } from './code.ts';
import { isPlainField, slotName } from './declarations.ts';
import type { Evidence } from './evidence.ts';
import type { Spellings } from './spelling.ts';

/** As in `{{ Name = {0}, Age = {1} }}`. */
const FORMATTED_NAME = /[{,] ([^ ,{}]+) = \{\d+\}/g;

function fieldBehind(code: Code, member: Property | Event): Field | null {
  const accessors = (member instanceof Event ? [member.adder, member.remover] : [member.getter, member.setter]).filter(
    (one) => one !== null,
  );
  const field = accessors.length > 0 ? code.stepsOf(accessors[0]).find((step) => step.member instanceof Field)?.member : null;
  if (!(field instanceof Field) || field.declaring !== member.declaring || field.type !== member.type) return null;
  if (member instanceof Event) {
    const exchanges = (accessor: Method): boolean => code.stepsOf(accessor).some((step) => step.member?.name === 'CompareExchange');
    return accessors.every(exchanges) ? field : null;
  }
  if (member.getter === null || member.isIndexer || !accessors.every((accessor) => isAutomaticAccessor(accessor, field))) return null;
  // Elsewhere, the compiler names the field only in the members that it gives a record, and in a constructor. There, once the base's
  // constructor has run, it uses the setter if there is one.
  const followsBaseCall = ({ method, index }: Step): boolean =>
    code.stepsOf(method).some((step) => step.index < index && step.op === 'call' && step.member?.name === '.ctor');
  const isAllowed = (step: Step): boolean => {
    const { method } = step;
    if (accessors.includes(method) || (method.declaring === field.declaring && method.isCompilerGenerated)) return true;
    const isInitial = method.declaring === field.declaring && (method.isConstructor || method.isStaticConstructor);
    return isInitial && (member.setter === null || field.isCompilerGenerated || !followsBaseCall(step));
  };
  return code.usesOf(field).every(isAllowed) && (member.setter !== null || field.isReadOnly) ? field : null;
}

export function nameBackingFields(
  evidence: Evidence,
  code: Code,
  def: TypeDef,
  isKept: (token: number) => boolean,
  spellings: Spellings,
): void {
  for (const member of [...def.properties, ...def.events]) {
    const field = fieldBehind(code, member);
    if (field?.access !== Access.Private || !evidence.isDisguised(field) || isKept(field.token) || spellings.has(field.token)) continue;
    // The name of a field is part of the serialized form of its type.
    if (def.flags & TypeFlags.Serializable && !isUnreadable(field.name)) continue;
    if (!field.isCompilerGenerated && !isPlainField(field)) continue;
    spellings.set(field.token, (names) => (member instanceof Event ? names.of(member) : backingFieldName(names.of(member))));
  }
}

/** The attribute on a fixed buffer says what its type is, so no obfuscator can hide that. */
export function nameFixedBuffers(def: TypeDef, isKept: (token: number) => boolean, spellings: Spellings): void {
  for (const field of def.fields) {
    const buffer = field.type.def;
    if (buffer?.declaring !== def || buffer.fields.length !== 1 || buffer.methods.length > 0 || !field.hasAttribute(FIXED_BUFFER)) continue;
    if (isKept(buffer.token) || isKept(buffer.fields[0].token)) continue;
    spellings.set(buffer.token, (names) => RESTORED_NAMES.fixedBuffer(names.of(field)));
    spellings.set(buffer.fields[0].token, FIXED_ELEMENT);
  }
}

/** `ToString` still has the names of the properties. Gives them, or null if they are not all there. */
export function nameAnonymousType(code: Code, def: TypeDef, spellings: Spellings): string[] | null {
  const format = def.methods
    .filter((method) => slotName(method) === 'ToString')
    .flatMap((method) => code.stepsOf(method).filter(({ op }) => op === 'ldstr'));
  const text = format.length === 1 ? def.module.metadata.userString(format[0].value) : '';
  const names = [...text.matchAll(FORMATTED_NAME)].map(([, name]) => name);
  const { fields, methods } = def;
  if (names.length !== fields.length || new Set(names).size !== names.length) return null;
  spellings.set(def.token, `${ANONYMOUS_PREFIX}${rowOf(def.token)}`);
  for (const [i, { token }] of fields.entries()) spellings.set(token, RESTORED_NAMES.anonymousField(names[i]));
  for (const method of methods) {
    const name = names[fields.findIndex((field) => code.usesOf(field).some((step) => step.method === method))];
    if (method.isConstructor) for (const { token, index } of method.parameters) spellings.set(token, names[index]);
    else spellings.set(method.token, method.isVirtual ? slotName(method) : `get_${name}`);
    if (method.property) spellings.set(method.property.token, name);
  }
  spellings.delete(0);
  return names;
}

export function nameDataHolder(def: TypeDef, spellings: Spellings): void {
  spellings.set(def.token, RESTORED_NAMES.dataHolder);
  for (const { token } of def.nestedTypes) spellings.set(token, RESTORED_NAMES.dataType(rowOf(token)));
  for (const method of def.methods) spellings.set(method.token, helperWithShapeOf(method) ?? method.name);
}

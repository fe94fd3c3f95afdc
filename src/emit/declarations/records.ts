// `record R(int X);` is lowered to a class with a constructor, a property for each parameter, `Deconstruct`, a copy
// constructor, `<Clone>$`, `EqualityContract`, `ToString`, `PrintMembers`, and the members for equality.

import { isBackingFieldName } from '../../compiler/names/members.ts';
import { isRecordAsCompiled, isRecordMemberAsCompiled } from '../../compiler/shapes/records.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import type { Context } from '../../ir/context.ts';
import { Access } from '../../metadata/flags.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { type Field, type Member, Method, Property } from '../../symbols/members.ts';
import { NO_TYPES, type Type } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeLists, Implied } from './attributes.ts';
import { isWrittenAsInit } from './init-or-set.ts';
import { sameSyntax } from './initializers.ts';
import { hidingWord } from './modifiers.ts';
import { planOf } from './plan.ts';
import { requiredWord } from './properties.ts';
import { declaredType } from './signatures.ts';

const CLONE = '<Clone>$';
const SYNTHESIZED = new Set(['.ctor', 'Deconstruct', 'Equals', 'GetHashCode', 'PrintMembers', 'ToString', 'get_EqualityContract']);

export class RecordShape {
  /** The members that the compiler will write again. */
  readonly synthesized = new Set<Member>();
  /** Synthesized only for a primary constructor. */
  readonly deconstruct: Method | null = null;
  private readonly def: TypeDef;

  constructor(def: TypeDef) {
    this.def = def;
    for (const method of def.methods) {
      if (!this.isSynthesized(method)) continue;
      if (method.name === 'Deconstruct') this.deconstruct = method;
      else this.synthesized.add(method.property ?? method);
    }
  }

  isCopyConstructor(method: Method): boolean {
    return (
      !this.def.isValueType && method.isConstructor && method.parameterTypes.length === 1 && method.parameterTypes[0] === this.def.type
    );
  }

  isPositional({ parameters, parameterTypes }: Method): boolean {
    const { deconstruct } = this;
    if (deconstruct?.parameters.length !== parameters.length) return false;
    const given = membersReadBy(deconstruct);
    return parameters.every(
      ({ name }, i) =>
        name === given[i]?.name &&
        name === deconstruct.parameters[i].name &&
        parameterTypes[i].withoutRef === deconstruct.parameterTypes[i].withoutRef,
    );
  }

  /** Whether a constructor that is not positional would, as the primary one, declare another property or `Deconstruct`. */
  wouldGainMembers({ parameters }: Method): boolean {
    const isDeclared = (name: string): boolean => {
      let type: Type | null = this.def.type;
      while (type?.def?.membersNamed(name).length === 0 && !type.def.isMissing) type = type.baseType;
      return type !== null;
    };
    return this.deconstruct !== null || !parameters.every(({ name }) => isDeclared(name));
  }

  private isSynthesized(method: Method): boolean {
    const { name, parameterTypes } = method;
    if (name === CLONE) return true;
    if (name === 'op_Equality' || name === 'op_Inequality') return parameterTypes.every((type) => type === this.def.type);
    if (!SYNTHESIZED.has(name) || (method.isConstructor && !this.isCopyConstructor(method))) return false;
    // No author may override `Equals`, and none can name a backing field; C# 9 left its own members unmarked.
    const isMarked = method.isCompilerGenerated || (name === 'Equals' && method.isOverride) || readsBackingField(method);
    return isMarked && isRecordMemberAsCompiled(method);
  }
}

const READS: readonly Opcode[] = [Opcode.Ldfld, Opcode.Ldflda, Opcode.Call, Opcode.Callvirt];

/** The properties, fields and methods that a method reads or calls, in order. */
export function membersReadBy(method: Method): Member[] {
  const members: Member[] = [];
  for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
    if (!READS.includes(il.opcode)) continue;
    const member = method.module.member(il.operand, NO_TYPES, NO_TYPES);
    members.push(member instanceof Method ? (member.definition.property ?? member) : member.definition);
  }
  return members;
}

function readsBackingField(method: Method): boolean {
  if (!method.hasBody) return false;
  for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
    if (il.opcode === Opcode.Ldfld && isBackingFieldName(method.module.field(il.operand, NO_TYPES, NO_TYPES).name)) return true;
  }
  return false;
}

/** The first compilers of C# 10 marked none of a record struct's members, but only theirs can read a backing field. */
function isUnmarkedRecordStruct(def: TypeDef): boolean {
  const has = (name: string, count: number): boolean => def.methodsNamed(name).filter(isRecordMemberAsCompiled).length === count;
  if (!has('PrintMembers', 1) || !has('op_Equality', 1) || !has('op_Inequality', 1) || !has('Equals', 2)) return false;
  return has('ToString', 1) && has('GetHashCode', 1) && def.methodsNamed('Equals').some(readsBackingField);
}

/** A trimmer may have removed any one of the members that give a record away. */
export function recordShapeOf({ settings }: Context, def: TypeDef): RecordShape | null {
  if (!settings.raises('records')) return null;
  const isGenerated = (name: string): boolean => def.methodsNamed(name).some((method) => method.isCompilerGenerated);
  const isRecord = def.isValueType
    ? settings.version >= LanguageVersion.CSharp10 &&
      (isGenerated('PrintMembers') || (isGenerated('op_Equality') && isGenerated('op_Inequality')) || isUnmarkedRecordStruct(def))
    : def.methodsNamed(CLONE).length > 0 || isGenerated('get_EqualityContract');
  return isRecord && isRecordAsCompiled(def) ? new RecordShape(def) : null;
}

/**
 * The properties that the parameters of a record's primary constructor declare, by parameter index.
 * The compiler puts those first, so one that follows any other field must be written out to keep its place.
 */
export function positionalProperties(scope: FileScope, primary: Method, copies: ReadonlyMap<Field, number>): Map<number, Property> {
  const def = primary.declaring;
  const plan = planOf(scope.context, def);
  const found = new Map<number, Property>();
  let previous = -1;
  for (const field of def.fields) {
    const index = copies.get(field) ?? -1;
    const property = plan.ownerOf(field);
    if (index <= previous || !(property instanceof Property) || property.name !== primary.parameters[index].name) break;
    const isPlain = (accessor: Method | null): boolean =>
      accessor?.access === Access.Public &&
      plan.isAutomatic(accessor) &&
      (!accessor.isVirtual || (accessor.isFinal && !accessor.isOverride)) &&
      attributeLists(scope, accessor, Implied.Generated).length === 0;
    const { getter, setter } = property;
    if (!isPlain(getter) || !setter || !isPlain(setter) || isWrittenAsInit(scope, setter) !== (!def.isValueType || def.isReadOnly)) break;
    const { parameters, parameterTypes } = primary;
    const parameterType = declaredType(scope, parameters[index], parameterTypes[index], primary);
    if (!sameSyntax(declaredType(scope, property, property.type, def), parameterType)) break;
    if (requiredWord(scope, property) !== '' || hidingWord(property, def) !== '') break;
    found.set(index, property);
    previous = index;
  }
  return found;
}

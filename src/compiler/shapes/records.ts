// The members that the compiler writes for a record, from C# 9 on.

import type { Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { APPEND, COMPARER, FIELD_HASH, OR_FALSE, OR_TRUE, readsEveryField, spellsOnly, TEXT } from './anonymous-types.ts';
import { isStub, matches, OBJECT_CONSTRUCTOR, unlessDamaged, wordsOf } from './words.ts';

/** Before the name of a method of the record or of its base. */
const CALL = 'call:(@::)?';
const SAME_FIELD = `${COMPARER} this ldfld:@ a1 ldfld:@ call:EqualityComparer::Equals`;
const SAME_CONTRACT = 'a1 brfalse:# this call:get_EqualityContract a1 call:get_EqualityContract call:Type::op_Equality';
const CONTRACT_HASH = `${COMPARER} this call:get_EqualityContract call:EqualityComparer::GetHashCode`;
const MEMBER = `this (${CALL}get_@|ldflda?:(@::)?@)`;
const PRINTED = `${MEMBER}( ldobj)?( =v# &v#)?( box| constrained. call:Object::ToString| call:@::ToString)?`;

/** No author may declare these, so a record with another body for one is written as a plain type. */
const FIXED = new Map([
  ['<Clone>$', '|this newobj:.ctor ret'],
  ['op_Equality', `&a1 a2 call:Equals ret|a1 a2 beq:9 a1 brfalse:5 a1 a2 call:Equals${OR_FALSE}${OR_TRUE} ret`],
  ['op_Inequality', 'a1 a2 call:op_Equality 0 ceq ret'],
  ['Equals', `this a1( isinst:own)? call:(Object::)?Equals ret|a1 isinst:own brfalse:6 this a1 unbox.any call:Equals${OR_FALSE} ret`],
]);

const REPLACEABLE = new Map([
  ['.ctor', `(${OBJECT_CONSTRUCTOR}|this a1 ${CALL}.ctor)( this a1 ldfld:(@) stfld:\\4)* ret`],
  ['Deconstruct', `(a# ${MEMBER} (stind.@|stobj) )+ret`],
  [
    'Equals',
    `1 ret|(this a1 beq:# )?(${SAME_CONTRACT}|this a1 ${CALL}Equals|${SAME_FIELD})( brfalse:# ${SAME_FIELD})*${OR_FALSE}${OR_TRUE} ret`,
  ],
  ['GetHashCode', `(0|${CONTRACT_HASH}|this ${CALL}GetHashCode|${FIELD_HASH})( -1521134295 mul ${FIELD_HASH} add)* ret`],
  [
    'PrintMembers',
    `0 ret|this a1 ${CALL}PrintMembers ret|(call:RuntimeHelpers::EnsureSufficientExecutionStack )?` +
      `(this a1 ${CALL}PrintMembers (=v# v# )?brfalse:5 )?(a1 (${TEXT}|${PRINTED}) ${APPEND} )+1 ret`,
  ],
  [
    'ToString',
    `newobj:StringBuilder::.ctor =v0( v0 ${TEXT} ${APPEND})+ this v0 ${CALL}PrintMembers (=v1 v1 )?(brfalse:5|pop) v0 (32|"_") ${APPEND} ` +
      `v0 (125|"}") ${APPEND} v0 call:(Object|StringBuilder)::ToString ret`,
  ],
  ['get_EqualityContract', 'ldtoken:own call:Type::GetTypeFromHandle ret'],
]);

function isFixed({ name, parameterTypes, isOverride, declaring }: Method): boolean {
  if (name === 'Equals') return isOverride && parameterTypes[0] !== declaring.type;
  return FIXED.has(name) && parameterTypes.every((type) => type === declaring.type);
}

/** The names that a method puts in its text: the type's, or that of each member which it reads. */
function namesIn({ name, declaring }: Method, words: string): string[] {
  if (name === 'ToString') return [declaring.name.replace(/^<[^>]*>F[0-9A-F]+__/, '')];
  return name === 'PrintMembers' ? (words.match(/(?<=:get_|ldflda?:)[^ :]+(?= )/g) ?? []) : [];
}

/** Whether the compiler would write this very body for the member of a record. */
export function isRecordMemberAsCompiled(method: Method): boolean {
  return unlessDamaged(() => {
    const { name, declaring } = method;
    const words = wordsOf(method);
    if (isStub(method, words)) return true;
    if (isFixed(method)) return matches(words, FIXED.get(name));
    const coversFields = name === '.ctor' || name === 'Equals' || name === 'GetHashCode';
    return (
      matches(words, REPLACEABLE.get(name)) &&
      (!coversFields || readsEveryField(words, declaring)) &&
      spellsOnly(words, namesIn(method, words))
    );
  });
}

const verdicts = new WeakMap<TypeDef, boolean>();

/** Whether a type that looks like a record can be declared as one, which its base must allow too. */
export function isRecordAsCompiled(def: TypeDef): boolean {
  if (def.isMissing || def.module !== def.module.system.main) return true;
  let verdict = verdicts.get(def);
  if (verdict === undefined) {
    const base = def.baseType?.def;
    const isBaseSound = !base || base.methodsNamed('<Clone>$').length === 0 || isRecordAsCompiled(base);
    verdict = isBaseSound && def.methods.every((method) => !FIXED.has(method.name) || !isFixed(method) || isRecordMemberAsCompiled(method));
    verdicts.set(def, verdict);
  }
  return verdict;
}

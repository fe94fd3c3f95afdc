// The members of an anonymous type, as Roslyn, the C# compiler before it and mcs write them. Each goes through all the fields in order.

import type { Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { isStub, matches, OBJECT_CONSTRUCTOR, wordsOf } from './words.ts';

export const COMPARER = 'call:EqualityComparer::get_Default';
export const FIELD_HASH = `${COMPARER} this ldfld:@ call:EqualityComparer::GetHashCode`;
export const TEXT = '"[^ ]*"';
export const APPEND = 'call:StringBuilder::Append pop';
/** How the code for `a || (b && c)` ends: each constant is returned at once, or first jumps to a shared `ret`. */
export const OR_FALSE = '( (ret|br:#) 0)*';
export const OR_TRUE = '( (ret|br:#) 1)?';

const SAME_FIELD = `${COMPARER} this ldfld:@ v0 ldfld:@ call:EqualityComparer::Equals`;
const TO_STRING = 'constrained. call:Object::ToString';
const UNLESS_NULL = `=v# &v# (v#|dup ldobj|&v# initobj v# box brtrue:10 ldobj =v# &v# v#) box brtrue:4 pop ldnull br:3 ${TO_STRING}`;
const MONO_PART = `${TEXT}|this ldfld:@ box brfalse:8 this ldfld:@ =v# &v# ${TO_STRING} br:2 ldsfld:String::Empty`;

const SHAPES = new Map([
  ['Equals', `a1 isinst:own( =v0( this v0 beq:#)? v0)?(( brfalse:# ${SAME_FIELD})+${OR_FALSE}| ldnull (cgt.un|ceq 0 ceq))${OR_TRUE} ret`],
  [
    'GetHashCode',
    `#( # mul ${FIELD_HASH} add)* ret|# =v0( # v0 mul ${FIELD_HASH} add =v0)* # v0 mul ${FIELD_HASH} add ret|` +
      `#( ${FIELD_HASH} xor # mul)* =v0( v0 v0 # (shl add|shr xor)( =v0)?)+ ret`,
  ],
  [
    'ToString',
    `${TEXT} ret|ldnull ${TEXT} # newarr( dup # this ldfld:@ (${UNLESS_NULL}|box) stelem.ref)+ call:String::Format ret|` +
      `newobj:StringBuilder::.ctor =v0( v0 (${TEXT}|this ldfld:@ box) ${APPEND})+ v0 call:(Object|StringBuilder)::ToString ret|` +
      `(# newarr( dup # (${MONO_PART}) stelem.ref)+|(${MONO_PART})( (${MONO_PART}))*) call:String::Concat ret`,
  ],
]);

export function hasAnonymousName({ name, declaring }: TypeDef): boolean {
  return declaring === null && /^<>(?:f__AnonymousType|__AnonType)/.test(name);
}

/** Whether the words load each instance field of a type, in order. */
export function readsEveryField(words: string, { fields }: TypeDef): boolean {
  const read = (words.match(/(?<=ldfld:)\S+/g) ?? []).filter((name, i, all) => name !== all[i - 1]);
  const own = fields.filter((field) => !field.isStatic);
  return read.length === own.length && own.every(({ name }, i) => name === read[i]);
}

/** Whether the strings among the words are these names, with nothing else but the punctuation of `{ A = {0}, B = {1} }`. */
export function spellsOnly(words: string, names: readonly string[]): boolean {
  const bare = (text: string): string => text.replace(/\{\d+\}|[{}=,_"]/g, '');
  return bare((words.match(/"\S*"/g) ?? []).join('')) === bare(names.join(''));
}

export function isAnonymousMember(method: Method): boolean {
  const { name, declaring } = method;
  const { fields } = declaring;
  const words = wordsOf(method);
  if (isStub(method, words)) return true;
  if (method.isConstructor)
    return words === `${OBJECT_CONSTRUCTOR}${fields.map((field, i) => ` this a${i + 1} stfld:${field.name}`).join('')} ret`;
  if (name.startsWith('get_')) return words.replace('>i__Field', '>') === `this ldfld:<${name.slice('get_'.length)}> ret`;
  const names = name === 'ToString' ? fields.map((field) => field.name.slice(1, field.name.lastIndexOf('>'))) : [];
  return matches(words, SHAPES.get(name)) && readsEveryField(words, declaring) && spellsOnly(words, names);
}

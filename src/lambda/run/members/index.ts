// Finds the JavaScript for a bound member. This is all that generated code can call.

import { TYPE_KEYWORDS } from '../../../csharp/print/words.ts';
import { Known } from '../../../symbols/known.ts';
import { Field, type Method } from '../../../symbols/members.ts';
import { NO_TYPES, type Type, TypeKind } from '../../../symbols/type.ts';
import { madeText, scanned } from '../budget.ts';
import { UnsupportedError } from '../errors.ts';
import { isUserType, memoize, partNamesOf } from '../types.ts';
import type { Fn } from '../values.ts';
import { CHARS } from './chars.ts';
import { COLLECTIONS } from './collections.ts';
import { CONVERSIONS } from './convert.ts';
import { ENUMERABLE } from './enumerable.ts';
import type { Run, Typed, Use } from './library.ts';
import { MATH } from './math.ts';
import { OBJECTS } from './objects.ts';
import { STRINGS } from './strings.ts';
import { TIME } from './time.ts';
import { compositeMember, userMember, userSetter } from './user-types.ts';

export interface NullCheck {
  /** Among the operands, where a receiver counts. */
  readonly index: number;
  /** The parameter's name; null for the receiver. */
  readonly name: string | null;
  readonly isDelegate: boolean;
}

export interface Implementation {
  readonly run: Run;
  readonly nullChecks: readonly NullCheck[];
}

interface Slot {
  readonly types: readonly string[];
  readonly isOptional: boolean;
  readonly takesNull: boolean;
}

interface Overload {
  /** Null for a property or a field. */
  readonly slots: readonly Slot[] | null;
  readonly entry: Run | Typed;
}

const overloadsByOwner = new Map<string, Map<string, Overload[]>>();

function slotOf(pattern: string): Slot {
  const isOptional = pattern.startsWith('[');
  const inner = isOptional ? pattern.slice(1, -1) : pattern;
  return { types: inner.replace('?', '').split('|'), isOptional, takesNull: inner.endsWith('?') };
}

function overloadsOf(owner: string): Map<string, Overload[]> {
  let byName = overloadsByOwner.get(owner);
  if (byName !== undefined) return byName;
  byName = new Map();
  for (const [owners, members] of [OBJECTS, STRINGS, CHARS, MATH, CONVERSIONS, TIME, COLLECTIONS, ENUMERABLE].flatMap(Object.entries)) {
    if (!owners.split(' ').includes(owner)) continue;
    for (const [key, entry] of Object.entries<Run | Typed>(members)) {
      const [names, list] = key.split(/[()]/);
      const slots = list === undefined ? null : list === '' ? [] : list.split(', ').map(slotOf);
      for (const name of names.split('|')) byName.set(name, [...(byName.get(name) ?? []), { slots, entry }]);
    }
  }
  overloadsByOwner.set(owner, byName);
  return byName;
}

/** A query runs in memory, so its types stand for those of `Enumerable`. */
function nameOf(type: Type): string {
  if (type.kind === TypeKind.Array) return `${nameOf(type.element)}[]`;
  if (type.def === null) return type.parameter ? 'T' : `ref ${type.element}`;
  if (type.known === Known.ExpressionOfT) return nameOf(type.args[0]);
  return TYPE_KEYWORDS.get(type.known) ?? type.def.name.replace('Queryable', 'Enumerable');
}

function isCulture(type: Type): boolean {
  return type.def?.fullName === 'System.IFormatProvider' || type.def?.fullName === 'System.Globalization.CultureInfo';
}

function fits(slots: readonly Slot[], types: readonly Type[]): boolean {
  const takes = ({ types: names, isOptional }: Slot, i: number): boolean =>
    i >= types.length ? isOptional : !types[i].isByRef && !types[i].isPointer && (names[0] === '*' || names.includes(nameOf(types[i])));
  return types.length <= slots.length && slots.every(takes);
}

function refuse(member: Method | Field): never {
  const isCall = !(member instanceof Field) && (member.property === null || member.property.isIndexer);
  const name = member instanceof Field ? member.name : (member.property?.name ?? member.name);
  const owner = member.declaring.fullName.replace(/`\d+/g, '');
  const list = isCall ? `(${member.parameterTypes.map((type) => (type.args.length > 0 ? type : nameOf(type))).join(', ')})` : '';
  throw new UnsupportedError(name === '.ctor' ? `new ${owner}${list}` : `${owner}.${name}${list}`);
}

function useOf(member: Method | Field): Use {
  const { owner } = member;
  if (member instanceof Field) return { name: member.name, owner, result: member.type, parameters: NO_TYPES, typeArguments: NO_TYPES };
  const { isConstructor, parameterTypes, typeArguments } = member;
  const name = isConstructor ? 'new' : isData(member) ? member.name.slice('get_'.length) : member.name;
  const parameters = parameterTypes.filter((type) => !isCulture(type));
  return { name, owner, result: isConstructor ? owner : member.returnType, parameters, typeArguments };
}

function isData(member: Method | Field): boolean {
  return member instanceof Field || (member.isSpecialName && member.name.startsWith('get_') && member.parameterTypes.length === 0);
}

/** These take the same time for a string of any length. */
const INSTANT = /^(Length|get_Chars|IsNullOrEmpty|op_Implicit|Empty)$/;

/** A member that works on text pays for what it reads and what it makes. Collections only pass text along. */
function payingForText({ name, owner, parameters, result }: Use, run: Run): Run {
  const hasText = [owner, result, ...parameters].some(({ known }) => known === Known.String || known === Known.Object);
  if (!hasText || INSTANT.test(name) || /^System\.(Linq|Collections)\b/.test(owner.def?.namespace ?? '')) return run;
  return (...args) => {
    for (const arg of args) if (typeof arg === 'string') scanned(arg);
    const value = run(...args);
    return typeof value === 'string' ? madeText(value) : value;
  };
}

export const implementationOf = memoize((member: Method | Field): Implementation => {
  const use = useOf(member);
  const { owner } = member;
  const hasReceiver = !member.isStatic && member.name !== '.ctor';
  const nullChecks: NullCheck[] = hasReceiver && !owner.isValueType ? [{ index: 0, name: null, isDelegate: false }] : [];
  if (isUserType(owner)) return { run: userMember(member, use, isData(member)) ?? refuse(member), nullChecks };
  const part = partNamesOf(owner) && !member.isStatic ? compositeMember(use) : null;
  if (part) return { run: part, nullChecks };

  const declared = member instanceof Field ? NO_TYPES : member.signature.parameterTypes;
  const kept = [...declared.keys()].filter((i) => !isCulture(declared[i]));
  const types = kept.map((i) => declared[i]);
  const ownerName = owner.isDelegate ? 'delegate' : member.declaring.fullName.replace(/^System\.(?:Collections\.Generic\.|Linq\.)?/, '');
  const matches = ({ slots }: Overload): boolean => (slots === null ? isData(member) : !isData(member) && fits(slots, types));
  const { slots, entry } =
    overloadsOf(ownerName).get(use.name)?.find(matches) ??
    (hasReceiver ? overloadsOf('Object').get(use.name)?.find(matches) : null) ??
    refuse(member);
  const run = payingForText(use, (typeof entry === 'function' ? entry : entry.make(use)) ?? refuse(member));
  if (member instanceof Field) return { run, nullChecks };

  const offset = Number(hasReceiver);
  for (const [slot, i] of kept.entries()) {
    const type = declared[i];
    if (!type.isReferenceType || slots?.[slot].takesNull || type.def?.name.endsWith('Comparer')) continue;
    nullChecks.push({
      index: i + offset,
      name: member.parameters[i].name,
      isDelegate: type.isDelegate || type.known === Known.ExpressionOfT,
    });
  }
  if (kept.length === declared.length) return { run, nullChecks };
  return { run: (...args) => (run as Fn)(...args.filter((_, i) => i < offset || kept.includes(i - offset))), nullChecks };
});

/** Sets a member in an object initializer. */
export function setterOf(member: Method | Field, name: string): Run {
  return userSetter(member.owner, name) ?? refuse(member);
}

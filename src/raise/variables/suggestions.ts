// Guesses what the author called a variable, from where its value comes from and from its type.

import type { Local } from '../../ir/body.ts';
import { type Node, Op } from '../../ir/node.ts';
import { isIntegerCode, isPrimitiveCode, Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';

import { partName } from '../operators/part-names.ts';

const COUNTERS = ['i', 'j', 'k', 'm', 'n'];
const NAME = /^[a-z]\w*$/;
const SAYS_NOTHING =
  /^(?:.{0,2}|.*\d|values?|item|obj[AB]?|str[AB]?|args?|left|right|other|first|second|source|collection|condition|argument|object|this|self)$/;
const VERBS =
  /^(?:Get|Create|Read|Parse|Find|Build|Make|Compute|Calculate|Load|Resolve|Rent|To|As)(?=[A-Z])(?:(?:Or[A-Z][a-z]+|As)(?=[A-Z]))?/;
const BY_TYPE: Readonly<Partial<Record<Known, string>>> = {
  [Known.Boolean]: 'flag',
  [Known.Char]: 'c',
  [Known.Byte]: 'b',
  [Known.String]: 'text',
  [Known.Object]: 'obj',
  [Known.IntPtr]: 'ptr',
  [Known.Decimal]: 'num',
  [Known.ReadOnlySpan]: 'span',
  [Known.KeyValuePair]: 'pair',
  [Known.StringBuilder]: 'builder',
  [Known.IEnumerableOfT]: 'items',
};

/** `mention` is where it is first named and `user` the node that gives it its value there. Best first. */
export function suggestNames(local: Local, mention: Node | null, user: Node | null, purpose = ''): string[] {
  if (local.isCounter && isIntegerCode(local.type.known)) return COUNTERS;
  const fromUse = mention && user ? nameFromUse(mention, user) : '';
  const fromType = nameFromType(local.type);
  const isVague =
    isPlain(local.type.withoutRef.withoutNullable) || /^(array|span|items|list|dictionary|tuple|func|action|ptr)$/.test(fromType);
  const guesses = fromUse ? [fromUse, purpose] : isVague ? [purpose, fromType] : [fromType, purpose];
  const names = guesses.filter((name) => NAME.test(name));
  return names.length > 0 ? names : [NAME.test(fromType) ? fromType : 'value'];
}

/** What a variable is called by the parameter that it is passed to, or the member or `out` parameter that it is stored in. */
export function nameFromPurpose(mention: Node, user: Node): string {
  let name = '';
  if (user.op === Op.Assign && user.kids[1] === mention) name = nameFromValue(user.kids[0]);
  else if (user.op === Op.Return && isPlain(mention.type)) return 'result';
  else if ((user.op === Op.Call && !user.method.isSpecialName) || user.op === Op.New)
    name = camelCase(parameterName(user, user.kids.indexOf(mention)));
  return SAYS_NOTHING.test(name) ? '' : name;
}

function parameterName(call: Node, kid: number): string {
  return call.method.parameters[call.op === Op.Call && !call.method.isStatic ? kid - 1 : kid]?.name ?? '';
}

function nameFromUse(mention: Node, user: Node): string {
  if (user.op === Op.Catch) return 'ex';
  if (user.op === Op.Assign && user.kids[0] === mention) return nameFromValue(user.kids[1]);
  if (user.op === Op.Deconstruct) return camelCase(partName(user.kids[0], user.kids[1], mention));
  if (user.op === Op.Foreach && user.kids[1].op === Op.Tuple) return camelCase(partName(user.kids[1], user.kids[0], mention));
  if (user.op === Op.Foreach)
    return singular(nameFromValue(user.kids[0])) || (isPlain(mention.type) && mention.type.known !== Known.Char ? 'item' : '');
  if (user.op !== Op.Call && user.op !== Op.New) return '';
  const name = parameterName(
    user,
    user.kids.findIndex((kid) => kid.kids[0] === mention),
  );
  return (name === 'value' || name === 'result') && !isPlain(mention.type) ? '' : camelCase(name);
}

/** Whether the type's name says nothing of what a value is for. */
function isPlain(type: Type): boolean {
  return isPrimitiveCode(type.known) || type.known === Known.String || type.known === Known.Object || type.kind === TypeKind.Parameter;
}

function nameFromValue(value: Node): string {
  switch (value.op) {
    case Op.Field:
      return /^Item\d$|^Empty$/.test(value.field.name) ? '' : camelCase(value.field.name.replace(/^<(\w+)>.*|^[mst]?_/, '$1'));
    case Op.Property: {
      const name = value.method.name.slice(value.method.name.lastIndexOf('et_') + 3);
      if (value.method.property?.parameterTypes.length) return value.kids.length > 0 ? singular(nameFromValue(value.kids[0])) : '';
      return /^(Value|Current|Result|Instance|Default|Empty|Shared)$/.test(name) && !isPlain(value.type) ? '' : camelCase(name);
    }
    case Op.Call: {
      const name = value.method.name.replace(/Async$|Core$|Internal$/, '');
      if (/^(Last)?IndexOf/.test(name)) return 'index';
      if (value.type.known === Known.Boolean) return /^(Is|Has|Can|Should)[A-Z]/.test(name) ? camelCase(name) : '';
      const noun = VERBS.test(name) ? name.replace(VERBS, '').replace(/(?:From|For|By|With|Or|If)[A-Z].*/, '') : '';
      return /^(String|Int\d+|UInt\d+|Value|Boolean|Lower|Upper).*/.test(noun) ? '' : camelCase(noun);
    }
    case Op.Length:
      return 'length';
    case Op.Local:
      return '';
    case Op.Element:
      return singular(nameFromValue(value.kids[0]));
    case Op.Await:
    case Op.AddressOf:
    case Op.Deref:
    case Op.Convert:
    case Op.Coalesce:
    case Op.CoalesceAssign:
      return value.kids[0].op === Op.Call && value.kids[0].method.name === 'ConfigureAwait'
        ? nameFromValue(value.kids[0].kids[0])
        : nameFromValue(value.kids[0]);
    case Op.ConditionalAccess:
      return nameFromValue(value.kids[1]);
    default:
      return '';
  }
}

function nameFromType(type: Type): string {
  if (type.isByRef) return nameFromType(type.element);
  if (type.isPointer) return 'ptr';
  if (type.kind === TypeKind.Array) return isPlain(type.element) ? 'array' : plural(nameFromType(type.element));
  if (type.parameter) return camelCase(type.parameter.name.replace(/^T(?=[A-Z]|\d*$)\d*/, ''));
  const { known } = type.withoutNullable;
  const name = type.withoutNullable.def?.name ?? '';
  if (known >= Known.ValueTuple1 && known <= Known.ValueTuple8) return 'tuple';
  if (name.endsWith('Exception')) return 'ex';
  if (name.includes('Anon')) return 'anon';
  return BY_TYPE[known] ?? (isPrimitiveCode(known) ? 'num' : camelCase(name.replace(/^I(?=[A-Z][a-z])/, '')));
}

function camelCase(name: string): string {
  return name.replace(/^[A-Z]+(?![a-z])|^[A-Z]/, (capitals) => capitals.toLowerCase());
}

function singular(name: string): string {
  if (name === 'children') return 'child';
  if (name.endsWith('ies')) return `${name.slice(0, -3)}y`;
  if (/(?:ss|x|ch|sh)es$/.test(name)) return name.slice(0, -2);
  return /[^su]s$/.test(name) ? name.slice(0, -1) : '';
}

function plural(name: string): string {
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : /(?:s|x|ch|sh)$/.test(name) ? 'array' : `${name}s`;
}

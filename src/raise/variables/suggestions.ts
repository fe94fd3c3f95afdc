// Guesses what the author called a variable, from where its value comes from and from its type.

import { isBracketed } from '../../compiler/names/members.ts';
import type { Local } from '../../ir/body.ts';
import { parameterIndex } from '../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Assign, ConditionalAccess, Element, Foreach, Instance, Unary } from '../../ir/parts.ts';
import { isIntegerCode, isPrimitiveCode, Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { partName } from '../operators/part-names.ts';

const COUNTERS = ['i', 'j', 'k', 'm', 'n'];
const NAME = /^[a-z]\w*$/;
const SAY_NOTHING = wordSet(
  'value values item obj objA objB str strA strB arg args left right other first second source collection condition argument object this self',
);
const VAGUE_TYPES = wordSet('array span items list dictionary tuple func action ptr');
const VAGUE_PROPERTIES = wordSet('Value Current Result Instance Default Empty Shared');
const VAGUE_NOUN = /^(?:String|U?Int\d|Value|Boolean|Lower|Upper)/;
const SUFFIXES = ['Async', 'Core', 'Internal'];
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

function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.split(' '));
}

/** Names for a variable, best first. `mention` is where it is first named, and `user` is the node that gives it its value there. */
export function suggestNames(local: Local, mention: Node | null, user: Node | null, purpose = ''): string[] {
  if (local.isCounter && isIntegerCode(local.type.known)) return COUNTERS;
  const fromUse = mention && user ? nameFromUse(mention, user) : '';
  const fromType = nameFromType(local.type);
  const isVague = isPlain(local.type.withoutRef.withoutNullable) || VAGUE_TYPES.has(fromType);
  const best = fromUse || (isVague ? purpose : fromType);
  const other = isVague && !fromUse ? fromType : purpose;
  if (isName(best)) return isName(other) ? [best, other] : [best];
  return [isName(other) ? other : isName(fromType) ? fromType : 'value'];
}

function isName(guess: string): boolean {
  return guess !== '' && NAME.test(guess);
}

/** What a variable is called by the parameter that it is passed to, or the member or `out` parameter that it is stored in. */
export function nameFromPurpose(mention: Node, user: Node): string {
  let name = '';
  if (user.op === Op.Assign && user.kids[Assign.Value] === mention) name = nameFromValue(user.kids[Assign.Place]);
  else if (user.op === Op.Return && isPlain(mention.type)) return 'result';
  else if ((user.op === Op.Call && !user.operand.isSpecialName) || user.op === Op.New)
    name = camelCase(parameterName(user, user.kids.indexOf(mention)));
  return name.length <= 2 || SAY_NOTHING.has(name) || endsInDigit(name) ? '' : name;
}

function parameterName(call: NodeOf<Op.Call | Op.New>, kid: number): string {
  return call.operand.parameters[parameterIndex(call, kid)]?.name ?? '';
}

function nameFromUse(mention: Node, user: Node): string {
  if (user.op === Op.Catch) return 'ex';
  if (user.op === Op.Assign && user.kids[Assign.Place] === mention) return nameFromValue(user.kids[Assign.Value]);
  if (user.op === Op.Deconstruct) return camelCase(partName(user.kids[Assign.Place], user.kids[Assign.Value], mention));
  if (user.op === Op.Foreach && user.kids[Foreach.Variable].op === Op.Tuple)
    return camelCase(partName(user.kids[Foreach.Variable], user.kids[Foreach.Collection], mention));
  if (user.op === Op.Foreach)
    return (
      singular(nameFromValue(user.kids[Foreach.Collection])) || (isPlain(mention.type) && mention.type.known !== Known.Char ? 'item' : '')
    );
  if (user.op !== Op.Call && user.op !== Op.New) return '';
  const name = parameterName(
    user,
    user.kids.findIndex((kid) => kid.kids[AddressOf.Place] === mention),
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
      return nameFromField(value.operand.name);
    case Op.Property: {
      const name = value.operand.name.slice(value.operand.name.lastIndexOf('et_') + 3);
      if (value.operand.property?.parameterTypes.length)
        return value.kids.length > 0 ? singular(nameFromValue(value.kids[Instance.Receiver])) : '';
      return VAGUE_PROPERTIES.has(name) && !isPlain(value.type) ? '' : camelCase(name);
    }
    case Op.Call:
      return nameFromCall(value.operand.name, value.type);
    case Op.Length:
      return 'length';
    case Op.Local:
      return '';
    case Op.Element:
      return singular(nameFromValue(value.kids[Element.Array]));
    case Op.Await:
    case Op.AddressOf:
    case Op.Deref:
    case Op.Convert:
    case Op.Coalesce:
    case Op.CoalesceAssign:
      return value.kids[0].op === Op.Call && value.kids[0].operand.name === 'ConfigureAwait'
        ? nameFromValue(value.kids[Unary.Operand].kids[Instance.Receiver])
        : nameFromValue(value.kids[0]);
    case Op.ConditionalAccess:
      return nameFromValue(value.kids[ConditionalAccess.Access]);
    default:
      return '';
  }
}

function nameFromField(name: string): string {
  if (name === 'Empty' || (name.length === 5 && name.startsWith('Item') && endsInDigit(name))) return '';
  if (isBracketed(name)) return camelCase(name.replace(/^<(\w+)>.*/, '$1'));
  return camelCase(name.slice(name[0] === '_' ? 1 : name[1] === '_' && 'mst'.includes(name[0]) ? 2 : 0));
}

function nameFromCall(method: string, result: Type): string {
  let name = method;
  for (const suffix of SUFFIXES) if (method.endsWith(suffix)) name = method.slice(0, -suffix.length);
  if (name.startsWith('IndexOf') || name.startsWith('LastIndexOf')) return 'index';
  if (result.known === Known.Boolean) return /^(Is|Has|Can|Should)[A-Z]/.test(name) ? camelCase(name) : '';
  const verb = VERBS.exec(name);
  if (verb === null) return '';
  const rest = name.slice(verb[0].length);
  const end = rest.search(/(?:From|For|By|With|Or|If)[A-Z]/);
  const noun = end < 0 ? rest : rest.slice(0, end);
  return VAGUE_NOUN.test(noun) ? '' : camelCase(noun);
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
  return BY_TYPE[known] ?? (isPrimitiveCode(known) ? 'num' : camelCase(isInterfaceName(name) ? name.slice(1) : name));
}

function isCapital(code: number): boolean {
  return code >= 0x41 && code <= 0x5a;
}

function isSmall(code: number): boolean {
  return code >= 0x61 && code <= 0x7a;
}

function endsInDigit(name: string): boolean {
  const code = name.charCodeAt(name.length - 1);
  return code >= 0x30 && code <= 0x39;
}

function isInterfaceName(name: string): boolean {
  return name[0] === 'I' && isCapital(name.charCodeAt(1)) && isSmall(name.charCodeAt(2));
}

/** Puts the first word in lower case. The last of several capitals starts the next word, so `URLPath` becomes `urlPath`. */
function camelCase(name: string): string {
  let capitals = 0;
  while (isCapital(name.charCodeAt(capitals))) capitals++;
  if (capitals > 1 && isSmall(name.charCodeAt(capitals))) capitals--;
  return capitals === 0 ? name : name.slice(0, capitals).toLowerCase() + name.slice(capitals);
}

function singular(name: string): string {
  if (!name.endsWith('s')) return name === 'children' ? 'child' : '';
  if (name.endsWith('ies')) return `${name.slice(0, -3)}y`;
  if (/(?:ss|x|ch|sh)es$/.test(name)) return name.slice(0, -2);
  return /[^su]s$/.test(name) ? name.slice(0, -1) : '';
}

function plural(name: string): string {
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : /(?:s|x|ch|sh)$/.test(name) ? 'array' : `${name}s`;
}

// What a type suggests for a variable: its name, the short forms of that, and the plural of what it holds.

import { isPrimitiveCode, Known } from '../../../symbols/known.ts';
import { type Type, TypeKind } from '../../../symbols/type.ts';
import { Hint } from './candidates.ts';
import { camelCase, lastTwoWords, lastWord, plural, withoutLastWord, wordSet } from './words.ts';

export interface TypeNames {
  /** The type's own name as a variable's. Empty if that says nothing of what a value is for. */
  readonly full: string;
  /** The short form of it. */
  readonly short: string;
  readonly hints: readonly (readonly [name: string, hint: Hint])[];
}

const VAGUE: Readonly<Partial<Record<Known, string>>> = {
  [Known.Boolean]: 'flag',
  [Known.Char]: 'c',
  [Known.Byte]: 'b',
  [Known.String]: 'text',
  [Known.Object]: 'obj',
  [Known.IntPtr]: 'ptr',
};
const SHORT_FORMS = new Map([
  ['stringBuilder', 'sb'],
  ['cancellationTokenSource', 'cts'],
  ['taskCompletionSource', 'tcs'],
  ['ilGenerator', 'il'],
  ['keyValuePair', 'pair'],
  ['dictionaryEntry', 'entry'],
  ['valueTask', 'task'],
]);
/** Last words that mean something else alone: a `TimeSpan` is no span. */
const BOUND_WORDS = wordSet('span time offset point set code base impl core internal only like of by t ex ptr ref function');
/** Last words that say what a thing is, beside those in `-er` and `-or`. */
const TELLING_WORDS = wordSet(
  `context node entry result options settings stream handle state task command connection message request response attribute element
  document factory cache token scope item event exception status mode kind flags policy strategy service client transaction pattern
  collection table row column segment block group rule method field property value key list map queue stack buffer configuration`,
);
/** Collections whose names say only how they hold their elements. */
const CONTAINER =
  /^(?:readOnly|immutable|concurrent|sorted|linked|frozen|ordered|async|hash)?(list|array|enumerable|collection|set|span|memory|queue|stack|bag|dictionary)$/i;

const byType = new WeakMap<Type, TypeNames>();

/** Whether the type's name says nothing of what a value is for. */
export function isPlain(type: Type): boolean {
  return namesOfType(type).full === '';
}

export function namesOfType(type: Type): TypeNames {
  let names = byType.get(type);
  if (names === undefined) {
    names = describe(type);
    byType.set(type, names);
  }
  return names;
}

function vague(name: string): TypeNames {
  return { full: '', short: '', hints: [[name, Hint.Vague]] };
}

function describe(type: Type): TypeNames {
  const { known } = type;
  if (type.isByRef) return namesOfType(type.element);
  if (type.withoutNullable !== type) return namesOfType(type.withoutNullable);
  if (type.isPointer) return vague('ptr');
  if (type.kind === TypeKind.Array) return describeCollection('array', type.element);
  if (type.parameter) {
    if (/^T\d+$/.test(type.parameter.name)) return vague(`item${type.parameter.name.slice(1)}`);
    const name = camelCase(type.parameter.name.replace(/^T(?=[A-Z]|\d*$)/, ''));
    return name.length > 1 && name !== 'source' ? { full: name, short: name, hints: [[name, Hint.Type]] } : vague('value');
  }
  if (known >= Known.ValueTuple1 && known <= Known.ValueTuple8) return { full: '', short: '', hints: [['tuple', Hint.Container]] };
  if (VAGUE[known] !== undefined || isPrimitiveCode(known) || known === Known.Decimal) return vague(VAGUE[known] ?? 'num');
  const written = type.def?.name ?? '';
  const name = camelCase(written.replace(/^(?:I|FSharp)(?=[A-Z][a-z])|(?<=[a-z])(?:Base|Impl|\d)$/g, ''));
  if (written.includes('AnonymousType') || written.includes('AnonType')) return vague('anon');
  if (name === '') return vague(lastWord(written) || 'value');
  if (name === 'func' || name === 'action' || name === 'tuple') return vague(name);
  const container = type.args.length > 0 ? CONTAINER.exec(name)?.[1].toLowerCase() : undefined;
  return container === undefined
    ? describeNamed(name, type.baseType?.def?.name ?? '')
    : describeCollection(container, type.args[type.args.length - 1]);
}

function describeCollection(container: string, element: Type): TypeNames {
  const hints: [string, Hint][] = [];
  if (element.known === Known.Byte || element.known === Known.Char)
    hints.push([element.known === Known.Byte ? 'bytes' : 'chars', Hint.Container]);
  else if (container !== 'dictionary') {
    const { full, short } = namesOfType(element);
    hints.push([plural(full), full.length > 16 ? Hint.LongType : Hint.Elements]);
    if (short !== full && short.length > 3) hints.push([plural(short), Hint.ElementsWord]);
  } else hints.push([plural(namesOfType(element).short), Hint.Map]);
  const isTelling = container === 'queue' || container === 'stack' || container === 'span' || container === 'memory';
  const word = container === 'enumerable' || container === 'collection' ? 'items' : container;
  hints.push([word, isTelling ? Hint.Type : container === 'array' || word === 'items' ? Hint.Vague : Hint.Container]);
  return { full: '', short: '', hints };
}

function describeNamed(full: string, base: string): TypeNames {
  const word = lastWord(full);
  const two = lastTwoWords(full);
  const hints: [string, Hint][] = [[full, two === full ? Hint.Type : Hint.LongType]];
  if (two !== full) hints.push([two, Hint.TypeWords]);
  // A `ParameterExpression` is an `Expression`, and what sets it apart is the better name.
  if (word !== full && camelCase(base) === word) hints.push([withoutLastWord(full), Hint.Kind]);
  let short = SHORT_FORMS.get(full) ?? '';
  if (word === 'exception') short = 'ex';
  else if (word === 'args' || word === 'arguments') short = 'args';
  if (short !== '') hints.push([short, SHORT_FORMS.has(full) ? Hint.ShortForm : Hint.ShortWord]);
  else if (word === 'info' && withoutLastWord(full) === lastWord(withoutLastWord(full)) && word !== full) {
    short = withoutLastWord(full);
    hints.push([short, Hint.TellingTypeWord]);
  } else if (word === 'collection' && word !== full) {
    short = plural(lastWord(withoutLastWord(full)));
    hints.push([short, Hint.Elements]);
  } else if (word !== full && word.length > 1 && !BOUND_WORDS.has(word)) {
    short = word;
    hints.push([word, TELLING_WORDS.has(word) || /[eo]r$/.test(word) ? Hint.TellingTypeWord : Hint.TypeWord]);
  }
  return { full, short: short || full, hints };
}

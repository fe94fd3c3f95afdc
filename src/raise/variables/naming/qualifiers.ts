// Tells apart variables that would have the same name, by a word in place of a number: `leftType` and `rightType`.

import { TYPE_KEYWORDS } from '../../../csharp/print/words.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Element } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import type { Variable } from '../scopes.ts';
import { Action, readMethodName } from './methods.ts';
import { core, isIndexer, keyOf, nounOf } from './nouns.ts';
import { firstValue } from './suggestions.ts';
import { namesOfType } from './types.ts';
import { endsInDigit, joined, lastWord, singular, withoutLastWord, wordSet } from './words.ts';

const PUNCTUATION = new Map(
  Object.entries({
    ',': 'comma',
    '.': 'dot',
    ':': 'colon',
    ';': 'semicolon',
    '/': 'slash',
    '\\': 'backslash',
    ' ': 'space',
    '=': 'equals',
    '-': 'dash',
    '"': 'quote',
  }),
);
/** A name is no clearer for one of these before it. */
const SAY_NOTHING = wordSet('num text flag obj array list value values item items span ptr tuple this result instance length count');

/** What a value is read from says nothing of the value. */
const CARRIERS = wordSet('reader buffer bytes stream input data enumerator');

/** Versions of `name` with a word before it, best first. Some may be empty. */
export function qualifiedNames(variable: Variable, name: string): string[] {
  const words: string[] = [];
  const { user, subject, uses } = variable;
  const value = user.op === Op.Foreach ? user.kids[0] : subject.op === Op.Nop ? firstValue(variable) : subject;
  addWordsOf(value, words, name);
  for (const { operand, user: place } of uses) {
    const isIndex = (place.op === Op.Element || (place.op === Op.Property && isIndexer(place))) && place.kids[Element.Index] === operand;
    if (isIndex) words.push(singular(nounOf(place.kids[Element.Array])) || nounOf(place.kids[Element.Array]));
  }
  const { args, known } = variable.local.type;
  if (args.length > 0) words.push(namesOfType(args[args.length - 1]).short);
  if (user.op === Op.Pattern && (name === 'num' || name === 'value')) words.unshift(TYPE_KEYWORDS.get(known) ?? '');
  const noun = name === 'num' ? 'value' : name;
  if (noun.length < 2 || /^(?:is|has)[A-Z]/.test(noun)) return [];
  return words.map((word) => (isTelling(word) ? qualify(word, noun) : ''));
}

function isTelling(word: string): boolean {
  return word.length > 1 && !SAY_NOTHING.has(word) && !CARRIERS.has(lastWord(word)) && !endsInDigit(word) && !word.includes('_');
}

/** Leaves out what the two share: `sourceType` and `typeName` give `sourceTypeName`. */
function qualify(word: string, noun: string): string {
  const shared = lastWord(word);
  if (singular(shared) === lastWord(noun)) return joined(withoutLastWord(word) || 'current', noun);
  if (shared === lastWord(noun) || noun.startsWith(shared)) return joined(withoutLastWord(word), noun);
  return joined(word, noun) || joined(shared, noun) || joined(word, lastWord(noun));
}

function addWordsOf(value: Node, words: string[], name: string): void {
  const node = core(value);
  const { kids } = node;
  switch (node.op) {
    case Op.New:
      words.push(keyOf(node), 'new');
      break;
    case Op.NewArray:
      words.push('new');
      break;
    case Op.Field:
    case Op.Property:
    case Op.Length:
    case Op.Element:
      words.push(keyOf(node));
      if (kids.length > 0) words.push(name === 'count' ? singular(nounOf(kids[0])) : '', nounOf(kids[0]));
      if (kids.length === 2 && kids[1].op === Op.Const && typeof kids[1].operand === 'number') words.push(ORDINALS[kids[1].operand] ?? '');
      words.push(nounOf(node) === name ? (value.op === Op.Cast || value.op === Op.As ? 'typed' : 'current') : nounOf(node));
      break;
    case Op.Call:
      addWordsOfCall(node, words, name === 'num' || name === 'value');
      break;
    case Op.Local:
      if (nounOf(node) !== name) words.push(nounOf(node));
      else if (!SAY_NOTHING.has(name)) words.push(node.type.withoutRef === value.type ? 'current' : 'typed');
      break;
    case Op.TypeOf:
      words.push(nounOf(node));
      break;
    case Op.Binary:
      if (name !== 'num' && kids[0].op === Op.Local) words.push(nounOf(kids[0]));
      break;
    case Op.Conditional:
      addWordsOf(kids[1], words, name);
      break;
    default:
  }
}

const ORDINALS = ['first', 'second', 'third', 'fourth'];

function addWordsOfCall(call: NodeOf<Op.Call>, words: string[], isVague: boolean): void {
  const { operand: method, kids } = call;
  const { action, verb, done, noun } = readMethodName(method);
  const sought = kids[1]?.op === Op.Const && /IndexOf$/.test(method.name) ? kids[1].operand : null;
  words.push(PUNCTUATION.get(typeof sought === 'number' ? String.fromCharCode(sought) : `${sought}`) ?? keyOf(call));
  if (method.typeArguments.length === 1 && method.typeArguments[0].known === Known.None)
    words.push(namesOfType(method.typeArguments[0]).short);
  if (verb === 'create' || verb === 'clone') words.push('new');
  words.push(action === Action.Changes ? done : '', noun);
  if (isVague) return;
  for (let i = method.isStatic || kids.length === 1 ? 0 : 1; i < kids.length && i < 3; i++) words.push(nounOf(kids[i]));
  if (kids.length > 1) words.push(nounOf(kids[0]));
}

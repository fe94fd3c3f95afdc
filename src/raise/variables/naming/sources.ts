// Hints in where a variable's value comes from.

import { Operator } from '../../../csharp/operators.ts';
import { isInteger } from '../../../ir/match.ts';
import { Flag, NO_KIDS, NOP, type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Assign, Conditional, Element, Instance, Lambda, Return } from '../../../ir/parts.ts';
import { isIntegerCode, Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { type Candidates, Hint } from './candidates.ts';
import { nameOfCondition } from './conditions.ts';
import { Action, readMethodName } from './methods.ts';
import { core, isIndexer, keyOf, memberName, nounOf } from './nouns.ts';
import { isPlain, namesOfType } from './types.ts';
import { joined, lastWord, plural, singular, withoutLastWord, wordSet } from './words.ts';

/** Members whose names tell less than a type's does. */
export const VAGUE_MEMBERS = wordSet('value current result instance default empty shared target');

/** What a verb gives, where the verb itself does not say. */
const OUTCOMES = new Map([
  ['split', 'parts'],
  ['clone', 'clone'],
  ['slice', 'slice'],
  ['rent', 'buffer'],
  ['exchange', 'previous'],
  ['compareExchange', 'previous'],
  ['compare', 'comparison'],
  ['compareTo', 'comparison'],
  ['compareOrdinal', 'comparison'],
  ['binarySearch', 'index'],
  ['count', 'count'],
  ['sum', 'sum'],
  ['getHashCode', 'hash'],
  ['groupBy', 'groups'],
]);

/** Verbs that run something, whose value is just a `result`. */
const RUNS = wordSet('execute invoke perform run');
/** What a number is, if a method's name ends in it. */
const MEASURES = wordSet('length count size offset hash');

export function addSource(out: Candidates, value: Node, type: Type): void {
  if (type.known === Known.Boolean) {
    out.add(nameOfCondition(value), Hint.Test);
    return;
  }
  const node = core(value);
  if (type.isPointer && !node.type.isPointer && node.op !== Op.Call && nounOf(node) !== '') {
    out.add(joined(nounOf(node), 'ptr'), Hint.Original);
    return;
  }
  switch (node.op) {
    case Op.Field:
      addMember(out, node, type);
      break;
    case Op.Property:
      if (!isIndexer(node)) addMember(out, node, type);
      else {
        out.add(keyOf(node), Hint.Key);
        addElement(out, node.kids[Instance.Receiver], type);
      }
      break;
    case Op.Element:
    case Op.ImplicitIndex:
      if (node.kids[Element.Index].op === Op.Range) out.add('slice', Hint.Participle);
      else addElement(out, node.kids[Element.Array], type);
      break;
    case Op.Length:
      out.add('length', Hint.Property);
      break;
    case Op.Call:
      addCall(out, node, type);
      break;
    case Op.Local:
      if (value.op === Op.Cast || value.op === Op.As) addNarrowed(out, value.kids[0].type, type);
      // One letter says nothing of a copy.
      out.add(nounOf(node).length > 1 ? nounOf(node) : '', Hint.Original);
      break;
    case Op.Assign:
      out.add(nounOf(node.kids[Assign.Place]), Hint.Original);
      addSource(out, node.kids[Assign.Value], type);
      break;
    case Op.Conditional:
      if (node.kids[Conditional.WhenTrue].op !== Op.Conditional) addSource(out, node.kids[Conditional.WhenTrue], type);
      if (node.kids[Conditional.WhenFalse].op !== Op.Conditional) addSource(out, node.kids[Conditional.WhenFalse], type);
      break;
    case Op.Binary:
      if (type.known === Known.Char || type.isEnum) break;
      out.add(nameOfMeasure(node), Hint.Measure);
      if (!type.isPointer) out.add(nameOfOperation(node), Hint.Operator);
      break;
    case Op.CompoundAssign:
      if (value.has(Flag.Postfix) && isIntegerCode(type.known)) out.add('index', Hint.Measure);
      break;
    case Op.NewArray:
    case Op.StackAlloc:
      if (isText(type)) out.add('buffer', Hint.Buffer);
      break;
    case Op.Delegate:
    case Op.Lambda:
      out.add(type.invokeMethod?.returnType.known === Known.Boolean ? 'predicate' : '', Hint.Test);
      break;
    default:
  }
}

/** Whether it holds bytes or characters. */
function isText(type: Type): boolean {
  const { known } = type.args[0] ?? type.element;
  return known === Known.Byte || known === Known.Char;
}

function isBytes(type: Type): boolean {
  return type.known !== Known.Byte && (type.args[0] ?? type.element).known === Known.Byte;
}

function addNoun(out: Candidates, noun: string, hint: Hint, type: Type): void {
  out.add(noun, hint);
  const word = lastWord(noun);
  if (word !== noun && word === lastWord(namesOfType(type).full)) out.add(word, Hint.SharedWord);
}

function addMember(out: Candidates, node: NodeOf<Op.Field | Op.Property>, type: Type): void {
  const name = memberName(node);
  const { isStatic, owner } = node.operand;
  if (name === 'now' || name === 'utcNow') out.add('now', Hint.Property);
  else if (isStatic && (owner === node.type || name === 'empty')) out.add(isPlain(type) ? '' : name, Hint.Preset);
  else if (VAGUE_MEMBERS.has(name)) {
    out.add(name, Hint.VagueOutParameter);
    if (name === 'value' && owner.args.length === 1) out.add(nounOf(node), Hint.Original);
  } else addNoun(out, name, isPlain(type) ? Hint.PlainMember : node.op === Op.Field ? Hint.Field : Hint.Property, type);
}

/** The variable is one of the elements of `collection`. */
export function addElement(out: Candidates, collection: Node, type: Type): void {
  const node = core(collection);
  const isOfDictionary = node.op === Op.Property && node.kids.length === 1 && memberName(node) === 'values';
  const isSplit = node.op === Op.Call && node.operand.name === 'Split';
  const name = isSplit ? 'part' : singular(nounOf(isOfDictionary ? node.kids[Instance.Receiver] : node));
  out.add(name, isPlain(type) ? Hint.PlainElement : Hint.Element);
  if (name !== '' && lastWord(name) !== name) out.add(lastWord(name), Hint.ElementWord);
}

/** A `MethodCallExpression` that was an `Expression` is a `methodCall`. */
export function addNarrowed(out: Candidates, from: Type, to: Type): void {
  const { full } = namesOfType(to);
  if (full === '') return;
  out.add(full, Hint.TypeWords);
  if (lastWord(full) === lastWord(namesOfType(from).full)) out.add(withoutLastWord(full), Hint.Narrowed);
}

function addCall(out: Candidates, call: NodeOf<Op.Call>, type: Type): void {
  const { action, whole, verb, noun, done } = readMethodName(call.operand);
  const isNumber = isIntegerCode(type.known);
  if (isNumber && /^(?:last|find|findLast)?[iI]ndex(?:Of|$)/.test(whole)) {
    out.add('index', Hint.Certain);
    return;
  }
  if (whole === 'select' && call.kids.length === 2) out.add(plural(resultOf(call.kids[1])), Hint.Projected);
  else if (whole === 'getBytes' || whole === 'getType' || whole === 'toString') {
    const owner = nounOf(call.kids.at(whole === 'getBytes' ? -1 : 0) ?? NOP);
    if (owner.length > 2) out.add(joined(owner, noun || 'text'), Hint.Possessed);
  }
  out.add(OUTCOMES.get(whole) ?? '', Hint.Outcome);
  if (action === Action.Other && isPlain(type)) {
    if (isNumber && MEASURES.has(lastWord(whole))) out.add(lastWord(whole), Hint.Measure);
    else if (RUNS.has(verb)) out.add('result', Hint.PlainResult);
  }
  if (action === Action.Picks && call.kids.length > 0) addElement(out, call.kids[0], type);
  else if (action === Action.Yields || action === Action.Reads) {
    addNoun(out, isNumber && call.kids.length > 1 ? amountOf(noun) : noun, action === Action.Reads ? Hint.ReadNoun : Hint.Noun, type);
    const key = verb === 'get' || verb === 'find' || verb === 'read' ? keyOf(call) : '';
    out.add(isPlain(type) ? key : joined(key, namesOfType(type).short), Hint.Key);
  } else if (action === Action.Changes) out.add(noun, Hint.ReadNoun);
  else if (lastWord(whole) === lastWord(namesOfType(type).full)) addNoun(out, whole, Hint.ReadNoun, type);
  if (isNumber && (whole === 'read' || whole === 'write') && call.kids.length > 1 && isBytes(call.kids[1].type))
    out.add(whole === 'read' ? 'bytesRead' : 'written', Hint.Outcome);
  else if (action === Action.Changes || (isNumber && action === Action.Other)) out.add(whole === 'format' ? '' : done, Hint.Participle);
}

/** A method that fills a buffer gives how much it put there, so the result of `GetChars` is a `charCount`. */
function amountOf(noun: string): string {
  return /(?:[bB]ytes|[cC]hars|[dD]ata)$/.test(noun) ? joined(singular(lastWord(noun)), 'count') || 'count' : noun;
}

/** The noun of what a lambda that is one expression returns. */
function resultOf(lambda: Node): string {
  const [only] = lambda.op === Op.Lambda ? lambda.kids[Lambda.Body].kids : NO_KIDS;
  return only?.op === Op.Return && only.kids.length > 0 ? nounOf(only.kids[Return.Value]) : '';
}

const SIZE = /(?:[lL]ength|(?<!tick)[cC]ount|[sS]ize|[lL]en|[cC]apacity)$/;
const PLACE = /(?:[iI]ndex|[oO]ffset|[pP]os|[pP]osition|[sS]tart|^i|^j)$/;

/** What arithmetic on lengths and positions gives. */
function nameOfMeasure({ operand: operator, kids: [left, right] }: NodeOf<Op.Binary>): string {
  if (operator > Operator.Multiply) return operator === Operator.Remainder ? 'remainder' : '';
  const first = nounOf(left);
  const second = nounOf(right);
  if (operator === Operator.Subtract) {
    if (SIZE.test(first)) return isInteger(right, 1) ? 'last' : right.op === Op.Const ? lastWord(first) : 'remaining';
    return right.op === Op.Const || left.type.isPointer ? '' : /[sS]tart$/.test(second) ? 'length' : 'diff';
  }
  if (operator === Operator.Add && (left.type.isPointer || PLACE.test(first))) {
    if (SIZE.test(second)) return 'end';
    return left.type.isPointer ? '' : isInteger(right, 1) ? 'next' : first.length > 1 ? lastWord(first) : 'index';
  }
  return SIZE.test(first) ? lastWord(first) : SIZE.test(second) ? lastWord(second) : '';
}

function nameOfOperation({ operand: operator, kids: [left, right] }: NodeOf<Op.Binary>): string {
  switch (operator) {
    case Operator.Add:
      return right.op === Op.Const ? '' : 'sum';
    case Operator.Multiply:
      return right.op === Op.Const ? 'scaled' : 'product';
    case Operator.Divide:
      return 'quotient';
    case Operator.ShiftLeft:
      return isInteger(left, 1) ? 'bit' : 'shifted';
    case Operator.ShiftRight:
    case Operator.UnsignedShiftRight:
      return 'shifted';
    case Operator.And:
    case Operator.Or:
    case Operator.Xor:
      return 'bits';
    default:
      return '';
  }
}

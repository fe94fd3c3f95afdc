// Names for the truth of a condition: `isNegative` for `x < 0`, `hasOwner` for `owner != null`.

import { Operator } from '../../../csharp/operators.ts';
import { isInteger, isNull } from '../../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Binary, Is, Unary } from '../../../ir/parts.ts';
import { isKind, PatternKind } from '../../../ir/patterns.ts';
import { Action, readMethodName } from './methods.ts';
import { core, enumMemberName, isIndexer, keyOf, memberName, nounOf } from './nouns.ts';
import { namesOfType } from './types.ts';
import { joined } from './words.ts';

/** Empty where no name is sure to have the right sense. */
export function nameOfCondition(condition: Node, holds = true): string {
  const node = condition.op === Op.Await ? core(condition) : condition;
  switch (node.op) {
    case Op.Not:
      return nameOfCondition(node.kids[Unary.Operand], !holds);
    case Op.Compare:
      return nameOfComparison(node, holds);
    case Op.Is: {
      const pattern = node.kids[Is.Pattern];
      return holds && isKind(pattern, PatternKind.Object) && pattern.type.def !== null ? joined('is', namesOfType(pattern.type).full) : '';
    }
    case Op.Field:
      return holds ? memberName(node) : '';
    case Op.Property:
      if (!holds || isIndexer(node)) return '';
      return memberName(node) === 'hasValue' && node.kids.length > 0 ? has(nounOf(node.kids[0])) || 'hasValue' : memberName(node);
    case Op.Call:
      return nameOfQuestion(node, holds);
    default:
      return '';
  }
}

function has(noun: string): string {
  return noun.length > 2 ? joined('has', noun) : '';
}

function nameOfComparison({ operand: operator, kids }: NodeOf<Op.Compare>, holds: boolean): string {
  const [left, right] = kids;
  if (operator === Operator.Less || operator === Operator.GreaterOrEqual)
    return isInteger(right, 0) && holds === (operator === Operator.Less) && !/ndex/.test(nounOf(left)) && core(left).op !== Op.Call
      ? 'isNegative'
      : '';
  const isEqual = (operator === Operator.Equal) === holds;
  const isSize = isInteger(right, 0) && /^(?:count|length)$/.test(nounOf(left));
  if (isSize && (operator === Operator.Equal || operator === Operator.NotEqual || operator === Operator.Greater))
    return isEqual ? 'isEmpty' : has(core(left).kids.length > 0 ? nounOf(core(left).kids[0]) : '');
  if (operator !== Operator.Equal && operator !== Operator.NotEqual) return '';
  if (isNull(right) && left.op === Op.As) return isEqual ? '' : joined('is', namesOfType(left.operand).full);
  if (isNull(right)) return isEqual ? 'isNull' : has(nounOf(left));
  if (left.op === Op.Binary && left.operand === Operator.And)
    return isEqual === isInteger(right, 0) ? '' : nameOfFlagTest(enumMemberName(left.kids[Binary.Left], left.kids[Binary.Right]));
  return isEqual ? flagName(enumMemberName(left, right), 'is') : '';
}

function flagName(member: string, verb: string): string {
  return /^(?:is|has|can|use|allow|ignore|no)[A-Z]/.test(member) ? member : joined(verb, member);
}

/** The name for a test of one flag: `isSealed`, but `hasHeader`. */
function nameOfFlagTest(member: string): string {
  return flagName(member, /(?:ed|ic|al|ble|ive|ly|ent|ate|act|ing)$/.test(member) ? 'is' : 'has');
}

function nameOfQuestion(call: NodeOf<Op.Call>, holds: boolean): string {
  const { kids } = call;
  const { action, whole, verb, done, isAttempt } = readMethodName(call.operand);
  if (whole === 'isNullOrEmpty' || whole === 'isNullOrWhiteSpace') return holds ? 'isEmpty' : has(kids.length > 0 ? nounOf(kids[0]) : '');
  if (whole === 'op_Equality' || whole === 'op_Inequality' || verb === 'equals' || whole === 'sequenceEqual') {
    if (holds === (whole === 'op_Inequality') || kids.length < 2) return '';
    return joined('is', keyOf(call) || (kids[1].op === Op.TypeOf ? nounOf(kids[1]) : '')) || (isNull(kids[1]) ? 'isNull' : 'areEqual');
  }
  if (!holds) return '';
  if (whole === 'hasFlag' && kids.length === 2) return nameOfFlagTest(enumMemberName(core(kids[0]), core(kids[1])));
  if (whole === 'contains' || whole === 'containsKey') return has(keyOf(call)) || 'exists';
  if (whole === 'moveNext') return 'hasNext';
  if (whole === 'exists') return whole;
  if (whole === 'any') return kids.length === 1 ? has(nounOf(kids[0])) : 'found';
  if (whole === 'startsWith' || whole === 'endsWith') return whole === 'startsWith' ? 'hasPrefix' : 'hasSuffix';
  if (action === Action.Asks) return whole.replace(/(?<=[A-Z][a-z]+)(?:From|To|With|For|Of)$/, '');
  if (verb === 'validate' || verb === 'verify') return 'isValid';
  if (isAttempt && (verb === 'get' || verb === 'find')) return 'found';
  return done || (isAttempt ? 'success' : '');
}

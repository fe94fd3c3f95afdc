// Guesses what the author called a variable. Every mention may give a hint, and so does its type.

import { Operator } from '../../../csharp/operators.ts';
import type { Local } from '../../../ir/body.ts';
import { NOP, type Node, Op } from '../../../ir/node.ts';
import { Assign, Binary, Element, Foreach } from '../../../ir/parts.ts';
import { isKind, PatternKind } from '../../../ir/patterns.ts';
import { isIntegerCode, Known } from '../../../symbols/known.ts';
import { Method } from '../../../symbols/members.ts';
import { partName } from '../../operators/part-names.ts';
import type { Use, Variable } from '../scopes.ts';
import { Candidates, Hint } from './candidates.ts';
import { addCallUse, addReturn, addStore } from './destinations.ts';
import { core, isIndexer, nounOf } from './nouns.ts';
import { addComparison, addRestore, addUpdate } from './roles.ts';
import { addElement, addNarrowed, addSource, VAGUE_MEMBERS } from './sources.ts';
import { isPlain, namesOfType } from './types.ts';
import { plainName, plural } from './words.ts';

export function suggestByType({ type }: Local, out = new Candidates()): Candidates {
  const { hints } = namesOfType(type);
  for (let i = 0; i < hints.length; i++) out.add(hints[i][0], hints[i][1]);
  return out;
}

export function suggestNames(variable: Variable): Candidates {
  const { local, user, mention, uses } = variable;
  const out = new Candidates();
  if (local.isCounter && isIntegerCode(local.type.known)) {
    out.add('i', Hint.Certain);
    return out;
  }
  if (user.op === Op.Catch) {
    out.add('ex', Hint.Caught);
    return suggestByType(local, out);
  }
  if (user.op === Op.Deconstruct) out.add(plainName(partName(user.kids[Assign.Place], user.kids[Assign.Value], mention)), Hint.TuplePart);
  else if (user.op === Op.Foreach) addLoopVariable(out, variable);
  else if (user.op === Op.Pattern) addDesignation(out, variable);
  if (local.likelyName !== '') out.add(plainName(local.likelyName), Hint.TuplePart);
  if (local.type.known === Known.Int32 && variable.scope.body.method.name === 'GetHashCode') out.add('hash', Hint.Role);
  const first = firstValue(variable);
  for (let i = 0; i < uses.length; i++) addUse(out, variable, uses[i], first);
  return suggestByType(local, out);
}

/** What its first mention stores in it, or `NOP`. */
export function firstValue({ user, mention, uses }: Variable): Node {
  const assignment = user.op === Op.Assign || uses.length === 0 ? user : uses[0].user;
  return assignment.op === Op.Assign && assignment.kids[Assign.Place] === mention ? assignment.kids[Assign.Value] : NOP;
}

function addLoopVariable(out: Candidates, { user, mention, local: { type } }: Variable): void {
  const [collection, place] = user.kids;
  if (place.op === Op.Tuple) out.add(plainName(partName(place, collection, mention)), Hint.TuplePart);
  else if (type.known === Known.KeyValuePair) out.add('pair', Hint.Test);
  else {
    addElement(out, collection, type);
    if (type.known !== Known.Char && type.known !== Known.Byte) out.add('item', isPlain(type) ? Hint.LoopItem : Hint.VagueParameter);
  }
}

function addDesignation(out: Candidates, { local: { type }, user, subject, scope }: Variable): void {
  const { method } = scope.body;
  if (type === method.owner && /(?:Equals|CompareTo)$/.test(method.name)) out.add('other', Hint.Role);
  if (subject.op === Op.Pattern) {
    const { member } = subject.operand;
    const part =
      member instanceof Method && isKind(subject, PatternKind.Positional) ? member.parameters[subject.kids.indexOf(user)] : member;
    const name = part ? plainName(part.name.replace(/^get_/, '')) : '';
    out.add(name, VAGUE_MEMBERS.has(name) ? Hint.VagueOutParameter : Hint.Property);
    return;
  }
  addNarrowed(out, subject.op === Op.Nop ? (type.baseType ?? type) : subject.type, type);
  if (subject.op === Op.Nop || core(subject).op === Op.Local) return;
  if (user.type.def === null || subject.type.withoutNullable === type || isPlain(type)) addSource(out, subject, type);
  else out.add(nounOf(subject), Hint.Compared);
}

/** The first value says what a variable is, or a later one if that was only a blank. A `bool` with several tests is none of them. */
function isTellingSource({ type, stores }: Local, value: Node, first: Node): boolean {
  if (value.op === Op.Const || (type.known === Known.Boolean && stores > 2)) return false;
  return value === first || (value.op !== Op.Binary && (first.op === Op.Const || first.op === Op.Default || first.op === Op.Nop));
}

function addUse(out: Candidates, variable: Variable, use: Use, first: Node): void {
  const { operand, user } = use;
  const { local } = variable;
  switch (user.op) {
    case Op.Assign:
    case Op.CompoundAssign:
    case Op.CoalesceAssign:
      if (user.kids[Assign.Place] !== operand) {
        if (local.stores > 1 || local.loads > 1 || !addRestore(out, user, first)) addStore(out, user);
      } else {
        const value = user.kids[Assign.Value];
        if (value !== first) addUpdate(out, variable, use, first);
        if (isTellingSource(local, value, first)) addSource(out, value, local.type);
      }
      break;
    case Op.Property:
      if (!isIndexer(user) || user.kids[0] === operand) break;
      if (isIntegerCode(local.type.known) && user.operand.owner.args.length < 2)
        out.add('index', local.stores > 1 ? Hint.SteppedIndex : Hint.Index);
      else out.add('key', Hint.LookupKey);
      break;
    case Op.Call:
    case Op.New:
      addCallUse(out, local, use, user);
      break;
    case Op.Return:
      addReturn(out, use);
      if (local.stores > 1 || first.op === Op.New || first.op === Op.NewArray) out.add('result', Hint.BuiltResult);
      break;
    case Op.Tuple:
      if (user.operand !== null) out.add(plainName(partName(user, null, operand)), Hint.TuplePart);
      break;
    case Op.YieldReturn:
      out.add('item', Hint.VagueParameter);
      break;
    case Op.Element:
      if (user.kids[Element.Array] !== operand) out.add('index', local.stores > 1 ? Hint.SteppedIndex : Hint.Index);
      break;
    case Op.NewArray:
    case Op.StackAlloc:
      if (user.kids[0] === operand) out.add('length', Hint.Size);
      break;
    case Op.Compare:
      addComparison(out, variable, use, user);
      break;
    case Op.Binary:
      if (user.kids[Binary.Right] === operand && user.operand >= Operator.ShiftLeft && user.operand <= Operator.UnsignedShiftRight)
        out.add('shift', Hint.Size);
      break;
    case Op.Foreach:
      if (user.kids[Foreach.Collection] === operand && user.kids[Foreach.Variable].op === Op.Local)
        out.add(plural(nounOf(user.kids[Foreach.Variable])), Hint.Contents);
      break;
    default:
  }
}

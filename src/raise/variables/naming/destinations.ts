// Hints in where a variable's value goes: to a parameter, a member, a collection or the caller.

import type { Local } from '../../../ir/body.ts';
import { parameterIndex } from '../../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { Assign, Instance } from '../../../ir/parts.ts';
import { Known } from '../../../symbols/known.ts';
import { type Method, RefKind } from '../../../symbols/members.ts';
import type { Type } from '../../../symbols/type.ts';
import type { Use } from '../scopes.ts';
import { type Candidates, Hint } from './candidates.ts';
import { Action, readMethodName } from './methods.ts';
import { core, isIndexer, keyOf, nounOf, propertyName } from './nouns.ts';
import { addElement } from './sources.ts';
import { isPlain, namesOfType } from './types.ts';
import { endsInDigit, plainName, plural, singular, wordSet } from './words.ts';

/** Parameters that take anything. */
const SAY_NOTHING = wordSet(
  'obj objA objB str strA strB arg left right first second source collection condition argument object this self array sourceArray destinationArray input val location destination newValue oldValue sizeHint min max ptr',
);
const SAY_LITTLE = wordSet('value values item items args other result element instance data text');
const ADDS = wordSet('Add Push Enqueue Insert AddLast TryAdd Remove Contains');

function isFramework({ declaring }: Method): boolean {
  return declaring.namespace.startsWith('System');
}

/** The variable is an argument or the receiver of a call, a construction or an indexer. */
export function addCallUse(out: Candidates, local: Local, { operand }: Use, call: NodeOf<Op.Call | Op.New | Op.Property>): void {
  const { operand: method, kids } = call;
  const index = parameterIndex(call, kids.indexOf(operand));
  if (index < 0) {
    if (kids.length === 2 && ADDS.has(method.name)) out.add(plural(nounOf(kids[Instance.FirstArgument])), Hint.Contents);
    return;
  }
  if (call.op === Op.Call && method.isSpecialName) return;
  const parameter = method.parameters[index];
  if (parameter === undefined) return;
  const name = plainName(parameter.name);
  if (parameter.refKind === RefKind.Out) addOutArgument(out, name, call, local.type);
  else if (call.op === Op.Call && !method.isStatic && ADDS.has(method.name) && index === kids.length - 2 && name !== 'key')
    out.add(singular(nounOf(kids[Instance.Receiver])), Hint.Added);
  if (parameter.refKind === RefKind.Out || (name.length <= 2 && name !== 'id') || SAY_NOTHING.has(name)) return;
  if (endsInDigit(name)) out.add(name.startsWith('item') ? name : name.startsWith('path') ? 'path' : '', Hint.VagueParameter);
  else out.add(name, SAY_LITTLE.has(name) ? Hint.VagueParameter : isFramework(method) ? Hint.FrameworkParameter : Hint.Parameter);
}

function addOutArgument(out: Candidates, name: string, call: NodeOf<Op.Call | Op.New | Op.Property>, type: Type): void {
  const isVague = name === 'value' || name === 'result' || name === 'item';
  out.add(name, isVague ? Hint.VagueOutParameter : Hint.OutParameter);
  if (!isVague) return;
  const { whole, action, noun } = readMethodName(call.operand);
  out.add(keyOf(call), Hint.Key);
  if (whole === 'getValue' || whole === 'remove' || action === Action.Picks) addElement(out, call.kids[0], type);
  else if (whole === 'parse') out.add(nounOf(call.kids[0]).replace(/(?:String|Str|Text|Value)$|^(?:text|str|s|value)$/, ''), Hint.Original);
  else out.add(noun, Hint.ReadNoun);
}

/** The variable is the value of an assignment. */
export function addStore(out: Candidates, { kids }: Node): void {
  const place = core(kids[Assign.Place]);
  const name = nounOf(place);
  const isElement = place.op === Op.Element || (place.op === Op.Property && isIndexer(place));
  if (name.length > 1) out.add(name, isElement ? Hint.Added : place.op === Op.Local ? Hint.Copy : Hint.Store);
}

export function addReturn(out: Candidates, { scope, operand }: Use): void {
  out.add('result', isPlain(operand.type) ? Hint.PlainResult : Hint.Returned);
  const { method, parent, name } = scope.body;
  if (parent !== null && name === '') return;
  const { action, noun } = readMethodName(method);
  if (method.name.startsWith('get_')) out.add(propertyName(method.name), Hint.ReturnedNoun);
  else if (operand.type.known === Known.Boolean || namesOfType(operand.type).full === noun) return;
  else if (action === Action.Yields || action === Action.Reads) out.add(noun, Hint.ReturnedNoun);
}

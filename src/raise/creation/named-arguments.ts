// Arguments are evaluated as written, so those that come before their turn go through temporaries.
//
//   s = x; t = F(); s.M(G(), t);    =>    x.M(b: F(), a: G());

import { hasBracket } from '../../compiler/names/members.ts';
import { initializerOrder, initializerOrders } from '../../ir/argument-order.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { retire } from '../../ir/counts.ts';
import { findEagerUse } from '../../ir/evaluation-order.ts';
import { assignedVariable } from '../../ir/expect.ts';
import { type Calling, isLoad, isStackLoad, isThis, parameterIndex, storedLocal, storedValue } from '../../ir/match.ts';
import { Flag, type Matched, NOP, Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Instance } from '../../ir/parts.ts';
import { mentions } from '../../ir/walk.ts';
import { TypeFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { comesFirst } from './temporaries.ts';

const MAX_TEMPORARIES = 16;

export const namedArguments: StatementRule<Op.Assign> = {
  name: 'named arguments',
  needs: Feature.Locals,
  construct: 'arguments',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot | Clue.UsedOnce,
  apply(cursor) {
    if (!isArgumentAt(cursor, 0)) return false;
    const waiting = storedLocal(cursor.previous);
    const isOnStack = waiting?.inlining === Inlining.Free && waiting.uses === 1;
    if (!isOnStack && !cursor.body.method.isStaticConstructor && cursor.previous !== NOP) return false;
    const temporaries: Local[] = [];
    let use = null;
    do {
      temporaries.push(assignedVariable(cursor.at(temporaries.length)));
      use = findEagerUse(cursor.at(temporaries.length), temporaries[0]);
    } while (use === null && temporaries.length < MAX_TEMPORARIES && isArgumentAt(cursor, temporaries.length));
    const call = use?.up(1) ?? NOP;
    if (use === null || !takesNames(call) || !comesFirst(use, 1)) return false;
    if (call.op === Op.Property && use.up(2).kids[Assign.Place] === call && use.up(2).op !== Op.Return) return false;
    const user = cursor.at(temporaries.length);
    const { kids } = call;
    const first = -parameterIndex(call, 0);
    const done = kids.findIndex((kid) => !isStackLoad(kid));
    const early = temporaries.map((local) => kids.findIndex((kid) => isLoad(kid, local)));
    // In `M(b: F(), a: G())` the compiler saves `F()`, and leaves `G()` in place. So each saved argument must belong after the one
    // that is left.
    if (done < first || early.some((index) => index <= done) || kids[done].op === Op.Const) return false;
    const isCompilers = isOnStack
      ? mentions(user, waiting) > 0 && (readsAsOperand(cursor) || isReceiverWaiting(cursor, call) || isLeftOut(call, done))
      : startsFieldInitializer(cursor, user, call);
    if (!isCompilers && !(kids[done].op === Op.Call && isWholeBody(cursor, temporaries.length, call))) return false;
    const outer = use.up(2).op === Op.Reordered ? use.up(2) : null;
    const earlierOrder = (outer?.operand as number[] | undefined) ?? initializerOrder(call);
    const parameterOf = (index: number): number => earlierOrder?.[index - first] ?? index - first;
    const rank = (index: number): number => {
      if (index < done) return -1;
      if (early.includes(index)) return early.indexOf(index);
      if (kids[index].op !== Op.Const) return MAX_TEMPORARIES;
      return MAX_TEMPORARIES + (call.operand.parameters[parameterOf(index)].isOptional ? 2 : 1);
    };
    const written = kids.map((_, index) => index).sort((a, b) => rank(a) - rank(b));
    const order = written.slice(first).map(parameterOf);
    call.kids = written.map((index) => (early.includes(index) ? held(cursor.at(early.indexOf(index))) : kids[index]));
    if (outer !== null) outer.operand = order;
    else if (call.op === Op.Call && call.operand.isConstructor) initializerOrders.set(call, order);
    else call.become(new Node(Op.Reordered, call.type, order, [copyOf(call)]));
    temporaries.forEach(retire);
    cursor.replace(temporaries.length);
    return true;
  },
};

function isArgumentAt(cursor: Cursor, distance: number): boolean {
  const local = storedLocal(cursor.at(distance));
  return local?.inlining === Inlining.ByRule && local.loads === 1 && local.addresses === 0 && cursor.temporaryAt(distance) !== null;
}

function held({ kids }: Node): Node {
  return kids[Assign.Value];
}

function copyOf(node: Node): Node {
  const copy = new Node(node.op, node.type, node.operand, node.kids).with(node.flags).at(node);
  copy.constrained = node.constrained;
  return copy;
}

/**
 * Whether the arguments can be named. They cannot if the call stands for an operator or another construct, or if an override may have
 * renamed the parameters.
 */
function takesNames(call: Node): call is Matched<Calling> {
  if (call.op !== Op.Call && call.op !== Op.New && call.op !== Op.Property) return false;
  const method = call.operand;
  const { known } = method.owner;
  if (method.isMissing || method.isVarArg || (method.isSpecialName && call.op === Op.Call && !method.isConstructor)) return false;
  if (
    hasBracket(method.name) ||
    hasBracket(method.declaring.name) ||
    method.is(Known.String, 'Concat') ||
    method.is(Known.String, 'Format')
  )
    return false;
  if (known === Known.Range || known === Known.Index || known === Known.RuntimeHelpers || known === Known.Expression) return false;
  if ((known >= Known.ValueTuple1 && known <= Known.ValueTuple8) || call.has(Flag.InPlace)) return false;
  return (
    (!method.isVirtual || call.kids[Instance.Receiver].type.withoutRef === method.owner) &&
    method.parameters.every(({ name }) => name !== '')
  );
}

/** Whether the argument may be an omitted optional one, such as `default(S)`. The compiler treats that as if it were written last. */
function isLeftOut(call: NodeOf<Calling>, index: number): boolean {
  const { op, type } = call.kids[index];
  const isMade = op === Op.Default || (op === Op.New && type.known === Known.Nullable);
  return isMade && call.operand.parameters[parameterIndex(call, index)].isOptional;
}

/**
 * Whether the value that waits on the stack is more likely an operand than the author's variable, which would give the same code. A
 * variable seldom just holds a constant, a field or another variable.
 */
function readsAsOperand(cursor: Cursor): boolean {
  const { op } = cursor.previous.kids[Assign.Value];
  const { method } = cursor.body;
  const isPlain = op === Op.Local || op === Op.Const || op === Op.AddressOf || op === Op.Field || op === Op.Property;
  return isPlain || method.isConstructor || method.isStaticConstructor;
}

/** Whether `this` waits under the earlier arguments. It would be loaded after them, had those been the author's variables. */
function isReceiverWaiting(cursor: Cursor, call: Node): boolean {
  const [receiver] = call.kids;
  for (let distance = -1; isStackLoad(receiver) && distance >= -call.kids.length; distance--)
    if (isThis(storedValue(cursor.at(distance), receiver.operand))) return true;
  return false;
}

/** Whether the call would be the method's only statement. Named arguments then give one line where variables would give several. */
function isWholeBody(cursor: Cursor, distance: number, call: Node): boolean {
  let start = -1;
  while (call.kids.some((kid) => isStackLoad(kid) && kid.operand === storedLocal(cursor.at(start)))) start--;
  const isLast = cursor.at(distance).op === Op.Return || cursor.at(distance + 1).op === Op.Return;
  return !cursor.isStructured && isLast && cursor.at(start) === NOP && !cursor.body.has(Feature.Branch | Feature.Catch | Feature.Finally);
}

function startsFieldInitializer(cursor: Cursor, user: Node, call: Node): boolean {
  const earlier = storedLocal(cursor.previous);
  if (earlier !== null && call.kids.some((kid) => isLoad(kid, earlier))) return false;
  const isInitializing = cursor.body.method.isStaticConstructor && (cursor.body.method.declaring.flags & TypeFlags.BeforeFieldInit) !== 0;
  return (
    isInitializing && user.op === Op.Assign && (user.kids[Assign.Place].op === Op.Field || storedLocal(user)?.inlining === Inlining.Free)
  );
}

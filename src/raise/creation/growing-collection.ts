// A collection expression with a spread that has no count, or of a type that is filled through `Add`.
//
//   r = new List<T>(); r.Add(a); r.AddRange(rest);                    =>    r = [a, ..rest];
//   r = new HashSet<T>(); foreach (t in rest) r.Add(t); r.Add(b);     =>    r = [..rest, b];
//   r = new List<T>(8); r.AddRange(rest);                             =>    r = [with(8), ..rest];

import { isCollectionWrapperName } from '../../compiler/names/types.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { collectionElementType } from '../../csharp/collections.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Operand } from '../../csharp/operand.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { countAsRead, retire, setCounts } from '../../ir/counts.ts';
import { findEagerUse, findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable, methodOf, variableOf } from '../../ir/expect.ts';
import { isCall, isLoad, localOf } from '../../ir/match.ts';
import { NOP, Node, Op } from '../../ir/node.ts';
import { CollectionFlag } from '../../ir/op-flags.ts';
import { Assign, Instance, Unary } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { collection, finishCollection, spread } from './collection.ts';
import { countProperty, siteOf } from './countable.ts';
import { isConvertedItem, isCopiedWhole, spreadLoopAt } from './spread-loop.ts';
import { isSurelyTemporary } from './temporaries.ts';

const MAX_EARLY_ELEMENTS = 3;

export const growingCollection: StatementRule<Op.Assign> = {
  name: 'growing collection',
  precedes: {
    'object initializer': 'The first elements of `[a, .. b]` would become `new List<T> { a }`.',
  },
  needs: Feature.Locals,
  construct: 'collections',
  on: [Op.Assign],
  given: Clue.UsedAgain | Clue.OfNew,
  apply(cursor) {
    const result = assignedVariable(cursor.current);
    const creation = cursor.current.kids[Assign.Value];
    const hasArguments = creation.kids.length > 0;
    if (hasArguments && cursor.context.settings.version < LanguageVersion.CSharp15) return false;
    if (creation.op !== Op.New || result.stores !== 1 || result.type !== creation.type || !isUnnamed(result)) return false;
    const next = cursor.next;
    if (next.op === Op.Call ? !next.operand.name.startsWith('Add') : spreadLoopAt(cursor, 1) === null) return false;
    const { type } = result;
    const element = collectionElementType(cursor.context.binder, type);
    if (element === null || type.def?.hasAttribute('System.Runtime.CompilerServices.CollectionBuilderAttribute')) return false;
    const elements: Node[] = [];
    const receivers: Node[] = [];
    let count = 1;
    for (;;) {
      const statement = cursor.at(count);
      const loop = spreadLoopAt(cursor, count);
      const isRange = isCall(statement, Known.List, 'AddRange') && localOf(statement.kids[Instance.Receiver]) === result;
      const value = loop ? loop.source : isRange ? statement.kids[Instance.FirstArgument] : addedValue(statement, result, element);
      if (value === NOP || mentions(value, result) > 0) break;
      if (loop && (loop.body.length !== 1 || !isConvertedItem(cursor, addedValue(loop.body[0], result, element), loop, element))) break;
      if ((loop || isRange) && isRange !== (type.known === Known.List && isCopiedWhole(cursor, value.type, element))) break;
      if (!isRange && !bindsToAdd(cursor, type, loop?.body[0] ?? statement, loop?.item.type ?? element)) break;
      elements.push(loop || isRange ? spread(value) : value);
      count += loop?.length ?? 1;
      if (loop) receivers.push(loop.receiver);
    }
    const hasLoop = receivers.length > 0;
    if (result.uses !== elements.length + 1 || !isCompilers(cursor, count, result, elements, hasLoop, hasArguments)) return false;
    const early = hasArguments && type.known === Known.List ? earlyElements(cursor, elements, creation) : [];
    if (early === null) return false;
    for (const receiver of receivers) countAsRead(receiver);
    setCounts(result, { loads: result.uses - elements.length, addresses: 0 });
    for (const read of early.reverse()) {
      retire(variableOf(read));
      read.become(cursor.takePrevious().kids[Assign.Value]);
    }
    const value = hasArguments
      ? collection(type, [new Node(Op.CollectionArguments, type, null, [creation]).at(creation), ...elements])
      : collection(type, elements).with(CollectionFlag.Grows);
    finishCollection(cursor, count, result, value.at(creation), hasLoop);
    return true;
  },
};

/**
 * Where each spread has a count, the compiler puts the elements up to the last of them in temporaries, before it evaluates the
 * arguments. These are the reads of those. Null if the code has none, or if the order could matter.
 */
function earlyElements(cursor: Cursor, elements: readonly Node[], creation: Node): Node[] | null {
  const count = earlyCount(cursor, elements);
  if (count === 0) return [];
  const reads = elements.slice(0, count).map((element) => (element.op === Op.Spread ? element.kids[Unary.Operand] : element));
  const isSaved = (read: Node, i: number): boolean => {
    const local = cursor.temporaryAt(i - count);
    return local !== null && local.stores === 1 && local.uses === 1 && isLoad(read, local);
  };
  return reads.every(isSaved) && creation.kids.every(({ op }) => op === Op.Const) ? reads : null;
}

/** How many elements of a list the compiler evaluates before it adds any. */
function earlyCount(cursor: Cursor, elements: readonly Node[]): number {
  const count = elements.findLastIndex(({ op }) => op === Op.Spread) + 1;
  return count > MAX_EARLY_ELEMENTS || elements.some(({ op, type }) => op === Op.Spread && countProperty(cursor, type) === null)
    ? 0
    : count;
}

function addedValue(statement: Node, result: Local, element: Type): Node {
  if (statement.op !== Op.Call || statement.kids.length !== 2 || statement.operand.name !== 'Add' || statement.operand.isStatic) return NOP;
  const method = statement.operand;
  const isOwn =
    statement.kids[Instance.Receiver].op === Op.Local && statement.kids[Instance.Receiver].operand === result && !method.owner.isInterface;
  return isOwn && method.parameterTypes[0] === element ? statement.kids[Instance.FirstArgument] : NOP;
}

/** Whether the compiler would make this call to add a value of this type. It goes by the value's own type, not by that of the elements. */
function bindsToAdd({ body, context: { binder } }: Cursor, type: Type, call: Node, value: Type): boolean {
  return type.known === Known.List || binder.bindsTo(siteOf(body), new Operand(type), methodOf(call), [new Operand(value)]);
}

function isCompilers(
  cursor: Cursor,
  count: number,
  result: Local,
  elements: readonly Node[],
  hasLoop: boolean,
  hasArguments: boolean,
): boolean {
  const spreads = elements.filter(({ op }) => op === Op.Spread);
  const use = spreads.length > 0 ? findEagerUse(cursor.at(count), result) : null;
  if (use === null) return false;
  const user = use.up(1);
  if (user.op === Op.New && isCollectionWrapperName(user.operand.declaring.name) && isAsCompiled(user.operand.declaring)) return true;
  // In `[.. a, .. F(a)]`, `F` would run before `a` is copied.
  if (result.type.known === Known.List && !hasArguments && elements.length > 1 && earlyCount(cursor, elements) > 0) return false;
  const { method } = cursor.body;
  if (result.type.known === Known.List && !hasArguments && !method.isConstructor && !method.isStaticConstructor) {
    // If every spread has a count, or one spread is all there is, the compiler would have written other code.
    if (spreads.every(({ type }) => countProperty(cursor, type) !== null) || (elements.length === 1 && !hasLoop)) return false;
  }
  if (result.inlining === Inlining.Free || isSurelyTemporary(cursor, result, use) || method.isConstructor) return true;
  return findFirstUse(cursor.at(count), result) !== null;
}

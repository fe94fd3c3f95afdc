// The loop through which the compiler copies a spread that it cannot copy at once.

import { Operand } from '../../csharp/operand.ts';
import type { Local } from '../../ir/body.ts';
import { dereference, heldAs } from '../../ir/build.ts';
import { isLoad, localOf, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Deref, Guarded, Instance, While } from '../../ir/parts.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import type { Cursor } from '../cursor.ts';
import { beforeConversion } from '../operators/binding.ts';
import { isIndexed } from '../statements/foreach-enumerator.ts';

export interface SpreadLoop {
  readonly source: Node;
  /** What the loop itself evaluates: the source, or its address. */
  readonly receiver: Node;
  readonly item: Local;
  readonly body: readonly Node[];
  /** How many statements it takes. */
  readonly length: number;
}

/**
 * Reads the loop that copies a spread. It is a `foreach`, or for a string or a span an enumerator loop, which `foreach` would not use
 * for those.
 */
export function spreadLoopAt(cursor: Cursor, distance: number): SpreadLoop | null {
  const first = cursor.at(distance);
  if (first.op === Op.Foreach) {
    const [receiver, item, body] = first.kids;
    // An upcast may choose another enumerator.
    const source = receiver.op === Op.Box ? receiver : heldAs(receiver, first.operand.collection);
    return item.op === Op.Local && item.operand.uses === 1 && first.flags === 0
      ? { source, receiver, item: item.operand, body: body.kids, length: 1 }
      : null;
  }
  const isUsing = first.op === Op.Using && first.kids[Guarded.Body].kids.length === 1;
  const start = isUsing ? first.kids[Guarded.Resource] : first;
  const loop = isUsing ? first.kids[Guarded.Body].kids[0] : cursor.at(distance + 1);
  const enumerator = loop.op === Op.While ? storedLocal(start) : null;
  if (
    enumerator?.uses !== 2 ||
    !isMemberOf(start.kids[Assign.Value], 'GetEnumerator', null) ||
    !isMemberOf(loop.kids[While.Condition], 'MoveNext', enumerator)
  )
    return null;
  const [read = NOP, ...body] = loop.kids[While.Body].kids;
  const item = storedLocal(read);
  if (
    item?.uses !== 1 ||
    !isMemberOf(
      read.kids[Assign.Value].op === Op.Deref ? read.kids[Assign.Value].kids[Deref.Address] : read.kids[Assign.Value],
      'get_Current',
      enumerator,
    )
  )
    return null;
  const [receiver] = start.kids[Assign.Value].kids;
  const source = receiver.op === Op.AddressOf ? receiver.kids[AddressOf.Place] : receiver.type.isByRef ? dereference(receiver) : receiver;
  return isIndexed(source.type) ? { source, receiver, item, body, length: isUsing ? 1 : 2 } : null;
}

function isMemberOf(node: Node, name: string, receiver: Local | null): boolean {
  if ((node.op !== Op.Call && node.op !== Op.Property) || node.kids.length !== 1 || node.operand.name !== name) return false;
  return receiver === null || localOf(node.kids[Instance.Receiver]) === receiver;
}

/** Whether `value` is the loop's item after just the implicit conversion to `element`. */
export function isConvertedItem({ context }: Cursor, value: Node, { item, source }: SpreadLoop, element: Type): boolean {
  return (
    context.binder.iterationType(source.type) === item.type && isLoad(beforeConversion(context.binder, value, item.type, element), item)
  );
}

/**
 * Whether the compiler hands a spread of this type to `AddRange`, or a lone one to `ToArray` or `ToList`. It uses a loop if the source has
 * a struct enumerator and is no `ICollection<T>`.
 */
export function isCopiedWhole({ context: { binder, system } }: Cursor, source: Type, element: Type): boolean {
  const converts = (known: Known): boolean => binder.implicitTypeConversion(source, system.generic(known, element)).exists;
  if (source.isValueType || !converts(Known.IEnumerableOfT)) return false;
  const { methods } = binder.lookup({ currentType: null, extensionScopes: () => [] }, new Operand(source), 'GetEnumerator', 0, true);
  return !methods[0]?.returnType.isValueType || converts(Known.ICollection);
}

//   t = default(InlineArray2<T>); ElementRef(ref t, 0) = a; ElementRef(ref t, 1) = b; M(AsSpan(ref t, 2));    =>    M([a, b]);
//   t = a; M(new Span<T>(ref t));                                                                             =>    M([a]);
//   RuntimeHelpers.CreateSpan<int>(<data>)                                                                    =>    [1, 2, 3]
//   new ReadOnlySpan<byte>(&<data, with a zero after it>, 4)                                                  =>    "ping"u8

import { dataSize, isCompilerData, isConstantData } from '../../compiler/mapped-data.ts';
import { isInlineArrayName } from '../../compiler/names/types.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { isSpan } from '../../csharp/type-facts.ts';
import { Feature, Inlining, LocalKind } from '../../ir/body.ts';
import { load, store } from '../../ir/build.ts';
import type { Context } from '../../ir/context.ts';
import { retire, setCounts } from '../../ir/counts.ts';
import { findEagerUse, findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable, variableOf } from '../../ir/expect.ts';
import { int32Of, isAddressOf, storedLocal } from '../../ir/match.ts';
import { NO_KIDS, NOP, Node, Op } from '../../ir/node.ts';
import { AddressOf, Argument, Assign, Binary, Unary } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { mentions } from '../../ir/walk.ts';
import { decodeUtf8 } from '../../metadata/blob.ts';
import { Known, sizeOfCode } from '../../symbols/known.ts';
import { Field } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { collection } from './collection.ts';
import { readConstants } from './data.ts';
import { inlineArrayHelper } from './inline-array.ts';

export const bufferedSpan: StatementRule<Op.Assign> = {
  name: 'buffered span',
  needs: Feature.Generated,
  construct: 'collections',
  on: [Op.Assign],
  given: Clue.Addressed | Clue.OfDefault,
  apply(cursor) {
    const buffer = cursor.stored;
    if (buffer?.stores !== 1 || buffer.loads > 0 || !isUnnamed(buffer) || !isInlineArrayName(buffer.type.def?.name ?? '')) return false;
    const elements: Node[] = [];
    const awaited: [store: Node, element: Node][] = [];
    let count = 1;
    for (; ; count++) {
      // The result of an `await` is stored before the element's address is taken.
      const result = cursor.at(count).kids[Assign.Value]?.op === Op.Await ? cursor.temporaryAt(count) : null;
      const isAwaited = result?.uses === 1 && result.loads === 1 && findEagerUse(cursor.at(count + 1), result) !== null;
      const next = cursor.at(isAwaited ? count + 1 : count);
      if (next.op !== Op.Assign || next.kids[Assign.Place].op !== Op.Deref) break;
      const [address] = next.kids[Assign.Place].kids;
      if (inlineArrayHelper(address) !== 'ElementRef' || !isAddressOf(address.kids[Argument.First], buffer)) break;
      if (int32Of(address.kids[Argument.Second]) !== elements.length || mentions(next.kids[Assign.Value], buffer) > 0) return false;
      if (isAwaited && findFirstUse(next.kids[Assign.Value], result) === null) return false;
      if (isAwaited) awaited.push([cursor.at(count++), next.kids[Assign.Value]]);
      elements.push(next.kids[Assign.Value]);
    }
    const span = findEagerUse(cursor.at(count), buffer)?.up(2) ?? NOP;
    if (
      buffer.addresses !== elements.length + 1 ||
      !inlineArrayHelper(span)?.startsWith('As') ||
      int32Of(span.kids[Argument.Second]) !== elements.length
    )
      return false;
    for (const [{ kids }, element] of awaited) {
      findFirstUse(element, variableOf(kids[Assign.Place]))?.replace(0, kids[Assign.Value]);
      retire(variableOf(kids[Assign.Place]));
    }
    const result = cursor.body.addLocal(LocalKind.Stack, span.type);
    setCounts(result, { stores: 1, loads: 1 });
    const value = collection(span.type, elements).at(cursor.current);
    span.become(load(result));
    retire(buffer);
    cursor.replace(count, store(result, value));
    return true;
  },
};

export const spanOfOne: StatementRule<Op.Assign> = {
  name: 'span of one',
  needs: Feature.Collections,
  construct: 'collections',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedOnce | Clue.Addressed,
  apply(cursor) {
    const span = cursor.use()?.up(2) ?? NOP;
    if (span.op !== Op.New || !isSpan(span.type) || span.kids.length !== 1) return false;
    const local = assignedVariable(cursor.current);
    const value = cursor.current.kids[Assign.Value];
    // The compiler would have put a constant in the image's data, so this is not `[1]`.
    if (span.type.known === Known.ReadOnlySpan && value.op === Op.Const && sizeOfCode(local.type.code) > 0) return false;
    // The span of a collection expression is valid only to the end of its block. A variable that is stored elsewhere too may be
    // declared further out.
    const target = cursor.next.kids[Assign.Value] === span ? storedLocal(cursor.next) : null;
    if (target?.inlining === Inlining.ByRule && (target.stores > 1 || target.whole.parts > 1)) return false;
    span.become(collection(span.type, [value]));
    retire(local);
    cursor.replace(1);
    return true;
  },
};

export const constantSpan: ExpressionRule<Op.Call | Op.New> = {
  name: 'constant span',
  needs: Feature.Generated,
  on: [Op.Call, Op.New],
  apply({ type, kids, op, operand: method }, _, context) {
    if (type.known !== Known.ReadOnlySpan || kids.length === 0) return null;
    const [element] = type.args;
    const [first] = kids;
    if (op === Op.Call) {
      if (!method.is(Known.RuntimeHelpers, 'CreateSpan') || first.op !== Op.Token || !(first.operand instanceof Field)) return null;
      return spanOver(type, readConstants(first.operand, element, dataSize(first.operand) / sizeOfCode(element.code)), context);
    }
    if (kids.length === 1) return cachedSpan(type, first, context);
    const address = first.op === Op.Convert ? first.kids[Unary.Operand] : first;
    const length = int32Of(kids[Argument.Second]);
    if (address.op !== Op.AddressOf || address.kids[AddressOf.Place].op !== Op.Field || length === null || sizeOfCode(element.code) !== 1)
      return null;
    const field = address.kids[AddressOf.Place].operand;
    const text = element.known === Known.Byte && context.settings.version >= LanguageVersion.CSharp11 ? utf8Text(field, length) : null;
    return text === null ? spanOver(type, readConstants(field, element, length), context) : new Node(Op.Utf8, type, text, NO_KIDS);
  },
};

function utf8Text(field: Field, length: number): string | null {
  const data = isConstantData(field) && dataSize(field) === length + 1 ? field.data : null;
  if (data === null || data.remaining <= length) return null;
  const bytes = data.take(length + 1);
  const text = decodeUtf8(bytes, 0, length);
  const encoded = new TextEncoder().encode(text);
  return bytes[length] === 0 && encoded.length === length && encoded.every((byte, i) => byte === bytes[i]) ? text : null;
}

/** Without `CreateSpan`, or for strings, an array of constants is made once and kept in a field. */
function cachedSpan(type: Type, array: Node, context: Context): Node | null {
  if (
    (array.op !== Op.CoalesceAssign && array.op !== Op.Coalesce) ||
    array.kids[Assign.Place].op !== Op.Field ||
    !isCompilerData(array.kids[Assign.Place].operand)
  )
    return null;
  const value =
    array.op === Op.Coalesce && array.kids[Binary.Right].op === Op.Assign
      ? array.kids[Binary.Right].kids[Assign.Value]
      : array.kids[Assign.Value];
  if (value.op !== Op.ArrayLiteral) return null;
  return sizeOfCode(type.args[0].code) > 0 ? spanOver(type, value.kids, context) : convertedArray(type, value);
}

function spanOver(type: Type, constants: Node[] | null, { settings }: Context): Node | null {
  if (constants === null) return null;
  if (settings.raises('collections')) return collection(type, constants);
  return convertedArray(type, new Node(Op.ArrayLiteral, type.args[0].arrayOf(), null, constants));
}

function convertedArray(span: Type, array: Node): Node | null {
  const conversion = span.def?.methodsNamed('op_Implicit').find((method) => span.member(method).parameterTypes[0] === array.type);
  return conversion ? new Node(Op.Call, span, span.member(conversion), [array]) : null;
}

// `foreach` over an array, a string, a span or an inline array uses an index. For an array of several dimensions, the upper bounds are
// stored first, and there is one loop for each dimension.
//
//   a = items; i = 0; while (i < a.Length) { x = a[i]; body; i++; }    =>    foreach (T x in items) { body }

import { isCompilerHelper } from '../../compiler/shapes/helpers.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, type Label, type Local } from '../../ir/body.ts';
import { dereference, statement } from '../../ir/build.ts';
import { countAsRead, dropJump, retire } from '../../ir/counts.ts';
import { int32Of, isCall, isInteger, isLoad, localOf, storedLocal } from '../../ir/match.ts';
import { Flag, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary, Element, For, Instance } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { holdsBlocks } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import { canComplete, jumpsBy } from '../flow/completion.ts';
import type { StatementRule } from '../pass.ts';
import { isIndexed } from './foreach-enumerator.ts';
import { canBeVariable, type ElementRead, findElementRead, takeVariable } from './iteration-variable.ts';

export const foreachIndexed: StatementRule<Op.Assign> = {
  name: 'foreach by index',
  needs: Feature.BackwardBranch,
  construct: 'foreach',
  on: [Op.Assign],
  given: Clue.Structured | Clue.Variable | Clue.BeforeAssign,
  apply(cursor) {
    const source = cursor.stored;
    if (source === null || source.stores !== 1 || !isUnnamed(source)) return false;
    return source.type.rank > 1 ? overGrid(cursor, source) : overSequence(cursor, source);
  },
};

/** A loop that counts up by one. */
class CountingLoop {
  readonly index: Local;
  readonly condition: Node;
  readonly content: Node;
  /** Whether the step is still the last statement of the content. */
  readonly endsInStep: boolean;

  constructor(index: Local, condition: Node, content: Node, endsInStep: boolean) {
    this.index = index;
    this.condition = condition;
    this.content = content;
    this.endsInStep = endsInStep;
  }
}

function isIncrement(node: Node, index: Local): boolean {
  if ((node.op !== Op.Assign && node.op !== Op.CompoundAssign) || !isLoad(node.kids[Assign.Place], index)) return false;
  const sum = node.kids[Assign.Value];
  if (sum.op !== Op.Binary || sum.operand !== Operator.Add || !isInteger(sum.kids[Binary.Right], 1)) return false;
  return node.op === Op.Assign ? isLoad(sum.kids[Binary.Left], index) : sum.kids[Binary.Left].op === Op.Current;
}

/** Reads a loop whose index `start` sets. Only the loop's test, its step and one other read may use the index. */
function countingLoop(start: Node, loop: Node, operator: Operator): CountingLoop | null {
  const index = loop.op === Op.While || loop.op === Op.For ? storedLocal(start) : null;
  if (index === null || index.type.known !== Known.Int32 || !isUnnamed(index)) return null;
  const [condition, content] = loop.op === Op.For ? loop.kids.slice(1) : loop.kids;
  if (
    condition.op !== Op.Compare ||
    condition.operand !== operator ||
    condition.has(Flag.Unsigned) ||
    !isLoad(condition.kids[Binary.Left], index)
  )
    return null;
  const endsInStep = loop.op === Op.While && isIncrement(content.kids.at(-1) ?? NOP, index);
  const hasStep =
    endsInStep || (loop.op === Op.For && loop.kids[For.Steps].kids.length === 1 && isIncrement(loop.kids[For.Steps].kids[0], index));
  if (index.stores !== (hasStep ? 2 : 1) || index.uses !== (hasStep ? 3 : 2)) return null;
  const isSound =
    loop.op === Op.For
      ? hasStep && loop.kids[For.Initializers].kids.length === 0
      : (hasStep || !canComplete(content)) && !jumpsBy(Op.Continue, content);
  return isSound ? new CountingLoop(index, condition, content, endsInStep) : null;
}

function inlineArrayLength(type: Type): unknown {
  return type.def?.attribute('System.Runtime.CompilerServices.InlineArrayAttribute')?.args[0]?.value;
}

function isLengthOf(node: Node, source: Local): boolean {
  const isLength =
    node.op === Op.Length || (node.op === Op.Property && node.operand.name === 'get_Length' && node.operand.owner === source.type);
  return isLength && localOf(node.kids[Instance.Receiver]) === source;
}

function isElementAt(node: Node, index: Local, isInline: boolean): boolean {
  if (node.kids.length !== 2 || !isLoad(node.kids[Element.Index], index)) return false;
  if (isInline) return node.op === Op.Call && node.operand.name.startsWith('InlineArrayElementRef') && isCompilerHelper(node.operand);
  return node.op === Op.Element
    ? node.type === node.kids[Element.Array].type.element
    : node.op === Op.Property && isIndexed(node.operand.owner);
}

function overSequence(cursor: Cursor, source: Local): boolean {
  const isInline = source.type.isByRef;
  if (source.uses !== (isInline ? 1 : 2) || !(isInline || isIndexed(source.type)) || !isInteger(cursor.next.kids[Assign.Value], 0))
    return false;
  const loop = countingLoop(cursor.next, cursor.at(2), Operator.Less);
  if (loop === null) return false;
  const limit = loop.condition.kids[Binary.Right];
  if (isInline && cursor.context.settings.version < LanguageVersion.CSharp12) return false;
  if (isInline ? int32Of(limit) !== inlineArrayLength(source.type.element) : !isLengthOf(limit, source)) return false;
  const read = findElementRead(loop.content, source);
  if (read === null || !isElementAt(read.node, loop.index, isInline) || !canBeVariable(read, cursor)) return false;
  raise(cursor, 3, source, [loop], read);
  return true;
}

function isBound(node: Node, name: string, source: Local, dimension: number): boolean {
  const call = node.op === Op.Assign ? node.kids[Assign.Value] : NOP;
  return (
    isCall(call, Known.Array, name) &&
    isLoad(call.kids[Instance.Receiver], source) &&
    isInteger(call.kids[Instance.FirstArgument], dimension)
  );
}

function overGrid(cursor: Cursor, source: Local): boolean {
  const { rank } = source.type;
  if (source.uses !== 2 * rank + 1) return false;
  const loops: CountingLoop[] = [];
  const limits: Local[] = [];
  let [start, node] = [cursor.at(rank + 1), cursor.at(rank + 2)];
  for (let dimension = 0; dimension < rank; dimension++) {
    const limit = isBound(cursor.at(1 + dimension), 'GetUpperBound', source, dimension) ? storedLocal(cursor.at(1 + dimension)) : null;
    const loop = isBound(start, 'GetLowerBound', source, dimension) ? countingLoop(start, node, Operator.LessOrEqual) : null;
    if (limit === null || loop === null || limit.uses !== 1 || !isLoad(loop.condition.kids[Binary.Right], limit)) return false;
    if (dimension < rank - 1 && loop.content.kids.length !== (loop.endsInStep ? 3 : 2)) return false;
    loops.push(loop);
    limits.push(limit);
    [start = NOP, node = NOP] = loop.content.kids;
  }
  const { content } = loops[rank - 1];
  const read = findElementRead(content, source);
  if (read === null || read.node.op !== Op.Element || !loops.every(({ index }, i) => isLoad(read.node.kids[i + 1], index))) return false;
  if (jumpsBy(Op.Break, content) || !canBeVariable(read, cursor)) return false;
  limits.forEach(retire);
  raise(cursor, rank + 3, source, loops, read);
  if (cursor.next.op === Op.Label) restoreBreaks(content, cursor.next.operand);
  cursor.dropUnusedLabel(1);
  return true;
}

function restoreBreaks(node: Node, exit: Label): void {
  if (node.op === Op.Goto && node.operand === exit) {
    dropJump(exit);
    node.become(statement(Op.Break));
  } else if (holdsBlocks(node) && (node.op < Op.While || node.op > Op.Switch)) for (const kid of node.kids) restoreBreaks(kid, exit);
}

function raise(cursor: Cursor, count: number, source: Local, loops: readonly CountingLoop[], read: ElementRead): void {
  const { content, endsInStep } = loops[loops.length - 1];
  if (endsInStep) content.kids.pop();
  const value = cursor.current.kids[Assign.Value];
  countAsRead(value);
  const collection = source.type.kind === TypeKind.ByRef ? dereference(value) : value;
  const elementType = read.node.type.withoutRef;
  const raised = statement(Op.Foreach, [collection, takeVariable(read, content, cursor), content], {
    element: elementType,
    collection: source.type.withoutRef,
    extension: null,
  }).at(cursor.current);
  retire(source);
  for (const { index } of loops) retire(index);
  cursor.replace(count, raised);
}

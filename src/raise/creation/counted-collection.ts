// A collection expression whose length is known before it is filled. What comes up to the last spread is first put in temporaries.
//
//   t = a; u = rest; i = 0; r = new T[2 + u.Length]; r[i] = t; i++; <copy u to r at i>; i += u.Length; r[i] = b;   =>    r = [a, ..rest, b];
//   n = 2; r = new List<T>(n); SetCount(r, n); s = AsSpan(r); s[0] = a; s[1] = b;                                  =>    r = [a, b];

import { Operator } from '../../csharp/operators.ts';
import { Feature, type Local } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { dropLoad, retire, setCounts } from '../../ir/counts.ts';
import { assignedVariable, variableOf } from '../../ir/expect.ts';
import { int32Of, isCall, isInteger, isLoad, localOf, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Allocation, Argument, Assign, Binary, Deref, Element, Instance, Unary } from '../../ir/parts.ts';
import { isUnnamed } from '../../ir/temporaries.ts';
import { contains } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { ExpressionRule, StatementRule } from '../pass.ts';
import { collection, countMentions, finishCollection, spread } from './collection.ts';
import { countProperty } from './countable.ts';
import { isConvertedItem, isCopiedWhole, spreadLoopAt } from './spread-loop.ts';
import { makeInlinable } from './temporaries.ts';

export const countedCollection: StatementRule<Op.Assign> = {
  name: 'counted collection',
  needs: Feature.Locals,
  construct: 'collections',
  on: [Op.Assign],
  given: Clue.Variable | Clue.BeforeAssign,
  apply(cursor) {
    const next = cursor.next;
    if (next.kids[Assign.Value].op !== Op.NewArray && next.kids[Assign.Value].type.known !== Known.List) return false;
    const first = cursor.stored;
    const result = storedLocal(next);
    return first?.type.known === Known.Int32 && result?.stores === 1 && new Filling(cursor, first, result).fold();
  },
};

class Filling {
  private readonly cursor: Cursor;
  private readonly first: Local;
  private readonly result: Local;
  private readonly element: Type;
  /** The next statement to read. */
  private position = 2;
  /** The span over a list's elements. */
  private span: Local | null = null;
  /** The part of the split index variable that is now current. */
  private index: Local | null = null;
  private readonly elements: Node[] = [];
  private readonly spreads: number[] = [];
  private readonly sources: Local[] = [];
  private readonly scratch = new Set<Local>();
  private hasLoop = false;

  constructor(cursor: Cursor, first: Local, result: Local) {
    this.cursor = cursor;
    this.first = first;
    this.result = result;
    this.element = result.type.args[0] ?? result.type.element;
  }

  fold(): boolean {
    const { cursor, result, elements, spreads } = this;
    const length = this.readCreation();
    const counted: Local[] = [];
    const fixed = length === null ? -1 : readLength(cursor, length, counted);
    if (fixed < 0 || (counted.length === 0 && (fixed === 0 || result.type.known !== Known.List))) return false;
    if (fixed === 0 && counted.length === 1 && isCopiedWhole(cursor, counted[0].type, this.element)) return false;
    this.sources.push(...counted);
    while (elements.length < fixed + counted.length) if (!this.readElement() && !this.readSpread()) return false;
    const isInternal = (node: Node): boolean => node.op === Op.Local && (node.operand === result || this.scratch.has(node.operand));
    if (spreads.length !== counted.length || elements.some((element) => contains(element, isInternal))) return false;
    const early = elements.slice(0, (spreads.at(-1) ?? -1) + 1);
    const counts = countMentions(cursor, this.position);
    const isLeftover = (local: Local, stores: number): boolean =>
      !isUnnamed(local) || counts.get(local) !== local.uses + local.stores - stores;
    for (const local of this.scratch) if (isLeftover(local, 0)) return false;
    if (early.some((node) => node.op !== Op.Local || node.operand.stores !== 1 || isLeftover(node.operand, 1))) return false;
    for (const local of this.scratch) retire(local);
    for (const local of early.map(variableOf)) {
      setCounts(local, { loads: 1, addresses: 0 });
      makeInlinable(local);
    }
    dropLoad(result, (counts.get(result) ?? 1) - 1);
    const value = collection(result.type, elements).at(cursor.next);
    if (spreads.length > 0) value.operand = spreads.map((i): PendingSpread => [i, elements[i].type]);
    finishCollection(cursor, this.position, result, value, this.hasLoop);
    return true;
  }

  /** Reads up to the first element, and returns the length. */
  private readCreation(): Node | null {
    const { cursor, first, result } = this;
    const value = cursor.current.kids[Assign.Value];
    const creation = cursor.next.kids[Assign.Value];
    this.scratch.add(first);
    if (creation.op === Op.NewArray) {
      this.index = first;
      return isInteger(value, 0) && creation.kids.length === 1 && creation.kids[Allocation.Size].op !== Op.Const
        ? creation.kids[Allocation.Size]
        : null;
    }
    const resize = cursor.at(2);
    if (creation.op !== Op.New || creation.kids.length !== 1 || !isLoad(creation.kids[Argument.First], first)) return null;
    if (
      !isCall(resize, Known.CollectionsMarshal, 'SetCount') ||
      !isLoad(resize.kids[Argument.First], result) ||
      !isLoad(resize.kids[Argument.Second], first)
    )
      return null;
    this.position = 3;
    this.span = this.takeStore((stored) => this.isListSpan(stored));
    this.index = this.takeStore((stored) => isInteger(stored, 0));
    return value;
  }

  private takeStore(test: (value: Node) => boolean): Local | null {
    const statement = this.cursor.at(this.position);
    const local = storedLocal(statement);
    if (local === null || !test(statement.kids[Assign.Value])) return null;
    this.position++;
    this.scratch.add(local);
    return local;
  }

  private isListSpan(node: Node): boolean {
    return isCall(node, Known.CollectionsMarshal, 'AsSpan') && isLoad(node.kids[Argument.First], this.result);
  }

  /** Whether it is the address of a span over the result. */
  private isDestination(address: Node): boolean {
    if (address.op !== Op.AddressOf) return false;
    const [span] = address.kids;
    if (span.op === Op.Local) return span.operand === this.span;
    return (
      this.isListSpan(span) ||
      (isCall(span, Known.Span, '.ctor') && span.kids.length === 1 && isLoad(span.kids[Argument.First], this.result))
    );
  }

  private isIndex(node: Node): boolean {
    return this.index === null ? int32Of(node) === this.elements.length : isLoad(node, this.index);
  }

  /** What a statement stores in the next element, or `NOP`. */
  private storedElement(statement: Node): Node {
    if (statement.op !== Op.Assign) return NOP;
    const [place, value] = statement.kids;
    const access = place.op === Op.Deref ? place.kids[Deref.Address] : place;
    const isOwn =
      access.op === Op.Element
        ? isLoad(access.kids[Element.Array], this.result)
        : isCall(access, Known.Span, 'get_Item') && this.isDestination(access.kids[Instance.Receiver]);
    return isOwn && this.isIndex(access.kids[Instance.FirstArgument]) ? value : NOP;
  }

  /** What a statement adds to the index, or `NOP`. */
  private increment(statement: Node): Node {
    const isCompound = statement.op === Op.CompoundAssign;
    if ((!isCompound && statement.op !== Op.Assign) || statement.kids[Assign.Place].op !== Op.Local || this.index === null) return NOP;
    const [place, sum] = statement.kids;
    if (sum.op !== Op.Binary || sum.operand !== Operator.Add || !this.isIndex(isCompound ? place : sum.kids[Binary.Left])) return NOP;
    return variableOf(place).whole === this.index.whole ? sum.kids[Binary.Right] : NOP;
  }

  private advance(statement: Node): void {
    this.index = assignedVariable(statement);
    this.scratch.add(this.index);
    this.position++;
  }

  private readElement(): boolean {
    const value = this.storedElement(this.cursor.at(this.position));
    if (value === NOP) return false;
    this.elements.push(value);
    const step = this.cursor.at(++this.position);
    if (isInteger(this.increment(step), 1)) this.advance(step);
    else if (this.index !== null) this.index = null;
    return this.index !== null || this.spreads.length === this.sources.length;
  }

  private readSpread(): boolean {
    const source = this.sources[this.spreads.length];
    if (source === undefined || !(this.readLoop(source) || this.readCopy(source))) return false;
    this.spreads.push(this.elements.length);
    this.elements.push(load(source));
    return true;
  }

  private readLoop(source: Local): boolean {
    const loop = spreadLoopAt(this.cursor, this.position);
    if (loop?.body.length !== 2 || !isLoad(loop.source, source) || !isInteger(this.increment(loop.body[1]), 1)) return false;
    if (!isConvertedItem(this.cursor, this.storedElement(loop.body[0]), loop, this.element)) return false;
    this.position += loop.length;
    this.hasLoop = true;
    return true;
  }

  private readCopy(source: Local): boolean {
    const span = this.takeStore((value) => isSpanOver(value, source)) ?? source;
    const copy = this.cursor.at(this.position);
    if (copy.op !== Op.Call || copy.operand.name !== 'CopyTo' || copy.kids.length !== 2 || localOf(copy.kids[Instance.Receiver]) !== span)
      return false;
    const target = copy.kids[Instance.FirstArgument];
    if (!isCall(target, Known.Span, 'Slice') || target.kids.length !== 3 || !this.isDestination(target.kids[Instance.Receiver]))
      return false;
    const step = this.cursor.at(++this.position);
    if (
      !this.isIndex(target.kids[Instance.FirstArgument]) ||
      measured(target.kids[Instance.SecondArgument]) !== span ||
      measured(this.increment(step)) !== span
    )
      return false;
    this.advance(step);
    return true;
  }
}

function isSpanOver(node: Node, source: Local): boolean {
  if (node.type.known !== Known.Span && node.type.known !== Known.ReadOnlySpan) return false;
  const isView = node.op === Op.New || isCall(node, Known.CollectionsMarshal, 'AsSpan') || isCall(node, Known.ImmutableArray, 'AsSpan');
  return isView && node.kids.length === 1 && localOf(node.kids[Instance.Receiver]) === source;
}

/** The variable in `x.Length` or `x.Count`. */
function measured(node: Node): Local | null {
  const isCount = node.op === Op.Property && node.kids.length === 1 && /^get_(?:Length|Count)$/.test(node.operand.name);
  return isCount || node.op === Op.Length
    ? localOf(node.kids[Instance.Receiver].op === Op.Box ? node.kids[Instance.Receiver].kids[Unary.Operand] : node.kids[Instance.Receiver])
    : null;
}

/** The constant in `k + a.Length + b.Count`, or a negative number. The variables go to `counted`. */
function readLength(cursor: Cursor, node: Node, counted: Local[]): number {
  if (node.op === Op.Binary && node.operand === Operator.Add)
    return readLength(cursor, node.kids[Binary.Left], counted) + readLength(cursor, node.kids[Binary.Right], counted);
  const source = measured(node);
  if (source === null) return int32Of(node) ?? Number.NEGATIVE_INFINITY;
  // Of a type that has both, C# reads `Length` and not `Count`.
  if (node.op === Op.Property && node.operand.name === 'get_Count' && countProperty(cursor, source.type)?.name === 'Length')
    return Number.NEGATIVE_INFINITY;
  counted.push(source);
  return 0;
}

type PendingSpread = readonly [index: number, type: Type];

/**
 * Wraps the spread elements in Spread nodes. No temporary can be inlined past a Spread, so until now the Collection's operand has only
 * listed where they are.
 */
export const pendingSpreads: ExpressionRule<Op.Collection> = {
  name: 'pending spreads',
  needs: Feature.Collections,
  on: [Op.Collection],
  apply(node) {
    if (!Array.isArray(node.operand)) return null;
    for (const [index, type] of node.operand as PendingSpread[]) node.kids[index] = spread(node.kids[index], type);
    node.operand = null;
    return null;
  },
};

//   r = F(); r[r.Length - 1]                                              =>    F()[^1]
//   r = F(); a = G(); b = H(); r.Slice(a, r.Length - b - a)               =>    F()[G()..^H()]
//   r = F(); n = r.Length; a = i.GetOffset(n); r.Slice(a, n - a)          =>    F()[i..]
//
// The target of an ImplicitIndex is an address where it is a struct. An array's element is reached by reference, under a Deref.

import { Operand } from '../../csharp/operand.ts';
import { Operator } from '../../csharp/operators.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { addressOf, constant, dereference } from '../../ir/build.ts';
import { countAsRead, dropLoad, retire } from '../../ir/counts.ts';
import type { Use } from '../../ir/evaluation-order.ts';
import { findEagerUse } from '../../ir/evaluation-order.ts';
import { assignedVariable, methodOf, variableOf } from '../../ir/expect.ts';
import { comparedWithNull, int32Of, isCall, isInteger, isLoad, isStackLoad, isVariable, sameTree } from '../../ir/match.ts';
import { Flag, NO_KIDS, NOP, Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Binary, Branch, Instance } from '../../ir/parts.ts';
import { mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { RefKind } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { countProperty, siteOf } from './countable.ts';
import { comesFirst } from './temporaries.ts';

/** The most temporaries that a slice needs: its two bounds, the length, the start and the size. */
const MAX_TEMPORARIES = 5;

export const implicitIndex: StatementRule<Op.Assign> = {
  name: 'implicit index',
  needs: Feature.Locals,
  construct: 'ranges',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedLittle,
  apply(cursor) {
    const local = assignedVariable(cursor.current);
    if (local.addresses > 0) return false;
    if (local.type.known === Known.Int32) return local.inlining === Inlining.ByRule && foldPlainBounds(cursor, local);
    for (let distance = 1; distance <= MAX_TEMPORARIES + 1; distance++) {
      const use = findEagerUse(cursor.at(distance), local);
      if (use !== null && isAccess(use.up(1), local)) return new Expansion(cursor, local, 1, distance, use).fold();
      const known = cursor.temporaryAt(distance)?.type.known;
      if (known !== Known.Int32 && known !== Known.Index && known !== Known.Range) break;
    }
    return false;
  },
};

/** In `F()?[^G()]` the receiver waits on the stack from its test, and the arm starts with the temporaries. */
export const conditionalIndex: StatementRule<Op.Assign> = {
  name: 'implicit index after ?.',
  needs: Feature.Branch,
  construct: 'ranges',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.InSlot,
  apply: (cursor) => cursor.previous.op === Op.Label && foldAfterNullTest(cursor),
};

function foldAfterNullTest(cursor: Cursor): boolean {
  const receiver = testedReceiver(cursor);
  if (receiver?.loads !== 3) return false;
  for (let distance = 1; distance <= MAX_TEMPORARIES && cursor.temporaryAt(distance - 1) !== null; distance++) {
    const use = findEagerUse(cursor.at(distance), receiver);
    if (use !== null && isAccess(use.up(1), receiver)) return new Expansion(cursor, receiver, 0, distance, use).fold();
  }
  return false;
}

/** The stack value whose test for null leads to the current statement, as in `if (s != null) goto L; r = null; goto End; L:`. */
function testedReceiver(cursor: Cursor): Local | null {
  // An empty nullable is made in a temporary first.
  const test = cursor.at(cursor.at(-4).op === Op.Branch ? -4 : -5);
  if (test.op !== Op.Branch || cursor.previous.op !== Op.Label || cursor.previous.operand !== test.operand) return null;
  const tested = comparedWithNull(test.kids[Branch.Condition], Operator.NotEqual);
  return isStackLoad(tested) && tested.operand.stores === 1 ? tested.operand : null;
}

function isAccess(node: Node, receiver: Local): boolean {
  if (node.kids.length < 2 || !isLoad(node.kids[Instance.Receiver], receiver)) return false;
  return node.op === Op.Call ? isSlice(node) : (node.op === Op.Element || node.op === Op.Property) && node.kids.length === 2;
}

function isSlice({ op, operand: method, kids }: Node): boolean {
  if (op !== Op.Call || method.isStatic || kids.length > 3 || !(method.name === 'Slice' || method.is(Known.String, 'Substring')))
    return false;
  return method.parameterTypes.every((type) => type.known === Known.Int32);
}

function isDifference(node: Node): boolean {
  return node.op === Op.Binary && node.operand === Operator.Subtract && !node.has(Flag.Checked);
}

/**
 * Null for an `Index` or `Range` that would be printed as `^n`, `(Index)n` or `a..b`. Between brackets the compiler does not make such a
 * value, so a negative bound would no longer throw there.
 */
function unlessSpelledOut(value: Node | null): Node | null {
  if (value === null || value.op === Op.FromEnd || value.op === Op.Range) return null;
  const isCalled = value.op === Op.New || value.op === Op.Call || value.op === Op.Property;
  if (!isCalled || value.operand.owner !== value.type) return value;
  return value.type.known === Known.Range || value.op === Op.New || value.operand.name === 'op_Implicit' ? null : value;
}

/** Whether the compiler turns `x[a..]` into `x.Slice(a)` for this type, with no second argument. */
function slicesToEnd({ known }: Type): boolean {
  return known === Known.String || (known >= Known.Span && known <= Known.ReadOnlyMemory);
}

/** Whether `receiver[index]` would be expanded into just this access. */
function expandsTo(cursor: Cursor, type: Type, access: Node): boolean {
  const { binder, system } = cursor.context;
  const index = system.type(access.op === Op.Call ? Known.Range : Known.Index);
  if (!cursor.context.hasRanges || index.def?.isMissing || !binder.isTypeAccessible(index, cursor.body.method.declaring)) return false;
  if (access.op === Op.Element) return type.kind === TypeKind.Array;
  const site = siteOf(cursor.body);
  const receiver = new Operand(type);
  if (methodOf(access).parameterTypes[0].known !== Known.Int32 || binder.resolveIndexer(site, receiver, [new Operand(index)]).best !== null)
    return false;
  const args = access.kids.slice(1).map(() => new Operand(system.type(Known.Int32)));
  const isVirtualEnough = access.has(Flag.Virtual) || !methodOf(access).isVirtual || type.isValueType;
  return isVirtualEnough && countProperty(cursor, type) !== null && binder.bindsTo(site, receiver, methodOf(access), args);
}

function range({ context }: Cursor, start: Node, end: Node): Node {
  return new Node(Op.Range, context.system.type(Known.Range), null, [start, end]);
}

/** `r = F(); a = G(); r.Slice(a, b - a)`, which needs no length. */
function foldPlainBounds(cursor: Cursor, start: Local): boolean {
  const slice = cursor.use()?.up(1) ?? NOP;
  if (start.loads !== 2 || slice.kids.length !== 3 || !isSlice(slice)) return false;
  const [receiver, from, size] = slice.kids;
  if (
    !isStackLoad(receiver) ||
    receiver.operand.uses !== (receiver.operand === testedReceiver(cursor) ? 2 : 1) ||
    !isLoad(from, start) ||
    !isDifference(size) ||
    !isLoad(size.kids[Binary.Right], start)
  )
    return false;
  if (!expandsTo(cursor, receiver.type.withoutRef, slice)) return false;
  slice.become(
    new Node(Op.ImplicitIndex, slice.type, null, [receiver, range(cursor, cursor.current.kids[Assign.Value], size.kids[Binary.Left])]),
  );
  retire(start);
  cursor.replace(1);
  return true;
}

/** Reads one access with `^` or `..`, and the temporaries that are stored between its receiver and the access itself. */
class Expansion {
  private readonly cursor: Cursor;
  private readonly receiver: Local;
  /** The distances of the first temporary, which is 0 if the receiver was stored earlier, and of the statement with the access. */
  private readonly start: number;
  private readonly distance: number;
  private readonly use: Use;
  private readonly values = new Map<Local, Node>();
  /** How often each temporary has been read so far. */
  private readonly reads = new Map<Local, number>();
  /** The temporaries that hold what the author wrote, in the order of the source. */
  private readonly operands: Local[] = [];
  /** How many of the author's operands have no temporary, and so are evaluated late. */
  private late = 0;
  /** The addresses of the `Index` and `Range` values, which come to be read instead. */
  private readonly addresses: Node[] = [];
  private length: Node | null = null;

  constructor(cursor: Cursor, receiver: Local, start: number, distance: number, use: Use) {
    this.start = start;
    this.cursor = cursor;
    this.receiver = receiver;
    this.distance = distance;
    this.use = use;
    for (let i = start; i < distance; i++) this.values.set(assignedVariable(cursor.at(i)), cursor.at(i).kids[Assign.Value]);
  }

  fold(): boolean {
    const { cursor, receiver, use } = this;
    const access = use.up(1);
    const index =
      access.op === Op.Call
        ? this.readRange(access)
        : this.readOffset(this.resolve(access.kids[Instance.FirstArgument]), access.op === Op.Element);
    if (index === null || this.length === null || !comesFirst(use, 1)) return false;
    const isTested = this.start === 0;
    const isReadTwice = receiver.loads === 3 && !isTested;
    const reread = isReadTwice ? this.readBack(access) : null;
    if (reread !== null) this.resolve(reread.kids[Binary.Left].kids[Instance.FirstArgument]);
    if ((isReadTwice && reread === null) || mentions(index, receiver) > 0 || !this.usesAllInOrder()) return false;
    if (!expandsTo(cursor, receiver.type.withoutRef, access)) return false;
    if (reread !== null) {
      reread.kids[Binary.Left] = new Node(Op.Current, access.type, null, NO_KIDS);
      use.up(2).op = Op.CompoundAssign;
    }
    const kids = [isTested ? use.up(0) : this.target(), index];
    if (access.op === Op.Element) access.become(dereference(new Node(Op.ImplicitIndex, access.type.byRef(), null, kids)));
    else {
      const isReadOnly = methodOf(access).returnParameter.refKind === RefKind.RefReadOnly;
      access.become(new Node(Op.ImplicitIndex, access.type, null, kids).with(isReadOnly ? Flag.ReadOnly : 0));
    }
    for (const address of this.addresses) countAsRead(address);
    for (const local of this.values.keys()) retire(local);
    if (isTested) dropLoad(receiver);
    else retire(receiver);
    cursor.replace(this.distance);
    return true;
  }

  /** The receiver's value, with the temporary that gives a struct an address put back. */
  private target(): Node {
    const { cursor, receiver } = this;
    const [, value] = cursor.current.kids;
    const held = value.op === Op.AddressOf ? cursor.temporaryAt(-1) : null;
    if (held?.uses !== 1 || !isLoad(value.kids[AddressOf.Place], held) || isVariable(cursor.previous.kids[Assign.Value]))
      return value.type === receiver.type || receiver.type.isByRef
        ? value
        : new Node(Op.Convert, receiver.type, null, [value]).with(Flag.Implied);
    retire(held);
    return addressOf(cursor.takePrevious().kids[Assign.Value]).with(Flag.Temporary);
  }

  /** The operation in `r[i] = r[i] + x`. */
  private readBack(access: Node): Node | null {
    const store = this.use.up(2);
    if (
      store.op !== Op.Assign ||
      store.kids[Assign.Place] !== access ||
      this.use.path.length !== 3 ||
      store.kids[Assign.Value].op !== Op.Binary
    )
      return null;
    return store.kids[Assign.Value].type === access.type && sameTree(store.kids[Assign.Value].kids[Binary.Left], access)
      ? store.kids[Assign.Value]
      : null;
  }

  private usesAllInOrder(): boolean {
    const order = [...this.values.keys()];
    const isInOrder = this.operands.every((local, i) => order[i] === local) && (this.late === 0 || this.late + this.operands.length === 1);
    return isInOrder && order.every((local) => local.uses === this.reads.get(local));
  }

  /** Looks through a temporary. */
  private resolve(node: Node): Node {
    const value = node.op === Op.Local ? this.values.get(node.operand) : undefined;
    if (value === undefined) return node;
    this.reads.set(variableOf(node), (this.reads.get(variableOf(node)) ?? 0) + 1);
    return value;
  }

  private isLength(node: Node): boolean {
    const value = (node.op === Op.Local && this.values.get(node.operand)) || node;
    if (value.kids.length !== 1 || !isLoad(value.kids[Instance.Receiver], this.receiver) || (this.length !== null && this.length !== value))
      return false;
    if (value.op !== Op.Length) {
      if (value.op !== Op.Property) return false;
      const original = this.cursor.context.binder.originalOf(value.operand);
      if (original.property !== countProperty(this.cursor, this.receiver.type.withoutRef)) return false;
    }
    this.length = this.resolve(node);
    return true;
  }

  /** What the author wrote: a constant, or the value of a temporary. */
  private readOperand(node: Node, mayBeLate: boolean): Node | null {
    if (node.op === Op.Const) return node;
    const value = this.resolve(node);
    if (value === node) return mayBeLate && ++this.late > 0 ? node : null;
    if (!this.operands.includes(variableOf(node))) this.operands.push(variableOf(node));
    return value;
  }

  /** `length - n` or `index.GetOffset(length)`. */
  private readOffset(node: Node, mayBeLate: boolean): Node | null {
    if (isDifference(node) && this.isLength(node.kids[Binary.Left])) {
      const count = this.readOperand(node.kids[Binary.Right], mayBeLate);
      return count && new Node(Op.FromEnd, this.cursor.context.system.type(Known.Index), null, [count]);
    }
    if (!isCall(node, Known.Index, 'GetOffset') || !this.isLength(node.kids[Instance.FirstArgument])) return null;
    const [address] = node.kids;
    this.addresses.push(address);
    return unlessSpelledOut(this.readOperand(address.op === Op.AddressOf ? address.kids[AddressOf.Place] : dereference(address), true));
  }

  private readRange({ kids }: Node): Node | null {
    const { cursor } = this;
    const [, from] = kids;
    const isDirect = slicesToEnd(this.receiver.type.withoutRef);
    if (kids.length === 2) {
      const start = isDirect ? this.readOffset(from, false) : null;
      return start && range(cursor, start, NOP);
    }
    let to = this.resolve(kids[Instance.SecondArgument]);
    if (!isInteger(from, 0)) {
      if ((from.op !== Op.Const && from.op !== Op.Local) || !isDifference(to) || !sameTree(to.kids[Binary.Right], from)) return null;
      this.resolve(from);
      to = to.kids[Binary.Left];
    }
    const held = from.op === Op.Local ? this.values.get(from.operand) : undefined;
    if (held !== undefined && this.isRangeBound(held, 'get_Start')) return this.readWholeRange(from, held, to);
    const isOffset =
      held !== undefined && mentions(held, this.receiver) + [...this.values.keys()].filter((local) => mentions(held, local) > 0).length > 0;
    const start = isOffset ? this.readOffset(this.resolve(from), false) : this.readOperand(from, false);
    // For a string or a span, `x[a..]` now compiles to `Slice(a)`, so `Slice(a, length - a)` must be written `x[a..^0]`.
    const toEnd = (): Node =>
      isDirect ? new Node(Op.FromEnd, cursor.context.system.type(Known.Index), null, [constant(0, to.type)]) : NOP;
    const end = this.isLength(to) ? toEnd() : (this.readOffset(to, false) ?? this.readOperand(to, false));
    return start && end && range(cursor, int32Of(start) === 0 ? NOP : start, end);
  }

  private isRangeBound(node: Node, getter: string): boolean {
    return (
      isCall(node, Known.Index, 'GetOffset') &&
      node.kids[Instance.Receiver].op === Op.AddressOf &&
      isCall(node.kids[Instance.Receiver].kids[AddressOf.Place], Known.Range, getter)
    );
  }

  private readWholeRange(from: Node, start: Node, end: Node): Node | null {
    if (
      !this.isRangeBound(end, 'get_End') ||
      !this.isLength(start.kids[Instance.FirstArgument]) ||
      !this.isLength(end.kids[Instance.FirstArgument])
    )
      return null;
    const [first, second] = [start, end].map((bound) => bound.kids[Instance.Receiver].kids[AddressOf.Place].kids[Instance.Receiver]);
    this.resolve(from);
    if (first.op !== Op.AddressOf || !sameTree(first, second)) return null;
    this.resolve(second.kids[AddressOf.Place]);
    this.addresses.push(first);
    return unlessSpelledOut(this.readOperand(first.kids[AddressOf.Place], false));
  }
}

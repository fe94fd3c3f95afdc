// A deconstruction saves the operands of its targets, takes the value apart, converts the parts, and only then stores them. The
// compiler may give a declared variable no slot, and read the part where the variable is used.
//
//   t = F(); a = t.Item1; b = t.Item2;               =>    (a, b) = F();
//   F().Deconstruct(out t, out u); a = t; b = u;     =>    (a, b) = F();

import { isUsableExtension } from '../../csharp/static-classes.ts';
import { elementsOf } from '../../csharp/type-facts.ts';
import { Feature, Inlining, type Local, LocalKind } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { retire, setCounts } from '../../ir/counts.ts';
import { findFirstUse } from '../../ir/evaluation-order.ts';
import { assignedVariable, methodOf, variableOf } from '../../ir/expect.ts';
import { isAddressOf, isLoad, localOf } from '../../ir/match.ts';
import { Flag, NO_KIDS, NO_TYPE, NOP, Node, Op } from '../../ir/node.ts';
import { AddressOf, Assign, Instance } from '../../ir/parts.ts';
import { isTemporary, mayBeTemporary } from '../../ir/temporaries.ts';
import { contains, mentions, walk } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, RefKind } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { Cursor } from '../cursor.ts';
import type { StatementRule } from '../pass.ts';
import { beforeConversion } from './binding.ts';
import { receiverTypeFor } from './deconstruct-receiver.ts';
import { receiverValue } from './nullables.ts';
import { SavedOperands } from './saved-operands.ts';
import { tupleRead } from './tuples.ts';

/** The value, or one of the parts that it is taken apart into. */
class Part {
  /** Once its conversion has been matched, the type that it is converted to. */
  type: Type;
  /** The temporary that holds it or, with an index, the tuple that it is an element of. */
  holder: Local;
  index: number;
  parts: Part[] | null = null;
  method: Method | null = null;
  place: Node | null = null;

  constructor(type: Type, holder: Local, index: number) {
    this.type = type;
    this.holder = holder;
    this.index = index;
  }

  isReadBy(node: Node): boolean {
    return isLoad(this.index < 0 ? node : tupleRead(node, this.index), this.holder);
  }

  get leaves(): Part[] {
    return this.parts?.flatMap((part) => part.leaves) ?? [this];
  }
}

/** The receiver of a call that fills temporaries as a deconstruction does, or `NOP`. */
function deconstructed(call: Node): Node {
  if (call.op !== Op.Call || call.operand.name !== 'Deconstruct' || call.kids.length < 3 || call.type.known !== Known.Void) return NOP;
  const { operand: method, kids } = call;
  const first = method.isStatic ? 1 : 0;
  const isFresh = (kid: Node, i: number): boolean => {
    const local = kid.op === Op.AddressOf ? localOf(kid) : null;
    const isOut = method.parameters[i + first].refKind === RefKind.Out;
    return (
      isOut &&
      local !== null &&
      local.stores === 0 &&
      local.addresses === 1 &&
      local.loads <= (elementsOf(local.type)?.length ?? 1) &&
      mayBeTemporary(local)
    );
  };
  if ((method.isStatic && !isUsableExtension(method)) || !kids.slice(1).every(isFresh)) return NOP;
  return kids[Instance.Receiver].type.isByRef
    ? receiverValue(kids[Instance.Receiver])
    : kids[Instance.Receiver].op === Op.Box
      ? kids[0].kids[0]
      : kids[Instance.Receiver];
}

function callsOperator(value: Node): boolean {
  return contains(value, ({ op }) => op === Op.Call);
}

class Matcher {
  private readonly cursor: Cursor;
  private readonly root: Part;
  /** How many reads of each temporary the deconstruction accounts for. */
  private readonly reads = new Map<Local, number>();
  private distance: number;
  private stores = 0;
  /** Whether a store or a user-defined conversion has been matched. C# converts the parts in order, before it stores any. */
  private hasEffects = false;

  constructor(cursor: Cursor, root: Part, distance: number) {
    this.cursor = cursor;
    this.root = root;
    this.distance = distance;
  }

  splitTuple(part: Part, holder: Local): void {
    this.reads.set(holder, 0);
    part.parts = elementsOf(holder.type)?.map((type, i) => new Part(type, holder, i)) ?? null;
  }

  splitByCall(part: Part, call: Node): void {
    part.method = methodOf(call);
    part.parts = call.kids
      .slice(1)
      .map((address) => variableOf(address.kids[AddressOf.Place]))
      .map((local) => new Part(local.type, local, -1));
    for (const inner of part.parts) {
      if (inner.holder.loads > 1) this.splitTuple(inner, inner.holder);
      else this.reads.set(inner.holder, 0);
    }
  }

  /**
   * Tries one reading of the statements. With `isGreedy`, a variable that takes a part is the compiler's temporary for a conversion or
   * a nested deconstruction; without, it is a target.
   */
  fold(value: Node, isGreedy: boolean): boolean {
    const { cursor, root } = this;
    if (isGreedy) {
      while (this.matchNested()) this.distance++;
      for (const leaf of root.leaves) if (this.matchConversion(leaf) || this.matchErasedTarget(leaf)) this.distance++;
    }
    const leaves = root.leaves;
    for (const leaf of leaves) if (leaf.place === null && this.matchStore(leaf)) this.distance++;
    const erased = this.findErased(leaves);
    const isCall = root.method !== null;
    if (erased === null || (!isCall && (this.stores === 0 || this.stores + erased.size < 2))) return false;
    const saved = SavedOperands.match(
      cursor,
      leaves.flatMap(({ place }) => place ?? []),
      -1,
    );
    if (saved === null) return false;
    for (const holder of this.reads.keys()) retire(holder);
    for (const [leaf, read] of erased) {
      const variable = cursor.body.addLocal(LocalKind.Slot, leaf.type);
      setCounts(variable, { stores: 1, loads: 1 });
      leaf.place = load(variable);
      read.become(load(variable));
    }
    saved.restore(cursor);
    const made = new Node(Op.Deconstruct, NO_TYPE, null, [placesOf(root), value]).at(cursor.current);
    cursor.replace(this.distance, made);
    return true;
  }

  private count({ holder }: Part): void {
    this.reads.set(holder, (this.reads.get(holder) ?? 0) + 1);
  }

  private matchNested(): boolean {
    const { cursor } = this;
    const statement = cursor.at(this.distance);
    const copy = cursor.temporaryAt(this.distance);
    const source = copy ? statement.kids[Assign.Value] : deconstructed(statement);
    const part = this.root.leaves.find((leaf) => leaf.isReadBy(source));
    if (part === undefined) return false;
    if (copy !== null && elementsOf(copy.type) === null) return this.matchNestedStruct(part, copy);
    if (copy === null && receiverTypeFor(methodOf(statement), part.type, cursor) !== part.type) return false;
    this.count(part);
    if (copy) this.splitTuple(part, copy);
    else this.splitByCall(part, statement);
    return true;
  }

  /** A part that is a struct is copied, like the whole, before its `Deconstruct` is called. */
  private matchNestedStruct(part: Part, copy: Local): boolean {
    const call = this.cursor.at(this.distance + 1);
    if (copy.uses !== 1 || copy.type !== part.type || !copy.type.isValueType || !isLoad(deconstructed(call), copy)) return false;
    if (receiverTypeFor(methodOf(call), part.type, this.cursor) !== part.type) return false;
    this.count(part);
    this.reads.set(copy, 1);
    this.splitByCall(part, call);
    this.distance++;
    return true;
  }

  private matchConversion(leaf: Part): boolean {
    const copy = this.cursor.temporaryAt(this.distance);
    const value = copy?.uses === 1 ? this.cursor.at(this.distance).kids[Assign.Value] : NOP;
    if (copy === null || mentions(value, leaf.holder) === 0) return false;
    // The copy may be a variable that the author deconstructed into. It is the compiler's only if a store to a target follows.
    let target = leaf.type;
    for (let i = 1; i <= 2 * this.root.leaves.length && target === leaf.type; i++) {
      const statement = this.cursor.at(this.distance + i);
      if (statement.op === Op.Assign && isLoad(statement.kids[Assign.Value], copy)) target = statement.kids[Assign.Place].type;
    }
    if (target === leaf.type || !leaf.isReadBy(beforeConversion(this.cursor.context.binder, value, leaf.type, target))) return false;
    this.hasEffects ||= callsOperator(value);
    this.count(leaf);
    this.reads.set(copy, 0);
    leaf.type = target;
    leaf.holder = copy;
    leaf.index = -1;
    return true;
  }

  /** A converted part whose variable got no slot stays on the stack, and so seems to be stored before the parts that precede it. */
  private matchErasedTarget(leaf: Part): boolean {
    const { cursor } = this;
    const copy = cursor.temporaryAt(this.distance);
    if (copy?.inlining !== Inlining.Free || copy.type === leaf.type || cursor.at(this.distance + 1).op !== Op.Assign) return false;
    const next = cursor.at(this.distance + 1).kids[Assign.Value];
    const earlier = this.root.leaves.slice(0, this.root.leaves.indexOf(leaf));
    return earlier.some((other) => other.isReadBy(next)) && this.matchStore(leaf);
  }

  private matchStore(leaf: Part): boolean {
    const { cursor } = this;
    const statement = cursor.at(this.distance);
    if (statement.op !== Op.Assign) return false;
    const [place, value] = statement.kids;
    if (mentions(value, leaf.holder) === 0 || !leaf.isReadBy(beforeConversion(cursor.context.binder, value, leaf.type, place.type)))
      return false;
    if (!SavedOperands.canSave(place) || (this.hasEffects && callsOperator(value))) return false;
    if (place.op === Op.Local && (place.type.isByRef || (place.operand.inlining === Inlining.Free && !isTemporary(place.operand))))
      return false;
    this.hasEffects = true;
    this.count(leaf);
    this.stores++;
    leaf.place = place;
    return true;
  }

  /**
   * Finds the reads of parts that no store took. Each stands for a declared variable that got no slot. Null if the parts are read in
   * any other way.
   */
  private findErased(leaves: readonly Part[]): Map<Part, Node> | null {
    const { cursor } = this;
    const erased = new Map<Part, Node>();
    const next = cursor.at(this.distance);
    const isMissing = (holder: Local): boolean => (holder.stores === 0 ? holder.loads : holder.uses) > (this.reads.get(holder) ?? 0);
    for (const leaf of leaves) {
      if (leaf.place !== null || !isMissing(leaf.holder)) continue;
      const take = (node: Node): boolean => {
        if (erased.has(leaf) || !leaf.isReadBy(node)) return true;
        erased.set(leaf, node);
        this.count(leaf);
        return false;
      };
      if (leaf.holder.stores === 0) for (let i = 0; i < MAX_REACH && !erased.has(leaf); i++) walk(cursor.at(this.distance + i), take);
      else if (leaf.index >= 0) {
        const use = findFirstUse(next, leaf.holder);
        if (use !== null && use.up(2).op !== Op.AddressOf && !(use.up(2).op === Op.Assign && use.up(2).kids[Assign.Place] === use.up(1)))
          take(use.up(1));
      }
    }
    return [...this.reads.keys()].some(isMissing) ? null : erased;
  }
}

const MAX_REACH = 4;

/**
 * The left side of the deconstruction. Its Tuple has the type of the value that is taken apart, and the `Deconstruct` method, if any,
 * as its operand.
 */
function placesOf(part: Part): Node {
  if (part.parts !== null) return new Node(Op.Tuple, part.type, part.method, part.parts.map(placesOf));
  return part.place ?? new Node(Op.Discard, part.type, null, NO_KIDS);
}

export const tupleDeconstruction: StatementRule<Op.Assign> = {
  name: 'tuple deconstruction',
  needs: Feature.Tuple,
  construct: 'tuples',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedAgain,
  apply(cursor) {
    const copy = assignedVariable(cursor.current);
    if (copy.uses > (elementsOf(copy.type)?.length ?? 0)) return false;
    const attempt = (isGreedy: boolean): boolean => {
      const root = new Part(copy.type, copy, -1);
      const matcher = new Matcher(cursor, root, 1);
      matcher.splitTuple(root, copy);
      return matcher.fold(cursor.current.kids[Assign.Value], isGreedy);
    };
    return attempt(true) || attempt(false);
  },
};

export const callDeconstruction: StatementRule<Op.Call> = {
  name: 'deconstruction',
  needs: Feature.Tuple,
  construct: 'tuples',
  on: [Op.Call],
  apply: (cursor) => foldCall(cursor, false),
};

/** A struct is copied before its `Deconstruct` is called, even if it is a variable: `t = p; (&t).Deconstruct(…)`. */
export const copiedDeconstruction: StatementRule<Op.Assign> = {
  name: 'deconstruction of a copy',
  needs: Feature.Tuple,
  construct: 'tuples',
  on: [Op.Assign],
  given: Clue.Temporary | Clue.UsedOnce | Clue.BeforeCall,
  apply: (cursor) => foldCall(cursor, true),
};

function foldCall(cursor: Cursor, isCopied: boolean): boolean {
  const call = isCopied ? cursor.next : cursor.current;
  const receiver = deconstructed(call);
  if (receiver === NOP) return false;
  const type = receiverTypeFor(methodOf(call), receiver.type, cursor);
  if (type === null) return false;
  // A part of an enclosing deconstruction is folded with it.
  const outer = cursor.previous;
  const source = isCopied ? cursor.current.kids[Assign.Value] : receiver;
  const isPart =
    source.op === Op.Local && deconstructed(outer) !== NOP && outer.kids.slice(1).some((kid) => isAddressOf(kid, source.operand));
  if (isPart && type === receiver.type) return false;
  const copy = isCopied ? cursor.stored : null;
  const needsCopy = call.kids[Instance.Receiver].type.isByRef && !call.kids[Instance.Receiver].has(Flag.Temporary);
  if (copy ? !needsCopy || !isLoad(receiver, copy) : needsCopy) return false;
  const attempt = (isGreedy: boolean): boolean => {
    const root = new Part(type, variableOf(call.kids[Instance.FirstArgument].kids[AddressOf.Place]), -1);
    const matcher = new Matcher(cursor, root, isCopied ? 2 : 1);
    matcher.splitByCall(root, call);
    return matcher.fold(source, isGreedy);
  };
  if (!attempt(true) && !attempt(false)) return false;
  if (copy) retire(copy);
  return true;
}

import { profileOf } from '../../compiler/profile.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { offsetLabel } from '../../metadata/method-body.ts';
import type { Type } from '../../symbols/type.ts';
import { type Body, Feature, type Local, LocalKind } from '../body.ts';
import { clone, load } from '../build.ts';
import { dropLoad, dropStore, read, release, retain, write } from '../counts.ts';
import { variableOf } from '../expect.ts';
import { isCheckedEarly, isStackLoad, isThis, isTypeChecked, mayFault } from '../match.ts';
import { NO_KIDS, Node, Op } from '../node.ts';
import { AddressOf, Assign } from '../parts.ts';
import { fitsUntyped, isUntyped, mergeTypes } from '../typing.ts';
import { type Arrival, type BasicBlock, successorsOf } from './blocks.ts';

const NO_LOCALS: readonly Local[] = [];

/** Perhaps only because a backward jump brings a stack to a block that was imported as if it had none. */
export class StackDepthError extends BadImageError {}

/** What later jumps were found to bring to a block, where its variables did not hold that. The import is then done again. */
export class JoinTypes {
  hasGrown = false;
  private types: Map<number, Type[]> | null = null;

  at(block: BasicBlock, slot: number): Type | undefined {
    return this.types?.get(block.offset)?.[slot];
  }

  widen(block: BasicBlock, slot: number, type: Type): void {
    this.types ??= new Map();
    const slots = this.types.get(block.offset) ?? [];
    slots[slot] = type;
    this.types.set(block.offset, slots);
    this.hasGrown = true;
  }
}

function anyValue(type: Type): Node {
  return new Node(Op.Default, type, null, NO_KIDS);
}

/**
 * The evaluation stack, holding trees that are yet to be evaluated. Before any statement or jump they are
 * spilled to `Stack` variables, which keeps their order; `raise/` puts them back.
 */
export class EvaluationStack {
  /** Those of every block, in the order of importing. */
  readonly statements: Node[] = [];
  private readonly body: Body;
  /** It never shrinks, which would cost a new array each time that it is empty. */
  private readonly values: Node[] = [];
  private depth = 0;
  private block: BasicBlock;
  /** For each spill that nothing else has read, its statement and block. */
  private spills: Map<Local, { readonly statement: Node; readonly block: BasicBlock }> | null = null;

  /** The values that each variable of an open block was typed by. */
  private merged: Map<Local, readonly Node[]> | null = null;
  private readonly joins: JoinTypes;

  constructor(body: Body, first: BasicBlock, joins: JoinTypes) {
    this.joins = joins;
    this.body = body;
    this.block = first;
  }

  push(value: Node): void {
    this.values[this.depth++] = value;
  }

  pop(): Node {
    return this.depth > 0 ? this.values[--this.depth] : this.runEmpty();
  }

  popMany(count: number): Node[] {
    if (count === 0) return NO_KIDS;
    const top = this.depth;
    const rest = top - count;
    if (rest < 0) this.runEmpty();
    this.depth = rest;
    return this.values.slice(rest, top);
  }

  replaceTop(replace: (value: Node) => Node): void {
    if (this.depth > 0) this.push(replace(this.pop()));
  }

  duplicate(): void {
    if (this.depth === 0) this.runEmpty();
    this.spill();
    const local = variableOf(this.values[this.depth - 1]);
    this.spills?.delete(local);
    this.push(read(local));
  }

  /** The variable's address, or the `this`, that a spilled value stands for; otherwise the value itself. */
  sourceOf(value: Node): Node {
    const source = isStackLoad(value) ? this.spills?.get(value.operand)?.statement.kids[Assign.Value] : undefined;
    if (source === undefined || !(isThis(source) || (source.op === Op.AddressOf && source.kids[AddressOf.Place].op === Op.Local)))
      return value;
    release(value);
    retain(source);
    return clone(source);
  }

  /** Before a store through the top value: keeps it in a variable if `place = value` would not take the address first. */
  holdReference(stored: Type): void {
    if (this.depth > 0 && isCheckedEarly(this.values[this.depth - 1], stored, profileOf(this.body.method.module))) this.spill();
  }

  /** Keeps the address that lies under `count` values in a variable if taking it may fault, which it must do before they are used. */
  holdFaulting(count: number): void {
    if (this.depth > count && mayFault(this.values[this.depth - 1 - count])) this.spill();
  }

  /** Before a load or store through the top value: keeps it in a variable if taking it checks the array's type. */
  holdCheckedElement(): void {
    if (this.depth > 0 && isTypeChecked(this.values[this.depth - 1])) this.spill();
  }

  /** Evaluates these operands here and now, and gives their variables. */
  evaluated(operands: readonly Node[]): Node[] {
    for (const operand of operands) this.push(operand);
    this.spill();
    return this.popMany(operands.length);
  }

  emit(statement: Node): void {
    if (this.depth > 0) this.spill();
    this.statements.push(statement);
  }

  /** Drops what is left, as `leave` and `throw` do, keeping its effects. */
  clear(): void {
    if (this.depth === 0) return;
    this.spill();
    this.takeVariables();
  }

  /** Checks that the stack is as deep as on every other way into a block. */
  arriveAt(block: BasicBlock): void {
    if (block.depth < 0) block.depth = this.depth;
    else if (block.depth !== this.depth) throw new StackDepthError(`the stack has different depths at ${offsetLabel(block.offset)}`);
  }

  /** Starts a block with the stacks that have reached it. With `isOpen`, more may come later. */
  enter(block: BasicBlock, isOpen: boolean): void {
    this.block = block;
    block.start = this.statements.length;
    if (block.arrivals === null) {
      block.depth = 0;
      block.entry = NO_LOCALS;
    } else block.entry = this.receive(block.arrivals, isOpen);
  }

  /** Ends the block, passing the stack on to its successors. */
  leave(block: BasicBlock): void {
    if (this.depth > 0) this.handOn(block);
    block.end = this.statements.length;
  }

  private runEmpty(): never {
    throw new StackDepthError(`the stack runs empty after ${offsetLabel(this.block.offset)}`);
  }

  private receive(arrivals: readonly Arrival[], isOpen: boolean): Local[] {
    const entry = arrivals[0].stack.map((_, slot) => this.merge(arrivals, slot, isOpen));
    for (const local of entry) this.push(read(local));
    return entry;
  }

  private handOn(from: BasicBlock): void {
    const successors = successorsOf(from);
    this.spill();
    if (successors.some((successor) => successor.entry !== null)) {
      for (const successor of successors) this.checkJoin(successor);
      this.isolate(this.values, this.depth);
      if (from.jump !== null) this.isolate(from.jump.kids, from.jump.kids.length);
    }
    const stack = this.takeVariables();
    for (const successor of successors) {
      const { entry } = successor;
      if (entry === null) {
        successor.arrivals ??= [];
        successor.arrivals.push({ from, stack, isOnlyExit: successors.length === 1 });
      } else for (let i = 0; i < stack.length; i++) this.statements.push(write(entry[i], read(stack[i])));
    }
  }

  private checkJoin(block: BasicBlock): void {
    block.entry?.forEach((local, slot) => {
      const later = this.joins.at(block, slot);
      // Constants that came first take the type of what comes now.
      const earlier = later ? [anyValue(later)] : (this.merged?.get(local) ?? [anyValue(local.type)]);
      const type = this.commonType([...earlier, this.spilledValue(variableOf(this.values[slot]))]);
      if (type !== local.type) this.joins.widen(block, slot, type);
    });
  }

  private spilledValue(local: Local): Node {
    return this.spills?.get(local)?.statement.kids[Assign.Value] ?? load(local);
  }

  /** Empties a stack that has been spilled. */
  private takeVariables(): Local[] {
    const locals = this.popMany(this.depth).map(variableOf);
    for (const local of locals) dropLoad(local);
    return locals;
  }

  private temporary(type: Type): Local {
    this.body.features |= Feature.Locals;
    return this.body.addLocal(LocalKind.Stack, type);
  }

  private spill(): void {
    const { values, depth, block } = this;
    for (let i = 0; i < depth; i++) {
      const value = values[i];
      if (isStackLoad(value)) continue;
      const local = this.temporary(value.type);
      const statement = write(local, value);
      this.statements.push(statement);
      this.spills ??= new Map();
      this.spills.set(local, { statement, block });
      values[i] = read(local);
    }
  }

  /** Copies values that are still to be read, since a loop's variables are about to be overwritten. */
  private isolate(list: Node[], count: number): void {
    for (let i = 0; i < count; i++) {
      const copy = this.temporary(list[i].type);
      this.statements.push(write(copy, list[i]));
      list[i] = read(copy);
    }
  }

  private merge(arrivals: readonly Arrival[], slot: number, isOpen: boolean): Local {
    const first = arrivals[0].stack[slot];
    if (!isOpen && arrivals.every((arrival) => arrival.stack[slot] === first)) return first;
    const values = arrivals.map(({ stack }) => this.spilledValue(stack[slot]));
    const later = this.joins.at(this.block, slot);
    const merged = this.temporary(this.commonType(later ? [anyValue(later), ...values] : values));
    if (isOpen) this.merged = (this.merged ?? new Map()).set(merged, values);
    for (const { from, stack, isOnlyExit } of arrivals) {
      const spill = this.spills?.get(stack[slot]);
      if (isOnlyExit && spill?.block === from) {
        const [place, value] = spill.statement.kids;
        dropStore(variableOf(place));
        spill.statement.become(write(merged, value));
      } else {
        from.copies ??= [];
        from.copies.push(write(merged, read(stack[slot])));
      }
    }
    return merged;
  }

  private commonType(values: readonly Node[]): Type {
    const { system } = this.body.method.module;
    let type: Type | null = null;
    for (const value of values) if (!isUntyped(value)) type = type ? mergeTypes(system, type, value.type) : value.type;
    for (const value of values) {
      if (type === null) type = value.type;
      else if (isUntyped(value) && !(value.op === Op.Convert ? type.isPointer : false) && !fitsUntyped(value, type))
        type = mergeTypes(system, type, value.type);
    }
    return type ?? system.nullType;
  }
}

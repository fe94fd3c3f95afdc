import { BadImageError } from '../../metadata/blob.ts';
import { offsetLabel } from '../../metadata/method-body.ts';
import type { Type } from '../../symbols/type.ts';
import { type Body, Feature, type Local, LocalKind } from '../body.ts';
import { clone, load, store } from '../build.ts';
import { isCheckedEarly, isStackLoad, isThis } from '../match.ts';
import { NO_KIDS, type Node, Op } from '../node.ts';
import { fitsUntyped, isUntyped, mergeTypes } from '../typing.ts';
import type { Arrival, BasicBlock } from './blocks.ts';

const NO_LOCALS: readonly Local[] = [];

/** A backward jump brought a stack to a block that was imported as if it had none. */
export class StackDepthError extends BadImageError {}

/**
 * The evaluation stack, holding trees that are yet to be evaluated. Before any statement or jump they are
 * spilled to `Stack` variables, which keeps their order; `raise/` puts them back.
 */
export class EvaluationStack {
  private readonly body: Body;
  private readonly values: Node[] = [];
  private block: BasicBlock;
  /** For each spill that nothing else has read, its statement and block. */
  private readonly spills = new Map<Local, { readonly statement: Node; readonly block: BasicBlock }>();

  constructor(body: Body, first: BasicBlock) {
    this.body = body;
    this.block = first;
  }

  push(value: Node): void {
    this.values.push(value);
  }

  pop(): Node {
    const value = this.values.pop();
    if (value === undefined) throw new BadImageError(`the stack runs empty after ${offsetLabel(this.block.offset)}`);
    return value;
  }

  popMany(count: number): Node[] {
    if (count === 0) return NO_KIDS;
    if (count > this.values.length) throw new BadImageError(`the stack runs empty after ${offsetLabel(this.block.offset)}`);
    return this.values.splice(this.values.length - count, count);
  }

  duplicate(): void {
    const top = this.pop();
    this.values.push(top);
    this.spill();
    const { local } = this.values[this.values.length - 1];
    this.spills.delete(local);
    this.values.push(load(local));
  }

  /** The variable's address, or the `this`, that a spilled value stands for; otherwise the value itself. */
  sourceOf(value: Node): Node {
    const source = isStackLoad(value) ? this.spills.get(value.local)?.statement.kids[1] : undefined;
    return source !== undefined && (isThis(source) || (source.op === Op.AddressOf && source.kids[0].op === Op.Local))
      ? clone(source)
      : value;
  }

  /** Before a store through the top value: keeps it in a variable if `place = value` would not take the address first. */
  holdReference(stored: Type): void {
    const top = this.values.at(-1);
    if (top !== undefined && isCheckedEarly(top, stored)) this.spill();
  }

  emit(statement: Node): void {
    if (this.values.length > 0) this.spill();
    this.block.statements.push(statement);
  }

  /** Drops what is left, as `leave` and `throw` do, keeping its effects. */
  clear(): void {
    this.spill();
    this.values.length = 0;
  }

  /** Starts a block with the stacks that have reached it. With `isOpen`, more may come later. */
  enter(block: BasicBlock, isOpen: boolean): void {
    this.block = block;
    const { arrivals } = block;
    const depth = arrivals.length > 0 ? arrivals[0].stack.length : 0;
    for (const arrival of arrivals) if (arrival.stack.length !== depth) throw unevenStack(block);
    block.entry = depth === 0 ? NO_LOCALS : arrivals[0].stack.map((_, slot) => this.merge(arrivals, slot, isOpen));
    for (const local of block.entry) this.values.push(load(local));
  }

  /** Ends the block, passing the stack on to its successors. */
  leave(successors: readonly BasicBlock[]): void {
    const { values, block } = this;
    if (values.length > 0) {
      this.spill();
      if (successors.some((successor) => successor.entry !== null)) this.isolate();
    }
    const stack = values.length > 0 ? values.map((value) => value.local) : NO_LOCALS;
    values.length = 0;
    for (const successor of successors) {
      const { entry } = successor;
      if (entry === null) successor.arrivals.push({ from: block, stack, isOnlyExit: successors.length === 1 });
      else if (entry.length !== stack.length) throw unevenStack(successor);
      else for (let i = 0; i < stack.length; i++) block.statements.push(store(entry[i], load(stack[i])));
    }
  }

  private temporary(type: Type): Local {
    this.body.features |= Feature.Locals;
    return this.body.addLocal(LocalKind.Stack, type);
  }

  private spill(): void {
    const { values, block } = this;
    for (let i = 0; i < values.length; i++) {
      if (isStackLoad(values[i])) continue;
      const local = this.temporary(values[i].type);
      const statement = store(local, values[i]);
      block.statements.push(statement);
      this.spills.set(local, { statement, block });
      values[i] = load(local);
    }
  }

  /** Copies all that is still to be read, since a loop's variables are about to be overwritten. */
  private isolate(): void {
    for (const list of [this.values, this.block.jump?.kids ?? NO_KIDS]) {
      for (let i = 0; i < list.length; i++) {
        const copy = this.temporary(list[i].type);
        this.block.statements.push(store(copy, list[i]));
        list[i] = load(copy);
      }
    }
  }

  private merge(arrivals: readonly Arrival[], slot: number, isOpen: boolean): Local {
    const first = arrivals[0].stack[slot];
    if (!isOpen && arrivals.every((arrival) => arrival.stack[slot] === first)) return first;
    const values = arrivals.map(({ stack }) => this.spills.get(stack[slot])?.statement.kids[1] ?? load(stack[slot]));
    const merged = this.temporary(this.commonType(values));
    for (const { from, stack, isOnlyExit } of arrivals) {
      const spill = this.spills.get(stack[slot]);
      if (isOnlyExit && spill?.block === from) spill.statement.become(store(merged, spill.statement.kids[1]));
      else from.statements.push(store(merged, load(stack[slot])));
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

function unevenStack(block: BasicBlock): StackDepthError {
  return new StackDepthError(`the stack has different depths at ${offsetLabel(block.offset)}`);
}

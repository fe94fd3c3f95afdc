// The compiler uses one slot for many temporaries in turn. Each set of stores and the reads that they reach
// becomes a variable of its own, so that a rule can tell from counts that nothing else uses a temporary.

import { type Body, Feature, Inlining, type Local } from '../../ir/body.ts';
import { addAddress, addLoad, addStore } from '../../ir/counts.ts';
import { isOutArgument } from '../../ir/declaring.ts';
import { assignedVariable, expectOp } from '../../ir/expect.ts';
import { buildFlowGraph, type FlowBlock } from '../../ir/flow-graph.ts';
import { localOf, storedLocal } from '../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { AddressOf, Assign } from '../../ir/parts.ts';
import type { Pass } from '../pass.ts';
import { Fate, fateOfAddress, isFollowed, isReadFromPlace } from './escapes.ts';

export const splitVariables: Pass = { name: 'split variables', needs: Feature.Locals, run: split };

enum Mode {
  Load,
  Address,
  Store,
  /** Its address is an `out` argument. */
  Out,
}

class Access {
  readonly node: Node;
  readonly variable: Local;
  readonly block: FlowBlock;
  readonly mode: Mode;
  private parent: Access = this;
  /** On the root of a web of joined accesses: the variable that the web becomes. */
  part: Local | null = null;

  constructor(node: NodeOf<Op.Local>, block: FlowBlock, mode: Mode) {
    this.node = node;
    this.variable = node.operand;
    this.block = block;
    this.mode = mode;
  }

  get isStore(): boolean {
    return this.mode >= Mode.Store;
  }

  get root(): Access {
    let root = this.parent;
    for (; root.parent !== root; root = root.parent) root.parent = root.parent.parent;
    return root;
  }

  join(other: Access): void {
    if (this.parent !== other.parent) this.root.parent = other.root;
  }
}

const NO_ACCESSES: readonly Access[] = [];

function mayHaveParts({ inlining, stores, addresses, loads, isCaptured }: Local): boolean {
  return inlining === Inlining.ByRule && stores + addresses > 1 && !isCaptured && !(stores === 1 && addresses === 1 && loads === 0);
}

function split(body: Body): void {
  const variables: Local[] = [];
  for (let i = 0, locals = body.locals; i < locals.length; i++) {
    const local = locals[i];
    if (mayHaveParts(local)) variables.push(local);
  }
  if (variables.length === 0) return;
  // `ref` variables are split first, so that each of their parts is seen to hold only its own addresses.
  const references = variables.filter(({ type }) => type.isByRef);
  if (references.length > 0) splitEach(body, references);
  if (references.length < variables.length)
    splitEach(body, references.length > 0 ? variables.filter(({ type }) => !type.isByRef) : variables);
}

function splitEach(body: Body, variables: readonly Local[]): void {
  const collector = new Collector(variables, body.has(Feature.BackwardBranch));
  const size = buildFlowGraph(body.root, (statement, block) => collector.addStatement(statement, block));
  const lastStores = new Array<Access | undefined>(size);
  const readers = new Array<Access | undefined>(size);
  for (const local of variables) {
    const list = collector.accesses.get(local) ?? [];
    connect(list, local, lastStores, readers);
    rename(body, local, list);
  }
}

/** Lists the accesses of each variable in the order in which they run, and joins those that happen while something holds its address. */
class Collector {
  /** A variable whose address escapes is taken out, and so stays whole. */
  readonly accesses = new Map<Local, Access[]>();
  /** The addresses that wait in each stack or `ref` variable. */
  private readonly waiting = new Map<Local, { addresses: readonly Access[]; labelsBefore: number }>();
  /** The `ref` variables that have been read. What is stored in one later may reach that read by a backward jump. */
  private readonly read = new Set<Local>();
  private readonly hasLoops: boolean;
  private block!: FlowBlock;

  constructor(variables: readonly Local[], hasLoops: boolean) {
    this.hasLoops = hasLoops;
    for (const local of variables) this.accesses.set(local, []);
  }

  addStatement(statement: Node, block: FlowBlock): void {
    this.block = block;
    this.visit(statement);
  }

  private note(mention: NodeOf<Op.Local>, mode: Mode): Access | null {
    const list = mention.operand.inlining === Inlining.ByRule ? this.accesses.get(mention.operand) : undefined;
    if (list === undefined) return null;
    const access = new Access(mention, this.block, mode);
    list.push(access);
    return access;
  }

  /** Returns the accesses that took the addresses which the node's value may hold. */
  private visit(node: Node): readonly Access[] {
    const { op, kids } = node;
    if (op === Op.Local) return this.visitLoad(node);
    if (op === Op.AddressOf && kids[AddressOf.Place].op === Op.Local) {
      const access = this.note(kids[AddressOf.Place], Mode.Address);
      return access ? [access] : this.visitLoad(kids[AddressOf.Place]);
    }
    if (kids.length === 0) return NO_ACCESSES;
    const stored = op === Op.Assign ? storedLocal(node) : null;
    if (stored?.inlining === Inlining.Free && stored.uses === 0 && localOf(kids[Assign.Value]) !== null) return NO_ACCESSES;
    let held: (readonly Access[] | undefined)[] | null = null;
    let hasOut = false;
    for (let i = stored ? 1 : 0, count = kids.length; i < count; i++) {
      const kid = kids[i];
      if (kid.op === Op.Const) continue;
      if (kid.op === Op.AddressOf && isOutVariable(node, i)) hasOut = true;
      else {
        const addresses = this.visit(kid);
        if (addresses.length === 0 || (isReadFromPlace(kid, node) && !(op === Op.Assign && i === 0))) continue;
        held ??= [];
        held[i] = addresses;
      }
    }
    if (stored) this.note(expectOp(kids[Assign.Place], Op.Local), Mode.Store);
    if (hasOut) {
      held ??= [];
      for (let i = 0; i < kids.length; i++) {
        const access = isOutVariable(node, i) ? this.note(expectOp(kids[i].kids[AddressOf.Place], Op.Local), Mode.Out) : null;
        if (access) held[i] = [access];
      }
    }
    return held === null ? NO_ACCESSES : this.followAll(held, node);
  }

  private followAll(held: readonly (readonly Access[] | undefined)[], user: Node): readonly Access[] {
    let kept = NO_ACCESSES;
    for (let i = 0; i < held.length; i++) {
      const addresses = held[i];
      const passed = addresses === undefined ? NO_ACCESSES : this.follow(addresses, user, i);
      if (passed.length > 0) kept = kept.length === 0 ? passed : kept.concat(passed);
    }
    return kept;
  }

  private visitLoad(node: NodeOf<Op.Local>): readonly Access[] {
    const local = node.operand;
    if (local.inlining === Inlining.Never) return NO_ACCESSES;
    this.note(node, Mode.Load);
    if (!isFollowed(local)) return NO_ACCESSES;
    const waiting = this.waiting.get(local);
    if (local.inlining === Inlining.ByRule) {
      this.read.add(local);
      // A label lies between the store and this read, so a loop may run later code in between. The variables cannot be split.
      if (waiting && this.hasLoops && waiting.labelsBefore !== this.block.labelsBefore) this.keepWhole(waiting.addresses);
    }
    return waiting?.addresses ?? NO_ACCESSES;
  }

  private keepWhole(addresses: readonly Access[]): void {
    for (const { variable } of addresses) this.accesses.delete(variable);
  }

  /** Follows the addresses that a kid of `user` holds, and returns those that the value of `user` may still hold. */
  private follow(addresses: readonly Access[], user: Node, index: number): readonly Access[] {
    for (const address of addresses) {
      const list = this.accesses.get(address.variable) ?? NO_ACCESSES;
      for (let i = list.length - 1; i >= 0 && list[i] !== address; i--) list[i].join(address);
    }
    const fate = fateOfAddress(user, index);
    if (fate === Fate.PassesOn) return addresses;
    const holder = fate === Fate.Waits ? assignedVariable(user) : null;
    if (holder !== null && !this.read.has(holder)) {
      const earlier = this.waiting.get(holder);
      const { labelsBefore } = earlier ?? this.block;
      this.waiting.set(holder, { addresses: [...new Set([...(earlier?.addresses ?? NO_ACCESSES), ...addresses])], labelsBefore });
    } else if (fate !== Fate.Ends) this.keepWhole(addresses);
    return NO_ACCESSES;
  }
}

function isOutVariable(call: Node, index: number): boolean {
  return isOutArgument(call, index) && call.kids[index].kids[AddressOf.Place].op === Op.Local;
}

/**
 * Joins each read with the stores that reach it, walking back only over the variable's live range.
 * The two tables are by block, and still hold what earlier variables left there.
 */
function connect(list: readonly Access[], variable: Local, lastStores: (Access | undefined)[], readers: (Access | undefined)[]): void {
  const exposed: Access[] = [];
  const inFinally: Access[] = [];
  for (let i = 0; i < list.length; i++) {
    const access = list[i];
    const { block } = access;
    const store = lastStores[block.number];
    if (access.isStore) {
      lastStores[block.number] = access;
      if (block.isInFinally) inFinally.push(access);
    } else if (store?.variable === variable) access.join(store);
    else exposed.push(access);
  }
  const pending: FlowBlock[] = [];
  for (const read of exposed) {
    for (let block: FlowBlock | undefined = read.block; block !== undefined; block = pending.pop()) {
      const reader = readers[block.number];
      if (reader?.variable === variable) {
        read.join(reader);
        continue;
      }
      readers[block.number] = read;
      if (block.isLeaveTarget) for (const store of inFinally) read.join(store);
      for (let i = 0, predecessors = block.predecessors; i < predecessors.length; i++) {
        const predecessor = predecessors[i];
        const store = lastStores[predecessor.number];
        if (store?.variable === variable) read.join(store);
        else if (readers[predecessor.number] !== read) pending.push(predecessor);
      }
    }
  }
}

/** Gives each web a variable of its own, and updates the use counts. The first web keeps the original. */
function rename(body: Body, local: Local, list: readonly Access[]): void {
  if (list.length > 0) list[0].root.part = local;
  for (let i = 0; i < list.length; i++) {
    const { root, node, mode } = list[i];
    root.part ??= addPart(body, local);
    const { part } = root;
    if (part === local) continue;
    node.operand = part;
    count(local, mode, -1);
    count(part, mode, 1);
  }
}

function count(local: Local, mode: Mode, by: number): void {
  if (mode === Mode.Load) addLoad(local, by);
  else if (mode === Mode.Store) addStore(local, by);
  else addAddress(local, by);
}

function addPart(body: Body, local: Local): Local {
  const part = body.addLocalLike(local, local.index);
  part.whole = local.whole;
  part.name = local.name;
  part.isPinned = local.isPinned;
  local.whole.parts++;
  return part;
}

// The compiler uses one slot for many temporaries in turn. Each set of stores and the reads that they reach
// becomes a variable of its own, so that a rule can tell from counts that nothing else uses a temporary.

import { type Body, Feature, type Local, LocalKind } from '../../ir/body.ts';
import { buildFlowGraph, type FlowBlock } from '../../ir/flow-graph.ts';
import { isCall, localOf } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Known } from '../../symbols/known.ts';
import type { Pass } from '../pass.ts';
import { isOutArgument } from '../variables/declaring.ts';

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
  /** Of a root: the variable that its web becomes. */
  part: Local | null = null;

  constructor(node: Node, block: FlowBlock, mode: Mode) {
    this.node = node;
    this.variable = node.local;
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

type Accesses = Map<Local, Access[]>;

function mayHaveParts({ kind, stores, addresses, loads, isCaptured }: Local): boolean {
  return kind === LocalKind.Slot && stores + addresses > 1 && !isCaptured && !(stores === 1 && addresses === 1 && loads === 0);
}

function split(body: Body): void {
  const variables: Local[] = [];
  for (const local of body.locals) if (mayHaveParts(local)) variables.push(local);
  if (variables.length === 0) return;
  const accesses: Accesses = new Map();
  for (const local of variables) accesses.set(local, []);
  const size = buildFlowGraph(body.root, (statement, block) => collect(statement, NOP, block, accesses));
  const lastStores = new Array<Access | undefined>(size);
  const readers = new Array<Access | undefined>(size);
  for (const local of variables) {
    const list = accesses.get(local) ?? [];
    connect(list, local, lastStores, readers);
    rename(body, local, list);
  }
}

function note(mention: Node, block: FlowBlock, mode: Mode, accesses: Accesses): void {
  if (mention.local.kind === LocalKind.Slot) accesses.get(mention.local)?.push(new Access(mention, block, mode));
}

function collect(node: Node, parent: Node, block: FlowBlock, accesses: Accesses): void {
  const { op, kids } = node;
  if (op === Op.Local) note(node, block, Mode.Load, accesses);
  else if (op === Op.Assign && kids[0].op === Op.Local) {
    const [place, value] = kids;
    if (place.local.kind === LocalKind.Stack && place.local.uses === 0 && localOf(value) !== null) return;
    collect(value, node, block, accesses);
    note(place, block, Mode.Store, accesses);
  } else if (op === Op.New && isConcatenatedChar(parent, node)) note(kids[0].kids[0], block, Mode.Address, accesses);
  else if (op === Op.AddressOf && parent !== NOP && isKept(parent, node)) {
    let place = kids[0];
    while (place.op === Op.Field && place.kids[0]?.op === Op.AddressOf) place = place.kids[0].kids[0];
    if (place.op === Op.Local) accesses.delete(place.local);
    else collect(kids[0], node, block, accesses);
  } else {
    let hasOut = false;
    for (let i = 0, count = kids.length; i < count; i++) {
      const kid = kids[i];
      const kidOp = kid.op;
      if (kidOp === Op.Local) note(kid, block, op === Op.AddressOf ? Mode.Address : Mode.Load, accesses);
      else if (kidOp === Op.AddressOf && isOutVariable(node, i)) hasOut = true;
      else if (kidOp !== Op.Const) collect(kid, node, block, accesses);
    }
    if (hasOut) for (let i = 0; i < kids.length; i++) if (isOutVariable(node, i)) note(kids[i].kids[0], block, Mode.Out, accesses);
  }
}

/** `text + c` passes `new ReadOnlySpan<char>(in temporary)`, which ends with the call. */
function isConcatenatedChar(parent: Node, node: Node): boolean {
  return (
    node.type.known === Known.ReadOnlySpan &&
    node.kids.length === 1 &&
    node.kids[0].op === Op.AddressOf &&
    node.kids[0].kids[0].op === Op.Local &&
    isCall(parent, Known.String, 'Concat')
  );
}

/** Whether the address may outlive the statement, so that later stores must reach it. */
function isKept(parent: Node, address: Node): boolean {
  if (parent.op === Op.Assign) return parent.kids[0].op !== Op.Local || parent.kids[0].local.kind !== LocalKind.Stack;
  if (parent.op !== Op.Call && parent.op !== Op.New && parent.op !== Op.Property) return parent.op !== Op.Field && parent.op !== Op.Deref;
  const isReceiver = parent.op !== Op.New && !parent.method.isStatic && parent.kids[0] === address;
  const mayHoldIt = parent.type.isByRef || parent.type.isPointer || (parent.type.def?.isValueType === true && parent.type.def.isByRefLike);
  return mayHoldIt && !isReceiver && !parent.method.name.startsWith('InlineArray');
}

function isOutVariable(call: Node, index: number): boolean {
  return isOutArgument(call, index) && call.kids[index].kids[0].op === Op.Local;
}

/**
 * Joins each read with the stores that reach it, walking back only over the variable's live range.
 * The two tables are by block, and still hold what earlier variables left there.
 */
function connect(list: readonly Access[], variable: Local, lastStores: (Access | undefined)[], readers: (Access | undefined)[]): void {
  const exposed: Access[] = [];
  const inFinally: Access[] = [];
  for (const access of list) {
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
      for (const predecessor of block.predecessors) {
        const store = lastStores[predecessor.number];
        if (store?.variable === variable) read.join(store);
        else if (readers[predecessor.number] !== read) pending.push(predecessor);
      }
    }
  }
}

/** The first web keeps the variable. Counts follow. */
function rename(body: Body, local: Local, list: readonly Access[]): void {
  if (list.length > 0) list[0].root.part = local;
  for (const { root, node, mode } of list) {
    root.part ??= addPart(body, local);
    const { part } = root;
    if (part === local) continue;
    node.operand = part;
    count(local, mode, -1);
    count(part, mode, 1);
  }
}

function count(local: Local, mode: Mode, by: number): void {
  if (mode === Mode.Load) local.loads += by;
  else if (mode === Mode.Store) local.stores += by;
  else local.addresses += by;
}

function addPart(body: Body, local: Local): Local {
  const part = body.addLocal(local.kind, local.type, local.index);
  part.whole = local.whole;
  part.name = local.name;
  part.isPinned = local.isPinned;
  local.whole.parts++;
  return part;
}

// The compiler uses one slot for many temporaries in turn. Each set of stores and the reads that they reach
// becomes a variable of its own, so that a rule can tell from counts that nothing else uses a temporary.

import { type Body, Feature, type Local, LocalKind } from '../../ir/body.ts';
import { recount } from '../../ir/counts.ts';
import { buildFlowGraph, type FlowBlock } from '../../ir/flow-graph.ts';
import { isCall, localOf } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Known } from '../../symbols/known.ts';
import type { Pass } from '../pass.ts';
import { isOutArgument } from '../variables/declaring.ts';

export const splitVariables: Pass = { name: 'split variables', needs: Feature.Locals, run: split };

class Access {
  readonly node: Node;
  readonly block: FlowBlock;
  readonly isStore: boolean;
  private parent: Access = this;
  local: Local | null = null;

  constructor(node: Node, block: FlowBlock, isStore: boolean) {
    this.node = node;
    this.block = block;
    this.isStore = isStore;
  }

  get root(): Access {
    let root = this.parent;
    for (; root.parent !== root; root = root.parent) root.parent = root.parent.parent;
    return root;
  }

  join(other: Access): void {
    this.root.parent = other.root;
  }
}

function split(body: Body): void {
  let accesses: Map<Local, Access[]> | null = null;
  for (const local of body.locals) {
    if (
      local.kind !== LocalKind.Slot ||
      local.isCaptured ||
      local.stores + local.addresses < 2 ||
      (local.stores === 1 && local.addresses === 1 && local.loads === 0)
    )
      continue;
    accesses ??= new Map();
    accesses.set(local, []);
  }
  if (accesses === null) return;
  for (const block of buildFlowGraph(body.root)) for (const statement of block.statements) collect(statement, null, block, accesses);
  let isChanged = false;
  for (const [local, list] of accesses) {
    connect(list);
    isChanged = rename(body, local, list) || isChanged;
  }
  if (isChanged) recount(body);
}

function collect(node: Node, parent: Node | null, block: FlowBlock, accesses: Map<Local, Access[]>): void {
  const { kids } = node;
  if (node.op === Op.Local) accesses.get(node.local)?.push(new Access(node, block, false));
  else if (node.op === Op.Assign && kids[0].op === Op.Local) {
    if (kids[0].local.kind === LocalKind.Stack && kids[0].local.uses === 0 && localOf(kids[1]) !== null) return;
    collect(kids[1], node, block, accesses);
    accesses.get(kids[0].local)?.push(new Access(kids[0], block, true));
  } else if (parent !== null && isConcatenatedChar(parent, node)) collect(kids[0].kids[0], kids[0], block, accesses);
  else if (node.op === Op.AddressOf && parent !== null && isKept(parent, node)) {
    let place = kids[0];
    while (place.op === Op.Field && place.kids[0]?.op === Op.AddressOf) place = place.kids[0].kids[0];
    if (place.op === Op.Local) accesses.delete(place.local);
    else collect(kids[0], node, block, accesses);
  } else {
    for (let i = 0; i < kids.length; i++) if (!isOutVariable(node, i)) collect(kids[i], node, block, accesses);
    if (node.op !== Op.Call && node.op !== Op.New) return;
    for (let i = 0; i < kids.length; i++)
      if (isOutVariable(node, i)) accesses.get(kids[i].kids[0].local)?.push(new Access(kids[i].kids[0], block, true));
  }
}

/** `text + c` passes `new ReadOnlySpan<char>(in temporary)`, which ends with the call. */
function isConcatenatedChar(parent: Node, node: Node): boolean {
  return (
    node.op === Op.New &&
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

/** Joins each read with the stores that reach it, walking back only over the variable's live range. */
function connect(list: readonly Access[]): void {
  const lastStores = new Map<FlowBlock, Access>();
  const exposed: Access[] = [];
  for (const access of list) {
    const store = lastStores.get(access.block);
    if (access.isStore) lastStores.set(access.block, access);
    else if (store) access.join(store);
    else exposed.push(access);
  }
  if (exposed.length === 0) return;
  const inFinally = list.filter((access) => access.isStore && access.block.isInFinally);
  const readers = new Map<FlowBlock, Access>();
  for (const read of exposed) {
    const pending = [read.block];
    for (let block = pending.pop(); block !== undefined; block = pending.pop()) {
      const reader = readers.get(block);
      if (reader) {
        read.join(reader);
        continue;
      }
      readers.set(block, read);
      if (block.isLeaveTarget) for (const store of inFinally) read.join(store);
      for (const predecessor of block.predecessors) {
        const store = lastStores.get(predecessor);
        if (store) read.join(store);
        else pending.push(predecessor);
      }
    }
  }
}

function rename(body: Body, local: Local, list: readonly Access[]): boolean {
  const before = local.whole.parts;
  for (let i = 0; i < list.length; i++) {
    const { root, node } = list[i];
    if (i === 0) root.local = local;
    else if (root.local === null) {
      root.local = body.addLocal(local.kind, local.type, local.index);
      root.local.whole = local.whole;
      root.local.name = local.name;
      root.local.isPinned = local.isPinned;
      local.whole.parts++;
    }
    node.operand = root.local;
  }
  return local.whole.parts > before;
}

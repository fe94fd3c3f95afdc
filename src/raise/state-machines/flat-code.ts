// Edits to a state machine's flat code. They ignore use counts, which are recounted when the machine is done.

import type { Body, Label, Local } from '../../ir/body.ts';
import { branch, clone, jumpTo, labelAt, negate, statement } from '../../ir/build.ts';
import { LabelIndex, type Position } from '../../ir/labels.ts';
import { endsFlatFlow, storedLocal } from '../../ir/match.ts';
import { Flag, NO_KIDS, NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Branch } from '../../ir/parts.ts';
import { blocksIn, expand, forEachJump, mayJump } from '../../ir/walk.ts';
import { expect } from './machine.ts';

/** Replaces a statement by a `Nop`. That gap keeps positions valid until `removeDeadCode` closes it. */
export function erase(node: Node): void {
  node.become(NOP);
}

/** Takes statements out of a list, leaving gaps. */
export function moveOut(list: Node[], start: number, end: number): Node[] {
  const moved = list.slice(start, end);
  list.fill(statement(Op.Nop, NO_KIDS, null), start, end);
  return moved;
}

/** The first statement from `index` on that is not a label or a gap. */
export function nextAction(list: readonly Node[], index: number): Node {
  for (let i = index; i < list.length; i++) if (list[i].op !== Op.Label && list[i].op !== Op.Nop) return list[i];
  return NOP;
}

/** The value that the statement stores in the variable's slot, or `NOP`. A store that nothing reads has been split from the variable. */
export function storedInSlot(node: Node | undefined, { whole }: Local): Node {
  return node && storedLocal(node)?.whole === whole ? node.kids[Assign.Value] : NOP;
}

/** The blocks of a `Try`: the protected one, filters and handlers. */
export function blocksOf(node: Node): Node[] {
  const blocks: Node[] = [];
  for (const part of node.kids) {
    if (part.op === Op.Block) blocks.push(part);
    else for (const kid of part.kids) if (kid.op === Op.Block) blocks.push(kid);
  }
  return blocks;
}

/** Removes gaps, statements that cannot be reached and labels that nothing jumps to. */
export function removeDeadCode(root: Node): void {
  const labels = LabelIndex.ofTree(root);
  const reached = new Map<Label, Arrival>();
  const pending: Position[] = [{ list: root.kids, position: -1 }];
  const follow = (label: Label): undefined => {
    expect(labels.site(label), 'a jump leaves the code');
    if (!reached.has(label)) pending.push(label);
    reached.set(label, Arrival.ByJump);
  };
  for (let start = pending.pop(); start !== undefined; start = pending.pop()) {
    const { list } = start;
    for (let i = start.position + 1; i < list.length; i++) {
      const node = list[i];
      const { op } = node;
      if (op < Op.Block) continue;
      if (op === Op.Label) {
        if (reached.has(node.operand)) break;
        reached.set(node.operand, Arrival.ByFallingIn);
      } else if (op === Op.Try) for (const block of blocksOf(node)) pending.push({ list: block.kids, position: -1 });
      else forEachJump(node, follow);
      if (endsFlatFlow(node)) break;
    }
  }
  keepReached(root, reached);
}

/** How control gets to a label. Only one that is jumped to is needed. */
enum Arrival {
  ByFallingIn,
  ByJump,
}

function keepReached(block: Node, reached: ReadonlyMap<Label, Arrival>): void {
  const kept: Node[] = [];
  let isReached = true;
  for (let i = 0, kids = block.kids; i < kids.length; i++) {
    const node = kids[i];
    const { op } = node;
    if (op === Op.Label) {
      const arrival = reached.get(node.operand);
      isReached = arrival !== undefined;
      if (arrival === Arrival.ByJump) kept.push(node);
    } else if (isReached && op !== Op.Nop) {
      kept.push(node);
      if (op === Op.Try) for (const inner of blocksOf(node)) keepReached(inner, reached);
      isReached = !endsFlatFlow(node);
    }
  }
  block.kids = kept;
}

/** A state is known by the label that it resumes at. Once blocks have moved, a test may fall into that place, so this names each. */
export function jumpAfterTests(body: Body): void {
  for (const block of blocksIn(body.root)) {
    block.kids = expand(block.kids, (node) => {
      const label = node.op === Op.Branch || node.op === Op.JumpTable ? body.addLabel(node.offset) : null;
      return label === null ? node : [node, jumpTo(label), labelAt(label)];
    });
  }
}

/** Sends each `goto` that lands on another straight to where that one goes. */
export function threadGotos(root: Node): void {
  const labels = LabelIndex.ofTree(root);
  forEachJump(root, (start, jump) => {
    if (jump.op !== Op.Goto) return undefined;
    let label = start;
    for (let hops = labels.size; hops > 0; hops--) {
      const site = labels.site(label);
      const landing = site ? nextAction(site.list, site.position) : NOP;
      if (landing.op !== Op.Goto) break;
      label = landing.operand;
    }
    return label;
  });
}

/**
 * Repairs jumps after code has moved into or out of protected regions: in IL, only a `leave` may go out of one. A jump to one of the
 * `proxies` is replaced by the statement that the proxy stands for.
 */
export function legalizeJumps(body: Body, proxies: ReadonlyMap<Label, Node>): void {
  const visit = (block: Node, visible: Set<Label>): void => {
    const own = new Set<Label>();
    for (let i = 0, kids = block.kids; i < kids.length; i++) {
      const node = kids[i];
      if (node.op === Op.Label) own.add(node.operand);
    }
    for (const label of own) visible.add(label);
    const isPlain = (label: Label): boolean => own.has(label) && !proxies.has(label);
    const exit = (label: Label, source: Node): Node => {
      const proxy = proxies.get(label);
      if (proxy) return proxy.op === Op.Goto ? exit(proxy.operand, source) : clone(proxy).at(source);
      expect(visible.has(label), 'a jump enters a protected region');
      return jumpTo(label)
        .with(own.has(label) ? 0 : Flag.Leave)
        .at(source);
    };
    const out: Node[] = [];
    for (let i = 0, kids = block.kids; i < kids.length; i++) {
      const node = kids[i];
      if (!mayJump(node)) {
        out.push(node);
        continue;
      }
      if (node.op === Op.Try) {
        for (const part of node.kids) {
          if (part.op === Op.Block) visit(part, visible);
          else
            for (const kid of part.kids)
              if (kid.op === Op.Block) visit(kid, part.op === Op.Catch && kid === part.lastKid ? visible : new Set());
        }
      }
      if (node.op === Op.Goto) out.push(exit(node.operand, node));
      else if (node.op === Op.Branch && !isPlain(node.operand)) {
        const skip = body.addLabel(node.offset + 1);
        out.push(branch(negate(node.kids[Branch.Condition]), skip).at(node), exit(node.operand, node), labelAt(skip));
      } else if (node.op === Op.JumpTable && !node.operand.every(isPlain)) {
        const skip = body.addLabel(node.offset + 1);
        const stubs = new Map(
          [...new Set(node.operand)].filter((label) => !isPlain(label)).map((label) => [label, body.addLabel(node.offset + 1)]),
        );
        node.operand = node.operand.map((label) => stubs.get(label) ?? label);
        out.push(node, jumpTo(skip));
        for (const [label, stub] of stubs) out.push(labelAt(stub), exit(label, node));
        out.push(labelAt(skip));
      } else out.push(node);
    }
    block.kids = out;
    for (const label of own) visible.delete(label);
  };
  visit(body.root, new Set());
}

// Where the IL cannot come back the same anyway, a `goto` is replaced by a copy of the few statements that it leads to.
//
//   goto L; … L: Close(); return x;    =>    Close(); return x; … Close(); return x;

import { type Body, Feature, type Label } from '../../ir/body.ts';
import { clone, statement } from '../../ir/build.ts';
import { release, retain } from '../../ir/counts.ts';
import { isLoop } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Return, While } from '../../ir/parts.ts';
import { blocksIn, contains, expand, holdsBlocks, mentions, sizeOf } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import type { Pass } from '../pass.ts';
import { canComplete } from './completion.ts';
import { isStep } from './loops.ts';

export const copyTails: Pass = {
  name: 'copy tails',
  needs: Feature.Branch | Feature.Catch | Feature.Finally,
  isFor: (context) => context.compiler.flowMayChange || context.settings.simplifies,
  run: replaceJumps,
};

const MAX_STATEMENTS = 3;
const MAX_NODES = 32;

/** A statement's place in structured code. */
interface Site {
  readonly list: readonly Node[];
  readonly index: number;
  /** The place of the statement that holds the list; null in the outermost block. */
  readonly parent: Site | null;
}

function statementAt({ list, index }: Site): Node {
  return list[index];
}

class Sites {
  readonly jumps: Site[] = [];
  /** By Label, and by Case for the start of its section. */
  readonly targets = new Map<Label | Node, Site>();

  add(owner: Node, parent: Site | null): this {
    const list = owner.kids;
    for (const [index, node] of list.entries()) {
      if (owner.op !== Op.Block) {
        if (node.op === Op.Case) this.targets.set(node, { list: owner.lastKid.kids, index: 0, parent });
        else if (holdsBlocks(node)) this.add(node, parent);
      } else if (node.op === Op.Label) this.targets.set(node.operand, { list, index, parent });
      else if (node.op === Op.Goto || node.op === Op.GotoCase) this.jumps.push({ list, index, parent });
      else if (holdsBlocks(node)) this.add(node, { list, index, parent });
    }
    return this;
  }
}

function replaceJumps(body: Body): void {
  // A pin is a region too, though it is not yet a statement.
  if (body.has(Feature.Pinned)) return;
  const { jumps, targets } = new Sites().add(body.root, null);
  const copies = new Map<Node, Node[]>();
  for (const site of jumps) {
    const jump = statementAt(site);
    const target = jump.op === Op.Goto || jump.op === Op.GotoCase ? targets.get(jump.operand) : undefined;
    const tail = target ? tailFor(site, target, body) : null;
    if (tail === null) continue;
    const copy = tail.map((node) => (node.offset < 0 ? clone(node).at(jump) : clone(node)));
    copies.set(jump, copy);
    copy.forEach(retain);
    release(jump);
  }
  if (copies.size === 0) return;
  for (const block of blocksIn(body.root)) block.kids = reached(expand(block.kids, (node) => copies.get(node) ?? node));
}

/** Drops the labels that nothing names any more, and the statements that only they led to. */
function reached(statements: readonly Node[]): Node[] {
  let isReached = true;
  return statements.filter((node) => {
    if (node.op === Op.Label) {
      isReached ||= node.operand.uses > 0;
      return node.operand.uses > 0;
    }
    if (node.op === Op.Scope || node.op === Op.LocalFunction) return true;
    if (!isReached) {
      release(node);
      return false;
    }
    isReached = canComplete(node);
    return true;
  });
}

/** The statement around a site that a `break` or `continue` there belongs to. */
function ownerOf(op: Op.Break | Op.Continue, site: Site): Site | null {
  let owner = site.parent;
  while (owner && !isLoop(statementAt(owner)) && !(op === Op.Break && statementAt(owner).op === Op.Switch)) owner = owner.parent;
  return owner;
}

/** Statements that do at `jump` what runs from `target` on, and that end in a jump with a keyword. Null if they would be too many. */
function tailFor(jump: Site, target: Site, body: Body): Node[] | null {
  const tail: Node[] = [];
  let size = 0;
  for (let site = target; ; ) {
    const node = statementAt(site) ?? endOf(site, body);
    let passed = site;
    if (node.op === Op.Break && ownerOf(Op.Break, site) !== ownerOf(Op.Break, jump)) passed = ownerOf(Op.Break, site) ?? site;
    else if (site.index === site.list.length && site.parent && statementAt(site.parent).op === Op.If) passed = site.parent;
    else if (node.op !== Op.Label) {
      size += sizeOf(node, MAX_NODES);
      if (tail.push(node) > MAX_STATEMENTS || size >= MAX_NODES) return null;
      if (node.op === Op.Continue) {
        const loop = ownerOf(Op.Continue, site);
        if (loop === null || loop !== ownerOf(Op.Continue, jump) || repeatsStep(tail, statementAt(loop))) return null;
      } else if (node.op !== Op.Break && (node === NOP || contains(node, isUnique))) return null;
      if (!canComplete(node)) return triesBetween(jump, site).every((one) => mayRunInside(one, tail)) ? tail : null;
    }
    if (passed !== site && triesBetween(site, passed).length > 0) return null;
    site = { list: passed.list, index: passed.index + 1, parent: passed.parent };
  }
}

/** The jump that running off the end of a block amounts to, or `NOP`. */
function endOf({ parent }: Site, body: Body): Node {
  if (parent !== null) return isLoop(statementAt(parent)) ? statement(Op.Continue) : NOP;
  if (body.isIterator) return statement(Op.YieldBreak);
  return body.resultType.known === Known.Void ? statement(Op.Return) : NOP;
}

/** A second step would keep the loop from becoming a `for` or a `foreach`. */
function repeatsStep(tail: readonly Node[], loop: Node): boolean {
  return loop.op === Op.While && tail.some((node) => isStep(node, loop.kids[While.Condition]));
}

/** Whether the node declares or names something, or means something else in another place, and so cannot be copied. */
function isUnique({ op }: Node): boolean {
  if (op >= Op.Block) return op !== Op.Block && op !== Op.If && op !== Op.Return && op !== Op.Throw && op !== Op.YieldBreak;
  return UNIQUE_VALUES.includes(op);
}

const UNIQUE_VALUES: readonly Op[] = [Op.Caught, Op.Lambda, Op.Pattern, Op.ConditionalAccess, Op.Await, Op.LocalAlloc, Op.StackAlloc];

/** The `try` statements around `inner` that are not around `outer`. */
function triesBetween(inner: Site, outer: Site): Node[] {
  const tries: Node[] = [];
  for (let site = inner.parent; site !== null && site !== outer.parent; site = site.parent)
    if (statementAt(site).op === Op.Try) tries.push(statementAt(site));
  return tries;
}

/** Whether it makes no difference that the tail runs before the `try` is left: it cannot throw, and reads nothing that a `finally` sets. */
function mayRunInside(region: Node, [first]: readonly Node[]): boolean {
  if (first.op !== Op.Return) return first.op === Op.Break || first.op === Op.Continue || first.op === Op.YieldBreak;
  const value = first.kids[Return.Value];
  if (value === undefined || value.op === Op.Const) return true;
  if (value.op !== Op.Local || value.operand.addresses > 0 || value.operand.isCaptured) return false;
  return region.lastKid.op !== Op.Finally || mentions(region.lastKid, value.operand) === 0;
}

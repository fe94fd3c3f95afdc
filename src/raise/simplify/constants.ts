// Rewrites flat code with what `propagation.ts` found, and drops the stores that only fed what is now constant.
//
//   state = 4; goto Head; … Head: switch (state) { case 4: goto A; }    =>    goto A;
//   k = 6; if (k * 7 != 42) goto Junk; F(k ^ 3);                        =>    F(5);

import { Operator } from '../../csharp/operators.ts';
import type { Body, Local } from '../../ir/body.ts';
import { store } from '../../ir/build.ts';
import { recount } from '../../ir/counts.ts';
import { isInteger, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Binary } from '../../ir/parts.ts';
import { forEachJump } from '../../ir/walk.ts';
import { Block, joinBlocks, labelOfBlock } from '../flow/order/blocks.ts';
import { branchOnConditions, findCandidates, isTest } from './dispatchers.ts';
import { folded, isArithmetic, isHarmless, literalOf, type Values } from './evaluate.ts';
import { Flow, isTracked, type Region, readsOf, type Site } from './flow.ts';
import { decide, execute, type Passage, type Propagation, propagate } from './propagation.ts';

export enum Change {
  None,
  Folded,
  /** A dispatcher is gone, and its cases are still in the order that it had them in. */
  Undispatched,
}

const MAX_SWEEPS = 8;

export function foldConstants(body: Body): Change {
  let flow = new Flow(body);
  let candidates = findCandidates(flow);
  if (candidates.length > 0 && branchOnConditions(body, flow, candidates)) {
    recount(body);
    flow = new Flow(body);
    candidates = findCandidates(flow);
  }
  const found = propagate(body, flow, candidates);
  const folder = new Folder(body, flow, found);
  const hasFolded = folder.run();
  let sweeps = 0;
  while (sweeps < MAX_SWEEPS && dropDeadStores(hasFolded || sweeps > 0 ? new Flow(body) : flow, folder.spent)) sweeps++;
  if (!hasFolded && sweeps === 0) return Change.None;
  recount(body);
  return found.passages.size > 0 ? Change.Undispatched : Change.Folded;
}

class Folder {
  /** The variables of which a read was replaced. */
  readonly spent = new Set<Local>();
  private readonly body: Body;
  private readonly flow: Flow;
  private readonly found: Propagation;
  /** The blocks that make the stores of a passage. */
  private readonly added = new Map<Region, Block[]>();
  private hasChanged = false;

  constructor(body: Body, flow: Flow, found: Propagation) {
    this.body = body;
    this.flow = flow;
    this.found = found;
  }

  /** Returns whether anything has changed. */
  run(): boolean {
    const { entries, passages } = this.found;
    for (const [site, values] of entries) this.rewrite(site, values);
    if (!this.hasChanged && passages.size === 0) return false;
    for (const { block } of this.flow.sites.filter((site) => !entries.has(site))) {
      for (const statement of [...block.statements, block.exit]) this.spend(statement);
    }
    for (const region of this.flow.regions) {
      const blocks = region.sites.filter((site) => entries.has(site)).map(({ block }) => block);
      const end = blocks.length > 1 && blocks[blocks.length - 1].endsList ? blocks.splice(-1) : [];
      region.node.kids = joinBlocks(this.body, [...blocks, ...(this.added.get(region) ?? []), ...end]);
    }
    return true;
  }

  private rewrite(site: Site, start: Values): void {
    const { flow } = this;
    const { block } = site;
    const values = new Map(start);
    for (const statement of block.statements) {
      this.foldOperands(statement, values);
      execute(statement, values);
    }
    if (block.exit.op === Op.Try) return;
    const decided = decide(flow, site, values);
    if (decided !== null && isTest(block.exit)) {
      this.spend(block.exit);
      block.exit = NOP;
      block.next = decided.block;
    } else this.foldOperands(block.exit, values);
    const passages = this.found.passages.get(site);
    if (passages === undefined) return;
    const landings = new Map([...passages].map(([{ block: target }, passage]) => [target, this.blockFor(passage)]));
    if (block.next !== null) block.next = landings.get(block.next) ?? block.next;
    forEachJump(block.exit, (label) => {
      const landing = landings.get(flow.siteAt(label).block);
      return landing && labelOfBlock(this.body, landing);
    });
  }

  private blockFor({ landing, stores }: Passage): Block {
    if (stores.size === 0) return landing.block;
    const block = new Block(-1);
    block.statements = [...stores].map(([local, value]) => store(local, literalOf(value, local.type, this.body.method.module.system)));
    block.next = landing.block;
    if (!this.added.get(landing.region)?.push(block)) this.added.set(landing.region, [block]);
    return block;
  }

  /** Replaces each largest operation that has a value. A variable by itself stays, since it reads as well as its value. */
  private foldOperands({ kids }: Node, values: Values): void {
    for (const [i, kid] of kids.entries()) {
      const literal = isCounting(kid) ? null : folded(kid, values, this.body.method.module.system);
      if (literal === null) this.foldOperands(kid, values);
      else {
        this.spend(kid);
        kids[i] = literal;
      }
    }
  }

  private spend(node: Node): void {
    this.hasChanged = true;
    for (const local of readsOf(node)) this.spent.add(local);
  }
}

/** `i + 1` is how `i++` and a collection expression are lowered, and they are only recognised so. */
function isCounting({ op, operand, kids }: Node): boolean {
  const steps = op === Op.Binary && (operand === Operator.Add || operand === Operator.Subtract);
  return steps && kids[Binary.Left].op === Op.Local && isInteger(kids[Binary.Right], 1);
}

/**
 * Drops the stores that nothing reads, if they are of a constant or to a `spent` variable. Any other may be a part of a construct, and
 * waits for `dead-stores.ts`. Returns whether there was one.
 */
function dropDeadStores({ sites, regions }: Flow, spent: Set<Local>): boolean {
  const dead = new Set<Node>();
  for (const site of sites) {
    const { statements, exit } = site.block;
    const isRead = new Map(readsOf(exit).map((local) => [local, true]));
    for (const statement of statements.toReversed()) {
      const local = storedLocal(statement);
      const value = statement.kids[Assign.Value];
      const isUnread =
        local !== null && isTracked(local) && !site.region.observed.has(local) && !(isRead.get(local) ?? site.isLiveAfter(local));
      if (isUnread && (value.op === Op.Const || spent.has(local)) && isArithmetic(value, isTracked) && isHarmless(value)) {
        dead.add(statement);
        for (const read of readsOf(statement)) spent.add(read);
        continue;
      }
      if (local !== null) isRead.set(local, false);
      for (const read of readsOf(statement)) isRead.set(read, true);
    }
  }
  if (dead.size > 0) for (const { node } of regions) node.kids = node.kids.filter((statement) => !dead.has(statement));
  return dead.size > 0;
}

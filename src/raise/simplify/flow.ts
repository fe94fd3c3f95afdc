// The blocks of a whole flat body, with what protected regions add to the flow between them, and where its numbers are live.

import { hasState } from '../../compiler/names/machines.ts';
import { type Body, type Label, type Local, LocalKind } from '../../ir/body.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Catch, Try } from '../../ir/parts.ts';
import { forEachJump, walk } from '../../ir/walk.ts';
import { MethodImplFlags } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import { type Block, splitIntoBlocks } from '../flow/order/blocks.ts';
import { isNumber } from './evaluate.ts';

const kept = new WeakSet<Local>();

/** Whether nothing but its own loads and stores can read or change it, and no construct needs those. */
export function isTracked(local: Local): boolean {
  return local.addresses === 0 && !local.isPinned && !local.isCaptured && isNumber(local.type) && !kept.has(local);
}

/**
 * A `catch` that awaits is lowered to one that only saves the exception and sets a number, which is tested after the `try`. It is
 * recognised by that number, even where the test can only go one way.
 */
function keepPendingCatch(statements: readonly Node[]): void {
  const stores = statements.slice(0, -1);
  const number = storedLocal(stores.at(-1) ?? NOP);
  const savesException = ({ op, type }: Node): boolean => op === Op.Assign && type.known === Known.Object;
  if (number !== null && stores.every(({ op }) => op === Op.Assign) && stores.some(savesException)) kept.add(number);
}

/**
 * A filter may run during any call in its `try`, and that call may still return: a `finally` in it can throw another exception, which
 * it catches. No obfuscator allows for that, so the variables of a filter that jumps back, as to a dispatcher, are still followed.
 */
function keepFilterStores({ sites, stored }: Region): void {
  if (sites.some(({ block }) => block.successors.some(({ position }) => position <= block.position))) return;
  for (const local of stored) if (local.kind !== LocalKind.Stack) kept.add(local);
}

export function readsOf(statement: Node): Local[] {
  const reads: Local[] = [];
  if (statement.op === Op.Try) return reads;
  walk(storedLocal(statement) === null ? statement : statement.kids[Assign.Value], (node) => {
    if (node.op === Op.Local && isTracked(node.operand)) reads.push(node.operand);
  });
  return reads;
}

/** The body, or a protected block, filter or handler in it. */
export class Region {
  readonly node: Node;
  readonly parent: Region | null;
  /** The first is its entry. */
  readonly sites: Site[];
  readonly inner: Region[] = [];
  /** What it and those inside it store to. */
  readonly stored = new Set<Local>();
  /** For a protected block, the `finally` that runs when it is left. */
  finalizer: Region | null = null;
  /** For a filter or handler, the regions during which it may start at any moment. */
  readonly watched: Region[] = [];
  /** For a filter or handler, the variables that may have changed since its `try` was entered. */
  readonly unknown = new Set<Local>();
  /** The variables that a handler may read at any moment while control is in it. */
  readonly observed = new Set<Local>();

  constructor(node: Node, parent: Region | null) {
    this.node = node;
    this.parent = parent;
    this.sites = splitIntoBlocks(node.kids).map((block) => new Site(block, this));
    parent?.inner.push(this);
  }
}

export class Site {
  readonly block: Block;
  readonly region: Region;
  /** If it ends in a `Try`, the regions of that. */
  readonly parts: Region[] = [];
  readonly successors = new Set<Site>();
  readonly predecessors: Site[] = [];
  /** The tracked variables that may be read from its start on, before they are stored. */
  readonly live = new Set<Local>();
  readonly stored = new Set<Local>();

  constructor(block: Block, region: Region) {
    this.block = block;
    this.region = region;
  }

  /** Whether a value that the variable has at the end of this block, or at any point where it may throw, can be read. */
  isLiveAfter(local: Local): boolean {
    for (const { live } of this.successors) if (live.has(local)) return true;
    return this.region.observed.has(local);
  }
}

export class Flow {
  readonly regions: Region[] = [];
  readonly sites: Site[] = [];
  private readonly labelled = new Map<Label | null, Site>();
  private readonly mayAwait: boolean;

  constructor(body: Body) {
    const { implFlags, declaring } = body.method;
    this.mayAwait = (implFlags & MethodImplFlags.Async) !== 0 || hasState(declaring);
    this.add(body.root, null, []);
    for (const site of this.sites) this.link(site);
    for (const site of this.sites) for (const next of site.successors) next.predecessors.push(site);
    this.findLive();
  }

  siteAt(label: Label): Site {
    const site = this.labelled.get(label);
    if (site === undefined) throw new Error('a jump leaves the code');
    return site;
  }

  nextOf({ block, region }: Site): Site | null {
    return block.next === null ? null : region.sites[block.next.position];
  }

  /** The `finally` blocks that run on the way. */
  finalizersBetween(from: Site, to: Site): Region[] {
    const finalizers: Region[] = [];
    for (let region: Region | null = from.region; region !== null && region !== to.region; region = region.parent) {
      if (region.finalizer !== null) finalizers.push(region.finalizer);
    }
    return finalizers;
  }

  /** `filters` are those of the `try` statements around it. They run before the `finally` blocks inside those statements do. */
  private add(node: Node, parent: Region | null, filters: readonly Region[]): Region {
    const region = new Region(node, parent);
    this.regions.push(region);
    for (const site of region.sites) {
      const { label, statements, exit } = site.block;
      this.sites.push(site);
      this.labelled.set(label, site);
      for (const statement of statements) {
        const local = storedLocal(statement);
        if (local !== null) site.stored.add(local);
      }
      if (exit.op === Op.Try) this.addTry(site, filters);
      for (const { stored } of [site, ...site.parts]) for (const local of stored) region.stored.add(local);
    }
    return region;
  }

  private addTry({ block: { exit }, region, parts }: Site, outerFilters: readonly Region[]): void {
    const clauses = exit.kids.slice(Try.FirstHandler);
    const own = clauses
      .filter(({ op, kids }) => op === Op.Catch && kids[Catch.Filter].op === Op.Block)
      .map(({ kids }) => this.add(kids[Catch.Filter], region, outerFilters));
    for (const filter of own) keepFilterStores(filter);
    const filters = [...outerFilters, ...own];
    const guarded = this.add(exit.kids[Try.Body], region, filters);
    const handlers = clauses.map(({ lastKid }) => this.add(lastKid, region, outerFilters));
    for (const { op, lastKid } of clauses) if (op === Op.Catch && this.mayAwait) keepPendingCatch(lastKid.kids);
    if (clauses[0].op === Op.Finally) guarded.finalizer = handlers[0];
    parts.push(guarded, ...own, ...handlers);
    for (const handler of [...own, ...handlers]) {
      handler.watched.push(guarded, ...filters);
      for (const { stored } of handler.watched) for (const local of stored) handler.unknown.add(local);
    }
  }

  private link(site: Site): void {
    const next = this.nextOf(site);
    if (next !== null) site.successors.add(next);
    for (const { sites } of site.parts) site.successors.add(sites[0]);
    if (site.parts.length > 0) return;
    forEachJump(site.block.exit, (label): undefined => {
      const target = this.siteAt(label);
      site.successors.add(target);
      for (const { sites } of this.finalizersBetween(site, target)) sites[sites.length - 1].successors.add(target);
    });
  }

  /** Walks back from each read, so the time follows the length of the live ranges. */
  private findLive(): void {
    const pending: [Site, Local][] = [];
    const mark = (site: Site, local: Local): void => {
      if (site.live.has(local)) return;
      site.live.add(local);
      pending.push([site, local]);
    };
    const observe = ({ observed, sites, inner }: Region, local: Local): void => {
      if (observed.has(local)) return;
      observed.add(local);
      for (const site of sites) mark(site, local);
      for (const region of inner) observe(region, local);
    };
    for (const site of this.sites) {
      const stored = new Set<Local | null>();
      for (const statement of [...site.block.statements, site.block.exit]) {
        for (const local of readsOf(statement)) if (!stored.has(local)) mark(site, local);
        stored.add(storedLocal(statement));
      }
    }
    for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
      const [site, local] = next;
      for (const before of site.predecessors) if (!before.stored.has(local)) mark(before, local);
      if (site === site.region.sites[0]) for (const region of site.region.watched) observe(region, local);
    }
  }
}

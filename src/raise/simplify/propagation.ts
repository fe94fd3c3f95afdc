// Finds the blocks that can run, and the constants that variables hold at the start of each. Ways are not merged at a dispatcher: each
// is followed through it with its own state, up to the next block that does something else.

import { type Body, type Local, LocalKind } from '../../ir/body.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { forEachJump } from '../../ir/walk.ts';
import { dispatchingSites, isTest, stateVariables } from './dispatchers.ts';
import { asStored, evaluate, type Value, type Values, zeroOf } from './evaluate.ts';
import { type Flow, isTracked, type Site } from './flow.ts';

/** Where a jump to a dispatcher ends up. */
export interface Passage {
  readonly landing: Site;
  /** What the dispatcher stores on the way, as far as it may be read later. */
  readonly stores: Values;
}

/** How many blocks of dispatchers are followed for one jump, beyond those that the body has. */
const MAX_EXTRA_STEPS = 256;
const MAX_ATTEMPTS = 8;

/** Updates `values` for a statement, and returns whether it stores a constant. */
export function execute(statement: Node, values: Map<Local, Value>): boolean {
  const local = storedLocal(statement);
  if (local === null || !isTracked(local)) return false;
  const source = statement.kids[Assign.Value];
  const value = evaluate(source, values);
  const stored = value === undefined ? undefined : asStored(value, source, local);
  if (stored === undefined) values.delete(local);
  else values.set(local, stored);
  return stored !== undefined;
}

/** Where control goes from a block that ends in a test or in none, if that is known. */
export function decide(flow: Flow, site: Site, values: Values): Site | null {
  const { exit } = site.block;
  const value = isTest(exit) ? evaluate(exit.kids[0], values) : undefined;
  if (typeof value !== 'bigint') return exit === NOP ? flow.nextOf(site) : null;
  const label = exit.op === Op.JumpTable ? exit.operand[Number(value)] : exit.op === Op.Branch && value !== 0n ? exit.operand : undefined;
  return label === undefined ? flow.nextOf(site) : flow.siteAt(label);
}

export class Propagation {
  /** For each block that can run. */
  readonly entries = new Map<Site, Map<Local, Value>>();
  /** By the block that jumps, and by the block that it names. */
  readonly passages = new Map<Site, Map<Site, Passage>>();
  /** The blocks of dispatchers that some way reaches with an unknown state. Unless there are none, the rest is of no use. */
  readonly stuck = new Set<Site>();
  private readonly flow: Flow;
  private readonly dispatching: ReadonlySet<Site>;
  private readonly pending = new Set<Site>();

  constructor(body: Body, flow: Flow, dispatching: ReadonlySet<Site>) {
    this.flow = flow;
    this.dispatching = dispatching;
    const cleared = body.method.readBody().initLocals ? [...flow.sites[0].live].filter(({ kind }) => kind === LocalKind.Slot) : [];
    this.merge(flow.sites[0], new Map(cleared.map((local) => [local, zeroOf(local.type)])));
    for (const site of this.pending) {
      this.pending.delete(site);
      this.visit(site);
    }
  }

  private visit(site: Site): void {
    const { flow } = this;
    const values = new Map(this.entries.get(site));
    for (const statement of site.block.statements) execute(statement, values);
    for (const { sites, unknown } of site.parts) this.merge(sites[0], without(values, [unknown]));
    if (site.parts.length > 0) return;
    const decided = decide(flow, site, values);
    const next = decided ?? flow.nextOf(site);
    const targets = new Set(next === null ? [] : [next]);
    if (decided === null) forEachJump(site.block.exit, (label): undefined => void targets.add(flow.siteAt(label)));
    for (const target of targets) {
      const changed = flow.finalizersBetween(site, target).map(({ stored }) => stored);
      this.follow(site, target, without(values, changed));
    }
  }

  private follow(from: Site, target: Site, start: Map<Local, Value>): void {
    const { dispatching } = this;
    const stored = new Set<Local>();
    let values = start;
    let landing = target;
    for (let steps = dispatching.size + MAX_EXTRA_STEPS; dispatching.has(landing); steps--) {
      const after = new Map(values);
      const isComputed = steps > 0 && landing.block.statements.every((statement) => execute(statement, after));
      const next = isComputed ? decide(this.flow, landing, after) : null;
      if (next === null) {
        this.stuck.add(landing);
        break;
      }
      for (const local of landing.stored) stored.add(local);
      values = after;
      landing = next;
    }
    this.merge(landing, values);
    if (!dispatching.has(target)) return;
    const stores = new Map([...values].filter(([local]) => stored.has(local) && landing.live.has(local)));
    this.passages.set(from, (this.passages.get(from) ?? new Map()).set(target, { landing, stores }));
  }

  private merge(site: Site, values: Values): void {
    const known = this.entries.get(site);
    const count = known?.size;
    if (known === undefined) this.entries.set(site, new Map([...values].filter(([local]) => site.live.has(local))));
    else for (const [local, value] of known) if (!Object.is(values.get(local), value)) known.delete(local);
    if (known === undefined || known.size !== count) this.pending.add(site);
  }
}

function without(values: Values, sets: readonly ReadonlySet<Local>[]): Map<Local, Value> {
  return new Map([...values].filter(([local]) => !sets.some((set) => set.has(local))));
}

/** A candidate counts as a dispatcher only if every way through it is known. The test of a `for` loop is known only the first time. */
export function propagate(body: Body, flow: Flow, candidates: readonly Site[]): Propagation {
  const stuck = new Set<Site>();
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const heads = candidates.filter((site) => !stuck.has(site));
    if (heads.length === 0) break;
    const dispatching = dispatchingSites(flow, stateVariables(flow, heads)).filter((site) => !stuck.has(site));
    const result = new Propagation(body, flow, new Set(dispatching));
    if (result.stuck.size === 0) return result;
    for (const site of result.stuck) stuck.add(site);
  }
  return new Propagation(body, flow, new Set());
}

// Finds what may be dispatchers: tests that many ways lead to, and that only compute on variables. `propagation.ts` then tries them.
//
//   state = 0; Head: switch (state) { case 0: a; state = 1; goto Head; case 1: b; }

import { isEquality } from '../../csharp/operators.ts';
import type { Body, Local } from '../../ir/body.ts';
import { branch, clone, constant, jumpTo, labelAt } from '../../ir/build.ts';
import { storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Branch } from '../../ir/parts.ts';
import { contains, expand } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { analyse, type Unit } from '../flow/order/graph.ts';
import { groupIntoUnits } from '../flow/order/units.ts';
import { isArithmetic, isHarmless, isOperation } from './evaluate.ts';
import { type Flow, isTracked, readsOf, type Site } from './flow.ts';

export function isTest({ op }: Node): boolean {
  return op === Op.Branch || op === Op.JumpTable;
}

/** Whether the block only computes, from and into variables that pass the test. What it stores only for itself passes too. */
function onlyComputes(site: Site, isAllowed: (local: Local) => boolean): boolean {
  const { statements, exit } = site.block;
  const own = new Set<Local>();
  const isKnown = (local: Local): boolean => own.has(local) || isAllowed(local);
  for (const statement of statements) {
    const local = storedLocal(statement);
    if (local === null || !isTracked(local) || !isArithmetic(statement.kids[Assign.Value], isKnown)) return false;
    if (!isAllowed(local) && site.isLiveAfter(local)) return false;
    own.add(local);
  }
  return isTest(exit) ? isArithmetic(exit.kids[0], isKnown) : exit === NOP && site.block.next !== null;
}

function isCandidate(unit: Unit, site: Site): boolean {
  const { exit } = site.block;
  if (!isTest(exit) || !onlyComputes(site, isTracked)) return false;
  const reads = [...site.block.statements, exit].flatMap(readsOf);
  // A loop on a flag reads better as it is.
  if (!reads.some((local) => site.live.has(local) && local.type.known !== Known.Boolean)) return false;
  // The compiler's own choice after an `await` in a handler is left for the pass that raises it.
  const arrivals = [...unit.predecessors, ...unit.latches];
  if (unit.latches.length === 0 && arrivals.every(({ last }) => last.exit.op === Op.Try)) return false;
  if (exit.op === Op.JumpTable || unit.latches.length > 0) return true;
  const isChain = unit.blocks.filter((block) => isTest(block.exit)).length > 1;
  return unit.loop !== null && arrivals.length > (isChain ? 1 : 2);
}

export function findCandidates({ regions }: Flow): Site[] {
  return regions.flatMap(({ sites }) =>
    analyse(groupIntoUnits(sites[0].block)).flatMap((unit) => {
      const site = sites[(unit.blocks.find(({ exit }) => exit !== NOP) ?? unit.last).position];
      return isCandidate(unit, site) ? [site] : [];
    }),
  );
}

/** The variables that these tests read, and those from which they are computed. */
export function stateVariables(flow: Flow, heads: readonly Site[]): Set<Local> {
  const sources = new Map<Local | null, Local[]>();
  for (const statement of flow.sites.flatMap(({ block }) => block.statements)) {
    const local = storedLocal(statement);
    if (local === null || !isArithmetic(statement.kids[Assign.Value], isTracked)) continue;
    if (!sources.has(local)) sources.set(local, []);
    for (const read of readsOf(statement)) sources.get(local)?.push(read);
  }
  const states = new Set(heads.flatMap(({ block }) => readsOf(block.exit)));
  for (const local of states) for (const source of sources.get(local) ?? []) states.add(source);
  return states;
}

/** The blocks that do nothing but compute the next state and choose by it. */
export function dispatchingSites(flow: Flow, states: ReadonlySet<Local>): Site[] {
  return flow.sites.filter((site) => onlyComputes(site, (local) => states.has(local)));
}

/**
 * Gives a branch to each choice of a state that is made without one, so that every way to the dispatcher has a constant.
 *
 *   state = (a < b) * 4 + 1    =>    if (a < b) state = 1 * 4 + 1; else state = 0 * 4 + 1;
 */
export function branchOnConditions(body: Body, flow: Flow, heads: readonly Site[]): boolean {
  const choosesByValue = ({ block: { exit }, predecessors }: Site): boolean => {
    const [test] = exit.kids;
    return predecessors.length > 2 && (exit.op === Op.JumpTable || (test.op === Op.Compare && isEquality(test.operand)));
  };
  const states = stateVariables(flow, heads.filter(choosesByValue));
  const int = body.method.module.system.type(Known.Int32);
  let hasChanged = false;
  const split = (statement: Node): Node | Node[] => {
    const local = storedLocal(statement);
    const condition = local !== null && states.has(local) && local.type.known !== Known.Boolean ? conditionIn(statement.lastKid) : null;
    if (condition === null) return statement;
    const test = branch(clone(condition), body.addLabel());
    const arms = [0, 1].map((value) => {
      condition.become(constant(value, int));
      return clone(statement);
    });
    if (!isArithmetic(statement.lastKid, isTracked) || !isHarmless(statement.lastKid)) {
      condition.become(test.kids[Branch.Condition]);
      return statement;
    }
    hasChanged = true;
    const end = body.addLabel();
    return [test, arms[0], jumpTo(end), labelAt(test.operand), arms[1], labelAt(end)];
  };
  if (states.size > 0) for (const { node } of flow.regions) node.kids = expand(node.kids, split);
  return hasChanged;
}

/** The first comparison among the operands of some arithmetic, unless its result is a constant. */
function conditionIn(node: Node): Node | null {
  if (node.op === Op.Compare || (node.op === Op.Not && node.kids[0].op === Op.Compare))
    return contains(node, ({ op, kids }) => kids.length === 0 && op !== Op.Const) ? node : null;
  return isOperation(node) ? node.kids.reduce<Node | null>((found, kid) => found ?? conditionIn(kid), null) : null;
}

// `MoveNext` starts by jumping to where it left off, and so does each try block on the way there.
//
//   cached = state; switch (cached) { case 0: goto Resume0; … } … finally { if (cached < 0) { F } }    =>    … finally { F }

import { Inlining, type Label, type Local } from '../../ir/body.ts';
import { load } from '../../ir/build.ts';
import { assignedVariable, variableOf } from '../../ir/expect.ts';
import { LabelIndex } from '../../ir/labels.ts';
import { int32Of, isLoad, isStackLoad, isThis, storedLocal, storedValue } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { forEachLocal, mentions } from '../../ir/walk.ts';
import { Known } from '../../symbols/known.ts';
import { erase } from './flat-code.ts';
import { expect, type Machine } from './machine.ts';
import { type Landing, Selector } from './selector.ts';

export const RUNNING = -1;

/** The constant in `state = 3`. */
export function storedState(machine: Machine, statement: Node): number | null {
  return storedLocal(statement) === machine.state ? int32Of(statement.kids[Assign.Value]) : null;
}

/**
 * Removes the tests of the state, which leaves the code as it runs when it is never suspended. Returns the label at which each state
 * resumes. `userCode` is the first statement that may be the author's.
 */
export function removeDispatch(machine: Machine, userCode: Node): ReadonlyMap<number, Label> {
  const { root } = machine.body;
  const lists = machine.lists();
  for (const list of lists) simplifyStateStores(machine, list);
  const flag = removePrologue(machine, lists, userCode);
  const labels = new LabelIndex();
  for (const list of lists) labels.add(list);
  const start = { list: root.kids, position: 0 };
  const resumptions = new Map<number, Label>();
  for (const list of lists) {
    for (let i = 0; i < list.length; i++) {
      const statement = list[i];
      const state = storedState(machine, statement);
      if (state === null || state === RUNNING || resumptions.has(state)) continue;
      const landing = new Selector(machine.state, state).run(labels, start, true);
      if (landing.label && resumesAtLabel(machine, landing, labels)) resumptions.set(state, landing.label);
    }
  }

  const entry = (): Selector => new Selector(machine.state, machine.kickoff.initialState);
  const starting = entry();
  const { path } = entry().run(labels, start, false);
  // An iterator must test its state first. Code before that test would run at every `MoveNext`, which no C# iterator can do.
  const readsState = (node: Node): boolean => (isDispatch(node) || node.op === Op.Assign) && mentions(node.lastKid, machine.state) > 0;
  const isEntered = machine.kickoff.isAsync || path.some(isDispatch) || !lists.some((list) => list.some(readsState));
  expect(isEntered, 'code comes before the test of the state');
  for (const step of path) starting.fold(step, machine.bookkeeping);
  for (const list of lists) {
    const running = new Selector(machine.state, RUNNING).assume(machine.disposing, 0);
    if (flag) running.assume(flag.local, flag.value);
    let copies: Local[] = [];
    for (let i = 0; i < list.length; i++) {
      const statement = list[i];
      if (statement.op === Op.Label || statement.op === Op.Goto || statement.op === Op.Nop) continue;
      const target = storedLocal(statement);
      if (flag && target === flag.local) erase(statement);
      else if (target !== machine.state && running.fold(statement, machine.bookkeeping)) {
        if (target) copies.push(target);
      } else if (copies.length > 0) {
        for (const copy of copies) running.forget(copy);
        copies = [];
      }
    }
  }
  return resumptions;
}

/** Whether the last label on the way still leads to the same place once the tests of the state are gone. */
function resumesAtLabel({ state, kickoff }: Machine, { label, statement, isPastTest }: Landing, labels: LabelIndex): boolean {
  const site = isPastTest && label ? labels.site(label) : undefined;
  if (site === undefined) return true;
  return [RUNNING, kickoff.initialState].some((value) => new Selector(state, value).run(labels, site, true).statement === statement);
}

function isDispatch({ op }: Node): boolean {
  return op === Op.Branch || op === Op.JumpTable;
}

/** Simplifies `s = 3; cached = s; state = s;`, so that the store to the state has the constant itself. */
function simplifyStateStores({ state }: Machine, list: readonly Node[]): void {
  for (let i = 2; i < list.length; i++) {
    if (storedLocal(list[i]) !== state) continue;
    const value = list[i].kids[Assign.Value];
    const constant = isStackLoad(value) ? storedValue(list[i - 2], value.operand) : NOP;
    if (constant.op !== Op.Const || storedLocal(list[i - 1]) === null || !isLoad(list[i - 1].kids[Assign.Value], variableOf(value)))
      continue;
    list[i].kids[Assign.Value] = constant;
    erase(list[i - 1]);
    erase(list[i - 2]);
  }
}

interface FinallyFlag {
  readonly local: Local;
  readonly value: number;
}

/** Removes the copies of the state and of `this`. Returns the flag by which older compilers skip `finally` blocks on suspending. */
function removePrologue(machine: Machine, lists: readonly Node[][], userCode: Node): FinallyFlag | null {
  const list = machine.body.root.kids;
  const aliases = new Map<Local, Local>();
  let flagStore = NOP;
  let isBeforeUserCode = true;
  let index = 0;
  for (; index < list.length; index++) {
    const statement = list[index];
    isBeforeUserCode &&= statement !== userCode;
    if (isLoad(statement, machine.state)) continue;
    const local = storedLocal(statement);
    if (local === null || machine.hoisted.has(local)) break;
    const value = statement.kids[Assign.Value];
    const isSlot = local.inlining === Inlining.ByRule;
    if (isSlot && isLoad(value, machine.state) && onlyHoldsStates(machine, lists, local)) aliases.set(local, machine.state);
    else if (isSlot && isThis(value) && local.stores === 1 && local.addresses === 0 && isBeforeUserCode) aliases.set(local, value.operand);
    else if (isSlot && local.type.known === Known.Boolean && value.op === Op.Const && flagStore === NOP) flagStore = statement;
    else if (isLoad(value, machine.state)) continue;
    // mcs resets the state as soon as it has a copy.
    else if (local !== machine.state || !(aliases.size > 0 || isLoad(list[index - 1]?.lastKid ?? NOP, machine.state))) break;
    if (statement !== flagStore) erase(statement);
  }
  if (aliases.size > 0) {
    forEachLocal(machine.body.root, (node) => {
      const original = node.operand.inlining === Inlining.ByRule ? aliases.get(node.operand) : undefined;
      if (original) node.become(load(original));
    });
  }
  // The flag is the compiler's only if a test of the state follows it, since none of the author's code comes before that test.
  if (flagStore === NOP) return null;
  const flag = { local: assignedVariable(flagStore), value: Number(flagStore.kids[Assign.Value].operand) };
  const start = { list, position: list.indexOf(flagStore) + 1 };
  // Where the method is one `try` that has all its awaits, the compiler before Roslyn only loads the state here.
  const isStateTest = (node: Node): boolean => isDispatch(node) || (!machine.isFromRoslyn && isLoad(node, machine.state));
  if (!new Selector(machine.state, RUNNING).run(new LabelIndex(), start, false).path.some(isStateTest)) return null;
  erase(flagStore);
  return flag;
}

function onlyHoldsStates(machine: Machine, lists: readonly Node[][], local: Local): boolean {
  if (local.addresses > 0) return false;
  for (const list of lists) {
    for (let i = 0; i < list.length; i++) {
      const statement = list[i];
      if (storedLocal(statement) !== local) continue;
      const value = statement.kids[Assign.Value];
      if (value.op !== Op.Const && !isLoad(value, machine.state)) return false;
    }
  }
  return true;
}

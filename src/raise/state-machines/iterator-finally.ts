// A `finally` around a `yield` becomes a method, called on each way out and by `Dispose` in each state inside the try block.
//
//   state = -3; A; Finally1(); B    =>    try { A } finally { … } B

import { isMonoFinallyName } from '../../compiler/names/machines.ts';
import { Feature, type Label, LocalKind } from '../../ir/body.ts';
import { block, jumpTo, labelAt, statement } from '../../ir/build.ts';
import { LabelIndex } from '../../ir/labels.ts';
import { endsFlatFlow, isThis, storedLocal } from '../../ir/match.ts';
import { NOP, type Node, Op } from '../../ir/node.ts';
import { Assign, Try } from '../../ir/parts.ts';
import { blocksIn, expand, forEachJump, forEachLocal } from '../../ir/walk.ts';
import type { Method } from '../../symbols/members.ts';
import { storedState } from './dispatch.ts';
import { expect, type Machine } from './machine.ts';
import { Selector } from './selector.ts';

interface Region {
  readonly parent: Region | null;
  readonly method: Method | null;
  readonly statements: Node[];
}

/** Returns the labels that only stand for a jump out of a try block. */
export function raiseIteratorFinally(machine: Machine, resumptions: ReadonlyMap<number, Label>): Map<Label, Node> {
  const { root } = machine.body;
  const proxies = new Map<Label, Node>();
  const outermost: Region = { parent: null, method: null, statements: [] };
  const regionOfState = readDispose(machine, outermost);
  const regions = assignRegions(machine, outermost, regionOfState);
  const states = new Map([...resumptions].map(([state, label]) => [label, state]));
  const entered = new Set<Region>();
  const exits = new Set<Node>();
  for (const [index, node] of root.kids.entries()) {
    const region = regions[index];
    const { statements, parent } = region;
    if (node.op === Op.Goto && root.kids[index - 1]?.op === Op.YieldReturn) {
      const suspended = states.get(node.operand);
      expect(suspended === undefined || regionOfState(suspended) === region, 'Dispose runs other finally blocks');
    }
    const state = storedState(machine, node);
    const inner = state === null ? region : regionOfState(state);
    if (inner !== region) {
      expect(inner.method && !entered.has(inner), 'a try block has two entries');
      entered.add(inner);
      // Where blocks were reordered, some of the try block comes before its entry.
      if (inner.statements.length > 0) {
        const start = machine.labelFor(node);
        inner.statements.unshift(jumpTo(start).at(node));
        inner.statements.push(labelAt(start));
      }
      const handler = statement(Op.Finally, [block(withoutCopyOfThis(machine, machine.importInline(inner.method)))]);
      statements.push(statement(Op.Try, [block(inner.statements), handler]).at(node));
      machine.body.features |= Feature.Finally;
    } else if (parent && machine.ownCall(node) === region.method) {
      const exit = jumpTo(machine.labelFor(node)).at(node);
      const entry = statements.at(-1) ?? NOP;
      if (entry.op === Op.Label && exits.has(statements.at(-2) ?? NOP)) proxies.set(entry.operand, exit);
      exits.add(exit);
      statements.push(exit);
      parent.statements.push(labelAt(exit.operand));
    } else if (!isEmptyFinally(machine, node)) statements.push(node);
  }
  root.kids = outermost.statements;
  return proxies;
}

/** Like `MoveNext`, a `finally` method may begin by copying the method's `this` to a slot. */
function withoutCopyOfThis(machine: Machine, statements: Node[]): Node[] {
  const index = statements.findIndex((node) => storedState(machine, node) === null);
  const copy = storedLocal(statements[index]);
  const value = statements[index].kids[Assign.Value];
  if (copy?.kind !== LocalKind.Slot || !isThis(value) || copy.stores > 1 || copy.addresses > 0 || copy.type !== value.type)
    return statements;
  statements.splice(index, 1);
  forEachLocal(block(statements), (mention) => {
    if (mention.operand === copy) mention.operand = value.operand;
  });
  return statements;
}

/** The compiler before Roslyn gives a `foreach` over an array a `finally` that does nothing, and which `Dispose` leaves out. */
function isEmptyFinally(machine: Machine, node: Node): boolean {
  const method = machine.ownCall(node);
  return method !== null && machine.import(method).every((inner) => inner.op === Op.Return || storedState(machine, inner) !== null);
}

/** Reads from `Dispose` which try blocks each state is in. For a state, `Dispose` enters one empty `try` for each of them. */
function readDispose(machine: Machine, outermost: Region): (state: number) => Region {
  const dispose = block(machine.import(machine.method('Dispose')));
  const labels = LabelIndex.ofTree(dispose);
  const byMethod = new Map<Method, Region>();
  const byState = new Map<number, Region>();
  return (state) => {
    let region = byState.get(state);
    if (region) return region;
    region = outermost;
    for (const step of new Selector(machine.state, state).run(labels, { list: dispose.kids, position: 0 }, true).path) {
      if (step.op !== Op.Try) continue;
      const handler = step.kids[Try.FirstHandler].lastKid.kids;
      const method = step.kids[Try.FirstHandler].op === Op.Finally && handler.length === 1 ? machine.ownCall(handler[0]) : null;
      expect(method, 'a finally block is not a method');
      const inner: Region = byMethod.get(method) ?? { parent: region, method, statements: [] };
      expect(inner.parent === region, 'try blocks nest in two ways');
      byMethod.set(method, inner);
      region = inner;
    }
    byState.set(state, region);
    return region;
  };
}

/** For each statement, the try block that control is in when it gets there. */
function assignRegions(machine: Machine, outermost: Region, regionOfState: (state: number) => Region): Region[] {
  const list = machine.body.root.kids;
  const labels = LabelIndex.ofList(list);
  const regions = new Array<Region>(list.length);
  const pending: [number, Region][] = [[0, outermost]];
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    let [index, region] = next;
    const follow = (label: Label): undefined => {
      const site = labels.site(label);
      if (site) pending.push([site.position, region]);
    };
    for (; index < list.length; index++) {
      expect(regions[index] === undefined || regions[index] === region, 'a jump skips a finally block');
      if (regions[index] === region) break;
      regions[index] = region;
      const node = list[index];
      const state = storedState(machine, node);
      if (state !== null) {
        const inner = regionOfState(state);
        expect(inner === region || inner.parent === region, 'a state skips a try block');
        region = inner;
      } else if (region.parent && machine.ownCall(node) === region.method) region = region.parent;
      else if (node.op > Op.Label) forEachJump(node, follow);
      if (endsFlatFlow(node)) break;
    }
  }
  return regions;
}

/** mcs keeps the try block, and may move what the `finally` does to a method. */
export function inlineFinallyMethods(machine: Machine): void {
  for (const flat of blocksIn(machine.body.root)) {
    flat.kids = expand(flat.kids, (node) => {
      const method = machine.ownCall(node);
      return method && isMonoFinallyName(method.name) ? machine.importInline(method) : node;
    });
  }
}

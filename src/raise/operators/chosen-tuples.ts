// Deconstructing a `?:` builds no tuple: each arm is taken apart by itself. An arm that is a literal saves its elements, and then
// stores them last to first. Its first element waits on the stack and is dropped at the end, as nothing that an author writes is.
//
//   if (!c) { s = a; t = b; y = t; x = s; } else { (x, y) = F(); }    =>    (x, y) = c ? F() : (a, b);

import { tupleOf } from '../../csharp/type-facts.ts';
import { Feature, Inlining, type Local } from '../../ir/body.ts';
import { load, negate } from '../../ir/build.ts';
import { dropStore, retire } from '../../ir/counts.ts';
import { isLoad, storedLocal } from '../../ir/match.ts';
import { NO_TYPE, Node, Op } from '../../ir/node.ts';
import { Assign } from '../../ir/parts.ts';
import { isTemporary } from '../../ir/temporaries.ts';
import type { Type } from '../../symbols/type.ts';
import { Clue } from '../clues.ts';
import type { StatementRule } from '../pass.ts';
import { fitsTuple } from './swaps.ts';

const MAX_ELEMENTS = 7;

interface Arm {
  readonly targets: readonly Local[];
  readonly copies: readonly Local[];
  value(type: Type): Node;
}

function literalArm(statements: readonly Node[]): Arm | null {
  const count = Math.ceil(statements.length / 2);
  const saves = statements.slice(0, statements.length - count);
  const stores = statements.slice(-count).reverse();
  if (count < 2 || count > MAX_ELEMENTS) return null;
  const targets: Local[] = [];
  const copies: Local[] = [];
  for (const [i, store] of stores.entries()) {
    const target = storedLocal(store);
    if (target === null) return null;
    targets.push(target);
    // The last element may have had no slot, and is then computed where it is stored.
    if (i === saves.length) break;
    const copy = storedLocal(saves[i]);
    if (copy?.uses !== 1 || !isTemporary(copy) || !isLoad(store.kids[Assign.Value], copy)) return null;
    const isLiteral = copy.inlining === Inlining.Free && saves[i].kids[Assign.Value].op === Op.Const;
    if (copy.type !== target.type && !isLiteral) return null;
    copies.push(copy);
  }
  const values = stores.map((store, i) => (saves[i] ?? store).kids[Assign.Value]);
  return { targets, copies, value: (type) => new Node(Op.Tuple, type, null, values).at(values[0]) };
}

function deconstructedArm([only]: readonly Node[], type: Type): Arm | null {
  if (only.op !== Op.Deconstruct) return null;
  const [places, value] = only.kids;
  const targets = places.kids.flatMap((place) => (place.op === Op.Local ? [place.operand] : []));
  const isPlain = places.operand === null && value.type === type && targets.length === places.kids.length;
  return isPlain ? { targets, copies: [], value: () => value } : null;
}

/** The order of the stores must not matter, so no other code may be able to see the variable. */
function isTarget(local: Local, index: number, all: readonly Local[]): boolean {
  const isOwn = all.findIndex(({ whole }) => whole === local.whole) === index;
  return isOwn && local.inlining !== Inlining.Free && !local.isCaptured && !local.isPinned && fitsTuple(local.type);
}

function dropsFirst({ kids: [first] }: Node): boolean {
  return first !== undefined && storedLocal(first)?.isPopped === true;
}

export const chosenTuple: StatementRule<Op.If> = {
  name: 'deconstruction of a choice',
  needs: Feature.Locals,
  construct: 'tuples',
  on: [Op.If],
  given: Clue.Structured,
  apply(cursor, test) {
    const [condition, then, otherwise] = test.kids;
    if (otherwise.op === Op.Nop || !(dropsFirst(then) || dropsFirst(otherwise)) || !cursor.context.hasTuples) return false;
    const targets = literalArm((dropsFirst(then) ? then : otherwise).kids)?.targets;
    if (targets === undefined || !targets.every(isTarget)) return false;
    const type = tupleOf(
      cursor.context.system,
      targets.map((target) => target.type),
    );
    const arms = [otherwise, then].flatMap(({ kids }) => (kids.length === 1 ? deconstructedArm(kids, type) : literalArm(kids)) ?? []);
    const isAlike = (arm: Arm): boolean => arm.targets.length === targets.length && arm.targets.every((one, i) => one === targets[i]);
    if (arms.length < 2 || !arms.every(isAlike)) return false;
    for (const copy of arms.flatMap(({ copies }) => copies)) retire(copy);
    for (const target of targets) dropStore(target);
    const choice = new Node(Op.Conditional, type, null, [negate(condition), ...arms.map((arm) => arm.value(type))]).at(test);
    cursor.replace(1, new Node(Op.Deconstruct, NO_TYPE, null, [new Node(Op.Tuple, type, null, targets.map(load)), choice]).at(test));
    return true;
  },
};

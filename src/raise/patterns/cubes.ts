// Finds which tests make up each arm's pattern. A path to an arm also goes through the tests of earlier arms. A test belongs to the
// arm only if leaving it out would let in values that belong to a later arm.
//
//   if (x < 0) goto A; if (x < 10) goto B; goto C;    =>    < 0 => A, < 10 => B (not `>= 0 and < 10`), _ => C

import type { Binder } from '../../csharp/binder.ts';
import { Operator, oppositeComparison } from '../../csharp/operators.ts';
import { Known } from '../../symbols/known.ts';
import { type Arm, type Decision, type Literal, Step, type Subject, Test } from './decisions.ts';
import { canBeNull, decide, follows, isSubtype } from './facts.ts';

/** Tests that must all pass. */
export type Cube = readonly Literal[];

export interface Demand {
  /** The arm's alternatives: it matches if all the tests of any one cube pass. */
  readonly cubes: Cube[];
  /** The subjects in the order in which they are evaluated. */
  order: readonly Subject[];
}

const MAX_STEPS = 200_000;
/** On a path with this many tests, it is faster to try dropping all the failed tests at once than one by one. */
const LONG_PATH = 16;

/** Paths can be exponentially many, so all searches of one graph share a budget. */
export class Search {
  readonly binder: Binder;
  readonly entry: Decision;
  private steps = 0;

  constructor(binder: Binder, entry: Decision) {
    this.binder = binder;
    this.entry = entry;
  }

  spend(amount: number): boolean {
    this.steps += amount;
    return this.steps < MAX_STEPS;
  }

  /** Visits each outcome of a test that `facts` leave possible. During a visit, that outcome is added to `facts`. */
  fork({ atom, next, otherwise }: Decision, facts: Literal[], visit: (decision: Decision) => boolean): boolean {
    if (atom === null || next === null || otherwise === null || !this.spend(1 + (facts.length >> 3))) return false;
    const known = decide(this.binder, facts, atom);
    if (known !== null) return visit(known ? next : otherwise);
    facts.push(atom.holds);
    let result = visit(next);
    facts[facts.length - 1] = atom.fails;
    result &&= visit(otherwise);
    facts.pop();
    return result;
  }

  /** What each arm asks for, given the arms in source order. Null if an arm is never reached, or binds a value that it has not tested. */
  demands(arms: readonly Arm[]): Demand[] | null {
    const ranks = new Map(arms.map((arm, i) => [arm, i]));
    const demands = arms.map((): Demand => ({ cubes: [], order: [] }));
    const shortest = arms.map(() => Number.POSITIVE_INFINITY);
    const facts: Literal[] = [];
    const tried = new Set<Arm>();
    const paths = new Map<Cube, Cube>();
    const visit = (decision: Decision, evaluated: readonly Subject[]): boolean => {
      const { arm, next, otherwise } = decision;
      if (decision.atom) return this.fork(decision, facts, (onward) => visit(onward, evaluated));
      if (arm === null) return next !== null && visit(next, decision.evaluated ? [...evaluated, decision.evaluated] : evaluated);
      const rank = ranks.get(arm) ?? 0;
      const { cubes } = demands[rank];
      if (facts.length < shortest[rank]) [shortest[rank], demands[rank].order] = [facts.length, evaluated];
      if (!cubes.some((cube) => cube.every((literal) => follows(this.binder, facts, literal)))) {
        const cube = this.generalize(facts, arm, (other) => (ranks.get(other) ?? 0) - rank);
        if (cube === null) return false;
        if (arms.length > 2) lowerBoundFirst(cube);
        cubes.push(cube);
        paths.set(cube, [...facts]);
      }
      // A guard that fails and leads back to itself is a loop.
      if (otherwise === null || tried.has(arm)) return otherwise === null;
      tried.add(arm);
      return visit(otherwise, evaluated) && tried.delete(arm);
    };
    if (!visit(this.entry, []) || demands.some(({ cubes }) => cubes.length === 0)) return null;
    return demands.map(({ cubes, order }) => ({ cubes: inSourceOrder(this.withoutCovered(cubes), paths), order }));
  }

  private withoutCovered(cubes: Cube[]): Cube[] {
    const covers = (wide: Cube, narrow: Cube): boolean => wide.every((literal) => follows(this.binder, narrow, literal));
    const hasOwnType = (cube: Cube): boolean => cube.length === 1 && cube[0].atom.test === Test.Type;
    return cubes.filter((cube, i) => hasOwnType(cube) || !cubes.some((other, j) => j > i && covers(other, cube)));
  }

  private generalize(facts: Cube, arm: Arm, distance: (other: Arm) => number): Literal[] | null {
    const pinned = arm.bindings
      .filter(({ subject, local }) => local.type !== subject.type)
      .map(({ subject, local }) => subject.isOfType(local.type));
    if (!pinned.every((literal) => follows(this.binder, facts, literal))) return null;
    const exact = facts.filter(({ atom, isTrue }) => isTrue && atom.isEquality);
    const isNews = (literal: Literal): boolean =>
      literal.atom.test !== Test.Value || !exact.some((one) => one !== literal && one.atom.subject === literal.atom.subject);
    let cube = [...new Set([...facts.filter(isNews).map(positive), ...pinned])];
    const bound = arm.bindings.map(({ subject }) => subject);
    cube = this.withShortestLists(cube, bound, distance);
    if (cube.length > LONG_PATH) {
      const own = cube.filter(({ atom, isTrue }) => isTrue || atom.test === Test.Null || atom.subject.isLength);
      if (own.length < cube.length && this.staysWithin(this.withImplied(own, bound), distance)) cube = own;
    }
    for (let size = -1; size !== cube.length; ) {
      size = cube.length;
      for (const literal of cube) {
        if (!this.spend(cube.length >> 3)) return null;
        const rest = cube.filter((other) => other !== literal);
        if (pinned.includes(literal) || this.isNeededToReach(literal, rest, bound)) continue;
        if (follows(this.binder, rest, literal) || this.staysWithin(this.withImplied(rest, bound), distance)) cube = rest;
      }
    }
    return this.withImplied(cube, bound);
  }

  /**
   * Loosens a test of a list's length that came from an earlier arm. `[1, ..]` only needs one element, even if the path to it has
   * shown that there are two.
   */
  private withShortestLists(start: Literal[], bound: readonly Subject[], distance: (other: Arm) => number): Literal[] {
    let cube = start;
    for (const length of new Set(start.map(({ atom }) => atom.subject).filter((subject) => subject.isLength))) {
      const { parent } = length;
      const parts = this.subjectsOf(start, bound).flatMap((subject) =>
        parent && subject.under(parent)?.isInList ? (subject.under(parent) ?? []) : [],
      );
      const others = cube.filter(({ atom }) => atom.subject !== length);
      for (let count = 1n; parts.length > 0; count++) {
        const atLeast = length.atom(Test.Value, length.type, Operator.GreaterOrEqual, count).holds;
        if (!follows(this.binder, cube, atLeast) || !this.spend(1)) break;
        const before = Math.max(0, ...parts.map(({ step, index }) => (step === Step.Slice ? index : index + 1)));
        const after = Math.max(0, ...parts.map(({ index, fromEnd }) => Math.max(fromEnd, -index)));
        if (count < before + after || !this.staysWithin(this.withImplied([atLeast, ...others], bound), distance)) continue;
        cube = [atLeast, ...others];
        break;
      }
    }
    return cube;
  }

  private subjectsOf(cube: Cube, bound: readonly Subject[]): Subject[] {
    return [...cube.map(({ atom }) => atom.subject), ...bound];
  }

  /** The cube with the null tests that its subpatterns imply: `{ A.B: 1 }` also tests that `A` is not null. */
  private withImplied(cube: Cube, bound: readonly Subject[]): Literal[] {
    const all = [...cube];
    for (const subject of this.subjectsOf(cube, bound)) {
      for (let { parent } = subject; parent !== null; { parent } = parent)
        if (canBeNull(parent) && !follows(this.binder, all, parent.isNull.fails)) all.unshift(parent.isNull.fails);
    }
    return all;
  }

  /** Whether the rest of the cube depends on this test, as a member of `T` depends on `is T`, and an element on the list's length. */
  private isNeededToReach({ atom, isTrue }: Literal, rest: Cube, bound: readonly Subject[]): boolean {
    const { subject } = atom;
    const others = this.subjectsOf(rest, bound);
    const list = subject.isLength ? subject.parent : null;
    if (list !== null && others.some((other) => other.under(list)?.isInList))
      return !follows(this.binder, rest, isTrue ? atom.holds : atom.fails);
    if (atom.test !== Test.Type || !isTrue) return false;
    const types = rest.filter((other) => other.isTrue && other.atom.subject === subject && other.atom.test === Test.Type);
    const known = [subject.type.withoutNullable, ...types.map((other) => other.atom.type)];
    return others.some((other) => {
      const owner = other.under(subject)?.owner;
      return owner && !known.some((type) => isSubtype(this.binder, type, owner));
    });
  }

  /** Whether every value that passes these tests ends at this arm or at an earlier one. */
  private staysWithin(facts: Literal[], distance: (other: Arm) => number): boolean {
    let latest = Number.NEGATIVE_INFINITY;
    const visit = (decision: Decision): boolean => {
      const { arm, next, otherwise } = decision;
      if (decision.atom) return this.fork(decision, facts, visit);
      if (arm === null) return next !== null && visit(next);
      const ahead = distance(arm);
      if (ahead >= 0 || otherwise === null) return ahead <= 0;
      const before = latest;
      latest = ahead;
      const stays = latest > before && visit(otherwise);
      latest = before;
      return stays;
    };
    return visit(this.entry);
  }
}

/**
 * Puts alternatives such as `< 0 or > 9 or 5` in the order in which they were probably written. The compiler tests ranges before
 * constants and balances the tests. The later the path to one range meets the bound of another, the likelier that other came first.
 */
function inSourceOrder(cubes: Cube[], paths: ReadonlyMap<Cube, Cube>): Cube[] {
  const { subject } = cubes[0][0]?.atom ?? {};
  const isRange = (cube: Cube): boolean => cube.some(({ atom }) => !atom.isEquality);
  if (!cubes.every((cube) => cube.every(({ atom }) => atom.subject === subject && atom.test === Test.Value)) || !cubes.some(isRange))
    return cubes;
  const depth = (range: Cube, other: Cube): number =>
    paths.get(other)?.findLastIndex((step) => range.some(({ atom }) => atom.value === step.atom.value && !step.atom.isEquality)) ?? -1;
  const left = cubes.filter(isRange);
  const ordered: Cube[] = [];
  while (left.length > 0) {
    const first = left.findIndex((cube) => left.every((other) => depth(other, cube) <= depth(cube, other)));
    ordered.push(...left.splice(Math.max(first, 0), 1));
  }
  return [...ordered, ...cubes.filter((cube) => !isRange(cube))];
}

/** Turns `< 9 and > 0` into `> 0 and < 9`. The compiler may have tested the upper bound first to balance the tests of several arms. */
function lowerBoundFirst(cube: Literal[]): void {
  for (let i = 1; i < cube.length; i++) {
    const [a, b] = [cube[i - 1].atom, cube[i].atom];
    const isReversed =
      a.subject === b.subject && !a.isEquality && a.test === Test.Value && b.operator >= Operator.Greater && a.operator < Operator.Greater;
    if (isReversed) cube.splice(i - 1, 2, cube[i], cube[i - 1]);
  }
}

/**
 * Writes `not < 5` as `>= 5`, and `not true` as `false`. That is safe because the path has already shown the value to be of the
 * constant's type.
 */
function positive(literal: Literal): Literal {
  const { subject, test, type, operator, value } = literal.atom;
  if (literal.isTrue || test !== Test.Value) return literal;
  if (typeof value === 'boolean') return subject.atom(test, type, operator, !value).holds;
  return (typeof value === 'bigint' || type.known === Known.Decimal) && operator !== Operator.Equal
    ? subject.atom(test, type, oppositeComparison(operator), value).holds
    : literal;
}

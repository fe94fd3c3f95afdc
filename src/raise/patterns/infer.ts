// Finds the patterns that a decision graph was compiled from. They are then checked: along every path of the graph, the compiler's
// steps for those patterns must be the steps that the graph takes.

import { LanguageVersion } from '../../csharp/language.ts';
import type { Site } from '../../csharp/results.ts';
import type { Body } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { NO_TYPE, NOP, type Node, Op } from '../../ir/node.ts';
import { isKind, PatternKind, shapeOf } from '../../ir/patterns.ts';
import { siteOf } from '../creation/countable.ts';
import { type Demand, Search } from './cubes.ts';
import { type Arm, type Atom, type Decision, type Literal, Subject, Test } from './decisions.ts';
import { decide, follows, precondition } from './facts.ts';
import { PatternBuilder, type Steps } from './pattern-builder.ts';
import type { TestReader } from './test-reader.ts';
import { suitsUnions } from './union-tests.ts';

const SMALL_GRAPH = 16;
const inseparable = new WeakSet<Node>();
const sizeLimits = new WeakMap<Body, number>();

/**
 * Whether to skip this graph to save time. After a search in this body has run out of steps, only graphs with at most half as many
 * tests are tried.
 */
export function isTooLarge({ atoms }: TestReader, body: Body): boolean {
  return atoms.size > SMALL_GRAPH && atoms.size > (sizeLimits.get(body) ?? atoms.size);
}

/** Whether an `or` may be written as a case label for each alternative. */
export function mayBeSplit(test: Node): boolean {
  return !inseparable.has(test);
}

/**
 * A pattern for each arm, given in source order; null if they would not mean just what the graph does. With `isForLabels`, it also
 * settles `mayBeSplit`.
 */
export function inferPatterns(
  reader: TestReader,
  entry: Decision,
  arms: readonly Arm[],
  body: Body,
  context: Context,
  isForLabels = false,
): Node[] | null {
  if (isTooLarge(reader, body)) return null;
  for (const atom of reader.atoms) if (!suitsUnions(atom, context)) return null;
  const search = new Search(context.binder, entry);
  const patterns = searchPatterns(reader, search, arms, siteOf(body), isForLabels);
  if (!search.spend(0)) sizeLimits.set(body, reader.atoms.size / 2);
  return patterns;
}

function searchPatterns(reader: TestReader, search: Search, arms: readonly Arm[], site: Site, isForLabels: boolean): Node[] | null {
  const root = reader.root();
  const demands = search.demands(arms);
  if (demands === null || !asksForAll(reader.atoms, demands)) return null;
  const attempt = (readsLast: boolean): Node[] | null => {
    const patterns: Node[] = [];
    const steps: Steps[] = [];
    let hasReadEarly = false;
    for (let i = 0; i < arms.length; i++) {
      const builder = new PatternBuilder(search.binder, site, demands[i].order, readsLast);
      const built = builder.either(root, demands[i].cubes, arms[i].bindings);
      if (builder.hasFailed) return null;
      patterns.push(built.node);
      steps.push(built.steps);
      hasReadEarly ||= builder.hasReadEarly;
    }
    if (new Replay(search, arms, steps).agrees()) {
      if (isForLabels && !agreesAsLabels(search, arms, patterns, steps)) for (const test of patterns) inseparable.add(test);
      return patterns;
    }
    return hasReadEarly ? attempt(true) : null;
  };
  return attempt(false);
}

/** `A or B` passes as soon as `B` is known to hold, but `case A: case B:` first reads all that `A` asks for. */
function agreesAsLabels(search: Search, arms: readonly Arm[], patterns: readonly Node[], steps: readonly Steps[]): boolean {
  const labels = steps.map((own, i) => (arms[i].guard === NOP && isKind(patterns[i], PatternKind.Or) ? alternativesOf(own) : [own]));
  if (!labels.some((own) => own.length > 1 && own.some(evaluates))) return true;
  const repeated = arms.flatMap((arm, i) => labels[i].map(() => arm));
  return new Replay(search, repeated, labels.flat()).agrees();
}

/** A test against null may come before the choice. */
function alternativesOf(steps: Steps): Steps[] {
  if (steps instanceof Subject || isLiteral(steps)) return [steps];
  if (steps.isAny) return steps.parts.flatMap(alternativesOf);
  const [first, choice, ...rest] = steps.parts;
  if (
    choice === undefined ||
    rest.length > 0 ||
    !isLiteral(first) ||
    first.atom.test !== Test.Null ||
    !('isAny' in choice) ||
    !choice.isAny
  )
    return [steps];
  return alternativesOf(choice).map((one) => ({ isAny: false, parts: [first, one] }));
}

/** Whether every test of the graph is in some pattern, or implied by one. Any other test would be lost. */
function asksForAll(atoms: ReadonlySet<Atom>, demands: readonly Demand[]): boolean {
  const asked: Atom[] = [];
  for (const { cubes } of demands) for (const cube of cubes) for (const { atom } of cube) asked.push(atom);
  const all = new Set(asked);
  const stands = (atom: Atom): boolean =>
    asked.some(
      (other) =>
        other.subject === atom.subject &&
        (precondition(other)?.atom === atom ||
          (other.test === Test.Value &&
            atom.test === Test.Value &&
            (other.value === atom.value || typeof atom.value === 'boolean' || atom.subject.isLength))),
    );
  return [...atoms].every((atom) => all.has(atom) || stands(atom));
}

/** The first C# that has all the forms in a pattern. */
export function versionOf(test: Node): LanguageVersion {
  let version = test.op === Op.Pattern ? ownVersion(test) : LanguageVersion.CSharp7;
  for (const kid of test.kids) version = Math.max(version, versionOf(kid));
  return version;
}

function ownVersion(node: Node): LanguageVersion {
  const { kind, member } = shapeOf(node);
  if (member?.isStatic) return LanguageVersion.CSharp14;
  if (kind === PatternKind.List) return LanguageVersion.CSharp11;
  if (kind >= PatternKind.Relational && kind <= PatternKind.Or) return LanguageVersion.CSharp9;
  const isRecursive = kind > PatternKind.Object || (kind === PatternKind.Object && node.type === NO_TYPE);
  return isRecursive ? LanguageVersion.CSharp8 : LanguageVersion.CSharp7;
}

/** How far the compiler's own order has come, on a path where the graph has made a test out of turn and so may know more. */
interface Lag {
  readonly facts: readonly Literal[];
  readonly firstArm: number;
}

function evaluates(steps: Steps): boolean {
  return steps instanceof Subject || (!('atom' in steps) && steps.parts.some(evaluates));
}

function isLiteral(due: Steps | boolean): due is Literal {
  return typeof due !== 'boolean' && !(due instanceof Subject) && 'atom' in due;
}

/** Checks a graph against patterns by replaying the compiler's rule: always take the next step of the first arm that can still match. */
class Replay {
  private readonly search: Search;
  private readonly arms: readonly Arm[];
  private readonly steps: readonly Steps[];
  private readonly facts: Literal[] = [];
  private readonly evaluatesAny: boolean;

  constructor(search: Search, arms: readonly Arm[], steps: readonly Steps[]) {
    this.search = search;
    this.arms = arms;
    this.steps = steps;
    this.evaluatesAny = steps.some(evaluates);
  }

  agrees(): boolean {
    return this.visit(this.search.entry, 0, [], null);
  }

  private visit(decision: Decision, firstArm: number, evaluated: readonly Subject[], lag: Lag | null): boolean {
    const { atom, arm, assumed, next, otherwise } = decision;
    const { search, facts } = this;
    if (assumed !== null && !follows(search.binder, facts, assumed)) return false;
    if (atom === null && arm === null && decision.evaluated === null) return next !== null && this.visit(next, firstArm, evaluated, lag);
    const [index, due] = this.nextStep(firstArm, facts, evaluated);
    if (due === false) return false;
    if (arm !== null) {
      const onward = (later: Lag | null): boolean =>
        otherwise === null || this.visit(otherwise, index + 1, evaluated, later && { facts: later.facts, firstArm: index + 1 });
      return due === true && arm === this.arms[index] && this.catchUp(lag, index, evaluated, due, onward);
    }
    if (decision.evaluated !== null) {
      const more = [...evaluated, decision.evaluated];
      const onward = (later: Lag | null): boolean => next !== null && this.visit(next, index, more, later);
      return due === decision.evaluated && this.catchUp(lag, index, evaluated, due, onward);
    }
    const isExact = isLiteral(due) && due.atom === atom;
    // Each of these tests is a call, so none may be moved or left out.
    if (atom?.subject.isAskedAbout && atom.test !== Test.Value && !isExact) return false;
    // Comparisons of one value are sorted and balanced, so any of them may come first.
    const isDue = (isLiteral(due) && due.atom.subject === atom?.subject) || facts.at(-1)?.atom.subject === atom?.subject;
    const behind = lag ?? (isExact || !this.evaluatesAny ? null : { facts: [...facts], firstArm: index });
    return isDue && search.fork(decision, facts, (onward) => this.visit(onward, index, evaluated, behind));
  }

  /**
   * Makes the compiler's tests until it reads a subject or reaches an arm, which must be what the graph does next. A test out of turn
   * may spare the graph a getter that the compiler would call.
   */
  private catchUp(
    lag: Lag | null,
    arm: number,
    evaluated: readonly Subject[],
    expected: Subject | true,
    onward: (lag: Lag | null) => boolean,
  ): boolean {
    if (lag === null) return onward(null);
    const { search, facts } = this;
    const [index, due] = this.nextStep(lag.firstArm, lag.facts, evaluated);
    if (!isLiteral(due)) return due === expected && (due !== true || index === arm) && onward({ facts: lag.facts, firstArm: index });
    const given = (outcome: Literal): boolean =>
      this.catchUp({ facts: [...lag.facts, outcome], firstArm: index }, arm, evaluated, expected, onward);
    const { holds, fails } = due.atom;
    const known = decide(search.binder, facts, due.atom);
    if (known !== null) return given(known ? holds : fails);
    return [holds, fails].every((outcome) => {
      facts.push(outcome);
      const agrees = search.spend(1) && given(outcome);
      facts.pop();
      return agrees;
    });
  }

  /** The first arm that can still match, and what is `pending` in it. */
  private nextStep(firstArm: number, facts: readonly Literal[], evaluated: readonly Subject[]): [number, Steps | boolean] {
    for (let index = firstArm; index < this.arms.length; index++) {
      const due = this.pending(this.steps[index], facts, evaluated);
      if (due !== false) return [index, due];
    }
    return [this.arms.length, false];
  }

  /** Whether the steps pass or fail given the facts so far. If that is still open, the first step that has yet to be taken. */
  private pending(steps: Steps, facts: readonly Literal[], evaluated: readonly Subject[]): Steps | boolean {
    if (steps instanceof Subject) return steps.isAskedAbout || evaluated.includes(steps) || steps;
    if ('atom' in steps) {
      const known = decide(this.search.binder, facts, steps.atom);
      return known === null ? steps : known === steps.isTrue;
    }
    let first: Steps | null = null;
    for (const part of steps.parts) {
      const due = this.pending(part, facts, evaluated);
      if (due === steps.isAny) return due;
      if (typeof due !== 'boolean') first ??= due;
    }
    return first ?? !steps.isAny;
  }
}

// Where paths meet, two descriptions of the variables become one that holds for both. It keeps what they have in common: two
// variables that are equal on each path are given the same unknown, whichever body they belong to.

import { type Context, Facts } from './facts.ts';
import { BIT, contains, INT8, INT16, LENGTH, ONE, type Ranges, UINT8, UINT16, union } from './ranges.ts';
import { hasShape, isInteger, isPointer, kindOfSort, Op, Sort, type Term } from './terms.ts';

export interface Description {
  readonly values: readonly Term[];
  readonly facts: Facts;
}

export interface Joined extends Description {
  /** Whether the first description already held for all that the second does. */
  readonly isCovered: boolean;
  /** The addresses of variables that it has lost track of. */
  readonly lost: readonly Term[];
}

/** An unknown's bounds are one of a few, so that a loop's description settles. */
const INTEGER_BOUNDS = [BIT, UINT8, INT8, UINT16, INT16, LENGTH];

class Join {
  isCovered = true;
  readonly lost: Term[] = [];
  private readonly context: Context;
  private readonly old: Facts;
  private readonly fresh: Facts;
  private readonly merged = new Map<string, Term>();
  /** By a term of the first description, what it became and what it stands for in the second. */
  private readonly counterparts = new Map<Term, readonly [merged: Term, other: Term] | null>();

  constructor(context: Context, old: Facts, fresh: Facts) {
    this.context = context;
    this.old = old;
    this.fresh = fresh;
  }

  value(a: Term, b: Term): Term {
    const { dead } = this.context.terms;
    if (a === dead || b === dead) {
      this.isCovered &&= a === dead;
      return dead;
    }
    if (a !== b) this.lost.push(...[a, b].filter(({ op }) => op === Op.Variable));
    return this.merge(a, b);
  }

  /** With `widens`, a fact that does not hold for both is dropped and not weakened. */
  facts(widens: boolean): Facts {
    const known = new Map<Term, Ranges>();
    for (const [term, ranges] of this.old.known) {
      const pair = this.counterpartOf(term);
      if (!pair) continue;
      const other = this.fresh.rangesOf(pair[1]);
      const holds = contains(ranges, other);
      const kept = holds ? ranges : widens ? pair[0].bounds : union(ranges, other);
      this.isCovered &&= holds;
      if (!contains(kept, pair[0].bounds)) known.set(pair[0], kept);
    }
    return new Facts(this.context, known);
  }

  private merge(a: Term, b: Term): Term {
    if (a === b && a.op !== Op.Unknown && a.args.length === 0) return a;
    const key = `${a.id} ${b.id}`;
    let term = this.merged.get(key);
    if (!term) {
      this.context.spend(1);
      term = this.mergeAnew(a, b);
      this.merged.set(key, term);
      if (!this.counterparts.has(a) && (a.op === Op.Unknown || a.args.length > 0)) this.counterparts.set(a, [term, b]);
    }
    return term;
  }

  private mergeAnew(a: Term, b: Term): Term {
    const { terms } = this.context;
    if (a.args.length > 0 && hasShape(a, b)) {
      const args = a.args.map((arg, i) => this.merge(arg, b.args[i]));
      return args.every((arg, i) => arg === a.args[i]) ? a : terms.make(a, args);
    }
    const theirs = this.fresh.rangesOf(b);
    // An unknown can stand for one thing only.
    const isFree = a.op === Op.Unknown && !this.counterparts.has(a);
    if (isFree && (a.sort === Sort.Mixed || (a.sort === b.sort && contains(a.bounds, theirs)))) return a;
    this.isCovered = false;
    const kind = kindOfSort(a.sort === b.sort ? a.sort : Sort.Mixed);
    const possible = union(this.old.rangesOf(a), theirs);
    const choices = isInteger(kind) ? INTEGER_BOUNDS : isPointer(kind) ? [ONE] : [];
    return terms.unknown({ sort: kind.sort, bounds: choices.find((bounds) => contains(bounds, possible)) ?? kind.bounds });
  }

  /** Null where the term has an unknown that no variable holds any more. */
  private counterpartOf(term: Term): readonly [Term, Term] | null {
    let pair = this.counterparts.get(term);
    if (pair === undefined) {
      const { terms } = this.context;
      const parts = term.args.flatMap((arg) => [this.counterpartOf(arg) ?? []]).filter(({ length }) => length > 0);
      const side = (index: number): Term =>
        terms.make(
          term,
          parts.map((part) => part[index]),
        );
      pair = term.op === Op.Unknown || parts.length < term.args.length ? null : [side(0), side(1)];
      this.counterparts.set(term, pair);
    }
    return pair;
  }
}

/** Joining a description with itself drops the facts that no longer matter. */
export function join(context: Context, old: Description, fresh: Description, widens: boolean): Joined {
  const joining = new Join(context, old.facts, fresh.facts);
  const values = old.values.map((value, i) => joining.value(value, fresh.values[i]));
  const facts = joining.facts(widens);
  return { values, facts, isCovered: joining.isCovered, lost: joining.lost };
}

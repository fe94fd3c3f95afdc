// Where control goes when an exception is thrown, or a `leave` passes a `finally`.
// A place is an instruction's index. Past the last come one place for each clause, where an exception is offered to it, and then
// one where the exception leaves the method.

import { ClauseKind, type ExceptionClause } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import type { Code } from '../instructions.ts';
import { Unproven } from './terms.ts';

const ENDS_FLOW = new Set([Opcode.Br, Opcode.Leave, Opcode.Ret, Opcode.Throw, Opcode.Rethrow, Opcode.Endfinally, Opcode.Endfilter]);

export function fallsThrough(opcode: Opcode): boolean {
  return !ENDS_FLOW.has(opcode);
}

export function protects({ tryStart, tryEnd }: ExceptionClause, place: number): boolean {
  return tryStart <= place && place < tryEnd;
}

/** The first instruction that runs when an exception is offered to a clause. */
export function entryOf(clause: ExceptionClause): number {
  return clause.kind === ClauseKind.Filter ? clause.tokenOrFilter : clause.handlerStart;
}

export function handles(clause: ExceptionClause, place: number): boolean {
  return entryOf(clause) <= place && place < clause.handlerEnd;
}

export function encloses(outer: ExceptionClause, inner: ExceptionClause): boolean {
  return outer.tryStart <= inner.tryStart && inner.tryEnd <= outer.tryEnd;
}

export function runsOnExit({ kind }: ExceptionClause): boolean {
  return kind === ClauseKind.Finally || kind === ClauseKind.Fault;
}

export class Regions {
  readonly clauses: readonly ExceptionClause[];
  /** The place of the first clause. */
  readonly offers: number;
  /** By place, where an exception goes from there. */
  readonly thrownTo: Int32Array;

  constructor(code: Code) {
    const { clauses, instructions } = code;
    this.clauses = clauses;
    this.offers = instructions.length;
    this.thrownTo = new Int32Array(this.offers + clauses.length + 1).fill(this.offers + clauses.length);
    for (let i = clauses.length - 1; i >= 0; i--) this.thrownTo.fill(this.offers + i, clauses[i].tryStart, clauses[i].tryEnd);
    clauses.forEach((clause, i) => {
      const next = clauses.findIndex((outer, j) => j > i && outer.tryStart < clause.tryEnd && clause.tryStart < outer.tryEnd);
      if (next >= 0 && !encloses(clauses[next], clause)) throw new Unproven('its handlers are not listed from the inside out');
      if (next >= 0 && runsOnExit(clause) && !protects(clauses[next], clause.handlerStart))
        throw new Unproven('a `finally` shares its `try`');
      if (next >= 0) this.thrownTo[this.offers + i] = this.offers + next;
      // An exception in a filter only makes it decline.
      if (clause.kind !== ClauseKind.Filter) return;
      if (clauses.some(({ tryStart }) => tryStart >= entryOf(clause) && tryStart < clause.handlerStart))
        throw new Unproven('a filter has a handler');
      this.thrownTo.fill(this.thrownTo[this.offers + i], entryOf(clause), clause.handlerStart);
    });
    if (clauses.length > 0) this.checkJumps(code);
  }

  /** The first `finally`, from a place where exceptions are offered on, that a `leave` for `target` runs. -1 if there is none. */
  finallyOnWay(offer: number, target: number): number {
    for (let at = offer; at < this.offers + this.clauses.length; at = this.thrownTo[at]) {
      const clause = this.clauses[at - this.offers];
      if (protects(clause, target)) return -1;
      if (clause.kind === ClauseKind.Finally) return at - this.offers;
    }
    return -1;
  }

  /** The clause whose filter or handler most closely holds an instruction, or -1. */
  handlerAround(place: number): number {
    let found = -1;
    this.clauses.forEach((clause, i) => {
      if (handles(clause, place) && (found < 0 || entryOf(clause) > entryOf(this.clauses[found]))) found = i;
    });
    return found;
  }

  /** The runtime refuses a method that crosses the edge of a region in any other way. */
  private checkJumps({ instructions }: Code): void {
    const edges = new Set(this.clauses.flatMap((clause) => [clause.tryEnd, entryOf(clause), clause.handlerStart, clause.handlerEnd]));
    instructions.forEach(({ opcode, targets }, from) => {
      const isAllowed = (clause: ExceptionClause, to: number): boolean => {
        const [leaves, enters] = [protects(clause, from) && !protects(clause, to), !protects(clause, from) && protects(clause, to)];
        if ((leaves && opcode !== Opcode.Leave) || (enters && to !== clause.tryStart)) return false;
        if (handles(clause, from) === handles(clause, to))
          return from < clause.handlerStart === to < clause.handlerStart || !handles(clause, to);
        return handles(clause, from) && opcode === Opcode.Leave && !runsOnExit(clause) && from >= clause.handlerStart;
      };
      const next = opcode === Opcode.Ret ? [-1] : fallsThrough(opcode) && edges.has(from + 1) ? [from + 1] : [];
      for (const to of [...targets, ...next])
        if (!this.clauses.every((clause) => isAllowed(clause, to))) throw new Unproven('it jumps across the edge of a protected region');
    });
  }
}

// Where one body stands, and the effects at which it stops so that the other can catch up.

import type { Question } from './facts.ts';
import { type Kind, type Term, Unproven } from './terms.ts';

/** A `finally` or `fault` block that is running. */
export interface Frame {
  readonly clause: number;
  /** Where the `leave` goes that ran it, or -1 for an exception. */
  readonly target: number;
}

export class State {
  place = 0;
  stack: Term[] = [];
  variables: Term[];
  frames: readonly Frame[] = [];
  /** Whether it has passed a place where paths meet since it was last joined with others. */
  mayMeet = false;
  /** How often it has jumped back since its last effect. */
  turns = 0;
  /** Whether the state machine has been handed over, and may be running again already. */
  isSuspended = false;

  constructor(variables: Term[]) {
    this.variables = variables;
  }

  /** Equal for states that can be joined. */
  get key(): string {
    return `${this.place} ${this.stack.length} ${this.isSuspended} ${this.frames.map(({ clause, target }) => `${clause}>${target}`)}`;
  }

  copy(): State {
    return Object.assign(new State([]), this, { stack: [...this.stack], variables: [...this.variables] });
  }

  /** The top `count` values, deepest first. They stay, so that an instruction that has to stop can be started again. */
  top(count: number): Term[] {
    if (count > this.stack.length) throw new Unproven('its stack runs out');
    return this.stack.slice(this.stack.length - count);
  }

  replace(count: number, ...values: Term[]): void {
    this.stack.splice(this.stack.length - this.top(count).length, count, ...values);
  }
}

/** Something that can be seen from outside. The other body must have one with the same label and operands. */
export interface Effect {
  readonly label: string;
  readonly operands: readonly Term[];
  readonly mayThrow: boolean;
  /** What it gives. Both bodies get the same unknown. */
  readonly result?: Kind;
  /** The variables that it is given by reference, and may change. */
  readonly borrowed?: readonly Borrowed[];
  /** The operand that is not null if it goes on. */
  readonly checked?: Term;
  /** Whether a state machine may be resumed from here. */
  readonly suspends?: boolean;
  /** Takes the state past it. Absent where the path ends. */
  readonly finish?: (state: State, result: Term) => void;
  /** What becomes of the variables if it throws, besides those that are `borrowed`. */
  readonly spoil?: (state: State) => void;
}

export interface Borrowed {
  readonly variable: number;
  /** Whether it is only written, as by `out`. It may then be left as it was only by an exception. */
  readonly isOut: boolean;
}

export type Stop = Effect | Question;

// One instruction as it is about to run, with the ways in which it can end: at once, in an effect, or in a question.

import { Opcode } from '../../metadata/opcodes.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Instruction } from '../instructions.ts';
import { hasPlaceholder } from '../stable-names.ts';
import type { Arithmetic } from './arithmetic.ts';
import type { Body } from './body.ts';
import type { Context, Facts } from './facts.ts';
import type { Effect, State } from './state.ts';
import type { Storage } from './storage.ts';
import { type Kind, type Term, type Terms, Unproven } from './terms.ts';

const PREFIXES = new Set([Opcode.Unaligned, Opcode.Volatile, Opcode.Tail, Opcode.Constrained, Opcode.No, Opcode.Readonly]);

/** One body within one proof. */
export interface Side {
  readonly context: Context;
  readonly body: Body;
  readonly storage: Storage;
}

export function jump({ body }: Side, state: State, place: number): void {
  if (place <= state.place) state.turns++;
  state.place = place;
  if (body.isMeetingPoint[place]) state.mayMeet = true;
}

export class Step {
  readonly side: Side;
  readonly state: State;
  readonly facts: Facts;
  readonly terms: Terms;
  readonly arithmetic: Arithmetic;
  readonly storage: Storage;
  readonly instruction: Instruction;
  /** The text of its prefixes. */
  readonly prefixes: string = '';
  private readonly index: number;

  constructor(side: Side, state: State, facts: Facts) {
    const { instructions } = side.body;
    this.side = side;
    this.state = state;
    this.facts = facts;
    this.terms = side.context.terms;
    this.arithmetic = side.context.arithmetic;
    this.storage = side.storage;
    this.index = state.place;
    while (PREFIXES.has(instructions[this.index]?.opcode)) this.prefixes += `${instructions[this.index++].text} `;
    this.instruction = instructions[this.index];
    if (!this.instruction) throw new Unproven('it runs past its end');
  }

  get following(): Instruction | undefined {
    return this.side.body.instructions[this.index + 1];
  }

  /** The name of what its token stands for. */
  get name(): string {
    const { text } = this.instruction;
    return text.slice(text.indexOf(' ') + 1);
  }

  get type(): Type {
    const { module, owner, typeArguments } = this.side.body.method;
    return module.type(this.instruction.operand, owner.args, typeArguments);
  }

  get field(): Field {
    const { module, owner, typeArguments } = this.side.body.method;
    return module.field(this.instruction.operand, owner.args, typeArguments);
  }

  get method(): Method {
    const { module, owner, typeArguments } = this.side.body.method;
    return module.method(this.instruction.operand, owner.args, typeArguments);
  }

  /** The top of the stack, as values that may go anywhere. */
  values(count: number): Term[] {
    return this.state.top(count).map((value) => this.storage.escape(value));
  }

  /** Replaces the top of the stack, and goes on to the next instruction. */
  done(count: number, ...values: Term[]): null {
    return this.doneIn(this.state, count, ...values);
  }

  doneIn(state: State, count: number, ...values: Term[]): null {
    state.replace(count, ...values);
    if (this.index + 1 === this.side.body.regions.offers) throw new Unproven('it runs past its end');
    jump(this.side, state, this.index + 1);
    return null;
  }

  /** An effect that takes `count` values from the stack, and pushes its result if it has one. */
  effect(count: number, effect: Omit<Effect, 'finish'>): Effect {
    return { ...effect, finish: (state, result) => this.doneIn(state, count, ...(effect.result ? [result] : [])) };
  }

  /** The instruction as an effect of which nothing is known. */
  opaque(count: number, result?: Kind, mayThrow = true): Effect {
    return this.effect(count, { label: this.prefixes + this.instruction.text, operands: this.values(count), mayThrow, result });
  }

  /** A generated symbol has another name in each assembly, and only effects are matched in spite of that. */
  pure(count: number, kind: Kind): Effect | null {
    const { text } = this.instruction;
    return hasPlaceholder(text) ? this.opaque(count, kind, false) : this.done(count, this.terms.pure(text, kind, ...this.values(count)));
  }

  /** Null where the value is known not to be null. After the check, the instruction is started again. */
  nullCheck(value: Term): Effect | null {
    return this.facts.isNotNull(value)
      ? null
      : { label: 'null check', operands: [value], mayThrow: true, checked: value, finish: () => {} };
  }
}

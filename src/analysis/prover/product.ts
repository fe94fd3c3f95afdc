// Follows two bodies side by side, along every path. At each effect they must agree. Where paths meet, what is known is joined, and
// followed on until no description changes any more. The descriptions are then an invariant that proves the two alike.

import { offsetLabel } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Arithmetic } from './arithmetic.ts';
import type { Body } from './body.ts';
import { type Context, Facts, Question } from './facts.ts';
import { type Description, join } from './join.ts';
import { advance, RETURN, UNHANDLED } from './machine.ts';
import { THIS } from './memory.ts';
import { ONE } from './ranges.ts';
import { handles } from './regions.ts';
import { type Effect, State } from './state.ts';
import { FINISHED } from './state-machine.ts';
import { jump, type Side } from './step.ts';
import { Storage } from './storage.ts';
import { integerOf, type Kind, kindOf, Op, type Term, Terms, Unproven } from './terms.ts';

export interface Matcher {
  /** Whether two labels are the same but for the generated symbols in them, which are then paired. */
  match(a: string, b: string): boolean;
  /** A label as a reader would have it. */
  show(side: number, label: string): string;
}

interface Pair {
  readonly states: readonly State[];
  readonly facts: Facts;
}

interface Meeting extends Description {
  /** With the values that `values` lists. */
  readonly states: readonly State[];
  readonly changes: number;
}

/** A base, and the steps for each instruction. The smaller holds, so that a very long method cannot take minutes. */
const BUDGETS = [
  [30_000, 300],
  [2_000_000, 20],
];
/** After this many changes to a description, its facts are dropped and no longer weakened. */
const PATIENCE = 3;

export class OutOfSteps extends Unproven {}

export class Product implements Context {
  readonly terms = new Terms();
  readonly arithmetic = new Arithmetic(this.terms);
  readonly sides: readonly Side[];
  readonly skipsSafeChecks: boolean;
  /** Whether a description had to be made more general, which may be why a proof failed. */
  hasJoined = false;
  private matcher!: Matcher;
  private steps = 0;
  private capacity = 1;
  private readonly meetings = new Map<string, Meeting[]>();
  private readonly waiting = new Set<Meeting>();
  private readonly paths: Pair[] = [];

  constructor(bodies: readonly Body[]) {
    this.sides = bodies.map((body, i) => ({ context: this, body, storage: new Storage(this, body, i) }));
    const [ours, theirs] = bodies.map(
      ({ instructions }) => instructions.filter(({ opcode }) => opcode === Opcode.AddOvf || opcode === Opcode.SubOvf).length,
    );
    this.skipsSafeChecks = ours !== theirs;
  }

  get exposures(): number {
    return this.sides[0].storage.exposures + this.sides[1].storage.exposures;
  }

  spend(steps: number): void {
    this.steps -= steps;
    if (this.steps < 0) throw new OutOfSteps('there are too many paths to follow');
  }

  /** Throws `Unproven`. Up to `capacity` descriptions are kept apart at each meeting point, before any is joined. */
  explore(matcher: Matcher, capacity: number): void {
    this.matcher = matcher;
    this.capacity = capacity;
    const size = this.sides[0].body.instructions.length + this.sides[1].body.instructions.length;
    this.steps = Math.min(...BUDGETS.map(([base, perInstruction]) => base + perInstruction * size));
    this.meetings.clear();
    this.waiting.clear();
    this.paths.length = 0;
    this.paths.push({ states: this.firstStates(), facts: new Facts(this) });
    for (let pair = this.next(); pair; pair = this.next()) this.follow(pair);
  }

  /** Meetings are taken in the order of the code, so that most paths have reached one before it is followed. */
  private next(): Pair | undefined {
    if (this.paths.length > 0) return this.paths.pop();
    let first: Meeting | undefined;
    for (const meeting of this.waiting) if (!first || meeting.states[0].place < first.states[0].place) first = meeting;
    if (!first) return undefined;
    this.waiting.delete(first);
    return { states: first.states.map((state) => state.copy()), facts: first.facts };
  }

  private firstStates(): State[] {
    const { terms } = this;
    const inputs = new Map<string, Term>();
    const input = (name: string, kind: Kind): Term => {
      const key = `${name} ${kind.sort} ${kind.bounds}`;
      return inputs.get(key) ?? (inputs.set(key, terms.unknown(kind)).get(key) as Term);
    };
    return this.sides.map(({ body: { variables, method, machine, firstLocal }, storage }) => {
      const first = variables.map(({ type, field }, i) => {
        if (!type) return terms.dead;
        const kind = kindOf(type);
        if (i < firstLocal) return i === 0 && !method.isStatic ? terms.pure(THIS, { sort: kind.sort, bounds: ONE }) : input(`${i}`, kind);
        if (!field || !machine) return storage.blank(type);
        if (field === machine.state && machine.firstState !== null) return terms.integer(machine.firstState);
        return field === machine.state || machine.inputs.has(field) ? input(`field ${field.name}`, kind) : terms.zero(kind);
      });
      return new State(first);
    });
  }

  private follow({ states, facts }: Pair): void {
    const [a, b] = this.sides.map((side, i) => advance(side, states[i], facts));
    if (!(a instanceof Question || b instanceof Question)) {
      const question = this.compare(a, b, states, facts);
      if (question) this.ask(question, states, facts);
      else this.pass([a, b], states, facts);
    } else if (a instanceof Question && b instanceof Question && a.term === b.term && states.every(({ mayMeet }) => mayMeet))
      this.meet({ states, facts });
    else this.ask((a instanceof Question ? a : b) as Question, states, facts);
  }

  private ask({ term, cases }: Question, states: readonly State[], facts: Facts): void {
    for (const members of cases) {
      const narrower = facts.assuming(term, members);
      if (narrower) this.paths.push({ states: states.map((state) => state.copy()), facts: narrower });
    }
  }

  /** Null if the two agree, and a question if that depends on a comparison. */
  private compare(a: Effect, b: Effect, states: readonly State[], facts: Facts): Question | null {
    const fail = (difference: string): never => {
      const [ours, theirs] = [a, b].map(({ label }, i) => {
        const instruction = this.sides[i].body.instructions[states[i].place];
        return `${this.matcher.show(i, label)}${instruction ? ` at ${offsetLabel(instruction.offset)}` : ''}`;
      });
      throw new Unproven(`the original has ${ours}, and the other has ${theirs}${difference}`);
    };
    if (a.operands.length !== b.operands.length || !this.matcher.match(a.label, b.label)) fail('');
    for (const [i, operand] of a.operands.entries()) {
      const [ours, theirs] = [facts.resolve(operand), facts.resolve(b.operands[i])];
      if (ours !== theirs) return this.questionAbout(ours, theirs, facts) ?? fail(`, with another value for operand ${i + 1}`);
    }
    const outline = ({ mayThrow, result, borrowed = [], suspends, finish }: Effect): string =>
      `${!finish} ${mayThrow} ${result?.sort} ${result?.bounds} ${borrowed.map(({ isOut }) => isOut)} ${suspends === true}`;
    return outline(a) === outline(b) ? null : fail(', which may end in another way');
  }

  private questionAbout(a: Term, b: Term, facts: Facts): Question | null {
    const seen = new Set([a, b]);
    for (const term of seen) {
      this.spend(1);
      const question = term.op === Op.Unknown ? null : facts.questionIn(term);
      if (question) return question;
      for (const arg of term.args) seen.add(arg);
    }
    return facts.questionIn(a) ?? facts.questionIn(b);
  }

  private pass(effects: readonly Effect[], states: readonly State[], facts: Facts): void {
    const { terms, sides } = this;
    const [{ label, borrowed = [], mayThrow, result, checked, suspends, finish }] = effects;
    const contents = borrowed.map(({ variable }) => terms.unknown(kindOf(sides[0].storage.typeOf(variable))));
    const lend = (state: State, { borrowed: own = [] }: Effect, hasThrown: boolean): void => {
      own.forEach(({ variable, isOut }, i) => {
        const before = state.variables[variable];
        const mayBeKept = hasThrown && isOut;
        state.variables[variable] = !mayBeKept
          ? contents[i]
          : before === terms.dead
            ? before
            : terms.pure('either', contents[i], before, contents[i]);
      });
    };
    if (mayThrow) {
      const thrown = states.map((state, i) => this.thrownFrom(state, sides[i]));
      thrown.forEach((state, i) => {
        lend(state, effects[i], true);
        effects[i].spoil?.(state);
      });
      this.meet({ states: thrown, facts });
    }
    for (const [i, state] of states.entries()) lend(state, effects[i], false);
    if (suspends || label === RETURN || label === UNHANDLED) this.resume(states, facts, suspends === true, label === UNHANDLED);
    const after = checked ? facts.assuming(checked, ONE)?.assuming(effects[1].operands[0], ONE) : facts;
    if (!finish || !after) return;
    const value = result ? terms.unknown(result) : terms.dead;
    states.forEach((state, i) => {
      state.turns = 0;
      effects[i].finish?.(state, value);
      state.isSuspended ||= suspends === true;
    });
    if (states.some(({ mayMeet }) => mayMeet)) this.meet({ states, facts: after });
    else this.paths.push({ states, facts: after });
  }

  private thrownFrom(state: State, side: Side): State {
    const { thrownTo, clauses, offers } = side.body.regions;
    const thrown = state.copy();
    const next = clauses[thrownTo[state.place] - offers];
    thrown.stack = [];
    thrown.frames = state.frames.filter(({ clause }) => next && handles(clauses[clause], next.tryStart));
    jump(side, thrown, thrownTo[state.place]);
    return thrown;
  }

  /** Calls a state machine again: in the state that it left, and in each that its other methods can put it in. */
  private resume(states: readonly State[], facts: Facts, isHandedOver: boolean, hasThrown: boolean): void {
    const [ours, theirs] = this.sides.map(({ body }) => body.machine);
    if (!ours && !theirs) return;
    if (!ours || ours.showsState !== theirs?.showsState) throw new Unproven('the two state machines are of different kinds');
    const isFinished = hasThrown || this.stateNumbers({ states, facts }).every((number) => number === BigInt(FINISHED));
    // An async method that has ended is not called again.
    if (states[0].isSuspended || (isFinished && !isHandedOver && !ours.showsState)) return;
    const later = [...new Set([...ours.laterStates, ...theirs.laterStates])];
    const isEverCleared = ours.cleared.size + theirs.cleared.size > 0;
    const ways = [
      [null, false] as const,
      ...later.flatMap((state) => [[state, false] as const, ...(isEverCleared ? [[state, true] as const] : [])]),
    ];
    for (const [number, isCleared] of ways) {
      const resumed = this.firstStates();
      this.sides.forEach(({ body: { firstField, firstException, variables, machine } }, side) => {
        for (let i = firstField; i < firstException; i++) {
          const { field } = variables[i];
          resumed[side].variables[i] =
            isCleared && field && machine?.cleared.has(field) ? this.terms.zero(kindOf(field.type)) : states[side].variables[i];
        }
        if (number !== null) resumed[side].variables[firstField] = this.terms.integer(number);
      });
      this.meet({ states: resumed, facts });
    }
  }

  /** Of each state machine, where it is known. */
  private stateNumbers({ states, facts }: Pair): (bigint | null)[] {
    return this.sides.map(({ body }, side) => (body.machine ? integerOf(facts.resolve(states[side].variables[body.firstField])) : null));
  }

  /** The values of both states in one list, without those that nothing can read any more. */
  private describe({ states, facts }: Pair): Description {
    const values = this.sides.flatMap(({ body, storage }, side) => {
      const { place, stack, variables } = states[side];
      const live = variables.map((value, i) => (body.isLive(place, i) ? value : this.terms.dead));
      for (const value of [...stack, ...live]) {
        const variable = storage.locationAt(value)?.variable;
        if (variable !== undefined) live[variable] = variables[variable];
      }
      return [...stack, ...live].map((value) => facts.resolve(value));
    });
    this.spend(values.length >> 4);
    return { values, facts };
  }

  private meet(pair: Pair): void {
    const key = `${pair.states.map((state) => state.key).join(' | ')} ${this.stateNumbers(pair)}`;
    const known = this.meetings.get(key) ?? [];
    this.meetings.set(key, known);
    const fresh = this.describe(pair);
    let joined = null;
    for (const meeting of known) {
      joined = join(this, meeting, fresh, meeting.changes >= PATIENCE);
      if (joined.isCovered && joined.lost.length === 0) return;
    }
    const replaced = joined && known.length >= this.capacity ? known.pop() : undefined;
    if (replaced) this.waiting.delete(replaced);
    this.hasJoined ||= replaced !== undefined;
    const { values, facts, lost } = replaced && joined ? joined : join(this, fresh, fresh, false);
    for (const address of lost) for (const { storage } of this.sides) storage.escape(address);
    const remaining = [...values];
    const states = pair.states.map((state) => {
      const stack = remaining.splice(0, state.stack.length);
      return Object.assign(state.copy(), { stack, variables: remaining.splice(0, state.variables.length), mayMeet: false, turns: 0 });
    });
    const meeting = { values, facts, states, changes: replaced ? replaced.changes + 1 : 0 };
    known.push(meeting);
    this.waiting.add(meeting);
  }
}

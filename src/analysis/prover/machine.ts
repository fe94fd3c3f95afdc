// Follows one body up to its next effect, or to a branch that the facts do not decide.

import { MethodImplFlags } from '../../metadata/flags.ts';
import { ClauseKind } from '../../metadata/method-body.ts';
import { Opcode } from '../../metadata/opcodes.ts';
import { Known } from '../../symbols/known.ts';
import { hasPlaceholder } from '../stable-names.ts';
import { isBit, kindNamed, resultSort } from './arithmetic.ts';
import { castsToOwnInterface } from './basic.ts';
import { call, callIndirectly, makeText } from './calls.ts';
import { type Facts, INSTANCE, Question } from './facts.ts';
import { accessMemory, isReadForField } from './memory.ts';
import { between, contains, intersection, ONE, type Ranges, without, ZERO } from './ranges.ts';
import { entryOf, runsOnExit } from './regions.ts';
import type { Effect, State, Stop } from './state.ts';
import { jump, type Side, Step } from './step.ts';
import {
  COUNT,
  integerOf,
  isFloat,
  isInteger,
  isPointer,
  kindOf,
  kindOfSort,
  LOCATION,
  OBJECT,
  Sort,
  type Term,
  TRUTH,
  Unproven,
} from './terms.ts';

/** A loop without effects is followed this often before both bodies must be in it. */
const MAX_SILENT_TURNS = 40;

export const RETURN = 'return';
export const UNHANDLED = 'no handler';

/** A negative `int` that meets a wider value is extended with zeros by an unsigned branch, and with its sign by any other comparison. */
function mayExtendEitherWay(value: Term, other: Term): boolean {
  const mayBeNegative = value.sort === Sort.Mixed || (value.sort === Sort.Int32 && value.bounds[0] < 0n);
  return mayBeNegative && [Sort.Native, Sort.Address, Sort.Int64, Sort.Mixed].includes(other.sort);
}

/** The condition of a comparison or a conditional branch. */
function condition(step: Step): Term {
  const { arithmetic, terms } = step;
  const { opcode, text } = step.instruction;
  if (opcode === Opcode.Brtrue || opcode === Opcode.Brfalse) {
    const isTrue = arithmetic.isTrue(step.values(1)[0]);
    return opcode === Opcode.Brtrue ? isTrue : arithmetic.not(isTrue);
  }
  const [a, b] = step.values(2);
  const [relation, isUnsigned] = [text.slice(1, 3), text.endsWith('.un')];
  if (isUnsigned && opcode <= Opcode.BltUn && (mayExtendEitherWay(a, b) || mayExtendEitherWay(b, a))) return terms.pure(text, TRUTH, a, b);
  if (relation === 'eq' || relation === 'ne') return relation === 'eq' ? arithmetic.equal(a, b) : arithmetic.not(arithmetic.equal(a, b));
  if (relation === 'lt' || relation === 'gt')
    return relation === 'lt' ? arithmetic.less(a, b, isUnsigned) : arithmetic.less(b, a, isUnsigned);
  const isOrdered = [a, b].some((value) => isInteger(value) || isPointer(value));
  if (!isOrdered && !isFloat(a) && !isFloat(b)) return terms.pure(text, TRUTH, a, b);
  // Of floats, `a >= b` is false where either is NaN, so its opposite is "less or unordered".
  const [first, second] = relation === 'ge' ? [a, b] : [b, a];
  return arithmetic.not(arithmetic.less(first, second, isOrdered === isUnsigned));
}

function branch(step: Step, count: number): Stop | null {
  const isTaken = step.facts.decide(condition(step));
  if (isTaken instanceof Question) return isTaken;
  if (!isTaken) return step.done(count);
  step.state.replace(count);
  jump(step.side, step.state, step.instruction.targets[0]);
  return null;
}

function select(step: Step): Stop | null {
  const { arithmetic, facts, instruction } = step;
  const { targets } = instruction;
  const value = arithmetic.stored(step.values(1)[0], kindOfSort(Sort.Int32));
  const possible = facts.rangesOf(value);
  const inTable = intersection(possible, between(0n, BigInt(targets.length - 1)));
  const cases = new Map<number, bigint[]>();
  for (let i = 0; i < inTable.length; i += 2) {
    for (let at = inTable[i]; at <= inTable[i + 1]; at++) {
      const members = cases.get(targets[Number(at)]);
      if (members?.at(-1) === at - 1n) members[members.length - 1] = at;
      else if (!members?.push(at, at)) cases.set(targets[Number(at)], [at, at]);
    }
  }
  const groups: [number, Ranges][] = [...cases, [-1, without(possible, inTable)]];
  const tests = groups.map(([target, members]) => ({ target, test: arithmetic.among(value, members) }));
  const open = tests.filter(({ test }) => !contains(ZERO, facts.rangesOf(test)));
  if (open.length === 0) return new Question(value, []);
  if (open.length > 1) {
    // The tests are about what is left once the table's offset is taken away.
    const subject = open[0].test.args[0];
    const members = open.flatMap(({ test }) => (test.members && test.args[0] === subject ? [test.members] : []));
    return members.length === open.length
      ? new Question(subject, members)
      : new Question(
          value,
          groups.map(([, group]) => group),
        );
  }
  if (open[0].target < 0) return step.done(1);
  step.state.replace(1);
  jump(step.side, step.state, open[0].target);
  return null;
}

/** Goes on with a `leave`, from the place where an exception would be offered next. */
function leave(side: Side, state: State, offer: number, target: number): null {
  const { regions } = side.body;
  const clause = regions.finallyOnWay(offer, target);
  state.stack = [];
  if (clause >= 0) state.frames = [...state.frames, { clause, target }];
  jump(side, state, clause >= 0 ? regions.clauses[clause].handlerStart : target);
  return null;
}

function endFinally({ side, state }: Step): Effect | null {
  const { regions } = side.body;
  const frame = state.frames.at(-1);
  if (frame?.clause !== regions.handlerAround(state.place)) throw new Unproven('it ends a block that it is not in');
  if (frame.target < 0) return { label: 'go on unwinding', operands: [], mayThrow: true };
  state.frames = state.frames.slice(0, -1);
  return leave(side, state, regions.thrownTo[regions.offers + frame.clause], frame.target);
}

function caughtException({ side, state, storage }: Step): Term {
  const clause = side.body.regions.handlerAround(state.place);
  if (clause < 0) throw new Unproven('it has no exception');
  return storage.read(state, { variable: side.body.firstException + clause, path: [] });
}

function endFilter(step: Step): Stop {
  const [verdict] = step.values(1);
  const finish = (state: State): null => step.doneIn(state, state.stack.length, caughtException(step));
  if (!isBit(verdict)) return { label: 'endfilter', operands: [verdict], mayThrow: true, finish };
  const accepts = step.facts.decide(verdict);
  if (accepts instanceof Question) return accepts;
  return accepts ? { label: 'accept', operands: [], mayThrow: false, finish } : { label: 'decline', operands: [], mayThrow: true };
}

/** Any clause may let an exception pass, and an outer filter sees the variables before an inner `finally` has run. */
function offer(side: Side, state: State): Effect {
  const { regions, prints, firstException, sharedWithFilters } = side.body;
  const index = state.place - regions.offers;
  const clause = regions.clauses[index];
  if (!clause) return { label: UNHANDLED, operands: [], mayThrow: false };
  const finish = (after: State, exception: Term): void => {
    if (runsOnExit(clause)) after.frames = [...after.frames, { clause: index, target: -1 }];
    else after.stack = [exception];
    after.variables[firstException + index] = exception;
    jump(side, after, entryOf(clause));
  };
  const label =
    clause.kind === ClauseKind.Catch ? `catch ${prints.names.of(clause.tokenOrFilter)}` : runsOnExit(clause) ? 'finally' : 'filter';
  return { label, operands: [], mayThrow: !runsOnExit(clause) || sharedWithFilters !== null, result: OBJECT, finish };
}

function cast(step: Step): Effect | null {
  const { terms, facts, type, name } = step;
  const { opcode } = step.instruction;
  const [value] = step.values(1);
  if (opcode === Opcode.Box) {
    const isNeverNull = type.isValueType && type.known !== Known.Nullable;
    return type.isReferenceType ? step.done(0) : step.opaque(1, isNeverNull ? OBJECT : kindOfSort(Sort.Reference), false);
  }
  const instance = hasPlaceholder(name) ? null : terms.pure(INSTANCE + name, kindOfSort(Sort.Reference), value);
  if (opcode === Opcode.Isinst) return instance ? step.done(1, instance) : step.opaque(1, kindOfSort(Sort.Reference), false);
  if (opcode === Opcode.UnboxAny && isReadForField(step, type)) return { ...step.opaque(1, LOCATION), label: `unbox ${name}` };
  if (opcode === Opcode.UnboxAny && !type.isReferenceType) return step.opaque(1, kindOf(type));
  if (contains(ZERO, facts.rangesOf(value)) || (instance && contains(ONE, facts.rangesOf(instance)))) return step.done(0);
  return { label: `cast to ${name}`, operands: [value], mayThrow: true, finish: (state) => step.doneIn(state, 0) };
}

/** Adds or subtracts a constant, with a check for overflow unless the facts rule that out. */
function checkedStep(step: Step, value: Term, constant: Term): Effect | null {
  const { arithmetic, facts, terms } = step;
  const amount = (integerOf(constant) ?? 0n) * (step.instruction.opcode === Opcode.SubOvf ? -1n : 1n);
  const kind = kindOfSort(value.sort);
  const sums = facts.rangesOf(value).map((bound) => bound + amount);
  if (step.side.context.skipsSafeChecks && contains(kind.bounds, sums))
    return step.done(2, arithmetic.binary('add', value, terms.integer(amount, value.sort)));
  return step.effect(2, { label: `add.ovf ${amount}`, operands: [value], mayThrow: true, result: kind });
}

function compute(step: Step): Effect | null | undefined {
  const { arithmetic, instruction } = step;
  const { opcode, text } = instruction;
  if (text.startsWith('conv.ovf.')) return step.opaque(1, kindNamed(text.split('.')[2]));
  if (text.startsWith('conv.')) return step.done(1, arithmetic.convert(text.slice('conv.'.length), step.values(1)[0]));
  if (opcode === Opcode.Neg || opcode === Opcode.Not) return step.pure(1, kindOfSort(step.values(1)[0].sort));
  if (opcode >= Opcode.Ceq && opcode <= Opcode.CltUn) return step.done(2, condition(step));
  const isChecked = opcode >= Opcode.AddOvf && opcode <= Opcode.SubOvfUn;
  if (!isChecked && (opcode < Opcode.Add || opcode > Opcode.ShrUn)) return undefined;
  const [a, b] = step.values(2);
  if ((opcode === Opcode.AddOvf || opcode === Opcode.SubOvf) && integerOf(b) !== null && a.sort === b.sort) return checkedStep(step, a, b);
  const mayThrow = isChecked || (opcode >= Opcode.Div && opcode <= Opcode.RemUn && !isFloat(a) && (integerOf(b) ?? 0n) <= 0n);
  return mayThrow ? step.opaque(2, kindOfSort(resultSort(text, a, b))) : step.done(2, arithmetic.binary(text, a, b));
}

function leaveMethod(step: Step): Effect {
  const { implFlags, returnType: declared, module } = step.side.body.method;
  // A runtime async method returns its task's result.
  const isAsync = implFlags & MethodImplFlags.Async && declared.known >= Known.Task && declared.known <= Known.ValueTaskOfT;
  const returnType = isAsync ? (declared.args[0] ?? module.system.type(Known.Void)) : declared;
  const count = returnType.known === Known.Void ? 0 : 1;
  if (step.state.stack.length !== count) throw new Unproven('it returns with other values on its stack');
  return { label: RETURN, operands: step.values(count).map((value) => step.arithmetic.stored(value, kindOf(returnType))), mayThrow: false };
}

/** Null where the instruction has run without an effect. */
function execute(step: Step): Stop | null {
  const { side, state, terms, instruction } = step;
  const { opcode, operand, wide, targets } = instruction;
  const other = accessMemory(step);
  if (other !== undefined) return other;
  if (opcode === Opcode.Call || opcode === Opcode.Callvirt || opcode === Opcode.Newobj) return call(step);
  if (opcode === Opcode.Calli) return callIndirectly(step);
  if (opcode === Opcode.Ldftn && step.prefixes) return step.opaque(0, kindOfSort(Sort.Native));
  if (step.prefixes) throw new Unproven('it has a prefix in an unusual place');
  if (opcode >= Opcode.Brfalse && opcode <= Opcode.BltUn) return branch(step, opcode <= Opcode.Brtrue ? 1 : 2);
  switch (opcode) {
    case Opcode.Nop:
      return makeText(step);
    case Opcode.LdcI4:
      return step.done(0, terms.integer(operand));
    case Opcode.LdcI8:
      return step.done(0, terms.integer(wide, Sort.Int64));
    case Opcode.LdcR4:
    case Opcode.LdcR8:
      return step.pure(0, kindOfSort(opcode === Opcode.LdcR4 ? Sort.Single : Sort.Double));
    case Opcode.Ldnull:
      return step.done(0, terms.zero(OBJECT));
    case Opcode.Ldstr:
      return step.done(0, terms.text(side.body.method.module.metadata.userString(operand)));
    case Opcode.Dup:
      return step.done(0, ...state.top(1));
    case Opcode.Pop:
      return step.done(1);
    case Opcode.Br:
      jump(side, state, targets[0]);
      return null;
    case Opcode.Switch:
      return select(step);
    case Opcode.Leave:
      return leave(side, state, side.body.regions.thrownTo[state.place], targets[0]);
    case Opcode.Endfinally:
      return endFinally(step);
    case Opcode.Endfilter:
      return endFilter(step);
    case Opcode.Ret:
      return leaveMethod(step);
    case Opcode.Throw:
      return { label: 'throw', operands: step.values(1), mayThrow: true };
    case Opcode.Rethrow:
      return { label: 'rethrow', operands: [caughtException(step)], mayThrow: true };
    case Opcode.Box:
    case Opcode.Isinst:
    case Opcode.Castclass:
    case Opcode.UnboxAny:
      return castsToOwnInterface(step) ? step.done(0) : cast(step);
    case Opcode.Newarr:
      return step.opaque(1, OBJECT);
    case Opcode.Ldtoken:
      return step.pure(0, kindOfSort(Sort.Other));
    case Opcode.Sizeof:
      return kindOf(step.type).sort === Sort.Native ? step.done(0, terms.pure('size of a pointer', COUNT)) : step.pure(0, COUNT);
    case Opcode.Ldftn:
      return step.pure(0, { sort: Sort.Native, bounds: ONE });
    case Opcode.Ldvirtftn:
      return step.nullCheck(step.values(1)[0]) ?? step.opaque(1, kindOfSort(Sort.Native));
    default: {
      const computed = compute(step);
      if (computed === undefined) throw new Unproven(`it has \`${instruction.text}\`, which is not followed`);
      return computed;
    }
  }
}

export function advance(side: Side, state: State, facts: Facts): Stop {
  for (;;) {
    side.context.spend(1);
    if (state.place >= side.body.regions.offers) return offer(side, state);
    if (state.turns >= MAX_SILENT_TURNS) return { label: 'go on looping', operands: [], mayThrow: false, finish: () => {} };
    const stop = execute(new Step(side, state, facts));
    if (stop) return stop;
  }
}

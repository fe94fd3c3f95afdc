// What is known of one body before it is followed: its variables, where each may still be read, and where paths meet.

import { ClauseKind, type ExceptionClause } from '../../metadata/method-body.ts';
import { OPERAND_KINDS, Opcode, OperandKind } from '../../metadata/opcodes.ts';
import { Field, type Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import type { Fingerprinter } from '../fingerprints.ts';
import { type Instruction, readCode } from '../instructions.ts';
import { withTextsMade } from './concatenation.ts';
import { encloses, entryOf, fallsThrough, handles, protects, Regions, runsOnExit } from './regions.ts';
import { type StateMachine, stateMachineOf } from './state-machine.ts';
import { withSortedStores } from './store-order.ts';
import { Unproven } from './terms.ts';

/** Arguments come first, then locals, then a state machine's state and hoisted fields, then the exception of each clause. */
export interface Variable {
  /** Null for an exception. */
  readonly type: Type | null;
  readonly isPinned?: boolean;
  readonly field?: Field;
}

export class Body {
  readonly prints: Fingerprinter;
  readonly method: Method;
  readonly instructions: readonly Instruction[];
  readonly regions: Regions;
  readonly zeroesLocals: boolean;
  readonly machine: StateMachine | null;
  readonly variables: readonly Variable[];
  readonly firstLocal: number;
  readonly firstField: number;
  readonly firstException: number;
  /** By place. */
  readonly isMeetingPoint: Uint8Array;
  /** A filter runs before the `finally` blocks inside its `try`, but is followed after them. These variables could tell. */
  readonly sharedWithFilters: readonly number[] | null;
  private readonly fieldVariables = new Map<Field, number>();
  /** By place, a bit for each variable that may be read before it is next set. */
  private readonly live: bigint[];

  /** The instructions from `end` on are taken as a plain `ret`. */
  constructor(
    prints: Fingerprinter,
    method: Method,
    end = -1,
    sortsStores = false,
    concatenation: { readonly meetsStrings: boolean } | null = null,
  ) {
    const whole = readCode(method, prints.names);
    const kept = end < 0 ? whole.instructions : [...whole.instructions.slice(0, end), ...whole.instructions.slice(-1)];
    const ordered = { ...whole, instructions: sortsStores ? withSortedStores(method, { ...whole, instructions: kept }) : kept };
    const code = concatenation ? withTextsMade(method, ordered, prints.names, concatenation.meetsStrings) : ordered;
    this.prints = prints;
    this.method = method;
    this.instructions = code.instructions;
    this.zeroesLocals = code.zeroesLocals;
    this.regions = new Regions(code);
    this.machine = stateMachineOf(prints, method, code.instructions);
    const { owner, module, typeArguments, parameterTypes } = method;
    const args = [...(method.isStatic ? [] : [owner.isValueType ? owner.byRef() : owner]), ...parameterTypes].map((type) => ({ type }));
    const locals = module.localVariables(code.localsToken, owner.args, typeArguments);
    const fields = this.machine ? [this.machine.state, ...this.machine.hoisted] : [];
    this.firstLocal = args.length;
    this.firstField = this.firstLocal + locals.length;
    this.firstException = this.firstField + fields.length;
    for (const field of fields) this.fieldVariables.set(field, this.firstField + this.fieldVariables.size);
    this.variables = [
      ...args,
      ...locals,
      ...fields.map((field) => ({ type: field.type, field })),
      ...code.clauses.map(() => ({ type: null })),
    ];
    const successors = Array.from(this.regions.thrownTo, (_, place) => this.successorsOf(place));
    this.isMeetingPoint = this.findMeetingPoints(successors);
    this.live = this.findLive(successors);
    this.sharedWithFilters = this.findSharedWithFilters();
  }

  /** The variable that an instruction names, or -1. */
  variableOf({ opcode, operand }: Instruction): number {
    if (opcode >= Opcode.Ldarg && opcode <= Opcode.Stloc) {
      const index = opcode < Opcode.Ldloc ? operand : this.firstLocal + operand;
      if (index >= (opcode < Opcode.Ldloc ? this.firstLocal : this.firstField))
        throw new Unproven('it names a variable that it does not have');
      return index;
    }
    const field = this.machine && OPERAND_KINDS[opcode] === OperandKind.Field ? this.prints.names.generatedMember(operand) : null;
    return field instanceof Field ? (this.fieldVariables.get(field) ?? -1) : -1;
  }

  /** Only arguments and locals are ever found to be unused. */
  isLive(place: number, variable: number): boolean {
    if (variable >= this.firstException)
      return handles(this.regions.clauses[variable - this.firstException], place) || this.isOfferedWithin(place, variable);
    return variable >= this.firstField || ((this.live[place] >> BigInt(variable)) & 1n) === 1n;
  }

  private isOfferedWithin(place: number, variable: number): boolean {
    const { clauses, offers } = this.regions;
    const offered = clauses[place - offers];
    return offered !== undefined && handles(clauses[variable - this.firstException], offered.tryStart);
  }

  private successorsOf(place: number): number[] {
    const { clauses, offers } = this.regions;
    if (place >= offers) return clauses[place - offers] ? [entryOf(clauses[place - offers])] : [];
    const { opcode, targets } = this.instructions[place];
    if (opcode === Opcode.Endfilter) return [place + 1];
    if (opcode !== Opcode.Endfinally) return fallsThrough(opcode) ? [...targets, place + 1] : [...targets];
    const clause: ExceptionClause | undefined = clauses[this.regions.handlerAround(place)];
    const inside = clause?.kind === ClauseKind.Finally ? this.instructions.slice(clause.tryStart, clause.tryEnd) : [];
    return inside.flatMap((inner) => (inner.opcode === Opcode.Leave && !protects(clause, inner.targets[0]) ? inner.targets : []));
  }

  private findMeetingPoints(successors: readonly number[][]): Uint8Array {
    const isReached = new Uint8Array(successors.length);
    const meets = new Uint8Array(successors.length).fill(1, this.regions.offers);
    isReached[0] = 1;
    for (const clause of this.regions.clauses) meets[entryOf(clause)] = 1;
    for (const place of successors.flat()) {
      meets[place] |= isReached[place];
      isReached[place] = 1;
    }
    return meets;
  }

  private findLive(successors: readonly number[][]): bigint[] {
    const { thrownTo, offers } = this.regions;
    const live = new Array<bigint>(successors.length).fill(0n);
    const bits = this.instructions.map((instruction) => {
      const variable = this.variableOf(instruction);
      return variable < 0 ? 0n : 1n << BigInt(variable);
    });
    for (let hasChanged = true; hasChanged; ) {
      hasChanged = false;
      for (let place = live.length - 1; place >= 0; place--) {
        let after = 0n;
        for (const next of successors[place]) after |= live[next];
        const opcode = this.instructions[place]?.opcode;
        if (place < offers) after = opcode === Opcode.Stloc || opcode === Opcode.Starg ? after & ~bits[place] : after | bits[place];
        after |= live[thrownTo[place]];
        hasChanged ||= after !== live[place];
        live[place] = after;
      }
    }
    return live;
  }

  /** Null where no filter has such a block inside its `try`. */
  private findSharedWithFilters(): number[] | null {
    const { clauses } = this.regions;
    let shared: number[] | null = null;
    for (const filter of clauses.filter(({ kind }) => kind === ClauseKind.Filter)) {
      for (const inner of clauses.filter((clause) => runsOnExit(clause) && encloses(filter, clause))) {
        const parts = [
          this.instructions.slice(entryOf(filter), filter.handlerStart),
          this.instructions.slice(inner.handlerStart, inner.handlerEnd),
        ];
        const [ours, theirs] = parts.map((part) => new Set(part.map((instruction) => this.variableOf(instruction))));
        const written = parts.flat().filter(({ opcode }) => opcode !== Opcode.Ldloc && opcode !== Opcode.Ldarg && opcode !== Opcode.Ldfld);
        shared ??= [];
        shared.push(...written.map((instruction) => this.variableOf(instruction)).filter((v) => v >= 0 && ours.has(v) && theirs.has(v)));
      }
    }
    return shared;
  }
}

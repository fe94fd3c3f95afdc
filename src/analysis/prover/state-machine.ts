// Which fields of a state machine are just variables of its `MoveNext` that outlive a call, and in what states it can be called.

import { Opcode } from '../../metadata/opcodes.ts';
import type { Field, Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { Fingerprinter } from '../fingerprints.ts';
import { type Instruction, readCode } from '../instructions.ts';
import { isNumbered } from '../stable-names.ts';

const STATE = '<>1__state';
const DISPOSE = 'System.IDisposable.Dispose';
export const FINISHED = -2;

/** Since 2025, an iterator's `Dispose` ends by clearing the hoisted variables and marking the iterator as finished. */
export interface Reset {
  /** The index of its first instruction. Only `ret` follows it. */
  readonly start: number;
  readonly cleared: readonly Field[];
}

export interface StateMachine {
  readonly state: Field;
  /** Whether other methods read the state, so that each change of it is an effect. An async method's is its own affair. */
  readonly showsState: boolean;
  /** The state of the first call, or null if that is not known. */
  readonly firstState: number | null;
  /** The states that other methods can set between two calls. */
  readonly laterStates: readonly number[];
  /** The fields that no other method uses, except to give the `inputs` their first values and to clear the `cleared`. */
  readonly hoisted: readonly Field[];
  readonly inputs: ReadonlySet<Field>;
  readonly cleared: ReadonlySet<Field>;
}

function isThis(instruction: Instruction | undefined): boolean {
  return instruction?.opcode === Opcode.Ldarg && instruction.operand === 0;
}

function targetsIn(instructions: readonly Instruction[]): Set<number> {
  return new Set(instructions.flatMap(({ targets }) => targets));
}

export function resetIn(prints: Fingerprinter, method: Method): Reset | null {
  const state = method.declaring.fieldNamed(STATE);
  if (method.name !== DISPOSE || !state || !isNumbered(method.declaring) || !method.hasBody) return null;
  const { instructions, clauses } = readCode(method, prints.names);
  if (instructions.some(({ opcode }) => opcode === Opcode.Starg || opcode === Opcode.Ldarga)) return null;
  const fieldAt = (index: number): unknown => prints.names.generatedMember(instructions[index].operand);
  const has = (start: number, second: Opcode, third: Opcode): boolean =>
    isThis(instructions[start]) && instructions[start + 1].opcode === second && instructions[start + 2].opcode === third;
  let start = instructions.length - 4;
  if (!has(start, Opcode.LdcI4, Opcode.Stfld) || instructions[start + 1].operand !== FINISHED || fieldAt(start + 2) !== state) return null;
  const cleared: unknown[] = [];
  for (; has(start - 3, Opcode.Ldnull, Opcode.Stfld) || has(start - 3, Opcode.Ldflda, Opcode.Initobj); start -= 3)
    cleared.push(fieldAt(instructions[start - 1].opcode === Opcode.Stfld ? start - 1 : start - 2));
  const isWhole = [...targetsIn(instructions), ...clauses.map(({ handlerEnd }) => handlerEnd)].every((target) => target <= start);
  const own = method.declaring.fields.filter((field) => cleared.includes(field));
  const returnsOnce = instructions.findIndex(({ opcode }) => opcode === Opcode.Ret) === instructions.length - 1;
  return isWhole && returnsOnce && own.length === cleared.length ? { start, cleared: own } : null;
}

/** The constants that a method stores in a field. Null stands for any other value, and for taking its address. */
function storedBy(prints: Fingerprinter, method: Method, field: Field): (number | null)[] {
  const { instructions } = readCode(method, prints.names);
  const targets = targetsIn(instructions);
  return instructions.flatMap(({ opcode, operand }, i) => {
    if ((opcode !== Opcode.Stfld && opcode !== Opcode.Ldflda) || prints.names.generatedMember(operand) !== field) return [];
    return opcode === Opcode.Stfld && !targets.has(i) && instructions[i - 1]?.opcode === Opcode.LdcI4 ? instructions[i - 1].operand : null;
  });
}

/** The one method outside the type that uses its fields, if all that it does with them is done in a straight line. */
function starterOf(prints: Fingerprinter, def: TypeDef): Method | null {
  const users = new Set(def.fields.flatMap((field) => prints.usesOf(field).map(({ method }) => method)));
  const [starter, another] = [...users].filter(({ declaring }) => declaring !== def);
  return starter && !another && targetsIn(readCode(starter, prints.names).instructions).size === 0 ? starter : null;
}

/** Null for any other method, and where the type is not as a compiler writes it. Its fields are then like any others. */
export function stateMachineOf(prints: Fingerprinter, moveNext: Method, instructions: readonly Instruction[]): StateMachine | null {
  const def = moveNext.declaring;
  const state = moveNext.name === 'MoveNext' && !moveNext.isStatic && isNumbered(def) ? def.fieldNamed(STATE) : null;
  if (!state) return null;
  const others = (field: Field) => prints.usesOf(field).filter(({ method }) => method !== moveNext);
  const reads = prints.usesOf(state).filter(({ method, opcode }) => method === moveNext && opcode !== Opcode.Stfld);
  const targets = targetsIn(instructions);
  const [first, second] = instructions;
  const readsFirst = isThis(first) && second?.opcode === Opcode.Ldfld && prints.names.generatedMember(second.operand) === state;
  if (reads.length !== 1 || !readsFirst || targets.has(0) || targets.has(1)) return null;

  const starter = starterOf(prints, def);
  const writers = [...new Set(others(state).map(({ method }) => method))];
  const startsIt = (method: Method): boolean => method === starter || (method.isConstructor && method.declaring === def);
  const firstStates = writers.filter(startsIt).flatMap((method) => storedBy(prints, method, state));
  const laterStates = writers.filter((method) => !startsIt(method)).flatMap((method) => storedBy(prints, method, state));
  if (!laterStates.every((value) => value !== null)) return null;

  const [dispose] = def.methodsNamed(DISPOSE);
  const cleared = new Set(dispose && resetIn(prints, dispose)?.cleared);
  const isInput = (field: Field): boolean => others(field).every(({ method, opcode }) => method === starter && opcode === Opcode.Stfld);
  const isOnlyCleared = (field: Field): boolean => cleared.has(field) && others(field).length === 1;
  const hoisted = def.fields.filter((field) => field !== state && !field.isStatic && (isInput(field) || isOnlyCleared(field)));
  return {
    state,
    showsState:
      def.methods.some(({ name }) => /Dispose/.test(name)) ||
      laterStates.length > 0 ||
      others(state).some(({ opcode }) => opcode !== Opcode.Stfld),
    firstState: firstStates.length === 1 && writers.includes(starter as Method) ? firstStates[0] : null,
    laterStates: [...new Set(laterStates)],
    hoisted,
    inputs: new Set(hoisted.filter((field) => isInput(field) && others(field).length > 0)),
    cleared,
  };
}

// The members of a renamed state machine get Roslyn's names, by what they override and how they are used.
// Whether the result is a machine as compiled is then judged by `compiler/shapes/`, as for any other.

import { MACHINE_NAMES, PARAMETER_COPY_PREFIX } from '../../compiler/names/machines.ts';
import { Access } from '../../metadata/flags.ts';
import { Field, Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import type { Code, Step } from './code.ts';
import { isPlainMethod, slotName } from './declarations.ts';
import type { PresentNames, Spellings } from './spelling.ts';

/** What a field holds for the whole of a call: `this`, or the argument with this index. */
export type Argument = { readonly method: Method; readonly index: number };
export const THIS = -1;

/** The argument that a store takes straight from `ldarg`. */
export function storedArgument(code: Code, store: Step): Argument | null {
  const { method } = store;
  const load = code.near(store, code.near(store, -1)?.op === 'ldobj' ? -2 : -1);
  return load?.op === 'ldarg' && !store.isTarget ? { method, index: method.isStatic ? load.value : load.value - 1 } : null;
}

export function argumentName(names: PresentNames, { method, index }: Argument): string {
  return index === THIS ? MACHINE_NAMES.self : names.ofParameter(method, method.parameters[index]);
}

function nameMethods(def: TypeDef, spellings: Spellings): void {
  const explicitName = (method: Method, name: string): string =>
    `${method.explicitOverrides[0]?.declaring.fullName.replace(/`\d+$/, '<>')}.${name}`;
  let finallyCount = 0;
  for (const method of def.methods) {
    const name = slotName(method);
    if (name === 'MoveNext' || name === 'SetStateMachine') spellings.set(method.token, name);
    else if (method.explicitOverrides.length > 0) spellings.set(method.token, explicitName(method, name));
    else if (isPlainMethod(method) && method.access === Access.Private && !method.isStatic && method.parameterCount === 0)
      spellings.set(method.token, `${MACHINE_NAMES.finallyMethod}${++finallyCount}`);
  }
  for (const { token, getter } of def.properties) if (getter) spellings.set(token, explicitName(getter, 'Current'));
}

/** The name of one of the machine's own fields, if this use shows which it is. */
function roleShownBy(code: Code, step: Step, field: Field, kickoff: Method): string | null {
  const { method, op } = step;
  const before = code.near(step, -1);
  const called = before?.member instanceof Method ? before.member.name : '';
  if (field.type.def?.name === 'ManualResetValueTaskSourceCore' && slotName(method) === 'GetStatus') return MACHINE_NAMES.promise;
  if (op === 'ldfld' && slotName(method) === 'get_Current') return MACHINE_NAMES.current;
  if (op !== 'stfld') return null;
  if (method === kickoff || method.isConstructor) {
    if (called === 'Create') return MACHINE_NAMES.builder;
    if (called.endsWith('ManagedThreadId')) return MACHINE_NAMES.firstThread;
    return before?.op === (method === kickoff ? 'ldc' : 'ldarg') ? MACHINE_NAMES.state : null;
  }
  if (slotName(method) === 'DisposeAsync') return MACHINE_NAMES.disposing;
  return slotName(method) === 'GetAsyncEnumerator' && called === 'CreateLinkedTokenSource' ? MACHINE_NAMES.tokens : null;
}

/** An awaiter is stored just before the builder is told to wait. */
function isAwaiter(code: Code, field: Field): boolean {
  const precedesWait = (step: Step): boolean => {
    const call = code
      .stepsOf(step.method)
      .slice(step.index + 1, step.index + 9)
      .find(({ op }) => op === 'stfld' || op.startsWith('call'));
    return step.op === 'stfld' && /^Await(Unsafe)?OnCompleted$/.test(call?.member?.name ?? '');
  };
  return code.usesOf(field).some(precedesWait);
}

/** The field to which `GetEnumerator` copies an argument for each enumerator. */
function workingCopyOf(code: Code, field: Field): Field | null {
  for (const step of code.usesOf(field)) {
    const next = code.near(step, 1);
    const isCopy = /^Get(Async)?Enumerator$/.test(slotName(step.method)) && step.op === 'ldfld' && next?.op === 'stfld';
    if (isCopy && next.member instanceof Field && next.member !== field) return next.member;
  }
  return null;
}

/** Gives the fields in which `MoveNext` finds the arguments. Null if two fields have one role, or none holds the state. */
export function nameMachine(code: Code, def: TypeDef, kickoff: Method, spellings: Spellings): Map<Field, Argument> | null {
  nameMethods(def, spellings);
  const roles = new Map<string, Field>();
  const held = new Map<Field, Argument>();
  let awaiterCount = 0;
  for (const [i, field] of def.fields.entries()) {
    const role = code.usesOf(field).flatMap((step) => roleShownBy(code, step, field, kickoff) ?? [])[0];
    if (role !== undefined && roles.has(role)) return null;
    if (role !== undefined) roles.set(role, field);
    const name = isAwaiter(code, field) ? `${MACHINE_NAMES.awaiter}${++awaiterCount}` : `${MACHINE_NAMES.temporary}${i}`;
    spellings.set(field.token, role ?? name);
  }
  const taken = new Set<number>();
  for (const step of code.stepsOf(kickoff)) {
    const field = step.member;
    const argument = step.op === 'stfld' && field?.declaring === def ? storedArgument(code, step) : null;
    if (argument === null || !(field instanceof Field)) continue;
    if (taken.has(argument.index) || [...roles.values()].includes(field)) return null;
    taken.add(argument.index);
    const copy = workingCopyOf(code, field);
    if (copy) spellings.set(field.token, (names) => PARAMETER_COPY_PREFIX + argumentName(names, argument));
    spellings.set((copy ?? field).token, (names) => argumentName(names, argument));
    held.set(copy ?? field, argument);
  }
  return roles.has(MACHINE_NAMES.state) ? held : null;
}

// What each field of a state machine is for, by the names that Roslyn, the older C# compiler, mcs and Visual Basic give them.

import type { Field } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';

export enum Role {
  /** A parameter, a variable or a temporary. */
  Variable,
  State,
  Current,
  Builder,
  /** Set while an iterator runs only its `finally` blocks. */
  Disposing,
  /** An async iterator's promise or linked token source. */
  Plumbing,
}

/** Before a parameter's name, it names the field from which each enumerator of an iterator copies that parameter. */
export const PARAMETER_COPY_PREFIX = '<>3__';

/** Roslyn's. The last three are followed by a number. */
export const MACHINE_NAMES = {
  state: '<>1__state',
  current: '<>2__current',
  builder: '<>t__builder',
  self: '<>4__this',
  firstThread: '<>l__initialThreadId',
  disposing: '<>w__disposeMode',
  promise: '<>v__promiseOfValueOrEnd',
  tokens: '<>x__combinedTokens',
  awaiter: '<>u__',
  temporary: '<>7__wrap',
  finallyMethod: '<>m__Finally',
} as const;

const ROLES: ReadonlyMap<string, Role> = new Map([
  [MACHINE_NAMES.state, Role.State],
  ['$PC', Role.State],
  ['$State', Role.State],
  [MACHINE_NAMES.current, Role.Current],
  ['$current', Role.Current],
  ['$Current', Role.Current],
  [MACHINE_NAMES.builder, Role.Builder],
  ['$builder', Role.Builder],
  ['$Builder', Role.Builder],
  [MACHINE_NAMES.disposing, Role.Disposing],
  ['$disposing', Role.Disposing],
  [MACHINE_NAMES.promise, Role.Plumbing],
  [MACHINE_NAMES.tokens, Role.Plumbing],
]);

export function roleOf(field: Field): Role {
  return ROLES.get(field.name) ?? Role.Variable;
}

export function hasState({ fields }: TypeDef): boolean {
  return fields.some((field) => roleOf(field) === Role.State);
}

/** The name of the author's variable that the field was made for; empty for a temporary. */
export function variableNameOf(field: Field): string {
  const match = /^<([^<>$]+)>5?__|^\$VB\$ResumableLocal_([^$]+)\$\d+$/.exec(field.name);
  return match?.[1] ?? match?.[2] ?? '';
}

/** Whether it is the field by which Mono's compiler links a closure or machine to the one around it. */
export function isOuterLink(field: Field): boolean {
  return field.name.startsWith('<>f__ref$');
}

/** `<Run>d__3`, or `<<Run>b__0>d` for a lambda or local function. */
export function isMachineName(name: string): boolean {
  return name.includes('>d__') || name.endsWith('>d');
}

/** Only Roslyn calls its first awaiter so. */
export function hasRoslynAwaiter({ fields }: TypeDef): boolean {
  return fields.some(({ name }) => name === '<>u__1');
}

/** The method in which mcs keeps the content of an iterator's `finally`. */
export function isMonoFinallyName(name: string): boolean {
  return name.startsWith('<>__Finally');
}

/** The number by which a PDB gives the scope of a hoisted variable or closure, as the 2 of `<i>5__2`; otherwise 0. */
export function hoistedNumberOf({ name }: Field): number {
  return Number(/^<[^<>]*>[58]__(\d+)$/.exec(name)?.[1] ?? 0);
}

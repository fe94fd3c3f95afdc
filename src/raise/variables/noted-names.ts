// Names that notes give to variables. They go on after the usual naming, so that renaming one variable leaves the others as they were.
//
// A note finds its variable by a key such as `slot3`, `slot3#2` (the second variable in that slot), `stack` or `f1.parameter0`
// (in the first lambda or local function). The keys are stored in users' files, so they must not change.

import { type Body, type Local, LocalKind } from '../../ir/body.ts';
import type { Scope, Variable } from './scopes.ts';

export interface KeyedVariable {
  readonly key: string;
  readonly local: Local;
  readonly scope: Scope;
}

const listed = new WeakMap<Body, readonly KeyedVariable[]>();

/** The variables of a finished body and of the functions in it. Only bodies of renamed files have any. */
export function keyedVariables(body: Body): readonly KeyedVariable[] {
  return listed.get(body) ?? [];
}

function withKeys(functions: readonly Scope[], variables: readonly Variable[]): KeyedVariable[] {
  // A state machine's slots are those of its `MoveNext`, and not the method's own.
  const prefixes = new Map(functions.map(({ body }, i) => [body, i === 0 && body.sources === null ? '' : `f${i}.`]));
  // The parameters of an expression tree have their names in strings, which the program can read.
  const parameters = functions
    .slice(1)
    .filter(({ body }) => body.method !== body.parent?.method)
    .flatMap((scope) => scope.body.parameters.map((local) => ({ local, scope })));
  const counts = new Map<string, number>();
  return [...parameters, ...variables].map(({ local, scope }) => {
    const isNumbered = local.index >= 0 && (local.kind === LocalKind.Slot || local.kind === LocalKind.Parameter);
    const kind =
      local.kind === LocalKind.Parameter ? 'parameter' : local.kind === LocalKind.Hoisted ? 'field' : isNumbered ? 'slot' : 'stack';
    const stem = `${prefixes.get(scope.body) ?? ''}${kind}${isNumbered ? local.index : ''}`;
    const count = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, count);
    return { key: count > 1 ? `${stem}#${count}` : stem, local, scope };
  });
}

function isWithin(inner: Scope | null, outer: Scope): boolean {
  let scope = inner;
  while (scope !== null && scope !== outer) scope = scope.parent;
  return scope !== null;
}

/** A note is passed over if a parameter, a local function or another noted variable has its name. Any other variable gives way. */
export function giveNotedNames(functions: readonly Scope[], variables: readonly Variable[], scopeOf: (scope: Scope) => Scope): void {
  const { body } = functions[0];
  const { method } = body;
  const { renaming } = method.module.file;
  if (renaming === null) return;
  const all = withKeys(functions, variables);
  listed.set(body, all);
  const notes = renaming.variables(method.token);
  if (notes === undefined) return;
  const fixed = new Set([
    ...body.parameters.map(({ name, index }) => name || method.parameters[index].name),
    ...method.typeArguments.map(({ parameter }) => parameter?.name),
    ...functions.map((scope) => scope.body.name),
    ...(method.association ? ['value', 'field'] : []),
  ]);
  const meet = (a: KeyedVariable, b: KeyedVariable): boolean => isWithin(a.scope, scopeOf(b.scope)) || isWithin(b.scope, scopeOf(a.scope));
  const noted = new Set<KeyedVariable>();
  for (const variable of all) {
    const name = notes.get(variable.key)?.name;
    if (name === undefined || fixed.has(name) || [...noted].some((other) => other.local.name === name && meet(other, variable))) continue;
    variable.local.name = name;
    noted.add(variable);
  }
  const used = new Set([...fixed, ...all.map(({ local }) => local.name)]);
  for (const variable of all) {
    const { local } = variable;
    if (noted.has(variable) || ![...noted].some((other) => other.local.name === local.name && meet(other, variable))) continue;
    while (used.has(local.name)) local.name += '_';
    used.add(local.name);
  }
}

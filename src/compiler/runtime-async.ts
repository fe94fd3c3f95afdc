// Under runtime async, a method that returns a task has no state machine. It has the `Async` flag, returns the task's result, and
// suspends by calling the runtime's helpers.

import { MethodImplFlags } from '../metadata/flags.ts';
import { Col, Table } from '../metadata/schema.ts';
import { Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';

/** As the compiler's `-features` and a project's `Features` take it. */
export const RUNTIME_ASYNC_FEATURE = 'runtime-async=on';
const HELPERS = 'System.Runtime.CompilerServices.AsyncHelpers';
export const CHOICE_ATTRIBUTE = 'RuntimeAsyncMethodGenerationAttribute';
const CHOICE = `System.Runtime.CompilerServices.${CHOICE_ATTRIBUTE}`;
const STATE_MACHINE = 'System.Runtime.CompilerServices.AsyncStateMachineAttribute';

/** Whether it returns one of the four task types, as a method must if the runtime is to run it as async. */
export function returnsTask({ returnType: { known } }: Method): boolean {
  return known >= Known.Task && known <= Known.ValueTaskOfT;
}

export function isRuntimeAsync(method: Method): boolean {
  return (method.implFlags & MethodImplFlags.Async) !== 0 && returnsTask(method);
}

/** Whether it is the runtime's helper of this name, such as `Await`. */
export function isAsyncHelper(method: Method, name: string): boolean {
  return method.name === name && method.declaring.fullName === HELPERS;
}

/** C# lets only the helpers themselves say `[MethodImpl(MethodImplOptions.Async)]`. They return results, and no tasks. */
export function statesAsyncFlag(method: Method): boolean {
  return method.declaring.fullName === HELPERS && method.module.file.references().length === 0 && !returnsTask(method);
}

/** The method's own choice of runtime async or a state machine, which overrides the compiler's option. */
function chosenForm(method: Method): boolean | null {
  const choice = method.attribute(CHOICE)?.args[0]?.value;
  return typeof choice === 'boolean' ? choice : null;
}

function methodsWithFlag(module: Module): Method[] {
  const { metadata } = module;
  const methods: Method[] = [];
  for (let row = 1, count = metadata.rowCount(Table.MethodDef); row <= count; row++)
    if (metadata.get(Col.MethodDefImplFlags, row) & MethodImplFlags.Async) methods.push(module.methodDef(row));
  return methods;
}

/** Whether some method is runtime async, which only the compiler of C# 15 can build. */
export function usesRuntimeAsync(module: Module): boolean {
  return methodsWithFlag(module).some(isRuntimeAsync);
}

const defaults = new WeakMap<Module, boolean>();

/** Whether the module was built with `RUNTIME_ASYNC_FEATURE`, as it was if a method is runtime async without asking for that. */
export function defaultsToRuntimeAsync(module: Module): boolean {
  const isDefault = defaults.get(module) ?? methodsWithFlag(module).some((method) => isRuntimeAsync(method) && chosenForm(method) !== true);
  defaults.set(module, isDefault);
  return isDefault;
}

/** Whether the method has a state machine that it would lose if its module were built again with that feature. */
export function needsChoice(method: Method): boolean {
  return defaultsToRuntimeAsync(method.module) && method.hasAttribute(STATE_MACHINE) && returnsTask(method) && chosenForm(method) === null;
}

export function someNeedChoice(module: Module): boolean {
  return defaultsToRuntimeAsync(module) && module.allTypes.some(({ methods }) => methods.some(needsChoice));
}

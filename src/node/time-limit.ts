// While this thread runs JavaScript it hears no signal and no message, so work that may not end is run under a limit.

import { createContext, Script } from 'node:vm';

let guard: { readonly script: Script; readonly context: { work?: () => void } } | undefined;

/** Returns whether `work` ended in time. If not, it was cut off with no `catch` or `finally` run, and what it was changing is suspect. */
export function endsWithin(milliseconds: number, work: () => void): boolean {
  guard ??= { script: new Script('work()'), context: createContext() };
  guard.context.work = work;
  try {
    guard.script.runInContext(guard.context, { timeout: milliseconds, displayErrors: false });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return false;
  } finally {
    guard.context.work = undefined;
  }
}

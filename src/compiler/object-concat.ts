// Before C# 8, the compilers boxed the operands of a string's `+` and left it to `string.Concat` to call their `ToString`.

import type { Module } from '../symbols/module.ts';
import { targetOf } from '../symbols/target.ts';
import { FeatureMarks } from './feature-marks.ts';
import { Era, profileOf } from './profile.ts';

const LAST_BOXING_VERSION = 7;
const LAST_BOXING_CORE = 2;

const verdicts = new WeakMap<Module, boolean>();

function mayBeOlder(module: Module): boolean {
  const { language, era, options } = profileOf(module);
  if (language !== 'C#' || options.has('compiler-version')) return false;
  if (era === Era.BeforeRoslyn) return true;
  const { family, version, isDeclared } = targetOf(module);
  const isNewTarget = family === 'core' && version[0] > (isDeclared ? LAST_BOXING_CORE : 4);
  return !isNewTarget && new FeatureMarks(module).newestAbove(LAST_BOXING_VERSION) === 0;
}

/** Whether a call of `string.Concat` on objects is likely to have been written as `+`. */
export function concatenatesObjects(module: Module): boolean {
  const verdict = verdicts.get(module) ?? mayBeOlder(module);
  verdicts.set(module, verdict);
  return verdict;
}

// Questions about several assemblies at once, answered on the calling thread.

import {
  type DiffOptions,
  type DiffResult,
  SEARCH_KINDS,
  type SearchOptions,
  type SearchResult,
  type UsagesResult,
} from '../analysis/answers.ts';
import { type Findings, findingsIn } from '../analysis/findings.ts';
import { Query } from '../analysis/query.ts';
import { searchModules } from '../analysis/search.ts';
import { findUsages } from '../analysis/usages.ts';
import { originalOf } from '../notes/overlay.ts';
import type { Module } from '../symbols/module.ts';
import type { Decompiler } from './decompiler.ts';
import { OptionError, reasonOf } from './errors.ts';
import { withForwardTargets } from './forwarding.ts';
import { findAmong } from './lookup-among.ts';
import { codeSearchSteps, diffSteps, type Progress, type SearchListener, type Steps } from './questions.ts';

export function modulesOf(assemblies: readonly Decompiler[]): Module[] {
  if (assemblies.length === 0) throw new OptionError('give at least one assembly');
  return assemblies.map(({ engine }) => engine.system.main);
}

/** With the names that they were compiled with, which are what the runtime links by. */
export function originalsOf(assemblies: readonly Decompiler[]): Module[] {
  return modulesOf(assemblies).map(originalOf);
}

/** Without a project's dependencies. */
export function ownAmong(assemblies: readonly Decompiler[]): readonly Decompiler[] {
  const own = assemblies.filter(({ isDependency }) => !isDependency);
  return own.length > 0 ? own : assemblies;
}

export function queryOf(text: string, options: SearchOptions): Query {
  const { kinds = [], limit = 1 } = options;
  const unknown = kinds.find((kind) => !SEARCH_KINDS.includes(kind));
  if (unknown !== undefined) throw new OptionError(`'${unknown}' is not a kind to search for; choose from ${SEARCH_KINDS.join(', ')}`);
  if (!(limit >= 1) || Math.floor(limit) !== limit) throw new OptionError('the limit must be a whole number from 1');
  try {
    return new Query(text, options);
  } catch (error) {
    throw new OptionError(reasonOf(error));
  }
}

export function* searchSteps(
  assemblies: readonly Decompiler[],
  text: string,
  options: SearchOptions & SearchListener,
): Steps<SearchResult> {
  const [modules, query] = [modulesOf(assemblies), queryOf(text, options)];
  return options.code ? yield* codeSearchSteps(assemblies, query, options) : searchModules(modules, query);
}

function answerHere<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) {
    try {
      for (const job of Symbol.iterator in step.value ? step.value : [step.value]) job.runHere();
    } catch (error) {
      step = steps.throw(error);
      continue;
    }
    step = steps.next();
  }
  return step.value;
}

/** Throws an `OptionError` for a bad option or regular expression. */
export function search(assemblies: readonly Decompiler[], query: string, options: SearchOptions & SearchListener = {}): SearchResult {
  return answerHere(searchSteps(assemblies, query, options));
}

/** Assemblies are paired by name, unless each side has just one. */
export function diff(before: readonly Decompiler[], after: readonly Decompiler[], options: DiffOptions & Progress = {}): DiffResult {
  return answerHere(diffSteps(before, after, options));
}

/**
 * `name` is a type or member of one of the assemblies, or of a reference. Throws a `LookupError` if it is none, or is ambiguous.
 * A project's dependencies may declare it, and their own uses of it are not listed.
 */
export function usages(assemblies: readonly Decompiler[], name: string): UsagesResult {
  const own = ownAmong(assemblies);
  const users = withForwardTargets(own, name);
  const modules = modulesOf(users);
  const dependencies = assemblies.flatMap((assembly) => (own.includes(assembly) ? [] : assembly.engine.system.main));
  const result = findUsages(modules, findAmong(modules, name, true, dependencies));
  const forwarded = users.slice(own.length).map((target) => `'${name}' is forwarded to ${target.name}, so that was searched too`);
  return { ...result, notes: [...forwarded, ...result.notes] };
}

/** The strings that look like URLs, paths or keys, and what the assembly can reach, each with its places. It reads every body. */
export function findings(assembly: Decompiler): Findings {
  const { engine } = assembly;
  return findingsIn(engine.system.main);
}

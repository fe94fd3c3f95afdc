import { reasonOf } from '../library/errors.ts';
import { assemblyPaths, systemReason } from '../node/files.ts';
import { expandWildcards } from '../node/wildcards.ts';
import { Status } from './outcome.ts';
import { tell } from './terminal.ts';

/** An input cannot be used. The message names it, and is fit to show to a user. */
export class InputError extends Error {}

export function refusalText(path: string, error: unknown): string {
  return `${path}: ${systemReason(error) ?? reasonOf(error)}`;
}

/** The assemblies in these files and folders. What cannot be read is told, and leaves the list incomplete. */
export function assemblyPathsOf(paths: readonly string[], framework?: string): { inputs: string[]; isComplete: boolean } {
  let isComplete = true;
  const onSkipped = (message: string): string[] => {
    tell(message);
    isComplete = false;
    return [];
  };
  const inputs = paths
    .flatMap((path) => expandWildcards(path))
    .flatMap((path) => {
      try {
        return assemblyPaths(path, { framework, onSkipped });
      } catch (error) {
        return onSkipped(refusalText(path, error));
      }
    });
  return { inputs, isComplete };
}

/** What `read` gives for each assembly in these files and folders. One that fails is told, and the rest are still done. */
export function fromEachAssembly<T>(
  paths: readonly string[],
  framework: string | undefined,
  read: (path: string) => T,
): { results: T[]; status: Status } {
  const { inputs, isComplete } = assemblyPathsOf(paths, framework);
  const results = inputs.flatMap((path) => {
    try {
      return [opening(path, read)];
    } catch (error) {
      tell(reasonOf(error));
      return [];
    }
  });
  return { results, status: isComplete && results.length === inputs.length ? Status.Fine : Status.BadInput };
}

/** What `open` gives for a path, or an `InputError` that says why it failed. */
export function opening<T>(path: string, open: (path: string) => T): T {
  try {
    return open(path);
  } catch (error) {
    throw new InputError(refusalText(path, error));
  }
}

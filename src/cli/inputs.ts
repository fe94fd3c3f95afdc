import { reasonOf } from '../library/errors.ts';
import { assemblyPaths } from '../node/files.ts';
import { systemReason } from '../node/staging.ts';
import { tell } from './terminal.ts';

/** An input cannot be used. The message names it, and is fit to show to a user. */
export class InputError extends Error {}

/** The assemblies in these files and folders. What cannot be read is told, and leaves the list incomplete. */
export function assemblyPathsOf(paths: readonly string[], framework?: string): { inputs: string[]; isComplete: boolean } {
  let isComplete = true;
  const onSkipped = (message: string): string[] => {
    tell(message);
    isComplete = false;
    return [];
  };
  const inputs = paths.flatMap((path) => {
    try {
      return assemblyPaths(path, { framework, onSkipped });
    } catch (error) {
      return onSkipped(`${path}: ${systemReason(error) ?? reasonOf(error)}`);
    }
  });
  return { inputs, isComplete };
}

/** What `open` gives for a path, or an `InputError` that says why it failed. */
export function opening<T>(path: string, open: (path: string) => T): T {
  try {
    return open(path);
  } catch (error) {
    throw new InputError(`${path}: ${systemReason(error) ?? reasonOf(error)}`);
  }
}

import { reasonOf } from '../library/errors.ts';
import { systemReason } from '../node/staging.ts';

/** An input cannot be used. The message names it, and is fit to show to a user. */
export class InputError extends Error {}

/** What `open` gives for a path, or an `InputError` that says why it failed. */
export function opening<T>(path: string, open: (path: string) => T): T {
  try {
    return open(path);
  } catch (error) {
    throw new InputError(`${path}: ${systemReason(error) ?? reasonOf(error)}`);
  }
}

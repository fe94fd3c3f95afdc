import { reasonOf } from '../library/errors.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import type { Pdb } from '../metadata/debug-symbols.ts';
import { findPdb } from '../metadata/pdb.ts';
import { entryAt, systemReason } from '../node/files.ts';
import { type LocatedAssembly, type LocateOptions, locate, projectAmong, withoutRepeats } from '../node/locate.ts';
import { expandWildcards } from '../node/wildcards.ts';
import { Status } from './outcome.ts';
import { tell } from './terminal.ts';

/** An input cannot be used. The message names it, and is fit to show to a user. */
export class InputError extends Error {}

export function refusalText(path: string, error: unknown): string {
  const reason = systemReason(error) ?? reasonOf(error);
  return reason.startsWith(`${path} `) ? reason : `${path}: ${reason}`;
}

/** The assemblies that these inputs mean. Their versions are told. So is what cannot be read, which leaves the list incomplete. */
export function locateAll(paths: readonly string[], options: LocateOptions): { inputs: LocatedAssembly[]; isComplete: boolean } {
  const project = options.project ?? projectAmong(paths);
  let isComplete = true;
  const onSkipped = (message: string): never[] => {
    tell(message);
    isComplete = false;
    return [];
  };
  const inputs = paths
    .flatMap((path) => expandWildcards(path))
    .flatMap((path) => {
      try {
        const { assemblies, origins, notes } = locate(path, { ...options, project, onSkipped });
        for (const origin of origins) tell(`read ${origin}`);
        for (const note of notes) tell(`note: ${note}`);
        return assemblies;
      } catch (error) {
        return onSkipped(refusalText(path, error));
      }
    });
  return { inputs: withoutRepeats(inputs), isComplete };
}

/** What `read` gives for each assembly of these inputs. One that fails is told, and the rest are still done. */
export function fromEachAssembly<T>(
  paths: readonly string[],
  options: LocateOptions,
  read: (input: LocatedAssembly) => T,
): { results: T[]; status: Status } {
  const { inputs, isComplete } = locateAll(paths, options);
  const results = inputs.flatMap((input) => {
    try {
      return [opening(input.path, () => read(input))];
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

/** For an option that cannot do without it. `given` is the file of `-usepdb`. */
export function pdbOf(file: AssemblyFile, given: string | undefined): Pdb {
  if (given !== undefined) file.givenPdb = entryAt(given);
  const { pdb, refusal } = findPdb(file);
  if (!pdb) throw new InputError(refusal ?? 'no PDB is embedded in it or lies beside it; name one with -usepdb=FILE');
  if (refusal) tell(`note: ${refusal}`);
  return pdb;
}

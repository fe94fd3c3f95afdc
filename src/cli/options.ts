// The options that several commands share.

import { statSync } from 'node:fs';
import { Option } from 'commander';
import { OptionError } from '../library/errors.ts';

/** `-r`, which gives `referencepath`. */
export function referencePathOption(): Option {
  return new Option('-r, --referencepath <dir>', 'look here first for references; repeatable').argParser(
    (folder, before: string[] = []) => {
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new OptionError(`-r takes a folder, and ${folder} is not one`);
      return [...before, folder];
    },
  );
}

/** `--framework`, which gives `framework`. */
export function frameworkOption(): Option {
  return new Option('--framework <name>', 'which build to take from a package or project, as in net8.0');
}

/** `-j`, which gives `jobs`. */
export function jobsOption(): Option {
  return new Option('-j, --jobs <count>', 'threads to use (default: by cores and input size)').argParser(Number);
}

/** `--notes`, which gives `notes`. */
export function notesOption(): Option {
  return new Option('--notes <file>', 'a file of new names and comments to follow');
}

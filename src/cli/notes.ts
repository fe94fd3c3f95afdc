// `unlower notes`: lists what a notes file holds, or changes one note.

import type { Command } from 'commander';
import { OptionError } from '../library/errors.ts';
import { jsonText } from '../library/json.ts';
import { commenting, renaming } from '../library/notebook/edits.ts';
import { followNotes, statusLine } from '../library/notebook/notebook.ts';
import { findTarget } from '../library/notebook/targets.ts';
import { NotesFile } from '../node/notes-file.ts';
import { updateNotes } from '../node/notes-writer.ts';
import { withChanges } from '../notes/model.ts';
import { addSharedOptions, Exploration, INPUTS, type SharedOptions, textOf } from './exploring.ts';
import { notesOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';

interface Options extends SharedOptions {
  readonly on?: string;
  readonly variable?: string;
  readonly name?: string;
  readonly comment?: string;
}

export function define(command: Command): void {
  command
    .argument('<assembly...>', INPUTS)
    .option('--on <name>', 'the namespace, type or member to change, as for -t and -m')
    .option('--variable <name>', 'one of its parameters, type parameters or local variables')
    .option('--name <name>', "its new name; '' restores the original")
    .option('--comment <text>', "its comment; '' removes it");
  command.addOption(notesOption());
  addSharedOptions(command, '0 done, or every note on the inputs is used, 1 some note is not');
}

export async function run(command: Command): Promise<Outcome> {
  const { notes: path, on, variable, name, comment, ...options } = command.opts<Options>();
  if (path === undefined) throw new OptionError('name the notes file with --notes FILE');
  if (on === undefined ? (variable ?? name ?? comment) !== undefined : (name ?? comment) === undefined)
    throw new OptionError('to change a note, give --on together with --name or --comment');
  const file = new NotesFile(path);
  const { notes } = file.read(on !== undefined);
  const exploration = new Exploration(options, Workload.None);
  const opened = exploration.open(command.args);
  if (opened.length === 0 || !exploration.isComplete) return exploration.finish('', [], Status.BadInput);
  if (on === undefined) {
    const { statuses } = followNotes(opened, notes);
    const isUnused = statuses.some(({ status }) => status === 'refused' || status === 'not found');
    return exploration.finish(options.json ? jsonText(statuses) : textOf(statuses.map(statusLine)), [], isUnused ? Status.No : Status.Fine);
  }
  let carried: readonly string[] = [];
  await updateNotes(file, (present) => {
    const { assemblies } = followNotes(opened, present);
    const target = findTarget(assemblies, on, variable);
    const commented = comment === undefined ? [] : commenting(assemblies, present, target, comment).changes;
    const renamed = name === undefined ? null : renaming(assemblies, withChanges(present, commented), target, name);
    carried = renamed?.carried ?? [];
    return [...commented, ...(renamed?.changes ?? [])];
  });
  return exploration.finish(options.json ? jsonText({ carried }) : textOf(carried.map((member) => `also ${member}`)), [], Status.Fine);
}

// `unlower usages`: what uses a type or member.

import type { Command } from 'commander';
import { usagesLines } from '../library/answer-text.ts';
import { usages } from '../library/explore.ts';
import { jsonText } from '../library/json.ts';
import { addSharedOptions, Exploration, INPUTS, type SharedOptions, textOf } from './exploring.ts';
import { notesOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';

export function define(command: Command): void {
  command.argument('<name>', 'a type or member as for -t and -m; it may be declared in a reference').argument('<assembly...>', INPUTS);
  command.addOption(notesOption());
  addSharedOptions(command, '0 used, 1 not used');
}

export async function run(command: Command): Promise<Outcome> {
  const options = command.opts<SharedOptions>();
  const [name, ...paths] = command.args;
  const exploration = new Exploration(options, Workload.Usages);
  const [assemblies] = await exploration.openNoted(paths);
  if (assemblies.length === 0) return exploration.finish('', [], Status.BadInput);
  const result = usages(assemblies, name);
  const text = options.json ? jsonText(result) : textOf(usagesLines(result, assemblies.length > 1));
  return exploration.finish(text, result.notes, result.usages.length > 0 ? Status.Fine : Status.No);
}

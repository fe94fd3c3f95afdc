// `unlower check`: whether a deployed application links.

import type { Command } from 'commander';
import { jsonText } from '../library/json.ts';
import { checkLines } from '../library/link-text.ts';
import { BadImageError } from '../metadata/blob.ts';
import { Exploration, type SharedOptions, textOf } from './exploring.ts';
import { InputError } from './inputs.ts';
import { frameworkOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';

const EPILOGUE = `
It follows .deps.json, binding redirects and forwarders as the runtime does, and runs nothing.

Exit status:
  0 it links, 1 it does not, 64 misuse, 65 bad input`;

export function define(command: Command): void {
  command
    .argument('<folder>', "an application's folder, its main assembly, a single-file application or a project")
    .option('--all', 'list every place that needs each thing')
    .option('--json', 'print the answer as JSON')
    .addOption(frameworkOption())
    .addHelpText('after', EPILOGUE);
}

export async function run(command: Command): Promise<Outcome> {
  const options = command.opts<SharedOptions & { readonly all?: boolean }>();
  const exploration = new Exploration(options, Workload.Check);
  const assemblies = exploration.open(command.args);
  if (assemblies.length === 0) return exploration.finish('', [], Status.BadInput);
  const result = await exploration.session.check(assemblies).catch((error) => {
    throw error instanceof BadImageError ? new InputError(error.message) : error;
  });
  const text = options.json ? jsonText(result) : textOf(checkLines(result, options.all === true, exploration.isComplete));
  return exploration.finish(text, result.notes, result.problems.length > 0 ? Status.No : Status.Fine);
}

// `unlower diff`: what changed between two versions.

import type { Command } from 'commander';
import picocolors from 'picocolors';
import type { Change } from '../analysis/answers.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { capabilityLines, changeHeading, diffSummary } from '../library/answer-text.ts';
import { OptionError } from '../library/errors.ts';
import { jsonText } from '../library/json.ts';
import { BadImageError } from '../metadata/blob.ts';
import { terminalPalette } from './colours.ts';
import { addSharedOptions, Exploration, type SharedOptions, textOf } from './exploring.ts';
import { InputError, opening } from './inputs.ts';
import { jobsOption, notesOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';

interface Options extends SharedOptions {
  readonly api?: boolean;
  readonly brief?: boolean;
  readonly usedBy?: string;
  readonly all?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<old>', 'an assembly, package, project, single-file application or folder')
    .argument('<new>', 'another version of it')
    .option('--api', 'only what other assemblies can see, with breaking changes marked')
    .option('--brief', 'a line for each change, without its code')
    .option('--used-by <app>', 'only what breaks this project or application, and the changed code that it reaches')
    .option('--all', 'with --used-by, list every place and member')
    .addOption(jobsOption());
  command.addOption(notesOption().conflicts('usedBy'));
  addSharedOptions(command, '0 the same, 1 different');
}

function changeText(change: Change, isAmongMany: boolean, isBrief: boolean): string {
  const { bold, red, green, cyan } = picocolors.createColors(terminalPalette() !== undefined);
  const paints: Readonly<Record<string, (text: string) => string>> = { '-': red, '+': green, '@': cyan };
  const heading = `${bold(escapeInvisible(changeHeading(change, isAmongMany)))}\n`;
  return isBrief ? heading : `${heading}${change.diff.map((line) => `${(paints[line[0]] ?? String)(escapeInvisible(line))}\n`).join('')}\n`;
}

async function runForApplication(versions: readonly string[], app: string, options: Options): Promise<Outcome> {
  const { usedBy } = await import('../library/linking.ts');
  const { upgradeLines } = await import('../library/link-text.ts');
  const { upgradeContext } = await import('../node/upgrade-context.ts');
  const { api = false, all, json } = options;
  const exploration = new Exploration(options, Workload.Upgrade);
  const application = exploration.open([app]);
  if (application.length === 0) return exploration.finish('', [], Status.BadInput);
  const context = upgradeContext(app, application);
  const [before, after] = versions.map((path) => exploration.open([path], context));
  if (before.length === 0 || after.length === 0) return exploration.finish('', [], Status.BadInput);
  const result = opening(app, () => usedBy(before, after, application, { api }));
  const text = json ? jsonText(result) : textOf(upgradeLines(result, api, all ? null : '--all lists each'));
  return exploration.finish(text, result.notes, result.breaks.length + result.changed.length > 0 ? Status.No : Status.Fine);
}

export async function run(command: Command): Promise<Outcome> {
  const options = command.opts<Options>();
  if (options.usedBy !== undefined) return runForApplication(command.args, options.usedBy, options);
  if (options.all) throw new OptionError('--all goes with --used-by');
  const { api = false, brief = false, json } = options;
  const exploration = new Exploration(options, Workload.Diff);
  const [before, after] = await exploration.openNoted(...command.args.map((path) => [path]));
  // An assembly that could not be read would show as added or removed.
  if (!exploration.isComplete) return exploration.finish('', [], Status.BadInput);
  const result = await exploration.session.diff(before, after, { api }).catch((error) => {
    throw error instanceof BadImageError ? new InputError(error.message) : error;
  });
  const changes = result.changes.map((change) => changeText(change, before.length + after.length > 2, brief));
  const text = json ? jsonText(result) : `${changes.join('')}${textOf(capabilityLines(result.newlyReaches))}${diffSummary(result, api)}\n`;
  return exploration.finish(text, result.notes, changes.length > 0 ? Status.No : Status.Fine);
}

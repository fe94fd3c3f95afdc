// `unlower search`: types, members, literals and lines of code.

import { type Command, Option } from 'commander';
import { SEARCH_KINDS, type SearchKind, type SearchMatch } from '../analysis/answers.ts';
import { matchLine } from '../library/answer-text.ts';
import { queryOf } from '../library/explore.ts';
import { jsonText } from '../library/json.ts';
import { addSharedOptions, Exploration, INPUTS, type SharedOptions, textOf } from './exploring.ts';
import { jobsOption, notesOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { stdout } from './terminal.ts';

interface Options extends SharedOptions {
  readonly kind?: readonly SearchKind[];
  readonly code?: boolean;
  readonly regex?: boolean;
  readonly matchCase?: boolean;
  readonly in?: string;
  readonly limit?: number;
}

export function define(command: Command): void {
  command
    .argument('<query>', 'a part of a name or string, a number, or Type.Member')
    .argument('<assembly...>', INPUTS)
    .addOption(
      new Option('-k, --kind <list>', `only these: ${SEARCH_KINDS.join(', ')}`)
        .argParser((list, before: string[] = []) => [...before, ...list.split(',')])
        .conflicts('code'),
    )
    .option('--code', 'search the decompiled C#, line by line')
    .option('-e, --regex', 'the query is a regular expression')
    .option('-s, --match-case', 'letter case must match')
    .option('--in <name>', 'only within this namespace or type')
    .option('-n, --limit <count>', 'stop after this many matches', Number)
    .addOption(jobsOption());
  command.addOption(notesOption());
  addSharedOptions(command, '0 found, 1 nothing found');
}

export async function run(command: Command): Promise<Outcome> {
  const given = command.opts<Options>();
  const { kind: kinds, code, regex, matchCase, in: within, limit, json } = given;
  const options = { kinds, code, regex, matchCase, within, limit };
  const [query, ...paths] = command.args;
  const { pattern } = queryOf(query, options);
  const exploration = new Exploration(given, code ? Workload.CodeSearch : Workload.Search);
  const [assemblies] = await exploration.openNoted(paths);
  if (assemblies.length === 0) return exploration.finish('', [], Status.BadInput);

  const lineOf = (match: SearchMatch): string => matchLine(match, pattern, assemblies.length > 1);
  const onMatch = code && !json ? (match: SearchMatch): void => stdout.write(textOf([lineOf(match)])) : undefined;
  const result = await exploration.session.search(assemblies, query, { ...options, onMatch });
  const { matches, total, notes } = result;
  const cut = total > matches.length ? [code ? 'there are more matches' : `these are ${matches.length} of ${total} matches`] : [];
  const text = json ? jsonText(result) : onMatch ? '' : textOf(matches.map(lineOf));
  return exploration.finish(text, [...notes, ...cut, ...(total === 0 ? ['nothing matches'] : [])], total > 0 ? Status.Fine : Status.No);
}

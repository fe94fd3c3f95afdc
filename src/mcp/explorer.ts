// Answers the tools' calls, one at a time.

import { changeHeading, counted, diffSummary, matchLine, usagesLines } from '../library/answer-text.ts';
import type { Decompiler } from '../library/decompiler.ts';
import { reasonOf } from '../library/errors.ts';
import { queryOf, usages } from '../library/explore.ts';
import type { SessionOptions } from '../node/session.ts';
import { pageOf } from './paging.ts';
import type { Requests } from './server.ts';
import { Shelf } from './shelf.ts';
import { symbolViews, typeList } from './views.ts';

export interface Answer {
  readonly text: string;
  readonly isError: boolean;
}

type Open = (inputs: readonly string[]) => Decompiler[];
type Tools = { [Name in keyof Requests]: (request: Requests[Name], open: Open) => Promise<string[]> };

const MAX_MATCHES = 500;

function noteLines(notes: readonly string[]): string[] {
  return notes.map((note) => `Note: ${note}`);
}

function keyOf(assemblies: readonly Decompiler[]): string[] {
  return assemblies.map(({ path }) => path);
}

export class Explorer {
  private readonly shelf: Shelf;
  private queue: Promise<unknown> = Promise.resolve();
  private readonly tools: Tools = {
    list: async (request, open) => typeList(open([request.input]), request),
    show: async (request, open) => symbolViews(open([request.input]), request),
    search: (request, open) => this.search(open(request.inputs), request),
    usages: async ({ inputs, name }, open) => {
      const assemblies = open(inputs);
      const result = usages(assemblies, name);
      return [...noteLines(result.notes), ...usagesLines(result, assemblies.length > 1)];
    },
    diff: (request, open) => this.diff(open([request.old]), open([request.new]), request),
  };

  constructor(options: SessionOptions) {
    this.shelf = new Shelf(options);
  }

  /** Never rejects: what went wrong is the answer. */
  answer<Name extends keyof Requests>(tool: Name, request: Requests[Name]): Promise<Answer> {
    const { shelf } = this;
    const skipped: string[] = [];
    const open: Open = (inputs) => {
      const opened = [...new Set(inputs.map((input) => shelf.open(input, request.framework)))];
      skipped.push(...opened.flatMap((input) => input.skipped));
      return opened.flatMap(({ assemblies }) => assemblies);
    };
    const answered = this.queue
      .then(async () => {
        await shelf.refresh();
        const lines = await this.tools[tool](request, open);
        return { text: pageOf([...noteLines(skipped), ...lines], request.offset ?? 0), isError: false };
      })
      .catch((error) => ({ text: pageOf([reasonOf(error)], 0), isError: true }));
    this.queue = answered;
    return answered;
  }

  private async search(
    assemblies: readonly Decompiler[],
    { query, kinds, code, regex, matchCase, within }: Requests['search'],
  ): Promise<string[]> {
    const { shelf } = this;
    const options = { kinds, code, regex, matchCase, within, limit: MAX_MATCHES };
    const { pattern } = queryOf(query, options);
    const { matches, total, notes } = await shelf.remembered([keyOf(assemblies), query, options], () =>
      shelf.session.search(assemblies, query, options),
    );
    const count = code && total > MAX_MATCHES ? `More than ${MAX_MATCHES} matches` : counted(total, 'match', 'matches');
    const head = total > MAX_MATCHES ? `${count}, cut to the first ${MAX_MATCHES}; narrow the search with kinds or within` : count;
    return [head, ...noteLines(notes), ...matches.map((match) => matchLine(match, pattern, assemblies.length > 1))];
  }

  private async diff(before: readonly Decompiler[], after: readonly Decompiler[], request: Requests['diff']): Promise<string[]> {
    const { shelf } = this;
    const { api = false, filter = '', code = api || filter !== '' } = request;
    const result = await shelf.remembered([keyOf(before), keyOf(after), api], () => shelf.session.diff(before, after, { api }));
    const wanted = result.changes.filter(({ name }) => name.toLowerCase().includes(filter.toLowerCase()));
    // The first page should hold what matters most.
    const changes = wanted.sort((a, b) => Number(b.breaking.length > 0) - Number(a.breaking.length > 0));
    return [
      diffSummary(result, api) + (filter === '' ? '' : `. With '${filter}' in their name: ${changes.length}`),
      ...noteLines(result.notes),
      ...changes.flatMap((change) => [changeHeading(change, before.length + after.length > 2), ...(code ? change.diff : [])]),
    ];
  }
}

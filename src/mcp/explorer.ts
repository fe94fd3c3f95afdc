// Answers the tools' calls, on the thread that `desk.ts` starts.

import { parentPort } from 'node:worker_threads';
import { capabilityLines, changeHeading, counted, diffSummary, matchLine, usagesLines } from '../library/answer-text.ts';
import type { Decompiler } from '../library/decompiler.ts';
import { reasonOf } from '../library/errors.ts';
import { queryOf, usages } from '../library/explore.ts';
import { withForwardTargets } from '../library/forwarding.ts';
import { checkLines, upgradeLines } from '../library/link-text.ts';
import { usedBy } from '../library/linking.ts';
import { trace } from '../library/trace.ts';
import { traceLines } from '../library/trace-text.ts';
import { type LocateOptions, projectAmong, withoutRepeats } from '../node/locate.ts';
import { upgradeContext } from '../node/upgrade-context.ts';
import type { Call, ExplorerOptions } from './desk.ts';
import { Notebook } from './notebook.ts';
import { pageOf } from './paging.ts';
import type { Requests } from './server.ts';
import { type Opened, Shelf } from './shelf.ts';
import { projectList, symbolViews, typeList } from './views.ts';

export interface Answer {
  readonly text: string;
  readonly isError: boolean;
}

type Open = (inputs: readonly string[], options?: LocateOptions) => Decompiler[];
type Tools = { [Name in keyof Requests]: (request: Requests[Name], open: Open) => Promise<string[]> };

const MAX_MATCHES = 500;
const MAX_ORIGINS = 8;
/** The tools for notes do that themselves, and the runtime links by the original names. */
const FOLLOWS_NOTES: readonly (keyof Requests)[] = ['list', 'show', 'search', 'usages', 'diff'];

function noteLines(notes: readonly string[]): string[] {
  return notes.map((note) => `Note: ${note}`);
}

function keyOf(assemblies: readonly Decompiler[]): string[] {
  return assemblies.map(({ path }) => path);
}

/** Each page of an answer tells which versions it is about. */
function originLine(opened: readonly Opened[]): string | undefined {
  const origins = [...new Set(opened.flatMap((input) => input.origins))];
  const rest = origins.length > MAX_ORIGINS ? ` and ${origins.length - MAX_ORIGINS} more` : '';
  return origins.length === 0 ? undefined : `[Read ${origins.slice(0, MAX_ORIGINS).join('; ')}${rest}]`;
}

class Explorer {
  private readonly shelf: Shelf;
  private readonly notebook: Notebook | null;
  private readonly tools: Tools = {
    list: async (request, open) => {
      const assemblies = open([request.input]);
      return assemblies.some(({ isDependency }) => isDependency) ? projectList(assemblies, request) : typeList(assemblies, request);
    },
    show: async (request, open) => symbolViews(withForwardTargets(open([request.input]), request.name), request),
    search: (request, open) => this.search(open(request.inputs), request),
    usages: async ({ inputs, name }, open) => {
      const assemblies = open(inputs);
      const result = usages(assemblies, name);
      return [...noteLines(result.notes), ...usagesLines(result, assemblies.length > 1)];
    },
    trace: async (request, open) => {
      const result = trace(open(request.inputs), request.trace);
      return [...noteLines(result.notes), ...traceLines(result)];
    },
    diff: (request, open) =>
      request.usedBy === undefined
        ? this.diff(open([request.old]), open([request.new]), request)
        : this.upgrade(request.usedBy, request, open),
    check: async ({ input, all = false }, open) => {
      const result = await this.shelf.session.check(open([input]));
      const lines = checkLines(result, all);
      return [...lines.slice(-1), ...noteLines(result.notes), ...lines.slice(0, -1)];
    },
    rename: (request, open) => this.givenNotebook.rename(open(request.inputs), request),
    comment: (request, open) => this.givenNotebook.comment(open(request.inputs), request),
    notes: async (request, open) => this.givenNotebook.list(open(request.inputs)),
  };

  constructor(options: ExplorerOptions) {
    this.shelf = new Shelf(options);
    this.notebook = options.notes === undefined ? null : new Notebook(options.notes, () => this.shelf.forgetAnswers());
  }

  /** The server offers the tools that ask for it only where there is one. */
  private get givenNotebook(): Notebook {
    return this.notebook as Notebook;
  }

  /** Never rejects: what went wrong is the answer. */
  async answer<Name extends keyof Requests>({ tool, request }: Call<Name>): Promise<Answer> {
    const { shelf, notebook } = this;
    const opened = new Set<Opened>();
    const warnings = new Set<string>();
    const open: Open = (inputs, options) => {
      const context = { framework: request.framework, project: request.project ?? projectAmong(inputs) };
      const own = [...new Set(inputs.map((input) => shelf.open(input, { ...context, ...options })))];
      for (const input of own) opened.add(input);
      const all = withoutRepeats(own.flatMap(({ assemblies }) => assemblies));
      if (notebook === null || all.length === 0 || !FOLLOWS_NOTES.includes(tool)) return all;
      for (const warning of notebook.warnings(all)) warnings.add(warning);
      return notebook.follow(all).assemblies;
    };
    try {
      await shelf.refresh();
      notebook?.refresh();
      const lines = await this.tools[tool](request, open);
      const notes = noteLines([...[...opened].flatMap((input) => input.notes), ...warnings]);
      return { text: pageOf([...notes, ...lines], request.offset ?? 0, originLine([...opened])), isError: false };
    } catch (error) {
      return { text: pageOf([reasonOf(error)], 0, originLine([...opened])), isError: true };
    }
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
      ...capabilityLines(result.newlyReaches),
      ...noteLines(result.notes),
      ...changes.flatMap((change) => [changeHeading(change, before.length + after.length > 2), ...(code ? change.diff : [])]),
    ];
  }

  private async upgrade(app: string, request: Requests['diff'], open: Open): Promise<string[]> {
    const { api = false, filter = '', all = filter !== '' } = request;
    const application = open([app]);
    const context = upgradeContext(app, application);
    const [before, after] = [open([request.old], context), open([request.new], context)];
    const question = [before, after, application].map(keyOf);
    const result = await this.shelf.remembered([question, api], async () => usedBy(before, after, application, { api }));
    const fits = ({ name }: { readonly name: string }): boolean => name.toLowerCase().includes(filter.toLowerCase());
    const wanted = { ...result, breaks: result.breaks.filter(fits), changed: result.changed.filter(fits) };
    const lines = upgradeLines(wanted, api, all ? null : 'all lists each; without usedBy, filter shows the code of one');
    const scope = filter === '' ? '' : `, with '${filter}' in their name`;
    return [lines[lines.length - 1] + scope, ...noteLines(result.notes), ...lines.slice(0, -1)];
  }
}

/** The life of the thread. The desk sends one call at a time. */
export function explore(options: ExplorerOptions): void {
  const explorer = new Explorer(options);
  parentPort?.on('message', async (call: Call) => parentPort?.postMessage(await explorer.answer(call)));
}

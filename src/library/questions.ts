// The questions that need code decompiled. Each yields its jobs, so that the caller chooses the threads.

import type { Change, DiffOptions, DiffResult, SearchMatch, SearchResult } from '../analysis/answers.ts';
import { newCapabilities } from '../analysis/capabilities.ts';
import { describe, symbolAt } from '../analysis/describe.ts';
import { Comparison, changeOf, resourceChanges } from '../analysis/diff.ts';
import type { Excerpt, ExcerptWork } from '../analysis/excerpts.ts';
import { isSameBytes } from '../analysis/manifests.ts';
import type { Query } from '../analysis/query.ts';
import { searchXamlLines } from '../analysis/xaml-search.ts';
import { topLevelTypes } from '../emit/units.ts';
import type { Naming } from '../notes/model.ts';
import { namingAfter } from '../notes/overlay.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { unreadBamlNotes } from '../xaml/resources.ts';
import type { Decompiler } from './decompiler.ts';
import { Engine } from './engine.ts';
import { Job, weightOf } from './jobs.ts';
import { adviceOnMissing, MissingSoFar } from './missing-references.ts';
import { frameworkChanges } from './package-frameworks.ts';
import type { OutputPart, Piece, Task } from './tasks.ts';

/**
 * Whoever runs a job passes back the error that ended it, through `throw`.
 * The jobs of a series may run side by side, as long as each is given its pieces after the one before it is finished.
 */
export type Steps<T> = Generator<Job | Iterable<Job>, T, void>;

export interface Progress {
  /** Told how much is done, from 0 to 1. */
  readonly onProgress?: (fraction: number) => void;
}

export interface SearchListener extends Progress {
  /** Told of each line of code as soon as it is found. */
  readonly onMatch?: (match: SearchMatch) => void;
}

/** Ends a job that has found all that was asked for. */
class Enough extends Error {}

class ExcerptJob extends Job {
  private readonly use: (excerpts: readonly Excerpt[], done: number) => void;
  private readonly onFinish: (() => void) | undefined;
  private done = 0;

  constructor(engine: Engine, works: readonly ExcerptWork[], use: ExcerptJob['use'], onFinish?: () => void) {
    const taskOf = (work: ExcerptWork): Task => {
      const symbol = symbolAt(engine.system.main, work.token);
      return { work, path: '', weight: symbol instanceof TypeDef && (work.kind === 'lines' || work.isWhole) ? weightOf(symbol) : 1 };
    };
    super(engine, works.map(taskOf), null);
    this.use = use;
    this.onFinish = onFinish;
  }

  /** Work that was lost as a whole has only the comment that says so. */
  accept({ work }: Task, piece: Piece): OutputPart[] {
    const text = this.note(piece);
    this.use(
      piece.excerpts ?? (work.kind === 'declaration' ? [{ token: work.token, text, line: 0 }] : []),
      ++this.done / this.tasks.length,
    );
    return [];
  }

  finish(): OutputPart[] {
    this.onFinish?.();
    return [];
  }
}

function notesOf(jobs: readonly Job[]): string[] {
  const reports = jobs.map(({ report }) => report);
  const failures = reports.flatMap((report) => report.failures.map(({ member, reason }) => `${member} could not be decompiled: ${reason}`));
  const missing = new MissingSoFar();
  for (const report of reports) missing.add(report);
  return [...new Set([...reports.flatMap(({ notes }) => notes), ...failures, ...adviceOnMissing(missing.all)])];
}

export function* codeSearchSteps(
  assemblies: readonly Decompiler[],
  query: Query,
  { onMatch, onProgress }: SearchListener,
): Steps<SearchResult> {
  const { regex, matchCase, within, limit = Number.POSITIVE_INFINITY } = query.options;
  const isCovered = (def: TypeDef): boolean => query.covers(def) || def.nestedTypes.some(isCovered);
  const matches: SearchMatch[] = [];
  const jobs: Job[] = [];
  let total = 0;
  let finished = 0;
  const add = (match: SearchMatch): void => {
    if (++total > limit) throw new Enough();
    matches.push(match);
    onMatch?.(match);
  };
  const jobFor = (engine: Engine): Job => {
    const works = topLevelTypes(engine.context)
      .filter(isCovered)
      .map(({ token }): ExcerptWork => ({ kind: 'lines', token, query: query.text, options: { regex, matchCase, within } }));
    const inCode = (excerpts: readonly Excerpt[], done: number): void => {
      const { main } = engine.system;
      const kept = excerpts.slice(0, limit - total);
      for (const { token, text, line } of kept) add({ ...describe(symbolAt(main, token) ?? main.typeDef(1)), match: 'code', text, line });
      total += excerpts.length - kept.length;
      if (total > limit) throw new Enough();
      onProgress?.((finished + done) / assemblies.length);
    };
    const inXaml = (): void => {
      for (const { holder, ...hit } of searchXamlLines(engine.system.main, query)) add({ ...describe(holder), match: 'code', ...hit });
      finished++;
    };
    return new ExcerptJob(engine, works, inCode, inXaml);
  };
  function* series(): Generator<Job> {
    for (const { engine } of assemblies) yield jobs[jobs.push(jobFor(engine)) - 1];
  }
  try {
    yield series();
  } catch (error) {
    if (!(error instanceof Enough)) throw error;
  }
  // How many later jobs were begun depends on the threads.
  const notes = notesOf(jobs.slice(0, finished + 1));
  return { matches, total, notes: [...notes, ...assemblies.flatMap(({ engine }) => unreadBamlNotes(engine.system.main))] };
}

/** A table of values stands for nothing besides them. */
function resourceBytes(assembly: Decompiler): Map<string, Uint8Array> {
  const all = assembly.resources();
  return new Map(all.flatMap(({ name, bytes }, i) => (bytes === null || all[i + 1]?.name.startsWith(`${name}/`) ? [] : [[name, bytes]])));
}

/** By name, and among several of one name in order. Two single assemblies are a pair whatever they are called. */
function pairsOf(before: readonly Decompiler[], after: readonly Decompiler[]): [Decompiler | undefined, Decompiler | undefined][] {
  if (before.length === 1 && after.length === 1) return [[before[0], after[0]]];
  const names = [...new Set([...before, ...after].map(({ name }) => name.toLowerCase()))].sort();
  return names.flatMap((key) => {
    const [olds, news] = [before, after].map((side) => side.filter(({ name }) => name.toLowerCase() === key));
    return (olds.length > news.length ? olds : news).map((_, i): [Decompiler, Decompiler] => [olds[i], news[i]]);
  });
}

export function* diffSteps(
  before: readonly Decompiler[],
  after: readonly Decompiler[],
  options: DiffOptions & Progress,
): Steps<DiffResult> {
  const { api = false, onProgress } = options;
  // An unreadable name gets the same made-up one in both builds, and no other name gets that.
  const naming = ({ engine }: Decompiler): Naming =>
    namingAfter(
      before.map((old) => old.engine.system),
      engine.style.naming,
    );
  const pairs = pairsOf(
    before,
    after.map((fresh) => (fresh.engine.system.main.file.renaming ? fresh.withNaming(naming(fresh)) : fresh)),
  );
  const changes: Change[][] = [frameworkChanges(before, after, api)];
  const notes = new Set<string>();
  let recompiled = 0;
  for (const [i, [old, fresh]] of pairs.entries()) {
    onProgress?.(i / pairs.length);
    if (!old || !fresh) {
      const name = (old ?? fresh)?.name ?? '';
      const subject = { change: old ? 'removed' : 'added', kind: 'assembly', name, id: 'assembly', assembly: name } as const;
      changes.push([changeOf(subject, { language: 'text', before: '', after: '', breaking: old && api ? ['it is gone'] : [] })]);
      continue;
    }
    const engines = inOneVersion([old.engine, fresh.engine]);
    const [was, is] = engines.map(({ system }) => system.main);
    if (isSameBytes(was.file.image.bytes, is.file.image.bytes)) continue;
    const comparison = new Comparison(was, is, api);
    const jobs: Job[] = [];
    for (let known = -1; known < jobs.length; ) {
      known = jobs.length;
      for (const [side, version] of comparison.versions.entries()) {
        const works = comparison.work(version);
        if (works.length === 0) continue;
        const isFirstRound = known === 0;
        const job = new ExcerptJob(engines[side], works, (excerpts, done) => {
          comparison.accept(version, excerpts);
          if (isFirstRound) onProgress?.((i + (side + done) / 2) / pairs.length);
        });
        jobs.push(job);
        yield job;
      }
    }
    changes.push(
      comparison.changes(),
      api
        ? []
        : resourceChanges(fresh.name, resourceBytes(old), resourceBytes(fresh), (name) => [old.xaml(name)?.text, fresh.xaml(name)?.text]),
    );
    recompiled += comparison.recompiled;
    for (const note of notesOf(jobs)) notes.add(note);
  }
  const [olds, news] = [before, after].map((side) => side.map(({ engine }) => engine.system.main));
  return { changes: changes.flat(), recompiled, newlyReaches: newCapabilities(olds, news), notes: [...notes] };
}

/** Texts are compared in the newer of their versions of C#, so that only the code makes them differ. */
function inOneVersion(engines: readonly Engine[]): Engine[] {
  const languageVersion = Math.max(...engines.map(({ context }) => context.settings.version));
  return engines.map((engine) => {
    const { context, system, style } = engine;
    return context.settings.version === languageVersion
      ? engine
      : new Engine(system.main.file, system.resolver, { ...style, languageVersion });
  });
}

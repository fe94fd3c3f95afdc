import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { CheckResult, DiffOptions, DiffResult, SearchOptions, SearchResult } from '../analysis/answers.ts';
import type { Style } from '../csharp/settings.ts';
import { Decompiler } from '../library/decompiler.ts';
import { embeddedFiles } from '../library/embedded.ts';
import { Engine } from '../library/engine.ts';
import { OptionError } from '../library/errors.ts';
import type { Palette } from '../library/highlight.ts';
import { type Job, type Selection, textJob } from '../library/jobs.ts';
import type { NotesOptions } from '../library/notebook/notebook.ts';
import { ProjectJob } from '../library/project-job.ts';
import type { Progress, SearchListener, Steps } from '../library/questions.ts';
import { type StyleOptions, styleOf } from '../library/style.ts';
import type { OutputPart, Report } from '../library/tasks.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import type { Naming } from '../notes/model.ts';
import type { NoteStatus } from '../notes/settle.ts';
import { entryAt, readAssemblies, sizeOf } from './files.ts';
import { runInOrder, type Threads } from './in-order.ts';
import { isNameOrProject, type Located, type LocatedAssembly, type LocateOptions, locate } from './locate.ts';
import { Pool } from './pool.ts';
import { type LayoutOptions, projectOptions } from './project-options.ts';
import { ReferenceFolders } from './references.ts';
import { Runner } from './runner.ts';
import { FolderWriter, OutputError, OutputFolder } from './staging.ts';
import { HAS_MAGLEV, Mode } from './tuning.ts';
import type { Verification, VerifyOptions } from './verify.ts';

/** A thread must start and warm up, which pays only for about this much input. Listing IL is quicker than decompiling. */
const BYTES_PER_WORKER = { cSharp: 200_000, il: 8_000_000 };
const LONG_JOB_BYTES = 5_000_000;
/** Fewer methods than this are done before a thread would have started. */
const MIN_SHARED_WEIGHT = 1000;
const DEFAULT_MAX_THREADS = 8;
const MAX_THREADS = 256;
/** So many jobs are planned ahead for each thread, so that one that is free finds a job of its own. */
const JOBS_PER_THREAD = 2;

export interface FileOptions extends StyleOptions, LocateOptions {
  /** A PDB to try before the embedded one and the one beside the input. */
  readonly pdb?: string;
  /** Folders to search for references, before the input's own and what is installed. */
  readonly referencePaths?: readonly string[];
}

export interface SessionOptions extends FileOptions {
  /** How many threads work on a whole assembly, the calling one included. By default it follows the cores and the input's size. */
  readonly jobs?: number;
  /** Changes V8's optimiser and heap thresholds, for the whole process, while a job runs. It saves up to half the time. */
  readonly tuneV8?: boolean;
}

export interface WriteOptions {
  /** Overwrites files with other content, and keeps other sources in a project's folder out of its build. */
  readonly force?: boolean;
  /** Told the paths of those sources, if there are any. */
  readonly onExcluded?: (paths: readonly string[]) => void;
}

export interface RunOptions {
  /** Told how much is done, from 0 to 1. */
  readonly onProgress?: (fraction: number) => void;
}

export interface StreamOptions extends Selection, RunOptions {
  readonly palette?: Palette;
}

export interface ExportOptions extends LayoutOptions, RunOptions {}

export type ExportReport = Report & { readonly projectPath: string };

type Writer = (part: OutputPart) => void | Promise<void>;

function jobsAtOnce(workers: number): number {
  return workers === 0 ? 1 : (workers + 1) * JOBS_PER_THREAD;
}

function modeFor(preparedBytes: number, largestBytes: number): Mode {
  if (preparedBytes === 0) return Mode.Single;
  if (preparedBytes < LONG_JOB_BYTES) return Mode.Short;
  return largestBytes < LONG_JOB_BYTES ? Mode.Series : Mode.Long;
}

/** Decompiles files on worker threads. One pool and one store of references serve all its inputs, one call at a time. */
export class Session {
  private readonly options: SessionOptions;
  private readonly style: Style;
  private readonly references: ReferenceFolders;
  private readonly projectFolders = new Map<string, readonly string[]>();
  private readonly namings = new Map<string, Naming | undefined>();
  private readonly pool = new Pool();
  private readonly spare = new Pool();
  /** The most input that was prepared for at once. */
  private preparedBytes = 0;
  private largestBytes = 0;
  /** Inputs that were done in whole, and had no assembly in their resources. */
  private readonly plainInputs = new Set<string>();
  private isClosed = false;
  private closing: AbortController | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(options: SessionOptions = {}) {
    const { jobs = 1 } = options;
    if (!Number.isInteger(jobs) || jobs < 1 || jobs > MAX_THREADS)
      throw new OptionError(`jobs must be a whole number from 1 to ${MAX_THREADS}`);
    this.options = options;
    this.style = styleOf(options);
    this.references = new ReferenceFolders(options.referencePaths);
  }

  /** Starts the threads that these inputs will need in whole, so that they come up while the first is being read. */
  prepare(paths: readonly string[], il = false): void {
    const sizes = paths.map(sizeOf);
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    this.largestBytes = sizes.reduce((most, size) => Math.max(most, size), this.largestBytes);
    this.preparedBytes = Math.max(this.preparedBytes, bytes);
    const worthwhile = 1 + Math.floor(bytes / BYTES_PER_WORKER[il ? 'il' : 'cSharp']);
    // In a short job, the optimiser makes more of the last core than a worker would, in far less memory.
    const cores = availableParallelism() - (HAS_MAGLEV && bytes < LONG_JOB_BYTES ? 1 : 0);
    this.pool.grow((this.options.jobs ?? Math.min(worthwhile, cores, DEFAULT_MAX_THREADS)) - 1);
  }

  /** The paths of the assemblies in a file or folder, an application's own first. The other methods take these, or mean the first. */
  assembliesIn(path: string): string[] {
    return this.locate(path).assemblies.map((found) => found.path);
  }

  /** @internal The paths of the assemblies in an input's resources. An input that is known to have none is not read again. */
  embeddedIn(path: string): string[] {
    return this.plainInputs.has(path) ? [] : this.assembliesIn(path).slice(1);
  }

  /** What a file, folder, project, solution or `Package@version` means, and which versions those are. */
  locate(input: string, options: LocateOptions = {}): Located {
    const found = locate(input, { ...this.options, ...options });
    this.adopt(found.assemblies);
    return found;
  }

  /** @internal From now on, these paths take their references from their projects. */
  adopt(assemblies: readonly LocatedAssembly[]): void {
    for (const { path, projectFolders } of assemblies) this.projectFolders.set(path, projectFolders);
  }

  /** Each assembly of an input. Those that a project only uses have `isDependency`. */
  openAll(input: string, options: LocateOptions = {}): Decompiler[] {
    return this.locate(input, options).assemblies.map((found) => this.open(found));
  }

  /** Throws a `BadImageError` if the file holds no assembly, and Node's own error if it cannot be read. */
  open(input: string | LocatedAssembly): Decompiler {
    if (typeof input === 'string' && isNameOrProject(input)) return this.open(this.locate(input).assemblies[0]);
    if (typeof input === 'string')
      return this.open({ path: input, isDependency: false, projectFolders: this.projectFolders.get(input) ?? [] });
    return this.openRead(input, readAssemblies(input.path, this.options)[0]);
  }

  /** @internal As `open`, for an assembly that has been read and that nothing else uses. */
  openRead(input: LocatedAssembly, file: AssemblyFile): Decompiler {
    file.projectFolders = input.projectFolders;
    if (this.options.pdb !== undefined) file.givenPdb = entryAt(this.options.pdb);
    const style = { ...this.style, naming: this.namings.get(file.path) };
    return new Decompiler(new Engine(file, this.references.resolverFor(file), style), input.isDependency);
  }

  /**
   * From now on, these inputs have the names and comments of a notes file. For an export or `verify`, give `inputsOnly`.
   * Throws a `NotesError` if the file cannot be read. An input that cannot is left for its own job to report.
   */
  async followNotes(notesPath: string, paths: readonly string[], options?: NotesOptions): Promise<readonly NoteStatus[]> {
    const [{ NotesFile }, { followNotes }] = await Promise.all([import('./notes-file.ts'), import('../library/notebook/notebook.ts')]);
    const { notes } = new NotesFile(notesPath).read(false);
    const opened = paths.flatMap((path) => {
      try {
        return this.open(path);
      } catch {
        return [];
      }
    });
    const { assemblies, statuses } = followNotes(opened, notes, options);
    for (const { path, engine } of assemblies) this.namings.set(path, engine.style.naming);
    return statuses;
  }

  /** Hands the text to `write` in order as it is made. If that returns a promise, the work waits for it. */
  async stream(path: string, write: (text: string) => void | Promise<void>, options: StreamOptions = {}): Promise<Report> {
    const isWhole = options.type === undefined && options.member === undefined;
    if (isWhole) this.prepare([path], options.il);
    return this.inTurn(options.il === true, () => {
      const job = textJob(isWhole ? this.openWhole(path) : this.open(path).engine, options, options.palette);
      return this.runNow(job, null, options, ({ content }) => write(content as string));
    });
  }

  /** Writes an SDK-style project. `projectPath` is that of its project file, within the output folder. */
  async exportProject(path: string, output: OutputFolder, options: ExportOptions = {}): Promise<ExportReport> {
    this.prepare([path]);
    return this.inTurn(false, () => this.exportNow(path, output, options));
  }

  /**
   * As `exportProject` for each path, but quicker, since threads take whole inputs. Give each its own `subfolder`.
   * An input that fails has its error in place of a report. An `OutputError` ends them all, and is thrown.
   */
  async exportProjects(inputs: ReadonlyMap<string, ExportOptions>, output: OutputFolder): Promise<Map<string, ExportReport | Error>> {
    this.prepare([...inputs.keys()]);
    const outcomes = new Map<string, ExportReport | Error>();
    const waiting = inputs.entries();
    const workers = this.pool.size;
    let fatal: OutputError | undefined;
    const exportInTurn = async (): Promise<void> => {
      for (const [path, options] of waiting) {
        if (fatal || this.isClosed) return;
        // A job that fails alone ends the threads.
        this.pool.grow(workers);
        const outcome = await this.exportNow(path, output, options).catch((error: Error) => error);
        outcomes.set(path, outcome);
        if (outcome instanceof OutputError) fatal ??= outcome;
      }
    };
    const length = jobsAtOnce(workers);
    await this.inTurn(false, () => Promise.all(Array.from({ length }, exportInTurn)));
    if (fatal || this.isClosed) throw fatal ?? new OutputError('the session is closed');
    return new Map([...inputs.keys()].map((path) => [path, outcomes.get(path) as ExportReport | Error]));
  }

  /**
   * A portable PDB for the assembly as it is, with the decompiled sources embedded. It belongs beside the assembly, as `fileName`.
   * Throws a `BadImageError` if the assembly has no debug directory.
   */
  async generatePdb(path: string, options: RunOptions = {}): Promise<Report & { readonly fileName: string; readonly bytes: Uint8Array }> {
    this.prepare([path]);
    const [{ PdbJob }, { CODECS }] = await Promise.all([import('../library/pdb-job.ts'), import('./codecs.ts')]);
    const job = new PdbJob(this.open(path).engine, CODECS);
    let bytes: Uint8Array = new Uint8Array();
    const report = await this.run(job, null, options, ({ content }) => {
      bytes = content as Uint8Array;
    });
    return { ...report, fileName: job.fileName, bytes };
  }

  /**
   * Exports to a temporary folder, compiles that with the installed SDK, and compares the result with the input.
   * With `against`, it compares with that build and needs no SDK.
   * Throws an `SdkError` where there is no SDK, and a `LookupError` if the selection names nothing.
   */
  async verify(path: string, options: VerifyOptions = {}): Promise<Verification> {
    if (options.against === undefined) this.prepare([path]);
    const { verify, verifyAgainst } = await import('./verify.ts');
    if (options.against !== undefined) return verifyAgainst(this.open(path).engine, this.open(options.against).engine, options);
    const write = (job: Job, folder: string): Promise<Report> => {
      const writer = new FolderWriter(folder);
      return this.run(job, folder, {}, (part) => writer.write(part.path, part.content));
    };
    this.closing ??= new AbortController();
    return verify(this.open(path).engine, options, write, this.closing.signal);
  }

  /** As `search`, with code decompiled on the threads. The assemblies come from `open`. */
  async search(assemblies: readonly Decompiler[], query: string, options: SearchOptions & SearchListener = {}): Promise<SearchResult> {
    if (options.code && !options.within) this.prepare(assemblies.map(({ path }) => path));
    const { searchSteps } = await import('../library/explore.ts');
    return this.answer(searchSteps(assemblies, query, options));
  }

  /** As `diff`, with code decompiled on the threads. The assemblies come from `open`. */
  async diff(before: readonly Decompiler[], after: readonly Decompiler[], options: DiffOptions & Progress = {}): Promise<DiffResult> {
    const { diffSteps } = await import('../library/questions.ts');
    return this.answer(diffSteps(before, after, options));
  }

  /** As `check`, against the frameworks that are installed here. The assemblies come from `openAll`. */
  async check(assemblies: readonly Decompiler[]): Promise<CheckResult> {
    const { checkHere } = await import('./machine.ts');
    return checkHere(assemblies);
  }

  /**
   * Puts what `fill` writes into a folder, once it has all been written.
   * Throws an `OutputError` and changes nothing if a file there has other content or a project would build other sources,
   * unless `force` is set.
   */
  async writeTo<T>(
    folder: string,
    fill: (output: OutputFolder) => Promise<T>,
    { force = false, onExcluded }: WriteOptions = {},
  ): Promise<T> {
    const output = new OutputFolder(folder);
    try {
      const result = await fill(output);
      const excluded = output.commit(force);
      if (excluded.length > 0) onExcluded?.(excluded);
      return result;
    } finally {
      output.discard();
    }
  }

  /** Stops the threads. A job that is under way fails with an `OutputError`, and its output is discarded. */
  async close(): Promise<void> {
    this.isClosed = true;
    this.closing?.abort(new OutputError('the session is closed'));
    await Promise.all([this.pool.stop(), this.spare.stop()]);
  }

  private openWhole(path: string): Engine {
    const { engine } = this.open(path);
    if (embeddedFiles(engine.system.main.file.unrenamed).names.length === 0) this.plainInputs.add(path);
    return engine;
  }

  /** Planning the job writes all XAML, so it too is done in turn, with V8 tuned. */
  private async exportNow(path: string, output: OutputFolder, options: ExportOptions): Promise<ExportReport> {
    const { subfolder } = options;
    const within = (name: string): string => (subfolder ? `${subfolder}/${name}` : name);
    const engine = this.openWhole(path);
    engine.style = { ...engine.style, exportedReferences: [...(options.projects?.keys() ?? [])] };
    const job = new ProjectJob(engine, projectOptions(path, engine.system.main, output, options));
    const report = await this.runNow(job, join(output.staged, within('')), options, (part) =>
      output.append(within(part.path), part.content, part.isPrivate),
    );
    output.noteProject(within(job.projectPath));
    return { ...report, projectPath: within(job.projectPath) };
  }

  private async answer<T>(steps: Steps<T>): Promise<T> {
    let step = steps.next();
    while (!step.done) {
      const { value } = step;
      const done: Promise<unknown> =
        Symbol.iterator in value ? this.runSeries(value) : this.run(this.prepareFor(value), null, {}, () => undefined);
      step = await done.then(
        () => steps.next(),
        (error) => steps.throw(error),
      );
    }
    return step.value;
  }

  private prepareFor(job: Job): Job {
    const weight = job.tasks.reduce((sum, task) => sum + task.weight, 0);
    if (weight >= MIN_SHARED_WEIGHT || this.options.jobs !== undefined) this.prepare([job.engine.system.main.file.path]);
    return job;
  }

  private runSeries(jobs: Iterable<Job>): Promise<void> {
    const { pool } = this;
    const threads: Threads = {
      width: () => jobsAtOnce(pool.size),
      run: async (job, use) => {
        if (this.isClosed) throw new OutputError('the session is closed');
        await this.runnerFor(this.prepareFor(job), null).run(use);
      },
      stop: () => pool.stop(),
    };
    return this.inTurn(false, () => runInOrder(jobs, threads));
  }

  private runnerFor(job: Job, folder: string | null, onProgress?: RunOptions['onProgress']): Runner {
    const { pool, spare } = this;
    return new Runner(job, job.tasks, { referencePaths: this.options.referencePaths ?? [], pool, spare, folder, onProgress });
  }

  private run(job: Job, folder: string | null, options: RunOptions, write: Writer): Promise<Report> {
    return this.inTurn(false, () => this.runNow(job, folder, options, write));
  }

  private inTurn<T>(isListing: boolean, work: () => Promise<T>): Promise<T> {
    const tuning = this.options.tuneV8 ? this.pool.tuning : null;
    const result = this.queue.then(async () => {
      if (this.isClosed) throw new OutputError('the session is closed');
      tuning?.change(isListing ? Mode.Listing : modeFor(this.preparedBytes, this.largestBytes));
      try {
        return await work();
      } finally {
        tuning?.change(Mode.Default);
      }
    });
    this.queue = result.catch(() => undefined);
    return result;
  }

  private async runNow(job: Job, folder: string | null, { onProgress }: RunOptions, write: Writer): Promise<Report> {
    const writeAll = async (parts: readonly OutputPart[]): Promise<void> => {
      for (const part of parts) await write(part);
    };
    await this.runnerFor(job, folder, onProgress).run((task, piece) => writeAll(job.accept(task, piece)));
    await writeAll(job.finish());
    return job.report;
  }
}

/** Opens an assembly on disk for work on the calling thread, with its references found as the command line finds them. */
export function openFile(path: string, options: FileOptions = {}): Decompiler {
  return new Session(options).open(path);
}

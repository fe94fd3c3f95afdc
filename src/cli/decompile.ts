// The main command: assemblies to text, a list of types or projects.

import { existsSync } from 'node:fs';
import { basename, dirname, parse, resolve } from 'node:path';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { safeFileName } from '../emit/project/files.ts';
import { someOf } from '../library/answer-text.ts';
import { LookupError, OptionError } from '../library/errors.ts';
import { adviceOnMissing, MissingSoFar, NOTHING_MISSING } from '../library/missing-references.ts';
import { solutionFile } from '../library/solution-file.ts';
import type { Report } from '../library/tasks.ts';
import { sizeOf } from '../node/files.ts';
import { Session } from '../node/session.ts';
import { planSolution, type Solution } from '../node/solution.ts';
import { OutputError, type OutputFolder } from '../node/staging.ts';
import { expandWildcards } from '../node/wildcards.ts';
import type { DecompileOptions } from './arguments.ts';
import { terminalPalette } from './colours.ts';
import { locateAll, refusalText } from './inputs.ts';
import { interruptibly } from './interrupts.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { Chunks, ClosedPipe, stderr, stdout, tell } from './terminal.ts';

const MAX_FAILURES_TOLD = 20;
const SIZE_CLASSES = { smallest: 2 ** 17, count: 8 };
const NOTHING_TO_REPORT: Report = { failures: [], notes: [], ...NOTHING_MISSING };

type OnProgress = (fraction: number) => void;

class DecompileCommand {
  status = Status.Fine;
  workloads = Workload.None;
  private readonly session: Session;
  readonly inputs: readonly string[];
  private readonly options: DecompileOptions;
  private readonly usedNames = new Set<string>();
  private readonly toldNotes = new Set<string>();
  private readonly toldMissing = new MissingSoFar();
  private readonly projects: string[] = [];
  private readonly solution: Solution | null;

  /** `named` has what the user gave, of which `inputs` are the assemblies. */
  constructor(session: Session, inputs: readonly string[], named: readonly string[], options: DecompileOptions) {
    this.session = session;
    this.solution = options.project ? planSolution(inputs, named, (path) => this.unusedName(parse(path).name)) : null;
    this.inputs = this.solution ? [...this.solution.projects.keys()] : inputs;
    this.options = options;
  }

  async run(output: OutputFolder | null): Promise<void> {
    for (const note of this.solution?.notes ?? []) tell(`note: ${note}`);
    const misses = output && this.solution ? await this.exportAll(this.solution, output) : await this.writeAll(this.inputs, output);
    // Among several inputs, a name need only be in one. Failing that, it may be in an assembly in their resources.
    if (misses.length > 0 && this.workloads === Workload.None) misses.push(...(await this.writeAll(this.embedded(), output)));
    const embedded = isWhole(this.options) ? this.embedded() : [];
    if (embedded.length > 0) tell(`note: assemblies in resources are decompiled only when they are named: ${someOf(embedded)}`);
    if (misses.length > 0 && this.workloads === Workload.None)
      this.refuse((misses.find((miss) => miss.candidates.length > 0) ?? misses[0]).message);
    if (output && this.inputs.length > 1 && this.projects.length > 0) {
      output.append(`${safeFileName(basename(resolve(output.destination)))}.sln`, solutionFile(this.projects));
    }
  }

  /** No name is asked for, so none is missed. */
  private async exportAll({ projects }: Solution, output: OutputFolder): Promise<never[]> {
    const { nestedDirectories, regenerate } = this.options;
    const outcomes = await this.withProgress(projects.size > 1 ? `${projects.size} assemblies` : this.inputs[0], (onProgress) => {
      const parts = onProgress && splitProgress(this.inputs.map(sizeOf), onProgress);
      const inputs = [...projects].map(
        ([input, own], i) => [input, { ...own, nestedDirectories, regenerate, onProgress: parts?.[i] }] as const,
      );
      return this.session.exportProjects(new Map(inputs), output);
    });
    // The threads take a while to end, which they can do while the files are moved into place.
    void this.session.close();
    for (const [input, outcome] of outcomes) {
      if (outcome instanceof Error) this.refuse(refusalText(input, outcome));
      else {
        this.projects.push(outcome.projectPath);
        this.tellOf(outcome);
        this.workloads |= workloadOf(this.options, input);
      }
    }
    return [];
  }

  /** Gives the error of each input that lacks the name that was asked for. */
  private async writeAll(inputs: readonly string[], output: OutputFolder | null): Promise<LookupError[]> {
    const misses: LookupError[] = [];
    for (const input of inputs) {
      try {
        this.tellOf(await this.withProgress(input, (onProgress) => this.write(input, output, onProgress)));
        this.workloads |= workloadOf(this.options, input);
      } catch (error) {
        if (error instanceof OutputError || error instanceof ClosedPipe) throw error;
        if (error instanceof LookupError && !error.isAmbiguous) misses.push(error);
        else this.refuse(refusalText(input, error));
      }
    }
    return misses;
  }

  /** The paths of the assemblies in the inputs' resources that are not inputs themselves. */
  embedded(): string[] {
    const named = new Set(this.inputs.map((input) => resolve(input)));
    return this.inputs.flatMap((input) => {
      try {
        return this.session.embeddedIn(input).filter((path) => !named.has(resolve(path)));
      } catch {
        // An input that cannot be read has been told of.
        return [];
      }
    });
  }

  private async write(input: string, output: OutputFolder | null, onProgress?: OnProgress): Promise<Report> {
    const { session } = this;
    const { list, type, member, ilcode: il } = this.options;
    const stem = parse(input).name;
    if (this.options.generatePdb) return this.writePdb(input, output, onProgress);
    let name: string | undefined;
    const chunks = new Chunks((text) => {
      name ??= this.unusedName(type ?? stem) + (list ? '.list.txt' : il ? '.il' : '.decompiled.cs');
      return output ? output.append(name, text) : stdout.write(text);
    });
    let report = NOTHING_TO_REPORT;
    if (list) {
      for (const { kind, fullName } of session.open(input).types()) {
        if (list.includes(kind)) chunks.write(`${kind[0].toUpperCase()}${kind.slice(1)} ${escapeInvisible(fullName)}\n`);
      }
    } else
      report = await session.stream(input, chunks.write, { type, member, il, onProgress, palette: output ? undefined : terminalPalette() });
    chunks.flush();
    return report;
  }

  private async writePdb(input: string, output: OutputFolder | null, onProgress?: OnProgress): Promise<Report> {
    const { session, options } = this;
    if (output === null && !existsSync(input)) throw new OptionError('it is inside another file, so its PDB needs a folder: add -o DIR');
    const { fileName, bytes, ...report } = await session.generatePdb(input, { onProgress });
    const folder = output?.destination ?? dirname(input);
    const key = resolve(folder, fileName).toLowerCase();
    if (this.usedNames.has(key)) throw new OptionError(`an earlier input's PDB is also named ${fileName}; give each its own folder`);
    this.usedNames.add(key);
    const write = async (into: OutputFolder): Promise<void> => into.append(fileName, bytes);
    try {
      await (output ? write(output) : session.writeTo(folder, write, { force: options.force }));
    } catch (error) {
      if (output || !(error instanceof OutputError)) throw error;
      // An application's own PDB must not stand in the way of its dependencies', since `--force` would replace it.
      tell(`${basename(input)}: ${error.message}`);
      this.status = Status.CannotWrite;
    }
    return report;
  }

  /** Two inputs may have one name, in different folders or letter case. */
  private unusedName(wanted: string): string {
    const safe = safeFileName(wanted);
    let name = safe;
    for (let count = 2; this.usedNames.has(name.toLowerCase()); count++) name = `${safe}_${count}`;
    this.usedNames.add(name.toLowerCase());
    return name;
  }

  /** A bar would garble output that reaches the same terminal, by itself or through a pager. */
  private async withProgress<T>(input: string, work: (onProgress?: OnProgress) => Promise<T>): Promise<T> {
    const isShown =
      isWhole(this.options) && (this.options.outputdir !== undefined || this.options.generatePdb || stdout.isFile) && stderr.isTerminal;
    return isShown ? (await import('./progress.ts')).withProgressBar(basename(input), work) : work();
  }

  private refuse(message: string): void {
    tell(message);
    this.status = Status.BadInput;
  }

  private tellOf(report: Report): void {
    const { failures, notes } = report;
    for (const note of notes) if (!this.toldNotes.has(note)) tell(`note: ${note}`);
    for (const note of notes) this.toldNotes.add(note);
    for (const advice of adviceOnMissing(this.toldMissing.add(report))) tell(`warning: ${advice}`);
    for (const { member, reason } of failures.slice(0, MAX_FAILURES_TOLD)) tell(`could not decompile ${member}: ${reason}`);
    if (failures.length > MAX_FAILURES_TOLD)
      tell(`could not decompile ${failures.length - MAX_FAILURES_TOLD} more, each marked in the output`);
    if (failures.length > 0 && this.status === Status.Fine) this.status = Status.Incomplete;
  }
}

/** A listener for each part of a whole, which counts by its size. */
function splitProgress(sizes: readonly number[], onProgress: OnProgress): OnProgress[] {
  const total = sizes.reduce((sum, size) => sum + size, 1);
  let done = 0;
  return sizes.map((size) => {
    let last = 0;
    return (fraction) => {
      done += (fraction - last) * size;
      last = fraction;
      onProgress(done / total);
    };
  });
}

function isWhole({ list, type, member }: DecompileOptions): boolean {
  return list === undefined && type === undefined && member === undefined;
}

function workloadOf(options: DecompileOptions, input: string): number {
  if (options.list) return Workload.List;
  if (options.ilcode) return Workload.Il;
  if (!isWhole(options)) return Workload.Part;
  const doublings = Math.floor(Math.log2(1 + sizeOf(input) / SIZE_CLASSES.smallest));
  const kind = options.generatePdb ? Workload.Pdb : options.project ? Workload.Project : Workload.Text;
  return kind | (Workload.Size << Math.min(doublings, SIZE_CLASSES.count - 1));
}

function checkOptions({ project, outputdir, regenerate }: DecompileOptions): void {
  if (regenerate && !project) throw new OptionError('--regenerate needs -p');
  if (project && outputdir === undefined) throw new OptionError('-p needs an output folder: add -o DIR');
  if (outputdir === '') throw new OptionError('the output folder has an empty name');
}

export async function decompile(paths: readonly string[], options: DecompileOptions): Promise<Outcome> {
  const { outputdir, force, jobs, referencepath: referencePaths, languageversion: languageVersion } = options;
  checkOptions(options);
  const session = new Session({
    referencePaths,
    pdb: options.pdbFile,
    languageVersion,
    jobs,
    tuneV8: true,
    lowered: options.lowered ?? options.loweredOnly,
    avoided: options.avoided,
    simplify: options.simplify,
    sequencePoints: options.ilSequencePoints,
  });
  const { inputs: located, isComplete } = locateAll(paths, { framework: options.framework, embedded: options.list !== undefined });
  const inputs = located.map(({ path }) => path);
  session.adopt(located);
  if (isWhole(options)) session.prepare(inputs, options.ilcode);
  const command = new DecompileCommand(
    session,
    inputs,
    paths.flatMap((path) => expandWildcards(path)),
    options,
  );
  if (options.notes !== undefined) {
    const noted = options.project ? command.inputs : [...command.inputs, ...command.embedded()];
    await (await import('./follow-notes.ts')).followNotesIn(options.notes, session, noted, { inputsOnly: options.project });
  }
  const onExcluded = (strays: readonly string[]): void => tell(`note: kept out of the build, as no part of this export: ${someOf(strays)}`);
  if (outputdir === undefined) await command.run(null);
  else await interruptibly(session, () => session.writeTo(outputdir, (output) => command.run(output), { force, onExcluded }));
  return { status: isComplete ? command.status : Status.BadInput, workloads: command.workloads };
}

// What search, usages and diff share.

import type { Command } from 'commander';
import { escapeInvisible } from '../csharp/print/literals.ts';
import type { Decompiler } from '../library/decompiler.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import type { LocateOptions } from '../node/locate.ts';
import { Session } from '../node/session.ts';
import { fromEachAssembly } from './inputs.ts';
import { frameworkOption, referencePathOption } from './options.ts';
import { type Outcome, Status, Workload } from './outcome.ts';
import { report, tell } from './terminal.ts';

export const INPUTS = 'assemblies, packages, projects, single-file applications or folders';

export interface SharedOptions {
  readonly json?: boolean;
  readonly notes?: string;
  readonly framework?: string;
  readonly referencepath?: readonly string[];
  readonly jobs?: number;
}

export function addSharedOptions(command: Command, statuses: string): void {
  command
    .option('--json', 'print the answer as JSON')
    .addOption(frameworkOption())
    .addOption(referencePathOption())
    .addHelpText('after', `\nExit status:\n  ${statuses}, 64 misuse, 65 bad input or name not found`);
}

/** The inputs of one run. One that cannot be read is told at once, and decides the exit status. */
export class Exploration {
  readonly session: Session;
  private readonly framework: string | undefined;
  private readonly workload: Workload;
  private readonly notes: string | undefined;
  private inputStatus = Status.Fine;

  constructor({ referencepath, jobs, framework, notes }: SharedOptions, workload: Workload) {
    this.workload = workload;
    this.notes = notes;
    this.session = new Session({ referencePaths: referencepath, jobs, tuneV8: true });
    this.framework = framework;
  }

  get isComplete(): boolean {
    return this.inputStatus === Status.Fine;
  }

  open(paths: readonly string[], options: LocateOptions = {}): Decompiler[] {
    const read = new Map<string, AssemblyFile>();
    const onRead = (file: AssemblyFile): void => void read.set(file.path, file);
    const { results, status } = fromEachAssembly(paths, { framework: this.framework, onRead, ...options }, (input) => {
      const file = read.get(input.path);
      return file ? this.session.openRead(input, file) : this.session.open(input);
    });
    this.inputStatus ||= status;
    return results;
  }

  /** As `open`, for each list of paths, with the names and comments of `--notes`. */
  async openNoted(...sides: readonly (readonly string[])[]): Promise<Decompiler[][]> {
    const opened = sides.map((paths) => this.open(paths));
    return this.notes === undefined ? opened : (await import('./follow-notes.ts')).withNotesIn(this.notes, opened);
  }

  finish(text: string, notes: readonly string[], status: Status): Outcome {
    report(text);
    for (const note of notes) tell(`note: ${note}`);
    return { status: this.inputStatus || status, workloads: this.isComplete ? this.workload : Workload.None };
  }
}

export function textOf(lines: readonly string[]): string {
  return lines.map((line) => `${escapeInvisible(line)}\n`).join('');
}

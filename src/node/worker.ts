import { Engine } from '../library/engine.ts';
import type { Palette } from '../library/highlight.ts';
import type { EngineStyle } from '../library/style.ts';
import type { Piece, Task } from '../library/tasks.ts';
import { openShared, type SharedAssembly } from './files.ts';
import { ReferenceFolders } from './references.ts';
import { NONE_LEFT, NOT_YET, Schedule, type SharedSchedule } from './schedule.ts';
import { FolderWriter, OutputError } from './staging.ts';
import { Tuning } from './tuning.ts';

/** All that a thread needs to join in a job. */
export interface Assignment {
  readonly input: SharedAssembly;
  readonly referencePaths: readonly string[];
  readonly style: EngineStyle;
  readonly palette: Palette | null;
  readonly tasks: readonly Task[];
  /** Where each thread writes the project files that it makes, or null for a stream. */
  readonly folder: string | null;
  readonly schedule: SharedSchedule;
}

export type Reply = { readonly task: number; readonly piece: Piece } | { readonly outputError: string };

/** A project file is written on the spot, and its text goes no further. */
export function deliver(task: Task, piece: Piece, writer: FolderWriter | null): Piece {
  if (writer === null || piece.text === '') return piece;
  writer.write(task.path, piece.text);
  return { ...piece, text: '' };
}

/** The life of a worker thread. */
export function serve(): void {
  const { parentPort, threadId, workerData } = process.getBuiltinModule('node:worker_threads');
  new Tuning(workerData).noteLoaded();
  let references: ReferenceFolders | undefined;
  const reply = (message: Reply): void => parentPort?.postMessage(message);

  const engineFor = ({ input, referencePaths, style }: Assignment): Engine => {
    const file = openShared(input);
    references ??= new ReferenceFolders(referencePaths);
    return new Engine(file, references.resolverFor(file), style);
  };
  parentPort?.on('message', (assignment: Assignment) => {
    const { tasks, palette, folder } = assignment;
    const schedule = new Schedule(assignment.schedule, threadId);
    const writer = folder === null ? null : new FolderWriter(folder);
    let engine: Engine | undefined;
    try {
      for (let task = schedule.take(); task !== NONE_LEFT; task = schedule.take()) {
        if (task === NOT_YET) schedule.waitForReader();
        else {
          engine ??= engineFor(assignment);
          reply({ task, piece: deliver(tasks[task], engine.run(tasks[task].work, palette), writer) });
        }
      }
    } catch (error) {
      if (!(error instanceof OutputError)) throw error;
      reply({ outputError: error.message });
    }
  });
}

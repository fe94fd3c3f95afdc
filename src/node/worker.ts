import { Engine } from '../library/engine.ts';
import type { Palette } from '../library/highlight.ts';
import type { EngineStyle } from '../library/style.ts';
import type { Piece, Task } from '../library/tasks.ts';
import { openShared, type SharedAssembly } from './files.ts';
import { ReferenceFolders } from './references.ts';
import { Agenda, NONE_LEFT, NOT_YET, Schedule, type SharedSchedule } from './schedule.ts';
import { FolderWriter, OutputError } from './staging.ts';
import { Tuning } from './tuning.ts';

/** All that a thread needs to join in a job. */
export interface Assignment {
  readonly id: number;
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

export interface Message {
  /** That of the assignment. */
  readonly id: number;
  readonly reply: Reply;
}

/** A project file is written on the spot, and its text goes no further. */
export function deliver(task: Task, piece: Piece, writer: FolderWriter | null): Piece {
  if (writer === null || piece.text === '') return piece;
  writer.write(task.path, piece.text);
  return { ...piece, text: '' };
}

/** The life of a worker thread. */
export function serve(): void {
  const { parentPort, receiveMessageOnPort, threadId, workerData } = process.getBuiltinModule('node:worker_threads');
  if (parentPort === null) return;
  new Tuning(workerData).noteLoaded();
  const agenda = new Agenda<{ readonly assignment: Assignment; readonly schedule: Schedule }>();
  let references: ReferenceFolders | undefined;

  const engineFor = ({ input, referencePaths, style }: Assignment): Engine => {
    const file = openShared(input);
    references ??= new ReferenceFolders(referencePaths);
    return new Engine(file, references.resolverFor(file), style);
  };
  const work = (assignment: Assignment, schedule: Schedule): void => {
    const { id, tasks, palette, folder } = assignment;
    const send = (reply: Reply): void => parentPort.postMessage({ id, reply } satisfies Message);
    const writer = folder === null ? null : new FolderWriter(folder);
    let engine: Engine | undefined;
    try {
      for (let task = schedule.take(); task !== NONE_LEFT; task = schedule.take()) {
        if (task === NOT_YET) schedule.waitForReader();
        else {
          engine ??= engineFor(assignment);
          const group = schedule.takeGroup(task, tasks);
          const works = group.map((number) => tasks[number].work);
          for (const [i, piece] of engine.runTogether(works, palette).entries())
            send({ task: group[i], piece: deliver(tasks[group[i]], piece, writer) });
        }
      }
    } catch (error) {
      if (!(error instanceof OutputError)) throw error;
      send({ outputError: error.message });
      schedule.abandon();
    }
  };
  const accept = (assignment: Assignment): void => agenda.add({ assignment, schedule: new Schedule(assignment.schedule, threadId) });

  parentPort.on('message', (first: Assignment) => {
    accept(first);
    for (;;) {
      for (let next = receiveMessageOnPort(parentPort); next; next = receiveMessageOnPort(parentPort)) accept(next.message);
      const job = agenda.current();
      if (job === undefined) return;
      work(job.assignment, job.schedule);
    }
  });
}

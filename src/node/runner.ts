import type { Job } from '../library/jobs.ts';
import type { Piece, Task } from '../library/tasks.ts';
import { share } from './files.ts';
import type { Pool, PoolListener } from './pool.ts';
import { plan, Schedule } from './schedule.ts';
import { FolderWriter, OutputError } from './staging.ts';
import { type Assignment, deliver, type Reply } from './worker.ts';

const MAIN_THREAD = -1;
/** How long the main thread works before it looks at messages and signals. */
const SLICE_MS = 25;

export interface RunSetup {
  readonly referencePaths: readonly string[];
  readonly pool: Pool;
  /** Redoes, on a worker's deep stack, what overflowed the main thread's. Null in such a second run. */
  readonly spare: Pool | null;
  readonly folder: string | null;
  readonly onProgress?: (fraction: number) => void;
}

function hasOverflowed(piece: Piece): boolean {
  return piece.failures.some(({ reason }) => reason.includes('Maximum call stack size exceeded'));
}

/** Runs tasks on the pool and on this thread, and gives their pieces in order. */
export class Runner implements PoolListener {
  private readonly job: Job;
  private readonly tasks: readonly Task[];
  private readonly setup: RunSetup;
  private readonly assignment: Assignment;
  private readonly schedule: Schedule;
  private readonly writer: FolderWriter | null;
  private readonly ready = new Map<number, Piece>();
  private readonly lost = new Map<number, string>();
  private readonly totalWeight: number;
  private doneWeight = 0;
  private next = 0;
  private error: Error | null = null;
  private wake: (() => void) | null = null;

  constructor(job: Job, tasks: readonly Task[], setup: RunSetup) {
    const { system, style } = job.engine;
    const { referencePaths, folder } = setup;
    const schedule = plan(tasks, folder === null);
    this.job = job;
    this.tasks = tasks;
    this.setup = setup;
    this.assignment = { input: share(system.main.file), referencePaths, style, palette: job.palette, tasks, folder, schedule };
    this.schedule = new Schedule(schedule, MAIN_THREAD);
    this.writer = folder === null ? null : new FolderWriter(folder);
    this.totalWeight = tasks.reduce((sum, task) => sum + task.weight, 0);
  }

  /** Work stops a little ahead of `use`, for as long as that takes. */
  async run(use: (task: Task, piece: Piece) => void | Promise<void>): Promise<void> {
    const { pool } = this.setup;
    pool.begin(this.assignment, this);
    try {
      while (this.next < this.tasks.length) {
        if (this.error) throw this.error;
        const piece = this.ready.get(this.next) ?? this.pieceForLost(this.next);
        if (piece) {
          await use(this.tasks[this.next], piece);
          this.ready.delete(this.next++);
          this.schedule.markRead(this.next);
        } else if (await this.workForASlice()) await new Promise(setImmediate);
        else await this.news();
      }
      pool.end();
    } catch (error) {
      await pool.stop();
      throw error;
    }
  }

  onReply(reply: Reply): void {
    if ('outputError' in reply) this.error ??= new OutputError(reply.outputError);
    else this.finish(reply.task, reply.piece);
    this.wake?.();
  }

  onDeath(thread: number, reason: string): boolean {
    const owned = this.tasks.flatMap((_, task) => (this.schedule.ownerOf(task) === thread ? task : []));
    for (const task of owned) if (task >= this.next && !this.ready.has(task)) this.lost.set(task, reason);
    this.wake?.();
    return owned.length > 0;
  }

  private news(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }

  private pieceForLost(task: number): Piece | null {
    const reason = this.lost.get(task);
    if (reason === undefined) return null;
    this.doneWeight += this.tasks[task].weight;
    return deliver(this.tasks[task], this.job.engine.failed(this.tasks[task].work, `a worker thread died: ${reason}`), this.writer);
  }

  private finish(task: number, piece: Piece): void {
    this.ready.set(task, piece);
    this.doneWeight += this.tasks[task].weight;
    this.setup.onProgress?.(this.doneWeight / this.totalWeight);
  }

  /** Returns whether there was anything to take. */
  private async workForASlice(): Promise<boolean> {
    const { job, setup } = this;
    if (setup.spare === null && setup.pool.size > 0) return false;
    const deadline = Date.now() + SLICE_MS;
    let number = this.schedule.take();
    if (number < 0) return false;
    while (number >= 0) {
      const task = this.tasks[number];
      let piece = job.engine.run(task.work, job.palette);
      if (setup.spare !== null && hasOverflowed(piece)) {
        setup.spare.grow(1);
        await new Runner(job, [task], { ...setup, pool: setup.spare, spare: null, folder: null, onProgress: undefined }).run((_, again) => {
          piece = again;
        });
      }
      this.finish(number, deliver(task, piece, this.writer));
      number = Date.now() < deadline ? this.schedule.take() : -1;
    }
    return true;
  }
}

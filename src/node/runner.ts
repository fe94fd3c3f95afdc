import type { Job } from '../library/jobs.ts';
import type { Piece, Task } from '../library/tasks.ts';
import { share } from './files.ts';
import type { Pool, PoolListener } from './pool.ts';
import { plan, Schedule } from './schedule.ts';
import { FolderWriter, OutputError } from './staging.ts';
import { endsWithin } from './time-limit.ts';
import { type Assignment, deliver, type Reply } from './worker.ts';

const MAIN_THREAD = -1;
/** How long the main thread works before it looks at messages and signals. */
const SLICE_MS = 25;
/** How much text it makes before it passes that on. Text that waits for longer ends up in the old generation. */
const SLICE_LENGTH = 1 << 17;
/** How long it stays in one task before it hands that to a worker. Signal handlers wait for as long. */
const PATIENCE_MS = { withSignalHandlers: 3000, otherwise: 30_000 };
/** When no task has ended for this long, those that the workers hold are given up. */
const STALL_MINUTES = 5;

export interface RunSetup {
  readonly referencePaths: readonly string[];
  readonly pool: Pool;
  /** Redoes, on a worker, what overflowed the main thread's stack or kept it too long. Null in such a second run. */
  readonly spare: Pool | null;
  readonly folder: string | null;
  readonly onProgress?: (fraction: number) => void;
}

function hasOverflowed(piece: Piece): boolean {
  return piece.failures.some(({ reason }) => reason.includes('Maximum call stack size exceeded'));
}

/** Runs tasks on the pool and on this thread, and gives their pieces in order. */
export class Runner implements PoolListener {
  readonly schedule: Schedule;
  private readonly job: Job;
  private readonly tasks: readonly Task[];
  private readonly setup: RunSetup;
  private readonly assignment: Omit<Assignment, 'id'>;
  private readonly writer: FolderWriter | null;
  private readonly ready = new Map<number, Piece>();
  private readonly lost = new Map<number, string>();
  /** Tasks that were lost together. Each is tried again alone, so that one type cannot cost the others. */
  private readonly lostTogether = new Set<number>();
  private readonly totalWeight: number;
  private doneWeight = 0;
  private next = 0;
  private error: Error | null = null;
  private wake: (() => void) | null = null;

  constructor(job: Job, tasks: readonly Task[], setup: RunSetup) {
    const { system, style } = job.engine;
    const { referencePaths, folder } = setup;
    const schedule = plan(tasks, folder === null, setup.pool.size === 0);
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
    const { pool, spare } = this.setup;
    const id = pool.begin(this.assignment, this);
    try {
      this.job.anticipate();
      while (this.next < this.tasks.length) {
        if (this.error) throw this.error;
        if (spare !== null && this.lostTogether.delete(this.next)) await this.redoOnWorker(this.next, spare);
        const piece = this.ready.get(this.next) ?? this.pieceForLost(this.next);
        if (piece) {
          await use(this.tasks[this.next], piece);
          this.ready.delete(this.next++);
          this.schedule.markRead(this.next);
        } else if (await this.workForASlice()) await new Promise(setImmediate);
        else await this.news();
      }
    } catch (error) {
      await this.giveUp(error);
      throw error;
    } finally {
      pool.end(id);
    }
  }

  onTurn(): void {
    this.wake?.();
  }

  onReply(reply: Reply): void {
    if ('outputError' in reply) this.error ??= new OutputError(reply.outputError);
    else this.finish(reply.task, reply.piece);
    this.wake?.();
  }

  onDeath(thread: number, reason: string): boolean {
    const owned = this.tasksOf(thread);
    const open = owned.filter((task) => this.isOpen(task));
    for (const task of open) {
      this.lost.set(task, reason);
      if (open.length > 1) this.lostTogether.add(task);
    }
    this.wake?.();
    return owned.length > 0;
  }

  /** Once this resolves, no thread writes for the job any more. What is wrong with one input spares the jobs of others. */
  private async giveUp(error: unknown): Promise<void> {
    const { pool } = this.setup;
    this.schedule.abandon();
    if (pool.hasSeveralJobs && !(error instanceof OutputError)) {
      const isUnderWay = (_: Task, task: number): boolean =>
        this.isOpen(task) && !this.lost.has(task) && this.schedule.ownerOf(task) !== MAIN_THREAD;
      pool.passTurn();
      while (this.error === null && this.tasks.some(isUnderWay)) await this.news();
      if (this.error === null) return;
    }
    await pool.stop();
  }

  private tasksOf(thread: number): number[] {
    return this.tasks.flatMap((_, task) => (this.schedule.ownerOf(task) === thread ? task : []));
  }

  private isOpen(task: number): boolean {
    return task >= this.next && !this.ready.has(task);
  }

  private async news(): Promise<void> {
    const isStuck = (thread: number): boolean => this.tasksOf(thread).some((task) => this.isOpen(task));
    const stall = setTimeout(() => this.setup.pool.dismiss(isStuck, `it was stuck for ${STALL_MINUTES} minutes`), STALL_MINUTES * 60_000);
    await new Promise<void>((resolve) => {
      this.wake = resolve;
    });
    clearTimeout(stall);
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
    if (setup.spare === null) return this.giveUpWithoutWorker();
    if (setup.pool.passTurn() !== this) return false;
    const deadline = Date.now() + SLICE_MS;
    let length = 0;
    let number = this.schedule.take();
    if (number < 0) return false;
    const patience = process.listenerCount('SIGINT') > 0 ? PATIENCE_MS.withSignalHandlers : PATIENCE_MS.otherwise;
    const hasEnded = endsWithin(patience, () => {
      while (number >= 0) {
        const group = this.schedule.takeGroup(number, this.tasks);
        const works = group.map((task) => this.tasks[task].work);
        for (const [i, piece] of job.engine.runTogether(works, job.palette).entries()) {
          if (hasOverflowed(piece)) return;
          this.finish(group[i], deliver(this.tasks[group[i]], piece, this.writer));
          if (this.writer === null) length += piece.text.length;
        }
        number = Date.now() < deadline && length < SLICE_LENGTH ? this.schedule.take() : -1;
      }
    });
    if (!hasEnded) job.engine.restart();
    if (number >= 0) for (const task of this.tasksOf(MAIN_THREAD)) if (this.isOpen(task)) await this.redoOnWorker(task, setup.spare);
    return true;
  }

  /** A second run is the worker's alone. Returns whether that could not start, and so the task is lost. */
  private giveUpWithoutWorker(): boolean {
    const number = this.setup.pool.size > 0 ? -1 : this.schedule.take();
    if (number >= 0) this.lost.set(number, 'it could not be started');
    return number >= 0;
  }

  private async redoOnWorker(number: number, spare: Pool): Promise<void> {
    // A signal that came meanwhile is heard first.
    await new Promise(setImmediate);
    if (this.error) return;
    spare.grow(1);
    const again = new Runner(this.job, [this.tasks[number]], {
      ...this.setup,
      pool: spare,
      spare: null,
      folder: null,
      onProgress: undefined,
    });
    await again.run((task, piece) => this.finish(number, deliver(task, piece, this.writer)));
  }
}

// Runs jobs side by side, so that each thread can keep to an assembly of its own, and yet gives each job its pieces in its turn.

import type { Job } from '../library/jobs.ts';
import type { Piece, Task } from '../library/tasks.ts';

export interface Threads {
  /** How many jobs may be under way at once. */
  width(): number;
  run(job: Job, use: (task: Task, piece: Piece) => void): Promise<void>;
  /** Ends every job that is under way. */
  stop(): Promise<unknown>;
}

class Started {
  /** Settles once it has no tasks left. */
  readonly ended: Promise<unknown>;
  private readonly job: Job;
  private readonly done: Promise<void>;
  /** Null once its turn has come. */
  private held: (readonly [Task, Piece])[] | null = [];

  constructor(job: Job, threads: Threads) {
    this.job = job;
    this.done = threads.run(job, (task, piece) => (this.held === null ? job.accept(task, piece) : this.held.push([task, piece])));
    this.ended = this.done.catch(() => undefined);
  }

  async takeTurn(): Promise<void> {
    for (const [task, piece] of this.held ?? []) this.job.accept(task, piece);
    this.held = null;
    await this.done;
    this.job.finish();
  }
}

/** For jobs that have no output. An error comes in its turn too, whether from a job or from making one, and ends the rest. */
export async function runInOrder(jobs: Iterable<Job>, threads: Threads): Promise<void> {
  const started: Started[] = [];
  const finishFirst = async (): Promise<void> => {
    await started[0].takeTurn();
    started.shift();
  };
  const finishAll = async (): Promise<void> => {
    while (started.length > 0) await finishFirst();
  };
  const waiting = jobs[Symbol.iterator]();
  const nextJob = async (): Promise<Job | undefined> => {
    try {
      return waiting.next().value;
    } catch (error) {
      await finishAll();
      throw error;
    }
  };
  try {
    for (let job = await nextJob(); job !== undefined; job = await nextJob()) {
      started.push(new Started(job, threads));
      if (started.length >= threads.width()) await finishFirst();
    }
    await finishAll();
  } catch (error) {
    await threads.stop();
    await Promise.all(started.map(({ ended }) => ended));
    throw error;
  }
}

import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { reasonOf } from '../library/errors.ts';
import { Tuning } from './tuning.ts';
import type { Assignment, Reply } from './worker.ts';

/** Far deeper than the main thread's, for the longest expressions and the deepest nesting. */
const STACK_MB = 200;
const YOUNG_GENERATION_MB = 48;

export interface PoolListener {
  onReply(reply: Reply): void;
  /** Returns whether the thread had got as far as taking a task, and so is worth replacing. */
  onDeath(thread: number, reason: string): boolean;
}

/** Worker threads that outlive any one job. They keep the process alive only while there is a job. */
export class Pool {
  readonly tuning = new Tuning();
  private readonly workers = new Set<Worker>();
  private readonly causesOfDeath = new WeakMap<Worker, string>();
  private stopped: Promise<unknown> = Promise.resolve();
  private current: { readonly assignment: Assignment; readonly listener: PoolListener } | null = null;

  get size(): number {
    return this.workers.size;
  }

  grow(size: number): void {
    while (this.workers.size < size) this.spawn();
  }

  begin(assignment: Assignment, listener: PoolListener): void {
    this.current = { assignment, listener };
    for (const worker of this.workers) this.assign(worker);
  }

  end(): void {
    this.current = null;
    for (const worker of this.workers) worker.unref();
  }

  /** Ends the threads, and with them any job. Once this resolves, none of them writes any more. */
  stop(): Promise<unknown> {
    this.stopped = Promise.all([this.stopped, ...Array.from(this.workers, (worker) => worker.terminate())]);
    this.workers.clear();
    this.current?.listener.onReply({ outputError: 'the job was stopped' });
    this.current = null;
    return this.stopped;
  }

  /** Ends some threads, which the job hears of as deaths. */
  dismiss(isChosen: (thread: number) => boolean, reason: string): void {
    for (const worker of this.workers) {
      if (!isChosen(worker.threadId)) continue;
      this.causesOfDeath.set(worker, reason);
      void worker.terminate();
    }
  }

  private assign(worker: Worker): void {
    if (this.current === null) worker.unref();
    else {
      worker.ref();
      worker.postMessage(this.current.assignment);
    }
  }

  private spawn(): void {
    // Loaded only now, since a small job has no use for the streams that come with it.
    const threads = process.getBuiltinModule('node:worker_threads');
    const resourceLimits = { stackSizeMb: STACK_MB, maxYoungGenerationSizeMb: YOUNG_GENERATION_MB };
    const workerData = this.tuning.shared;
    this.tuning.expectWorker();
    // Workers print nothing, and joining their streams to ours would cost start-up time.
    const worker = new threads.Worker(join(import.meta.dirname, 'worker.cjs'), { resourceLimits, workerData, stdout: true, stderr: true });
    const { threadId } = worker;
    worker.on('message', (reply: Reply) => this.workers.has(worker) && this.current?.listener.onReply(reply));
    worker.on('error', (error) => this.causesOfDeath.set(worker, reasonOf(error)));
    worker.on('exit', () => {
      const reason = this.causesOfDeath.get(worker) ?? 'it exited';
      if (this.workers.delete(worker) && this.current?.listener.onDeath(threadId, reason)) this.spawn();
    });
    this.workers.add(worker);
    this.assign(worker);
  }
}

import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { reasonOf } from '../library/errors.ts';
import { Agenda, type Schedule } from './schedule.ts';
import { Tuning } from './tuning.ts';
import type { Assignment, Message, Reply } from './worker.ts';

/** Far deeper than the main thread's, for the longest expressions and the deepest nesting. */
const STACK_MB = 200;
const YOUNG_GENERATION_MB = 24;

export interface PoolListener {
  /** The calling thread's view. */
  readonly schedule: Schedule;
  /** Told when the calling thread is free to work on its job. */
  onTurn(): void;
  onReply(reply: Reply): void;
  /** Returns whether the thread had got as far as taking a task, and so is worth replacing. */
  onDeath(thread: number, reason: string): boolean;
}

/** Worker threads that outlive any one job. They keep the process alive only while there are jobs. */
export class Pool {
  readonly tuning = new Tuning();
  private readonly workers = new Set<Worker>();
  private readonly causesOfDeath = new WeakMap<Worker, string>();
  private stopped: Promise<unknown> = Promise.resolve();
  private readonly jobs = new Map<number, { readonly assignment: Assignment; readonly listener: PoolListener }>();
  private readonly agenda = new Agenda<PoolListener>();
  private lastId = 0;

  get size(): number {
    return this.workers.size;
  }

  grow(size: number): void {
    while (this.workers.size < size) this.spawn();
  }

  /** Returns the id that `end` takes. */
  begin(work: Omit<Assignment, 'id'>, listener: PoolListener): number {
    const assignment = { ...work, id: ++this.lastId };
    this.jobs.set(assignment.id, { assignment, listener });
    this.agenda.add(listener);
    for (const worker of this.workers) this.assign(worker, assignment);
    return assignment.id;
  }

  end(id: number): void {
    this.jobs.delete(id);
    if (this.jobs.size === 0) for (const worker of this.workers) worker.unref();
    this.passTurn();
  }

  get hasSeveralJobs(): boolean {
    return this.jobs.size > 1;
  }

  /** Tells the job that the calling thread should work on, and returns it. */
  passTurn(): PoolListener | undefined {
    const listener = this.agenda.current();
    listener?.onTurn();
    return listener;
  }

  /** Ends the threads, and with them all jobs. Once this resolves, none of them writes any more. */
  stop(): Promise<unknown> {
    this.stopped = Promise.all([this.stopped, ...Array.from(this.workers, (worker) => worker.terminate())]);
    this.workers.clear();
    for (const { listener } of this.jobs.values()) listener.onReply({ outputError: 'the job was stopped' });
    this.jobs.clear();
    return this.stopped;
  }

  /** Ends some threads, which the jobs hear of as deaths. */
  dismiss(isChosen: (thread: number) => boolean, reason: string): void {
    for (const worker of this.workers) {
      if (!isChosen(worker.threadId)) continue;
      this.causesOfDeath.set(worker, reason);
      void worker.terminate();
    }
  }

  private assign(worker: Worker, assignment: Assignment): void {
    worker.ref();
    worker.postMessage(assignment);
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
    worker.on('message', ({ id, reply }: Message) => this.workers.has(worker) && this.jobs.get(id)?.listener.onReply(reply));
    worker.on('error', (error) => this.causesOfDeath.set(worker, reasonOf(error)));
    worker.on('exit', () => {
      const reason = this.causesOfDeath.get(worker) ?? 'it exited';
      if (!this.workers.delete(worker)) return;
      if (Array.from(this.jobs.values(), ({ listener }) => listener.onDeath(threadId, reason)).includes(true)) this.spawn();
    });
    this.workers.add(worker);
    worker.unref();
    for (const { assignment } of this.jobs.values()) this.assign(worker, assignment);
  }
}

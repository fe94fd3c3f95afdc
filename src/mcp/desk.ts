// The server's own thread only passes calls on, so it is always free to answer a ping or to hear that a call is cancelled.
// The work is done on a thread that keeps the inputs open, and that is ended if the call that it is busy with is cancelled.

import { join } from 'node:path';
import { SHARE_ENV, Worker } from 'node:worker_threads';
import { reasonOf } from '../library/errors.ts';
import type { SessionOptions } from '../node/session.ts';
import type { Answer } from './explorer.ts';
import type { Requests } from './server.ts';

export interface Call<Name extends keyof Requests = keyof Requests> {
  readonly tool: Name;
  readonly request: Requests[Name];
}

export interface ExplorerOptions extends SessionOptions {
  /** The path of the notes file. */
  readonly notes?: string;
}

/** Tells the thread from those that only decompile. */
export interface ExplorerData {
  readonly explorer: ExplorerOptions;
}

const STACK_MB = 200;
const CANCELLED: Answer = { text: 'the call was cancelled\n', isError: true };

export class Desk {
  private readonly options: ExplorerOptions;
  private worker: Worker | null = null;
  private queue: Promise<unknown> = Promise.resolve();
  private settle: ((answer: Answer) => void) | null = null;

  /** The thread starts at once, and loads while the client is greeted. */
  constructor(options: ExplorerOptions) {
    this.options = options;
    this.start();
  }

  get hasNotes(): boolean {
    return this.options.notes !== undefined;
  }

  /** One at a time, in order. Never rejects: what went wrong is the answer. */
  answer(call: Call, signal: AbortSignal): Promise<Answer> {
    const answered = this.queue.then(() => (signal.aborted ? CANCELLED : this.ask(call, signal)));
    this.queue = answered;
    return answered;
  }

  private async ask(call: Call, signal: AbortSignal): Promise<Answer> {
    const worker = this.worker ?? this.start();
    const cancel = (): void => this.lose(worker, CANCELLED);
    signal.addEventListener('abort', cancel);
    worker.ref();
    worker.postMessage(call);
    const answer = await new Promise<Answer>((resolve) => {
      this.settle = resolve;
    });
    signal.removeEventListener('abort', cancel);
    worker.unref();
    return answer;
  }

  /** The threads that it started end with it. */
  private lose(worker: Worker, answer: Answer): void {
    if (this.worker !== worker) return;
    this.worker = null;
    void worker.terminate();
    this.settle?.(answer);
  }

  private start(): Worker {
    const workerData: ExplorerData = { explorer: this.options };
    // Standard output carries the protocol, so the thread's is not joined to it.
    const options = { workerData, env: SHARE_ENV, resourceLimits: { stackSizeMb: STACK_MB }, stdout: true, stderr: true } as const;
    const worker = new Worker(join(import.meta.dirname, 'worker.cjs'), options);
    const fail = (reason: string): void => this.lose(worker, { text: `the work failed: ${reason}\n`, isError: true });
    worker.on('message', (answer: Answer) => this.worker === worker && this.settle?.(answer));
    worker.on('error', (error) => fail(reasonOf(error)));
    worker.on('exit', () => fail('its thread ended'));
    worker.unref();
    this.worker = worker;
    return worker;
  }
}

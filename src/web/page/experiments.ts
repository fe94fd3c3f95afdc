// The playground's workers. One reads lambdas and another calls them, so that a call that does not end holds up nothing else.

import type { Playground } from '../engine/playground.ts';
import { Connection, type Remote } from '../rpc.ts';
import { STOPPED } from './engine.ts';

const LIMIT_SECONDS = 5;

class Bench {
  private worker: Promise<Connection<Playground>> | null = null;

  /** Work that is no longer wanted, or that takes too long, costs the worker. The next starts another. */
  async run<T>(signal: AbortSignal, work: (playground: Remote<Playground>) => Promise<T>): Promise<T | null> {
    const worker = await this.prepare();
    if (signal.aborted) return null;
    const stop = (reason: string): void => {
      worker.stop(reason);
      this.worker = null;
    };
    const timer = setTimeout(() => stop(`It was stopped after ${LIMIT_SECONDS} seconds.`), LIMIT_SECONDS * 1000);
    const abandon = (): void => stop(STOPPED);
    signal.addEventListener('abort', abandon);
    return work(worker.remote).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abandon);
    });
  }

  /** Loads .NET's API, which does not count against the limit. */
  private prepare(): Promise<Connection<Playground>> {
    if (this.worker) return this.worker;
    const worker = new Connection<Playground>('playground.js');
    const fail = (error: unknown): never => {
      worker.stop(STOPPED);
      this.worker = null;
      throw error;
    };
    this.worker = worker.remote.prepare().then(() => worker, fail);
    return this.worker;
  }
}

export const reader = new Bench();
export const caller = new Bench();

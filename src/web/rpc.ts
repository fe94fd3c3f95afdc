// Calls from the page to a worker's methods.

import { reasonOf } from '../library/errors.ts';
import { SERVER_GONE } from './served.ts';

interface Request {
  readonly id: number;
  readonly method: string;
  readonly args: readonly unknown[];
}

interface Reply {
  readonly id: number;
  readonly value?: unknown;
  readonly error?: string;
  readonly progress?: number;
}

export type Progress = (fraction: number) => void;

export type Remote<T> = {
  readonly [K in keyof T]: T[K] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never;
};

/** Stands for a `Progress` argument on its way to the worker. */
const PROGRESS = '\0progress';

/** `check` is called after each method, and may throw in place of its answer. */
export function expose(methods: object, check?: () => void): void {
  addEventListener('message', async ({ data: { id, method, args } }: MessageEvent<Request>) => {
    const report: Progress = (progress) => postMessage({ id, progress } satisfies Reply);
    try {
      const given = args.map((arg) => (arg === PROGRESS ? report : arg));
      const answer = async (): Promise<unknown> => Reflect.apply(Reflect.get(methods, method), methods, given);
      postMessage({ id, value: await answer().finally(check) } satisfies Reply);
    } catch (error) {
      postMessage({ id, error: reasonOf(error) } satisfies Reply);
    }
  });
}

export class Connection<T> {
  readonly remote: Remote<T>;
  private readonly worker: Worker;
  private readonly waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void; onProgress?: Progress }>();
  private nextId = 0;
  private stopped: Error | null = null;

  constructor(url: string, name = '') {
    this.worker = new Worker(url, { type: 'module', name });
    this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.receive(data);
    this.worker.onerror = (event) => this.stop(event.message || `${url} could not be loaded. ${SERVER_GONE}`);
    const get = (_: object, method: string) => this.call.bind(this, method);
    this.remote = new Proxy({}, { get }) as Remote<T>;
  }

  /** Ends the worker, whatever it is doing. Calls fail with this reason from now on. */
  stop(reason: string): void {
    this.worker.terminate();
    this.stopped = new Error(reason);
    for (const { reject } of this.waiting.values()) reject(this.stopped);
    this.waiting.clear();
  }

  private call(method: string, ...args: unknown[]): Promise<unknown> {
    if (this.stopped) return Promise.reject(this.stopped);
    const id = this.nextId++;
    const onProgress = args.find((arg): arg is Progress => typeof arg === 'function');
    this.worker.postMessage({ id, method, args: args.map((arg) => (typeof arg === 'function' ? PROGRESS : arg)) } satisfies Request);
    return new Promise((resolve, reject) => this.waiting.set(id, { resolve, reject, onProgress }));
  }

  private receive({ id, value, error, progress }: Reply): void {
    const caller = this.waiting.get(id);
    if (progress === undefined) this.waiting.delete(id);
    if (progress !== undefined) caller?.onProgress?.(progress);
    else if (error !== undefined) caller?.reject(new Error(error));
    else caller?.resolve(value);
  }
}

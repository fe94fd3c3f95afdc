// The page's workers. One answers at once; long work goes to others, which can be stopped.

import type { Service } from '../engine/service.ts';
import type { Drop } from '../model.ts';
import { Connection, type Remote } from '../rpc.ts';
import { serverKey } from './server-key.ts';
import { current } from './store.ts';

const ENGINE_URL = 'engine.js';
export const KEY = serverKey();

export const engine = new Connection<Service>(ENGINE_URL, KEY).remote;

let drops: readonly Drop[] = [];

/** Those that `engine` has open. The list is replaced, and never changed. */
export function openDrops(): readonly Drop[] {
  return drops;
}

export function setOpenDrops(open: readonly Drop[]): void {
  drops = open;
}

export const STOPPED = 'stopped';

/** A worker with the same assemblies, for one piece of work at a time. */
export class Sideline {
  private connection: Connection<Service> | null = null;
  private opened: readonly Drop[] = [];
  private isBusy = false;

  /** Stops the work before it, if that is not done. */
  async run<T>(work: (service: Remote<Service>) => Promise<T>): Promise<T> {
    if (this.isBusy || drops !== this.opened) this.stop();
    const isNew = this.connection === null;
    const connection = this.connection ?? new Connection<Service>(ENGINE_URL, KEY);
    [this.connection, this.opened, this.isBusy] = [connection, drops, true];
    try {
      if (isNew) await this.open(connection);
      return await work(connection.remote);
    } finally {
      if (this.connection === connection) this.isBusy = false;
    }
  }

  private async open(connection: Connection<Service>): Promise<void> {
    const { opened } = this;
    try {
      if (current().assemblies?.some(({ drop }) => drop === null)) await connection.remote.openServed();
      await connection.remote.openDrops(opened);
    } catch (error) {
      if (this.connection === connection) this.stop();
      throw error;
    }
  }

  /** Leaves an idle worker for the next piece of work. */
  cancel(): void {
    if (this.isBusy) this.stop();
  }

  stop(): void {
    this.connection?.stop(STOPPED);
    [this.connection, this.isBusy] = [null, false];
  }
}

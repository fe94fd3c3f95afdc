// The page's workers. One answers at once; long work goes to others, which can be stopped.

import type { Service } from '../engine/service.ts';
import type { Drop } from '../model.ts';
import { Connection, type Remote } from '../rpc.ts';
import { serverKey } from './server-key.ts';

const ENGINE_URL = 'engine.js';
const KEY = serverKey();

export const engine = new Connection<Service>(ENGINE_URL, KEY).remote;

/** Those that `engine` has open. */
export const openDrops = new Set<Drop>();

export const STOPPED = 'stopped';

/** A worker with the same assemblies, for one piece of work at a time. */
export class Sideline {
  private connection: Connection<Service> | null = null;
  private opened = '';
  private isBusy = false;

  /** Stops the work before it, if that is not done. */
  async run<T>(work: (service: Remote<Service>) => Promise<T>): Promise<T> {
    const drops = [...openDrops];
    const wanted = drops.map(({ key }) => key).join();
    if (this.isBusy || wanted !== this.opened) this.stop();
    const isNew = this.connection === null;
    const connection = this.connection ?? new Connection<Service>(ENGINE_URL, KEY);
    [this.connection, this.opened, this.isBusy] = [connection, wanted, true];
    try {
      if (isNew) await connection.remote.openServed();
      for (const drop of isNew ? drops : []) await connection.remote.openDrop(drop);
      return await work(connection.remote);
    } finally {
      if (this.connection === connection) this.isBusy = false;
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

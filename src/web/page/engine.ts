// The page's workers. One answers at once; long work goes to others, which can be stopped.

import type { Service } from '../engine/service.ts';
import type { Drop } from '../model.ts';
import { Connection, type Remote } from '../rpc.ts';
import { KEY_HEADER, SERVER_GONE, WRONG_KEY } from '../served.ts';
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

let notes = '';

/** The text of the notes that `engine` follows. */
export function followedNotes(): string {
  return notes;
}

export function setFollowedNotes(text: string): void {
  notes = text;
}

/** A request to `unlower ui`. */
export async function ask(url: string, request?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...request, headers: { [KEY_HEADER]: KEY } }).catch(() => Promise.reject(new Error(SERVER_GONE)));
  if (!response.ok) throw new Error(response.status === 403 ? WRONG_KEY : await response.text());
  return response;
}

export const STOPPED = 'stopped';

/** A worker with the same assemblies, for one piece of work at a time. */
export class Sideline {
  private connection: Connection<Service> | null = null;
  private opened: readonly Drop[] = [];
  private notes = '';
  private isBusy = false;

  /** Stops the work before it, if that is not done. */
  async run<T>(work: (service: Remote<Service>) => Promise<T>): Promise<T> {
    if (this.isBusy || drops !== this.opened || notes !== this.notes) this.stop();
    const isNew = this.connection === null;
    const connection = this.connection ?? new Connection<Service>(ENGINE_URL, KEY);
    [this.connection, this.opened, this.notes, this.isBusy] = [connection, drops, notes, true];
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
      if (this.notes !== '') await connection.remote.followNotes(this.notes);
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

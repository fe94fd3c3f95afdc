// Dropped files are kept in the browser's own storage until they are closed, so that a link to them survives a reload.

import type { Drop } from '../model.ts';

const STORE = 'drops';
let database: Promise<IDBDatabase> | undefined;

function done<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function store(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open('unlower');
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: 'key' });
    database = done(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

/** Oldest first. */
export async function savedDrops(): Promise<Drop[]> {
  return done((await store('readonly')).getAll());
}

/** A request succeeds before anything is written, so full storage shows only in its transaction. */
async function write(change: (drops: IDBObjectStore) => unknown): Promise<void> {
  const drops = await store('readwrite');
  change(drops);
  const { transaction } = drops;
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error);
  });
}

export function saveDrop(drop: Drop): Promise<void> {
  return write((drops) => drops.put(drop));
}

export function forgetDrop(key: number): Promise<void> {
  return write((drops) => drops.delete(key));
}

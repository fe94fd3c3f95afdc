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

export async function saveDrop(drop: Drop): Promise<void> {
  await done((await store('readwrite')).put(drop));
}

export async function forgetDrop(key: number): Promise<void> {
  await done((await store('readwrite')).delete(key));
}

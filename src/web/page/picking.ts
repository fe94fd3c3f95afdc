// Files from the user's disk: those that are picked or dropped, and new builds of those that are open.

import { COMPANION, type Drop, type NamedFile } from '../model.ts';
import { FILE_URL, REBUILT_URL, type RebuiltAssembly } from '../served.ts';
import { ask, openDrops } from './engine.ts';
import { openFiles } from './files.ts';
import { current, notify } from './store.ts';

interface Picked {
  readonly name: string;
  readonly file: File;
  /** Only a drop has one, and only by that can the file be read again after it has changed. */
  readonly entry?: FileSystemFileEntry;
}

/** In a dropped folder: assemblies, and what tells of them. */
const WORTH_READING = /\.((dll|exe|winmd|netmodule|wasm|webcil)(\.br|\.gz)?|pdb|xml|nupkg|blob|manifest)$|(\.dll|\.blob|-store)\.so$/i;
/** They hold an assembly's time stamp or hash, and that of the first file in a package. */
const HEAD_BYTES = 4096;

let watched: { readonly drop: Drop; readonly picked: readonly Picked[] }[] = [];
const offeredBuilds = new Set<string>();

async function openPicked(picked: readonly Picked[]): Promise<void> {
  const drop = await openFiles(picked.map(({ name, file }) => [name, file]));
  if (drop) watched.push({ drop, picked });
}

function fileOf(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}

async function filesUnder(entry: FileSystemEntry): Promise<Picked[]> {
  const name = entry.fullPath.slice(1);
  if (entry.isFile) {
    const own = entry as FileSystemFileEntry;
    return !name.includes('/') || WORTH_READING.test(name) ? [{ name, file: await fileOf(own), entry: own }] : [];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: Picked[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

export function pickFiles(): void {
  document.querySelector<HTMLInputElement>('input[type=file]')?.click();
}

export function openChosen(files: Iterable<File>): Promise<void> {
  return openPicked([...files].map((file) => ({ name: file.name, file })));
}

export async function openDropped({ items, files }: DataTransfer): Promise<void> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.some((entry) => entry.isDirectory)) return openPicked((await Promise.all(entries.map(filesUnder))).flat());
  const entryOf = ({ name }: File): FileSystemFileEntry => entries.find((entry) => entry.name === name) as FileSystemFileEntry;
  return openPicked([...files].map((file) => ({ name: file.name, file, entry: entryOf(file) })));
}

function offer(names: readonly string[], open: () => Promise<unknown> | undefined): void {
  const action = { label: 'Open the new build too', run: () => open()?.catch(notify) };
  notify(`Changed on disk: ${names.join(', ')}. The page keeps to the build that was opened.`, action);
}

/** Chromium refuses to read a file that has changed, and Firefox gives the new bytes. */
async function hasChanged(file: File, kept: Blob): Promise<boolean> {
  const headOf = async (blob: Blob): Promise<string> => new Uint8Array(await blob.slice(0, HEAD_BYTES).arrayBuffer()).join();
  return (await headOf(file).catch(() => null)) !== (await headOf(kept));
}

async function offerPicked({ drop, picked }: (typeof watched)[number]): Promise<void> {
  const kept = new Map(drop.files);
  const changed: string[] = [];
  for (const { name, file } of picked) {
    const blob = kept.get(name);
    if (blob && !COMPANION.test(name) && (await hasChanged(file, blob))) changed.push(name);
  }
  if (changed.length === 0) return;
  watched = watched.filter((other) => other.drop !== drop);
  const reread = async ({ name, entry }: Picked): Promise<Picked> => ({ name, entry, file: await fileOf(entry as FileSystemFileEntry) });
  offer(changed, async () => (picked.every(({ entry }) => entry) ? openPicked(await Promise.all(picked.map(reread))) : pickFiles()));
}

async function offerServed(): Promise<void> {
  const all: RebuiltAssembly[] = await (await ask(REBUILT_URL)).json();
  const keys = all.map(({ id, stamp }) => `${id} ${stamp}`);
  if (keys.every((key) => offeredBuilds.has(key))) return;
  for (const key of keys) offeredBuilds.add(key);
  const download = async (id: number, name: string): Promise<NamedFile> => {
    const response = await ask(`${FILE_URL}?${new URLSearchParams({ id: `${id}`, name, fresh: 'true' })}`);
    return [name, await response.blob()];
  };
  offer(
    all.map(({ files }) => files[0]),
    async () => openFiles(await Promise.all(all.flatMap(({ id, files }) => files.map((name) => download(id, name))))),
  );
}

/** For when the user comes back to the page, as after a build. */
export function lookForNewBuilds(): void {
  watched = watched.filter(({ drop }) => openDrops().some(({ key }) => key === drop.key));
  for (const own of watched) offerPicked(own).catch(notify);
  if (current().assemblies?.some(({ drop }) => drop === null)) offerServed().catch(notify);
}

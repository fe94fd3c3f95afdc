// Opening, closing and saving files.

import { ASSEMBLY_TOKEN, type Drop } from '../model.ts';
import { engine, openDrops } from './engine.ts';
import { goTo, obeyAddress } from './navigation.ts';
import { forgetDrop, saveDrop, savedDrops } from './saved-drops.ts';
import { current, notify, update } from './store.ts';

type NamedFile = Drop['files'][number];

/** In a dropped folder: assemblies, and what tells of them. */
const WORTH_READING = /\.((dll|exe|winmd|netmodule|wasm|webcil)(\.br|\.gz)?|pdb|xml|nupkg|blob|manifest)$|(\.dll|\.blob|-store)\.so$/i;
const SAMPLE = 'Sample.dll';

async function open(drop: Drop): Promise<void> {
  (await engine.openDrop(drop)).forEach(notify);
  openDrops.add(drop);
}

export async function start(): Promise<void> {
  await engine.openServed().catch(notify);
  // Without storage the page works all the same, and only forgets.
  for (const drop of await savedDrops().catch(() => [])) {
    await open(drop).catch(() => {
      notify(`${drop.files[0][0]} has changed or gone since it was opened; open it again`);
      return forgetDrop(drop.key);
    });
  }
  const assemblies = await engine.assemblies().catch(() => []);
  const address = new URLSearchParams(window.location.hash.slice(1));
  if (assemblies.length > 0 && !address.has('in')) {
    address.set('in', assemblies[0].id);
    history.replaceState(null, '', `#${address}`);
  }
  await obeyAddress();
  update({ assemblies });
}

export async function openFiles(files: readonly NamedFile[]): Promise<void> {
  const drop = { key: Math.max(Date.now(), ...[...openDrops].map(({ key }) => key + 1)), files };
  await open(drop);
  await saveDrop(drop).catch(() => notify('The browser could not keep these files, so a reload will close them.'));
  const assemblies = await engine.assemblies();
  const { route, location } = current();
  update({ assemblies });
  const first = assemblies.find((assembly) => assembly.drop === drop.key);
  // A link to a file that was not open can be followed now.
  if (typeof location === 'string' && route.place?.assembly.split('/')[0] === first?.id) await obeyAddress();
  else if (first && route.page !== 'diff') goTo({ assembly: first.id, token: ASSEMBLY_TOKEN });
}

export async function closeDrop(key: number): Promise<void> {
  await engine.closeDrop(key);
  for (const drop of openDrops) if (drop.key === key) openDrops.delete(drop);
  const assemblies = await engine.assemblies();
  update({ assemblies, usagesOf: null, location: null });
  goTo(assemblies.length > 0 ? { assembly: assemblies[0].id, token: ASSEMBLY_TOKEN } : null);
  await forgetDrop(key);
}

export async function openSample(): Promise<void> {
  await openFiles([[SAMPLE, await (await fetch(SAMPLE)).blob()]]);
}

async function filesUnder(entry: FileSystemEntry): Promise<NamedFile[]> {
  const path = entry.fullPath.slice(1);
  if (entry.isFile) {
    const isWanted = !path.includes('/') || WORTH_READING.test(path);
    return isWanted ? [[path, await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))]] : [];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: NamedFile[] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return files;
    files.push(...(await Promise.all(batch.map(filesUnder))).flat());
  }
}

export function named(files: Iterable<File>): NamedFile[] {
  return [...files].map((file) => [file.name, file]);
}

export async function openDropped({ items, files }: DataTransfer): Promise<void> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  const hasFolder = entries.some((entry) => entry.isDirectory);
  await openFiles(hasFolder ? (await Promise.all(entries.map(filesUnder))).flat() : named(files));
}

export function save(name: string, content: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Opening, closing and saving files.

import { reasonOf } from '../../library/errors.ts';
import { checkSize } from '../../metadata/containers/archive.ts';
import { ASSEMBLY_TOKEN, type Drop, type DropReport, type NamedFile, type OpenAssembly } from '../model.ts';
import { engine, openDrops, setOpenDrops } from './engine.ts';
import { goTo, obeyAddress } from './navigation.ts';
import { followStoredNotes } from './notes-store.ts';
import { forgetDrop, saveDrop, savedDrops } from './saved-drops.ts';
import { current, notify, update } from './store.ts';

const SAMPLE = 'Sample.dll';
let queue: Promise<unknown> = Promise.resolve();

/** Each change starts from the files that the one before it left open. */
export function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = queue.then(work);
  queue = result.catch(() => null);
  return result;
}

/** Only a drop that the engine has read, and has no use for, is forgotten. */
async function keepOpen(drops: readonly Drop[]): Promise<DropReport[]> {
  const reports = await engine.openDrops(drops);
  setOpenDrops(drops.filter((_, i) => reports[i].isUsed));
  await Promise.allSettled(reports.filter(({ isUsed }) => !isUsed).map(({ key }) => forgetDrop(key)));
  return reports;
}

function keepSaved(drop: Drop): Promise<void> {
  return saveDrop(drop).catch((error) => {
    const cause = error?.name === 'QuotaExceededError' ? "The browser's storage is full" : 'The browser could not keep these files';
    notify(`${cause}, so a reload will close ${drop.files.length === 1 ? drop.files[0][0] : 'the files that were just opened'}.`);
  });
}

async function restore(): Promise<void> {
  // Without storage the page works all the same, and only forgets.
  const saved = await savedDrops().catch(() => []);
  const served = await engine.openServed().then(() => null, reasonOf);
  const lost = (await keepOpen(saved)).flatMap(({ isUsed, refusals }) => (isUsed ? [] : refusals));
  const notes = await followStoredNotes().then(() => null, reasonOf);
  for (const message of [served ?? notes, lost.join('\n')]) if (message) notify(message);
  const assemblies = await engine.assemblies();
  const address = new URLSearchParams(window.location.hash.slice(1));
  if (assemblies.length > 0 && !address.has('in')) {
    address.set('in', assemblies[0].id);
    history.replaceState(null, '', `#${address}`);
  }
  await obeyAddress();
  update({ assemblies });
}

export function start(): Promise<void> {
  return inTurn(restore).catch((error) => update({ breakdown: reasonOf(error) }));
}

/** A `File` is read from the disk each time, and so would fail or give another build once that changes. */
async function copied([name, file]: NamedFile): Promise<NamedFile> {
  checkSize(file.size, name);
  const bytes = await file.arrayBuffer().catch((error) => Promise.reject(new Error(`${name} cannot be read: ${reasonOf(error)}`)));
  return [name, new Blob([bytes])];
}

/** Gives the drop, unless nothing came of it. */
export function openFiles(given: readonly NamedFile[]): Promise<Drop | null> {
  return inTurn(async () => {
    const copies = await Promise.allSettled(given.map(copied));
    const files = copies.flatMap((copy) => (copy.status === 'fulfilled' ? [copy.value] : []));
    const unread = copies.flatMap((copy) => (copy.status === 'rejected' ? reasonOf(copy.reason) : []));
    const drop = { key: Math.max(Date.now(), ...openDrops().map(({ key }) => key + 1)), files };
    const { isUsed, refusals } = (await keepOpen([...openDrops(), drop])).at(-1) as DropReport;
    const messages = files.length === 0 && unread.length > 0 ? unread : [...unread, ...refusals];
    if (messages.length > 0) notify(messages.join('\n'));
    if (!isUsed) return null;
    await keepSaved(drop);
    const assemblies = await engine.assemblies();
    const { route, location } = current();
    update({ assemblies });
    const first = assemblies.find((assembly) => assembly.drop?.key === drop.key);
    // A link to a file that was not open may be good now.
    if (typeof location === 'string') await obeyAddress();
    const isFollowed = typeof location === 'string' && typeof current().location !== 'string';
    if (first && !isFollowed && route.page !== 'diff') goTo({ assembly: first.id, token: ASSEMBLY_TOKEN });
    return drop;
  });
}

/** A container stays for the other assemblies in it. */
function without(drop: Drop, closing: readonly OpenAssembly[]): Drop {
  const entries = closing.flatMap((assembly) => (assembly.drop?.key === drop.key ? assembly.drop.entry : []));
  if (entries.length === 0) return drop;
  return { ...drop, files: drop.files.filter(([name]) => !entries.includes(name)), closed: [...(drop.closed ?? []), ...entries] };
}

export function closeAssemblies(closing: readonly OpenAssembly[]): Promise<void> {
  return inTurn(async () => {
    const before = openDrops();
    await keepOpen(before.map((drop) => without(drop, closing)));
    await Promise.all(openDrops().map((drop) => before.includes(drop) || keepSaved(drop)));
    const assemblies = await engine.assemblies();
    const { route, tabs, tab } = current();
    const isOpen = (id = ''): boolean => assemblies.some((assembly) => assembly.id === id.replace(/\+?\/.*/, ''));
    const stays = isOpen(route.place?.assembly);
    update({ assemblies, inquiry: null, tabs: tabs.filter(({ id, place }) => id === tab || isOpen(place.assembly)) });
    if (stays) return;
    update({ location: null });
    goTo(assemblies.length > 0 ? { assembly: assemblies[0].id, token: ASSEMBLY_TOKEN } : null);
  });
}

export async function openSample(): Promise<void> {
  await openFiles([[SAMPLE, await (await fetch(SAMPLE)).blob()]]);
}

export function save(name: string, content: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// What the user dropped or picked, read into assemblies. A file that is bad spoils only itself.

import { reasonOf } from '../../library/errors.ts';
import { assembliesAmong, withEmbedded, withoutCopies } from '../../library/inputs.ts';
import { decompilersOf } from '../../library/open.ts';
import type { AssemblyFile } from '../../metadata/assembly-file.ts';
import { Entry, MemoryArchive } from '../../metadata/containers/archive.ts';
import { findPdb } from '../../metadata/pdb.ts';
import { originalOf } from '../../notes/overlay.ts';
import { isolatedModule, type ReferenceResolver } from '../../symbols/type-system.ts';
import { COMPANION, type Drop } from '../model.ts';
import { downloadDotnetApi } from './download.ts';

const USEFUL_ALONE = /^[^/]*\.(pdb|xml)$/i;

export interface ReadDrop {
  readonly drop: Drop;
  /** `entry` is the path within the drop. */
  readonly assemblies: readonly { readonly file: AssemblyFile; readonly resolver: ReferenceResolver; readonly entry: string }[];
  /** Symbols and documentation that came without their assembly. */
  readonly strays: readonly Entry[];
  /** Why each other file gave nothing. */
  readonly refusals: readonly string[];
}

/** The paths of its assemblies start with `folder`, if that is not empty. */
export async function readDrop(drop: Drop, folder: string): Promise<ReadDrop> {
  const refusals = new Set<string>();
  const contents: [string, Uint8Array][] = [];
  for (const [name, blob] of drop.files) {
    try {
      contents.push([name, new Uint8Array(await blob.arrayBuffer())]);
    } catch {
      refusals.add(`${name} can no longer be read; open it again`);
    }
  }
  const archive = new MemoryArchive(contents, folder);
  const inDrop = (path: string): string => path.slice(archive.pathOf('').length);
  const isSound = (file: AssemblyFile): boolean => {
    try {
      file.references();
      isolatedModule(file);
      return true;
    } catch (error) {
      refusals.add(`${inDrop(file.path)}: ${reasonOf(error)}`);
      return false;
    }
  };
  const names = withoutCopies(archive.names).filter((name) => !COMPANION.test(name));
  const options = { onSkipped: (message: string) => refusals.add(inDrop(message)) };
  const among = assembliesAmong(archive, names, options, 0);
  const found = withEmbedded(among.found.filter(isSound), options);
  // A folder holds native libraries too, and those are no news.
  for (const refusal of among.refusals) if (found.length === 0 || !/^[^:]*\//.test(refusal)) refusals.add(refusal);
  const stems = new Set(found.flatMap(({ entry, identity }) => [entry?.stem.toLowerCase(), identity.name.toLowerCase()]));
  const strays = archive.names
    .filter((name) => USEFUL_ALONE.test(name))
    .map((name) => new Entry(archive, name))
    .filter(({ stem }) => !stems.has(stem.toLowerCase()));
  if (found.length + strays.length + refusals.size === 0) refusals.add('There is no .NET assembly among these files.');
  const assemblies = decompilersOf(found, { dotnetApi: downloadDotnetApi }).map(({ engine }) => {
    const { file, system } = originalOf(engine.system.main);
    return { file, resolver: system.resolver, entry: inDrop(file.path) };
  });
  return { drop, assemblies, strays, refusals: [...refusals] };
}

/** Gives symbols or documentation to the assemblies that they belong to. The result is null, or why none took them. */
export function adopt(stray: Entry, files: readonly AssemblyFile[]): string | null {
  const isNamesake = ({ entry, identity }: AssemblyFile): boolean =>
    [entry?.stem, identity.name].some((stem) => stem?.toLowerCase() === stray.stem.toLowerCase());
  const homeless = `${stray.name} belongs to no open assembly; open that first, or both together`;
  if (/\.xml$/i.test(stray.name)) {
    for (const file of files.filter(isNamesake)) file.givenDocumentation = stray;
    return files.some(isNamesake) ? null : homeless;
  }
  const refusals = files.map((file) => {
    const before = file.givenPdb;
    file.givenPdb = stray;
    const { refusal } = findPdb(file);
    if (refusal !== null) file.givenPdb = before;
    return refusal;
  });
  return refusals.includes(null) ? null : (refusals[files.findIndex(isNamesake)] ?? homeless);
}

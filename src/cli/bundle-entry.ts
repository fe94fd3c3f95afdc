// --bundle-entry, which is another way to write the path of a file inside a package.

import { join } from 'node:path';
import { someOf } from '../library/answer-text.ts';
import { ASSEMBLY_FILE, containerIn } from '../library/inputs.ts';
import { entryAt, statOf } from '../node/files.ts';
import { expandWildcards } from '../node/wildcards.ts';
import { InputError, opening } from './inputs.ts';

function entryNamed(path: string, wanted: string): string {
  const archive = opening(path, () => (statOf(path)?.isFile() ? containerIn(entryAt(path)) : null));
  if (archive === null) return path;
  const folded = wanted.replaceAll('\\', '/').toLowerCase();
  const assemblies = archive.names.filter((name) => ASSEMBLY_FILE.test(name));
  const fits = [
    (name: string) => name === wanted,
    (name: string) => name.toLowerCase() === folded,
    (name: string) => [name, name.replace(ASSEMBLY_FILE, '')].some((form) => `/${form.toLowerCase()}`.endsWith(`/${folded}`)),
  ];
  const found = fits.map((fit) => assemblies.filter(fit)).find((names) => names.length > 0) ?? [];
  if (found.length === 0) throw new InputError(`${path} holds no assembly ${wanted}; it has ${someOf(assemblies) || 'none'}`);
  if (found.length > 1) throw new InputError(`${path} holds several assemblies named ${wanted}: ${found.join(', ')}`);
  return join(path, found[0]);
}

/** An input that is no package stays as it is. The entry's folder, extension and letter case may be left out. */
export function entriesNamed(paths: readonly string[], wanted: string): string[] {
  return paths.flatMap((path) => expandWildcards(path)).map((path) => entryNamed(path, wanted));
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { entriesOf } from './files.ts';
import { type Platform, THIS_PLATFORM } from './platform.ts';

/** The `?` of a long path's prefix, `\\?\`, is no wildcard. */
const FIRST_WILD_PART = /(?<=^|[\\/]|^[a-z]:)(?!(?<=^\\\\)\?\\|[a-z]:)[^\\/]*[*?]/i;

/** The shells of Windows leave `*` and `?` to the program, and no name there can hold them. A path that matches nothing stays as it is. */
export function expandWildcards(path: string, platform: Platform = THIS_PLATFORM): string[] {
  const start = platform.name === 'win32' ? path.search(FIRST_WILD_PART) : -1;
  if (start < 0) return [path];
  let found = [path.slice(0, start) || '.'];
  for (const part of path.slice(start).split(/[\\/]/)) {
    if (/[*?]/.test(part)) {
      const matches = picomatch(part.replace(/[()[\]{}!+@|"]/g, '\\$&'), { nocase: true, dot: true });
      found = found.flatMap((folder) => entriesOf(folder).flatMap((name) => (matches(name) ? join(folder, name) : [])));
    } else found = found.map((folder) => join(folder, part)).filter((other) => existsSync(other));
  }
  return found.length > 0 ? found.sort() : [path];
}

import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { ROOT } from '../support/paths.ts';

export const sourceOf = (name: string) => readFileSync(join(ROOT, 'test', 'notes', name), 'utf8');

/** App.dll and Lib.dll in a folder of their own, with the path for a notes file there. */
export async function builtPair(change = (source: string) => source) {
  const folder = scratchFolder();
  const [app, lib] = ['App.dll', 'Lib.dll'].map((name) => join(folder, name));
  const built = await compile(sourceOf('Lib.cs'), { name: 'Lib' });
  copyFileSync(built, lib);
  copyFileSync(await compile(change(sourceOf('App.cs')), { name: 'App', flags: ['-t:exe', `-r:${built}`] }), app);
  return { folder, app, lib, notes: join(folder, 'notes.json') };
}

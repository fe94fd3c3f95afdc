import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../support/command.ts';
import { ROOT } from '../support/paths.ts';

export const dataPath = (name: string) => join(ROOT, 'test', 'inputs', 'data', name);
export const data = (name: string) => new Uint8Array(readFileSync(dataPath(name)));
export const bytesOf = (text: string) => new Uint8Array(Buffer.from(text, 'latin1'));

/** A scratch folder that holds these files. */
export function folderWith(files: Record<string, string | Uint8Array>): string {
  const root = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  return root;
}

/** The environment of a machine with no .NET. */
export function nothingInstalled() {
  const empty = scratchFolder();
  return { DOTNET_ROOT: empty, NUGET_PACKAGES: empty };
}

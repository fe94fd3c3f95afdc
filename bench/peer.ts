import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { CACHE } from '../test/support/paths.ts';
import { requireSdk } from '../test/support/sdk.ts';

const VERSION = '11.2.0.10050';
const PROGRAM = process.platform === 'win32' ? 'ilspycmd.exe' : 'ilspycmd';

/** The ilspycmd on PATH, or else one installed from NuGet into the project's cache. */
export function findPeer(): string {
  const tools = join(CACHE, 'tools');
  const found = [...(process.env.PATH ?? '').split(delimiter), tools]
    .map((folder) => join(folder, PROGRAM))
    .find((path) => existsSync(path));
  if (found) return found;
  execFileSync(requireSdk().dotnet, ['tool', 'install', 'ilspycmd', '--version', VERSION, '--tool-path', tools], { stdio: 'inherit' });
  return join(tools, PROGRAM);
}

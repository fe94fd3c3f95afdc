import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { onTestFinished } from 'vitest';
import { CACHE, COMMAND } from './paths.ts';

/** Tests keep V8's code cache out of the user's own cache folder. */
export const COMMAND_ENV = { ...process.env, XDG_CACHE_HOME: CACHE, LOCALAPPDATA: CACHE };

/** Runs the built command. */
export function unlower(args: readonly string[], env: NodeJS.ProcessEnv = {}) {
  const options = { encoding: 'utf8', maxBuffer: 1 << 28, timeout: 120_000, env: { ...COMMAND_ENV, ...env } } as const;
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...args], options);
  return { status, stdout, stderr };
}

/** An empty folder that goes when the test ends. Its name has a space and an accent, as users' folders do. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'unlower é '));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The text of every file under a folder, by relative path. */
export function filesUnder(folder: string): Record<string, string> {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? join(entry.parentPath, entry.name) : [],
  );
  return Object.fromEntries(paths.sort().map((path) => [relative(folder, path).replaceAll('\\', '/'), readFileSync(path, 'utf8')]));
}

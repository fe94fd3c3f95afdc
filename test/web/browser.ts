// The built page in the system's Chromium, for tests and the benchmark.

import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Browser, chromium } from 'playwright-core';
import { CACHE, COMMAND } from '../support/paths.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));

export const CHROMIUM = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}

/** Runs `unlower ui` on a free port. */
export async function startUi(args: readonly string[]): Promise<{ url: string; stop: () => void }> {
  const env = { ...process.env, XDG_CACHE_HOME: CACHE, LOCALAPPDATA: CACHE };
  const child = spawn(process.execPath, [COMMAND, 'ui', '--no-open', '--port', '0', ...args], { env, stdio: ['ignore', 'pipe', 'ignore'] });
  for await (const url of createInterface(child.stdout)) return { url, stop: () => child.kill() };
  throw new Error('unlower ui printed no address');
}

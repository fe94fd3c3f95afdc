// The built page in the system's browsers, for tests and the benchmark.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { basename, delimiter, extname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { type Browser, chromium } from 'playwright-core';
import { CACHE, COMMAND } from '../support/paths.ts';

const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find((path) => existsSync(path));
}

export const CHROMIUM = process.env.CHROMIUM ?? onPath('chromium', 'chromium-browser', 'google-chrome');
export const FIREFOX = process.env.FIREFOX ?? onPath('firefox-esr', 'firefox');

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

/** Serves the page from a folder, as any static host would. The files named in `withheld` are refused. */
export async function startStaticHost(): Promise<{ url: string; stop: () => void; withheld: Set<string> }> {
  const withheld = new Set<string>();
  const host = createServer(({ url = '' }, response) => {
    const name = url.endsWith('/') ? 'index.html' : basename(url);
    const headers = { 'content-type': TYPES[extname(name)] ?? 'application/octet-stream' };
    if (withheld.has(name) || !existsSync(`dist/page/${name}`)) response.writeHead(404, headers).end();
    else response.writeHead(200, headers).end(readFileSync(`dist/page/${name}`));
  });
  await once(host.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(host.address() as AddressInfo).port}/some/folder/`;
  return { url, withheld, stop: () => host.close().closeAllConnections() };
}

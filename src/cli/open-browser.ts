import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Platform, THIS_PLATFORM } from '../node/platform.ts';
import { tell } from './terminal.ts';

const OPENERS: Partial<Record<string, string>> = { darwin: 'open', win32: 'explorer.exe' };

/** Every user can read a process's arguments, and the address holds a secret. So the browser gets a private file that leads there. */
export function openBrowser(url: string, platform: Platform = THIS_PLATFORM): void {
  const giveUp = (): void => tell('no browser could be started; open the address yourself');
  try {
    const folder = mkdtempSync(join(tmpdir(), 'unlower-ui-'));
    process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
    const page = join(folder, 'open.html');
    writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0;url=${url}"><a href="${url}">Open unlower</a>\n`, {
      mode: 0o600,
    });
    spawn(OPENERS[platform.name] ?? 'xdg-open', [page], { stdio: 'ignore', detached: true, env: platform.env })
      .on('error', giveUp)
      .unref();
  } catch {
    giveUp();
  }
}

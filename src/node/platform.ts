// What differs between Windows, macOS and Linux. Code takes a `Platform`, so that each can be tested on any of them.

import { join } from 'node:path';

export interface Platform {
  /** As `process.platform` has it. */
  readonly name: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export const THIS_PLATFORM: Platform = { name: process.platform, env: process.env };

/** Undefined also where it is empty. Windows ignores the case of a name, but a worker thread's copy of the environment does not. */
export function variable({ name: system, env }: Platform, name: string): string | undefined {
  const key = system === 'win32' ? Object.keys(env).find((other) => other.toUpperCase() === name.toUpperCase()) : name;
  return env[key ?? name] || undefined;
}

/** Git Bash and its like set a `HOME` on Windows, which .NET does not use. */
export function homeFolder(platform: Platform): string | undefined {
  return variable(platform, platform.name === 'win32' ? 'USERPROFILE' : 'HOME');
}

export function cacheFolder(platform: Platform): string | undefined {
  const home = homeFolder(platform);
  const given = variable(platform, platform.name === 'win32' ? 'LOCALAPPDATA' : 'XDG_CACHE_HOME');
  const root = given ?? (home && join(home, platform.name === 'darwin' ? 'Library/Caches' : '.cache'));
  return root && join(root, 'unlower');
}

/** The folders on `PATH`. */
export function programFolders(platform: Platform): string[] {
  const path = variable(platform, 'PATH') ?? '';
  return (platform.name === 'win32' ? path.replaceAll('"', '').split(';') : path.split(':')).filter((folder) => folder !== '');
}

export function programName(platform: Platform, name: string): string {
  return platform.name === 'win32' ? `${name}.exe` : name;
}

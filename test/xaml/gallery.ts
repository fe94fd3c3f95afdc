// Gallery/ is a WPF application with every kind of record that the XAML compiler writes for a Release build.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';

const SOURCE = 'test/xaml/Gallery';
const OUTPUT = 'bin/Release/net10.0-windows/Gallery.dll';

/** Gives the path of the assembly. The first build fetches WPF's reference assemblies from NuGet. */
export function buildGallery(folder: string): string {
  const env = { ...process.env, DOTNET_CLI_TELEMETRY_OPTOUT: '1', DOTNET_NOLOGO: '1' };
  const args = ['build', '-c', 'Release', '-nodeReuse:false'];
  const { status, stdout } = spawnSync(requireSdk().dotnet, args, { cwd: folder, env, encoding: 'utf8' });
  if (status !== 0) throw new Error(stdout);
  return join(folder, OUTPUT);
}

/** The original, which is kept by the hash of its sources. */
export function builtGallery(): string {
  const hash = createHash('sha256').update(requireSdk().folder);
  for (const path of readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).sort())
    if (path.includes('.')) hash.update(path).update(readFileSync(join(SOURCE, path)));
  const folder = join(CACHE, 'builds', `gallery-${hash.digest('hex').slice(0, 16)}`);
  if (existsSync(join(folder, 'Gallery.dll'))) return join(folder, 'Gallery.dll');
  // Two test files may ask at once, so each builds in a folder of its own.
  const own = `${folder}-${process.pid}`;
  cpSync(SOURCE, own, { recursive: true });
  const built = buildGallery(own);
  mkdirSync(folder, { recursive: true });
  renameSync(built, join(folder, 'Gallery.dll'));
  rmSync(own, { recursive: true });
  return join(folder, 'Gallery.dll');
}

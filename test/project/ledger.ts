// Ledger/ is a site and its library, with satellites, content, settings, each kind of resource and four source generators.

import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';

const SOURCE = 'test/project/Ledger';

/** The paths of all the files under a folder, with `/` between their parts. */
export function pathsUnder(folder: string): string[] {
  const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) => statSync(join(folder, path)).isFile());
  return paths.map((path) => path.replaceAll('\\', '/')).sort();
}

export function publish(project: string, output: string): void {
  const env = { ...process.env, DOTNET_CLI_TELEMETRY_OPTOUT: '1', DOTNET_NOLOGO: '1' };
  const args = ['publish', project, '-o', output, '-nodeReuse:false', '-p:NuGetAudit=false'];
  const { status, stdout } = spawnSync(requireSdk().dotnet, args, { env, encoding: 'utf8' });
  if (status !== 0) throw new Error(stdout);
}

/** The folder of the original, which is kept by the hash of its sources. The first build fetches one package from NuGet. */
export function publishedLedger(): string {
  const hash = createHash('sha256').update(requireSdk().folder);
  for (const path of pathsUnder(SOURCE)) hash.update(path).update(readFileSync(join(SOURCE, path)));
  const folder = join(CACHE, 'builds', `ledger-${hash.digest('hex').slice(0, 16)}`);
  if (existsSync(folder)) return folder;
  const own = `${folder}-${process.pid}`;
  cpSync(SOURCE, own, { recursive: true });
  // MSBuild loses track of a project that is reached through a link.
  publish(realpathSync(join(own, 'Site')), join(own, 'published'));
  if (!existsSync(folder)) renameSync(join(own, 'published'), folder);
  rmSync(own, { recursive: true });
  return folder;
}

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { closestVersion, dotnetRoots } from './installed.ts';
import { type Platform, programName, THIS_PLATFORM } from './platform.ts';

export interface Sdk {
  readonly dotnet: string;
  /** The SDK's own folder, which is named after its version. */
  readonly folder: string;
  readonly compiler: string;
  readonly referencePack: string;
  readonly runtime: string;
}

/** The first whose compiler knows all the C# that unlower writes. */
export const OLDEST_SDK = 10;

function sdkIn(root: string, platform: Platform): Sdk[] {
  const [folder] = closestVersion([join(root, 'sdk')]);
  const [referencePack] = closestVersion([join(root, 'packs', 'Microsoft.NETCore.App.Ref')]).flatMap((pack) =>
    closestVersion([join(pack, 'ref')]),
  );
  const [runtime] = closestVersion([join(root, 'shared', 'Microsoft.NETCore.App')]);
  const dotnet = join(root, programName(platform, 'dotnet'));
  if (!folder || !referencePack || !runtime || !existsSync(dotnet) || Number.parseInt(basename(folder), 10) < OLDEST_SDK) return [];
  return [{ dotnet, folder, compiler: join(folder, 'Roslyn', 'bincore', 'csc.dll'), referencePack, runtime }];
}

/** The installed .NET SDK, if it is recent enough. */
export function findSdk(platform: Platform = THIS_PLATFORM): Sdk | null {
  return dotnetRoots(platform).flatMap((root) => sdkIn(root, platform))[0] ?? null;
}

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { closestVersion, dotnetRoots } from '../../src/node/installed.ts';

export interface Sdk {
  readonly dotnet: string;
  /** The SDK's own folder, which holds Newtonsoft.Json, Roslyn and other real assemblies. */
  readonly folder: string;
  readonly compiler: string;
  readonly referencePack: string;
  readonly runtime: string;
}

const OLDEST_MAJOR = 10;

function sdkIn(root: string): Sdk[] {
  const [folder] = closestVersion([join(root, 'sdk')]);
  const [referencePack] = closestVersion([join(root, 'packs', 'Microsoft.NETCore.App.Ref')]).flatMap((pack) =>
    closestVersion([join(pack, 'ref')]),
  );
  const [runtime] = closestVersion([join(root, 'shared', 'Microsoft.NETCore.App')]);
  const dotnet = join(root, process.platform === 'win32' ? 'dotnet.exe' : 'dotnet');
  if (!folder || !referencePack || !runtime || !existsSync(dotnet) || Number.parseInt(basename(folder), 10) < OLDEST_MAJOR) return [];
  return [{ dotnet, folder, compiler: join(folder, 'Roslyn', 'bincore', 'csc.dll'), referencePack, runtime }];
}

/** The installed .NET SDK, if it is version 10 or later. */
export const sdk: Sdk | null = dotnetRoots().flatMap(sdkIn)[0] ?? null;

export function requireSdk(): Sdk {
  if (sdk === null) throw new Error('this needs the .NET 10 SDK');
  return sdk;
}

// Tools that the SDK lacks, restored from NuGet on first use.

import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { requireSdk } from './sdk.ts';

const SYSTEMS: Readonly<Record<string, string>> = { win32: 'win', darwin: 'osx' };
export const RUNTIME_ID = `${SYSTEMS[process.platform] ?? process.platform}-${process.arch}`;

/** Restores packages, given as versions by name, into `packages/NAME/VERSION` under a folder. */
export async function restorePackages(versions: Readonly<Record<string, string>>, cwd: string): Promise<void> {
  const items = Object.entries(versions).map(([name, version]) => `<PackageDownload Include="${name}" Version="[${version}]" />`);
  const project = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework></PropertyGroup>
  <ItemGroup>${items.join('')}</ItemGroup>
</Project>`;
  writeFileSync(join(cwd, 'packages.csproj'), project);
  await promisify(execFile)(requireSdk().dotnet, ['restore', '--packages', 'packages', '--disable-build-servers'], { cwd }).catch(
    (error) => {
      throw new Error(`could not restore ${Object.keys(versions).join(', ')} from NuGet:\n${error.stdout}`);
    },
  );
}

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../test/support/paths.ts';
import { requireSdk } from '../test/support/sdk.ts';

const PACKAGE = 'microsoft.windowsdesktop.app.runtime.win-x64';
const VERSION = '10.0.0';
const PROJECT = `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
  <ItemGroup><PackageDownload Include="${PACKAGE}" Version="[${VERSION}]" /></ItemGroup>
</Project>`;

/** The assemblies of the runtime that have BAML. */
export const WITH_BAML = [
  ...['Aero', 'Aero2', 'AeroLite', 'Classic', 'Fluent', 'Luna', 'Royale'].map((theme) => `PresentationFramework.${theme}`),
  'PresentationUI',
  'System.Windows.Controls.Ribbon',
];

/** An assembly of the Windows desktop runtime, fetched from NuGet into the project's cache. */
export function desktopAssembly(name: string): string {
  const folder = join(CACHE, 'desktop');
  const path = join(folder, PACKAGE, VERSION, 'runtimes/win-x64/lib/net10.0', `${name}.dll`);
  if (existsSync(path)) return path;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'Fetch.csproj'), PROJECT);
  execFileSync(requireSdk().dotnet, ['restore', '--packages', '.', '-nodeReuse:false'], { cwd: folder, stdio: 'inherit' });
  return path;
}

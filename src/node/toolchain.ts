// The compiler and the reference assemblies that `verify` uses: the SDK's, or newer ones from NuGet's cache.

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { COMPILER_PACKAGE, compilerFor, defaultVersionFor, languageVersionText } from '../csharp/language.ts';
import { compilerVersionOf } from '../emit/project/project-file.ts';
import type { Context } from '../ir/context.ts';
import { OptionError, SdkError } from '../library/errors.ts';
import { compareVersions, parseVersion, targetOf } from '../symbols/target.ts';
import { statOf } from './files.ts';
import { closestVersion, dotnetRoots, nugetPackages, referencePack } from './installed.ts';
import { THIS_PLATFORM } from './platform.ts';
import { findSdk, OLDEST_SDK, type Sdk } from './sdk.ts';

const REFERENCE_PACKAGE = 'Microsoft.NETCore.App.Ref';
/** From a folder of its own, of the compiler's package and of an SDK. */
const PATHS_TO_COMPILER = ['csc.dll', 'tasks/netcore/bincore/csc.dll', 'Roslyn/bincore/csc.dll'];

function compilerAt(path: string): string | undefined {
  if (statOf(path)?.isFile()) return /\.dll$/i.test(path) ? path : compilerAt(dirname(path));
  return PATHS_TO_COMPILER.map((below) => join(path, below)).find((file) => existsSync(file));
}

/** The newest in NuGet's cache, if it is at least of the wanted release. */
function cachedCompiler(wanted: string): string | undefined {
  const [newest] = closestVersion(nugetPackages().map((cache) => join(cache, COMPILER_PACKAGE.toLowerCase())));
  return newest && compareVersions(parseVersion(basename(newest)), parseVersion(wanted)) >= 0 ? compilerAt(newest) : undefined;
}

/** The closest pack that is not older than the input's framework, in an installation or in NuGet's cache. */
function packFor(release: number): string | undefined {
  const packs = referencePack(THIS_PLATFORM, dotnetRoots(), REFERENCE_PACKAGE, [release]);
  return packs.find((folder) => parseVersion(basename(folder))[0] >= release);
}

/** `given` is the user's choice of compiler. Throws an `SdkError` that says what to install. */
export function toolchainFor(context: Context, given?: string): Sdk {
  const { system } = context;
  const sdk = findSdk();
  if (sdk === null) {
    throw new SdkError(
      `verify compiles with the .NET SDK, version ${OLDEST_SDK} or later, and none was found. ` +
        'Get it from https://dotnet.microsoft.com/download, or set DOTNET_ROOT to the folder that holds it',
    );
  }
  const target = targetOf(system.main);
  const installed = parseVersion(basename(sdk.folder))[0];
  // A framework's own compiler also has its lowerings, whatever the version of the language.
  const needed = compilerFor(Math.max(compilerVersionOf(context), defaultVersionFor(target)));
  const isTooOld = needed !== null && needed.sdk > installed;
  const compiler = given !== undefined ? compilerAt(given) : isTooOld ? cachedCompiler(needed.release) : sdk.compiler;
  if (given !== undefined && compiler === undefined) throw new OptionError(`'${given}' is not csc.dll, or a folder that holds it`);

  const release = target.family === 'core' ? target.version[0] : 0;
  const { core } = system;
  const hasOwnFramework = core !== null && existsSync(core.file.path) && core.file.identity.version[0] >= release;
  const pack = release > installed && !hasOwnFramework ? packFor(release) : sdk.referencePack;
  if (compiler !== undefined && pack !== undefined) return { ...sdk, compiler, referencePack: pack };

  const missing = [
    ...(compiler === undefined ? [`${COMPILER_PACKAGE}@${needed?.release}`] : []),
    ...(pack === undefined ? [`${REFERENCE_PACKAGE}@${release}.0.0`] : []),
  ];
  const wanted = release > installed ? `.NET ${release}` : `C# ${languageVersionText(compilerVersionOf(context))}`;
  const downloads = missing.map((id) => `<PackageDownload Include="${id.replace('@', '" Version="[')}]" />`);
  throw new SdkError(
    `${system.main.name} needs ${wanted}, and the installed SDK is ${basename(sdk.folder)}. ` +
      `Install the .NET ${Math.max(release, needed?.sdk ?? 0)} SDK, or put ${missing.join(' and ')} in NuGet's cache ` +
      `by restoring any project that has ${downloads.join(' ')}`,
  );
}

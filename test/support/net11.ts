// The C# 15 compiler and .NET 11, put together from their NuGet packages so that the tests need only one SDK.

import { copyFileSync, cpSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cachedFolder, type Toolchain } from './compiler.ts';
import { RUNTIME_ID, restorePackages } from './packages.ts';
import { requireSdk } from './sdk.ts';

const VERSION = '11.0.0';
const COMPILER_VERSION = '5.12.0';
const COMPILER = 'microsoft.net.compilers.toolset';
const REFERENCES = 'microsoft.netcore.app.ref';
const RUNTIME = `microsoft.netcore.app.runtime.${RUNTIME_ID}`;
const SHARED_FRAMEWORK = join('shared', 'Microsoft.NETCore.App', VERSION);

/** The compiler's flag that turns runtime async on. */
export const RUNTIME_ASYNC = '-features:runtime-async=on';

/** Lays the runtime pack out as an installation of .NET, around a copy of the SDK's `dotnet`. */
async function install(root: string): Promise<void> {
  await restorePackages({ [COMPILER]: COMPILER_VERSION, [REFERENCES]: VERSION, [RUNTIME]: VERSION }, root);
  const pack = join(root, 'packages', RUNTIME, VERSION, 'runtimes', RUNTIME_ID);
  for (const part of [join('lib', 'net11.0'), 'native']) cpSync(join(pack, part), join(root, SHARED_FRAMEWORK), { recursive: true });
  const resolvers = join(root, 'host', 'fxr', VERSION);
  mkdirSync(resolvers, { recursive: true });
  for (const file of readdirSync(join(pack, 'native')))
    if (file.includes('hostfxr')) copyFileSync(join(pack, 'native', file), join(resolvers, file));
  copyFileSync(requireSdk().dotnet, join(root, basename(requireSdk().dotnet)));
}

let installed: Promise<string> | undefined;

export async function net11(): Promise<Toolchain> {
  installed ??= cachedFolder([COMPILER, COMPILER_VERSION, RUNTIME, VERSION], install);
  const root = await installed;
  return {
    dotnet: join(root, basename(requireSdk().dotnet)),
    compiler: join(root, 'packages', COMPILER, COMPILER_VERSION, 'tasks', 'netcore', 'bincore', 'csc.dll'),
    referencePack: join(root, 'packages', REFERENCES, VERSION, 'ref', 'net11.0'),
    runtime: join(root, SHARED_FRAMEWORK),
  };
}

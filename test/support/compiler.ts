// The real C# compiler and runtime. Results are kept by the hash of their input, so that only what changed costs time.

import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CACHE } from './paths.ts';
import { requireSdk, type Sdk } from './sdk.ts';

const RUN_TIMEOUT_MS = 30_000;

export class CompileError extends Error {}

/** A program that was stopped because it did not end. */
export class Hang extends Error {
  constructor(
    assembly: string,
    readonly output: string,
  ) {
    super(`${assembly} did not end`);
  }
}

/** A compiler, the framework that it compiles against, and the `dotnet` that runs the result. */
export type Toolchain = Omit<Sdk, 'folder'>;

export interface CompileOptions {
  /** The assembly's name. */
  readonly name?: string;
  /** Release, which is the default, or Debug. */
  readonly optimize?: boolean;
  /** More of csc's own, as in `-t:exe` or `-nullable:enable`. */
  readonly flags?: readonly string[];
  /** The source is Visual Basic. */
  readonly isBasic?: boolean;
  /** The SDK's by default. */
  readonly toolchain?: Toolchain;
}

interface Finished {
  readonly status: number | string;
  readonly output: string;
  readonly isStopped: boolean;
}

function execute(program: string, args: readonly string[], cwd: string, timeout = 0): Promise<Finished> {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, timeout, maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal ?? 1) : 0, output: stdout + stderr, isStopped: error?.killed === true }),
    );
  });
}

/** The folder that `make` filled for this key, now or in an earlier run. */
export async function cachedFolder(key: readonly (string | Uint8Array)[], make: (folder: string) => Promise<void>): Promise<string> {
  const hash = createHash('sha256');
  for (const part of key) hash.update(part).update('\0');
  const folder = join(CACHE, 'builds', hash.digest('hex').slice(0, 20));
  if (existsSync(folder)) return folder;
  mkdirSync(join(CACHE, 'builds'), { recursive: true });
  const temporary = mkdtempSync(`${folder}-`);
  try {
    await make(temporary);
    renameSync(temporary, folder);
  } catch (error) {
    // Another process may have made the same thing meanwhile.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(temporary, { recursive: true, force: true });
  }
  return folder;
}

const toolchains = new Map<string, Toolchain>();

/** The toolchain that `compile` built an assembly with. Any other assembly gets the SDK's. */
export function toolchainThatBuilt(assembly: string): Toolchain {
  return toolchains.get(assembly) ?? requireSdk();
}

/** Compiles against the reference pack, through the compiler server, and gives the assembly's path. */
export async function compile(
  source: string,
  { name = 'Test', optimize = true, flags = [], isBasic = false, toolchain = requireSdk() }: CompileOptions = {},
): Promise<string> {
  const { referencePack } = toolchain;
  const compiler = isBasic ? join(dirname(toolchain.compiler), 'vbc.dll') : toolchain.compiler;
  const file = `${name}.${isBasic ? 'vb' : 'cs'}`;
  const ofLanguage = isBasic
    ? ['-nowarn', '-optioninfer+', '-define:_MYTYPE=\\"Empty\\"', `-vbruntime:${join(referencePack, 'Microsoft.VisualBasic.Core.dll')}`]
    : ['-unsafe', '-warn:0'];
  const options = ['-nologo', '-nostdlib', ...ofLanguage, '-deterministic', '-t:library', `-optimize${optimize ? '+' : '-'}`, ...flags];
  const folder = await cachedFolder([compiler, referencePack, name, ...options, source], async (work) => {
    const references = readdirSync(referencePack).flatMap((file) => (file.endsWith('.dll') ? `-r:"${join(referencePack, file)}"` : []));
    writeFileSync(join(work, 'references.rsp'), references.join('\n'));
    writeFileSync(join(work, file), source);
    const args = [compiler, '-shared', '-noconfig', '@references.rsp', ...options, `-pathmap:${work}=/src`, `-out:${name}.dll`, file];
    const { status, output } = await execute(requireSdk().dotnet, args, work);
    rmSync(join(work, 'references.rsp'));
    if (status !== 0) throw new CompileError(output.trim());
  });
  const assembly = join(folder, `${name}.dll`);
  toolchains.set(assembly, toolchain);
  return assembly;
}

/** What one of our own test programs prints, with its exit status if that is not 0. `libraries` are put beside it. */
export async function run(assembly: string, libraries: readonly string[] = []): Promise<string> {
  const { dotnet, runtime } = toolchainThatBuilt(assembly);
  const bytes = readFileSync(assembly);
  const folder = await cachedFolder(['run', runtime, bytes, ...libraries.map((path) => readFileSync(path))], async (work) => {
    const framework = { name: 'Microsoft.NETCore.App', version: basename(runtime) };
    const configProperties = { 'System.Globalization.Invariant': true, 'System.Runtime.TieredPGO': false };
    writeFileSync(join(work, 'program.runtimeconfig.json'), JSON.stringify({ runtimeOptions: { framework, configProperties } }));
    writeFileSync(join(work, 'program.dll'), bytes);
    for (const path of libraries) writeFileSync(join(work, basename(path)), readFileSync(path));
    const { status, output, isStopped } = await execute(dotnet, ['program.dll'], work, RUN_TIMEOUT_MS);
    if (isStopped) throw new Hang(assembly, output);
    writeFileSync(join(work, 'output.txt'), status === 0 ? output : `${output}\nexit status ${status}\n`);
  });
  return readFileSync(join(folder, 'output.txt'), 'utf8');
}

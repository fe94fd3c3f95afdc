// CoreCLR's IL assembler, restored from NuGet on first use.

import { execFile } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CompileError, cachedFolder } from './compiler.ts';
import { RUNTIME_ID, restorePackages } from './packages.ts';

const VERSION = '10.0.12';
const TIMEOUT_MS = 30_000;
const PACKAGE = `runtime.${RUNTIME_ID}.microsoft.netcore.ilasm`;

const execute = promisify(execFile);

async function ilasm(): Promise<string> {
  const path = join('packages', PACKAGE, VERSION, 'runtimes', RUNTIME_ID, 'native', process.platform === 'win32' ? 'ilasm.exe' : 'ilasm');
  const folder = await cachedFolder([PACKAGE, VERSION], async (cwd) => {
    await restorePackages({ [PACKAGE]: VERSION }, cwd);
    chmodSync(join(cwd, path), 0o755);
  });
  return join(folder, path);
}

export interface AssembleOptions {
  /** The file's name, without its extension. */
  readonly name?: string;
  /** The content of each embedded `.mresource`. */
  readonly resources?: ReadonlyMap<string, Uint8Array>;
}

/** Assembles ILAsm text and gives the assembly's path. One with an `.entrypoint` can be run. */
export async function assemble(source: string, { name = 'Test', resources = new Map() }: AssembleOptions = {}): Promise<string> {
  const folder = await cachedFolder([PACKAGE, VERSION, name, source, ...[...resources].flat()], async (cwd) => {
    // Without the byte order mark, ILAsm on Windows reads the local code page.
    writeFileSync(join(cwd, `${name}.il`), `\ufeff${source}`);
    for (const [file, bytes] of resources) writeFileSync(join(cwd, file), bytes);
    const args = ['-dll', '-quiet', '-nologo', `-output=${name}.dll`, `${name}.il`];
    await execute(await ilasm(), args, { cwd, timeout: TIMEOUT_MS, maxBuffer: 1 << 26 }).catch((error) => {
      throw new CompileError(`${error.message}${error.stdout}`.slice(0, 4000));
    });
  });
  return join(folder, `${name}.dll`);
}

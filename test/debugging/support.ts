import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { PdbJob } from '../../src/library/pdb-job.ts';
import { PortablePdb } from '../../src/metadata/portable-pdb.ts';
import { makeToken, Table } from '../../src/metadata/schema.ts';
import { CODECS } from '../../src/node/codecs.ts';
import { engineFor } from '../support/check-fixture.ts';
import { compile } from '../support/compiler.ts';
import { requireSdk } from '../support/sdk.ts';

/** Compiles a program of this folder, with a PDB that has its source. */
export function program(name: string, flags: readonly string[] = [], optimize = true): Promise<string> {
  const source = readFileSync(join(import.meta.dirname, `${name}.cs`), 'utf8');
  return compile(source, { name, optimize, flags: ['-t:exe', '-debug:portable', '-embed', ...flags] });
}

/** Copies an assembly, without its PDB. */
export function copyInto(folder: string, assembly: string): string {
  const copy = join(folder, basename(assembly));
  copyFileSync(assembly, copy);
  return copy;
}

/** Runs one of the programs where it is, so that it finds the PDB beside it. */
export function runInPlace(folder: string, assembly: string, args: readonly string[] = [], variables = {}): string {
  const { dotnet, runtime } = requireSdk();
  const framework = { name: 'Microsoft.NETCore.App', version: basename(runtime) };
  const config = join(folder, 'run.runtimeconfig.json');
  writeFileSync(config, JSON.stringify({ runtimeOptions: { framework, configProperties: { 'System.Globalization.Invariant': true } } }));
  const env = { ...process.env, ...variables };
  return execFileSync(dotnet, ['exec', '--runtimeconfig', config, assembly, ...args], { encoding: 'utf8', maxBuffer: 1 << 28, env });
}

/** Ours for an assembly, made without the help of the compiler's. */
export function generatedPdb(assembly: string): Uint8Array {
  const engine = engineFor(assembly);
  engine.system.main.file.entry = null;
  return new PdbJob(engine, CODECS).runHere()[0].content as Uint8Array;
}

/** The compiler's visible sequence points, each with whether one of ours starts at its offset. */
export function comparePoints(assembly: string): { token: number; offset: number; line: number; isMatched: boolean }[] {
  const [theirs, ours] = [readFileSync(assembly.replace(/dll$/, 'pdb')), generatedPdb(assembly)].map(
    (bytes) => new PortablePdb(bytes, null),
  );
  return Array.from({ length: theirs.metadata.rowCount(Table.MethodDebugInformation) }, (_, i) =>
    makeToken(Table.MethodDef, i + 1),
  ).flatMap((token) => {
    const offsets = new Set(ours.lines(token).map(({ offset }) => offset));
    return theirs.lines(token).map(({ offset, line }) => ({ token, offset, line, isMatched: offsets.has(offset) }));
  });
}

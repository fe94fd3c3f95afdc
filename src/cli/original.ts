// --original: the source files that a PDB holds, in place of decompiled ones.

import { parse } from 'node:path';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { PathClaims, safeFileName } from '../emit/project/files.ts';
import { someOf } from '../library/answer-text.ts';
import { LookupError, OptionError } from '../library/errors.ts';
import { selectedSymbols } from '../library/jobs.ts';
import { type OriginalSource, originalSources } from '../library/original-sources.ts';
import { decodeText } from '../library/text.ts';
import { Session } from '../node/session.ts';
import type { OutputFolder } from '../node/staging.ts';
import type { DecompileOptions } from './arguments.ts';
import { fromEachAssembly, InputError, opening, pdbOf } from './inputs.ts';
import { interruptibly } from './interrupts.ts';
import { terminalText } from './listings.ts';
import { type Outcome, type Status, Workload } from './outcome.ts';
import { stdout, tell } from './terminal.ts';

interface Found {
  readonly input: string;
  readonly sources: readonly OriginalSource[];
}

function sourcesOf(session: Session, paths: readonly string[], options: DecompileOptions): { found: Found[]; status: Status } {
  const misses: LookupError[] = [];
  const { results, status } = fromEachAssembly(paths, { framework: options.framework, embedded: false }, (input): Found[] => {
    const { engine } = session.open(input);
    try {
      const selected = selectedSymbols(engine, options);
      const pdb = pdbOf(engine.system.main.file, options.pdbFile);
      if (pdb.isDecompiled) throw new InputError('its PDB was made by -genpdb, so the sources in it are not the original ones');
      const { sources, missing } = originalSources(pdb, selected);
      if (sources.length === 0) throw new InputError(`its PDB does not hold ${selected ? 'that source' : 'its sources'}`);
      if (missing.length > 0) tell(`note: not embedded, and so left out: ${someOf(missing)}`);
      return [{ input: input.path, sources }];
    } catch (error) {
      // Among several inputs, a name need only be in one.
      if (!(error instanceof LookupError) || error.isAmbiguous) throw error;
      misses.push(error);
      return [];
    }
  });
  const found = results.flat();
  if (found.length === 0 && misses.length > 0) throw misses[0];
  return { found, status };
}

function print(found: readonly Found[]): void {
  for (const { input, sources } of found) {
    for (const { path, read } of sources) {
      const text = decodeText(opening(input, read));
      stdout.write(`// ${escapeInvisible(path)}\n${stdout.isTerminal ? terminalText(text) : text.replace(/\n?$/, '\n')}`);
    }
  }
}

async function save(found: readonly Found[], output: OutputFolder): Promise<void> {
  const folders = new PathClaims([]);
  for (const { input, sources } of found) {
    const folder = found.length > 1 ? `${folders.takeNear(safeFileName(parse(input).name))}/` : '';
    for (const { safePath, read } of sources) {
      output.append(folder + safePath, opening(input, read));
      // Lets an interrupt be seen.
      await new Promise(setImmediate);
    }
  }
}

export async function writeOriginals(paths: readonly string[], options: DecompileOptions): Promise<Outcome> {
  const { outputdir, force, project } = options;
  if (project && outputdir === undefined) throw new OptionError('-p needs an output folder: add -o DIR');
  if (outputdir === '') throw new OptionError('the output folder has an empty name');
  const session = new Session({ referencePaths: options.referencepath });
  const { found, status } = sourcesOf(session, paths, options);
  if (found.length === 0) return { status, workloads: Workload.None };
  tell('note: these sources come from the PDB, and nothing checks them against the IL');
  if (project) tell('note: a PDB holds no project file, so only the sources are written');
  if (outputdir === undefined) print(found);
  else await interruptibly(session, () => session.writeTo(outputdir, (output) => save(found, output), { force }));
  return { status, workloads: Workload.None };
}

// Exports an assembly to a temporary folder, compiles the export, and compares the two.

import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { CuttableFile } from '../analysis/cuts.ts';
import { type CompileError, judge, type Rebuild, type Verdicts } from '../analysis/verdicts.ts';
import { profileOf } from '../compiler/profile.ts';
import { NONE } from '../csharp/syntax.ts';
import type { Engine } from '../library/engine.ts';
import { type Selection, selectedSymbols } from '../library/jobs.ts';
import { ProjectJob } from '../library/project-job.ts';
import type { Report } from '../library/tasks.ts';
import { AssemblyFile } from '../metadata/assembly-file.ts';
import type { Method } from '../symbols/members.ts';
import { type Missing, TypeSystem } from '../symbols/type-system.ts';
import { Compiler } from './compiler.ts';
import { writing } from './staging.ts';
import { toolchainFor } from './toolchain.ts';

/** Each round can only cut more, and a cut declaration takes its users with it in the next. */
const MAX_ROUNDS = 30;

export interface VerifyOptions extends Omit<Selection, 'il'> {
  /** Whether to compile with `-debug+`, which changes optimised code. By default, that is read off the IL. */
  readonly debugSymbols?: boolean;
  /** The path of a build to compare with, in place of a rebuild. */
  readonly against?: string;
  /** The path of a `csc.dll`, or of a folder, package or SDK that holds one, to use in place of the SDK's. */
  readonly compiler?: string;
}

export interface Verification extends Verdicts, Missing {
  readonly assembly: string;
  /** The version of the SDK that ran the compiler. Null where a build was given. */
  readonly sdk: string | null;
  /** Whether it was given `-debug+`. */
  readonly debugSymbols: boolean;
  /** Whether the original's IL suggests that it was built with `-debug+`. */
  readonly suggestsDebugSymbols: boolean;
}

function cuttableFile(job: ProjectJob, folder: string, path: string): CuttableFile {
  const { engine } = job;
  const text = readFileSync(join(folder, path), 'utf8');
  const work = job.sources.get(path);
  try {
    return new CuttableFile(engine.system.main, text, (work && engine.emit(work)?.syntax) ?? NONE);
  } catch {
    // A worker's stack is deeper than this thread's.
    return new CuttableFile(engine.system.main, text, NONE);
  }
}

async function rebuild(job: ProjectJob, compiler: Compiler, folder: string, signal: AbortSignal): Promise<Rebuild> {
  const errors = new Map<CompileError, readonly Method[]>();
  const files = new Map<string, CuttableFile>();
  const {
    sources,
    report: { failures },
  } = job;
  const { omittedResources } = compiler;
  const told = new Set<string>();
  for (let round = 0, hasChanged = true; round < MAX_ROUNDS && hasChanged; round++) {
    const result = await compiler.run(signal);
    if (result instanceof Uint8Array)
      return {
        module: new TypeSystem(AssemblyFile.fromPe(result, ''), job.engine.system.resolver).main,
        errors,
        failures,
        omittedResources,
      };
    hasChanged = false;
    for (const path of new Set(result.map(({ file }) => file))) {
      const own = result.filter(({ file }) => file === path);
      const file = sources.has(path) ? (files.get(path) ?? cuttableFile(job, folder, path)) : null;
      const before = file?.text;
      const costs = file?.cut(own) ?? [];
      own.forEach((error, i) => {
        const key = `${JSON.stringify(error)} ${costs[i]?.length}`;
        if (!told.has(key)) errors.set(error, costs[i] ?? []);
        told.add(key);
      });
      if (!file || file.text === before) continue;
      files.set(path, file);
      writing(path, () => writeFileSync(join(folder, path), file.text));
      hasChanged = true;
    }
  }
  return { module: null, errors, failures, omittedResources };
}

export function verifyAgainst(engine: Engine, other: Engine, options: VerifyOptions): Verification {
  const { main, resolver } = engine.system;
  // Both are read with the original's references, so that a type means one thing.
  const resolve: typeof resolver.resolve = (name, from) => resolver.resolve(name, from) ?? other.system.resolver.resolve(name, from);
  const { main: module } = new TypeSystem(other.system.main.file, { resolve });
  const verdicts = judge(main, { module, errors: new Map(), failures: [], omittedResources: new Set() }, selectedSymbols(engine, options));
  return {
    assembly: main.name,
    sdk: null,
    debugSymbols: false,
    suggestsDebugSymbols: profileOf(main).keepsVariables,
    ...engine.system.missing,
    ...verdicts,
  };
}

/** `write` runs the job, with its files going to a folder. */
export async function verify(
  engine: Engine,
  options: VerifyOptions,
  write: (job: ProjectJob, folder: string) => Promise<Report>,
  signal: AbortSignal,
): Promise<Verification> {
  const symbols = selectedSymbols(engine, options);
  const sdk = toolchainFor(engine.context, options.compiler);
  const folder = writing(tmpdir(), () => mkdtempSync(join(tmpdir(), 'unlower-verify-')));
  try {
    const job = new ProjectJob(engine, { isBare: true });
    const { missingReferences, missingTypes } = await write(job, folder);
    const sources = [...job.sources.keys()].filter((path) => existsSync(join(folder, path)));
    const { main } = engine.system;
    const suggestsDebugSymbols = profileOf(main).keepsVariables;
    const debugSymbols = options.debugSymbols ?? suggestsDebugSymbols;
    const result = await rebuild(job, new Compiler(sdk, engine.context, folder, sources, debugSymbols), folder, signal);
    return {
      assembly: main.name,
      sdk: basename(sdk.folder),
      debugSymbols,
      suggestsDebugSymbols,
      missingReferences,
      missingTypes,
      ...judge(main, result, symbols),
    };
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { compareIl } from '../../src/analysis/compare-il.ts';
import { Listing } from '../../src/il/listing.ts';
import { Decompiler } from '../../src/library/decompiler.ts';
import { Engine } from '../../src/library/engine.ts';
import { styleOf } from '../../src/library/style.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { readInput } from '../../src/node/files.ts';
import { ReferenceFolders } from '../../src/node/references.ts';
import { describeBreach, verifyPasses } from '../../src/raise/verifying.ts';
import { obfuscated } from '../notes/obfuscate.ts';
import { CompileError, type CompileOptions, compile, Hang, run } from '../support/compiler.ts';
import type { Mode } from '../support/fixture.ts';
import { assemble } from '../support/ilasm.ts';
import { net11, RUNTIME_ASYNC } from '../support/net11.ts';
import { CACHE, ROOT } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';
import { PRELUDE } from './prelude.ts';
import { randomPrograms } from './programs.ts';
import { Random } from './random.ts';
import { REWRITES, rewriteListing } from './rewriter.ts';

/** What happens to a batch between the compiler and the decompiler. With `unreferenced`, the decompiler is not given the prelude.
 * With `runtime-async`, both compilations have that feature on. */
export const VARIANTS = ['plain', ...REWRITES, 'renamed', 'disguised', 'unreferenced', 'runtime-async'] as const;
export type Variant = (typeof VARIANTS)[number];

export interface Batch {
  readonly firstSeed: number;
  readonly count: number;
  readonly mode: Mode;
  readonly variant: Variant;
  readonly needsSameIl?: boolean;
  readonly simplify?: boolean;
}

/** What went wrong with one seed. Only `differs` is silent: the text compiles, was not refused, and prints something else. */
export interface Finding {
  readonly seed: number;
  readonly kind: 'differs' | 'refused' | 'does not compile' | 'has other IL' | 'breaks the IR';
  readonly detail: string;
}

const NAME = 'Programs';
const SEED_CLASS = /^(?:\w+ )*class Seed(\d+)\b[\s\S]*?^\}/gm;

function open(path: string): AssemblyFile {
  return AssemblyFile.fromPe(readInput(path), path);
}

function seedIn(name: string): number {
  return Number(/Seed(\d+)/.exec(name)?.[1]);
}

function save(path: string, text: string): void {
  mkdirSync(dirname(join(ROOT, path)), { recursive: true });
  writeFileSync(join(ROOT, path), text);
}

/** Where the decompiled text is saved. The source is beside it. */
export function outputPathOf({ firstSeed, mode, variant, simplify }: Batch): string {
  return relative(ROOT, join(CACHE, 'generated', `seeds${firstSeed}.${variant}.${mode}${simplify ? '.simplified' : ''}.cs`));
}

async function build(batch: Batch, options: CompileOptions): Promise<string> {
  const { firstSeed, count, variant } = batch;
  const source = randomPrograms(firstSeed, count, variant === 'runtime-async');
  save(join(dirname(outputPathOf(batch)), `seeds${firstSeed}.${variant}.cs`), source);
  const compiled = await compile(source, options);
  if (variant === 'plain' || variant === 'unreferenced' || variant === 'runtime-async') return compiled;
  const renamed = (path: string): Promise<string> => obfuscated(open(path), { names: 'letters', strips: true, keeps: /^Run$/ });
  if (variant === 'renamed') return renamed(compiled);
  const listing = new Listing(open(compiled));
  const types = listing.topLevelTypes().map((type) => listing.declaration(type));
  // Each program is rewritten by its own seed, and so in the same way in any batch.
  const rewritten = types.map((text) =>
    /^\.class .* Seed\d+$/m.test(text)
      ? rewriteListing(text, variant === 'disguised' ? 'obfuscated' : variant, new Random(seedIn(text)))
      : text,
  );
  const assembled = await assemble(listing.header() + rewritten.join(''), { name: NAME });
  return variant === 'disguised' ? renamed(assembled) : assembled;
}

/** Compiles the text, emptying the programs that have a finding until the rest compile. Lines keep their numbers. */
async function rebuild(text: string, options: CompileOptions, findings: Map<number, Finding>): Promise<string> {
  const lines = text.split('\n');
  for (;;) {
    const known = findings.size;
    const emptied = text.replace(SEED_CLASS, (whole, seed) =>
      findings.has(Number(seed)) ? `class Seed${seed} { public static int Run(int n, bool flag) => 0; }${whole.replace(/.+/g, '')}` : whole,
    );
    try {
      return await compile(emptied, options);
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      for (const [, line, message] of error.message.matchAll(/\((\d+),\d+\): error (.*)/g)) {
        const seed = seedIn(lines.slice(0, Number(line)).findLast((one) => /^(\w+ )*class /.test(one)) ?? '');
        if (seed && !findings.has(seed)) findings.set(seed, { seed, kind: 'does not compile', detail: `${message} (line ${line})` });
      }
      if (findings.size === known) throw error;
    }
  }
}

/** The line that each program printed, up to the first that did not end. */
async function reportsOf(assembly: string, prelude: string): Promise<string[]> {
  const output = await run(assembly, [prelude]).catch((error) => (error instanceof Hang ? error.output : Promise.reject(error)));
  return output.match(/^Seed\d+\b.*/gm) ?? [];
}

/** Builds a batch, and opens it for decompiling. */
async function prepare(batch: Batch) {
  const prelude = await compile(PRELUDE, { name: 'Prelude' });
  const isRuntimeAsync = batch.variant === 'runtime-async';
  const toolchain = isRuntimeAsync ? await net11() : requireSdk();
  const flags = ['-t:exe', `-r:${prelude}`, ...(isRuntimeAsync ? [RUNTIME_ASYNC] : [])];
  const options = { name: NAME, optimize: batch.mode === 'release', flags, toolchain };
  const original = await build(batch, options);
  const file = open(original);
  const folders = new ReferenceFolders([toolchain.referencePack, ...(batch.variant === 'unreferenced' ? [] : [dirname(prelude)])]);
  const engine = new Engine(file, folders.resolverFor(file), styleOf({ simplify: batch.simplify }));
  return { prelude, options, original, file, engine };
}

export interface Jumps {
  /** How many more `goto`s and cases the rewritten programs are printed with than the originals. */
  readonly added: number;
  /** The same under `--simplify`. A program that has fewer than its original counts as none. */
  readonly left: number;
}

/** Measures how much of a batch's rewriting `--simplify` undoes. */
export async function countJumps(batch: Batch): Promise<Jumps> {
  const countsOf = async (changes: Partial<Batch>): Promise<number[]> => {
    const changed = { ...batch, simplify: false, ...changes };
    const { text } = new Decompiler((await prepare(changed)).engine).decompile();
    save(outputPathOf(changed), text);
    return [...text.matchAll(SEED_CLASS)].map(([program]) => program.match(/\bgoto |^ *(case .*|default):/gm)?.length ?? 0);
  };
  const originals = await countsOf({ variant: 'plain' });
  const excess = (counts: readonly number[]): number => counts.reduce((sum, count, i) => sum + Math.max(count - originals[i], 0), 0);
  return { added: excess(await countsOf({})), left: excess(await countsOf({ simplify: true })) };
}

/** Compiles, decompiles, recompiles and runs a batch of programs, which must print the same. */
export async function checkRandomPrograms(batch: Batch): Promise<Finding[]> {
  const { prelude, options, original, file, engine } = await prepare(batch);
  const breaches = verifyPasses(engine.context);
  const { text, failures } = new Decompiler(engine).decompile();
  save(outputPathOf(batch), text);

  const findings = new Map<number, Finding>();
  const note = (name: string, kind: Finding['kind'], detail: string): void => {
    const seed = seedIn(name);
    if (!findings.has(seed)) findings.set(seed, { seed, kind, detail });
  };
  for (const { member, reason } of failures) note(member, 'refused', reason);
  const expected = await reportsOf(original, prelude);
  if (expected.length !== batch.count) throw new Error(`${original} did not run to its end: ${expected.slice(-5).join('\n')}`);
  let rebuilt = await rebuild(text, options, findings);
  let actual = await reportsOf(rebuilt, prelude);
  // A program that hangs or ends the process is emptied too, so that those after it run.
  while (actual.length < expected.length) {
    const known = findings.size;
    note(expected[actual.length], 'differs', 'hangs or ends the process');
    if (findings.size === known) throw new Error(`${rebuilt} did not run to its end`);
    rebuilt = await rebuild(text, options, findings);
    actual = await reportsOf(rebuilt, prelude);
  }
  for (const [i, line] of expected.entries()) if (line !== actual[i]) note(line, 'differs', `prints ${actual[i]} for ${line}`);
  for (const breach of breaches) note(breach.method, 'breaks the IR', describeBreach(breach));
  if (batch.needsSameIl) for (const { name } of compareIl(file, open(rebuilt)).methods) note(name, 'has other IL', name);
  return [...findings.values()];
}

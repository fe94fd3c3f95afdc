// Mutates the IL of the subjects, runs each mutant, and checks that none which behaves differently is called same or equivalent.
// One assembly holds a mutant of every subject, and one process runs many assemblies.

import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { Fingerprinter } from '../../src/analysis/fingerprints.ts';
import { prove } from '../../src/analysis/prover/prover.ts';
import { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { offsetLabel } from '../../src/metadata/method-body.ts';
import { openTypeSystem } from '../../src/node/references.ts';
import { TypeSystem } from '../../src/symbols/type-system.ts';
import { Random } from '../generated/random.ts';
import { compile } from '../support/compiler.ts';
import { ROOT } from '../support/paths.ts';
import { requireSdk } from '../support/sdk.ts';
import { type Mutation, mutationsOf } from './mutations.ts';

const BUILDS = { release: {}, 'release with -debug+': { flags: ['-debug+', '-debug:embedded'] }, debug: { optimize: false } };
const ASSEMBLIES_PER_PROCESS = 60;
/** A mutant that is not vouched for and does not end soon is left out of the counts. */
const [SHORT_MS, LONG_MS] = [400, 20_000];

export interface Tally {
  /** Mutants that did something else when run. */
  changed: number;
  /** Mutants that did the same, and how many of those were proven equivalent. */
  unchanged: number;
  proven: number;
  readonly unsound: string[];
}

interface Job {
  readonly path: string;
  readonly subject: string;
  readonly isVouchedFor: boolean;
  readonly title: string;
}

const source = (name: string) => readFileSync(join(ROOT, 'test/prover', name), 'utf8');

/** A line for each job. After a mutant that ends the process, another is started for the rest. */
function runAll(folder: string, original: string, jobs: readonly Job[]): string[] {
  const lines: string[] = [];
  while (lines.length < jobs.length) {
    const list = jobs
      .slice(lines.length)
      .map(({ path, subject, isVouchedFor }) => `${path}\t${subject}\t${isVouchedFor ? LONG_MS : SHORT_MS}`);
    writeFileSync(join(folder, 'jobs.txt'), list.join('\n'));
    const env = { ...process.env, DOTNET_TieredPGO: '0' };
    const { stdout, status } = spawnSync(requireSdk().dotnet, ['host.dll', original, 'jobs.txt'], { cwd: folder, encoding: 'utf8', env });
    lines.push(...stdout.split(/\r?\n/).filter(Boolean), ...(status === 0 ? [] : ['crashed']));
  }
  return lines;
}

async function installHost(folder: string): Promise<void> {
  copyFileSync(await compile(source('host.cs'), { name: 'host', flags: ['-t:exe'] }), join(folder, 'host.dll'));
  const framework = { name: 'Microsoft.NETCore.App', version: basename(requireSdk().runtime) };
  const configProperties = { 'System.Globalization.Invariant': true };
  writeFileSync(join(folder, 'host.runtimeconfig.json'), JSON.stringify({ runtimeOptions: { framework, configProperties } }));
}

async function buildAll(random: Random) {
  const builds = [];
  for (const [title, options] of Object.entries(BUILDS)) {
    const path = await compile(source('subjects.cs'), options);
    const { main } = openTypeSystem(path);
    const subjects = main.topLevelTypes.filter((def) => def.methodsNamed('Run').length > 0);
    const pools = subjects.map((subject) => {
      const methods = main.allTypes
        .filter((def) => def.outermost === subject)
        .flatMap((def) => def.methods.filter(({ hasBody }) => hasBody));
      const keyed = methods.flatMap(mutationsOf).map((mutation) => ({ mutation, key: random.below(1 << 30) }));
      return { subject: subject.name, left: keyed.sort((a, b) => a.key - b.key).map(({ mutation }) => mutation) };
    });
    builds.push({ title, path, main, pools, prints: new Fingerprinter(main) });
  }
  return builds;
}

type Build = Awaited<ReturnType<typeof buildAll>>[number];

/** Each mutant is compared with its own build and one other, so that the prover also has to see through other IL. */
function mutate(build: Build, builds: readonly Build[], path: string): Job[] {
  const bytes = build.main.file.image.bytes.slice();
  const chosen = build.pools.flatMap(({ subject, left }) => (left.length > 0 ? { subject, ...(left.pop() as Mutation) } : []));
  for (const mutation of chosen) bytes.set(mutation.bytes, mutation.position);
  writeFileSync(path, bytes);
  const mutant = new Fingerprinter(new TypeSystem(AssemblyFile.fromPe(bytes, path), build.main.system.resolver).main);
  const names = [...build.prints.methods].filter(([name, { text }]) => mutant.methods.get(name)?.text !== text).map(([name]) => name);
  return chosen.map(({ subject, method, offset, bytes: written }) => {
    const own = names.filter((name) => name.split(/::|\//)[0] === subject);
    const isVouchedFor = own.every((name) => builds.some(({ prints }) => prove(prints, mutant, name).outcome === 'equivalent'));
    const title = `${build.title}: ${method.declaring.fullName}.${method.name} ${offsetLabel(offset)} becomes ${Buffer.from(written).toString('hex')}`;
    return { path, subject, isVouchedFor, title };
  });
}

/** Goes on until `wanted` mutants have changed the output, or there are no more. */
export async function checkSoundness(wanted: number, seed: number, onProgress = (_: Tally) => {}): Promise<Tally> {
  const tally: Tally = { changed: 0, unchanged: 0, proven: 0, unsound: [] };
  const folder = mkdtempSync(join(tmpdir(), 'unlower-mutants-'));
  try {
    await installHost(folder);
    const builds = await buildAll(new Random(seed));
    const [{ path, pools }] = builds;
    const originals = pools.map(({ subject }) => ({ path, subject, isVouchedFor: true, title: subject }));
    if (runAll(folder, path, originals).some((line) => line !== 'same')) throw new Error('a subject does not do the same each time');
    while (tally.changed < wanted) {
      const count = Math.min(ASSEMBLIES_PER_PROCESS, Math.ceil(((wanted - tally.changed) * 2) / pools.length));
      const jobs = Array.from({ length: count }, (_, i) => {
        const [own, other] = [builds[i % builds.length], builds[(i + 1 + (i & 1)) % builds.length]];
        return mutate(own, [own, other], join(folder, `${i}.dll`));
      }).flat();
      if (jobs.length === 0) break;
      runAll(folder, path, jobs).forEach((line, i) => {
        const { isVouchedFor, title } = jobs[i];
        if (line === 'invalid' || (line === 'endless' && !isVouchedFor)) return;
        const isChanged = line !== 'same';
        tally[isChanged ? 'changed' : 'unchanged']++;
        if (isVouchedFor && isChanged) tally.unsound.push(title);
        else if (isVouchedFor) tally.proven++;
      });
      onProgress(tally);
    }
    return tally;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

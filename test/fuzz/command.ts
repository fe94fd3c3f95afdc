// npm run fuzz -- [COUNT] [FIRST-SEED]   An input that fails is saved under .cache/fuzz/.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { safeFileName } from '../../src/emit/project/files.ts';
import { publishedLedger } from '../project/ledger.ts';
import { CACHE } from '../support/paths.ts';
import { builtGallery } from '../xaml/gallery.ts';
import { damagedPublication, damagedXaml, Fuzzer, judge, loadSpecimens } from './fuzzer.ts';
import { Specimen } from './specimen.ts';

/** One seed in so many goes to XAML, and one to a published application. */
const SHARE = 16;
const MAX_RESIDENT_MB = 1024;

const { values, positionals } = parseArgs({ allowPositionals: true, options: { timeout: { type: 'string' } } });
const [count = 100_000, firstSeed = 0] = positionals.map(Number);
const fuzzer = new Fuzzer(await loadSpecimens());
const gallery = new Specimen('Gallery', readFileSync(builtGallery()), null);
const ledger = publishedLedger();
const tally = { read: 0, marked: 0, refused: 0, failed: 0 };

for (let seed = firstSeed; seed < firstSeed + count; seed++) {
  const input =
    seed % SHARE === 0 ? damagedXaml(seed, gallery) : seed % SHARE === 1 ? damagedPublication(seed, ledger) : fuzzer.input(seed);
  try {
    tally[judge(input, values.timeout === undefined ? undefined : Number(values.timeout))]++;
  } catch (error) {
    tally.failed++;
    const folder = join(CACHE, 'fuzz', `${seed}`);
    mkdirSync(folder, { recursive: true });
    for (const [name, bytes] of input.files) writeFileSync(join(folder, safeFileName(name)), bytes);
    console.log(`FAIL seed ${seed}, ${input.description}: ${(error as Error).stack?.split('\n').slice(0, 5).join('\n')}`);
  }
}

const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
const peak = Math.round(maxRSS / 1024);
console.log(
  `${count} inputs: ${Object.entries(tally)
    .map(([verdict, total]) => `${total} ${verdict}`)
    .join(', ')}`,
);
console.log(`${Math.round((userCPUTime + systemCPUTime) / 1e6)} s of CPU, ${peak} MB at most (the cap is ${MAX_RESIDENT_MB})`);
process.exitCode = tally.failed === 0 && peak <= MAX_RESIDENT_MB ? 0 : 1;

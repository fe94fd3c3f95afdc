// npm run bench -- [--large] [--rounds N] [WORD]...   Times unlower and ilspycmd as whole processes, in turn, on the SDK's assemblies.

import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { reasonOf } from '../src/library/errors.ts';
import { COMMAND } from '../test/support/paths.ts';
import { requireSdk, type Sdk } from '../test/support/sdk.ts';
import { LAMBDA_RACES } from './lambdas.ts';
import { PAGE_ROWS, timePage } from './page.ts';
import { findPeer } from './peer.ts';
import { OUTPUT, type Run, runProcess } from './process.ts';
import { type Race, racesOn } from './races.ts';
import { soloRows } from './solo.ts';

const LABEL_WIDTH = 44;

function median(values: readonly number[]): number {
  return values.some(Number.isNaN) ? Number.NaN : values.toSorted((a, b) => a - b)[values.length >> 1];
}

function cell(value: number, digits: number, unit: string): string {
  return (Number.isNaN(value) ? 'failed' : `${value.toFixed(digits)}${unit}`).padStart(10);
}

function printRow(label: string, ...cells: string[]): void {
  console.log(label.padEnd(LABEL_WIDTH) + cells.join(''));
}

function memoryCell(runs: readonly Run[]): string {
  const peaks = runs.flatMap(({ megabytes }) => megabytes ?? []);
  return peaks.length === 0 ? ''.padStart(10) : cell(Math.max(...peaks), 0, ' MB');
}

async function runRaces(races: readonly Race[], sdk: Sdk, rounds: number): Promise<void> {
  process.env.DOTNET_ROOT ??= dirname(sdk.dotnet);
  const peer = findPeer();
  const version = spawnSync(peer, ['--version'], { encoding: 'utf8' });
  if (version.status !== 0) throw new Error(`${peer} does not run here: ${version.stderr?.trim() || version.error?.message}`);
  console.log(version.stdout.split('\n')[0].trim());
  printRow('', ...['unlower', 'ilspycmd', 'ratio', 'unlower', 'ilspycmd'].map((head) => head.padStart(10)));

  const ratios: number[] = [];
  for (const { label, args, ours = [process.execPath, COMMAND], build, isInMean } of races) {
    const all = ['-r', sdk.referencePack, '-r', sdk.folder, ...args, ...(build ? [await build()] : [])];
    const pairs = Array.from({ length: rounds }, () =>
      [ours, [peer, '--disable-updatecheck']].map((tool) => runProcess([...tool, ...all])),
    );
    const sides = [0, 1].map((side) => pairs.map((pair) => pair[side]));
    const [our, their] = sides.map((runs) => median(runs.map(({ seconds }) => seconds)));
    printRow(label, cell(our, 2, ' s'), cell(their, 2, ' s'), cell(their / our, 1, 'x'), ...sides.map(memoryCell));
    if (isInMean) ratios.push(their / our);
    if (Number.isNaN(our)) process.exitCode = 1;
  }
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  if (ratios.length > 1) printRow('tuned exports, geometric mean', cell(mean, 1, 'x').padStart(30));
}

async function main(): Promise<void> {
  const options = { large: { type: 'boolean', default: false }, rounds: { type: 'string', default: '3' } } as const;
  const { values, positionals: words } = parseArgs({ allowPositionals: true, options });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds takes a whole number');
  const rounds = Number(values.rounds);
  const sdk = requireSdk();
  const isChosen = ({ label }: { label: string }): boolean =>
    words.length === 0 || words.some((word) => label.toLowerCase().includes(word.toLowerCase()));
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores; Node ${process.version}; medians of ${rounds}`);

  const races = racesOn(sdk, values.large).filter(isChosen);
  if (races.length > 0) await runRaces(races, sdk, rounds);
  for (const { label, unit, run } of LAMBDA_RACES.filter(isChosen)) {
    const [ours, theirs] = (await run(rounds)).map(median);
    printRow(label, cell(ours, 1, unit), cell(theirs, 1, unit), cell(theirs / ours, 1, 'x'));
  }
  for (const { label, run } of soloRows(sdk).filter(isChosen)) printRow(label, cell(median(await run(rounds)), 0, ' ms'));
  if (PAGE_ROWS.some((label) => isChosen({ label }))) {
    const pageTimes = await timePage(join(sdk.runtime, 'System.Private.CoreLib.dll'), rounds);
    for (const [row, times] of pageTimes.entries()) printRow(PAGE_ROWS[row], cell(1000 * median(times), 0, ' ms'));
  }
  rmSync(OUTPUT, { recursive: true, force: true });
}

try {
  await main();
} catch (error) {
  console.error(`bench: ${reasonOf(error)}`);
  process.exitCode = 1;
}

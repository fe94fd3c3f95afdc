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

/** The median seconds of unlower and of ilspycmd. */
interface Times {
  readonly our: number;
  readonly their: number;
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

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

function timeCells({ our, their }: Times): string[] {
  return [cell(our, 2, ' s'), cell(their, 2, ' s'), cell(their / our, 1, 'x')];
}

function printSummary(group: string, rows: readonly Times[]): void {
  printRow(`${group}, total`, ...timeCells({ our: sum(rows.map(({ our }) => our)), their: sum(rows.map(({ their }) => their)) }));
  const mean = Math.exp(sum(rows.map(({ our, their }) => Math.log(their / our))) / rows.length);
  printRow(`${group}, geometric mean`, cell(mean, 1, 'x').padStart(30));
}

async function runRaces(races: readonly Race[], sdk: Sdk, rounds: number): Promise<void> {
  process.env.DOTNET_ROOT ??= dirname(sdk.dotnet);
  const peer = findPeer();
  const version = spawnSync(peer, ['--version'], { encoding: 'utf8' });
  if (version.status !== 0) throw new Error(`${peer} does not run here: ${version.stderr?.trim() || version.error?.message}`);
  console.log(version.stdout.split('\n')[0].trim());
  printRow('', ...['unlower', 'ilspycmd', 'ratio', 'unlower', 'ilspycmd'].map((head) => head.padStart(10)));

  const references = ['-r', sdk.referencePack, '-r', sdk.folder];
  let inGroup: Times[] = [];
  for (const [i, { label, args, ours = [process.execPath, COMMAND], theirRuns, group }] of races.entries()) {
    const given = typeof args === 'function' ? await args() : args;
    const commands = [
      [[...ours, ...references, ...given]],
      (theirRuns?.() ?? [given]).map((run) => [peer, '--disable-updatecheck', ...references, ...run]),
    ];
    const pairs = Array.from({ length: rounds }, () => commands.map((side) => side.map((command) => runProcess(command))));
    const sides = [0, 1].map((side) => pairs.map((pair) => pair[side]));
    const [our, their] = sides.map((side) => median(side.map((runs) => sum(runs.map(({ seconds }) => seconds)))));
    printRow(label, ...timeCells({ our, their }), ...sides.map((side) => memoryCell(side.flat())));
    if (Number.isNaN(our)) process.exitCode = 1;
    inGroup.push({ our, their });
    if (group !== undefined && races[i + 1]?.group === group) continue;
    if (inGroup.length > 1) printSummary(`${group}`, inGroup);
    inGroup = [];
  }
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

// npm run bench -- [--large] [--rounds N] [WORD]...   Times unlower and ilspycmd as whole processes, in turn, on the SDK's assemblies.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { reasonOf } from '../src/library/errors.ts';
import { compile } from '../test/support/compiler.ts';
import { CACHE, COMMAND } from '../test/support/paths.ts';
import { requireSdk, type Sdk } from '../test/support/sdk.ts';
import { exploringRows } from './exploring.ts';
import { GIANTS } from './giants.ts';
import { LAMBDA_RACES } from './lambdas.ts';
import { PAGE_ROWS, timePage } from './page.ts';
import { findPeer } from './peer.ts';

const EXPORTED = [
  'Newtonsoft.Json',
  'System.CommandLine',
  'NuGet.Protocol',
  'Spectre.Console',
  'Microsoft.Build',
  'System.Linq',
  'System.Text.Json',
  'System.Linq.Expressions',
];
const LARGE = ['System.Private.CoreLib', 'Microsoft.CodeAnalysis.CSharp'];
const OUTPUT = join(CACHE, 'bench');

interface Race {
  readonly label: string;
  readonly args: readonly string[];
  /** Makes an input that does not ship with the SDK. */
  readonly build?: () => Promise<string>;
}

function racesOn({ folder, runtime }: Sdk, withLarge: boolean): Race[] {
  const locate = (name: string): string => join(existsSync(join(runtime, `${name}.dll`)) ? runtime : folder, `${name}.dll`);
  return [
    ...[...EXPORTED, ...(withLarge ? LARGE : [])].map((name) => ({ label: `export ${name}`, args: ['-p', '-o', OUTPUT, locate(name)] })),
    { label: 'text of Newtonsoft.Json', args: [locate('Newtonsoft.Json')] },
    { label: 'one type', args: ['-t', 'Newtonsoft.Json.JsonTextReader', locate('Newtonsoft.Json')] },
    { label: 'IL of Microsoft.Build', args: ['-il', locate('Microsoft.Build')] },
    { label: 'list of System.Private.CoreLib', args: ['-l', 'cisde', locate('System.Private.CoreLib')] },
    ...Object.entries(GIANTS).map(([name, source]) => ({
      label: `giant method: ${name}`,
      args: [],
      build: () => compile(source(withLarge ? 10 : 1)),
    })),
  ];
}

/** Wall seconds. A run that fails has no time. */
function time([program, ...args]: readonly string[]): number {
  rmSync(OUTPUT, { recursive: true, force: true });
  mkdirSync(OUTPUT, { recursive: true });
  const start = performance.now();
  const { status } = spawnSync(program, args, { stdio: 'ignore' });
  return status === 0 ? (performance.now() - start) / 1000 : Number.NaN;
}

function median(values: readonly number[]): number {
  return values.some(Number.isNaN) ? Number.NaN : values.toSorted((a, b) => a - b)[values.length >> 1];
}

function cell(value: number, digits: number, unit: string): string {
  return (Number.isNaN(value) ? 'failed' : `${value.toFixed(digits)}${unit}`).padStart(10);
}

async function main(): Promise<void> {
  const options = { large: { type: 'boolean', default: false }, rounds: { type: 'string', default: '3' } } as const;
  const { values, positionals: words } = parseArgs({ allowPositionals: true, options });
  if (!/^[1-9]\d*$/.test(values.rounds)) throw new Error('--rounds takes a whole number');
  const sdk = requireSdk();
  process.env.DOTNET_ROOT ??= dirname(sdk.dotnet);
  const peer = findPeer();
  const version = spawnSync(peer, ['--version'], { encoding: 'utf8' });
  if (version.status !== 0) throw new Error(`${peer} does not run here: ${version.stderr?.trim() || version.error?.message}`);
  const tools = [
    [process.execPath, COMMAND],
    [peer, '--disable-updatecheck'],
  ];
  console.log(`${cpus()[0]?.model}, ${availableParallelism()} cores; Node ${process.version}; ${version.stdout.split('\n')[0].trim()}`);
  console.log(`${`median of ${values.rounds}`.padEnd(40)}${['unlower', 'ilspycmd', 'ratio'].map((head) => head.padStart(10)).join('')}`);

  const isChosen = (label: string): boolean => words.length === 0 || words.some((word) => label.toLowerCase().includes(word.toLowerCase()));
  const exportRatios: number[] = [];
  for (const { label, args, build } of racesOn(sdk, values.large)) {
    if (!isChosen(label)) continue;
    const built = build ? [await build()] : [];
    const round = (): number[] => tools.map((tool) => time([...tool, '-r', sdk.referencePack, '-r', sdk.folder, ...args, ...built]));
    const rounds = Array.from({ length: Number(values.rounds) }, round);
    const [ours, theirs] = tools.map((_, side) => median(rounds.map((times) => times[side])));
    console.log(`${label.padEnd(40)}${cell(ours, 2, ' s')}${cell(theirs, 2, ' s')}${cell(theirs / ours, 1, 'x')}`);
    if (args.includes('-p')) exportRatios.push(theirs / ours);
    if (Number.isNaN(ours)) process.exitCode = 1;
  }
  const mean = Math.exp(exportRatios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / exportRatios.length);
  if (exportRatios.length > 1) console.log(`${'exports, geometric mean'.padEnd(60)}${cell(mean, 1, 'x')}`);
  for (const { label, unit, run } of LAMBDA_RACES.filter((race) => isChosen(race.label))) {
    const [ours, theirs] = (await run(Number(values.rounds))).map(median);
    console.log(`${label.padEnd(40)}${cell(ours, 1, unit)}${cell(theirs, 1, unit)}${cell(theirs / ours, 1, 'x')}`);
  }
  for (const { label, run } of exploringRows(sdk).filter((row) => isChosen(row.label)))
    console.log(`${label.padEnd(40)}${cell(median(await run(Number(values.rounds))), 0, ' ms')}`);
  const pageTimes = PAGE_ROWS.some(isChosen) ? await timePage(join(sdk.runtime, 'System.Private.CoreLib.dll'), Number(values.rounds)) : [];
  for (const [row, times] of pageTimes.entries()) console.log(`${PAGE_ROWS[row].padEnd(40)}${cell(1000 * median(times), 0, ' ms')}`);
  rmSync(OUTPUT, { recursive: true, force: true });
}

try {
  await main();
} catch (error) {
  console.error(`bench: ${reasonOf(error)}`);
  process.exitCode = 1;
}

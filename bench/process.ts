// Times one whole process.

import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from '../test/support/paths.ts';

/** Emptied before each run. */
export const OUTPUT = join(CACHE, 'bench');
const PEAK = join(CACHE, 'bench-peak');
/** Node cannot ask for a child's peak memory, so GNU time tells it where that is installed. */
const METER = spawnSync('time', ['--version']).status === 0 ? ['time', '--quiet', '--format=%M', `--output=${PEAK}`] : [];

export interface Run {
  /** NaN if it failed. */
  readonly seconds: number;
  readonly megabytes: number | null;
}

export function runProcess(command: readonly string[], expectedStatus = 0, input = ''): Run {
  rmSync(OUTPUT, { recursive: true, force: true });
  mkdirSync(OUTPUT, { recursive: true });
  const [program, ...args] = [...METER, ...command];
  const start = performance.now();
  const { status } = spawnSync(program, args, { input, stdio: [input === '' ? 'ignore' : 'pipe', 'ignore', 'ignore'] });
  const seconds = status === expectedStatus ? (performance.now() - start) / 1000 : Number.NaN;
  return { seconds, megabytes: METER.length > 0 ? Number(readFileSync(PEAK, 'utf8')) / 1024 : null };
}

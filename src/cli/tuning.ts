import { setFlagsFromString } from 'node:v8';

/**
 * V8's defaults suit a server that runs for days. Over a few seconds, its optimiser costs more than it gives unless it keeps to the
 * hottest functions, and a young generation that starts small is collected too often.
 * Call this before loading the program: a code cache is valid for one set of flags.
 */
export function tuneForShortRuns(): void {
  // Later versions have a cheaper optimising tier, and other names for these flags.
  if (!process.versions.v8.startsWith('11.')) return;
  // The main thread's heap exists already, so it can only be made to grow faster; a worker's starts large.
  setFlagsFromString('--interrupt-budget=1500000 --semi-space-growth-factor=16 --min-semi-space-size=16');
}

// V8's defaults suit a server that runs for days. The command changes them for its own process; the library never does.
//
// A code cache holds for one set of flags, and that includes Node's own, without which a worker takes twice as long to start.
// So flags change only once every thread has loaded its code, and change back before the program's cache is saved.

/** Over a few seconds, the optimiser costs more than it gives unless it keeps to the hottest functions, or has a core to itself. */
const WITH_BUSY_CORES = '--interrupt-budget=1500000 --max-bytecode-size-for-early-opt=0 --semi-space-growth-factor=16 --no-flush-bytecode';
const WITH_A_SPARE_CORE = '--no-turbo-inlining --no-flush-bytecode';
/** Little of an IL listing outlives a collection, so a larger young generation would only take memory. */
const FOR_LISTINGS = '--semi-space-growth-factor=1';
const DEFAULTS =
  '--interrupt-budget=67584 --max-bytecode-size-for-early-opt=81 --semi-space-growth-factor=2 --flush-bytecode --turbo-inlining';

/** The flags that the last worker to load sets. */
export interface Countdown {
  readonly flags: string;
  readonly loading: Int32Array;
}

let isDue = false;

function setFlags(flags: string): void {
  // Later versions have a cheaper optimising tier, and other names for these flags.
  if (process.versions.v8.startsWith('11.')) process.getBuiltinModule('node:v8').setFlagsFromString(flags);
}

/** Lets the next job choose the flags. */
export function allowTuning(): void {
  isDue = true;
}

/** Call before a job starts its workers, and pass them the result. */
export function tune(workers: number, isListing: boolean): Countdown | null {
  if (!isDue) return null;
  isDue = false;
  const isBusy = workers + 1 >= process.getBuiltinModule('node:os').availableParallelism();
  const flags = `${isBusy ? WITH_BUSY_CORES : WITH_A_SPARE_CORE} ${isListing ? FOR_LISTINGS : ''}`.trim();
  if (workers === 0) setFlags(flags);
  return { flags, loading: new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT)).fill(workers) };
}

export function countDown({ flags, loading }: Countdown): void {
  if (Atomics.sub(loading, 0, 1) === 1) setFlags(flags);
}

export function restoreFlags(): void {
  setFlags(DEFAULTS);
}

// V8's defaults suit a server that runs for days: over a few seconds its optimiser takes more time than it gives back.
// So a job changes a few of its thresholds for as long as it runs.
//
// A code cache holds for one set of flags, and that includes Node's own, without which a worker takes twice as long to start.
// So the flags change only once every worker has loaded its code, and the last one to do so may be who changes them.

enum Mode {
  Default,
  /** The optimiser keeps to the hottest functions, and the garbage of earlier inputs does not pile up. */
  CSharp,
  /** Little of an IL listing outlives a collection, so a larger heap would only take memory. */
  Listing,
}

/** The default must undo every other, so none may imply further flags. Flushed bytecode would be missing from the code cache. */
const FLAGS: Readonly<Record<Mode, string>> = {
  [Mode.Default]:
    '--interrupt-budget=67584 --max-bytecode-size-for-early-opt=81 --semi-space-growth-factor=2 --heap-growing-percent=0 --turbo-inlining --flush-bytecode',
  [Mode.CSharp]:
    '--interrupt-budget=1500000 --max-bytecode-size-for-early-opt=0 --semi-space-growth-factor=16 --heap-growing-percent=100 --no-flush-bytecode',
  [Mode.Listing]:
    '--interrupt-budget=1500000 --no-turbo-inlining --semi-space-growth-factor=1 --heap-growing-percent=10 --no-flush-bytecode',
};

const MODE = 0;
const LOADING = 1;

/** Later versions of V8 have a cheaper optimising tier and other flags, and a user who sets any of these knows better. */
const IS_WANTED =
  process.versions.v8.startsWith('11.') && !process.execArgv.some((arg) => /budget|early.opt|growth.factor|inlining|flush/.test(arg));

/** One thread's view of what the threads of a session share. */
export class Tuning {
  readonly shared: Int32Array;

  constructor(shared: Int32Array = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT))) {
    this.shared = shared;
  }

  beginJob(isListing: boolean): void {
    this.change(isListing ? Mode.Listing : Mode.CSharp);
  }

  endJob(): void {
    this.change(Mode.Default);
  }

  expectWorker(): void {
    Atomics.add(this.shared, LOADING, 1);
  }

  noteLoaded(): void {
    const isLast = Atomics.sub(this.shared, LOADING, 1) === 1;
    if (isLast && Atomics.load(this.shared, MODE) !== Mode.Default) this.apply();
  }

  private change(mode: Mode): void {
    Atomics.store(this.shared, MODE, mode);
    if (mode === Mode.Default || Atomics.load(this.shared, LOADING) === 0) this.apply();
  }

  private apply(): void {
    if (IS_WANTED) process.getBuiltinModule('node:v8').setFlagsFromString(FLAGS[Atomics.load(this.shared, MODE) as Mode]);
  }
}

// V8's defaults suit a server that runs for days: over a few seconds its optimiser takes more time than it gives back.
// So a job changes a few of its thresholds for as long as it runs.
//
// A code cache holds for one set of flags, and that includes Node's own, without which a worker takes twice as long to start.
// So the flags change only once every worker has loaded its code, and the last one to do so may be who changes them.

export enum Mode {
  Default,
  /** One type or member. */
  Single,
  Short,
  Long,
  /** A long job of many small inputs. */
  Series,
  Listing,
}

/** Its values are in the order of `Mode`. The default must undo the others, so none may imply further flags. */
type Flag = readonly [name: string, values: readonly (number | boolean)[]];

/** Maglev is an optimiser that is quick enough to pay within a job. It works on threads of its own. */
export const HAS_MAGLEV = Boolean(Reflect.get(process.config.variables, 'v8_enable_maglev'));

/** A small young generation stays in the processor's cache, which makes up for its more frequent collections. */
const STEADY_YOUNG_GENERATION: Flag = ['semi-space-growth-factor', [2, 1, 1, 1, 1, 1]];
/** Without Maglev a larger one saves a few percent. A series and a listing do without that, for the sake of memory. */
const GROWING_YOUNG_GENERATION: Flag = ['semi-space-growth-factor', [2, 4, 4, 4, 1, 1]];

function tieringFlags(turbofanDefault: number): readonly Flag[] {
  if (!HAS_MAGLEV) return [['invocation-count-for-turbofan', [3000, 60_000, 60_000, 60_000, 60_000, 60_000]], GROWING_YOUNG_GENERATION];
  return [
    ['invocation-count-for-maglev', [400, 10_000, 500, 2000, 2000, 1000]],
    ['maglev-inlining', [true, false, false, false, false, true]],
    // While functions wait to be optimised, its threads would never get round to freeing the memory of finished ones.
    ['maglev-destroy-on-background', [true, false, false, false, false, false]],
    ['invocation-count-for-turbofan', [turbofanDefault, 150_000, 150_000, 150_000, 150_000, 60_000]],
    STEADY_YOUNG_GENERATION,
  ];
}

/**
 * TurboFan keeps to the hottest functions. A listing runs little code and leaves a core free, so there it starts earlier.
 * These flags, and their defaults, change with V8's version.
 */
const OPTIMISER_FLAGS: readonly (readonly [RegExp, readonly Flag[]])[] = [
  [
    /^11\.3\./,
    [
      ['interrupt-budget', [67_584, 1_500_000, 1_500_000, 1_000_000, 1_000_000, 100_000]],
      ['turbo-inlining', [true, true, true, true, true, false]],
      ['max-bytecode-size-for-early-opt', [81, 0, 0, 0, 0, 0]],
      // A threshold that is never met. A short job is then over before its first full collection.
      // A long job cannot have it, since a collection that is not incremental throws most optimised code away.
      ['incremental-marking-hard-trigger', [0, 10_000, 10_000, 0, 0, 0]],
      GROWING_YOUNG_GENERATION,
    ],
  ],
  [/^1[23]\./, tieringFlags(10_000)],
  [/^14\.6\./, tieringFlags(16_000)],
];

const HEAP_FLAGS: readonly Flag[] = [
  // The garbage of earlier inputs must not pile up. Where little lives at a time, collecting it often costs little.
  ['heap-growing-percent', [0, 100, 100, 100, 30, 10]],
  // Flushed bytecode would be missing from the program's code cache.
  ['flush-bytecode', [true, false, false, false, false, false]],
];

/** None for an unknown version of V8, and none that the user has set. */
const FLAGS = OPTIMISER_FLAGS.flatMap(([version, flags]) => (version.test(process.versions.v8) ? [...flags, ...HEAP_FLAGS] : [])).filter(
  ([name]) => !process.execArgv.some((arg) => arg.replaceAll('_', '-').includes(name)),
);

const MODE = 0;
const LOADING = 1;

function flagText(name: string, value: number | boolean): string {
  return typeof value === 'number' ? `--${name}=${value}` : `--${value ? '' : 'no-'}${name}`;
}

/** One thread's view of what the threads of a session share. */
export class Tuning {
  readonly shared: Int32Array;

  constructor(shared: Int32Array = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT))) {
    this.shared = shared;
  }

  change(mode: Mode): void {
    Atomics.store(this.shared, MODE, mode);
    if (mode === Mode.Default || Atomics.load(this.shared, LOADING) === 0) this.apply();
  }

  expectWorker(): void {
    Atomics.add(this.shared, LOADING, 1);
  }

  noteLoaded(): void {
    const isLast = Atomics.sub(this.shared, LOADING, 1) === 1;
    if (isLast && Atomics.load(this.shared, MODE) !== Mode.Default) this.apply();
  }

  private apply(): void {
    const mode: Mode = Atomics.load(this.shared, MODE);
    for (const [name, values] of FLAGS) process.getBuiltinModule('node:v8').setFlagsFromString(flagText(name, values[mode]));
  }
}

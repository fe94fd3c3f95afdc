// How the compiler groups a switch's sorted cases into single comparisons, range checks and jump tables.

export interface ValueCase<V = bigint> {
  readonly value: V;
  readonly target: number;
}

export enum BucketKind {
  Single,
  Range,
  Table,
}

export interface Bucket {
  readonly kind: BucketKind;
  readonly low: bigint;
  readonly high: bigint;
}

export function bucketsOf(cases: readonly ValueCase[]): Bucket[] {
  // Neighbouring groups are joined as long as more than half of the values in their range are cases.
  const starts: number[] = [];
  for (let last = 0; last < cases.length; last++) {
    let first = last;
    while (starts.length > 0) {
      const earlier = starts[starts.length - 1];
      if (Number(cases[last].value - cases[earlier].value) + 1 >= 2 * (last - earlier + 1)) break;
      first = earlier;
      starts.pop();
    }
    starts.push(first);
  }
  const buckets: Bucket[] = [];
  for (const [i, start] of starts.entries()) addBuckets(cases, start, starts[i + 1] ?? cases.length, buckets);
  return buckets;
}

/**
 * Adds the buckets for one group of cases. One or two runs of consecutive values, each with a single target, become range checks;
 * anything more needs a jump table.
 */
function addBuckets(cases: readonly ValueCase[], start: number, end: number, buckets: Bucket[]): void {
  const cuts = [start];
  for (let i = start + 1; i < end && cuts.length < 3; i++)
    if (cases[i].target !== cases[i - 1].target || cases[i].value !== cases[i - 1].value + 1n) cuts.push(i);
  if (cuts.length === 3) buckets.push(bucketOf(cases, start, end, BucketKind.Table));
  else for (const [i, cut] of cuts.entries()) buckets.push(bucketOf(cases, cut, cuts[i + 1] ?? end, BucketKind.Range));
}

function bucketOf(cases: readonly ValueCase[], from: number, to: number, kind: BucketKind): Bucket {
  return { kind: to - from === 1 ? BucketKind.Single : kind, low: cases[from].value, high: cases[to - 1].value };
}

export function sameBuckets(a: readonly Bucket[], b: readonly Bucket[]): boolean {
  return a.length === b.length && a.every(({ kind, low, high }, i) => kind === b[i].kind && low === b[i].low && high === b[i].high);
}

const MAX_FILLED_ONE_BY_ONE = 32;

/**
 * The cases that the author must have written to get this table. Its gaps lead to the default and are left out, except for as many as
 * the compiler needs to choose a table at all.
 */
export function writtenCases(entries: readonly ValueCase[], isGap: (target: number) => boolean): ValueCase[] {
  for (let filled = 0; filled <= MAX_FILLED_ONE_BY_ONE; filled++) {
    let gaps = 0;
    const cases = entries.filter(({ target }, i) => i === 0 || i === entries.length - 1 || !isGap(target) || gaps++ < filled);
    const buckets = bucketsOf(cases);
    if (buckets.length === 1 && buckets[0].kind === BucketKind.Table) return cases;
    if (gaps <= filled) break;
  }
  return entries.filter(({ target }) => !isGap(target));
}

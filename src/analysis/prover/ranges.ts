// Sets of integers, as the sorted bounds of their runs: [1, 3, 7, 7] holds 1, 2, 3 and 7.

export type Ranges = readonly bigint[];

export const NONE: Ranges = [];
export const ZERO: Ranges = [0n, 0n];
export const ONE: Ranges = [1n, 1n];
export const BIT: Ranges = [0n, 1n];
export const INT8: Ranges = [-0x80n, 0x7fn];
export const UINT8: Ranges = [0n, 0xffn];
export const INT16: Ranges = [-0x8000n, 0x7fffn];
export const UINT16: Ranges = [0n, 0xffffn];
export const LENGTH: Ranges = [0n, 0x7fffffffn];
export const INT32: Ranges = [-0x80000000n, 0x7fffffffn];
export const INT64: Ranges = [-(1n << 63n), (1n << 63n) - 1n];

export function only(value: bigint): Ranges {
  return [value, value];
}

export function between(first: bigint, last: bigint): Ranges {
  return first <= last ? [first, last] : NONE;
}

export function singleValue(ranges: Ranges): bigint | null {
  return ranges.length === 2 && ranges[0] === ranges[1] ? ranges[0] : null;
}

export function intersection(a: Ranges, b: Ranges): Ranges {
  const shared: bigint[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const [startsLater, endsSooner] = [a[i] > b[j], a[i + 1] < b[j + 1]];
    const [first, last] = [startsLater ? a[i] : b[j], endsSooner ? a[i + 1] : b[j + 1]];
    if (first <= last) shared.push(first, last);
    if (endsSooner) i += 2;
    else j += 2;
  }
  return shared;
}

export function without(whole: Ranges, part: Ranges): Ranges {
  const gaps = [INT64[0] - 1n, ...part.map((bound, i) => bound + (i % 2 === 0 ? -1n : 1n)), INT64[1] + 1n];
  return intersection(whole, gaps);
}

export function union(a: Ranges, b: Ranges): Ranges {
  return without(INT64, without(without(INT64, a), b));
}

export function contains(whole: Ranges, part: Ranges): boolean {
  let at = 0;
  for (let i = 0; i < part.length; i += 2) {
    while (at < whole.length && whole[at + 1] < part[i]) at += 2;
    if (at === whole.length || whole[at] > part[i] || whole[at + 1] < part[i + 1]) return false;
  }
  return true;
}

/** Adds to each member, wrapping around within `all`. */
export function shifted(ranges: Ranges, amount: bigint, all: Ranges): Ranges {
  const size = all[1] - all[0] + 1n;
  const by = (distance: bigint): Ranges =>
    intersection(
      ranges.map((bound) => bound + distance),
      all,
    );
  return union(by(amount), by(amount < 0n ? amount + size : amount - size));
}

// To V8 a plain `[]` is an array of integers, and what `map` gives may be one with holes. Code that meets several kinds of array is
// slower at each `length` and index, so the lists that symbols hand to every layer are all of one kind.

/** Never add to it. */
export const EMPTY = [null].slice(1) as unknown as readonly never[];

export function mapped<T, U extends object>(list: readonly T[], convert: (item: T, index: number) => U): readonly U[] {
  const { length } = list;
  if (length === 0) return EMPTY;
  const result: unknown[] = list.slice();
  for (let i = 0; i < length; i++) result[i] = convert(list[i], i);
  return result as U[];
}

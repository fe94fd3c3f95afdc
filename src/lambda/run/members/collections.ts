// Arrays, `List`, `Dictionary` and `HashSet`, and their interfaces.

import { type Type, TypeKind } from '../../../symbols/type.ts';
import { allocate, BudgetException, grown, spendSteps } from '../budget.ts';
import { areEqual, compare } from '../equality.ts';
import { DotNetException, nullArgument, nullReference, outOfBounds, overflow, raise, within } from '../errors.ts';
import { textOf } from '../format.ts';
import type { Integer } from '../numbers.ts';
import { folded, OwnTable, Table } from '../tables.ts';
import { box, defaultOf, elementTypeOf } from '../types.ts';
import { arrayOf, type Comparer, type Composite, elementsOf, type Fn, Items, type Source, sizeOf } from '../values.ts';
import { type Library, type Members, type Typed, typed } from './library.ts';

export function newArray(type: Type, elements: unknown[]): Items {
  allocate(elements.length);
  return new Items(type, elements);
}

export function newEmptyArray(type: Type, element: unknown, bounds: readonly Integer[]): Items {
  const lengths = bounds.map((length) => (length < 0 ? overflow() : Number(length)));
  const array = new Items(type, new Array(allocate(lengths.reduce((a, b) => a * b))).fill(element));
  array.lengths = lengths;
  return array;
}

export function elementAt(array: Items | null, ...indexes: Integer[]): unknown {
  if (array === null) return nullReference();
  let offset = 0;
  for (let i = 0; i < indexes.length; i++) {
    const length = array.lengths?.[i] ?? array.size;
    offset = indexes[i] >= 0 && indexes[i] < length ? offset * length + Number(indexes[i]) : outOfBounds();
  }
  return array.at(offset);
}

/** A dictionary's `Keys`. */
class Keys extends Items {
  readonly table: Table;

  constructor(type: Type, table: Table) {
    super(
      type,
      Array.from(table.entries(), ([key]) => key),
    );
    allocate(this.size);
    this.table = table;
  }
}

/** A set or a dictionary answers by its own comparer. */
export function contains(source: Source, value: unknown): boolean {
  if (source instanceof Keys) return source.table.has(keyIn(value));
  if (!(source instanceof Table)) return containsUnder(source, value);
  if (source.isSet) return source.has(value);
  const [key, wanted] = (value as Composite).values;
  return source.has(keyIn(key)) && areEqual(source.get(key), wanted);
}

export function containsUnder(source: Source, value: unknown, comparer?: Comparer | null): boolean {
  const wanted = folded(comparer, value);
  for (const element of elementsOf(source)) if (areEqual(folded(comparer, element), wanted)) return true;
  return false;
}

export function sequenceEqual(a: Source, b: Source, comparer?: Comparer | null): boolean {
  const others = elementsOf(b)[Symbol.iterator]();
  for (const element of elementsOf(a)) {
    const other = others.next();
    if (other.done || !areEqual(folded(comparer, element), folded(comparer, other.value))) return false;
  }
  return others.next().done === true;
}

/** A failed comparison comes out of a sort as another exception. */
export function sorted<T>(elements: T[], order: (a: T, b: T) => number): T[] {
  try {
    return elements.sort(order);
  } catch (error) {
    if (error instanceof DotNetException && !(error instanceof BudgetException))
      raise('InvalidOperation', 'Failed to compare two elements in the array.');
    throw error;
  }
}

export function setOf(type: Type, source: Source, comparer: Comparer | null = null): Table {
  const set = new OwnTable(type, comparer);
  for (const element of elementsOf(source)) set.add(element);
  return set;
}

function keyIn(key: unknown): unknown {
  return key ?? nullArgument('key');
}

export function addEntry(table: Table, key: unknown, value: unknown): void {
  if (!table.add(keyIn(key), value))
    raise('Argument', `An item with the same key has already been added. Key: ${textOf(key, table.type.args[0])}`);
}

export function dictionaryOf(type: Type, pairs: Source, comparer: Comparer | null = null): Table {
  const table = new OwnTable(type, comparer);
  for (const { values } of elementsOf(pairs) as Iterable<Composite>) addEntry(table, values[0], values[1]);
  return table;
}

function checkResizable({ type }: Items): void {
  if (type.kind === TypeKind.Array) raise('NotSupported', 'Collection was of a fixed size.');
}

function splice(list: Items, start: number, count: number, values: readonly unknown[] = []): void {
  if (count !== values.length) checkResizable(list);
  grown(
    list.size - count + values.length,
    values.reduce((sum: number, value) => sum + sizeOf(value), 0),
  );
  spendSteps(list.size - start);
  const written = values.map(list.codec.write);
  for (const value of written.concat(list.stored.splice(start).slice(count))) list.stored.push(value);
}

function insert(list: Items, index: number, values: readonly unknown[]): void {
  splice(list, within(index, 0, list.size, 'index'), 0, values);
}

function rangeIn(list: Items, start: number, count: number): unknown[] {
  if (within(start, 0, start, 'index') + within(count, 0, count, 'count') > list.size)
    raise('Argument', 'Offset and length were out of bounds for the array.');
  return arrayOf(list).slice(start, start + count);
}

function indexOf(list: Source, value: unknown, start = 0): number {
  within(start, 0, start, 'index');
  let index = 0;
  for (const element of elementsOf(list)) {
    if (index >= start && areEqual(element, value)) return index;
    index++;
  }
  within(start, 0, index, 'index');
  return -1;
}

function remove(collection: Items | Table, value: unknown): boolean {
  if (collection instanceof Table) {
    if (collection.isSet) return collection.delete(value);
    return contains(collection, value) && collection.delete((value as Composite).values[0]);
  }
  checkResizable(collection);
  const index = indexOf(collection, value);
  if (index >= 0) splice(collection, index, 1);
  return index >= 0;
}

function add(collection: Items | Table, value: unknown): unknown {
  if (collection instanceof Items) return insert(collection, collection.size, [value]);
  return collection.isSet ? collection.add(value) : addEntry(collection, ...((value as Composite).values as [unknown, unknown]));
}

/** `self` is the list, or for `Array`'s static methods their first argument. */
function searches(self: string): Members {
  const found = (find: (elements: unknown[], test: Fn) => unknown): Typed =>
    typed(
      ({ result }) =>
        (list: Items, test: Fn) =>
          find(arrayOf(list), test) ?? defaultOf(result),
    );
  return {
    [`IndexOf(${self}T, [int])`]: indexOf,
    [`LastIndexOf(${self}T)`]: (list: Items, value: unknown) => arrayOf(list).findLastIndex((element) => areEqual(element, value)),
    [`Exists(${self}Predicate)`]: (list: Items, test: Fn) => arrayOf(list).some(test),
    [`TrueForAll(${self}Predicate)`]: (list: Items, test: Fn) => arrayOf(list).every(test),
    [`Find(${self}Predicate)`]: found((elements, test) => elements.find(test)),
    [`FindLast(${self}Predicate)`]: found((elements, test) => elements.findLast(test)),
    [`FindIndex(${self}Predicate)`]: (list: Items, test: Fn) => arrayOf(list).findIndex(test),
    [`FindLastIndex(${self}Predicate)`]: (list: Items, test: Fn) => arrayOf(list).findLastIndex(test),
    [`FindAll(${self}Predicate)`]: typed(
      ({ result }) =>
        (list: Items, test: Fn) =>
          new Items(result, arrayOf(list).filter(test)),
    ),
    [`ConvertAll(${self}Converter)`]: typed(
      ({ result }) =>
        (list: Items, map: Fn) =>
          new Items(result, arrayOf(list).map(map)),
    ),
    [`ForEach(${self}Action)`]: (list: Items, act: Fn) => {
      for (const element of list) act(element);
    },
    [`Reverse(${self.slice(0, -2)})`]: (list: Items) => splice(list, 0, list.size, arrayOf(list).reverse()),
    [`Sort(${self}[Comparison])`]: (list: Items, order = compare) => splice(list, 0, list.size, sorted(arrayOf(list), order)),
    [`BinarySearch(${self}T)`]: (list: Items, value: unknown) => {
      let [low, high] = [0, list.size - 1];
      while (low <= high) {
        const middle = (low + high) >> 1;
        const order = compare(list.at(middle), value);
        if (order === 0) return middle;
        if (order < 0) low = middle + 1;
        else high = middle - 1;
      }
      return ~low;
    },
  };
}

/** Gives the test how many of the other's distinct elements are in the set, how many it has, and how many the set has. */
function relation(holds: (shared: number, others: number, own: number) => boolean) {
  return (self: Table, source: Source): boolean => {
    const others = arrayOf(setOf(self.type, source, self.comparer));
    return holds(others.filter((element) => self.has(element)).length, others.length, self.size);
  };
}

function newTable(from: typeof setOf): Typed {
  return typed(({ owner, parameters }) => (...args: unknown[]) => {
    const argument = (names: RegExp): unknown => args[parameters.findIndex(({ def }) => names.test(def?.name ?? ''))];
    within(Number(argument(/Int32/) ?? 0), 0, Number.POSITIVE_INFINITY, 'capacity');
    const source = argument(/IEnumerable|IDictionary/);
    if (source === null) nullArgument('collection');
    return from(owner, (source ?? '') as Source, argument(/IEqualityComparer/) as Comparer | undefined);
  });
}

const size = (self: Items | Table): number => self.size;
const lengthOf = (self: Items, dimension: number): number => (self.lengths ?? [self.size])[dimension] ?? outOfBounds();
const copy = typed(
  ({ result }) =>
    (self: Source) =>
      new Items(result, arrayOf(self)),
);

export const COLLECTIONS: Library = {
  Array: {
    ...searches('T[], '),
    Length: size,
    LongLength: (self: Items) => BigInt(self.size),
    Rank: (self: Items) => self.type.rank || 1,
    'GetLength(int)': lengthOf,
    'GetUpperBound(int)': (self: Items, dimension: number) => lengthOf(self, dimension) - 1,
    'GetLowerBound(int)': (self: Items, dimension: number) => lengthOf(self, dimension) * 0,
    'GetValue(int)': (self: Items, index: number) =>
      self.type.rank > 1
        ? raise('Argument', 'Array was not a one-dimensional array.')
        : box(elementAt(self, index), elementTypeOf(self.type)),
    'Clone()': (self: Items) => Object.assign(new Items(self.type, arrayOf(self)), { lengths: self.lengths }),
    'Empty()': typed(
      ({ result }) =>
        () =>
          new Items(result, []),
    ),
  },
  // C# 14 binds some calls on an array to these. A span is the array or string that it was made from.
  'Span`1 ReadOnlySpan`1': {
    'op_Implicit(T[]|Span?)': typed(
      ({ result }) =>
        (array: Items | null) =>
          array ?? new Items(result, []),
    ),
  },
  MemoryExtensions: {
    'Contains(Span|ReadOnlySpan, T, [IEqualityComparer?])': containsUnder,
    'IndexOf(Span|ReadOnlySpan, T)': indexOf,
    'Count(Span|ReadOnlySpan, T)': (span: Source, value: unknown) => arrayOf(span).filter((element) => areEqual(element, value)).length,
    'SequenceEqual(Span|ReadOnlySpan, ReadOnlySpan, [IEqualityComparer?])': sequenceEqual,
  },
  'List`1 HashSet`1 Dictionary`2 ISet`1 IReadOnlySet`1 ICollection`1 IReadOnlyCollection`1 Collections.ICollection Dictionary`2+KeyCollection Dictionary`2+ValueCollection':
    { Count: size },
  'List`1 HashSet`1 ISet`1 IReadOnlySet`1 ICollection`1 Dictionary`2+KeyCollection': {
    'Contains(T)': contains,
    'Add(T)': add,
  },
  'List`1 HashSet`1 ICollection`1': { 'Remove(T)': remove },
  'List`1 HashSet`1 Dictionary`2 ICollection`1': {
    'Clear()': (self: Items | Table) => {
      if (self instanceof Items) splice(self, 0, self.size);
      else for (const [key] of self.entries()) self.delete(key);
    },
  },
  'List`1 IList`1 IReadOnlyList`1': {
    'get_Item(int)': (self: Items, index: number) => self.at(within(index, 0, self.size - 1, 'index')),
    'IndexOf(T)': indexOf,
    'Insert(int, T)': (self: Items, index: number, value: unknown) => insert(self, index, [value]),
    'RemoveAt(int)': (self: Items, index: number) => splice(self, within(index, 0, self.size - 1, 'index'), 1),
  },
  'List`1': {
    ...searches(''),
    'new([int])': typed(({ owner }) => (capacity = 0) => {
      within(capacity, 0, capacity, 'capacity');
      return new Items(owner, []);
    }),
    'new|ToArray([IEnumerable])': copy,
    'AddRange(IEnumerable)': (self: Items, values: Source) => insert(self, self.size, arrayOf(values)),
    'InsertRange(int, IEnumerable)': (self: Items, index: number, values: Source) => insert(self, index, arrayOf(values)),
    'GetRange|Slice(int, int)': (self: Items, start: number, count: number) => new Items(self.type, rangeIn(self, start, count)),
    'RemoveRange(int, int)': (self: Items, start: number, count: number) => splice(self, start, rangeIn(self, start, count).length),
    'RemoveAll(Predicate)': (self: Items, test: Fn) => {
      const before = self.size;
      const kept = arrayOf(self).filter((element) => !test(element));
      splice(self, 0, before, kept);
      return before - kept.length;
    },
  },
  'HashSet`1 ISet`1 IReadOnlySet`1': {
    'new([int|IEnumerable|IEqualityComparer?], [IEqualityComparer?])': newTable(setOf),
    'Overlaps(IEnumerable)': relation((shared) => shared > 0),
    'SetEquals(IEnumerable)': relation((shared, others, own) => shared === others && shared === own),
    'IsSubsetOf(IEnumerable)': relation((shared, _, own) => shared === own),
    'IsSupersetOf(IEnumerable)': relation((shared, others) => shared === others),
    'IsProperSubsetOf(IEnumerable)': relation((shared, others, own) => shared === own && others > own),
    'IsProperSupersetOf(IEnumerable)': relation((shared, others, own) => shared === others && own > others),
    'RemoveWhere(Predicate)': (self: Table, test: Fn) => arrayOf(self).filter((element) => test(element) && self.delete(element)).length,
    'UnionWith(IEnumerable)': (self: Table, others: Source) => arrayOf(others).map((element) => self.add(element)),
    'ExceptWith(IEnumerable)': (self: Table, others: Source) => arrayOf(others).map((element) => self.delete(element)),
    'IntersectWith(IEnumerable)': (self: Table, source: Source) => {
      const others = setOf(self.type, source, self.comparer);
      for (const element of arrayOf(self)) if (!others.has(element)) self.delete(element);
    },
  },
  'Dictionary`2 IDictionary`2 IReadOnlyDictionary`2': {
    'new([int|IEnumerable|IDictionary|IEqualityComparer?], [IEqualityComparer?])': newTable(dictionaryOf),
    'get_Item(T)': (self: Table, key: unknown) => {
      const value = self.get(keyIn(key));
      if (value !== undefined) return value;
      return raise(
        'Collections.Generic.KeyNotFound',
        `The given key '${textOf(key, self.type.args[0])}' was not present in the dictionary.`,
      );
    },
    Keys: typed(
      ({ result }) =>
        (self: Table) =>
          new Keys(result, self),
    ),
    Values: typed(({ result }) => (self: Table) => {
      allocate(self.size);
      const values = Array.from(self.entries(), ([, value]) => value);
      return new Items(result, values);
    }),
    'ContainsKey(T)': (self: Table, key: unknown) => self.has(keyIn(key)),
    'ContainsValue(T)': (self: Table, value: unknown) => [...self.entries()].some((entry) => areEqual(entry[1], value)),
    'set_Item(T, T)': (self: Table, key: unknown, value: unknown) => self.set(keyIn(key), value),
    'Add(T, T)': addEntry,
    'TryAdd(T, T)': (self: Table, key: unknown, value: unknown) => self.add(keyIn(key), value),
    'Remove(T)': (self: Table, key: unknown) => self.delete(keyIn(key)),
  },
  CollectionExtensions: {
    'GetValueOrDefault(IReadOnlyDictionary, T, [T])': typed(({ result }) => (self: Table, key: unknown, otherwise = defaultOf(result)) => {
      return self.has(keyIn(key)) ? self.get(key) : otherwise;
    }),
  },
};

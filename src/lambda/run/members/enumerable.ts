// `Enumerable`, as lazy as .NET's. `Queryable` runs the same way, in memory.

import type { Decimal } from '../../../csharp/decimal.ts';
import { isFloatCode, Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { grown, OBJECT_SIZE, spendElements } from '../budget.ts';
import { compare } from '../equality.ts';
import { nullReference, outOfRange, raise, within } from '../errors.ts';
import { fitter, type Integer, type Numeric, wholeDecimal } from '../numbers.ts';
import { folded, keyUnder, OwnTable } from '../tables.ts';
import { box, cast, defaultOf, elementTypeOf, isAssignable, isInstanceOf, typeOfValue } from '../types.ts';
import { arrayOf, type Comparer, Composite, elementsOf, type Fn, Items, Sequence, type Source, same, sizeOf } from '../values.ts';
import { addEntry, contains, containsUnder, dictionaryOf, sequenceEqual, setOf, sorted } from './collections.ts';
import { type Library, type Typed, typed } from './library.ts';
import { add, divide } from './math.ts';

type Elements = Iterable<unknown>;
/** A comparer argument, which may be null or left out. */
type Equality = Comparer | null | undefined;

interface SortKey {
  readonly select: Fn;
  readonly sign: number;
  readonly comparer: Equality;
}

class Ordered extends Sequence {
  readonly source: Source;
  readonly keys: readonly SortKey[];

  constructor(type: Type, source: Source, keys: readonly SortKey[]) {
    super(type, () => {
      const elements = arrayOf(source);
      spendElements(elements.length * (OBJECT_SIZE + keys.length));
      const rows = elements.map((element) => ({ element, values: keys.map((key) => folded(key.comparer, key.select(element))) }));
      const ordered = sorted(rows, (a, b) => keys.reduce((order, { sign }, i) => order || sign * compare(a.values[i], b.values[i]), 0));
      return ordered.map(({ element }) => element);
    });
    this.source = source;
    this.keys = keys;
  }
}

/** What `AsQueryable` gives. The methods of `Queryable` run on its source. */
class Query extends Sequence {
  readonly source: Source;

  constructor(type: Type, source: Source) {
    super(type, () => elementsOf(source));
    this.source = source;
  }
}

class Grouping extends Items {
  key: unknown = null;
}

class Lookup extends Items {
  groups = new Map<unknown, Grouping>();
  comparer: Comparer | null = null;
}

/** A method whose work starts anew with each enumeration. */
function lazy(open: (...args: never[]) => Elements): Typed {
  return typed(
    ({ result }) =>
      (...args) =>
        new Sequence(result, () => open(...args)),
  );
}

function* where(source: Source, test: Fn): Elements {
  let index = 0;
  for (const element of elementsOf(source)) if (test(element, index++)) yield element;
}

function* select(source: Source, map: Fn): Elements {
  let index = 0;
  for (const element of elementsOf(source)) yield map(element, index++);
}

function* distinct(elements: Elements, key: Fn, comparer: Equality, seen = new Set<unknown>()): Elements {
  for (const element of elements) {
    const { size } = seen;
    if (seen.add(keyUnder(comparer, key(element))).size === size) continue;
    grown(seen.size, OBJECT_SIZE);
    yield element;
  }
}

function* concat(first: Source, second: Source): Elements {
  yield* elementsOf(first);
  yield* elementsOf(second);
}

function keysOf(source: Source, comparer: Equality): Set<unknown> {
  const keys = new Set(arrayOf(source).map((element) => keyUnder(comparer, element)));
  spendElements(keys.size * OBJECT_SIZE);
  return keys;
}

function intersect(source: Source, other: Source, key: Fn, comparer: Equality): Elements {
  const keys = keysOf(other, comparer);
  return where(source, (element) => keys.delete(keyUnder(comparer, key(element))));
}

function group(type: Type, source: Source, key: Fn, map: Fn, comparer: Equality): Map<unknown, Grouping> {
  const groups = new Map<unknown, Grouping>();
  for (const element of arrayOf(source)) {
    const value = key(element);
    const id = keyUnder(comparer, value);
    const members = groups.get(id) ?? Object.assign(new Grouping(type, []), { key: value });
    if (members.size === 0) grown(groups.set(id, members).size, 2 * OBJECT_SIZE);
    const member = map(element);
    grown(members.stored.push(member), sizeOf(member));
  }
  return groups;
}

/** Each outer element with the inner ones that match. A null key matches nothing. */
function* matches(outer: Source, inner: Source, outerKey: Fn, innerKey: Fn, comparer: Equality, type: Type): Iterable<[unknown, Items]> {
  const groups = group(type, inner, innerKey, same, comparer);
  groups.delete(null);
  for (const element of elementsOf(outer)) yield [element, groups.get(keyUnder(comparer, outerKey(element))) ?? new Items(type, [])];
}

const join = typed(({ name, result, parameters }) => {
  const type = parameters[1];
  return (outer: Source, inner: Source, outerKey: Fn, innerKey: Fn, combine: Fn, comparer: Equality) =>
    new Sequence(result, function* () {
      for (const [element, found] of matches(outer, inner, outerKey, innerKey, comparer, type)) {
        if (name === 'GroupJoin') yield combine(element, found);
        else if (name === 'LeftJoin' && found.size === 0) yield combine(element, defaultOf(type.args[0]));
        else for (const match of found) yield combine(element, match);
      }
    });
});

/** The selectors after the key's, and the comparer, are each optional. */
function selectorsAnd(rest: readonly unknown[]): [selectors: Fn[], comparer: Equality] {
  return [rest.filter((arg) => typeof arg === 'function') as Fn[], rest.find((arg) => typeof arg === 'object') as Equality];
}

const groupBy = typed(({ result, parameters }) => {
  const functions = parameters.slice(2).map((type) => (type.known === Known.ExpressionOfT ? type.args[0] : type));
  const combiner = functions.find((type) => type.args.length === 3);
  return (source: Source, key: Fn, ...rest: unknown[]) => {
    const [selectors, comparer] = selectorsAnd(rest);
    const combine = combiner && selectors.pop();
    return new Sequence(result, function* () {
      for (const members of group(combiner?.args[1] ?? result.args[0], source, key, selectors[0] ?? same, comparer).values())
        yield combine ? combine(members.key, members) : members;
    });
  };
});

const orderBy = typed(({ name, result }) => (source: Source, ...rest: unknown[]) => {
  const [[key = same], comparer] = selectorsAnd(rest);
  const last = { select: key, sign: name.endsWith('Descending') ? -1 : 1, comparer };
  return name.startsWith('Then') && source instanceof Ordered
    ? new Ordered(result, source.source, [...source.keys, last])
    : new Ordered(result, source, [last]);
});

function noElements(): never {
  return raise('InvalidOperation', 'Sequence contains no elements');
}

/** `First`, `Last` and `Single`, each with an optional test, and for `…OrDefault` an optional default. */
const pick = typed(({ name, result }) => (source: Source, ...rest: unknown[]) => {
  const test = typeof rest[0] === 'function' ? (rest.shift() as Fn) : null;
  let found: unknown;
  // .NET searches a list from its end, so that the test never sees the earlier elements.
  const isReversed = name[0] === 'L' && source instanceof Items;
  for (const element of isReversed ? arrayOf(source).reverse() : elementsOf(source)) {
    if (test && !test(element)) continue;
    if (name[0] === 'F' || isReversed) return element;
    if (name[0] === 'S' && found !== undefined)
      raise('InvalidOperation', `Sequence contains more than one ${test ? 'matching ' : ''}element`);
    found = element;
  }
  if (found !== undefined) return found;
  if (name.endsWith('OrDefault')) return rest.length > 0 ? rest[0] : defaultOf(result);
  return test ? raise('InvalidOperation', 'Sequence contains no matching element') : noElements();
});

function count(source: Source, test?: Fn): number {
  if (!test && typeof source === 'object' && 'size' in source) return source.size as number;
  let total = 0;
  for (const _ of test ? where(source, test) : elementsOf(source)) total++;
  return total;
}

function any(source: Source, test: Fn = () => true): boolean {
  return !where(source, test)[Symbol.iterator]().next().done;
}

/** Adds in the type that .NET does: floats as doubles, and integers with a check. Nulls do not count. */
function total(values: Elements, code: Known): [sum: Numeric, count: number] {
  const narrow = isFloatCode(code) || code === Known.Decimal ? same<Integer> : fitter(code);
  let sum: Numeric = code === Known.Decimal ? wholeDecimal(0) : code === Known.Int64 ? 0n : 0;
  let length = 0;
  for (const value of values) {
    if (value === null) continue;
    length++;
    if (typeof sum === 'object') sum = add(sum, value as Decimal);
    else sum = narrow(typeof sum === 'bigint' ? sum + BigInt(value as Integer) : sum + (value as number));
  }
  return [sum, length];
}

const extreme = typed(({ name, result }) => (source: Source, ...rest: unknown[]) => {
  const [[key = same], comparer] = selectorsAnd(rest);
  const givesElement = name.endsWith('By');
  const sign = name.startsWith('Max') ? 1 : -1;
  let best: { element: unknown; value: unknown } | null = null;
  for (const element of elementsOf(source)) {
    const value = key(element);
    const isBetter =
      best === null ||
      (value !== null && (best.value === null || sign * compare(folded(comparer, value), folded(comparer, best.value)) > 0));
    if (isBetter) best = { element, value };
  }
  if (best === null) return result.isValueType && result.known !== Known.Nullable ? noElements() : null;
  return givesElement ? best.element : best.value;
});

/** The elements of a sequence that has no type argument, as objects. */
function* boxes(source: Source, near: Type): Elements {
  const element = elementTypeOf(typeOfValue(source, near));
  for (const value of elementsOf(source)) yield box(value, element);
}

function* take(source: Source, limit: number): Elements {
  if (limit <= 0) return;
  let taken = 0;
  for (const element of elementsOf(source)) {
    yield element;
    if (++taken === limit) return;
  }
}

function series(type: Type, length: number, at: (index: number) => unknown): Sequence {
  within(length, 0, length, 'count');
  return new Sequence(type, function* () {
    for (let i = 0; i < length; i++) yield at(i);
  });
}

export const ENUMERABLE: Library = {
  'Enumerable Queryable': {
    'Range(int, int)': typed(({ result }) => (start: number, length: number) => {
      return start + length > 2 ** 31 ? outOfRange('count') : series(result, length, (i) => start + i);
    }),
    'Repeat(T, int)': typed(
      ({ result }) =>
        (element: unknown, length: number) =>
          series(result, length, () => element),
    ),
    'Empty()': typed(
      ({ result }) =>
        () =>
          new Items(result.args[0].arrayOf(), []),
    ),
    'AsEnumerable(IEnumerable?)': same,
    'AsQueryable(IEnumerable)': typed(
      ({ result }) =>
        (source: Source) =>
          new Query(result, source),
    ),
    'Where(IEnumerable, Func)': lazy(where),
    'Select(IEnumerable, Func)': lazy(select),
    'SelectMany(IEnumerable, Func, [Func])': lazy(function* (source: Source, expand: Fn, combine: Fn = (_, inner) => inner) {
      let index = 0;
      for (const outer of elementsOf(source))
        for (const inner of elementsOf((expand(outer, index++) ?? nullReference()) as Source)) yield combine(outer, inner);
    }),
    'Index(IEnumerable)': typed(({ result }) => (source: Source) => {
      return new Sequence(result, () => select(source, (element, index) => new Composite(result.args[0], [index, element])));
    }),
    'Cast|OfType(IEnumerable)': typed(({ name, result, typeArguments: [type] }) => (source: Source) => {
      if (name === 'Cast' && isAssignable(typeOfValue(source, type), result)) return source;
      return new Sequence(result, function* () {
        for (const value of boxes(source, type)) if (name === 'Cast' || isInstanceOf(value, type)) yield cast(value, type);
      });
    }),
    'Take(IEnumerable, int)': lazy(take),
    'Skip(IEnumerable, int)': lazy((source: Source, skipped: number) => where(source, (_, index) => (index as number) >= skipped)),
    'TakeLast(IEnumerable, int)': lazy((source: Source, length: number) => (length > 0 ? arrayOf(source).slice(-length) : [])),
    'SkipLast(IEnumerable, int)': lazy((source: Source, length: number) => arrayOf(source).slice(0, length > 0 ? -length : undefined)),
    'TakeWhile(IEnumerable, Func)': lazy(function* (source: Source, test: Fn) {
      let index = 0;
      for (const element of elementsOf(source)) {
        if (!test(element, index++)) return;
        yield element;
      }
    }),
    'SkipWhile(IEnumerable, Func)': lazy((source: Source, test: Fn) => {
      let isSkipping = true;
      return where(source, (element, index) => {
        isSkipping &&= test(element, index) === true;
        return !isSkipping;
      });
    }),
    'Concat(IEnumerable, IEnumerable)': lazy(concat),
    'Append|Prepend(IEnumerable, T)': typed(({ name, result }) => (source: Source, element: unknown) => {
      const one = new Items(result, [element]);
      return new Sequence(result, () => (name === 'Append' ? concat(source, one) : concat(one, source)));
    }),
    'DefaultIfEmpty(IEnumerable, [T])': typed(({ result }) => (source: Source, otherwise = defaultOf(result.args[0])) => {
      return new Sequence(result, function* () {
        let isEmpty = true;
        for (const element of elementsOf(source)) {
          isEmpty = false;
          yield element;
        }
        if (isEmpty) yield otherwise;
      });
    }),
    'Reverse(IEnumerable|T[])': lazy((source: Source) => arrayOf(source).reverse()),
    'Chunk(IEnumerable, int)': typed(({ result }) => (source: Source, size: number) => {
      within(size, 1, size, 'size');
      return new Sequence(result, function* () {
        let chunk: unknown[] = [];
        for (const element of elementsOf(source)) {
          if (grown(chunk.push(element), sizeOf(element)) < size) continue;
          yield new Items(result.args[0], chunk);
          chunk = [];
        }
        if (chunk.length > 0) yield new Items(result.args[0], chunk);
      });
    }),
    'Zip(IEnumerable, IEnumerable, [Func])': typed(({ result }) => (first: Source, second: Source, combine?: Fn) => {
      return new Sequence(result, function* () {
        const others = elementsOf(second)[Symbol.iterator]();
        for (const element of elementsOf(first)) {
          const { done, value } = others.next();
          if (done) return;
          yield combine ? combine(element, value) : new Composite(result.args[0], [element, value]);
        }
      });
    }),
    'Distinct(IEnumerable, [IEqualityComparer?])': lazy((source: Source, by: Equality) => distinct(elementsOf(source), same, by)),
    'DistinctBy(IEnumerable, Func, [IEqualityComparer?])': lazy((source: Source, key: Fn, by: Equality) =>
      distinct(elementsOf(source), key, by),
    ),
    'Union|UnionBy|Except|ExceptBy|Intersect|IntersectBy(IEnumerable, IEnumerable, [Func|IEqualityComparer], [IEqualityComparer?])': typed(
      ({ name, result }) =>
        (first: Source, second: Source, ...rest: unknown[]) => {
          const [[key = same], by] = selectorsAnd(rest);
          return new Sequence(result, () => {
            if (name.startsWith('Union')) return distinct(concat(first, second), key, by);
            return name.startsWith('Except') ? distinct(elementsOf(first), key, by, keysOf(second, by)) : intersect(first, second, key, by);
          });
        },
    ),
    'Order|OrderDescending(IEnumerable, [IComparer?])': orderBy,
    'OrderBy|OrderByDescending|ThenBy|ThenByDescending(IEnumerable|IOrderedEnumerable, Func, [IComparer?])': orderBy,
    'GroupBy(IEnumerable, Func, [Func|IEqualityComparer], [Func|IEqualityComparer], [IEqualityComparer?])': groupBy,
    'CountBy(IEnumerable, Func, [IEqualityComparer?])': typed(({ result }) => (source: Source, key: Fn, by: Equality) => {
      const pair = (members: Grouping): Composite => new Composite(result.args[0], [members.key, members.size]);
      return new Sequence(result, () => Array.from(group(result, source, key, same, by).values(), pair));
    }),
    'Join|GroupJoin|LeftJoin(IEnumerable, IEnumerable, Func, Func, Func, [IEqualityComparer?])': join,
    'ToArray|ToList(IEnumerable)': typed(
      ({ result }) =>
        (source: Source) =>
          new Items(result, arrayOf(source)),
    ),
    'ToHashSet(IEnumerable, [IEqualityComparer?])': typed(
      ({ result }) =>
        (source: Source, by: Equality) =>
          setOf(result, source, by),
    ),
    'ToDictionary(IEnumerable, [IEqualityComparer?])': typed(
      ({ result }) =>
        (pairs: Source, by: Equality) =>
          dictionaryOf(result, pairs, by),
    ),
    'ToDictionary(IEnumerable, Func, [Func|IEqualityComparer], [IEqualityComparer?])': typed(({ result }) => {
      return (source: Source, key: Fn, ...rest: unknown[]) => {
        const [[map = same], by] = selectorsAnd(rest);
        const table = new OwnTable(result, by);
        for (const element of elementsOf(source)) addEntry(table, key(element), map(element));
        return table;
      };
    }),
    'ToLookup(IEnumerable, Func, [Func|IEqualityComparer], [IEqualityComparer?])': typed(({ result }) => {
      return (source: Source, key: Fn, ...rest: unknown[]) => {
        const [[map = same], comparer = null] = selectorsAnd(rest);
        const groups = group(elementTypeOf(result), source, key, map, comparer);
        return Object.assign(new Lookup(result, [...groups.values()]), { groups, comparer });
      };
    }),
    'First|Last|Single|FirstOrDefault|LastOrDefault|SingleOrDefault(IEnumerable, [Func|T], [T])': pick,
    'ElementAt|ElementAtOrDefault(IEnumerable, int)': typed(({ name, result }) => (source: Source, index: number) => {
      if (source instanceof Items && index >= 0 && index < source.size) return source.at(index);
      const { done, value } = where(index < 0 ? '' : source, (_, at) => at === index)
        [Symbol.iterator]()
        .next();
      return !done ? value : name === 'ElementAt' ? outOfRange('index') : defaultOf(result);
    }),
    'Count(IEnumerable, [Func])': count,
    'LongCount(IEnumerable, [Func])': (source: Source, test?: Fn) => BigInt(count(source, test)),
    'Any(IEnumerable, [Func])': any,
    'All(IEnumerable, Func)': (source: Source, test: Fn) => !any(source, (element) => !test(element)),
    'Contains(IEnumerable, T)': typed(({ owner }) => (source: Source, value: unknown) => {
      return contains(source instanceof Query && owner.def?.name === 'Queryable' ? source.source : source, value);
    }),
    'Contains(IEnumerable, T, IEqualityComparer?)': containsUnder,
    'SequenceEqual(IEnumerable, IEnumerable, [IEqualityComparer?])': sequenceEqual,
    'Sum(IEnumerable, [Func])': typed(({ result }) => (source: Source, map: Fn = same) => {
      const { known } = result.withoutNullable;
      const [sum] = total(select(source, map), known);
      return known === Known.Single ? Math.fround(sum as number) : sum;
    }),
    'Average(IEnumerable, [Func])': typed(({ result, parameters }) => {
      const last = parameters[parameters.length - 1];
      const { known } = (last.known === Known.ExpressionOfT ? last.args[0] : last).args.slice(-1)[0].withoutNullable;
      return (source: Source, map: Fn = same) => {
        const [sum, length] = total(select(source, map), known === Known.Int32 ? Known.Int64 : known);
        if (length === 0) return result.known === Known.Nullable ? null : noElements();
        if (typeof sum === 'object') return divide(sum, wholeDecimal(length));
        return known === Known.Single ? Math.fround(Number(sum) / length) : Number(sum) / length;
      };
    }),
    'Min|Max|MinBy|MaxBy(IEnumerable, [Func|IComparer], [IComparer?])': extreme,
    'Aggregate(IEnumerable, Func)': (source: Source, fold: Fn) => {
      const elements = arrayOf(source);
      return elements.length > 0 ? elements.reduce((sum, element) => fold(sum, element)) : noElements();
    },
    'Aggregate(IEnumerable, T, Func, [Func])': (source: Source, seed: unknown, fold: Fn, finish: Fn = same) => {
      let sum = seed;
      for (const element of elementsOf(source)) sum = fold(sum, element);
      return finish(sum);
    },
  },
  'IGrouping`2': { Key: (self: Grouping) => self.key },
  'ILookup`2': {
    Count: (self: Lookup) => self.size,
    'Contains(T)': ({ groups, comparer }: Lookup, key: unknown) => groups.has(keyUnder(comparer, key)),
    'get_Item(T)': ({ groups, comparer, type }: Lookup, key: unknown) =>
      groups.get(keyUnder(comparer, key)) ?? new Items(type.args[1].arrayOf(), []),
  },
};

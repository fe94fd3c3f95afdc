import {
  boxed,
  Clock,
  Counter,
  clamped,
  either,
  factorial,
  halved,
  ignoring,
  log,
  nested,
  noted,
  padded,
  swapped,
  ticket,
} from './parts.ts';

const pairs = (): [string, number][] => [
  ['a', 1],
  ['b', 2],
];

export const cases: Record<string, () => unknown> = {
  'arguments are evaluated once and in order': () => [
    swapped(noted(1), noted(2)),
    ignoring(noted(3)),
    either(true, noted(4)),
    log.splice(0),
  ],
  'an argument keeps its value when a later one assigns it': () => {
    let n = 1;
    return swapped(n, ++n);
  },
  'calls nest': () => swapped(swapped(noted(1), 2), swapped(noted(3), swapped(noted(4), 5))),
  'the caller may shadow what the routine names': () => {
    // biome-ignore lint/suspicious/noShadowRestrictedNames: the routine means the global
    const [limit, Math] = [99, 'shadow'];
    return [clamped(limit), Math];
  },
  'a default stands in for undefined too': () => [padded('a'), padded('a', undefined), padded('a', 2)],
  'assigning a parameter leaves the argument alone': () => {
    const n = 8;
    return [halved(n), n];
  },
  'a shorthand keeps its key': () => boxed(noted(7)),
  'a routine may assign a variable of its file': () => [ticket(), ticket()],
  'a routine may call itself': () => factorial(5),
  'blocks keep their own variables': () => [log.splice(0).length > 0, nested(1), nested(0), log.splice(0)],
  'getters run as often as they are read': () => {
    const counter = new Counter();
    const { next, count } = counter.add(2).add(3);
    return [next, count, counter.next + counter.next];
  },
  'a function from a getter is called on the receiver': () => new Counter().add(4).unbound(),
  'an override is honoured': () => [new Counter(), new Clock()].map((counter: Counter) => counter.name()),
  'an optional chain still stops': () => [null, new Counter()].map((counter) => counter?.add(1).next),
  'a loop sees what is added to its array': () => {
    const queue = [1];
    for (const n of queue) if (n < 4) queue.push(n + 1);
    return queue;
  },
  'each turn has its own variables': () => {
    const readers = [];
    for (const [i, [name, n]] of pairs().entries()) readers.push(() => `${i}${name}${n}`);
    return readers.map((read) => read());
  },
  'labels and holes': () => {
    const seen = [];
    outer: for (const [, n] of pairs()) {
      for (const m of Uint8Array.of(1, 2, 3)) {
        if (m > n) continue outer;
        seen.push(swapped(noted(n), m));
      }
    }
    return seen;
  },
  'other iterables are iterated': () => {
    const [first] = new Set('xy');
    const seen: unknown[] = [first];
    for (const letter of '😀a') seen.push(letter);
    for (const [key, value] of new Map(pairs()).entries()) seen.push(key, value);
    return seen;
  },
  'the last element may be missing': () => [pairs().at(-1), pairs().slice(2).at(-1), 'text'.at(-1)],
};

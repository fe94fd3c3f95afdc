// Finds rules and passes whose order matters although they do not say so.

import { createHash } from 'node:crypto';
import type { Arrangement, Ordered } from '../../src/ir/context.ts';

/** Seed 0 reverses the steps. Any other sorts them by a hash of their names, so that a new step leaves the others as they were. */
function wishedOrder<S extends Ordered>(steps: readonly S[], seed: number | string): S[] {
  if (seed === 0) return [...steps].reverse();
  const ranks = new Map(steps.map((step) => [step, createHash('sha256').update(`${seed} ${step.name}`).digest().readUInt32BE()]));
  return [...steps].sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
}

/** Another order of the steps that keeps what they declare. */
export function shuffled<S extends Ordered>(steps: readonly S[], seed: number | string): S[] {
  const wished = wishedOrder(steps, seed);
  const placed = new Set<S>();
  const place = (step: S): void => {
    if (placed.has(step)) return;
    for (const other of wished) if (other.precedes?.[step.name] !== undefined) place(other);
    placed.add(step);
  };
  wished.forEach(place);
  return [...placed];
}

/** Goes from the listed order towards the shuffled one by swapping neighbours, and stops after `limit` swaps. */
function partWay(seed: number | string, limit: number, swaps: [string, string][]): Arrangement {
  return (steps) => {
    const goal = shuffled(steps, seed);
    const order = [...steps];
    for (let next = 1; next < order.length; next++) {
      for (let i = next; i > 0 && swaps.length < limit && goal.indexOf(order[i - 1]) > goal.indexOf(order[i]); i--) {
        swaps.push([order[i - 1].name, order[i].name]);
        [order[i - 1], order[i]] = [order[i], order[i - 1]];
      }
    }
    return order;
  };
}

/** Null if a shuffle gives the text `expected`. Otherwise it bisects, and names two steps whose swap changes the text. */
export function undeclaredOrder(textWith: (arrangement: Arrangement) => string, expected: string, seed: number | string): string | null {
  const swaps: [string, string][] = [];
  let text = textWith(partWay(seed, Number.POSITIVE_INFINITY, swaps));
  if (text === expected) return null;
  let [same, other] = [0, swaps.length];
  while (other - same > 1) {
    const middle = (same + other) >> 1;
    const tried = textWith(partWay(seed, middle, []));
    if (tried === expected) same = middle;
    else [other, text] = [middle, tried];
  }
  const [first, second] = swaps[same];
  const lines = expected.split('\n');
  const changed = text.split('\n');
  const line = changed.findIndex((one, index) => one !== lines[index]);
  return `'${first}' must say that it precedes '${second}', or line ${line + 1} changes:\n    - ${lines[line]?.trim()}\n    + ${changed[line]?.trim()}`;
}

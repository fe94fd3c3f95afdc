import type { LinkProblem } from '../answers.ts';
import { type Declared, displayName, kindOf } from '../describe.ts';
import { placesOf } from './places.ts';
import type { Spot } from './uses.ts';

export type Finding = Omit<LinkProblem, 'places'>;

/** One place that something is wrong for. */
export interface Fault<T = Finding> {
  readonly finding: T;
  readonly spot: Spot;
  /** The reference that it is about, if there is one. */
  readonly token?: number;
}

export function findingOn(symbol: Declared, problem: Finding['problem'], reason: string, assembly = symbol.module.name): Finding {
  return { problem, kind: kindOf(symbol), name: displayName(symbol), assembly, reason };
}

export function spotOf({ module, token }: Declared): Spot {
  return { module, holder: token, offset: -1 };
}

/** Each finding once, with all its places. */
export function withPlaces<T extends object>(faults: readonly Fault<T>[]): (T & Pick<LinkProblem, 'places'>)[] {
  const groups = new Map<string, { finding: T; spots: Spot[] }>();
  for (const { finding, spot } of faults) {
    const key = JSON.stringify(finding);
    if (!groups.get(key)?.spots.push(spot)) groups.set(key, { finding, spots: [spot] });
  }
  return [...groups.values()].map(({ finding, spots }) => ({ ...finding, places: placesOf(spots) }));
}

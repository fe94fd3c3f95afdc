import { isBracketed } from '../compiler/names/members.ts';

const MAX_SUGGESTIONS = 5;
const MAX_COMPARED_LENGTH = 100;

function editDistance(a: string, b: string): number {
  const row = Array.from({ length: b.length + 1 }, (_, i) => i);
  for (let i = 1; i <= a.length; i++) {
    let diagonal = row[0]++;
    for (let j = 1; j <= b.length; j++) {
      const substituted = diagonal + (a[i - 1] === b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = Math.min(substituted, row[j] + 1, row[j - 1] + 1);
    }
  }
  return row[b.length];
}

/** The few candidates whose name is a slip of the keyboard away from `wanted` or contains it, nearest first. */
export function nearNames<T extends { readonly name: string }>(wanted: string, candidates: readonly T[]): T[] {
  const lower = wanted.toLowerCase().slice(0, MAX_COMPARED_LENGTH);
  return candidates
    .map((candidate) => ({ candidate, name: candidate.name.toLowerCase().slice(0, MAX_COMPARED_LENGTH) }))
    .map((entry) => ({ ...entry, distance: editDistance(lower, entry.name) }))
    .filter(({ name, distance }) => !isBracketed(name) && (distance <= Math.max(2, lower.length / 3) || name.includes(lower)))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MAX_SUGGESTIONS)
    .map(({ candidate }) => candidate);
}

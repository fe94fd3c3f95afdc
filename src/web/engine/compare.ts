import type { Change, DiffResult } from '../../analysis/answers.ts';
import type { Decompiler } from '../../library/decompiler.ts';
import { diff } from '../../library/explore.ts';
import type { Progress } from '../rpc.ts';

/** The part of the time that a comparison of the public API takes, when bodies are compared as well. */
const API_SHARE = 0.2;

/** Only a comparison of the public API tells what breaks, so a full one takes its marks from that. */
export function compare(before: readonly Decompiler[], after: readonly Decompiler[], api: boolean, onProgress: Progress): DiffResult {
  const outside = diff(before, after, { api: true, onProgress: (done) => onProgress(api ? done : done * API_SHARE) });
  if (api) return outside;
  const all = diff(before, after, { onProgress: (done) => onProgress(API_SHARE + done * (1 - API_SHARE)) });
  const keyOf = ({ assembly, id }: Change): string => `${assembly} ${id}`;
  const unplaced = new Map(outside.changes.filter(({ breaking }) => breaking.length > 0).map((change) => [keyOf(change), change]));
  const changes = all.changes.map((change) => {
    const breaking = unplaced.get(keyOf(change))?.breaking ?? [];
    unplaced.delete(keyOf(change));
    return { ...change, breaking };
  });
  return { ...all, changes: [...changes, ...unplaced.values()] };
}

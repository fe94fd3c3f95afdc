// Renames that happen all together or not at all.

import { renameSync } from 'node:fs';
import { systemReason } from './files.ts';
import { pause } from './pause.ts';
import type { Platform } from './platform.ts';

/** On Windows a virus scanner or an indexer holds a new file for a moment, and it cannot be renamed meanwhile. */
const LOCK_CODES = ['EPERM', 'EBUSY', 'EACCES'];
const PAUSES_MS = [10, 40, 150, 400, 900];

export interface Move {
  readonly from: string;
  readonly to: string;
  /** What a message calls the file. */
  readonly path: string;
}

export interface MoveFailure {
  readonly move: Move;
  readonly reason: string;
  /** Whether all the moves before it were taken back. */
  readonly isUndone: boolean;
}

/** Gives why it failed, or null. */
function rename(from: string, to: string, platform: Platform): string | null {
  for (let attempt = 0; ; attempt++) {
    try {
      renameSync(from, to);
      return null;
    } catch (error) {
      const isLocked = platform.name === 'win32' && LOCK_CODES.includes((error as NodeJS.ErrnoException).code ?? '');
      if (!isLocked) return systemReason(error) ?? String(error);
      if (attempt === PAUSES_MS.length) return 'another program has it open, or it is protected';
      pause(PAUSES_MS[attempt]);
    }
  }
}

export function moveAll(moves: readonly Move[], platform: Platform): MoveFailure | null {
  for (const [done, move] of moves.entries()) {
    const reason = rename(move.from, move.to, platform);
    if (reason === null) continue;
    const undoings = moves
      .slice(0, done)
      .reverse()
      .map(({ from, to }) => rename(to, from, platform));
    return { move, reason, isUndone: undoings.every((failure) => failure === null) };
  }
  return null;
}

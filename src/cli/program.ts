// The bundle that the command and its worker threads share. Each loads only its own half.

import type { Outcome } from './outcome.ts';

export async function main(args: readonly string[]): Promise<Outcome> {
  return (await import('./main.ts')).main(args);
}

export async function serve(): Promise<void> {
  (await import('../node/worker.ts')).serve();
}

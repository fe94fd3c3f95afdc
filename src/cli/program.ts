// The bundle that the command and its worker threads share. Each loads only its own half.

import type { ExplorerData } from '../mcp/desk.ts';
import type { Outcome } from './outcome.ts';

export async function main(args: readonly string[]): Promise<Outcome> {
  return (await import('./main.ts')).main(args);
}

export async function serve(): Promise<void> {
  const { explorer }: Partial<ExplorerData> = process.getBuiltinModule('node:worker_threads').workerData;
  if (explorer) (await import('../mcp/explorer.ts')).explore(explorer);
  else (await import('../node/worker.ts')).serve();
}

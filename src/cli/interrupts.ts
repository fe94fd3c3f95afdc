import { constants } from 'node:os';

/** An interrupt stops the work in good order, so that it leaves no half-written output. */
export async function interruptibly<T>(session: { close(): unknown }, work: () => Promise<T>): Promise<T> {
  let received = 0;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      received = constants.signals[signal];
      session.close();
    });
  }
  try {
    return await work();
  } finally {
    if (received !== 0) process.exit(128 + received);
  }
}

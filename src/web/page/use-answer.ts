import { useEffect, useState } from 'react';
import { reasonOf } from '../../library/errors.ts';

export interface Answer<T> {
  /** While `isPending`, that of the question before. */
  readonly value: T | null;
  readonly error: string | null;
  readonly isPending: boolean;
}

/** Asks whenever `ask` changes, so pass it through `useCallback`. The signal tells that the answer is no longer wanted. */
export function useAnswer<T>(ask: (signal: AbortSignal) => Promise<T> | null): Answer<T> {
  const [answer, setAnswer] = useState<{ to: unknown; value: T | null; error: string | null }>({ to: null, value: null, error: null });
  useEffect(() => {
    const controller = new AbortController();
    const settle = (value: T | null, error: string | null): void => {
      if (!controller.signal.aborted) setAnswer({ to: ask, value, error });
    };
    Promise.resolve(ask(controller.signal)).then(
      (value) => settle(value, null),
      (error) => settle(null, reasonOf(error)),
    );
    return () => controller.abort();
  }, [ask]);
  return { value: answer.value, error: answer.error, isPending: answer.to !== ask };
}

/** Waits for a pause in typing; it never resolves if the question is dropped first. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => setTimeout(() => signal.aborted || resolve(), milliseconds));
}

const NEVER_CHANGED = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

/** Blocks the calling thread. */
export function pause(milliseconds: number): void {
  Atomics.wait(NEVER_CHANGED, 0, 0, milliseconds);
}

/** Null where the browser's settings deny this page any storage. */
export function remembering<T>(access: () => T): T | null {
  try {
    return access();
  } catch {
    return null;
  }
}

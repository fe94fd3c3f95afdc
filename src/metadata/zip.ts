import { unzipSync } from 'fflate/browser';
import { BadImageError } from './blob.ts';

/** One entry, or null if there is none of this name. */
export function readZipEntry(zip: Uint8Array, name: string): Uint8Array | null {
  try {
    return Object.values(unzipSync(zip, { filter: (entry) => entry.name === name }))[0] ?? null;
  } catch (error) {
    throw new BadImageError(`${name} cannot be unpacked: ${(error as Error).message}`);
  }
}

import { inflateSync, type UnzipFileFilter, type Unzipped, unzipSync } from 'fflate/browser';
import { BadImageError } from '../blob.ts';
import { Archive, checkSize } from './archive.ts';

function unpacking<T>(what: string, action: () => T): T {
  try {
    return action();
  } catch (error) {
    throw error instanceof BadImageError ? error : new BadImageError(`${what} is damaged: ${(error as Error).message}`);
  }
}

/** Raw deflate data whose size is known. */
export function inflate(bytes: Uint8Array, size: number, what: string): Uint8Array {
  checkSize(size, what);
  return unpacking(what, () => inflateSync(bytes, { out: new Uint8Array(size) }));
}

export class ZipArchive extends Archive {
  readonly names: readonly string[];
  private readonly bytes: Uint8Array;
  /** Some Windows tools store `\` between folders. */
  private readonly storedNames = new Map<string, string>();

  constructor(bytes: Uint8Array, path: string) {
    super(path);
    this.bytes = bytes;
    let count = 0;
    this.unzip('the zip file', ({ name }) => {
      if (++count > bytes.length) throw new BadImageError('the zip file is damaged: it lists more entries than it can hold');
      if (!/[\\/]$/.test(name)) this.storedNames.set(name.replaceAll('\\', '/'), name);
      return false;
    });
    this.names = [...this.storedNames.keys()];
  }

  read(name: string): Uint8Array {
    let stored = this.storedNames.get(name);
    const [bytes = new Uint8Array()] = Object.values(
      this.unzip(name, (entry) => {
        if (entry.name !== stored) return false;
        checkSize(entry.originalSize, name);
        stored = undefined;
        return true;
      }),
    );
    return bytes;
  }

  private unzip(what: string, filter: UnzipFileFilter): Unzipped {
    return unpacking(what, () => unzipSync(this.bytes, { filter }));
  }
}

import { type UnzipFileFilter, type Unzipped, unzipSync } from 'fflate/browser';
import { BadImageError } from '../blob.ts';
import { Archive, checkSize } from './archive.ts';
import { unpacking } from './compression.ts';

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

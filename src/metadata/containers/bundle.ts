// The native launcher that the SDK makes for an application, and the files that a single-file publish appends to it.

import { BadImageError, BlobReader, decodeUtf8, indexOfBytes } from '../blob.ts';
import { Archive, type Entry } from './archive.ts';
import { inflate } from './compression.ts';

/** Every launcher has this, after the offset of its bundle's header. */
const MARKER =
  '\x8b\x12\x02\xb9\x6a\x61\x20\x38\x72\x7b\x93\x02\x14\xd7\xa0\x32\x13\xf5\xb9\xe6\xef\xae\x33\x18\xee\x3b\x2d\xce\x24\xb3\x6a\xae';
const FIRST_WITH_SETTINGS = 2;
const FIRST_WITH_COMPRESSION = 6;
/** The launcher keeps its assembly's path in a field of this size, padded with zeros. */
const PATH_FIELD = 1024;

interface BundledFile {
  readonly offset: number;
  readonly size: number;
  readonly packedSize: number;
}

export interface Launcher {
  /** Of the assembly that it starts, if that can be told. */
  readonly assemblyPath: string | null;
  /** 0 if it has no bundle. */
  readonly bundleOffset: number;
}

export function readLauncher(bytes: Uint8Array): Launcher | null {
  const marker = indexOfBytes(bytes, MARKER, 8);
  return marker < 0 ? null : { assemblyPath: assemblyPathIn(bytes), bundleOffset: Number(new BlobReader(bytes, marker - 8).u64()) };
}

function assemblyPathIn(bytes: Uint8Array): string | null {
  const tail = indexOfBytes(bytes, `.dll${'\0'.repeat(PATH_FIELD / 2)}`);
  if (tail < 0) return null;
  let start = tail;
  while (start > tail - PATH_FIELD && bytes[start - 1] >= 0x20) start--;
  return `${decodeUtf8(bytes, start, tail)}.dll`;
}

export class Bundle extends Archive {
  readonly names: readonly string[];
  readonly assemblyPath: string | null;
  private readonly bytes: Uint8Array;
  readonly source: Entry;
  private readonly files = new Map<string, BundledFile>();

  constructor(bytes: Uint8Array, source: Entry, { assemblyPath, bundleOffset }: Launcher) {
    super(source.path);
    this.source = source;
    this.bytes = bytes;
    this.assemblyPath = assemblyPath;
    if (bundleOffset >= bytes.length) throw new BadImageError('a single-file application that has been cut short');
    const reader = new BlobReader(bytes, bundleOffset);
    const version = reader.u32();
    reader.skip(4);
    const count = reader.u32();
    reader.skip(reader.sevenBit());
    if (version >= FIRST_WITH_SETTINGS) reader.skip(40);
    for (let i = 0; i < count; i++) {
      const [offset, size] = [Number(reader.u64()), Number(reader.u64())];
      const packedSize = version >= FIRST_WITH_COMPRESSION ? Number(reader.u64()) : 0;
      reader.skip(1);
      this.files.set(reader.utf8(reader.sevenBit()).replaceAll('\\', '/'), { offset, size, packedSize });
    }
    this.names = [...this.files.keys()];
  }

  /** Publishing leaves symbols and documentation beside the bundle. */
  override find(name: string): Entry | null {
    return super.find(name) ?? this.source.sibling(name);
  }

  read(name: string): Uint8Array {
    const { offset, size, packedSize } = this.files.get(name) as BundledFile;
    const reader = new BlobReader(this.bytes, offset);
    return packedSize === 0 ? reader.take(size) : inflate(reader.take(packedSize), size, name);
  }
}

// Android's assembly stores: all of an application's assemblies in one file, each of which may be compressed.
//
// Version 1 is `assemblies.blob`. What depends on the processor is in `assemblies.ABI.blob`, and the names are in `assemblies.manifest`.
// From version 2 each processor has one store, which holds the names too.

import { AssemblyFile } from '../assembly-file.ts';
import { BadImageError, BlobReader, startsWith } from '../blob.ts';
import { Archive, checkTotalSize, Entry } from './archive.ts';

export const STORE_MAGIC = 'XABA';
/** In a package. A first store's own processor-specific part is found from it. */
export const STORE_FILE = /(^|\/)((\w+_)?assemblies\.blob|libassemblies\.[\w-]+\.blob\.so|libassembly-store\.so)$/i;
/** Of the builds for several processors, the first of these is read. */
export const PROCESSORS = ['arm64-v8a', 'x86_64', 'armeabi-v7a', 'x86'];

/** Its header has eight more bytes. */
const VERSION_WITH_CONTENT_ID = 4;
const MANIFEST_ROW = /^0x\w+ +0x\w+ +(\d+) +(\d+) +(.+)$/gm;

interface Stored {
  readonly image: Uint8Array;
  readonly symbols: Uint8Array;
}

/** Three places: of the image, its symbols and its configuration. */
function readStored(store: Uint8Array, reader: BlobReader): Stored {
  const part = (): Uint8Array => new BlobReader(store, reader.u32()).take(reader.u32());
  const stored = { image: part(), symbols: part() };
  reader.skip(8);
  return stored;
}

/** By `STORE/INDEX`. */
function manifestNames(manifest: Entry | null): Map<string, string> {
  const text = manifest ? new TextDecoder().decode(manifest.read().slice()) : '';
  return new Map(Array.from(text.matchAll(MANIFEST_ROW), ([, store, index, name]) => [`${Number(store)}/${Number(index)}`, name.trim()]));
}

export class AssemblyStore extends Archive {
  readonly names: readonly string[];
  private readonly files = new Map<string, Uint8Array>();
  private bytesRead = 0;

  constructor(bytes: Uint8Array, source: Entry) {
    super(source.path);
    const version = new BlobReader(bytes, STORE_MAGIC.length).u16();
    if (version > VERSION_WITH_CONTENT_ID)
      throw new BadImageError(`an assembly store of version ${version}, which is newer than this program`);
    if (version > 1) this.addNamed(bytes, version);
    else {
      const names = manifestNames(source.sibling(`${source.fileName.split('.')[0]}.manifest`) ?? source.sibling('assemblies.manifest'));
      const [specific] = PROCESSORS.flatMap((abi) => source.sibling(`${source.stem}.${abi.replace('-', '_')}.blob`) ?? []);
      for (const store of specific ? [bytes, specific.read()] : [bytes]) this.addNumbered(store, names);
    }
    this.names = [...this.files.keys()];
  }

  read(name: string): Uint8Array {
    return this.files.get(name) ?? new Uint8Array();
  }

  private addNamed(store: Uint8Array, version: number): void {
    const reader = new BlobReader(store, 8);
    const count = reader.u32();
    reader.skip(4);
    reader.skip(reader.u32() + (version === VERSION_WITH_CONTENT_ID ? 8 : 0));
    const all: Stored[] = [];
    while (all.length < count) {
      reader.skip(4);
      all.push(readStored(store, reader));
    }
    for (const stored of all) this.add(reader.utf8(reader.u32()), stored);
  }

  private addNumbered(store: Uint8Array, names: ReadonlyMap<string, string>): void {
    if (!startsWith(store, STORE_MAGIC)) throw new BadImageError('the assembly store for one processor is damaged');
    const reader = new BlobReader(store, 8);
    const [count, , id] = [reader.u32(), reader.u32(), reader.u32()];
    for (let i = 0; i < count; i++) {
      const stored = readStored(store, reader);
      this.add(names.get(`${id}/${i}`) ?? this.ownName(stored.image) ?? `${id}-${i}`, stored);
    }
  }

  private ownName(image: Uint8Array): string | undefined {
    checkTotalSize(this.bytesRead);
    try {
      const file = AssemblyFile.at(new Entry(this, ''), image);
      const identity = file?.identity;
      this.bytesRead += file?.image.bytes.length ?? 0;
      return identity?.culture ? `${identity.culture}/${identity.name}` : identity?.name;
    } catch (error) {
      // Reading it will tell what is wrong.
      if (error instanceof BadImageError) return undefined;
      throw error;
    }
  }

  /** An assembly that the application ignores has no image. */
  private add(name: string, { image, symbols }: Stored): void {
    const stem = name.replace(/\.dll$/i, '');
    if (image.length > 0) this.files.set(`${stem}.dll`, image);
    if (symbols.length > 0) this.files.set(`${stem}.pdb`, symbols);
  }
}

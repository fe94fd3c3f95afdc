import { BadImageError, BlobReader } from './blob.ts';

export interface Section {
  readonly name: string;
  readonly virtualAddress: number;
  readonly virtualSize: number;
  readonly fileOffset: number;
  readonly fileSize: number;
}

export interface Directory {
  readonly rva: number;
  readonly size: number;
}

export enum DirectoryIndex {
  Resources = 2,
  Debug = 6,
  Cli = 14,
}

/** What a container says about the code that it holds. */
export interface ImageHeaders {
  readonly machine: number;
  readonly characteristics: number;
  readonly subsystem: number;
  readonly is64Bit: boolean;
  readonly sections: readonly Section[];
  readonly directories: readonly Directory[];
}

export interface CliHeader {
  readonly metadata: Directory;
  readonly flags: number;
  readonly entryPoint: number;
  readonly resources: Directory;
  readonly strongName: Directory;
  /** Present in ReadyToRun images. */
  readonly nativeHeader: Directory;
}

/** A file whose sections are addressed by RVA. */
export class Image {
  readonly bytes: Uint8Array;
  readonly headers: ImageHeaders;
  /** The addresses in its tables lead nowhere. */
  isMetadataOnly = false;
  /** Only its metadata was read or kept, to serve as a reference. */
  isExcerpt = false;

  constructor(bytes: Uint8Array, headers: ImageHeaders) {
    this.bytes = bytes;
    this.headers = headers;
  }

  /** Reads `size` bytes at an address, or to the end of its section. */
  at(rva: number, size = -1): BlobReader {
    for (let i = 0, sections = this.headers.sections; i < sections.length; i++) {
      const section = sections[i];
      const into = rva - section.virtualAddress;
      if (into < 0 || into >= section.fileSize) continue;
      const start = section.fileOffset + into;
      return new BlobReader(
        this.bytes,
        start,
        size < 0 ? Math.min(section.fileOffset + section.fileSize, this.bytes.length) : start + size,
      );
    }
    throw new BadImageError(`address 0x${rva.toString(16)} is in no section`);
  }

  directory(index: DirectoryIndex): Directory | null {
    const directory = this.headers.directories[index];
    return directory?.rva ? directory : null;
  }

  readCliHeader(): CliHeader {
    const directory = this.directory(DirectoryIndex.Cli);
    if (!directory) throw new BadImageError('a native Windows binary, not a .NET assembly');
    const reader = this.at(directory.rva);
    reader.skip(8);
    const metadata = readDirectory(reader);
    const flags = reader.u32();
    const entryPoint = reader.u32();
    const resources = readDirectory(reader);
    const strongName = readDirectory(reader);
    reader.skip(24);
    return { metadata, flags, entryPoint, resources, strongName, nativeHeader: readDirectory(reader) };
  }
}

export function readDirectory(reader: BlobReader): Directory {
  return { rva: reader.u32(), size: reader.u32() };
}

export function readPe(bytes: Uint8Array): Image {
  if (bytes.length < 0x40 || bytes[0] !== 0x4d || bytes[1] !== 0x5a) throw new BadImageError('not a .NET assembly');
  const reader = new BlobReader(bytes, new BlobReader(bytes, 0x3c).u32());
  if (reader.u32() !== 0x4550) throw new BadImageError('not a .NET assembly: the PE header is missing');
  const machine = reader.u16();
  const sectionCount = reader.u16();
  reader.skip(12);
  const optionalSize = reader.u16();
  const characteristics = reader.u16();

  const optional = new BlobReader(bytes, reader.skip(optionalSize));
  const is64Bit = optional.u16() === 0x20b;
  optional.skip(66);
  const subsystem = optional.u16();
  optional.skip(is64Bit ? 42 : 26);
  const directories = Array.from({ length: 16 }, () => readDirectory(optional));

  const sections: Section[] = [];
  for (let i = 0; i < sectionCount; i++) {
    const name = reader.paddedString(8);
    sections.push({ name, virtualSize: reader.u32(), virtualAddress: reader.u32(), fileSize: reader.u32(), fileOffset: reader.u32() });
    reader.skip(16);
  }
  return new Image(bytes, { machine, characteristics, subsystem, is64Bit, sections, directories });
}

// WebCIL: an assembly's sections under a header of their own, which Blazor wraps in a WebAssembly module.

import { BadImageError, BlobReader, startsWith } from '../blob.ts';
import { type Directory, DirectoryIndex, Image, readDirectory, type Section } from '../pe.ts';

export const WEBCIL_MAGIC = 'WbIL';
export const WASM_MAGIC = '\0asm';
const DATA_SECTION = 11;
const PASSIVE_SEGMENT = 1;
const SEGMENT_WITH_MEMORY = 2;
/** `global.get`, `i32.const` and `i64.const`. */
const WITH_OPERAND = [0x23, 0x41, 0x42];
const END_OF_EXPRESSION = 0x0b;
/** The format drops these; they are what the compiler writes for a portable library. */
const PORTABLE_LIBRARY = { machine: 0x14c, characteristics: 0x2022, subsystem: 3, is64Bit: false };

export function readWebcil(bytes: Uint8Array): Image {
  const reader = new BlobReader(bytes, WEBCIL_MAGIC.length);
  const version = reader.u16();
  if (version > 1) throw new BadImageError(`WebCIL of version ${version}, which is newer than this program`);
  reader.skip(2);
  const count = reader.u16();
  reader.skip(2);
  const directories: Directory[] = [];
  directories[DirectoryIndex.Cli] = readDirectory(reader);
  directories[DirectoryIndex.Debug] = readDirectory(reader);
  reader.skip(version * 4);
  const sections = Array.from(
    { length: count },
    (): Section => ({
      name: '',
      virtualSize: reader.u32(),
      virtualAddress: reader.u32(),
      fileSize: reader.u32(),
      fileOffset: reader.u32(),
    }),
  );
  return new Image(bytes, { ...PORTABLE_LIBRARY, sections, directories });
}

/** From version 2 of the wrapper the segment is active: it starts with where it goes, which is a global or a constant. */
function skipPlacement(section: BlobReader): void {
  const kind = section.u8();
  if (kind === PASSIVE_SEGMENT) return;
  if (kind === SEGMENT_WITH_MEMORY) section.sevenBit();
  for (let op = section.u8(); op !== END_OF_EXPRESSION; op = section.u8()) {
    // The operand is in groups of seven bits.
    if (WITH_OPERAND.includes(op)) while (section.u8() & 0x80);
  }
}

/** The WebCIL in one of a WebAssembly module's data segments. */
export function unwrapWasm(bytes: Uint8Array): Uint8Array | null {
  const module = new BlobReader(bytes, 8);
  while (module.remaining > 0) {
    const id = module.u8();
    const section = new BlobReader(module.take(module.sevenBit()));
    for (let left = id === DATA_SECTION ? section.sevenBit() : 0; left > 0; left--) {
      skipPlacement(section);
      const segment = section.take(section.sevenBit());
      if (startsWith(segment, WEBCIL_MAGIC)) return segment;
    }
  }
  return null;
}

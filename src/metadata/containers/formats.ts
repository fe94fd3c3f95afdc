// What a file is, told by its content.

import { BadImageError, indexOfBytes, startsWith } from '../blob.ts';
import { DirectoryIndex, type Image, readPe } from '../pe.ts';
import type { Archive, Entry } from './archive.ts';
import { AssemblyStore, STORE_MAGIC } from './assembly-store.ts';
import { Bundle, type Launcher, readLauncher } from './bundle.ts';
import { GZIP_MAGIC, inflatedStart, inflateStream, unpackBrotli } from './compression.ts';
import { ELF_MAGIC, unwrapElf } from './elf.ts';
import { readWebcil, unwrapWasm, WASM_MAGIC, WEBCIL_MAGIC } from './webcil.ts';
import { unpackXamarin } from './xamarin.ts';
import { ZipArchive } from './zip.ts';

const NATIVE_FORMATS = [
  ['MZ', 'Windows'],
  [ELF_MAGIC, 'Linux'],
  ['\xcf\xfa\xed\xfe', 'macOS'],
  ['\xce\xfa\xed\xfe', 'macOS'],
];
const IL2CPP = "Unity's IL2CPP, which leaves no IL to decompile";
const NATIVE_AOT = 'a .NET program compiled with NativeAOT, which leaves no IL to decompile';
const NATIVE_MARKS = [
  ['il2cpp_init', `a binary made by ${IL2CPP}`],
  ['DotNetRuntimeDebugHeader', NATIVE_AOT],
  ['__managedcode', NATIVE_AOT],
];
const OTHER_FORMATS = [
  ['\xaf\x1b\xb1\xfa', `the metadata of ${IL2CPP}`],
  ['\xca\xfe\xba\xbe', 'a Java class or a universal macOS binary, not a .NET assembly'],
  ['BSJB', 'debug symbols; give the assembly that they belong to'],
  ['Microsoft C/C++ ', 'debug symbols; give the assembly that they belong to'],
  [WASM_MAGIC, 'a WebAssembly module that holds no .NET assembly'],
  [GZIP_MAGIC, 'a gzip file that is not one compressed assembly; unpack it first'],
  ['\xd0\xcf\x11\xe0', 'an installer or an Office document, not a .NET assembly'],
];

function systemOf(bytes: Uint8Array): string | undefined {
  return NATIVE_FORMATS.find(([magic]) => startsWith(bytes, magic))?.[1];
}

/** A web server's copy of a file. Brotli has no mark, so it is tried on whatever has none; a name that promises it makes a failure an error. */
function uncompressed(bytes: Uint8Array, name: string): Uint8Array {
  if (startsWith(bytes, GZIP_MAGIC)) {
    const start = inflatedStart(bytes);
    const isOther = start.length > 0 && !['MZ', WASM_MAGIC, WEBCIL_MAGIC].some((magic) => startsWith(start, magic));
    return isOther ? bytes : inflateStream(bytes, 'the gzip file');
  }
  const marks = [...NATIVE_FORMATS, ...OTHER_FORMATS].map(([magic]) => magic);
  if (bytes.length === 0 || [...marks, WEBCIL_MAGIC, 'PK', 'XA'].some((magic) => startsWith(bytes, magic))) return bytes;
  try {
    return unpackBrotli(bytes, 'the Brotli file');
  } catch (error) {
    if (/\.br$/i.test(name)) throw error;
    return bytes;
  }
}

/** The managed image in a PE or WebCIL file, inside whatever Blazor or Android wrap it in, or null if there is none. */
export function managedImage(file: Uint8Array, name = ''): Image | null {
  const plain = startsWith(file, 'MZ') ? file : unpackXamarin(unwrapElf(uncompressed(file, name)));
  const bytes = (startsWith(plain, WASM_MAGIC) && unwrapWasm(plain)) || plain;
  if (startsWith(bytes, WEBCIL_MAGIC)) return readWebcil(bytes);
  const image = startsWith(bytes, 'MZ') ? readPe(bytes) : null;
  return image?.directory(DirectoryIndex.Cli) ? image : null;
}

export function launcherIn(bytes: Uint8Array): Launcher | null {
  return systemOf(bytes) ? readLauncher(bytes) : null;
}

/** The files of a zip, an assembly store or a single-file application, or null if it is none of these. */
export function archiveIn(source: Entry, bytes = source.read()): Archive | null {
  if (startsWith(bytes, 'PK\x03\x04') || startsWith(bytes, 'PK\x05\x06')) return new ZipArchive(bytes, source.path);
  const payload = unwrapElf(bytes);
  if (startsWith(payload, STORE_MAGIC)) return new AssemblyStore(payload, source);
  const launcher = launcherIn(bytes);
  return launcher?.bundleOffset ? new Bundle(bytes, source, launcher) : null;
}

/** The file is sound, and is something else. */
export class ForeignFileError extends BadImageError {}

/** Says what a file is that holds no assembly. */
export function refusalOf(bytes: Uint8Array): BadImageError {
  if (bytes.length === 0) return new BadImageError('the file is empty');
  if (startsWith(bytes, 'version https://git-lfs'))
    return new BadImageError('a Git LFS pointer, not the file itself; fetch that with git lfs pull');
  const system = systemOf(bytes);
  const reason = system
    ? (NATIVE_MARKS.find(([mark]) => indexOfBytes(bytes, mark) >= 0)?.[1] ?? `a native ${system} binary, not a .NET assembly`)
    : OTHER_FORMATS.find(([magic]) => startsWith(bytes, magic))?.[1];
  return new ForeignFileError(reason ?? 'not a .NET assembly');
}

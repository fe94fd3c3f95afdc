// What a file is, told by its content.

import { BadImageError, indexOfBytes, startsWith } from '../blob.ts';
import { DirectoryIndex, type Image, readPe } from '../pe.ts';
import type { Archive, Entry } from './archive.ts';
import { Bundle, type Launcher, readLauncher } from './bundle.ts';
import { readWebcil, unwrapWasm, WASM_MAGIC, WEBCIL_MAGIC } from './webcil.ts';
import { unpackXamarin, XAMARIN_MAGIC } from './xamarin.ts';
import { ZipArchive } from './zip.ts';

const NATIVE_FORMATS = [
  ['MZ', 'Windows'],
  ['\x7fELF', 'Linux'],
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
  ['XABA', 'an Android assembly store, which must be unpacked first'],
  ['\x1f\x8b', 'a gzip file, which must be unpacked first'],
  ['\xd0\xcf\x11\xe0', 'an installer or an Office document, not a .NET assembly'],
];

function systemOf(bytes: Uint8Array): string | undefined {
  return NATIVE_FORMATS.find(([magic]) => startsWith(bytes, magic))?.[1];
}

/** The managed image in a PE, WebCIL or Xamarin file, or null if it is none of these. */
export function managedImage(file: Uint8Array): Image | null {
  const bytes = startsWith(file, XAMARIN_MAGIC) ? unpackXamarin(file) : (startsWith(file, WASM_MAGIC) && unwrapWasm(file)) || file;
  if (startsWith(bytes, WEBCIL_MAGIC)) return readWebcil(bytes);
  const image = startsWith(bytes, 'MZ') ? readPe(bytes) : null;
  return image?.directory(DirectoryIndex.Cli) ? image : null;
}

export function launcherIn(bytes: Uint8Array): Launcher | null {
  return systemOf(bytes) ? readLauncher(bytes) : null;
}

/** The files of a zip or a single-file application, or null if it is neither. */
export function archiveIn(source: Entry, bytes = source.read()): Archive | null {
  if (startsWith(bytes, 'PK\x03\x04') || startsWith(bytes, 'PK\x05\x06')) return new ZipArchive(bytes, source.path);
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

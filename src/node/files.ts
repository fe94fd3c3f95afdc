import { closeSync, fstatSync, openSync, readdirSync, readFileSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { type Directory, DirectoryIndex, Image, readPe, type Section } from '../metadata/pe.ts';

export const MAX_INPUT_BYTES = 2 ** 30;
const HEADER_BYTES = 4096;
const CLI_HEADER_BYTES = 72;

/** The names in a folder, or none where it is absent or closed to us. */
export function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** The description of .NET's API that ships with the package. */
export function readDotnetApi(): Uint8Array {
  return readFileSync(createRequire(`${import.meta.dirname}/`).resolve('unlower/dotnet-api.zip'));
}

function withFile<T>(path: string, use: (descriptor: number) => T): T {
  const descriptor = openSync(path, 'r');
  try {
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Reads an input into memory that worker threads can share. */
export function readInput(path: string): Uint8Array {
  return withFile(path, (descriptor) => {
    const stats = fstatSync(descriptor);
    if (!stats.isFile()) throw new BadImageError(stats.isDirectory() ? 'a folder, not an assembly' : 'not a regular file');
    if (stats.size === 0) throw new BadImageError('the file is empty');
    if (stats.size > MAX_INPUT_BYTES) throw new BadImageError('the file is larger than the limit of 1 GiB');
    const bytes = new Uint8Array(new SharedArrayBuffer(stats.size));
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, 0));
  });
}

/** Reads only the metadata of an assembly: all that a reference is asked for, and a small part of a precompiled file. */
export function readReference(path: string): AssemblyFile {
  return withFile(path, (descriptor) => {
    const head = new Uint8Array(HEADER_BYTES);
    readSync(descriptor, head, 0, head.length, 0);
    const whole = readPe(head);
    const excerpt = (parts: readonly Directory[]): Image => readExcerpt(descriptor, whole, parts);
    const cli = whole.directory(DirectoryIndex.Cli);
    const cliParts = cli ? [{ rva: cli.rva, size: CLI_HEADER_BYTES }] : [];
    return new AssemblyFile(excerpt([...cliParts, excerpt(cliParts).readCliHeader().metadata]), path);
  });
}

/** An image in which each of these address ranges is a section, and nothing else exists. */
function readExcerpt(descriptor: number, { headers }: Image, parts: readonly Directory[]): Image {
  const total = parts.reduce((sum, part) => sum + part.size, 0);
  if (total > MAX_INPUT_BYTES) throw new BadImageError('the metadata is larger than the limit of 1 GiB');
  const bytes = new Uint8Array(total);
  let fileOffset = 0;
  const sections = parts.map(({ rva, size }): Section => {
    const home = headers.sections.find((section) => rva >= section.virtualAddress && rva < section.virtualAddress + section.fileSize);
    if (!home) throw new BadImageError(`address 0x${rva.toString(16)} is in no section`);
    readSync(descriptor, bytes, fileOffset, size, home.fileOffset + rva - home.virtualAddress);
    fileOffset += size;
    return { name: home.name, virtualAddress: rva, virtualSize: size, fileOffset: fileOffset - size, fileSize: size };
  });
  return new Image(bytes, { ...headers, sections });
}

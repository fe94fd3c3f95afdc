// The least that makes each kind of container, around one assembly.

import { deflateSync, zipSync } from 'fflate';
import { DirectoryIndex, readPe } from '../../src/metadata/pe.ts';

const LAUNCHER_MARKER = Buffer.from('8b1202b96a612038727b930214d7a03213f5b9e6efae3318ee3b2dce24b36aae', 'hex');

const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
const counted = (text: string): Buffer => Buffer.from([text.length, ...Buffer.from(text)]);

function sevenBit(value: number): number[] {
  return value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...sevenBit(value >>> 7)];
}

function nupkg(assembly: Uint8Array): Uint8Array {
  return zipSync({ 'A.nuspec': Buffer.from('<package/>'), 'lib/net8.0/A.dll': assembly }, { mtime: new Date(2020, 0) });
}

function bundle(assembly: Uint8Array): Uint8Array {
  const packed = deflateSync(assembly);
  const start = 48 + LAUNCHER_MARKER.length;
  const launcher = [Buffer.from('\x7fELF'.padEnd(40, '\0')), words(start + packed.length, 0), LAUNCHER_MARKER];
  const entry = [words(start, 0, assembly.length, 0, packed.length, 0), Buffer.of(1), counted('A.dll')];
  return Buffer.concat([...launcher, packed, words(6, 0, 1), counted('id'), Buffer.alloc(40), ...entry]);
}

/** Its LZ4 block has one match, for the zeros that pad the file, and literals for the rest. */
function xamarin(assembly: Uint8Array): Uint8Array {
  const literals = assembly.length - 4;
  const length = [...Buffer.alloc(Math.floor((literals - 15) / 255), 255), (literals - 15) % 255];
  const block = [Buffer.from([0xf0, ...length]), assembly.subarray(0, literals), Buffer.of(1, 0)];
  return Buffer.concat([Buffer.from('XALZ'), words(0, assembly.length), ...block]);
}

function wasm(assembly: Uint8Array): Uint8Array {
  const { sections, directories } = readPe(assembly).headers;
  const { rva, size } = directories[DirectoryIndex.Cli];
  const shift = 28 + 16 * sections.length;
  const table = sections.map((section) => words(section.virtualSize, section.virtualAddress, section.fileSize, section.fileOffset + shift));
  const webcil = Buffer.concat([Buffer.from('WbIL'), words(0, sections.length, rva, size, 0, 0), ...table, assembly]);
  const data = Buffer.concat([Buffer.from([1, 1, ...sevenBit(webcil.length)]), webcil]);
  return Buffer.concat([Buffer.from('\0asm'), words(1), Buffer.from([11, ...sevenBit(data.length)]), data]);
}

export const CONTAINERS = [nupkg, bundle, xamarin, wasm];

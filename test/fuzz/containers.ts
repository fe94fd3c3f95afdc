// The least that makes each kind of container, around one assembly.

import { brotliCompressSync, constants } from 'node:zlib';
import { deflateSync, gzipSync, zipSync } from 'fflate';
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
export function xamarin(assembly: Uint8Array): Uint8Array {
  const literals = assembly.length - 4;
  const length = [...Buffer.alloc(Math.floor((literals - 15) / 255), 255), (literals - 15) % 255];
  const block = [Buffer.from([0xf0, ...length]), assembly.subarray(0, literals), Buffer.of(1, 0)];
  return Buffer.concat([Buffer.from('XALZ'), words(0, assembly.length), ...block]);
}

/** `placement` is how the payload's segment starts: passive by default. */
export function wasm(assembly: Uint8Array, placement = [1]): Uint8Array {
  const { sections, directories } = readPe(assembly).headers;
  const { rva, size } = directories[DirectoryIndex.Cli];
  const shift = 28 + 16 * sections.length;
  const table = sections.map((section) => words(section.virtualSize, section.virtualAddress, section.fileSize, section.fileOffset + shift));
  const webcil = Buffer.concat([Buffer.from('WbIL'), words(0, sections.length, rva, size, 0, 0), ...table, assembly]);
  const data = Buffer.concat([Buffer.from([2, 1, 4, ...words(webcil.length), ...placement, ...sevenBit(webcil.length)]), webcil]);
  return Buffer.concat([Buffer.from('\0asm'), words(1), Buffer.from([11, ...sevenBit(data.length)]), data]);
}

/** Version 2 of the wrapper, where the payload goes to the address in a global. Its index, 11, is also the opcode `end`. */
export const activeWasm = (assembly: Uint8Array): Uint8Array => wasm(assembly, [0, 0x23, 11, 0x0b]);
export const brotli = (bytes: Uint8Array): Uint8Array => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 4 } });

/** A Zstandard frame of one raw block, so for assemblies of up to 128 KiB. */
function zstandard(assembly: Uint8Array): Uint8Array {
  const frame = [Buffer.from('28b52ffda0', 'hex'), words(assembly.length), words((assembly.length << 3) | 1).subarray(0, 3), assembly];
  return Buffer.concat([Buffer.from('XAZS'), words(0, assembly.length), ...frame]);
}

/** An assembly store. Version 1 has an `id`, and neither an index nor names. */
export function store(version: number, files: Record<string, Uint8Array>, id = 0): Uint8Array {
  const images = Object.values(files);
  const isFirst = version === 1;
  const index = Buffer.alloc(isFirst ? 0 : images.length * 2 * (version === 2 ? 12 : 13), 0xee);
  const fields = isFirst ? [1, images.length, 0, id] : [0x80010000 + version, images.length, images.length * 2, index.length];
  const header = Buffer.concat([Buffer.from('XABA'), words(...fields), Buffer.alloc(version === 4 ? 8 : 0), index]);
  const names = Buffer.concat(isFirst ? [] : Object.keys(files).flatMap((name) => [words(Buffer.byteLength(name)), Buffer.from(name)]));
  let end = header.length + images.length * (isFirst ? 24 : 28) + names.length;
  const descriptors = images.map(({ length }, i) => {
    end += length;
    return words(...(isFirst ? [] : [i]), end - length, length, 0, 0, 0, 0);
  });
  return Buffer.concat([header, ...descriptors, names, ...images]);
}

/** A library that holds `payload` in a section of that name, or at the symbol `_assembly_store`. */
export function elf(payload: Uint8Array, { is64Bit = true, bySymbol = false } = {}): Uint8Array {
  const wide = (...values: number[]): Buffer => words(...values.flatMap((value) => (is64Bit ? [value, 0] : value)));
  const names = Buffer.from('\0payload\0_assembly_store\0');
  const [address, padding] = [0x4000, bySymbol ? 16 : 0];
  const symbol = is64Bit ? words(9, 2 << 16, address + padding, 0, 0, 0) : words(9, address + padding, 0, 2 << 16);
  const contents = [names, Buffer.concat([Buffer.alloc(padding), payload]), bySymbol ? symbol : Buffer.alloc(0)];
  let end = 64;
  const rows = contents.map(({ length }, i) => {
    end += length;
    return Buffer.concat([
      words(i === 1 && !bySymbol ? 1 : 0, [3, 1, 11][i]),
      wide(0, address, end - length, length),
      words(1, 0),
      wide(0, 0),
    ]);
  });
  const start = Buffer.from(`\x7fELF${is64Bit ? '\x02' : '\x01'}\x01\x01`.padEnd(24, '\0'));
  const header = Buffer.concat([start, wide(0, 0, end), words(0, 0, rows[0].length << 16, (1 << 16) | 4)], 64);
  return Buffer.concat([header, ...contents, Buffer.alloc(rows[0].length), ...rows]);
}

export const CONTAINERS: readonly ((assembly: Uint8Array) => Uint8Array)[] = [
  nupkg,
  bundle,
  xamarin,
  zstandard,
  wasm,
  activeWasm,
  (assembly) => gzipSync(wasm(assembly), { mtime: 0 }),
  (assembly) => brotli(wasm(assembly)),
  (assembly) => store(1, { A: xamarin(assembly) }),
  (assembly) => elf(store(2, { 'A.dll': assembly }), { is64Bit: false }),
  (assembly) => elf(store(3, { 'A.dll': zstandard(assembly) }), { bySymbol: true }),
];

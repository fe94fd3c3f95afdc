// A Windows PDB with the variables, lines and documents of a portable one. Only Windows has the compilers' own writer.

import type { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import type { DebugScope, Pdb } from '../../src/metadata/debug-symbols.ts';
import { MSF_MAGIC } from '../../src/metadata/msf.ts';
import { makeToken, Table } from '../../src/metadata/schema.ts';

const PAGE = 512;
const [NAMES_STREAM, MODULE_STREAM, FIRST_DOCUMENT_STREAM] = [4, 5, 6];

const join = (...parts: Uint8Array[]): Buffer => Buffer.concat(parts);
const zeros = (count: number): Buffer => Buffer.alloc(count);
const words = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer);
const halves = (...values: number[]): Buffer => Buffer.from(Uint16Array.from(values).buffer);
const text = (value: string): Buffer => Buffer.from(`${value}\0`);
const padded = (bytes: Buffer, unit = 4): Buffer => join(bytes, zeros(-bytes.length & (unit - 1)));
const sized = (bytes: Buffer): Buffer => join(words(bytes.length), bytes);

function record(kind: number, ...parts: Buffer[]): Buffer {
  const body = padded(join(...parts));
  return join(halves(body.length + 2, kind), body);
}

function compilerRecord(kind: number, entries: Buffer[]): Buffer {
  const body = padded(join(words(entries.length), ...entries));
  return join(Buffer.of(4, kind, 0, 0), words(body.length + 8), body);
}

function scopeRecords(scopes: readonly DebugScope[], address: number): Buffer {
  const blocks = scopes.map(({ start, end, variables }) =>
    join(
      record(0x1103, words(0, 0, end - start, address + start), halves(1), text('')),
      ...variables.map(({ slot, name, isHidden }) => record(0x1120, words(slot, 0, 0), halves(0, isHidden ? 4 : 0), text(name))),
      record(6),
    ),
  );
  const all = scopes.flatMap(({ variables }) => variables);
  const dynamics = all.flatMap(({ dynamicFlags: flags, slot, name }) =>
    flags ? [join(padded(Buffer.from(flags.map(Number)), 64), words(flags.length, slot), padded(Buffer.from(name, 'utf16le'), 128))] : [],
  );
  const tuples = all.flatMap(({ tupleNames: names, slot, name }) =>
    names ? [join(words(names.length), ...names.map((element) => text(element ?? '')), words(slot, 0, 0), text(name))] : [],
  );
  const head = join(zeros(20), Buffer.from('MD2\0', 'utf16le'), Buffer.of(4, 2, 0, 0));
  return join(...blocks, record(0x404, head, compilerRecord(5, dynamics), compilerRecord(8, tuples)));
}

/** Where each of some names starts, and all of them. */
function nameTable(names: readonly string[]): [number[], Buffer] {
  const all = names.map(text);
  return [all.map((_, i) => join(...all.slice(0, i)).length), join(...all)];
}

function multiStreamFile(streams: readonly Buffer[]): Buffer {
  const pages = [zeros(PAGE)];
  const place = (bytes: Buffer): Buffer => {
    const count = Math.ceil(bytes.length / PAGE);
    return words(...Array.from({ length: count }, (_, i) => pages.push(padded(bytes.subarray(i * PAGE, (i + 1) * PAGE), PAGE)) - 1));
  };
  const directory = join(words(streams.length, ...streams.map(({ length }) => length)), ...streams.map(place));
  const root = place(place(directory));
  pages[0].set(join(padded(Buffer.from(MSF_MAGIC), 32), words(PAGE, 1, pages.length, directory.length, 0), root));
  return join(...pages);
}

export function asWindowsPdb(file: AssemblyFile, pdb: Pdb): Uint8Array {
  const documents = pdb.documents();
  const [pathsAt, paths] = nameTable(documents.map(({ path }) => path));
  const symbols = [words(4)];
  const subsections = [join(words(0xf4), sized(words(...pathsAt.flatMap((at) => [at, 0]))))];
  let end = 4;
  for (let row = 1; row <= file.metadata.rowCount(Table.MethodDef); row++) {
    const [token, address] = [makeToken(Table.MethodDef, row), row << 16];
    const inside = scopeRecords(pdb.scopes(token), address);
    const head = (endsAt: number): Buffer => record(0x112a, words(0, endsAt, 0, 0, 0, 0, token, address), halves(1), zeros(3), text('M'));
    end += head(0).length + inside.length + 4;
    symbols.push(head(end - 4), inside, record(6));
    const blocks = pdb
      .sequencePoints(token)
      .map(({ document, offset, line, endLine, column, endColumn }) =>
        join(words((document - 1) * 8, 1, 24, offset, line | ((endLine - line) << 24)), halves(column, endColumn)),
      );
    subsections.push(join(words(0xf2), sized(join(words(address), halves(1, 1), words(0), ...blocks))));
  }
  const lines = join(...subsections);
  const module = padded(join(zeros(34), halves(MODULE_STREAM), words(end, 0, lines.length), zeros(16), text('M'), text('M')));
  const [namesAt, names] = nameTable(['/names', ...documents.map(({ path }) => `/src/files/${path.toLowerCase()}`)]);
  const entries = namesAt.flatMap((at, i) => [at, i === 0 ? NAMES_STREAM : FIRST_DOCUMENT_STREAM + i - 1]);
  return new Uint8Array(
    multiStreamFile([
      zeros(0),
      join(zeros(12), pdb.guid(), sized(names), words(namesAt.length, namesAt.length, 0, 0, ...entries)),
      zeros(0),
      join(zeros(24), words(module.length), zeros(36), module),
      join(zeros(8), sized(paths)),
      join(...symbols, lines),
      ...documents.map(({ hash, packed }) => join(zeros(64), words(hash.length, packed?.length ?? 0), hash, packed ?? zeros(0))),
    ]),
  );
}

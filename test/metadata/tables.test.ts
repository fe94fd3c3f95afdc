import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BlobReader, decodeUtf8 } from '../../src/metadata/blob.ts';
import { Column } from '../../src/metadata/column.ts';
import { makeToken, Table } from '../../src/metadata/schema.ts';
import { StringHeap } from '../../src/metadata/string-heap.ts';

const SEEDED = { seed: 1, numRuns: 200 };
const TARGETS = [Table.Field, Table.Param, Table.Property];

function columnOf(cells, isWide, isSorted) {
  const array = isWide ? Uint32Array.from(cells) : Uint16Array.from(cells);
  const column = new Column(new DataView(array.buffer), Table.Constant, cells.length, TARGETS, isWide);
  return Object.assign(column, { origin: -array.BYTES_PER_ELEMENT, rowSize: array.BYTES_PER_ELEMENT, isSorted });
}

test('a column finds the rows that name a token, whether it is hashed or searched', () => {
  const property = fc.property(fc.array(fc.nat(80), { maxLength: 30 }), fc.boolean(), fc.boolean(), (any, isWide, isSorted) => {
    const cells = isSorted ? any.toSorted((a, b) => a - b) : any;
    const column = columnOf(cells, isWide, isSorted);
    for (const table of [...TARGETS, Table.Event]) {
      for (let row = 1; row <= 21; row++) {
        const token = makeToken(table, row);
        const rows = cells.map((_, i) => i + 1).filter((own) => column.token(own) === token);
        expect([column.firstNaming(token), column.rowsNaming(token)]).toEqual([rows[0] ?? 0, rows]);
      }
    }
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});

test('a string is the text from its index to the next zero, on whatever pages it lies', () => {
  const ascii = fc.tuple(fc.string({ minLength: 1 }), fc.nat(400)).map(([text, times]) => Buffer.from(`${text.repeat(times)}\0`));
  const other = fc.oneof(
    fc.string({ unit: 'binary' }).map((text) => Buffer.from(text)),
    fc.uint8Array(),
  );
  const parts = fc.array(fc.oneof({ arbitrary: ascii, weight: 5 }, { arbitrary: other, weight: 1 }));
  const property = fc.property(parts, fc.array(fc.nat(), { minLength: 20, maxLength: 20 }), (pieces, indexes) => {
    const content = Buffer.concat(pieces);
    const bytes = Uint8Array.from(Buffer.concat([Buffer.from('before'), content, Buffer.from('after\0')]));
    const heap = new StringHeap(new BlobReader(bytes, 6, 6 + content.length));
    for (const index of indexes.map((any) => any % (content.length + 8))) {
      const zero = content.indexOf(0, index);
      expect(heap.at(index)).toBe(decodeUtf8(content, index, zero < 0 ? content.length : zero));
    }
    expect(heap.at(2 ** 32 - 1)).toBe('');
  });
  fc.assert(property, SEEDED);
});

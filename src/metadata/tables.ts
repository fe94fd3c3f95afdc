// A metadata table as plain values, for people and scripts.

import { BadImageError } from './blob.ts';
import type { Metadata } from './metadata.ts';
import { Col, type ColumnType, makeToken, SCHEMA, Table } from './schema.ts';

export type Cell = string | number | null;

export const TABLES: readonly Table[] = Object.keys(SCHEMA).map(Number);

const HEX_COLUMN = /(Flags|Rva|Attributes|Semantics|Token|HashAlgorithm)$/;

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function hexNumber(value: number | bigint, digits = 8): string {
  return `0x${value.toString(16).toUpperCase().padStart(digits, '0')}`;
}

export function guidText(bytes: Uint8Array): string {
  const parts = [bytes.subarray(0, 4).toReversed(), bytes.subarray(4, 6).toReversed(), bytes.subarray(6, 8).toReversed()];
  return [...parts, bytes.subarray(8, 10), bytes.subarray(10)].map(hexOf).join('-');
}

/** By its name in any letter case, or its number. */
export function tableNamed(text: string): Table | undefined {
  return TABLES.find((table) => Table[table].toLowerCase() === text.toLowerCase() || (/^\d/.test(text) && table === Number(text)));
}

export function columnNames(table: Table): string[] {
  return [
    'Row',
    'Token',
    ...(SCHEMA[table] ?? []).map((_, i) => Col[(table << 4) + i].slice(Table[table].length).replace(/^Token$/, 'Target')),
  ];
}

function cellOf(md: Metadata, column: Col, type: ColumnType, row: number): Cell {
  if (typeof type !== 'string') return md.get(column, row) === 0 ? null : hexNumber(md.token(column, row));
  if (type === 'string') return md.string(column, row);
  if (type === 'blob') return hexOf(md.blobBytes(column, row));
  if (type === 'guid') return md.get(column, row) === 0 ? null : guidText(md.guid(column, row));
  return HEX_COLUMN.test(Col[column]) ? hexNumber(md.get(column, row), type === 'u16' ? 4 : 8) : md.get(column, row);
}

/** An index is given as the token that it names, and a blob in hex. */
export function tableRows(md: Metadata, table: Table): Cell[][] {
  return Array.from({ length: md.rowCount(table) }, (_, i) => [
    i + 1,
    hexNumber(makeToken(table, i + 1)),
    ...(SCHEMA[table] ?? []).map((type, position) => {
      try {
        return cellOf(md, (table << 4) + position, type, i + 1);
      } catch (error) {
        if (error instanceof BadImageError) return `(damaged: ${md.get((table << 4) + position, i + 1)})`;
        throw error;
      }
    }),
  ]);
}

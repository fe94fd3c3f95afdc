import type { Metadata } from './metadata.ts';
import { TokenBits } from './schema.ts';

/** A value for each row of some tables. Rows that are used together lie together, which makes it quicker than a `Map`. */
export class TokenMap<T> {
  private readonly metadata: Metadata;
  private readonly tables = new Array<(T | undefined)[] | undefined>(64);

  constructor(metadata: Metadata) {
    this.metadata = metadata;
  }

  get(token: number): T | undefined {
    return this.tables[token >>> TokenBits.TableShift]?.[token & TokenBits.RowMask];
  }

  /** Returns the value. Nothing is kept for a token that names no row. */
  set(token: number, value: T): T {
    const table = token >>> TokenBits.TableShift;
    const row = token & TokenBits.RowMask;
    const rows = this.tables[table] ?? this.addTable(table);
    if (row < rows.length) rows[row] = value;
    return value;
  }

  private addTable(table: number): (T | undefined)[] {
    const rows = new Array<T | undefined>(this.metadata.rowCount(table) + 1);
    if (table < this.tables.length) this.tables[table] = rows;
    return rows;
  }
}

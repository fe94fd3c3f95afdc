import type { Metadata } from './metadata.ts';
import { rowOf, tableOf } from './schema.ts';

/** A value for each row of some tables. Rows that are used together lie together, which makes it quicker than a `Map`. */
export class TokenMap<T> {
  private readonly metadata: Metadata;
  private readonly tables = new Array<(T | undefined)[] | undefined>(64);

  constructor(metadata: Metadata) {
    this.metadata = metadata;
  }

  get(token: number): T | undefined {
    return this.tables[tableOf(token)]?.[rowOf(token)];
  }

  /** Returns the value. Nothing is kept for a token that names no row. */
  set(token: number, value: T): T {
    const table = tableOf(token);
    const row = rowOf(token);
    const count = this.metadata.rowCount(table);
    if (row > count) return value;
    this.tables[table] ??= new Array(count + 1);
    this.tables[table][row] = value;
    return value;
  }
}

import { type ColumnType, SCHEMA, type Table } from './schema.ts';

const COLUMN_SLOTS = 64 << 4;

/** By `Col`, the tables that an index column may name, and how many of its low bits say which. */
export const COLUMN_TARGETS = new Array<readonly Table[]>(COLUMN_SLOTS);
export const TAG_BITS = new Uint8Array(COLUMN_SLOTS);

function tagBits(tables: readonly Table[]): number {
  return 32 - Math.clz32(tables.length - 1);
}

function forEachColumn(visit: (column: number, type: ColumnType) => void): void {
  for (let table = 0; table < 64; table++) {
    const columns = SCHEMA[table] ?? [];
    for (let i = 0; i < columns.length; i++) visit((table << 4) + i, columns[i]);
  }
}

forEachColumn((column, type) => {
  if (typeof type === 'string') return;
  COLUMN_TARGETS[column] = type;
  TAG_BITS[column] = tagBits(type);
});

/** No index is wide while every table has fewer rows than this. */
const ALWAYS_NARROW = 0x10000 >> 5;

const layouts = new Map<string, RowLayout>();

/** Where each column lies in its row. It depends only on which heaps and tables are large, so most files share one. */
export class RowLayout {
  readonly rowSizes = new Uint8Array(64);
  /** By `Col`: twice its offset in the row, plus one if it is four bytes wide. */
  readonly columns = new Uint8Array(COLUMN_SLOTS);

  static of(heapSizes: number, rowCounts: Uint32Array): RowLayout {
    let key = `${heapSizes & 7}`;
    for (let table = 0; table < 64; table++) if (rowCounts[table] >= ALWAYS_NARROW) key += ` ${table}:${Math.clz32(rowCounts[table])}`;
    const layout = layouts.get(key) ?? new RowLayout(heapSizes, rowCounts);
    layouts.set(key, layout);
    return layout;
  }

  private constructor(heapSizes: number, rowCounts: Uint32Array) {
    const isWide = (type: ColumnType): boolean => {
      if (typeof type !== 'string') return type.some((table) => rowCounts[table] >= 0x10000 >> tagBits(type));
      return type === 'u32' || (heapSizes & (type === 'string' ? 1 : type === 'guid' ? 2 : type === 'blob' ? 4 : 0)) !== 0;
    };
    forEachColumn((column, type) => {
      const wide = isWide(type) ? 1 : 0;
      this.columns[column] = (this.rowSizes[column >> 4] << 1) | wide;
      this.rowSizes[column >> 4] += 2 << wide;
    });
  }
}

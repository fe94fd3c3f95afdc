import { BadImageError, type BlobReader } from './blob.ts';
import { Col, type ColumnType, SCHEMA, Table, TokenBits } from './schema.ts';

const NO_TABLES: readonly Table[] = [];
export const NO_ROWS: readonly number[] = [];

/** The columns by which the format sorts their tables, of those that are long in a reference. */
const SORT_KEYS = [
  Col.InterfaceImplClass,
  Col.ConstantParent,
  Col.CustomAttributeParent,
  Col.MethodSemanticsAssociation,
  Col.GenericParamOwner,
  Col.GenericParamConstraintOwner,
];

/** A column's rows, hashed by cell into chains that ascend. */
interface Chains {
  /** By a cell's remainder, the first row. */
  readonly heads: Uint32Array;
  /** By row, the next of its chain, or 0. */
  readonly links: Uint32Array;
}

/** One column of a table, read in place. Rows count from 1. */
export class Column {
  readonly table: Table;
  readonly count: number;
  /** Of an index: the tables that it may name. Its lowest `tagBits` say which. */
  readonly targets: readonly Table[];
  readonly isWide: boolean;
  /** Where a row 0 would have its cell. */
  origin = 0;
  rowSize = 0;
  /** Then it is searched in place, and never read whole. */
  isSorted = false;
  private readonly view: DataView;
  private readonly tagBits: number;
  private chains: Chains | null = null;

  constructor(view: DataView, table: Table, count: number, type: ColumnType, isWide: boolean) {
    this.view = view;
    this.table = table;
    this.count = count;
    this.targets = typeof type === 'string' ? NO_TABLES : type;
    this.tagBits = typeof type === 'string' ? 0 : tagBitsFor(type);
    this.isWide = isWide;
  }

  cell(row: number): number {
    if (row < 1 || row > this.count) throw new BadImageError(`table ${Table[this.table]} has no row ${row}`);
    const at = this.origin + row * this.rowSize;
    return this.isWide ? this.view.getUint32(at, true) : this.view.getUint16(at, true);
  }

  token(row: number): number {
    const cell = this.cell(row);
    const { tagBits } = this;
    const target = cell >>> tagBits;
    return target === 0
      ? 0
      : ((this.targets[cell & ((1 << tagBits) - 1)] ?? Table.Unused) << TokenBits.TableShift) | (target & TokenBits.RowMask);
  }

  rowsNaming(token: number): readonly number[] {
    const first = this.firstNaming(token);
    if (first === 0) return NO_ROWS;
    const rows = [first];
    const cell = this.cell(first);
    const links = this.chains?.links;
    if (links === undefined) for (let row = first + 1; row <= this.count && this.cell(row) === cell; row++) rows.push(row);
    else for (let row = links[first]; row !== 0; row = links[row]) if (this.cell(row) === cell) rows.push(row);
    return rows;
  }

  /** 0 if no row names it. */
  firstNaming(token: number): number {
    const { count, targets } = this;
    if (count === 0) return 0;
    const table = token >>> TokenBits.TableShift;
    let tag = 0;
    while (targets[tag] !== table) if (++tag >= targets.length) return 0;
    const cell = ((token & TokenBits.RowMask) << this.tagBits) | tag;
    if (this.isSorted) {
      const row = this.rowsBelow(cell) + 1;
      return row <= count && this.cell(row) === cell ? row : 0;
    }
    const { heads, links } = this.chains ?? this.hashRows();
    let row = heads[cell % heads.length];
    while (row !== 0 && this.cell(row) !== cell) row = links[row];
    return row;
  }

  /** In a column that ascends, how many cells are less than `limit`. */
  rowsBelow(limit: number): number {
    let low = 0;
    for (let high = this.count; low < high; ) {
      const middle = (low + high + 1) >>> 1;
      if (this.cell(middle) < limit) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private hashRows(): Chains {
    const { count } = this;
    // It is odd, since the low bits of a cell are mostly alike.
    const size = count * 4 + 1;
    const heads = new Uint32Array(size);
    const links = new Uint32Array(count + 1);
    for (let row = count; row > 0; row--) {
      const slot = this.cell(row) % size;
      links[row] = heads[slot];
      heads[slot] = row;
    }
    this.chains = { heads, links };
    return this.chains;
  }
}

function tagBitsFor(tables: readonly Table[]): number {
  return 32 - Math.clz32(tables.length - 1);
}

/** What the header of the table stream says. */
export interface TablesHeader {
  readonly heapSizes: number;
  readonly rowCounts: readonly number[];
  /** The counts that decide how wide each index is. */
  readonly sizing: readonly number[];
  /** A bit for each table, or none where its word is not taken. */
  readonly sorted: Uint8Array | null;
}

export function isWide(type: ColumnType, { heapSizes, sizing }: Pick<TablesHeader, 'heapSizes' | 'sizing'>): boolean {
  if (typeof type === 'string') {
    return type === 'u32' || (heapSizes & (type === 'string' ? 1 : type === 'guid' ? 2 : type === 'blob' ? 4 : 0)) !== 0;
  }
  const limit = 0x10000 >> tagBitsFor(type);
  for (const table of type) if (sizing[table] >= limit) return true;
  return false;
}

export function hasBit(bits: Uint8Array, table: Table): boolean {
  return (bits[table >> 3] & (1 << (table & 7))) !== 0;
}

/** Every column by its `Col`. The reader stands at the first table. */
export function layOutColumns(reader: BlobReader, header: TablesHeader): Column[] {
  const { bytes } = reader;
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const columns = new Array<Column>(64 << 4);
  for (let table = 0; table < 64; table++) {
    const count = header.rowCounts[table];
    const types = SCHEMA[table];
    if (types === undefined) {
      if (count > 0) throw new BadImageError(`unknown metadata table 0x${table.toString(16)}`);
      continue;
    }
    let size = 0;
    let end = table << 4;
    for (const type of types) {
      const column = new Column(view, table, count, type, isWide(type, header));
      column.origin = size;
      size += column.isWide ? 4 : 2;
      columns[end++] = column;
    }
    const start = reader.skip(size * count);
    for (let id = table << 4; id < end; id++) {
      columns[id].origin += start - size;
      columns[id].rowSize = size;
    }
  }
  for (const key of SORT_KEYS) columns[key].isSorted = header.sorted !== null && hasBit(header.sorted, key >> 4);
  return columns;
}

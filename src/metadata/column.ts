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

/** Each list column, with the pointers that unoptimised (`#-`) metadata may put before its table. */
const INDIRECTIONS = [
  [Col.TypeDefFieldList, Col.FieldPtrField],
  [Col.TypeDefMethodList, Col.MethodPtrMethod],
  [Col.MethodDefParamList, Col.ParamPtrParam],
  [Col.EventMapEventList, Col.EventPtrEvent],
  [Col.PropertyMapPropertyList, Col.PropertyPtrProperty],
];

/** A column is decoded as a whole once it has been searched as often as it has rows, divided by this. */
const ROWS_PER_SEARCH = 32;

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
  /** Then it is searched by halves, and need not be read whole. */
  isSorted = false;
  /** Of a list column in unoptimised metadata: the table of pointers that its runs lie in. */
  pointers: Column | null = null;
  private readonly view: DataView;
  private readonly tagBits: number;
  private chains: Chains | null = null;
  /** By row, once it has been read whole. */
  private cells: Uint32Array | null = null;
  private searches = 0;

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
    const { cells, chains, count } = this;
    const cell = cells === null ? this.cell(first) : cells[first];
    if (chains !== null && cells !== null) {
      for (let { links } = chains, row = links[first]; row !== 0; row = links[row]) if (cells[row] === cell) rows.push(row);
    } else for (let row = first + 1; row <= count && (cells === null ? this.cell(row) : cells[row]) === cell; row++) rows.push(row);
    return rows;
  }

  /** 0 if no row names it. */
  firstNaming(token: number): number {
    const { count } = this;
    const tag = count === 0 ? -1 : this.targets.indexOf(token >>> TokenBits.TableShift);
    if (tag < 0) return 0;
    const cell = ((token & TokenBits.RowMask) << this.tagBits) | tag;
    if (this.isSorted) {
      const row = this.rowsBelow(cell) + 1;
      return row <= count && (this.cells?.[row] ?? this.cell(row)) === cell ? row : 0;
    }
    const cells = this.cells ?? this.decode();
    const { heads, links } = this.chains ?? this.hashRows(cells);
    let row = heads[cell % heads.length];
    while (row !== 0 && cells[row] !== cell) row = links[row];
    return row;
  }

  /** In a column that ascends, how many cells are less than `limit`. */
  rowsBelow(limit: number): number {
    let high = this.count;
    const cells = this.cells ?? (++this.searches * ROWS_PER_SEARCH > high ? this.decode() : null);
    let low = 0;
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if ((cells === null ? this.cell(middle) : cells[middle]) < limit) low = middle;
      else high = middle - 1;
    }
    return low;
  }

  private decode(): Uint32Array {
    const { count, view, rowSize, isWide } = this;
    const cells = new Uint32Array(count + 1);
    for (let row = 1, at = this.origin + rowSize; row <= count; row++, at += rowSize)
      cells[row] = isWide ? view.getUint32(at, true) : view.getUint16(at, true);
    this.cells = cells;
    return cells;
  }

  private hashRows(cells: Uint32Array): Chains {
    const { count } = this;
    // It is odd, since the low bits of a cell are mostly alike.
    const size = count * 2 + 1;
    const heads = new Uint32Array(size);
    const links = new Uint32Array(count + 1);
    for (let row = count; row > 0; row--) {
      const slot = cells[row] % size;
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
  for (const [list, pointers] of INDIRECTIONS) if (columns[pointers].count > 0) columns[list].pointers = columns[pointers];
  return columns;
}

import { BadImageError, BlobReader, decodeUtf8, decodeUtf16 } from './blob.ts';
import { COLUMN_TARGETS, RowLayout, TAG_BITS } from './layout.ts';
import { Col, makeToken, rowOf, Table, tableOf } from './schema.ts';

const NO_ROWS: readonly number[] = [];
const MAX_NESTING = 200;

/** The indirection that unoptimised (`#-`) metadata may put before a table. */
const POINTER_COLUMNS: Readonly<Partial<Record<number, Col>>> = {
  [Table.Field]: Col.FieldPtrField,
  [Table.MethodDef]: Col.MethodPtrMethod,
  [Table.Param]: Col.ParamPtrParam,
  [Table.Event]: Col.EventPtrEvent,
  [Table.Property]: Col.PropertyPtrProperty,
};

/** The streams behind a metadata root, of an assembly or of a portable PDB, read in place. */
export class Metadata {
  readonly bytes: Uint8Array;
  readonly runtimeVersion: string;
  private readonly streams = new Map<string, BlobReader>();
  private readonly strings: BlobReader;
  private readonly blobs: BlobReader;
  private readonly stringCache = new Map<number, string>();
  private readonly rowCounts = new Uint32Array(64);
  private readonly tableStarts = new Uint32Array(64);
  private readonly rowSizes: Uint8Array;
  private readonly columns: Uint8Array;
  private readonly indexes = new Map<Col, Map<number, number[]> | Uint32Array>();
  private readonly owners = new Map<Col, Uint32Array>();

  constructor(root: BlobReader) {
    this.bytes = root.bytes;
    const start = root.position;
    if (root.u32() !== 0x424a5342) throw new BadImageError('the metadata signature is missing');
    root.skip(8);
    this.runtimeVersion = root.paddedString(root.u32());
    root.skip(2);
    for (let left = root.u16(); left > 0; left--) {
      const offset = start + root.u32();
      const end = Math.min(offset + root.u32(), root.bytes.length);
      const name = root.paddedString((root.bytes.indexOf(0, root.position) - root.position + 4) & ~3);
      if (offset <= end) this.streams.set(name, new BlobReader(root.bytes, offset, end));
    }
    this.strings = this.stream('#Strings') ?? new BlobReader(root.bytes, 0, 0);
    this.blobs = this.stream('#Blob') ?? new BlobReader(root.bytes, 0, 0);
    const tables = this.stream('#~') ?? this.stream('#-');
    if (!tables) throw new BadImageError('the metadata has no tables');
    const layout = this.layOutTables(tables);
    this.rowSizes = layout.rowSizes;
    this.columns = layout.columns;
  }

  stream(name: string): BlobReader | null {
    const stream = this.streams.get(name);
    return stream ? new BlobReader(this.bytes, stream.position, stream.end) : null;
  }

  rowCount(table: Table): number {
    return table < 64 ? this.rowCounts[table] : 0;
  }

  /** The raw cell. Rows count from 1. */
  get(column: Col, row: number): number {
    const table = column >> 4;
    if (row < 1 || row > this.rowCounts[table]) throw new BadImageError(`table ${Table[table]} has no row ${row}`);
    const place = this.columns[column];
    const at = this.tableStarts[table] + (row - 1) * this.rowSizes[table] + (place >> 1);
    const bytes = this.bytes;
    const low = bytes[at] | (bytes[at + 1] << 8);
    return (place & 1) === 0 ? low : (low | (bytes[at + 2] << 16) | (bytes[at + 3] << 24)) >>> 0;
  }

  /** The token that a simple or coded index names, or 0 for none. */
  token(column: Col, row: number): number {
    const tables = COLUMN_TARGETS[column];
    const bits = TAG_BITS[column];
    const cell = this.get(column, row);
    return cell >>> bits === 0 ? 0 : makeToken(tables[cell & ((1 << bits) - 1)] ?? Table.Unused, rowOf(cell >>> bits));
  }

  string(column: Col, row: number): string {
    const index = this.get(column, row);
    let text = this.stringCache.get(index);
    if (text === undefined) {
      const start = this.strings.position + index;
      let end = start;
      while (end < this.strings.end && this.bytes[end] !== 0) end++;
      text = decodeUtf8(this.bytes, start, end);
      this.stringCache.set(index, text);
    }
    return text;
  }

  blob(column: Col, row: number): BlobReader {
    return this.blobAt(this.get(column, row));
  }

  blobAt(index: number): BlobReader {
    return index === 0 ? new BlobReader(this.bytes, 0, 0) : this.heapEntry(this.blobs, index);
  }

  blobBytes(column: Col, row: number): Uint8Array {
    const blob = this.blob(column, row);
    return blob.take(blob.remaining);
  }

  guid(column: Col, row: number): Uint8Array {
    const index = this.get(column, row);
    const heap = this.stream('#GUID');
    if (index === 0 || !heap) return new Uint8Array(16);
    heap.skip((index - 1) * 16);
    return heap.take(16);
  }

  userString(token: number): string {
    const heap = this.streams.get('#US');
    if (!heap) throw new BadImageError('the metadata has no user strings');
    const entry = this.heapEntry(heap, rowOf(token));
    return decodeUtf16(this.bytes, entry.position, entry.end);
  }

  /** The rows whose index column names `token`. */
  rowsWhere(column: Col, token: number): readonly number[] {
    const count = this.rowCounts[column >> 4];
    if (count === 0) return NO_ROWS;
    const tables = COLUMN_TARGETS[column];
    const tag = tables.indexOf(tableOf(token));
    if (tag < 0) return NO_ROWS;
    const key = (rowOf(token) << TAG_BITS[column]) | tag;
    const index = this.indexes.get(column) ?? this.buildIndex(column);
    if (index instanceof Map) return index.get(key) ?? NO_ROWS;
    let low = 0;
    for (let high = count; low < high; ) {
      const middle = (low + high) >>> 1;
      if (index[middle] < key) low = middle + 1;
      else high = middle;
    }
    if (low === count || index[low] !== key) return NO_ROWS;
    const rows = [++low];
    while (low < count && index[low] === key) rows.push(++low);
    return rows;
  }

  /** The first row whose index column names `token`, or 0. */
  rowWhere(column: Col, token: number): number {
    const rows = this.rowsWhere(column, token);
    return rows.length > 0 ? rows[0] : 0;
  }

  /** The rows of the run that a list column (such as `Col.TypeDefMethodList`) starts. */
  list(column: Col, row: number): number[] {
    const target = COLUMN_TARGETS[column][0];
    const pointer = POINTER_COLUMNS[target];
    const isIndirect = pointer !== undefined && this.rowCounts[pointer >> 4] > 0;
    const limit = this.rowCounts[isIndirect ? pointer >> 4 : target] + 1;
    const end = row < this.rowCounts[column >> 4] ? Math.min(this.get(column, row + 1), limit) : limit;
    const rows: number[] = [];
    for (let at = this.get(column, row) || end; at < end; at++) rows.push(isIndirect ? this.get(pointer, at) : at);
    return rows;
  }

  /** The row whose run in a list column holds `member`, or 0. */
  listOwner(column: Col, member: number): number {
    let owners = this.owners.get(column);
    if (!owners) {
      owners = new Uint32Array(this.rowCounts[COLUMN_TARGETS[column][0]] + 1);
      for (let row = this.rowCounts[column >> 4]; row > 0; row--) for (const owned of this.list(column, row)) owners[owned] = row;
      this.owners.set(column, owners);
    }
    return owners[member] ?? 0;
  }

  /** A method's Param rows by sequence number, from the return value's on; 0 where there is none. */
  parameterRows(method: number, parameterCount: number): number[] {
    const rows = new Array<number>(parameterCount + 1).fill(0);
    if (method === 0) return rows;
    for (const row of this.list(Col.MethodDefParamList, method)) {
      const sequence = this.get(Col.ParamSequence, row);
      if (sequence < rows.length) rows[sequence] = row;
    }
    return rows;
  }

  /** The TypeDef row that encloses another, or 0. A type that a damaged file nests in itself counts as top-level. */
  enclosingType(row: number): number {
    const enclosing = this.declaredEnclosingType(row);
    let depth = 0;
    for (let outer = enclosing; outer !== 0; outer = this.declaredEnclosingType(outer)) {
      if (depth++ > MAX_NESTING || outer > this.rowCounts[Table.TypeDef]) return 0;
    }
    return enclosing;
  }

  private declaredEnclosingType(row: number): number {
    const link = this.rowWhere(Col.NestedClassNested, makeToken(Table.TypeDef, row));
    return link && this.get(Col.NestedClassEnclosing, link);
  }

  private heapEntry(heap: BlobReader, index: number): BlobReader {
    const header = new BlobReader(this.bytes, heap.position + index, heap.end);
    return new BlobReader(this.bytes, header.skip(header.compressed()), header.position);
  }

  /** A whole column. Rows count from 0 here. */
  private cells(column: Col): Uint32Array {
    const { bytes } = this;
    const table = column >> 4;
    const cells = new Uint32Array(this.rowCounts[table]);
    const step = this.rowSizes[table];
    const isWide = (this.columns[column] & 1) !== 0;
    for (let row = 0, at = this.tableStarts[table] + (this.columns[column] >> 1); row < cells.length; row++, at += step) {
      cells[row] = bytes[at] | (bytes[at + 1] << 8) | (isWide ? (bytes[at + 2] << 16) | (bytes[at + 3] << 24) : 0);
    }
    return cells;
  }

  /** The column itself if it is sorted, as most are, and otherwise its rows by cell. */
  private buildIndex(column: Col): Map<number, number[]> | Uint32Array {
    const cells = this.cells(column);
    let sorted = 1;
    while (sorted < cells.length && cells[sorted - 1] <= cells[sorted]) sorted++;
    const byCell = sorted < cells.length ? new Map<number, number[]>() : null;
    for (let i = 0; byCell !== null && i < cells.length; i++) if (!byCell.get(cells[i])?.push(i + 1)) byCell.set(cells[i], [i + 1]);
    this.indexes.set(column, byCell ?? cells);
    return byCell ?? cells;
  }

  private layOutTables(reader: BlobReader): RowLayout {
    reader.skip(6);
    const heapSizes = reader.u8();
    reader.skip(1);
    const present = reader.take(16);
    readRowCounts(reader, present, this.rowCounts);
    if (heapSizes & 0x40) reader.skip(4);

    // A PDB's indexes are sized by the tables of the assembly that it describes.
    const pdb = this.stream('#Pdb');
    const sizing = pdb ? this.rowCounts.slice() : this.rowCounts;
    if (pdb) readRowCounts(pdb, pdb.take(32).subarray(24), sizing);
    const layout = RowLayout.of(heapSizes, sizing);
    for (let table = 0; table < 64; table++) {
      const count = this.rowCounts[table];
      if (count === 0) continue;
      if (layout.rowSizes[table] === 0) throw new BadImageError(`unknown metadata table 0x${table.toString(16)}`);
      this.tableStarts[table] = reader.skip(layout.rowSizes[table] * count);
    }
    return layout;
  }
}

function readRowCounts(reader: BlobReader, present: Uint8Array, counts: Uint32Array): void {
  for (let table = 0; table < 64; table++) if (present[table >> 3] & (1 << (table & 7))) counts[table] = reader.u32();
}
